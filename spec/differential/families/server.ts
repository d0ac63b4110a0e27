import fc from 'fast-check';
import { CATEGORIES } from '../../../lib/stand-in/acl/categories.js';
import { StandIn } from '../../../lib/stand-in/index.js';
import type { Frame } from '../../support/resp.js';
import {
  command,
  exactly,
  flags,
  integer,
  keyOf,
  mostly,
  optional,
  pick,
  repeat,
  sequence,
} from '../arbitraries.js';
import { normalised, sameShape, sorted, unordered } from '../comparisons.js';
import { swapping } from '../connections.js';
import type { Family } from '../family.js';
import { DATABASES } from '../final-state.js';

const database = mostly(pick(...DATABASES), -1, 16, 'x', '2147483648');
const size = pick('2mb', '3M', '4096KB', '1g', '5000000b', '-1', '1.5mb', '1tb', 'x', '');

/** Settings whose values other families' replies do not depend on. */
const change = pick(
  ['maxmemory-samples', integer],
  ['lfu-log-factor', integer],
  ['lfu-decay-time', integer],
  [pick('lua-time-limit', 'busy-reply-threshold'), mostly(pick(5000, 6000), 'x', -1)],
  [pick('lazyfree-lazy-expire', 'LAZYFREE-lazy-eviction'), pick('no', 'NO', 'x')],
  ['sanitize-dump-payload', pick('no', 'Clients', 'x')],
  ['active-defrag-ignore-bytes', size],
  [pick('databases', 'nosuch'), 1],
);

const named = pick(
  'maxmemory',
  'MaxMemory-Samples',
  'lfu-*',
  'lua-time-limit',
  'lazyfree-*',
  '*ziplist*',
  '*slave*',
  'active-defrag-ignore-bytes',
  'sanitize-dump-payload',
  'stream-*',
  'nosuch',
);

const invocation = pick(
  ['GET', 'a'],
  ['SET', 'a', 'get', flags('GET', 'NX')],
  ['BITFIELD', 'a', flags(['GET', 'u8', 0], ['OVERFLOW', 'SAT'], ['SET', 'u8', 0, 1], 'GET')],
  [pick('RENAME', 'COPY', 'LCS', 'RPOPLPUSH', 'PFMERGE', 'WATCH', 'SUNIONSTORE'), 'a', 'b'],
  ['BITOP', 'OR', 'a', 'b', 'c'],
  ['MSET', 'a', 1, 'b', 2],
  ['BLPOP', 'a', 'b', 0],
  ['OBJECT', 'ENCODING', 'a'],
  ['SORT', 'a', flags(['STORE', 'b'], ['GET', 'store'], ['BY', 'store'], ['LIMIT', 0, 1])],
  [pick('ZUNION', 'SINTERCARD', 'LMPOP'), pick(1, 2, 9, 'x'), 'a', 'b'],
  [pick('ZUNIONSTORE', 'EVAL', 'BLMPOP'), 'x', pick(1, 2, 9), 'a', 'b'],
  ['XREAD', optional('COUNT', 1), 'STREAMS', 'a', 'b', 0, 0],
  ['XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'a', '>'],
  ['GEORADIUS', 'a', 0, 0, 1, 'm', optional('STORE', 'b')],
  [pick('PING', 'SPUBLISH', 'NOSUCH'), 'a', 'b'],
);

/** Every command that the stand-in runs and a plain Redis has. */
const described = (new StandIn().call('COMMAND', 'LIST') as string[]).filter(
  (name) => !/^(?:(?:bf|json|ft)\.|(?:acl|latency|memory|module)$)/.test(name),
);

/** Sets a setting to each of `values` in turn, and reads it back. */
const trying = (name: string, ...values: (string | number)[]) =>
  values.flatMap((value) => [
    ['CONFIG', 'SET', name, value],
    ['CONFIG', 'GET', name],
  ]);

/** A description of commands without the prose in its key specifications, and in order of name. */
function withoutNotes(frame: Frame): Frame {
  const items = frame.items?.slice(frame.items[0]?.text === 'notes' ? 2 : 0).map(withoutNotes);
  const hasSubcommands = items?.[0]?.items?.[0]?.text.includes('|');
  return hasSubcommands ? sorted({ ...frame, items }) : { ...frame, items };
}

export const family: Family = {
  setup: [
    ['CONFIG', 'SET', 'maxmemory-samples', 5, 'lfu-log-factor', 10, 'lfu-decay-time', 1],
    ['CONFIG', 'SET', 'lua-time-limit', 5000, 'sanitize-dump-payload', 'no'],
    ['CONFIG', 'SET', 'active-defrag-ignore-bytes', '100mb'],
  ],
  steps: [
    command('SET', keyOf('string'), 'v'),
    command(
      pick('DBSIZE', 'TIME', 'LASTSAVE', 'READONLY', ['ACL', 'WHOAMI'], ['CONFIG', 'REWRITE']),
    ),
    command(mostly('DBSIZE', 'FLUSHDB', 'FLUSHALL'), flags('SYNC', 'ASYNC')),
    swapping(command('SWAPDB', database, database)),
    command('WAIT', pick(0, -1, 'x'), integer),
    command('WAITAOF', integer, pick(0, -1, 'x'), integer),
    command('MEMORY', 'USAGE', keyOf('string'), flags(['SAMPLES', integer], 'x')),
    command('CONFIG', 'SET', repeat(change, 1, 2)),
    command('LATENCY', pick('LATEST', ['HISTORY', 'x'], ['GRAPH', 'x'], ['RESET', 'x'], 'x')),
    command('CONFIG', 'GET', repeat(named, 1, 2)),
    sequence(
      exactly(
        'CONFIG',
        'SET',
        'notify-keyspace-events',
        fc.stringMatching(/^[AKEg$lshzxetdnm?]{0,6}$/),
      ),
      exactly('CONFIG', 'GET', 'notify-keyspace-events'),
      exactly('CONFIG', 'SET', 'notify-keyspace-events', ''),
    ),
    exactly('COMMAND', pick('GETKEYS', 'GETKEYSANDFLAGS'), invocation, mostly([], 'extra')),
  ],
  comparisons: {
    time: sameShape,
    lastsave: sameShape,
    'memory|usage': sameShape,
    'config|get': unordered(2),
    // The real server is built without the modules, whose categories come last.
    'acl|cat': normalised((frame, argv) =>
      argv.length > 2
        ? sorted(frame)
        : { ...frame, items: frame.items?.slice(0, CATEGORIES.length) },
    ),
    'command|info': normalised(withoutNotes),
    // An entry's id, time, duration and address are left out.
    'slowlog|get': normalised((frame) => ({
      ...frame,
      items: frame.items!.map((entry) => ({ ...entry, items: [3, 5].map((i) => entry.items![i]) })),
    })),
  },
  regressions: {
    'the signatures of commands': [
      ['COMMAND', 'INFO', 'MSET', 'client', 'nosuch'],
      ...described.map((name) => ['COMMAND', 'INFO', name]),
    ],
    'categories of commands': [[], ['BitMap'], ['x'], ['a', 'b']].map((args) => [
      'ACL',
      'CAT',
      ...args,
    ]),
    'the slow log': [
      ['SLOWLOG', 'RESET'],
      ['CLIENT', 'SETNAME', 'ada'],
      ['CONFIG', 'SET', 'slowlog-log-slower-than', 0, 'slowlog-max-len', 11, 'requirepass', ''],
      ...[128, 129].map((length) => ['ECHO', 'x'.repeat(length)]),
      ['ECHO', `x${'é'.repeat(100)}`],
      ...[31, 32].map((length) => ['DEL', ...Array.from({ length }, () => 'k')]),
      ['SLOWLOG', 'GET', 6],
      ['NOSUCH'],
      ['GET'],
      ['MULTI'],
      ['INCR', 'a-list'],
      ['EXEC'],
      ['AUTH', 'default', 'p'],
      ['EVAL', 'return redis.call("ping")', 0],
      ['SLOWLOG', 'LEN'],
      ...[[], [-1], [0], [-2], ['x'], [1, 2]].map((args) => ['SLOWLOG', 'GET', ...args]),
      ['CONFIG', 'SET', 'slowlog-log-slower-than', 10_000, 'slowlog-max-len', 128],
    ],
    'histograms of key sizes': [
      ['FLUSHALL'],
      ['INFO', 'keysizes'],
      ['MSET', 'empty', '', 'accents', 'éé', 'number', -123],
      ...[1023, 1024, 2048].map((length) => ['SET', length, 'x'.repeat(length)]),
      ['HSET', 'h', 'a', 1],
      ['ZADD', 'z', 1, 'a', 2, 'b'],
      ['SADD', 's', 1, 2, 3, 4],
      ['XADD', 'x', 1, 'a', 1],
      ['SELECT', 1],
      ['RPUSH', 'l', 1, 2, 3],
      ['INFO', 'keysizes'],
    ],
    'a pattern of SORT that spells STORE': [
      ['COMMAND', 'GETKEYS', 'SORT', 'a', 'GET', 'store', 'b'],
    ],
    'settings with a syntax of their own': [
      ...trying('save', '', 'x', '1 2 3', '0 1', '60 1 10 05', ''),
      ...trying(
        'client-output-buffer-limit',
        'pubsub 1mb 0 0',
        'replica 1k 2 3 normal 0 0 0',
        '',
        'x',
        'master 1 1 1',
        'normal x 1 1',
        'normal 1 1 1k',
        'slave 256mb 64mb 60 pubsub 32mb 8mb 60',
      ),
      ...trying('maxmemory-clients', '1gb', '10%', '101%', 'x', 0),
      ...trying('active-defrag-ignore-bytes', '1\0x', '100mb'),
      ...trying('ignore-warnings', 'a\0b', ''),
      ...trying('hz', 0, -1, 1000),
    ],
    'sizes beyond 2^53 stay exact': [
      ...trying('maxmemory', '18446744073709551615', '9'.repeat(25), 0),
      ...trying('proto-max-bulk-len', '9223372036854775807', '9223372036854775808', '512mb'),
      ...trying('client-query-buffer-limit', 1, '1gb'),
    ],
    'protected settings': [...trying('dbfilename', 'other.rdb'), ['CONFIG', 'GET', 'bio?cpulist']],
    'an immutable setting is refused before any value is read': [
      ['CONFIG', 'SET', 'lfu-log-factor', -1, 'databases', 1],
    ],
    'a setting and its alias are no duplicates': [
      ['CONFIG', 'SET', 'lua-time-limit', 5000, 'busy-reply-threshold', 6000],
      ['CONFIG', 'GET', 'lua-time-limit'],
    ],
    'running out of memory': [
      ['CONFIG', 'SET', 'maxmemory', 1],
      ['SET', 'k', 'v'],
      ['SET', 'k', 'v', 'bad-flag'],
      ['GET', 'a-string'],
      ['MULTI'],
      ['GET', 'a-string'],
      ['EXEC'],
      ['MULTI'],
      ['SET', 'k', 'v'],
      ['EXEC'],
      ['CONFIG', 'SET', 'maxmemory', 0],
    ],
  },
};

// The commands and options that only some servers have. It is recorded from each server.

import fc from 'fast-check';
import type { Frame } from '../../support/resp.js';
import {
  between,
  command,
  counted,
  exactly,
  flags,
  keyOf,
  mostly,
  optional,
  pick,
  repeat,
  sequence,
  some,
  text,
} from '../arbitraries.js';
import { FAR_FUTURE, normalised } from '../comparisons.js';
import { lines } from '../corners/lines.js';
import type { Family } from '../family.js';

const key = keyOf('string');
const hash = keyOf('hash');
const deadline = ['PXAT', FAR_FUTURE + 1];
const digest = pick('e6c632b61e964e1f', 'E6C632B61E964E1F', '0000000000000000');
const condition = pick([pick('IFEQ', 'IFEQ', 'IFNE'), text], [pick('IFDEQ', 'IFDNE'), digest]);
const id = between(1, 7);
const group = pick('g', 'h');
const references = pick([], 'KEEPREF', 'DELREF', 'DELREF', 'ACKED', 'ACKED', 'ACKED');
const threshold = [pick('MAXLEN', 'MINID'), between(0, 7)];

/** Two groups that are part of the way through a stream, and then changes to it. */
const streamSteps = sequence(
  exactly('DEL', 'log'),
  ...[1, 2, 3, 4, 5, 6].map((ms) => exactly('XADD', 'log', ms, 'f', 'v')),
  ...['g', 'h'].flatMap((name) => [
    exactly('XGROUP', 'CREATE', 'log', name, 0),
    exactly('XREADGROUP', 'GROUP', name, 'c', 'COUNT', between(2, 6), 'STREAMS', 'log', '>'),
    exactly('XACK', 'log', name, repeat(id, 1, 6)),
  ]),
  some(
    fc.oneof(
      command('XDELEX', 'log', references, 'IDS', counted(id)),
      command('XACKDEL', 'log', group, references, 'IDS', counted(id)),
      exactly('XTRIM', 'log', threshold, pick('KEEPREF', 'DELREF', 'ACKED')),
      exactly('XADD', 'log', pick('DELREF', 'ACKED'), threshold, 7, 'f', 'v'),
    ),
    3,
  ),
  exactly(
    'XREADGROUP',
    'GROUP',
    group,
    'd',
    'CLAIM',
    pick(0, 0, 100_000, -1, 'x'),
    optional('COUNT', 2),
    optional('NOACK'),
    'STREAMS',
    'log',
    '>',
  ),
  exactly('XRANGE', 'log', '-', '+'),
  exactly('XPENDING', 'log', 'g'),
  exactly('XPENDING', 'log', 'h'),
  exactly('DEL', 'log'),
);

function withoutIdle(frame: Frame): Frame {
  const items = frame.items?.filter(({ type }, at) => at !== 2 || type !== ':');
  return { ...frame, items: items?.map(withoutIdle) };
}

const corner = [between(0, 12), between(0, 12)];

export const family: Family = {
  setup: [['GEOADD', 'places', 1.5, 1.1, 'a', 2.3, 7.7, 'b', 5.2, 5.9, 'c', 9.4, 3.3, 'd']],
  steps: [
    // Redis overlooks an NX or XX that comes after a condition, and refuses one that comes before.
    exactly(
      'SET',
      key,
      text,
      mostly([], 'NX', 'XX'),
      optional(condition),
      flags('GET', 'KEEPTTL', deadline),
    ),
    exactly('SET', key, text, flags('NX', 'XX', 'GET')),
    command('DELEX', key, optional(condition)),
    command('DIGEST', key),
    command('BITOP', pick('DIFF', 'DIFF1', 'ANDOR', 'ONE'), key, repeat(key)),
    streamSteps,
    command('DELIFEQ', key, text),
    command('MSETEX', counted([key, text]), flags('NX', 'XX', 'KEEPTTL', 'GET', deadline)),
    exactly(
      'HSETEX',
      hash,
      optional(pick('NX', 'XX')),
      optional(pick('FNX', 'FXX')),
      'FIELDS',
      counted([text, text]),
    ),
    exactly('BITCOUNT', 'a-string', between(-2, 2), optional(between(-2, 9), optional('BIT'))),
    exactly(
      'GEOSEARCH',
      'places',
      'BYPOLYGON',
      pick([3, corner, corner, corner], [4, corner, corner, corner, corner]),
      'ASC',
      optional('WITHDIST'),
    ),
    exactly(pick('ZSCAN', 'HSCAN'), 'places', 0, optional('NOSCORES'), 'MATCH', 'none'),
  ],
  comparisons: {
    // CLAIM adds each entry's idle time.
    xreadgroup: (ours, real, argv, drift) =>
      argv.includes('CLAIM') && normalised(withoutIdle)(ours, real, argv, drift),
  },
  regressions: {
    'options of keys, strings and scans': lines(`
      SET k v NX GET
      SET k v
      EXPIRE k 100 NX
      EXPIRETIME missing
      PERSIST k
      BITPOS k 1 0 7 BIT
      BITOP DIFF d k k
      BITOP ONE d k k
      DIGEST k
      DELEX k
      LCS k k
      HSET h f v
      HSCAN h 0 NOVALUES
      HTTL h FIELDS 1 f
      HGETEX h FIELDS 1 f
      HGETDEL h FIELDS 1 f
      ZADD z 1 a
      ZSCAN z 0 NOSCORES
      ZRANK z a WITHSCORE
      ZINTERCARD 1 z
      ZMPOP 1 z MIN
      SORT_RO missing
      CONFIG GET maxclients no-such-setting
      CONFIG GET set-max-listpack-value
      CONFIG GET hash-max-listpack-value
      CONFIG GET import-mode
      CONFIG GET commandlog-slow-execution-max-len
      CLIENT IMPORT-SOURCE ON
      CLIENT CAPA redirect
      CLIENT NO-TOUCH OFF
      CLIENT SETINFO LIB-NAME x
      CLIENT KILL MAXAGE 100000
      COMMANDLOG RESET slow
      COMMANDLOG GET 0 slow
      COMMANDLOG LEN other
      BGSAVE CANCEL
      INFO none other
    `),
    'options of streams': lines(`
      XADD s 1-1 f v
      XADD s 1-* f v
      XADD s ACKED 2-1 f v
      XTRIM s MAXLEN 5 DELREF
      XDELEX s IDS 1 1-1
      XREAD STREAMS s +
      XGROUP CREATE s g 0
      XGROUP CREATE s h 0 ENTRIESREAD 0
      XREADGROUP GROUP g c CLAIM 0 STREAMS s >
      XREADGROUP GROUP g c COUNT 1 STREAMS s >
      XACKDEL s g IDS 1 1-1
      XAUTOCLAIM s g d 0 0
      XINFO GROUPS s
      XSETID s 9-9 ENTRIESADDED 9
      DEL s
    `),
    'scripts and transactions': [
      ...['server', 'os', 'redis.REDIS_VERSION', 'redis.SERVER_NAME', 'redis.acl_check_cmd'].map(
        (name) => ['EVAL', `return type(${name})`, 0],
      ),
      ['EVAL', 'return server.call("SET", "k", "v", "IFEQ", "w")', 0],
      ['EVAL', 'return redis.call("EXPIRE", "missing", 1, "NX")', 0],
      ['EVAL', 'return redis.call("DELIFEQ", "missing", 1)', 0],
      ['EVAL', 'return redis.call("BLPOP", "a-list", 1)', 0],
      ['EVAL', 'return redis.call("XREAD", "BLOCK", 1, "STREAMS", "missing", 0)', 0],
      ['EVAL', '#!lua\nreturn 1', 0],
      ['SCRIPT', 'LOAD', 'return 1'],
      ['SCRIPT', 'SHOW', 'e0e1f9fabfc9d4800c877a703b823ac0578ff8db'],
      ...lines(`
        FUNCTION LIST
        MULTI
        SET k v
        DELIFEQ k w
        EXEC
        MULTI
        SET k w IFEQ v
        SINTERCARD 1 missing
        EXEC
        MULTI
        WATCH k
        EXEC
      `),
    ],
  },
};

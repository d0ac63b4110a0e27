import fc from 'fast-check';
import { atomically, command, exactly, pick, sequence, some, text } from '../arbitraries.js';
import { from, idOf, on } from '../connections.js';
import type { Family } from '../family.js';

const key = pick('cached1', 'cached2', 'other');

const access = fc.oneof(
  command('GET', key),
  command('MGET', key, key),
  command('EXISTS', key),
  command('SET', key, text),
  command('MSET', key, text, key, text),
  command('GETDEL', key),
  command('DEL', key),
);

const use = fc.oneof(
  { arbitrary: access, weight: 8 },
  { arbitrary: atomically(access, access), weight: 2 },
  { arbitrary: exactly('CLIENT', 'CACHING', pick('YES', 'NO')), weight: 2 },
  { arbitrary: exactly(pick('FLUSHDB', 'FLUSHALL')), weight: 1 },
);

const forgetAll = exactly('MSET', 'cached1', 1, 'cached2', 2, 'other', 3);
const mode = pick([], 'OPTIN', 'OPTOUT', 'BCAST', ['BCAST', 'PREFIX', 'cached', 'PREFIX', 'o']);

export const family: Family = {
  steps: [
    sequence(
      exactly('HELLO', 3),
      exactly('CLIENT', 'TRACKING', 'ON', pick([], [], 'OPTIN', 'OPTOUT', 'NOLOOP')),
      some(use, 10),
      exactly('RESET'),
      forgetAll,
    ),
    // Each use is a turn, because Redis broadcasts only when its event loop turns.
    sequence(
      from(1, exactly(pick(['HELLO', 3], ['SUBSCRIBE', '__redis__:invalidate']))),
      exactly('CLIENT', 'TRACKING', 'ON', 'REDIRECT', idOf(1), mode, pick([], 'NOLOOP')),
      some(fc.oneof(from(0, use), from(2, access)), 8),
      exactly('RESET'),
      from(1, exactly('RESET')),
      forgetAll,
    ),
  ],
  regressions: {
    'overlapping prefixes are quoted up to a NUL': [
      ['CLIENT', 'TRACKING', 'ON', 'BCAST', 'PREFIX', 'a\0', 'PREFIX', 'a\0b'],
    ],
    'each flush of a transaction is announced': [
      on(1),
      ['HELLO', 3],
      ['CLIENT', 'TRACKING', 'ON'],
      on(0),
      ['MULTI'],
      ['FLUSHDB'],
      ['FLUSHDB'],
      ['FLUSHALL'],
      ['EXEC'],
    ],
    'a redirection to a client that has gone': [
      ['CLIENT', 'TRACKING', 'ON', 'REDIRECT', idOf(1)],
      ['GET', 'k'],
      ['CLIENT', 'KILL', 'ID', idOf(1)],
      ['SET', 'k', 'v'],
      ['CLIENT', 'INFO'],
    ],
    'a script tracks what it reads': [
      on(1),
      ['HELLO', 3],
      ['CLIENT', 'TRACKING', 'ON'],
      ['EVAL', 'return redis.call("get", "a")', 1, 'b'],
      ['EVAL_RO', 'return redis.call("get", "c")', 1, 'd'],
      ['SORT_RO', 'e'],
      ['XREAD', 'STREAMS', 'f', 0],
      ['INCRBY', 'g', 'x'],
      ['GETRANGE', 'h', 'x', 1],
      on(0),
      ...'abcdefgh'.split('').map((name) => ['SET', name, 1]),
      ['SWAPDB', 0, 1],
    ],
    'a full table drops a key': [
      ['HELLO', 3],
      ['CLIENT', 'TRACKING', 'ON'],
      ['CONFIG', 'SET', 'tracking-table-max-keys', 1],
      ['MGET', 'a', 'a'],
      ['CONFIG', 'SET', 'tracking-table-max-keys', 1_000_000],
    ],
    'a client that does not wait for its flush is told after its reply': [
      ['HELLO', 3],
      ['CLIENT', 'TRACKING', 'ON'],
      ['FLUSHALL', 'async'],
      ['EVAL', 'return redis.call("flushdb")', 0],
      ['CONFIG', 'SET', 'lazyfree-lazy-user-flush', 'yes'],
      ['FLUSHDB'],
      ['FLUSHDB', 'sync'],
      ['CONFIG', 'SET', 'lazyfree-lazy-user-flush', 'no'],
    ],
    'the client that flushes is told before its reply': [
      ['HELLO', 3],
      ['CLIENT', 'TRACKING', 'ON'],
      ['FLUSHALL'],
    ],
  },
};

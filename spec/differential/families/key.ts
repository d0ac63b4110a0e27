import {
  between,
  command,
  exactly,
  flags,
  keyOf,
  mostly,
  notInteger,
  pick,
  repeat,
  text,
} from '../arbitraries.js';
import {
  deadline,
  duration,
  FAR_FUTURE,
  normalised,
  sameShape,
  sorted,
  unordered,
} from '../comparisons.js';
import { withCounters } from '../corners/counters.js';
import { lines } from '../corners/lines.js';
import type { Family } from '../family.js';

const key = keyOf('key');
const database = mostly(pick(0, 1, 15), 16, -1, notInteger, '4294967296');
const pattern = pick('*', 'key?', 'key[12]', '*[^1]', 'key??', '', 'a-*', 'key1', '\\key*', '[');
const conditions = mostly(flags('NX', 'XX'), 'never');
const allConditions = flags('NX', 'XX', 'GT', 'LT');
const extreme = pick(0, -1, notInteger, '9223372036854775807', '-9223372036854775808');

export const family: Family = {
  steps: [
    exactly(pick('SET', 'RPUSH', 'SADD'), key, text),
    exactly(pick(['HSET', key, text, text], ['ZADD', key, 1, text], ['SET', key, text])),
    exactly('SELECT', pick(0, 0, 0, 1, 15)),
    command(pick('DEL', 'UNLINK', 'EXISTS', 'TOUCH'), repeat(key, 1, 3)),
    command(pick('TYPE', 'PERSIST'), key),
    command(pick('RENAME', 'RENAMENX'), key, key),
    command('COPY', key, key, flags('REPLACE', ['DB', database])),
    command('MOVE', key, database),
    command(pick(['KEYS', pattern], 'RANDOMKEY', 'DBSIZE')),
    exactly(
      'SCAN',
      // No cursor beyond 64 bits: it leaves Redis 8.0 in a state where the next numeric SORT fails.
      mostly(0, 'x', -1, '', '+0'),
      ['COUNT', mostly(1000, 0, 'x')],
      flags(['MATCH', pattern], ['TYPE', pick('string', 'LIST', 'zset', 'nothing')], 'NOVALUES'),
    ),
    command('OBJECT', pick(['FREQ', key], ['REFCOUNT', 'never-set'])),
    command('EXPIRE', key, mostly(between(1000, 9000), extreme, '9223372036854775'), conditions),
    command('PEXPIRE', key, mostly(between(1e6, 9e6), extreme), conditions),
    command(
      'EXPIREAT',
      key,
      mostly(between(FAR_FUTURE / 1000, FAR_FUTURE / 1000 + 2), extreme, '9223372036854775'),
      allConditions,
    ),
    command(
      'PEXPIREAT',
      key,
      pick(between(FAR_FUTURE, FAR_FUTURE + 2), FAR_FUTURE + 500, extreme, '9223372036854775806'),
      allConditions,
    ),
    command(pick('TTL', 'PTTL', 'EXPIRETIME', 'PEXPIRETIME'), key),
  ],
  comparisons: {
    keys: unordered(),
    randomkey: sameShape,
    scan: normalised((frame) => ({ ...frame, items: frame.items!.map((item) => sorted(item)) })),
    ttl: duration(1000),
    pttl: duration(),
    expiretime: deadline(1000),
    pexpiretime: deadline(),
  },
  regressions: {
    'a scan by type counts a hit for each key that matches': withCounters(
      lines(`
        MSET k1 a k2 b; SADD k3 c; SCAN 0 MATCH k? COUNT 1000 TYPE set; SCAN 0 MATCH k1 COUNT 1000`),
    ),
    'relative deadlines that are compared': ['EXPIRE', 'PEXPIRE'].flatMap((name) => [
      ['SET', 'k', 'v'],
      ...[5e6, 9e6, 1e6].flatMap((time) => [
        [name, 'k', time, 'GT'],
        [name, 'k', time + 2e5, 'LT'],
      ]),
    ]),
    'a deadline beyond 2^53 stays exact as its key moves': [
      ['SET', 'k', 'v', 'PXAT', '9223372036854775806'],
      ['RENAME', 'k', 'j'],
      ['COPY', 'j', 'j', 'DB', 1],
      ['SWAPDB', 0, 1],
      ['PEXPIRETIME', 'j'],
      ['PEXPIREAT', 'j', '9223372036854775807', 'GT'],
    ],
    'an unknown condition is quoted up to its NUL': [['EXPIRE', 'a-list', 5000, 'a\0b']],
    'the encodings of strings': [
      ['MSET', 'int', '-12', 'padded', '012', 'short', 'é'.repeat(22), 'long', 'x'.repeat(45)],
      ...['int', 'padded', 'short', 'long', 'missing'].map((name) => ['OBJECT', 'ENCODING', name]),
      ['APPEND', 'int', 3],
      ['OBJECT', 'ENCODING', 'int'],
      ['INCR', 'int'],
      ['OBJECT', 'ENCODING', 'int'],
    ],
  },
};

import {
  between,
  command,
  edgeInteger,
  flags,
  float,
  integer,
  keyOf,
  mostly,
  notInteger,
  oddText,
  pick,
  repeat,
  text,
} from '../arbitraries.js';
import { duration, FAR_FUTURE } from '../comparisons.js';
import type { Family } from '../family.js';

const key = keyOf('string');
const value = pick(text, integer, float, oddText, 'ohmytext', 'mynewtext', 'é日本😀'.repeat(12));

const invalid = pick(0, -1, notInteger, '9223372036854775807', '-9223372036854775808');
const seconds = mostly(between(1000, 9000), invalid, '9223372036854775', '2147483648');
const milliseconds = mostly(between(1e6, 9e6), invalid);
const lifetime = pick(
  ['EX', seconds],
  ['PX', milliseconds],
  ['EXAT', mostly(FAR_FUTURE / 1000, invalid, '9223372036854775', '9223372036854776')],
  ['PXAT', mostly(FAR_FUTURE + 1, invalid, '9007199254740993')],
);

export const family: Family = {
  steps: [
    command('SET', key, value),
    command('SET', key, value, flags('NX', 'XX', 'GET', 'KEEPTTL', 'PERSIST', lifetime, lifetime)),
    command(pick('SETNX', 'GETSET', 'APPEND', 'APPEND'), key, value),
    command(pick(['SETEX', key, seconds], ['PSETEX', key, milliseconds]), value),
    command(pick('GET', 'GET', 'GETDEL', 'STRLEN', 'TTL'), key),
    command('GETEX', key, flags('PERSIST', 'KEEPTTL', lifetime, lifetime, ['PXAT', 1])),
    command('MGET', repeat(key)),
    command(pick('MSET', 'MSETNX'), repeat([key, value], 1, 3)),
    command(pick('GETRANGE', 'SUBSTR'), key, integer, integer),
    command(
      'SETRANGE',
      key,
      mostly(between(-1, 12), notInteger, 536_870_912, '9223372036854775807'),
      value,
    ),
    command(pick('INCR', 'DECR'), key),
    command(pick('INCRBY', 'DECRBY'), key, pick(integer, edgeInteger)),
    // Quarters are exact in every long double, so the transcript holds on Arm and x86 alike.
    command(
      'INCRBYFLOAT',
      pick('float', 'a-list', 'a-string'),
      pick('0.25', '-1.5', 3, 'inf', 'x'),
    ),
    command('LCS', key, key, flags('LEN', 'IDX', 'IDX', 'WITHMATCHLEN', ['MINMATCHLEN', integer])),
  ],
  comparisons: { ttl: duration(1000) },
  regressions: {
    'a reversed range is empty, however far before the start': [
      ['SET', 'k', -2],
      ['GETRANGE', 'k', '-9223372036854775807', '-9223372036854775808'],
      ['GETRANGE', 'k', '-9223372036854775808', '-9223372036854775807'],
    ],
    'a deadline in the past sets a key that is already gone': [
      ['SET', 'k', 'v', 'PXAT', 1],
      ['GET', 'k'],
      ['SET', 'k\udcff', 'v', 'EXAT', 1, 'GET'],
      ['EXISTS', 'k\udcff'],
    ],
    'a buffer is read as it was, though the transaction goes on to change it': [
      ['SETRANGE', 'k', 0, 'a\udcff'],
      ['MULTI'],
      ['GET', 'k'],
      ['SETRANGE', 'k', 0, 'b'],
      ['EXEC'],
    ],
    'halves of a character join up': [
      ['SET', 'k', '\udcc3'],
      ['APPEND', 'k', '\udca9'],
      ['GET', 'k'],
      ['GETRANGE', 'k', 1, 1],
    ],
    'a range that ends before the string starts is its first byte': [
      ['SET', 'k', 'hello'],
      ['GETRANGE', 'k', 0, -100],
      ['GETRANGE', 'k', -100, -200],
    ],
  },
};

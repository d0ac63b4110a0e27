import {
  between,
  command,
  counted,
  exactly,
  flags,
  keyOf,
  mostly,
  notInteger,
  optional,
  pick,
  repeat,
  text,
} from '../arbitraries.js';
import { deadline, duration, FAR_FUTURE } from '../comparisons.js';
import { withCounters } from '../corners/counters.js';
import { lines } from '../corners/lines.js';
import type { Family } from '../family.js';
import { family as hashFamily } from './hash.js';

const key = keyOf('expiring-hash');
const field = mostly(pick('a', 'b', 'c', 'd'), text);
const fieldsWord = mostly('FIELDS', mostly('FIELDS', 'FIELD', []));
const fields = [fieldsWord, counted(field)];
const badTime = pick(-1, notInteger, '70368744177664', '9223372036854775807');
const seconds = mostly(pick(1000, 5000, 0), badTime);
const milliseconds = mostly(pick(1_000_000, 5_000_000, 0), badTime);
const secondsAt = mostly(
  between(0, 2).map((n) => FAR_FUTURE / 1000 + n),
  0,
  1,
  badTime,
);
const millisecondsAt = mostly(
  between(0, 2).map((n) => FAR_FUTURE + 500 * n),
  1,
  '70368744177663',
  badTime,
);
const expiry = pick(
  ['EX', seconds],
  ['PX', milliseconds],
  ['EXAT', secondsAt],
  ['PXAT', millisecondsAt],
);
const condition = mostly(optional(pick('NX', 'XX', 'GT', 'LT')), ['NX', 'XX']);

export const family: Family = {
  steps: [
    command('HSET', key, repeat([field, pick('1', 'v')])),
    command('HEXPIRE', key, seconds, optional(pick('NX', 'XX')), fields),
    command('HPEXPIRE', key, milliseconds, optional(pick('NX', 'XX')), fields),
    command('HEXPIREAT', key, secondsAt, condition, fields),
    command('HPEXPIREAT', key, millisecondsAt, condition, fields),
    command(pick('HTTL', 'HPTTL', 'HEXPIRETIME', 'HPEXPIRETIME'), key, fields),
    command('HPERSIST', key, fields),
    command('HGETDEL', key, fields),
    command(
      'HGETEX',
      key,
      mostly(optional(pick(expiry, 'PERSIST')), flags(expiry, 'PERSIST')),
      fields,
    ),
    command(
      'HSETEX',
      key,
      optional(pick('FNX', 'FXX')),
      optional(expiry),
      fieldsWord,
      counted([field, pick('1', 'v')]),
    ),
    command(
      'HSETEX',
      key,
      flags('FNX', 'FXX', 'KEEPTTL', expiry),
      'FIELDS',
      counted([field, text]),
    ),
    command(pick('HINCRBY', 'HINCRBYFLOAT', 'HSETNX'), key, field, 1),
    command('HDEL', key, field),
    command(pick('HGETALL', 'HLEN'), key),
    exactly('OBJECT', 'ENCODING', 'expiring-hash1'),
  ],
  comparisons: {
    hgetall: hashFamily.comparisons!.hgetall,
    httl: duration(1000),
    hpttl: duration(),
    hexpiretime: deadline(1000),
    hpexpiretime: deadline(),
  },
  regressions: {
    'HGETEX counts a change for each deadline that it drops': withCounters(
      lines(`
        HSETEX h EX 5000 FIELDS 1 a 1; HSET h b 2; HGETEX h PERSIST FIELDS 4 a a b c
        HGETEX h EX 5000 FIELDS 3 a a c; HGETEX h PXAT 1 FIELDS 2 a a`),
    ),
    'HSETEX counts its fields in 32 bits': [2 ** 31 - 1, 2 ** 31].map((count) => [
      'HSETEX',
      'expiring-hash1',
      'FIELDS',
      count,
      'a',
      'b',
    ]),
    'a batch of fields picks the encoding by its length, repeats and all': [512, 513].flatMap(
      (count) => {
        const pairs = new Array(2 * count).fill('a');
        return [
          ['HSET', `set-${count}`, ...pairs],
          ['OBJECT', 'ENCODING', `set-${count}`],
          ['HSETEX', `setex-${count}`, 'FIELDS', count, ...pairs],
          ['OBJECT', 'ENCODING', `setex-${count}`],
        ];
      },
    ),
    'an unknown option is quoted up to its NUL': [['HSETEX', 'k', 'a\0b', 'FIELDS', 1, 'a', 'b']],
    'HGETEX counts its arguments again after a time': [
      ['HGETEX', 'expiring-hash1', 'PX', 5_000_000, 'FIELDS'],
      ['HGETEX', 'expiring-hash1', 'PX', 'x', 'FIELDS'],
    ],
  },
};

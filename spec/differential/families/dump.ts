import fc from 'fast-check';
import { fromBytes } from '../../../lib/encoding/bytes.js';
import { ManualClock } from '../../../lib/core/manual-clock.js';
import { StandIn } from '../../../lib/stand-in/index.js';
import type { Argv } from '../../support/resp.js';
import {
  between,
  command,
  edgeInteger,
  exactly,
  flags,
  float,
  mostly,
  notInteger,
  optional,
  pick,
  repeat,
  sequence,
  text,
} from '../arbitraries.js';
import { duration, FAR_FUTURE, normalised, sorted } from '../comparisons.js';
import type { Family } from '../family.js';

/** What the last of `commands` returns. The real server must be able to load it. */
function payloadOf(...commands: Argv[]): string {
  // A payload can hold the time, and must be the same as when it was recorded.
  const redis = new StandIn({ clock: new ManualClock(1_000_000) });
  return commands.map(([name, ...args]) => redis.call(String(name), ...args)).at(-1) as string;
}

const valueOf = (...commands: Argv[]) => payloadOf(...commands, ['DUMP', 'k']);
const many = Array.from({ length: 600 }, (_, i) => [i, `m${i}`]).flat();

const values = [
  valueOf(['SET', 'k', 'text']),
  valueOf(['SET', 'k', -70_000]),
  valueOf(['SET', 'k', 'abc'.repeat(100)]),
  valueOf(['PFADD', 'k', 'a', 'b']),
  valueOf(['RPUSH', 'k', 'a', 1, '-9223372036854775808', 'x'.repeat(9000), '']),
  valueOf(['SADD', 'k', 3, -1, 70_000]),
  valueOf(['SADD', 'k', 'a', 1]),
  valueOf(['HSET', 'k', 'a', 1, 'b', '']),
  valueOf(['HSET', 'k', 'a', 1, 'b', 2], ['HPEXPIREAT', 'k', FAR_FUTURE, 'FIELDS', 1, 'b']),
  valueOf(['ZADD', 'k', 1.5, 'a', '-inf', 'b', 1e30, 'c']),
  valueOf(['ZADD', 'k', ...many]),
  valueOf(['XGROUP', 'CREATE', 'k', 'g', 0, 'MKSTREAM']),
  valueOf(
    ['XADD', 'k', '1-5', 'a', 1],
    ['XADD', 'k', '2-0', 'b', 2, 'c', 3],
    ['XADD', 'k', '18446744073709551615-1', 'a', 4],
    ['XDEL', 'k', '1-5'],
    ['XGROUP', 'CREATE', 'k', 'g', 0],
    ['XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 1, 'STREAMS', 'k', '>'],
  ),
];

const library = (name: string, callee: string) =>
  `#!lua name=${name}\nredis.register_function('${callee}', function() return '${name}' end)`;
const librariesOf = (...sources: string[]) =>
  payloadOf(...sources.map((source) => ['FUNCTION', 'LOAD', source]), ['FUNCTION', 'DUMP']);
const libraries = [
  librariesOf(),
  librariesOf(library('first', 'f')),
  librariesOf(library('first', 'g')),
  librariesOf(library('second', 'f')),
];

/**
 * No key that other families use. Read as places, a restored set is a lattice, and Redis on Arm
 * orders places at one distance by its rounding errors.
 */
const key = pick('dump1', 'dump1', 'dump2', 'dump3', 'dumpé', 'dump\udcff');
const damaged = pick('', 'short', `x${values[0]}`, values[0].slice(0, -1));

/** Text with repeats at all distances, for LZF to find. */
const repetitive = fc
  .array(fc.constantFrom('a', 'a', 'b', 'abcabd', 'the quick brown fox ', '0123456789'), {
    maxLength: 60,
  })
  .map((parts) => parts.join(''));
const noise = fc.uint8Array({ maxLength: 80 }).map((bytes) => fromBytes(bytes));
const short = mostly(text, edgeInteger, between(-70_000, 70_000));
const brief = pick('a', 'b', 'é', '', '007', between(-5000, 5000), edgeInteger);

/** Only values whose bytes Redis fixes are dumped: a hash table's order is random. */
const dumpOf = (...write: Parameters<typeof exactly>) =>
  sequence(exactly('DEL', 'fresh'), exactly(...write), command('DUMP', 'fresh'));

export const family: Family = {
  steps: [
    dumpOf('SET', 'fresh', pick(short, repetitive, repetitive, noise)),
    dumpOf('APPEND', 'fresh', pick(short, repetitive)),
    dumpOf('RPUSH', 'fresh', repeat(pick(brief, repetitive), 1, 8)),
    dumpOf('SADD', 'fresh', repeat(brief, 1, 8)),
    dumpOf('HSET', 'fresh', repeat([brief, brief], 1, 8)),
    dumpOf('ZADD', 'fresh', repeat([float, brief], 1, 8)),
    dumpOf('XADD', 'fresh', pick('1-1', '18446744073709551615-0'), repeat([brief, brief])),
    command(
      'RESTORE',
      key,
      mostly(pick(0, 500_000), -1, notInteger),
      mostly(pick(...values), damaged),
      mostly('REPLACE', []),
      flags('ABSTTL', ['IDLETIME', mostly(5, -1, 'x')], ['FREQ', mostly(9, 256, -1)]),
    ),
    exactly('RESTORE', key, FAR_FUTURE, pick(...values), 'ABSTTL', optional('REPLACE')),
    command(pick('TYPE', 'PTTL'), key),
    command(
      'FUNCTION',
      'RESTORE',
      mostly(pick(...libraries), damaged, values[0]),
      optional(mostly(pick('APPEND', 'REPLACE', 'FLUSH'), 'x')),
    ),
    command('FUNCTION', 'LIST'),
  ],
  comparisons: { pttl: duration(), 'function|list': normalised((frame) => sorted(frame)) },
  regressions: {
    'every value is restored with its encoding': values.flatMap((payload, i) => [
      ['RESTORE', `value${i}`, 0, payload],
      ['TYPE', `value${i}`],
      ...(i === 3 ? [] : [['OBJECT', 'ENCODING', `value${i}`]]),
    ]),
    'libraries are dumped as Redis dumps them': [
      ['FUNCTION', 'DUMP'],
      ['FUNCTION', 'LOAD', library('first', 'f')],
      ['FUNCTION', 'DUMP'],
    ],
    'a saving of four bytes is enough when the last byte starts a run': [
      ['RPUSH', 'first', '01234567890123456789', 4197, 'the quick brown fox ', 'b', ''],
      ['DUMP', 'first'],
      ['RPUSH', 'second', '', 'a01234567890123456789babcabdathe quick brown fox baa'],
      ['DUMP', 'second'],
    ],
    'a large sorted set': [
      ['ZADD', 'zset', ...many],
      ['DUMP', 'zset'],
      ['DUMP', 'missing'],
    ],
  },
};

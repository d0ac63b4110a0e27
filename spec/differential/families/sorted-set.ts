import fc from 'fast-check';
import type { Frame } from '../../support/resp.js';
import {
  atomically,
  between,
  command,
  counted,
  edgeFloat,
  edgeInteger,
  exactly,
  flags,
  float,
  integer,
  keyOf,
  mostly,
  notInteger,
  optional,
  type Part,
  pick,
  repeat,
  sequence,
  text,
} from '../arbitraries.js';
import { type Comparison, normalised, sameShape, sorted } from '../comparisons.js';
import { sortedSetCorners } from '../corners/sorted-set.js';
import type { Family } from '../family.js';

const key = keyOf('zset');
const input = mostly(key, pick('zset-tags', 'zset-large'));
const member = mostly(
  text,
  between(0, 200).map((n) => `m${n}`),
);

const scoreBound = mostly(
  pick(
    float,
    '-inf',
    '+inf',
    float.map((score) => `(${score as string}`),
  ),
  pick('(', '((1', '[1', '1\0x'),
);
const lexBound = mostly(
  pick('-', '+', ...['[', '('].map((mark) => text.map((name) => mark + (name as string)))),
  pick('', 'a', '-a', '+\0', '[m100', '(m5'),
);
const limit = [
  'LIMIT',
  mostly(between(-3, 3), -30, -200, 100, '9223372036854775807', notInteger),
  integer,
];
const ranks = [integer, integer];
const scores = [scoreBound, scoreBound];
const names = [lexBound, lexBound];
const strayFlag = mostly([], pick('REV', 'BYSCORE', 'WITHSCORES', limit));

// Ranges by bytes are specified only where all scores are equal, so they have keys of their own.
const lexKey = mostly(pick('zset-lex', 'zset-lex', 'zset-lex-large'), 'zset-lex-rare', 'zset-tags');

const many = (count: number, scoreOf: (n: number) => number) =>
  Array.from({ length: count }, (_, n) => [scoreOf(n), `m${n}`]).flat();

/** Keys, and perhaps as many weights. */
const weightedKeys = fc
  .tuple(counted(input), repeat(mostly(pick(1, 2, 0.5, -1, 0, 3), float), 3, 3), fc.boolean())
  .map(([keys, weights, weighted]): Part => {
    const { length } = (keys as Part[][])[1];
    return weighted ? [keys, 'WEIGHTS', weights.slice(0, length)] : keys;
  });
const aggregate = optional('AGGREGATE', mostly(pick('SUM', 'MIN', 'MAX'), 'AVG'));
const withScores = optional('WITHSCORES');
const multiPop = [counted(key), mostly(pick('MIN', 'MAX'), 'LEFT'), optional('COUNT', integer)];
const timeout = mostly(pick(0, 1, '0.5'), -1, 'x', 'inf');
const add = command('ZADD', key, repeat([float, member], 1, 6));

/** A count that covers the set gives it in a fixed order. These keys have fewer than 300 members. */
const samples: Comparison = (ours, real, argv, drift) =>
  (Number(argv[2]) >= 300 ? normalised((frame) => frame) : sameShape)(ours, real, argv, drift);

/** A set that is no listpack is scanned in any order, and in any steps unless COUNT covers it. */
const scans: Comparison = (ours, real, argv, drift) =>
  normalised((frame): Frame => {
    const [cursor, members] = frame.items!;
    if (argv[1] === 'zset-lex') return frame;
    const isWhole = argv.includes(1000) || argv[1] === 'z';
    return { ...frame, items: isWhole ? [cursor, sorted(members, 2)] : [] };
  })(ours, real, argv, drift);

export const family: Family = {
  setup: [
    ['SADD', 'zset-tags', 'a', 'b', 'm1', '1'],
    ['ZADD', 'zset-large', ...many(140, (n) => (n % 23) / 10)],
    ['ZADD', 'zset-lex-large', ...many(130, () => 0)],
  ],
  steps: [
    add,
    add,
    add,
    command(
      'ZADD',
      key,
      flags('NX', 'XX', 'GT', 'LT', 'CH', 'INCR'),
      repeat([float, member], 1, 2),
    ),
    command('ZADD', key, pick('NX', 'XX', 'GT', 'LT'), pick('CH', 'INCR'), float, member),
    command('ZADD', key, edgeFloat, mostly(member, 'x'.repeat(65), 'é'.repeat(32))),
    command('ZADD', lexKey, repeat([0, text], 1, 6)),
    sequence(
      exactly('COPY', 'zset-large', 'zset3', 'REPLACE'),
      command('ZPOPMIN', 'zset3', between(0, 140)),
    ),
    command('ZINCRBY', key, mostly(float, 'NX'), member),
    command('ZREM', key, repeat(member)),
    command('ZCARD', key),
    command('ZSCORE', key, member),
    command('ZMSCORE', key, repeat(member)),
    command(pick('ZRANK', 'ZREVRANK'), input, member, optional('WITHSCORE')),
    command('OBJECT', 'ENCODING', pick('zset1', 'zset2', 'zset3')),

    command('ZRANGE', input, ranks, optional('REV'), withScores, strayFlag),
    command('ZRANGE', input, scores, 'BYSCORE', flags('REV', 'WITHSCORES', limit), strayFlag),
    command('ZRANGE', lexKey, names, 'BYLEX', flags('REV', limit), strayFlag),
    command('ZREVRANGE', input, ranks, withScores, strayFlag),
    command(
      pick('ZRANGEBYSCORE', 'ZREVRANGEBYSCORE'),
      input,
      scores,
      flags('WITHSCORES', limit),
      strayFlag,
    ),
    command(pick('ZRANGEBYLEX', 'ZREVRANGEBYLEX'), lexKey, names, optional(limit), strayFlag),
    command('ZRANGESTORE', key, input, ranks, optional('REV'), strayFlag),
    command('ZRANGESTORE', key, input, scores, 'BYSCORE', flags('REV', limit)),
    command('ZRANGESTORE', key, lexKey, names, 'BYLEX', flags('REV', limit)),
    command('ZCOUNT', input, scores),
    command('ZLEXCOUNT', lexKey, names),
    command('ZREMRANGEBYRANK', key, ranks),
    command('ZREMRANGEBYSCORE', key, scores),
    command('ZREMRANGEBYLEX', lexKey, names),

    command(pick('ZPOPMIN', 'ZPOPMAX'), key, optional(integer)),
    command('ZMPOP', multiPop),
    atomically(command(pick('BZPOPMIN', 'BZPOPMAX'), repeat(key, 1, 3), timeout)),
    atomically(command('BZMPOP', timeout, multiPop)),

    command(pick('ZUNION', 'ZINTER'), weightedKeys, aggregate, withScores),
    command(
      pick('ZUNIONSTORE', 'ZINTERSTORE'),
      key,
      weightedKeys,
      aggregate,
      mostly([], 'WITHSCORES'),
    ),
    command('ZDIFF', counted(input), withScores, mostly([], aggregate)),
    command('ZDIFFSTORE', key, counted(input), mostly([], 'WITHSCORES', ['WEIGHTS', 1])),
    command('ZINTERCARD', counted(input), optional('LIMIT', integer), mostly([], 'WITHSCORES')),

    command('ZRANDMEMBER', key, optional(mostly(between(-4, 4), 300, notInteger), withScores)),
    command('ZRANDMEMBER', 'zset-absent', edgeInteger, withScores),
    command(
      'ZSCAN',
      pick(input, 'zset-lex'),
      mostly(0, 'x'),
      optional('MATCH', pick('*', 'a*', 'm1?', '[b-d]')),
      mostly([], 'NOVALUES', ['COUNT', 0]),
      'COUNT',
      1000,
    ),
  ],
  comparisons: { zrandmember: samples, zscan: scans },
  regressions: {
    ...sortedSetCorners,
    'a score may be hexadecimal, but a bound may not': [
      ['ZADD', 'z', '0x10', 'a'],
      ['ZCOUNT', 'z', '0x10', '+inf'],
      ['ZCOUNT', 'z', '-inf', '(0X11'],
      ['ZCOUNT', 'z', '1\0x', '+inf'],
    ],
    'a negative offset finds nothing in a small set': [
      ['ZADD', 'z', 1, 'a', 2, 'b'],
      ['ZRANGEBYSCORE', 'z', '-inf', '+inf', 'LIMIT', -1, 1],
    ],
    'only a large set keeps a negative zero, and scans print all its digits': [
      ['ZADD', 'z', '-0', 'a', 0.1, 'b'],
      ['ZSCAN', 'z', 0],
      ['ZADD', 'z', '-0', 'x'.repeat(65)],
      ['ZSCAN', 'z', 0],
    ],
  },
};

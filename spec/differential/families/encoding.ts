// Collections that are built or restored under changed limits on the compact encodings.

import fc from 'fast-check';
import { fromBytes } from '../../../lib/encoding/bytes.js';
import { StandIn } from '../../../lib/stand-in/index.js';
import type { Argv } from '../../support/resp.js';
import { exactly, pick, repeat, sequence, some } from '../arbitraries.js';
import { FAR_FUTURE } from '../comparisons.js';
import type { Family } from '../family.js';

const DEFAULTS = {
  'hash-max-listpack-entries': 512,
  'hash-max-listpack-value': 64,
  'set-max-intset-entries': 512,
  'set-max-listpack-entries': 128,
  'set-max-listpack-value': 64,
  'zset-max-listpack-entries': 128,
  'zset-max-listpack-value': 64,
};

/** Sets every limit to what `choose` makes of its default. */
const configure = (choose: (initial: number) => number): Argv => [
  'CONFIG',
  'SET',
  ...Object.entries(DEFAULTS).flatMap(([name, initial]) => [name, choose(initial)]),
];

const DEFAULT = configure((initial) => initial);
const NEVER_COMPACT = configure(() => 0);
const ROOMY = configure(() => 1000);

/** The encoding, and the contents in whatever order that promises. */
const LOOK = `
local reader = {set = 'SMEMBERS', hash = 'HKEYS'}
local kind = redis.call('TYPE', KEYS[1]).ok
if kind == 'none' then return kind end
local encoding = redis.call('OBJECT', 'ENCODING', KEYS[1])
if kind == 'zset' then return {encoding, redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')} end
local members = redis.call(reader[kind], KEYS[1])
if encoding == 'hashtable' then table.sort(members) end
return {encoding, members}`;

const KEY = 'encoded';
const look: Argv = ['EVAL', LOOK, 1, KEY];

function payloadOf(...commands: Argv[]): string {
  const redis = new StandIn();
  for (const [name, ...args] of commands) redis.call(String(name), ...args);
  return redis.call('DUMP', KEY) as string;
}

const LONG = 'x'.repeat(70);
const countdown = (length: number) => Array.from({ length }, (_, i) => length - i);
const expire = (field: string, after: number): Argv => [
  'HPEXPIREAT',
  KEY,
  FAR_FUTURE + after,
  'FIELDS',
  1,
  field,
];

const sets: Argv[][] = [
  [['SADD', KEY, 3, 1, 2]],
  [['SADD', KEY, 3, 1, 'b', 2]],
  [['SADD', KEY, 'b', LONG]],
  [
    ['SADD', KEY, 'b', 3, 1, 2],
    ['SREM', KEY, 'b'],
  ],
  [['SADD', KEY, ...countdown(600)]],
  [['SADD', KEY, 'b', ...countdown(200)]],
];
const hashes: Argv[][] = [
  [['HSET', KEY, 'c', 1, 'a', 2, 'b', 3]],
  [['HSET', KEY, 'c', LONG, 'a', 2]],
  [['HSET', KEY, ...countdown(1200)]],
  [['HSET', KEY, 'c', 1, 'd', 2, 'e', 3, 'f', 4], expire('d', 2), expire('e', 1), expire('f', 2)],
  [['HSET', KEY, 'c', 1], expire('c', 1), ['HPERSIST', KEY, 'FIELDS', 1, 'c']],
];
const sortedSets: Argv[][] = [
  [['ZADD', KEY, '-0', 'a', 1, 'b', 2, 'c']],
  [['ZADD', KEY, '-0', LONG, '-0', 'a', 1, 'b']],
  [['ZADD', KEY, ...countdown(400)]],
];

/** Each value, in every encoding that it can be stored in. */
const stored = (values: Argv[][]) =>
  values.flatMap((commands) =>
    [NEVER_COMPACT, ROOMY].map((limits) => payloadOf(limits, ...commands)),
  );

const member = pick(1, 2, 7, 5, -40_000, 'a', 'b', 'long', LONG);
const score = pick(0, '-0', 1, 2.5);

const kinds = [
  {
    payloads: stored(sets),
    writes: [
      exactly('SADD', KEY, repeat(member)),
      exactly('SADD', KEY, repeat(pick(9, 8, 6, 4))),
      exactly('SREM', KEY, member),
    ],
    later: [['SREM', KEY, 100], ['SADD', KEY, 0], look, ['SADD', KEY, 'new']],
  },
  {
    payloads: stored(hashes),
    writes: [exactly('HSET', KEY, repeat([member, member])), exactly('HDEL', KEY, member)],
    later: [['HDEL', KEY, 100], look, ['HSET', KEY, 'new', 1]],
  },
  {
    payloads: stored(sortedSets),
    writes: [exactly('ZADD', KEY, repeat([score, member])), exactly('ZREM', KEY, member)],
    later: [['ZADD', KEY, 5, 'b'], look, ['ZADD', KEY, '-0', 'new']],
  },
];

const anyLimits = exactly(
  'CONFIG',
  'SET',
  Object.entries(DEFAULTS).map(([name, initial]) => [name, pick(0, 2, 3, 4, initial, initial)]),
);
const restore = (payload: string): Argv => ['RESTORE', KEY, 0, payload, 'REPLACE'];
const CLEAN_UP = [['DEL', KEY], DEFAULT];

const listSize = (size: number): Argv => ['CONFIG', 'SET', 'list-max-listpack-size', size];
const LIST: Argv = ['RPUSH', KEY, 1, 2, 3, 4];
const ENCODING: Argv = ['OBJECT', 'ENCODING', KEY];

export const family: Family = {
  setup: [DEFAULT, listSize(-2)],
  steps: kinds.map(({ payloads, writes }) =>
    sequence(
      anyLimits,
      // The large values are left to the regressions, which keeps the recording small.
      fc.constantFrom(
        [],
        ...payloads.filter(({ length }) => length < 200).map((payload) => [restore(payload), look]),
      ),
      some(sequence(fc.oneof(...writes), exactly(...look)), 3),
      fc.constant(CLEAN_UP),
    ),
  ),
  regressions: {
    'each stored encoding is loaded under each set of limits': [
      DEFAULT,
      NEVER_COMPACT,
      ROOMY,
    ].flatMap((limits) => [
      limits,
      ...kinds.flatMap(({ payloads, later }) =>
        payloads.flatMap((payload) => [restore(payload), look, ...later, look]),
      ),
      ...CLEAN_UP,
    ]),
    'a stored result keeps the order that Redis gives it': ['SINTER', 'SUNION', 'SDIFF'].flatMap(
      (name) => [
        ['SADD', 'source', 'a', 3, 1, 'b', 2],
        ['SREM', 'source', 'a'],
        [`${name}STORE`, KEY, 'source'],
        look,
        ['SREM', 'source', 'b'],
        [`${name}STORE`, KEY, 'source'],
        look,
        ['DEL', 'source'],
      ],
    ),
    'a list that was stored in several nodes stays so': [
      // What Redis dumps of 1 to 6 in nodes of two.
      restore(
        fromBytes(
          Buffer.from(
            '1203020b0b000000020001010201ff020b0b000000020003010401ff020b0b000000020005010601ff0c000474bf65f50f90e1',
            'hex',
          ),
        ),
      ),
      ...countdown(5).flatMap(() => [ENCODING, ['LPOP', KEY]]),
    ],
    'a list follows its limit': [3, 4, -1].flatMap((size) => [
      listSize(size),
      restore(payloadOf(LIST)),
      ENCODING,
      ['DEL', KEY],
      LIST,
      ENCODING,
      ['RPUSH', KEY, 'x'.repeat(5000)],
      ENCODING,
      ['DEL', KEY],
      listSize(-2),
    ]),
  },
};

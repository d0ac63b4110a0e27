import {
  between,
  command,
  counted,
  edgeInteger,
  exactly,
  flags,
  integer,
  keyOf,
  mostly,
  notInteger,
  optional,
  pick,
  repeat,
  sequence,
  text,
} from '../arbitraries.js';
import {
  orderedIfCompact,
  sampleCount,
  scanArguments,
  scanOrderedIfCompact,
} from '../collection-parts.js';
import { sameShape, unordered } from '../comparisons.js';
import type { Family } from '../family.js';

const key = keyOf('set');
const number = mostly(between(-3, 12), edgeInteger);
const member = pick(text, number, mostly(number, notInteger));
const range = (size: number, prefix = '') =>
  Array.from({ length: size }, (_, i) => prefix + (size - i));
const copies = (count: number, text: string | number) => new Array(count).fill(text);

/** These keys may hold a hash table or a stored result, whose order Redis leaves unspecified. */
const large = pick('large-set', 'stored-set');
const anyKey = pick(key, key, large);
const popped = pick('set1', 'large-set', 'missing');

export const family: Family = {
  steps: [
    command('SADD', anyKey, repeat(member, 1, 6)),
    command('SADD', anyKey, mostly(repeat(number, 1, 6), range(40))),
    exactly('SADD', large, pick(member, member, 'x'.repeat(65), range(126, 'm'), range(510))),
    command('SREM', anyKey, repeat(member)),
    command('SMOVE', anyKey, anyKey, member),
    command('SISMEMBER', anyKey, member),
    command('SMISMEMBER', anyKey, repeat(member)),
    command(pick('SMEMBERS', 'SMEMBERS', 'SCARD'), anyKey),
    command(pick('SINTER', 'SUNION', 'SDIFF'), repeat(anyKey, 1, 3)),
    command(pick('SINTERSTORE', 'SUNIONSTORE', 'SDIFFSTORE'), large, repeat(anyKey, 1, 3)),
    command('SINTERCARD', counted(anyKey), flags(['LIMIT', integer])),
    command('SRANDMEMBER', anyKey, optional(sampleCount)),
    popped.chain((name) =>
      sequence(
        command('SPOP', name, optional(integer)),
        exactly('SCARD', name),
        exactly('DEL', name),
      ),
    ),
    command('SSCAN', key, scanArguments),
    exactly('OBJECT', 'ENCODING', pick('set1', 'set2')),
  ],
  comparisons: {
    smembers: orderedIfCompact(),
    sscan: scanOrderedIfCompact(() => 1),
    sinter: unordered(),
    sunion: unordered(),
    sdiff: unordered(),
    srandmember: sameShape,
    spop: sameShape,
  },
  regressions: {
    'a set changes encoding at 512 integers, 128 members and 64 bytes': [
      range(512),
      range(513),
      range(128, 'm'),
      range(129, 'm'),
      ['x'.repeat(65)],
    ].flatMap((members) => [
      ['SADD', 'large-set', ...members],
      ['OBJECT', 'ENCODING', 'large-set'],
      ['DEL', 'large-set'],
    ]),
    'a batch picks the encoding by its length, repeats and all': [
      [[], copies(128, 'a')],
      [[], copies(129, 'a')],
      [[], copies(512, 1)],
      [[], copies(513, 1)],
      [[], [1, ...copies(129, 'a')]],
      [[1], copies(129, 1)],
      [[1], copies(513, 1)],
      [['a'], copies(129, 1)],
    ].flatMap(([earlier, batch]) => [
      ['SADD', 'large-set', ...earlier],
      ['SADD', 'large-set', ...batch],
      ['OBJECT', 'ENCODING', 'large-set'],
      ['DEL', 'large-set'],
    ]),
    'popping five sixths of a hash table leaves a listpack': [499, 500, 595].flatMap((count) => [
      ['SADD', 'large-set', ...range(600)],
      ['SPOP', 'large-set', count],
      ['OBJECT', 'ENCODING', 'large-set'],
      ['DEL', 'large-set'],
    ]),
    'a stored result is encoded by what it holds': [
      ['SADD', 'large-set', ...range(600)],
      ['SREM', 'large-set', ...range(400)],
      ['SADD', 'set1', ...range(100, 'm')],
      ...['SUNIONSTORE', 'SINTERSTORE', 'SDIFFSTORE'].flatMap((name) =>
        ['large-set', 'set1'].flatMap((source) => [
          [name, 'stored-set', source, name === 'SDIFFSTORE' ? 'missing' : source],
          ['OBJECT', 'ENCODING', 'stored-set'],
        ]),
      ),
    ],
    'set commands refuse a key of another type, or overwrite it': [
      ['SPOP', 'a-string', 0],
      ['SADD', 'set1', 'a'],
      ['SUNIONSTORE', 'a-string', 'set1'],
      ['SINTERSTORE', 'a-list', 'set1', 'missing'],
    ],
  },
};

import assert from 'node:assert/strict';
import { BloomFilter, Database } from 'keyloft';
import { scramble } from '../../../lib/core/random.js';
import { times } from '../support/dice.js';
import { assertOurWords, fuzzer, refusal } from './fuzzer.js';
import { EDGE_NUMBERS, mutate, toBytes, toText } from './mutate.js';
import { frozen } from './soundness.js';

/** Where the numbers of a filter's header and first layer are. */
const NUMBER_OFFSETS = times(7, (n) => 8 + 8 * n);

function sealed(text: string): Buffer {
  const bytes = toBytes(`${text}\0\0\0\0`);
  let sum = text.length;
  for (let at = 0; at < text.length; at += 4) sum = scramble(sum ^ bytes.readInt32LE(at));
  bytes.writeInt32LE(sum, text.length);
  return bytes;
}

/** Throws `error` again, unless it is one of the filter's own, which are plain `Error`s. */
function filterRefusal(error: unknown): 'refused' {
  if (!(error instanceof Error)) throw error;
  assertOurWords(error.message);
  return 'refused';
}

export const bloom = fuzzer(
  40_000,
  (dice) => {
    const filter = new BloomFilter({ capacity: 1 + dice.below(8), errorRate: 0.01, seed: 1 });
    dice.some(20, (item) => filter.add(item));
    const bytes = Buffer.from(filter.toBytes()).subarray(0, -4);
    if (dice.oneIn(2)) return mutate(dice, toText(bytes));
    bytes.writeDoubleLE(dice.pick(EDGE_NUMBERS), dice.pick(NUMBER_OFFSETS));
    return toText(bytes);
  },
  (text) => {
    let filter;
    try {
      filter = BloomFilter.fromBytes(sealed(text));
    } catch (error) {
      return filterRefusal(error);
    }
    const before = filter.toBytes();
    assert.deepEqual(BloomFilter.fromBytes(before).toBytes(), before, 'It reloads differently');
    try {
      filter.add('new');
    } catch (error) {
      assert.deepEqual(filter.toBytes(), before, 'A refused item changed the filter');
      return filterRefusal(error);
    }
    assert(filter.has('new'), 'It forgot an item');
    return 'accepted';
  },
);

export const hyperLogLog = fuzzer(
  5000,
  (dice) => {
    const db = new Database({ hllSparseMaxBytes: dice.pick([3000, 3000, 3000, 10]) });
    db.pfadd('key', times(dice.skewed(60), String));
    return mutate(dice, toText(db.with({ strings: 'bytes' }).get('key')!));
  },
  (text, dice) => {
    const db = new Database(frozen()).with({ strings: 'bytes', integers: 'bigint' });
    db.set('key', toBytes(text));
    try {
      dice.pick([
        () => db.pfadd('key', 'new'),
        () => db.pfcount('key'),
        () => db.pfcount(['key', 'absent']),
        () => db.pfmerge('merged', 'key'),
      ])();
    } catch (error) {
      assert.deepEqual([db.dbsize(), toText(db.get('key')!)], [1, text], 'A refusal changed data');
      return refusal(error, 'WRONGTYPE', 'INVALIDOBJ');
    }
    return 'accepted';
  },
);

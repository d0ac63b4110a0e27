import type { Store } from '../engine/store.js';
import { typeOf } from '../engine/stored.js';
import { byteLength } from '../encoding/bytes.js';

/** The types that have a histogram, in Redis's order, and what it is called. */
const HISTOGRAMS = {
  string: 'strings_sizes',
  list: 'lists_items',
  set: 'sets_items',
  zset: 'zsets_items',
  hash: 'hashes_items',
};

/**
 * One database's fields of INFO keysizes: for each type, how many keys have a size from each power
 * of two up to the next. A key's bin is the number of bits in its size. With a `step`
 * above 1, each key that is looked at stands for so many.
 */
export function sizeHistograms(
  { index, keyspace }: Store,
  step: number,
): [name: string, bins: string][] {
  const binsByType: Partial<Record<string, number[]>> = {};
  for (let slot = 0; slot < keyspace.size; slot += step) {
    const value = keyspace.valueAt(slot);
    const bits = 32 - Math.clz32(typeof value === 'string' ? byteLength(value) : value.size);
    const bins = (binsByType[typeOf(value)] ??= []);
    bins[bits] = (bins[bits] ?? 0) + Math.min(step, keyspace.size - slot);
  }
  return Object.entries(HISTOGRAMS).flatMap(([type, name]) => {
    const bins = binsByType[type]?.flatMap((count, bits) => `${leastSize(bits)}=${count}`);
    return bins ? [[`db${index}_distrib_${name}`, bins.join()]] : [];
  });
}

/** The least size that takes so many bits: 0, 1, 2, 4 and so on, with 1K after 512. */
function leastSize(bits: number): string {
  if (bits === 0) return '0';
  const power = bits - 1;
  return 2 ** (power % 10) + ['', 'K', 'M', 'G'][Math.floor(power / 10)];
}

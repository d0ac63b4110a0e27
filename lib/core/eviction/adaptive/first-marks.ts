import type { SlotSet } from '../slot-set.js';
import type { Usage } from '../usage.js';
import { EPOCH_SHIFT, LOADED, markOf, NO_MARK } from './marks.js';
import type { ShadowLru } from './shadow-lru.js';

/** About how many entries stand for all. */
const SORTED = 8192;
/** The number of values of `binOf`. */
const BINS = 24 << 7;

/**
 * Marks the candidates among `size` slots as if they had entered `lru` in the order of their last use.
 * It is a counting sort whose counts come from a sample, so that it takes one pass and no long pause.
 */
export function markByAge(candidates: SlotSet, usage: Usage, size: number, lru: ShadowLru): void {
  const older = countByAge(candidates, usage, size);
  const { stamps } = usage;
  const { epoch } = lru;
  const shift = 31 - Math.clz32(lru.epochLength);
  const isAll = candidates.size === size;
  for (let slot = size - 1; slot >= 0; slot--) {
    let mark = NO_MARK;
    if (isAll || candidates.has(slot)) {
      const entered = --older[binOf(usage.age(slot))] >> shift;
      mark = ((entered < 0 ? 0 : entered > epoch ? epoch : entered) << EPOCH_SHIFT) | LOADED;
    }
    stamps[markOf(slot)] = mark;
  }
}

/** For each bin, about how many of the candidates among `size` slots are in it or older. */
function countByAge(candidates: SlotSet, usage: Usage, size: number): Int32Array {
  const counts = new Int32Array(BINS);
  const step = Math.floor(candidates.size / SORTED) | 1;
  let highest = 0;
  for (let slot = 0; slot < size; slot += step) {
    if (!candidates.has(slot)) continue;
    const bin = binOf(usage.age(slot));
    counts[bin] += step;
    if (bin > highest) highest = bin;
  }
  for (let bin = highest; bin > 0; bin--) counts[bin - 1] += counts[bin];
  return counts;
}

/** Ages fall in bins, 128 to an octave. */
function binOf(age: number): number {
  const coarseness = 24 - Math.clz32(age | 0xff);
  return (coarseness << 7) + (age >> coarseness);
}

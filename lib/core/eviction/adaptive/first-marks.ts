import type { SlotSet } from '../slot-set.js';
import type { Usage } from '../usage.js';
import { EPOCH_SHIFT, LOADED, markOf, NO_MARK } from './marks.js';
import type { ShadowLru } from './shadow-lru.js';

/** About how many entries stand for all. */
const SORTED = 8192;
/** The number of values of `binOf`. */
const BINS = 24 << 7;
/** This many slots are marked without a long pause. */
const STEP = 8192;

/**
 * Marks candidates as if they had entered a new shadow LRU in the order of their last use. It is a
 * counting sort whose counts come from a sample, so that it takes one pass.
 *
 * The pass may go in steps, from the last slot to the first, which misses no entry that moves. Until its
 * turn an entry has a mark of 0, and so counts as one of the oldest if it is used or removed.
 */
export class FirstMarks {
  declare private readonly candidates: SlotSet;
  declare private readonly usage: Usage;
  declare private readonly lastEpoch: number;
  declare private readonly epochBits: number;
  /** For each bin, about how many of the unmarked candidates are in it, with all that are older. */
  private readonly older = new Int32Array(BINS);
  /** The slots below this have yet to be marked. */
  declare private end: number;

  constructor(candidates: SlotSet, usage: Usage, size: number, lru: ShadowLru) {
    this.candidates = candidates;
    this.usage = usage;
    this.lastEpoch = lru.epoch;
    this.epochBits = 31 - Math.clz32(lru.epochLength);
    this.end = size;
    const { older } = this;
    const gap = Math.floor(candidates.size / SORTED) | 1;
    let highest = 0;
    for (let slot = 0; slot < size; slot += gap) {
      if (!candidates.has(slot)) continue;
      const bin = binOf(usage.age(slot));
      older[bin] += gap;
      if (bin > highest) highest = bin;
    }
    for (let bin = highest; bin > 0; bin--) older[bin - 1] += older[bin];
  }

  /**
   * Marks some more of the `size` slots, and says whether that was the last. If there are `stale` marks,
   * which can't be told from new ones, it replaces them all at once.
   */
  advance(size: number, stale?: boolean): boolean {
    const { candidates, usage, older, lastEpoch, epochBits } = this;
    const { stamps } = usage;
    let slot = Math.min(this.end, size);
    const end = (this.end = stale ? 0 : Math.max(0, slot - STEP));
    while (slot-- > end) {
      if (!candidates.has(slot)) {
        stamps[markOf(slot)] = NO_MARK;
      } else if (stale || stamps[markOf(slot)] === 0) {
        const epoch = Math.max(0, --older[binOf(usage.age(slot))] >> epochBits);
        stamps[markOf(slot)] = (Math.min(epoch, lastEpoch) << EPOCH_SHIFT) | LOADED;
      }
    }
    return end === 0;
  }
}

/** Ages fall in bins, 128 to an octave. */
function binOf(age: number): number {
  const coarseness = 24 - Math.clz32(age | 0xff);
  return (coarseness << 7) + (age >> coarseness);
}

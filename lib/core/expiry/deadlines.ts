import { type Columns, resized } from '../columns.js';

/** Slots are grouped in blocks of 32. */
const BLOCK_BITS = 5;

// What each step of a sweep takes from its budget, in proportion to its running time.
const SKIP_COST = 1;
const SCAN_COST = 8;
const EXPIRE_COST = 8;

/**
 * When each entry expires, and the sweep that finds the expired ones that nobody reads.
 *
 * Each block of slots has a lower bound on its deadlines, and so has the whole column. Setting a
 * deadline only ever lowers those bounds, which is cheap; the sweep makes them exact as it passes.
 * Its cursor walks down the blocks, scanning those whose bound has come and skipping the rest, so
 * no entry escapes a lap and a column with nothing due costs one comparison.
 */
export class Deadlines implements Columns {
  /** The number of entries that have a deadline. */
  count = 0;
  /** No entry expires before this time. */
  soonest = Infinity;

  private deadlines = new Float64Array(0);
  private blockBounds = new Float64Array(0);
  /** The next block to sweep, or -1 between laps. */
  private cursor = -1;
  /** A bound on the deadlines that this lap has passed, or that were set since it began. */
  private lapBound = Infinity;

  /** The deadline of `slot`, or `Infinity` if it has none. */
  at(slot: number): number {
    return this.deadlines[slot];
  }

  set(slot: number, deadline: number): void {
    if (this.deadlines[slot] < Infinity) this.count--;
    this.deadlines[slot] = deadline;
    if (deadline === Infinity) return;
    this.count++;
    const block = slot >> BLOCK_BITS;
    if (deadline < this.blockBounds[block]) this.blockBounds[block] = deadline;
    if (deadline < this.lapBound) this.lapBound = deadline;
    if (deadline < this.soonest) this.soonest = deadline;
  }

  move(from: number, to: number): void {
    this.set(to, this.deadlines[from]);
    this.set(from, Infinity);
  }

  resize(capacity: number): void {
    const blocks = (capacity >> BLOCK_BITS) + 1;
    this.deadlines = resized(this.deadlines, blocks << BLOCK_BITS, Infinity);
    this.blockBounds = resized(this.blockBounds, blocks, Infinity);
    this.cursor = Math.min(this.cursor, blocks - 1);
  }

  /** Calls `expire`, which must remove the entry, on those due by `now`, until `budget` is spent. */
  sweep(now: number, budget: number, expire: (slot: number) => void): void {
    while (this.soonest <= now && budget > 0) {
      if (this.cursor < 0) {
        this.cursor = this.blockBounds.length - 1;
        this.lapBound = Infinity;
      }
      const block = this.cursor;
      let bound = this.blockBounds[block];
      if (bound <= now) {
        bound = Infinity;
        for (let slot = ((block + 1) << BLOCK_BITS) - 1; slot >= block << BLOCK_BITS; slot--) {
          // Each removal moves another entry here, and may shrink the column from under the block.
          for (; this.deadlines[slot] <= now; budget -= EXPIRE_COST) {
            if (budget <= 0) return;
            expire(slot);
          }
          if (this.deadlines[slot] < bound) bound = this.deadlines[slot];
        }
        this.blockBounds[block] = bound;
        budget -= SCAN_COST;
      }
      budget -= SKIP_COST;
      if (this.cursor === block) this.cursor--;
      if (bound < this.lapBound) this.lapBound = bound;
      if (this.cursor < 0) this.soonest = this.lapBound;
    }
  }
}

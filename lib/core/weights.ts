import { type Columns, resized } from './columns.js';

/** What an entry's cells typically cost (key, value, index, weight, deadline), with room to grow. */
export const ENTRY_BYTES = 52;

/** The entries that are weighed. */
export interface Weighed {
  readonly size: number;
  keyAt(slot: number): unknown;
  /** The bytes that the entry's key and value hold. This may run a user's code. */
  bytesAt(slot: number): number;
  isEvictable(slot: number): boolean;
}

/**
 * The bytes that each entry holds, and their sums. Weighing can be put off until someone asks, and
 * a weight of 0 means "not weighed yet".
 */
export class Weights implements Columns {
  /** The sum of all weights. */
  total = 0;
  /** The sum of the weights of the eviction candidates. */
  evictable = 0;
  /** Whether any entry may be waiting to be weighed. */
  incomplete = true;
  /** No candidate weighs more than this. */
  private heaviest = 0;
  private weights = new Float64Array(0);
  declare private readonly entries: Weighed;

  constructor(entries: Weighed) {
    this.entries = entries;
  }

  at(slot: number): number {
    return this.weights[slot];
  }

  /** Weighs the entry now. `bytes` are those of its key and value, if they are known. */
  weigh(slot: number, bytes = this.entries.bytesAt(slot)): void {
    this.set(slot, bytes + ENTRY_BYTES, this.entries.isEvictable(slot));
  }

  /** Leaves the entry to be weighed when someone asks. */
  postpone(slot: number): void {
    this.set(slot, 0, this.entries.isEvictable(slot));
    this.incomplete = true;
  }

  /**
   * Weighs the entries that are waiting, or if there are over `most`, an even sample of them. It
   * returns an estimate of what those that are still waiting weigh.
   */
  catchUp(most = Infinity): number {
    const { entries } = this;
    let waiting = 0;
    for (let slot = 0; slot < entries.size; slot++) if (this.at(slot) === 0) waiting++;
    // An odd step is unlikely to be in time with a pattern among the entries.
    const step = Math.ceil(waiting / most) | 1;
    let met = 0;
    let sum = 0;
    // A user's code may use the cache, and even a read there can remove an entry.
    for (let slot = Infinity; (slot = Math.min(slot, entries.size) - 1) >= 0;) {
      if (this.at(slot) !== 0 || met++ % step !== 0) continue;
      const key = entries.keyAt(slot);
      const bytes = entries.bytesAt(slot);
      if (slot < entries.size && Object.is(entries.keyAt(slot), key)) this.weigh(slot, bytes);
      else slot++;
      sum += bytes + ENTRY_BYTES;
    }
    this.incomplete = step > 1;
    return sum * (step - 1);
  }

  set(slot: number, weight: number, isCandidate: boolean): void {
    if (isCandidate) this.evictable -= this.weights[slot];
    this.total += weight - this.weights[slot];
    this.weights[slot] = weight;
    if (isCandidate) this.countAsEvictable(slot, 1);
  }

  /** Adds the entry's weight to the candidates', or with a `sign` of -1 takes it away. */
  countAsEvictable(slot: number, sign: number): void {
    const weight = this.weights[slot];
    this.evictable += sign * weight;
    if (sign > 0 && weight > this.heaviest) this.heaviest = weight;
  }

  /** The first candidate that weighs more than `limit`, or -1. */
  findHeavierThan(limit: number): number {
    return this.heaviest > limit ? this.search(Math.max(0, limit)) : -1;
  }

  move(from: number, to: number): void {
    this.weights[to] = this.weights[from];
    this.weights[from] = 0;
  }

  resize(capacity: number): void {
    this.weights = resized(this.weights, capacity);
  }

  private search(limit: number): number {
    const found = this.weights.findIndex(
      (weight, slot) => weight > limit && this.entries.isEvictable(slot),
    );
    if (found < 0) this.heaviest = limit;
    return found;
  }
}

import { type Columns, resized } from './columns.js';

/** What an entry's cells typically cost (key, value, index, weight, deadline), with room to grow. */
export const ENTRY_BYTES = 52;

/** Up to this many waiting entries are listed, which spares a search for them. */
const MOST_LISTED = 512;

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
  /** The slots that are waiting, among some that no longer are. */
  private waiting: number[] = [];
  /** How many more may be listed. Below 0, the list has been given up. */
  private listRoom = -1;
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
    this.list(slot);
  }

  /**
   * Weighs the entries that are waiting, or if there are over `most`, an even sample of them, for as
   * long as it `mayGoOn`. It returns an estimate of what those that are still waiting weigh.
   */
  catchUp(most = Infinity, mayGoOn?: () => boolean): number {
    const { entries } = this;
    const unlisted = this.listRoom < 0 ? this.listAgain(most) : 0;
    const { waiting } = this;
    this.listRoom = Infinity;
    let count = 0;
    let sum = 0;
    let heaviest = 0;
    try {
      while (waiting.length > 0 && (count < 2 || mayGoOn?.() !== false)) {
        const slot = waiting.pop()!;
        if (slot >= entries.size || this.at(slot) !== 0) continue;
        const key = entries.keyAt(slot);
        // Kept on the list in case this throws. A user's code may also use the cache, and even a
        // read there can remove an entry.
        waiting.push(slot);
        const bytes = entries.bytesAt(slot);
        if (slot < entries.size && Object.is(entries.keyAt(slot), key)) this.weigh(slot, bytes);
        count++;
        sum += bytes + ENTRY_BYTES;
        heaviest = Math.max(heaviest, bytes + ENTRY_BYTES);
      }
    } finally {
      this.incomplete = unlisted + waiting.length > 0;
      this.listRoom = this.incomplete ? -1 : MOST_LISTED;
      this.waiting = [];
    }
    // The heaviest may have paid for something that the others share.
    return Math.round(((unlisted + waiting.length) * (sum - heaviest)) / Math.max(1, count - 1));
  }

  set(slot: number, weight: number, isCandidate: boolean): void {
    const change = weight - this.weights[slot];
    this.weights[slot] = weight;
    this.total += change;
    if (isCandidate !== true) return;
    this.evictable += change;
    if (weight > this.heaviest) this.heaviest = weight;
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
    if (this.weights[from] === 0) this.list(to);
    this.weights[to] = this.weights[from];
    this.weights[from] = 0;
  }

  resize(capacity: number): void {
    this.weights = resized(this.weights, capacity);
  }

  private list(slot: number): void {
    this.incomplete = true;
    if (this.listRoom >= 0 && --this.listRoom >= 0) this.waiting.push(slot);
  }

  /** Lists up to `most` of the waiting entries, evenly spread, and returns how many it left out. */
  private listAgain(most: number): number {
    const { size } = this.entries;
    let count = 0;
    for (let slot = 0; slot < size; slot++) if (this.at(slot) === 0) count++;
    // An odd step is unlikely to be in time with a pattern among the entries.
    const step = Math.ceil(count / most) | 1;
    const waiting: number[] = (this.waiting = []);
    for (let slot = 0, met = 0; slot < size; slot++) {
      if (this.at(slot) === 0 && met++ % step === 0) waiting.push(slot);
    }
    return count - waiting.length;
  }

  private search(limit: number): number {
    const found = this.weights.findIndex(
      (weight, slot) => weight > limit && this.entries.isEvictable(slot),
    );
    if (found < 0) this.heaviest = limit;
    return found;
  }
}

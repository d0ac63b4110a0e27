import { type Columns, resized } from './columns.js';

/** The bytes that each entry holds, and their sums. A weight of 0 means "not weighed yet". */
export class Weights implements Columns {
  /** The sum of all weights. */
  total = 0;
  /** The sum of the weights of the eviction candidates. */
  evictable = 0;
  /** Whether any entry may be waiting to be weighed. */
  incomplete = true;
  /** No candidate weighs more than this. */
  heaviest = 0;
  private weights = new Float64Array(0);

  at(slot: number): number {
    return this.weights[slot];
  }

  set(slot: number, weight: number, isCandidate: boolean): void {
    if (isCandidate) this.countAsEvictable(slot, -1);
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
  findHeavierThan(limit: number, isCandidate: (slot: number) => boolean): number {
    const found = this.weights.findIndex((weight, slot) => weight > limit && isCandidate(slot));
    if (found < 0) this.heaviest = limit;
    return found;
  }

  move(from: number, to: number): void {
    this.weights[to] = this.weights[from];
    this.weights[from] = 0;
  }

  resize(capacity: number): void {
    this.weights = resized(this.weights, capacity);
  }
}

import { EPOCH_MASK } from './marks.js';

/** The most epochs that are told apart, less 1. */
const RING_MASK = 1023;

/**
 * Tells which keys an exact LRU of the same capacity would hold, without knowing the keys. It counts
 * the keys that were last used in each epoch, and LRU holds the newest epochs that fit.
 *
 * It is also the policy's clock: an epoch lasts for a fixed number of LRU's misses. So ages depend
 * on the traffic alone, and not on what the policy evicts.
 */
export class ShadowLru {
  epoch = 0;
  /** The epochs that have passed, with no wrap-around. */
  elapsed = 0;
  /** The greatest age of a key that LRU would hold. */
  horizon = 0;
  declare capacity: number;
  /** The misses in an epoch. */
  declare readonly epochLength: number;
  /** Whether it has had to forget keys, because deletes have kept LRU from evicting for so long. */
  isOverrun = false;
  private misses = 0;
  /** The keys that it holds, apart from this epoch's misses. */
  private held = 0;
  private readonly counts = new Int32Array(RING_MASK + 1);

  /** It starts full, as if each key had just entered. */
  constructor(capacity: number) {
    this.capacity = capacity;
    this.epochLength = 1 << Math.max(0, 25 - Math.clz32(capacity - 1));
    this.epoch = this.elapsed = this.horizon = Math.floor((capacity - 1) / this.epochLength);
    this.held = this.epoch * this.epochLength;
    this.counts.fill(this.epochLength, 0, this.epoch);
    this.counts[this.epoch] = this.misses = capacity - this.held;
  }

  /** Whether the next miss starts a new epoch. */
  get isEpochOver(): boolean {
    return this.misses === this.epochLength;
  }

  /** Takes in a key that it does not hold. @inline */
  enter(): void {
    if (++this.misses > this.epochLength) this.startEpoch();
    this.counts[this.epoch & RING_MASK]++;
  }

  /**
   * 1 if it does not hold a key of this age, or else 0. A number spares its users a branch.
   * @inline
   */
  wouldMiss(age: number): number {
    return (this.horizon - age) >>> 31;
  }

  /** Makes a key the newest, and returns what `wouldMiss` was. @inline */
  use(age: number): number {
    const { counts } = this;
    const missed = this.wouldMiss(age);
    counts[(this.epoch - age) & RING_MASK] += missed - 1;
    if ((this.misses += missed) > this.epochLength) this.startEpoch();
    counts[this.epoch & RING_MASK]++;
    return missed;
  }

  /** Drops a key, if it holds it. */
  leave(age: number): void {
    if (age > this.horizon) return;
    this.counts[(this.epoch - age) & RING_MASK]--;
    this.held--;
  }

  /** How many of its keys have this age. */
  countAt(age: number): number {
    return this.counts[(this.epoch - age) & RING_MASK];
  }

  /** The age from which keys are among the `count` that LRU would evict next. */
  ageOfOldest(count: number): number {
    let age = this.horizon;
    let room = count + this.held - this.capacity - this.countAt(age);
    while (age > 0 && (room -= this.countAt(age - 1)) >= 0) age--;
    return age;
  }

  private startEpoch(): void {
    const { counts } = this;
    this.held += this.epochLength;
    this.misses = 1;
    this.elapsed++;
    this.epoch = (this.epoch + 1) & EPOCH_MASK;
    for (this.horizon++; ; this.horizon--) {
      const oldest = (this.epoch - this.horizon) & RING_MASK;
      const rest = this.held - counts[oldest];
      if (rest < this.capacity) {
        if (this.horizon < RING_MASK) return;
        this.isOverrun = true;
      }
      this.held = rest;
      counts[oldest] = 0;
    }
  }
}

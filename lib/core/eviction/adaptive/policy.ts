import type { KeyIndex } from '../../keys/key-index.js';
import type { Settings } from '../../settings.js';
import type { Entries, Policy } from '../policy.js';
import { SlotSet } from '../slot-set.js';
import type { Usage } from '../usage.js';
import { cellOf, SAFE } from './hit-density.js';
import { Learner } from './learner.js';
import { EPOCH_MASK, EPOCH_SHIFT, markOf, WRITTEN } from './marks.js';

/** So few candidates are all compared, which makes LRU exact. */
const FEW = 16;
/** The default number of samples. A tiny cache takes fewer, which costs it no hits. */
const MOST_SAMPLES = 8;
/** How many entries are compared when their epochs can't tell which are oldest. */
const SPREAD = 48;
/** The search for one of the oldest entries gives up after this many samples. */
const LONGEST_SEARCH = 96;
/** What each departure from LRU costs in credit, so that credit which is not renewed runs out. */
const RENT = 1 / 256;
/** A run of samples is at most this many times as long as it would be with no pins. */
const SPARSEST = 16;
/** The hand takes its samples at least once in this many evictions. */
const SWEEP_INTERVAL = 6;

/**
 * LRU, until the traffic shows that there is something better to do. Then it evicts the sample with
 * the lowest hit density, which resists scans and loops and favours popular keys.
 *
 * Two rules keep it from trailing LRU. It follows what it has learned only while it is in credit
 * against an exact LRU. And an entry that was written, with no miss to ask for it, stays for as long
 * as LRU would keep it, since a miss on it may be a lost session rather than a second load.
 */
export class AdaptivePolicy extends SlotSet implements Policy {
  declare private readonly entries: Entries;
  declare private readonly settings: Settings;
  declare private readonly usage: Usage;
  declare private readonly index: KeyIndex<unknown, unknown>;
  /** A cache that has never had to evict pays nothing for learning. */
  private learner: Learner | undefined;
  /** The lowest rank among the hand's latest samples, and the evictions since it took them. */
  private lowestSeen = 0;
  private shortcuts = 0;
  /** The ages from which entries are near LRU's own choice, and the epoch that they are for. */
  private old = 0;
  private veryOld = 0;
  private agesEpoch = -1;
  /** Whether much of the cache shares the oldest epoch, as it does after a long run of hits. */
  private isCrowded = false;

  constructor(entries: Entries, index: KeyIndex<unknown, unknown>) {
    super();
    this.entries = entries;
    this.settings = entries.settings;
    this.usage = entries.usage;
    this.index = index;
  }

  admit(slot: number): void {
    this.learner?.countHits();
    this.add(slot);
    this.learner?.add(slot, 0);
  }

  dismiss(slot: number, evicted: boolean): void {
    this.learner?.countHits();
    this.delete(slot);
    if (evicted) this.learner?.evict(slot);
    else this.learner?.delete(slot);
  }

  /** The keyspace tells the learner itself, which spares a call. */
  replace(): void {}

  victim(): number {
    let { learner } = this;
    if (learner === undefined || learner.lru.capacity !== this.size || learner.lru.isOverrun) {
      learner = this.refit(learner);
    }
    if (learner.firstMarks !== undefined) {
      learner.countHits();
      return this.oldestOfSpread(SPREAD, this.index.size, this.usage);
    }
    for (let isBehind = learner.lru.isEpochOver; ; isBehind = true) {
      if (isBehind) learner.countHits();
      let slot = learner.credit > 0 ? this.leastDense(learner) : -1;
      if (slot < 0) slot = this.oldest(learner);
      if (!learner.isOutdated(slot)) return slot;
    }
  }

  override move(from: number, to: number): void {
    super.move(from, to);
    this.learner?.countHits();
    this.learner?.move(from, to);
  }

  override resize(capacity: number): void {
    super.resize(capacity);
    this.learner?.resize();
  }

  /** Follows the number of candidates, and starts afresh if that no longer suits the epochs. */
  private refit(learner: Learner | undefined): Learner {
    if (learner !== undefined && !learner.lru.isOverrun) {
      const span = this.size / learner.lru.epochLength;
      learner.lru.capacity = this.size;
      if (span <= 256 && (span >= 32 || learner.lru.epochLength === 1)) return learner;
    }
    learner = new Learner(this.index, this, this.usage, learner !== undefined);
    this.learner = this.entries.learner = learner;
    this.agesEpoch = -1;
    return learner;
  }

  /** The sample with the lowest density, or -1 if all of them are safe. @flatten */
  private leastDense(learner: Learner): number {
    const { marks, lru } = learner;
    if (lru.elapsed >= learner.lessonAt) learner.learn();
    learner.credit -= RENT;
    const { epoch, horizon } = lru;
    const { ranks } = learner.density;
    const newcomer = learner.newcomer();
    const newcomerRank = rankOf(marks[markOf(newcomer)], epoch, horizon, ranks);
    if (newcomerRank < this.lowestSeen && ++this.shortcuts < SWEEP_INTERVAL) return newcomer;
    this.shortcuts = 0;
    // The samples are a run of slots, which is longer if some hold no candidate.
    const end = this.index.size;
    let count = this.settings.samples ?? Math.min(2 + (this.size >> 2), MOST_SAMPLES);
    if (end !== this.size) count *= Math.min((end / this.size) | 0, SPARSEST);
    let slot = this.next();
    let best = -1;
    let lowest = SAFE - EPOCH_MASK;
    for (;;) {
      // No processor can predict which sample wins, so this keeps the lowest without a branch.
      const lead = (rankOf(marks[markOf(slot)], epoch, horizon, ranks) - lowest) | 0;
      lowest = (lowest + (lead & (lead >> 31))) | 0;
      best ^= (best ^ slot) & (lead >> 31);
      if (--count === 0) break;
      slot = (slot + 1) & ((slot + 1 - end) >> 31);
    }
    this.hand = slot;
    this.lowestSeen = lowest;
    return newcomerRank < lowest ? newcomer : best;
  }

  /**
   * One of the entries that LRU would evict next. Any of the oldest quarter will do, unless it was
   * written or the policy is in debt, when it must be one of the very oldest.
   */
  private oldest(learner: Learner): number {
    const { size, usage } = this;
    if (size <= FEW) return this.oldestOfNext(size, usage);
    const { marks, lru } = learner;
    if (this.agesEpoch !== lru.epoch) {
      this.agesEpoch = lru.epoch;
      this.veryOld = lru.ageOfOldest(size >> (learner.credit <= -1 ? 5 : 4));
      this.isCrowded = lru.countAt(lru.horizon) > 2 + (size >> 3);
      this.old = learner.credit <= -1 ? this.veryOld : lru.ageOfOldest(size >> 2);
    }
    for (let count = this.isCrowded ? 0 : LONGEST_SEARCH; count > 0; count--) {
      const slot = this.next();
      const mark = marks[markOf(slot)];
      if (learner.ageOf(mark) >= ((mark & WRITTEN) === 0 ? this.old : this.veryOld)) return slot;
    }
    return this.oldestOfSpread(SPREAD, this.index.size, usage);
  }
}

/**
 * Older ranks lower within a cell. An empty slot is safe, and so is a young entry that is written.
 * @inline
 */
function rankOf(mark: number, epoch: number, horizon: number, ranks: Int32Array): number {
  const age = (epoch - (mark >> EPOCH_SHIFT)) & EPOCH_MASK;
  const isSafe = (((age - horizon - 1) & (mark << 28)) | mark) >> 31;
  return ((ranks[cellOf(mark, age)] - age) & 0x3fff_ffff) | (isSafe & SAFE);
}

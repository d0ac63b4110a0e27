import { resized } from '../columns.js';
import type { KeyIndex } from '../key-index.js';
import type { Settings } from '../settings.js';
import { Ghosts } from './ghosts.js';
import type { Entries, Policy } from './policy.js';
import { SlotSet } from './slot-set.js';
import type { Usage } from './usage.js';

const MAIN = 0;
const WINDOW = 1;

const INITIAL_WINDOW_SHARE = 0.1;
const SMALLEST_WINDOW_SHARE = 0.01;
const LARGEST_WINDOW_SHARE = 0.8;
/** The entries that a region gains at a time. With fewer, it trails a working set that moves. */
const GROWTH = 4;

/**
 * LRU behind a filter on reuse distance, an idea from LIRS, so that scans and loops can't flush out
 * the entries that are in real use. A hit is still just a stamp.
 *
 * New entries join a window, which a hand goes round. An entry leaves once it has gone a whole lap
 * unused. It then displaces the main region's least recently used sample, but only if it was used
 * twice since that sample was used once. Its earlier use may date from before it was last evicted,
 * which is what the ghosts remember. They also size the regions: a miss on a key that a region has
 * only just evicted grows that region.
 */
export class AdaptivePolicy implements Policy {
  declare private readonly settings: Settings;
  declare private readonly usage: Usage;
  declare private readonly index: KeyIndex<unknown>;
  private readonly window = new SlotSet();
  private readonly main = new SlotSet();
  private windowShare = INITIAL_WINDOW_SHARE;
  /** The share, in entries. */
  private windowQuota = 1;
  /**
   * Two stamps for each entry in the window: its latest when the hand passed, and the one before
   * that, or -1. Until the hand first passes, the former is the complement of its first stamp.
   */
  private history = new Int32Array(0);
  /** The slot that the hand has just passed. An entry put there has a whole lap ahead of it. */
  private leaver = -1;
  declare private readonly ghosts: Ghosts;

  constructor(entries: Entries, index: KeyIndex<unknown>) {
    this.settings = entries.settings;
    this.usage = entries.usage;
    this.index = index;
    this.ghosts = new Ghosts(index, (region) =>
      this.apportion(region === WINDOW ? GROWTH : -GROWTH),
    );
  }

  add(slot: number): void {
    this.window.add(slot);
    this.apportion(0);
    this.welcome(slot);
  }

  delete(slot: number, evicted: boolean): void {
    const region = this.window.has(slot) ? WINDOW : MAIN;
    (region === WINDOW ? this.window : this.main).delete(slot);
    this.apportion(0);
    if (evicted) this.ghosts.remember(this.index.hashAt(slot), this.usage.stamps[slot], region);
  }

  replace(slot: number, hash: number, stamp: number): void {
    const region = this.window.has(slot) ? WINDOW : MAIN;
    if (region === MAIN) {
      this.main.delete(slot);
      this.window.add(slot);
    }
    this.ghosts.remember(hash, stamp, region);
    this.welcome(slot);
  }

  victim(): number {
    const window = this.window;
    if (window.size < this.windowQuota) return this.mainVictim();
    const history = this.history;
    const { stamps } = this.usage;
    let slot;
    for (;;) {
      slot = window.next();
      const stamp = stamps[slot];
      const seen = history[slot << 1];
      if (seen === stamp) break;
      history[slot << 1] = stamp;
      if (seen !== ~stamp) history[(slot << 1) | 1] = seen ^ (seen >> 31);
    }
    const earlierUse = history[(slot << 1) | 1];
    this.leaver = slot;
    return earlierUse < 0 ? slot : this.loserOf(slot, earlierUse);
  }

  move(from: number, to: number): void {
    this.window.move(from, to);
    this.main.move(from, to);
    this.history[2 * to] = this.history[2 * from];
    this.history[2 * to + 1] = this.history[2 * from + 1];
  }

  resize(capacity: number): void {
    this.window.resize(capacity);
    this.main.resize(capacity);
    this.history = resized(this.history, 2 * capacity);
    this.ghosts.resize(capacity);
  }

  /** Starts the history of an entry that has joined the window. */
  private welcome(slot: number): void {
    const hash = this.index.hashAt(slot);
    const stamp = this.usage.stamps[slot];
    const history = this.history;
    const window = this.window;
    history[slot << 1] = slot === this.leaver ? stamp : ~stamp;
    // A key without a hash can leave no ghost, so it gets the benefit of the doubt, as under LRU.
    history[(slot << 1) | 1] = hash === 0 ? stamp : this.ghosts.recall(hash);
    while (window.size > this.windowQuota) this.promote(window.next());
  }

  /** Of an entry that is leaving the window and its rival in the main region, the one to evict. */
  private loserOf(slot: number, earlierUse: number): number {
    if (this.main.size === 0) return slot;
    const rival = this.mainVictim();
    if (this.usage.ageOf(earlierUse) >= this.usage.age(rival)) return slot;
    this.promote(slot);
    return rival;
  }

  private mainVictim(): number {
    return this.main.oldestOfNext(this.settings.samples ?? 8, this.usage);
  }

  private promote(slot: number): void {
    this.window.delete(slot);
    this.main.add(slot);
  }

  /** Sizes the window for the entries that there are now, after it gains or loses some room. */
  private apportion(gain: number): void {
    const count = this.window.size + this.main.size;
    const share = Math.max(this.windowShare + gain / (count || 1), SMALLEST_WINDOW_SHARE);
    this.windowShare = Math.min(share, LARGEST_WINDOW_SHARE);
    this.windowQuota = (this.windowShare * count + 1) | 0;
  }
}

import type { Settings } from '../settings.js';
import type { Entries, Policy, Score } from './policy.js';
import { SlotSet } from './slot-set.js';
import type { Usage } from './usage.js';

/**
 * LRU, LFU, TTL and random eviction: compare a few candidates, and evict the one that scores
 * highest. The samples are the next few under a moving hand, not random draws. They share a cache
 * line, and every candidate is looked at once a lap.
 */
export class SampledPolicy extends SlotSet implements Policy {
  declare private readonly settings: Settings;
  declare private readonly usage: Usage;
  declare private readonly score: Score | undefined;

  /** Without a `score`, it evicts the least recently used. */
  constructor(entries: Entries, score: Score | undefined) {
    super();
    this.settings = entries.settings;
    this.usage = entries.usage;
    this.score = score;
  }

  admit(slot: number): void {
    this.add(slot);
  }

  dismiss(slot: number): void {
    this.delete(slot);
  }

  replace(): void {}

  victim(): number {
    const settings = this.settings,
      usage = this.usage;
    const count = settings.samples ?? 5;
    const score = this.score;
    return score === undefined ? this.oldestOfNext(count, usage) : this.bestOfNext(count, score);
  }

  private bestOfNext(count: number, score: Score): number {
    let best = 0;
    for (let highest = -Infinity; count > 0; count--) {
      const slot = this.next();
      const slotScore = score(slot);
      if (slotScore > highest) {
        highest = slotScore;
        best = slot;
      }
    }
    return best;
  }
}

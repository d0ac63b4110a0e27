import type { Tier, TierHost, TierMember } from '../loading/tier.js';
import { defineTier } from '../loading/tiering/define-tier.js';

/** What a tier counts. */
export interface TierCounts {
  /** Loads that the tier answered. */
  hits: number;
  /** Loads that this process did for all, under a lease. */
  misses: number;
  /** Loads that waited for another process's lease. */
  waits: number;
  /** Loads that went to the origin without the tier. */
  bypassed: number;
  /** Requests to the tier's storage that failed or passed the deadline. */
  failures: number;
}

/** What a tier has done in this process, and its present state. */
export interface TierStats extends TierCounts {
  /** Whether it is using its storage and hearing of other processes' writes. */
  connected: boolean;
}

/** A tier that keeps statistics over all the caches that use it. */
export interface CountedTier extends Tier {
  /** The counts so far, and the present state. */
  stats(): TierStats;
}

/** A member that may hear all the news while some of its storage is out of reach. */
interface CountedMember extends TierMember {
  readonly impaired?: boolean;
}

/** Makes a tier from `join`, whose members add to `counts` and call `leave` when they close. */
export function countedTier(
  join: (host: TierHost, counts: TierCounts, leave: () => void) => CountedMember,
): CountedTier {
  const counts: TierCounts = { hits: 0, misses: 0, waits: 0, bypassed: 0, failures: 0 };
  const members = new Set<CountedMember>();
  return defineTier<CountedTier>({
    attach(host) {
      const member: CountedMember = join(host, counts, () => members.delete(member));
      members.add(member);
      return member;
    },
    stats: () => ({
      ...counts,
      connected: members.size > 0 && [...members].every((one) => one.connected && !one.impaired),
    }),
  });
}

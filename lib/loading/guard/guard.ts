import { INTERNALS } from '../../core/internals.js';
import type { Settings } from '../../core/settings.js';
import type { TierMember } from '../tier.js';

/** Knows which keys may exist, as a `BloomGuard` does. */
export interface Guard<K> {
  /** `false` only if the key certainly does not exist. */
  has(key: K): boolean;
  /** Takes note that the key may exist. */
  add(key: K): unknown;
}

/** How a cache keeps its `BloomGuard` from hiding the rows that it is never told about. */
export interface GuardOptions {
  /** How long a `BloomGuard` rules keys out, from the start of a rebuild. Defaults to 10 minutes. */
  guardTtl?: number;
  /** Rebuilds the `BloomGuard`. It is called at the start, and then before each `guardTtl` is up. */
  rebuildGuard?: () => unknown;
}

/** One cache's upkeep of its guard. */
export interface GuardUpkeep {
  /** The guard may have missed additions, so it must pass every key until it has been rebuilt. */
  suspend(): void;
  /** Runs `action`, whose additions the other processes know of or will be told of anyway. */
  quietly<Result>(action: () => Result): Result;
  close(): void;
}

/** A guard that brings its own upkeep, so that a bundle without it carries none. */
export interface ExpiringGuard {
  [INTERNALS](options: GuardOptions, settings: Settings, tier: TierMember | undefined): GuardUpkeep;
}

export function isExpiring(guard: unknown): guard is ExpiringGuard {
  return INTERNALS in Object(guard);
}

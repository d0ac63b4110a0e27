import { INTERNALS } from '../../core/internals.js';
import type { Tier } from '../tier.js';
import type { TieredParts } from './miss.js';
import { TierBinding } from './tier-binding.js';

/** A tier that brings the cache's side of the contract, so that a bundle with no tier carries none. */
export interface DefinedTier extends Tier {
  [INTERNALS]<K, V>(cache: TieredParts<K, V>): TierBinding<K, V>;
}

/** Makes an implementation of the contract into a value for the option `tier`. */
export function defineTier<Own extends Tier>(tier: Own): Own & DefinedTier {
  return { ...tier, [INTERNALS]: (cache) => new TierBinding(cache, tier) };
}

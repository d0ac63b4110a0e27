import { check } from '../core/options.js';
import { LoadingCache } from './loading-cache.js';
import { type LoadingCacheOptions, loadingRules } from './options.js';
import type { Tier } from './tier.js';

/**
 * A `LoadingCache` with a `tier`, whose writes return promises. `new LoadingCache` infers this type
 * from its options; name this class where you give type arguments, or extend it.
 */
export class TieredCache<K = unknown, V = unknown> extends LoadingCache<K, V, Tier> {
  /** Takes the options of a `LoadingCache`, and requires `tier`. */
  constructor(options: LoadingCacheOptions<K, V, Tier> & { tier: Tier }) {
    super(options);
    check('tier', options.tier, loadingRules.tier);
  }
}

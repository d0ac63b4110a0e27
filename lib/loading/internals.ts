import { INTERNALS } from '../core/internals.js';
import { check } from '../core/options.js';
import type { AnyLoadingCache } from './loading-cache.js';
import type { LocalCache } from './local-cache.js';

// Features that run beside a cache, such as `keepFresh`, are functions of it and not its methods,
// so that a bundle holds only those that it uses. They find its `LocalCache` under `INTERNALS`.

/** The inside of a cache that a user has passed in. A plain `Cache` is the likely mistake. */
export function localOf<K, V>(cache: AnyLoadingCache<K, V>): LocalCache<K, V> {
  check('cache', cache, ['a LoadingCache', () => cache?.[INTERNALS]?.flights !== undefined]);
  return cache[INTERNALS];
}

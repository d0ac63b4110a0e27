import { INTERNALS } from '../core/internals.js';
import { hasMethod, type Rule } from '../core/options.js';
import type { AnyLoadingCache } from '../loading/loading-cache.js';

/** A cache for an adapter to fill. A loader or a guard would be asked about keys of the adapter's own. */
export const withoutLoader: Rule = [
  'a LoadingCache with no loader and no guard',
  (value) => {
    const local = hasMethod(value, 'wrap') ? (value as AnyLoadingCache)[INTERNALS] : undefined;
    return local !== undefined && !local.flights.hasLoader && !local.options.guard;
  },
];

// `keyloft/next`: the cache handlers of Next.js, on a `LoadingCache`.
import { check } from '../core/options.js';
import type { AnyLoadingCache } from '../loading/loading-cache.js';
import { Entries } from '../next/entries.js';
import { type CacheHandlerClass, handlerOfPages } from '../next/incremental.js';
import { handlerOfFunctions, type UseCacheEntry, type UseCacheHandler } from '../next/use-cache.js';
import { withoutLoader } from './without-loader.js';

export type { CacheHandlerClass, UseCacheEntry, UseCacheHandler };

/**
 * The default export for the module in `cacheHandler`. It keeps pages, the responses of routes, and
 * the data of `fetch` and `unstable_cache` in `cache`, which must have no loader.
 */
export function createCacheHandler(cache: AnyLoadingCache): CacheHandlerClass {
  check('cache', cache, withoutLoader);
  return handlerOfPages(Entries.of(cache));
}

/**
 * The default export for a module in `cacheHandlers`. It keeps the results of `'use cache'`
 * functions in `cache`, which must have no loader.
 */
export function createUseCacheHandler(cache: AnyLoadingCache): UseCacheHandler {
  check('cache', cache, withoutLoader);
  return handlerOfFunctions(Entries.of(cache));
}

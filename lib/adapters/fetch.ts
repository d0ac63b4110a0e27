// `keyloft/fetch`: a `fetch` that caches by HTTP's rules.
import { HttpCache } from '../http/http-cache.js';
import type { CachedFetchOptions } from '../http/options.js';
import { addressOf } from '../http/query.js';

export type { CachedFetchOptions };

/** The counts of a `cachedFetch` since it was made, and its present state. */
export interface CachedFetchStats {
  /** Calls answered at once from a stored response. */
  hits: number;
  /** Hits that were served under `stale-while-revalidate`. */
  staleHits: number;
  /** Calls that the cache could not answer at once. */
  misses: number;
  /** Times that the origin confirmed a stored response with a 304. */
  revalidations: number;
  /** Calls that were not for the cache, such as writes and those with credentials. */
  bypassed: number;
  /** The URLs that the cache knows of. */
  size: number;
  /** An estimate of the bytes that it holds. */
  memory: number;
  /** URLs that were dropped to make room. */
  evictions: number;
}

/** A `fetch` with a cache of its own. */
export interface CachedFetch {
  (resource: string | URL | Request, init?: RequestInit): Promise<Response>;
  /** Forgets a URL's responses, and any that is on its way. Says whether one was stored. */
  delete(url: string | URL): boolean;
  /** Forgets every response, and any that is on its way. */
  clear(): void;
  /** The counts so far, and the present state. */
  stats(): CachedFetchStats;
}

/**
 * A `fetch` that stores responses in memory and reuses them as their headers allow. By default it
 * is a shared cache, so no caller is given another's private or authorised response.
 */
export function cachedFetch(options: CachedFetchOptions): CachedFetch {
  const cache = new HttpCache(options);
  return Object.assign(cache.fetch.bind(cache), {
    delete: (url: string | URL) => cache.delete(addressOf(url).href),
    clear: () => cache.clear(),
    stats() {
      const { size, memory, evictions } = cache.shelf.urls.stats();
      return { ...cache.counts, size, memory, evictions };
    },
  });
}

import {
  Cache,
  type Bound,
  type CacheStats,
  type EvictionOptions,
  type EvictionPolicy,
} from 'keyloft';

/** The policies that can evict any entry. The `volatile-` ones need TTLs, which a log lacks. */
export const POLICIES = [
  'allkeys-adaptive',
  'allkeys-lfu',
  'allkeys-lru',
  'allkeys-fifo',
  'allkeys-random',
] as const satisfies EvictionPolicy[];

/** What is cached for every key. */
export const VALUE = 'x'.repeat(100);

/** Reads each key from a cache that starts empty, and stores it on a miss. */
export function replay(
  keys: readonly string[],
  options: EvictionOptions & Bound,
): CacheStats & { hitRatio: number } {
  const cache = new Cache<string, string>({ ...options, seed: 1 });
  for (const key of keys) if (cache.get(key) === undefined) cache.set(key, VALUE);
  const stats = cache.stats();
  return { ...stats, hitRatio: stats.hits / keys.length };
}

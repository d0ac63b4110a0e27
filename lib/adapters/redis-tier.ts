import { check, checkOptions } from '../core/options.js';
import type { LocalCache } from '../loading/local-cache.js';
import type { Tier } from '../loading/options.js';
import { driverFor, type RedisClient } from '../tier/redis/driver.js';
import { Member } from '../tier/redis/member.js';
import {
  type RedisTierOptions,
  type TierCounts,
  tierRules,
  withDefaults,
} from '../tier/redis/options.js';

export type { Codec } from '../tier/redis/codec.js';
export type { RedisClient } from '../tier/redis/driver.js';
export { RedisRateLimiter, type RedisRateLimiterOptions } from '../tier/redis/limiter.js';
export { RedisLock, type RedisLockOptions } from '../tier/redis/lock.js';
export type { RedisTierOptions } from '../tier/redis/options.js';

/** What a tier has done in this process, and its present state. */
export interface TierStats extends TierCounts {
  /** Whether it is using Redis and hearing of other processes' writes. */
  connected: boolean;
}

/** The `tier` option of a `LoadingCache`. */
export interface RedisTier extends Tier {
  /** The counts so far, and the present state. */
  stats(): TierStats;
}

/**
 * A second level for a `LoadingCache`, on Redis, Valkey or Redis Cluster. Caches with one `name`
 * share entries, loads and invalidations. Each subscribes through a duplicate of `client`, which it
 * closes when it is closed; `client` itself stays yours to connect and to close.
 */
export function redisTier(client: RedisClient, options: RedisTierOptions): RedisTier {
  const driver = driverFor(client);
  checkOptions(options, tierRules);
  check('name', options.name, tierRules.name);
  const config = withDefaults(options);
  const counts: TierCounts = { hits: 0, misses: 0, waits: 0, bypassed: 0, failures: 0 };
  const members = new Set<{ readonly connected: boolean }>();
  return {
    attach(cache: LocalCache<unknown, unknown>) {
      // A copy that outlived its original would stay for good if an invalidation were lost.
      cache.store.maxTtl = config.maxTtl;
      const member: Member = new Member(cache, { driver, config, counts }, () =>
        members.delete(member),
      );
      members.add(member);
      return member.writes;
    },
    stats: () => ({
      ...counts,
      connected: members.size > 0 && [...members].every(({ connected }) => connected),
    }),
  };
}

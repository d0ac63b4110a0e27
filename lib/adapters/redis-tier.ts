import { check, checkOptions } from '../core/options.js';
import { type CountedTier, countedTier } from '../tier/counted-tier.js';
import { driverFor, type RedisClient } from '../tier/redis/driver.js';
import { Member } from '../tier/redis/member.js';
import { type RedisTierOptions, tierRules, withDefaults } from '../tier/redis/options.js';

export type { TierStats } from '../tier/counted-tier.js';
export type { Codec } from '../tier/redis/codec.js';
export type { RedisClient } from '../tier/redis/driver.js';
export { RedisRateLimiter, type RedisRateLimiterOptions } from '../tier/redis/limiter.js';
export { RedisLock, type RedisLockOptions } from '../tier/redis/lock.js';
export type { RedisTierOptions } from '../tier/redis/options.js';

/** The `tier` option of a `LoadingCache`. */
export interface RedisTier extends CountedTier {}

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
  return countedTier((host, counts, leave) => new Member(host, { driver, config, counts }, leave));
}

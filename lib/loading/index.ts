export type { BreakerOptions } from '../core/circuit-breaker.js';
export type { Rate } from '../core/rate-limiter.js';
export { BloomGuard, type BloomGuardOptions } from './guard/bloom-guard.js';
export type { Guard, GuardOptions } from './guard/guard.js';
export { circuitBreaker } from './origin/breaker.js';
export type { OriginLimit } from './origin/limit.js';
export type {
  BatchContext,
  CallContext,
  EntryContext,
  LoadContext,
  Previous,
  WriteOptions,
} from './loader.js';
export { OverloadError, type OverloadReason } from './errors.js';
export { HotKeys, type HotKeyOptions } from './refresh/hot-keys.js';
export type { KeySource } from './key-source.js';
export { keepFresh } from './refresh/refresh-queue.js';
export { type AnyLoadingCache, LoadingCache, type LoadingCacheStats } from './loading-cache.js';
export type {
  LoadingCacheOptions,
  LoadingCacheSettings,
  NotFoundOptions,
  OriginOptions,
  ReadOptions,
  WrapOptions,
} from './options.js';
export { keyRateLimit, rateLimit } from './origin/rate-limits.js';
export type { Tier } from './tier.js';
export { TieredCache } from './tiered-cache.js';
export { topKeys, type TopKeysOptions } from './refresh/top-keys.js';
export { scheduleWarmUp, type WarmScheduleOptions } from './warm-up/warm-schedule.js';
export type { SavedCache, SavedEntry } from './warm-up/saved-cache.js';
export { restoreCache, saveCache } from './warm-up/warm-restart.js';
export type { WarmOptions, WarmReport } from './warm-up/warm.js';
export { SizeAdvisor } from './size-advisor.js';
export type { SizeEstimate } from '../cache/sizing/simulation.js';
export type { Bound, CacheSettings } from '../cache/options.js';
export type { ValueMode } from '../cache/values.js';

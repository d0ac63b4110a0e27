// `keyloft/cache`: all of `keyloft` but the database, which takes most of the time to load.

export { Cache, type CacheStats } from '../cache/cache.js';
export type { CacheOptions, EntryOptions, Lifetime } from '../cache/options.js';
export { type Clock, monotonicClock } from '../core/clock.js';
export { CoarseClock } from '../core/coarse-clock.js';
export { KeyloftError } from '../core/error.js';
export type { RemovalReason } from '../core/keyspace.js';
export { ManualClock } from '../core/manual-clock.js';
export type {
  EvictionOptions,
  EvictionPolicy,
  KeyspaceOptions,
  MemorySize,
} from '../core/settings.js';
export {
  BloomFilter,
  type BloomFilterOptions,
  type BloomItem,
} from '../types/bloom/bloom-filter.js';
export {
  memoize,
  type Memoized,
  type MemoizeControls,
  type MemoizeOptions,
} from '../cache/memoize.js';
export * from './index.js';

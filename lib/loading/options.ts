import { type Bound, cacheRules, type CacheSettings } from '../cache/options.js';
import { INTERNALS } from '../core/internals.js';
import {
  callback,
  duration,
  flag,
  hasMethod,
  limit,
  numberRule,
  object,
  type Rule,
  type Rules,
} from '../core/options.js';
import type { MemorySize } from '../core/settings.js';
import type { Guard, GuardOptions } from './guard/guard.js';
import type { Awaitable, BatchContext, LoadContext, WriteOptions } from './loader.js';
import type { OriginLimit } from './origin/limit.js';
import type { Tier } from './tier.js';

export type { Awaitable, WriteOptions };

/** How "does not exist" is remembered. It has its own bounds, so it never evicts a value. */
export interface NotFoundOptions {
  /** Defaults to 5 seconds, or the cache's `ttl` if that is shorter. 0 or less remembers nothing. */
  ttl?: number;
  /** Defaults to 10,000. */
  maxEntries?: number;
  /** Defaults to 4 MB. */
  maxMemory?: MemorySize;
}

/** Limits on calls to the loader. A batch is one call. */
export interface OriginOptions {
  /** The most calls at work at once. One that awaits a nested load does not count. */
  concurrency?: number;
  /** The most calls to wait for `concurrency` or a rate; more are shed. Defaults to 10,000. */
  maxQueue?: number;
  /** Further limits, from `rateLimit`, `keyRateLimit` and `circuitBreaker`. */
  limits?: readonly OriginLimit[];
}

/** The loaders of a cache. Their nested reads give `Read`, and their `previous` is `Held`. */
export interface Loaders<K, V, Read = V, Held = V> {
  /** Asks the origin for one key. `undefined` means "does not exist". */
  load?: (key: K, context: LoadContext<K, Read, Held>) => Awaitable<V | Held | undefined>;
  /** Asks the origin for several keys. One that is left out does not exist, and one with an `Error` fails. */
  loadMany?: (
    keys: K[],
    context: BatchContext<K, Read, Held>,
  ) => Awaitable<ReadonlyMap<K, V | Held | Error | undefined>>;
}

/** Options for a `LoadingCache`. It needs `maxEntries` or `maxMemory`. */
export type LoadingCacheOptions<
  K,
  V,
  T extends Tier | undefined = undefined,
> = LoadingCacheSettings<K, V, T> & Bound;

/** The options of a `LoadingCache`, none of them required. */
export interface LoadingCacheSettings<K, V, T extends Tier | undefined = undefined>
  extends Loaders<K, V>, Omit<CacheSettings<K, V>, 'sliding' | 'maxAge'>, GuardOptions {
  /** Whether the reads of one tick share a call of `loadMany`. */
  batch?: boolean;
  /** The most keys for one call of `loadMany`. Defaults to `Infinity`. */
  maxBatchSize?: number;
  /** How long a value stays fresh, from the moment its load is fulfilled. Defaults to `Infinity`. */
  ttl?: number;
  /** Shortens each TTL by a random share of itself, up to this fraction. Defaults to 0.1. */
  jitter?: number;
  /** How long a loader may run before it is aborted. Defaults to 30 seconds. */
  timeout?: number;
  /** How "does not exist" is remembered; `false` forgets it at once. */
  notFound?: NotFoundOptions | false;
  /** Answers "does not exist" without the origin. */
  guard?: Guard<NoInfer<K>>;
  /** A read in this last share of a value's TTL, such as 0.2, reloads it in the background. */
  refreshAhead?: number;
  /** For how long after its TTL a value is still served, while it reloads in the background. */
  staleWhileRevalidate?: number;
  /** For how long after its TTL a value is served if its load fails or is shed. */
  staleIfError?: number;
  /** For how long after its TTL a value is kept for its loader to see as `previous`. It is not served. */
  keepPrevious?: number;
  /** Answers a read whose load failed or was shed. Its result is not cached. */
  fallback?: (key: K, error: unknown) => Awaitable<NoInfer<V> | undefined>;
  /** Limits on calls to the loader. */
  origin?: OriginOptions;
  /**
   * Shares entries, loads and invalidations with other processes. Writes then return promises.
   * If you give type arguments, use `new TieredCache<K, V>`.
   */
  tier?: T;
  /** Is given a promise for each load, so that an edge runtime keeps it alive. It never rejects. */
  waitUntil?: (work: Promise<void>) => void;
}

/** Options for one read. */
export interface ReadOptions {
  /** Rejects this read alone. The loader is aborted once nobody waits for it. */
  signal?: AbortSignal;
}

/** Options for one `wrap`. Its `ttl` and `tags` are for the value that it loads, if it loads one. */
export interface WrapOptions extends ReadOptions, WriteOptions {}

// A function, because no bundler drops a pattern at the top level.
function inheritedRules(): Omit<typeof cacheRules, 'sliding' | 'maxAge'> {
  const { sliding: _sliding, maxAge: _maxAge, ...rest } = cacheRules;
  return rest;
}

/** A span of time, or 0 for none. */
const grace = /* @__PURE__ */ numberRule('a number of milliseconds, 0 or more', (ms) => ms >= 0);

export const loadingRules: Rules<LoadingCacheSettings<never, never>> = {
  ...inheritedRules(),
  load: callback,
  loadMany: callback,
  batch: flag,
  maxBatchSize: limit,
  timeout: duration,
  notFound: ['an object or false', (value) => value === false || object[1](value)],
  guard: [
    'an object with has() and add()',
    (value) => hasMethod(value, 'has') && hasMethod(value, 'add'),
  ],
  guardTtl: duration,
  rebuildGuard: callback,
  refreshAhead: /* @__PURE__ */ numberRule('a number between 0 and 1', (x) => x > 0 && x < 1),
  staleWhileRevalidate: grace,
  staleIfError: grace,
  keepPrevious: grace,
  fallback: callback,
  origin: object,
  tier: [
    'a tier, such as redisTier() makes',
    (value) => hasMethod(value, 'attach') && INTERNALS in Object(value),
  ],
  waitUntil: callback,
};

export const notFoundRules: Rules<NotFoundOptions> = {
  ttl: cacheRules.ttl,
  maxEntries: limit,
  maxMemory: cacheRules.maxMemory,
};

export const originRules: Rules<OriginOptions> = {
  concurrency: limit,
  maxQueue: ['0, a positive integer or Infinity', (value) => value === 0 || limit[1](value)],
  limits: [
    'an array of limits, such as rateLimit() makes',
    (value) => Array.isArray(value) && value.every((item) => hasMethod(item, 'attach')),
  ],
};

export const readRules: Rules<ReadOptions> = {
  signal: [
    'an AbortSignal',
    (value) => hasMethod(value, 'addEventListener') && 'aborted' in (value as object),
  ],
};

/** One tag. */
export const tag: Rule = ['a string', (value) => typeof value === 'string'];

export const writeRules: Rules<WriteOptions> = {
  ttl: cacheRules.ttl,
  tags: ['an array of strings', (value) => Array.isArray(value) && value.every(tag[1])],
};

export const wrapRules: Rules<WrapOptions> = { ...readRules, ...writeRules };

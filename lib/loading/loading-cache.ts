import type { CacheStats } from '../cache/cache.js';
import { Inspectable, SUMMARY } from '../core/inspectable.js';
import type { Bound } from '../cache/options.js';
import { protectedBy } from '../cache/values.js';
import { INTERNALS } from '../core/internals.js';
import { check, checkOptions } from '../core/options.js';
import type { EvictionOptions } from '../core/settings.js';
import type { KeySource } from './key-source.js';
import type { Awaitable, LoadContext, Previous, Wrapped, WriteOptions } from './loader.js';
import { LocalCache } from './local-cache.js';
import {
  type Loaders,
  type LoadingCacheOptions,
  type LoadingCacheSettings,
  loadingRules,
  type ReadOptions,
  tag as tagRule,
  type WrapOptions,
  writeRules,
} from './options.js';
import type { Tier } from './tier.js';
import type { DefinedTier } from './tiering/define-tier.js';
import { warm, type WarmOptions, type WarmReport } from './warm-up/warm.js';
import type { Writes } from './writes.js';

/** A loading cache's counts since it was made, and its present state. */
export interface LoadingCacheStats extends CacheStats {
  /** Reads answered at once: by a value, by a remembered "does not exist", or by the guard. */
  hits: number;
  /** Reads that had to wait for a load. */
  misses: number;
  /** Hits that were served under `staleWhileRevalidate`. */
  staleHits: number;
  /** Hits that the guard answered. */
  guarded: number;
  /** Values removed by `deleteTag`. Not among `deletions`. */
  tagDeletions: number;
  /** Calls of a loader. */
  loads: number;
  /** Calls that failed or timed out. */
  loadFailures: number;
  /** The milliseconds that calls took in all, from their start to their end. Time in the queue is left out. */
  loadTime: number;
  /** Loads that an origin limit refused. */
  shed: number;
  /** Calls that now count toward `origin.concurrency`. */
  active: number;
  /** Calls that now count toward `origin.maxQueue`. */
  queued: number;
}

/** A `LoadingCache` with or without a `tier`. */
export type AnyLoadingCache<K = unknown, V = unknown> = LoadingCache<K, V, Tier | undefined>;

/** What a write gives: its result, or with a tier, a promise. */
type Written<T, Result, Promised = Result> = T extends Tier ? Promise<Promised> : Result;

/** What the compiler says to `new LoadingCache<K, V>({ tier })`, whose writes it would mistype. */
interface TierNeedsItsType {
  'With type arguments and a tier, write new TieredCache<K, V>(options)': never;
}

/**
 * The constructor's options. The union lets a `tier` that may be `undefined` be inferred as such,
 * which `tier?: T` alone would not.
 */
type Options<K, V, T, Read, Held> = Omit<LoadingCacheSettings<K, V>, 'load' | 'loadMany' | 'tier'> &
  Bound &
  Loaders<K, V, Read, Held> &
  ({ tier: T | TierNeedsItsType } | { tier?: T | TierNeedsItsType });

/** Shuts out an overload once `V` is known. `never` would leave its callbacks without types. */
type WhileUnknown<V> = unknown extends V ? unknown : { 'See the next overload': never };

/**
 * A cache that loads what it lacks, and protects the origin that it loads from. Reads of one key
 * share one load, "does not exist" is remembered, and a load that a write overtakes is not stored.
 *
 * `T` is the type of its `tier`. With one, a write takes effect in this process at once, and returns
 * a promise that resolves when the tier has taken it, or rejects with the code `UNREACHABLE`.
 */
export class LoadingCache<
  K = unknown,
  V = unknown,
  out T extends Tier | undefined = undefined,
> extends Inspectable {
  readonly #local: LocalCache<K, V>;
  /** Those of this process, or a tier's, which reach the other processes too. */
  readonly #writes: Writes<K, V>;

  // To type a loader's context by `V`, the compiler would settle `V` before it had seen the result.
  /** Lets `V` be inferred from a loader that takes a context, even one that returns its `previous`. */
  constructor(options: Options<K, V, T, unknown, Previous> & WhileUnknown<V>);
  /** Throws a `TypeError` if an option is unknown or invalid, or a bound is missing. */
  constructor(options: Options<K, V, T, V, V>);
  /** Completes the first overload, once `V` has been inferred there. */
  constructor(options: Options<K, V, T, unknown, Previous>);
  /** The second overload again, since the compiler explains a mistake by the last. */
  constructor(options: Options<K, V, T, V, V>);
  constructor(given: object) {
    super();
    const options: LoadingCacheSettings<K, V, DefinedTier> = given;
    checkOptions(options, loadingRules);
    const own = { ...options, jitter: options.jitter ?? 0.1 };
    const local = new LocalCache(own as LoadingCacheOptions<K, V>, options.tier);
    this.#local = local;
    this.#writes = local.tier ?? local;
  }

  /** The number of values held, fresh or stale. */
  get size(): number {
    return this.#local.store.values.size;
  }

  /**
   * The key's value, or else the result of `load`, which is stored. It is `get` with a loader of the
   * caller's own, so the key must say everything that the result depends on.
   */
  wrap<Key extends K, Result extends V | undefined>(
    key: Key,
    load: (
      context: LoadContext<K, V, unknown extends V ? Previous : V>,
    ) => Awaitable<Result | (unknown extends V ? Previous : never)>,
    options?: WrapOptions,
  ): Promise<Result>;
  /** With the type of the result given, as in `wrap<User>`, `previous` has that type too. */
  wrap<Result extends V | undefined>(
    key: K,
    load: (context: LoadContext<K, V, Result>) => Awaitable<Result>,
    options?: WrapOptions,
  ): Promise<Result>;
  wrap(key: K, load: (context: never) => unknown, options?: WrapOptions): Promise<unknown> {
    return this.#local.wrap(key, load as Wrapped<K, V>, options);
  }

  /**
   * The key's value, loaded if need be; `undefined` if it does not exist. With no loader, it looks in
   * memory and then in the tier. Keys compare as in a `Map`, so an object by identity.
   */
  get(key: K, options?: ReadOptions): Promise<V | undefined> {
    return this.#local.get(key, options);
  }

  /** The values of those keys that exist, in their order. `loadMany` loads the missing together. */
  getMany(keys: Iterable<K>, options?: ReadOptions): Promise<Map<K, V>> {
    return this.#local.getMany(keys, options);
  }

  /** The value that `get` would give without waiting. This loads nothing, and counts as no use. */
  peek(key: K): V | undefined {
    return this.#local.peek(key);
  }

  /** Whether `peek` would give a value. */
  has(key: K): boolean {
    return this.#local.held(key) !== undefined;
  }

  /** The milliseconds for which the value stays fresh: 0 if it is served stale, `undefined` unless `has`. */
  ttl(key: K): number | undefined {
    const { store, settings } = this.#local;
    const entry = this.#local.held(key);
    if (!entry) return undefined;
    return Math.max(0, Math.min(entry.staleAt - settings.clock.now(), store.values.ttl(key) ?? 0));
  }

  /** The keys that this process `has`, in no promised order. The cache may change meanwhile. */
  *keys(): IterableIterator<K> {
    for (const key of this.#local.store.values.keys()) if (this.has(key)) yield key;
  }

  /** Each of `keys` with its value. This loads nothing, and counts as no use. */
  *entries(): IterableIterator<[K, V]> {
    for (const key of this.#local.store.values.keys()) {
      const value = this.peek(key);
      if (value !== undefined) yield [key, value];
    }
  }

  /** Stores a value, and keeps any load in progress from overwriting it. */
  set(key: K, value: V, options: WriteOptions = {}): Written<T, this, void> {
    checkOptions(options, writeRules);
    value = protectedBy(this.#local.store.isolation.admit, value);
    return (this.#writes.set(key, value, options) ?? this) as Written<T, this, void>;
  }

  /** Forgets the key, so that the next read loads it anew. Says whether this cache held a value. */
  delete(key: K): Written<T, boolean> {
    return this.#writes.delete(key) as Written<T, boolean>;
  }

  /** As `delete`, but the value stays: for the loader as `previous`, and to be served if allowed. */
  markStale(key: K): Written<T, void> {
    return this.#writes.markStale(key) as Written<T, void>;
  }

  /** Deletes every entry with this tag, and any that is being loaded. Counts the values removed here. */
  deleteTag(tag: string): Written<T, number> {
    check('tag', tag, tagRule);
    return this.#writes.deleteTag(tag) as Written<T, number>;
  }

  /** Deletes every entry, and any that is being loaded. */
  clear(): Written<T, void> {
    return this.#writes.clear() as Written<T, void>;
  }

  /** Loads those of the keys that are not fresh, within the origin's limits, and reports on it. */
  warm(keys: KeySource<K>, options: WarmOptions<K> = {}): Promise<WarmReport<K>> {
    return warm(this.#local, keys, options);
  }

  /** Changes the bounds or the policy in this process, as `Cache.configure` does. */
  configure(options: EvictionOptions): void {
    this.#local.store.values.configure(options);
    this.#local.settings.update(options);
  }

  /** The counts so far, and the present state. */
  stats(): LoadingCacheStats {
    const { store, counts, flights } = this.#local;
    const stats = { ...store.values.stats(), ...counts, ...flights.origin.counts };
    stats.deletions -= counts.tagDeletions;
    stats.replacements -= store.renewals;
    return stats;
  }

  /** Ends all scheduled work, and clears the cache. Reads in progress still get their answers. */
  close(): void {
    this.#local.close();
  }

  /** The same as `close`. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  get [INTERNALS](): LocalCache<K, V> {
    return this.#local;
  }

  /** @internal */
  [SUMMARY](): object {
    return this.#local.store.values[SUMMARY]();
  }
}

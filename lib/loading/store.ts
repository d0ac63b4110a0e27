import { Cache, type CacheInternals } from '../cache/cache.js';
import { type Bound, cacheRules } from '../cache/options.js';
import { ISOLATION, type Isolation, protectedBy } from '../cache/values.js';
import type { Watcher } from '../cache/watcher.js';
import { INTERNALS } from '../core/internals.js';
import type { Keyspace, RemovalReason } from '../core/keyspace.js';
import { checkOptions } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import { compactCopy } from '../encoding/compact-text.js';
import { type LoadingCacheOptions, notFoundRules, type WriteOptions } from './options.js';
import { type Tagging, Tags } from './tags.js';

/** An `Entry`, with its two boxed times. */
const ENTRY_BYTES = 96;
/** One tag's place in the entry and in the index. */
const TAG_BYTES = 80;

/**
 * An answer from the origin. Its times are `Infinity` if it is fresh for as long as it is held,
 * which is so unless the cache refreshes ahead or serves stale values.
 */
export class Entry<K, V> {
  declare readonly key: K;
  /** `undefined` if the key does not exist. */
  declare readonly value: V | undefined;
  declare readonly tags: readonly string[] | undefined;
  declare taggings: Tagging<K>[] | undefined;
  /** When to reload it ahead of time; `-Infinity` once it has been marked stale. */
  declare refreshAt: number;
  /** When its TTL ends. */
  declare staleAt: number;

  constructor(key: K, value: V | undefined, tags?: readonly string[]) {
    this.key = key;
    this.value = value;
    this.tags = tags?.slice();
    // The times begin as `undefined`, so that V8 does not box a copy for each.
    this.taggings = this.refreshAt = this.staleAt = undefined as never;
    this.refreshAt = this.staleAt = Infinity;
  }

  /** Whether it is fresh, or has been stale for less than `grace`. */
  isWithin(now: number, grace = 0): boolean {
    return now < this.staleAt + grace && (grace > 0 || this.refreshAt > -Infinity);
  }
}

/**
 * The entries of a `LoadingCache`: values in one `Cache` and "does not exist" in another, so that
 * neither evicts the other. A value is kept past its TTL for as long as it may be served stale.
 */
export class EntryStore<K, V> {
  declare readonly values: Cache<K, Entry<K, V>>;
  readonly tags = new Tags<K>();
  /** For those who pass values in and out to apply. The store takes and gives them as they are. */
  declare readonly isolation: Isolation;
  watcher: Watcher<K> | undefined;
  /** How often a value took its own place, as when a loader gives back `previous`. It did not leave. */
  renewals = 0;
  /** Whether values are given times. If not, their `Cache` applies the TTL and the jitter. */
  declare readonly timed: boolean;
  /** Made when a key is first found missing. Until then there is no need to look. */
  absences: Cache<K, Entry<K, V>> | undefined;
  readonly #createAbsences: () => Cache<K, Entry<K, V>>;
  readonly #settings: Settings;
  readonly #keyspace: Keyspace<K, Entry<K, V>>;
  readonly #write: CacheInternals<K, Entry<K, V>>['write'];
  /** Each starts to follow the removals from one `Cache`, which is of no use until there are tags. */
  readonly #unfollowed: (() => void)[] = [];
  declare readonly ttl: number;
  /** Cuts any longer TTL short. */
  maxTtl = Infinity;
  declare readonly absenceTtl: number;
  /** For how long after its TTL a value is kept. */
  declare readonly grace: number;
  declare readonly refreshShare: number;

  constructor(options: LoadingCacheOptions<K, V>, settings: Settings) {
    const { ttl = Infinity, notFound = {}, sizeOf, onRemove } = options;
    const absences = notFound || {};
    checkOptions(absences, notFoundRules);
    if (absences.maxEntries === Infinity && absences.maxMemory === Infinity) {
      throw new TypeError('notFound needs a finite maxEntries or maxMemory');
    }
    this.#settings = settings;
    this.isolation = ISOLATION[options.values ?? 'shared'];
    this.ttl = ttl;
    this.absenceTtl = notFound ? (absences.ttl ?? Math.min(ttl, 5000)) : 0;
    this.grace = Math.max(
      options.staleWhileRevalidate ?? 0,
      options.staleIfError ?? 0,
      options.keepPrevious ?? 0,
    );
    this.refreshShare = 1 - (options.refreshAhead ?? 0.2);
    this.timed = this.grace > 0 || options.refreshAhead !== undefined;

    const inherited = Object.fromEntries(
      Object.entries(options).filter(([name]) => name in cacheRules),
    );
    const removed = (key: K, entry: Entry<K, V>, reason: RemovalReason): unknown => {
      this.tags.unlink(entry);
      const { value } = entry;
      if (value === undefined || !onRemove) return;
      if (reason === 'replaced' && Object.is(value, this.values.peek(key)?.value)) return;
      return onRemove(key, protectedBy(this.isolation.release, value), reason);
    };
    const createCache = (differences: object): Cache<K, Entry<K, V>> => {
      const cache = new Cache<K, Entry<K, V>>({
        ...(inherited as Bound),
        ...differences,
        onRemove: onRemove && removed,
        values: undefined,
        sizeOf: ({ value, tags }, key): number =>
          ENTRY_BYTES +
          (value === undefined ? 0 : sizeOf ? sizeOf(value, key) : scale.sizeOf(value)) +
          (tags ? scale.sizeOf(tags) + TAG_BYTES * tags.length : 0),
      });
      const { keyspace, scale, listen } = cache[INTERNALS];
      this.#unfollowed.push(() => listen(removed));
      keyspace.settings.home = settings.home;
      scale.copiesKeys = false;
      return cache;
    };
    this.values = createCache(this.timed ? { ttl: Infinity, jitter: 0 } : {});
    const { keyspace, write } = this.values[INTERNALS];
    this.#keyspace = keyspace;
    this.#write = write;
    this.#createAbsences = () =>
      createCache({
        maxEntries: absences.maxEntries ?? 10_000,
        maxMemory: absences.maxMemory ?? '4mb',
        policy: undefined,
        // It may be made during a prerender of Next.js, which forbids `Math.random`.
        seed: settings.random() * 2 ** 32,
      });
  }

  /** The key's entry, fresh or stale. This counts as a use. Giving `now` saves asking the clock. */
  get(key: K, now?: number): Entry<K, V> | undefined {
    const slot = now === undefined ? -1 : this.#keyspace.find(key, now);
    if (slot < 0) return this.values.get(key) ?? this.absences?.get(key);
    this.#keyspace.touch(slot);
    this.watcher?.hit(slot);
    return this.#keyspace.valueAt(slot);
  }

  /** The key's value, however stale. A load usually asks just after a miss, which saves looking. */
  previous(key: K): V | undefined {
    const isHeld = this.#keyspace.findForWrite(key, -Infinity) >= 0;
    return isHeld ? this.values.peek(key)?.value : undefined;
  }

  /** The key's entry if it is fresh, or has been stale for less than `grace`. */
  peek(key: K, grace?: number): Entry<K, V> | undefined {
    const entry = this.values.peek(key) ?? this.absences?.peek(key);
    return entry?.isWithin(this.#settings.clock.now(), grace) ? entry : undefined;
  }

  /** Replaces the key's entry. Throws `OOM` if there is no room and nothing may be evicted. */
  set(key: K, value: V | undefined, { ttl, tags }: WriteOptions, now?: number): void {
    const exists = value !== undefined;
    if (!exists) ttl = Math.min(ttl ?? Infinity, this.absenceTtl);
    if ((ttl ?? this.ttl) > this.maxTtl) ttl = this.maxTtl;
    if ((ttl ?? this.ttl) <= 0) return void this.delete(key);
    // Absences always have a memory bound.
    if (!exists || this.#settings.maxMemory < Infinity) {
      key = compactCopy(key);
      value = compactCopy(value);
    }
    const entry = new Entry(key, value, tags);
    if (!exists) this.absences ??= this.#createAbsences();
    if (tags) {
      this.tags.link(entry);
      while (this.#unfollowed.length > 0) this.#unfollowed.pop()!();
    }
    try {
      if (exists) this.#setValue(key, entry, ttl, now);
      else this.absences!.set(key, entry, { ttl });
    } catch (error) {
      this.tags.unlink(entry);
      throw error;
    }
    // Last, because it calls the user's listener, which may write to the key.
    if (!exists) this.values.delete(key);
  }

  #setValue(key: K, entry: Entry<K, V>, ttl?: number, now?: number): void {
    if (this.timed) {
      now ??= this.#settings.clock.now();
      ttl = this.#settings.jittered(ttl ?? this.ttl);
      entry.refreshAt = now + ttl * this.refreshShare;
      entry.staleAt = now + ttl;
      ttl += this.grace;
    }
    this.absences?.delete(key);
    const slot = this.#keyspace.findForWrite(key, now);
    const isRenewal = slot >= 0 && Object.is(this.#keyspace.valueAt(slot).value, entry.value);
    this.#write(key, entry, ttl === undefined ? undefined : { ttl }, now);
    if (isRenewal) this.renewals++;
  }

  /** Ends the freshness of a value, which stays for stale serving and as `previous`. */
  markStale(key: K): void {
    this.absences?.delete(key);
    const entry = this.values.peek(key);
    if (!entry) return;
    entry.refreshAt = -Infinity;
    entry.staleAt = Math.min(entry.staleAt, this.#settings.clock.now());
  }

  /** Removes the key's entry, and tells whether it held a value. */
  delete(key: K): boolean {
    this.absences?.delete(key);
    return this.values.delete(key);
  }

  clear(): void {
    this.absences?.clear();
    this.values.clear();
  }
}

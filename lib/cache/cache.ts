import { Inspectable, SUMMARY } from '../core/inspectable.js';
import { INTERNALS } from '../core/internals.js';
import type { Keyspace } from '../core/keyspace.js';
import { callback, check, checkOptions } from '../core/options.js';
import {
  type EvictionOptions,
  evictionRules,
  parseMemorySize,
  Settings,
} from '../core/settings.js';
import { follow, rejoined } from './computed-promises.js';
import {
  type CacheOptions,
  cacheRules,
  type CacheSettings,
  checkEntryOptions,
  type EntryOptions,
  type Lifetime,
} from './options.js';
import { fulfilments } from './promises.js';
import { checkRoomUnder, evictToFit } from './room.js';
import type { Scale } from './scale.js';
import { shareable } from './single-use.js';
import { SlidingTtls } from './sliding.js';
import { ISOLATION, type Isolation, protectedBy } from './values.js';
import type { Watcher } from './watcher.js';
import { Writer } from './writer.js';

/** Without `maxMemory`, statistics weigh no more entries than this, which keeps them quick. */
const MOST_TO_WEIGH_AT_ONCE = 4096;
/** Nor do they start on another entry once they have looked at this many fields and elements. */
const MOST_STEPS_AT_ONCE = 100_000;

/**
 * Carries a writer from a cache's constructor to its field. V8 takes a `#private` field for a constant
 * only if it is set where it is declared, and that makes a hit about 5% quicker.
 */
let newWriter: unknown;

/** A cache's counts since it was made, and its present size. */
export interface CacheStats {
  /** Reads that found a value. `has` and `peek` are not counted. */
  hits: number;
  /** Reads that found none. */
  misses: number;
  /** Entries removed to stay within the bounds. */
  evictions: number;
  /** Entries given back because the process's heap was nearly full. Not among `evictions`. */
  pressureEvictions: number;
  /** Entries removed because their time had come. */
  expirations: number;
  /** Entries removed by `delete` or `clear`, or by a write with a TTL of 0 or less. */
  deletions: number;
  /** Values that another has taken the place of. */
  replacements: number;
  /** The number of entries. */
  size: number;
  /** The estimated bytes of all keys, values and overhead. */
  memory: number;
}

/** What the package's other parts may reach of a cache. */
export interface CacheInternals<K, V> {
  readonly keyspace: Keyspace<K, V>;
  readonly sliding: SlidingTtls | undefined;
  readonly scale: Scale;
  readonly isolation: Isolation;
  readonly watcher: Watcher<K> | undefined;
  readonly watch: (watcher: Watcher<K> | undefined) => void;
  /** Gives the cache its `onRemove`, which costs each eviction, only once there is a need. */
  readonly listen: (onRemove: NonNullable<CacheSettings<K, V>['onRemove']>) => void;
  /** As `set`, for a caller that may have just read the clock. */
  readonly write: (key: K, value: V, options: EntryOptions | undefined, now?: number) => void;
}

/**
 * A bounded map with eviction and expiry. Keys compare as in a `Map`, values are shared by default,
 * and a miss is `undefined`. It never exceeds its bounds, and never returns an expired value.
 */
export class Cache<K = unknown, V = unknown> extends Inspectable {
  readonly #writer: Writer<K, V> = newWriter as Writer<K, V>;
  readonly #keyspace: Keyspace<K, V> = this.#writer.keyspace;
  readonly #settings = this.#keyspace.settings;
  readonly #lifetime: Required<Lifetime>;
  readonly #isolation: Isolation;
  #sliding: SlidingTtls | undefined;
  /** Whether there has never been a lifetime, a listener, a memory bound or the like for a write to mind. */
  #plain: boolean;
  /** The same for a hit, which has only sliding, copying and a watcher to mind. */
  #plainHits: boolean;
  #hits = 0;
  #misses = 0;

  /** Throws a `TypeError` if an option is unknown or invalid, or if no bound is given. */
  constructor(options: CacheOptions<K, V>) {
    checkOptions(options, cacheRules);
    const { ttl = Infinity, maxAge = Infinity, sliding = false, sizeOf, onRemove } = options;
    const settings = new Settings(options, 'allkeys-adaptive');
    requireBound(settings);
    newWriter = new Writer(settings, sizeOf);
    super();
    newWriter = undefined;
    this.#lifetime = { ttl, maxAge, sliding };
    const { admit, release } = (this.#isolation = ISOLATION[options.values ?? 'shared']);
    this.#plain = Math.min(ttl, maxAge) === Infinity && !options.maxMemory && !admit;
    this.#plainHits = !release;
    if (onRemove) this.#listen(onRemove);
  }

  /** The number of entries that have not expired. */
  get size(): number {
    this.#keyspace.purge();
    this.#writer.events?.flush();
    return this.#keyspace.size;
  }

  /** The value for `key`, or `undefined`. This counts as a use, and restarts a sliding TTL. */
  // @flatten
  get(key: K): V | undefined {
    const slot = this.#keyspace.find(key);
    return slot >= 0 ? this.#hit(slot) : this.#miss(key);
  }

  /**
   * The value for `key`, or else the result of `compute`, which is stored unless it throws. A promise
   * is removed again if it is rejected, and weighed again if it is fulfilled. A result that can be
   * read only once, such as a generator or a stream, is refused with a `TypeError`.
   */
  getOrCompute(key: K, compute: (key: K) => V, options?: EntryOptions): V {
    const slot = this.#keyspace.find(key);
    if (slot >= 0 && this.#settings.home.isReachable) return this.#hit(slot);
    if (slot >= 0) return this.#rejoin(slot, key, compute, options);
    check('compute', compute, callback);
    this.#miss(key);
    const value = protectedBy(this.#isolation.admit, shareable(compute(key)));
    if (value instanceof Promise && this.#writer.scale.limit < Infinity)
      fulfilments.set(value, undefined);
    if (this.#isolation.admit === undefined) this.set(key, value, options);
    else this.#store(key, value, options);
    if (value instanceof Promise) follow(this.#writer, key, value);
    return protectedBy(this.#isolation.release, value);
  }

  /** The value for `key`, or `undefined`, without counting as a use. */
  peek(key: K): V | undefined {
    const slot = this.#find(key);
    return slot >= 0 ? this.#valueAt(slot) : undefined;
  }

  /** Whether `key` is present. This does not count as a use. */
  has(key: K): boolean {
    if (this.#keyspace.find(key) >= 0) return true;
    this.#keyspace.learner?.missWithoutReading(key);
    this.#writer.events?.flush();
    return false;
  }

  /** The milliseconds that `key` has left: `Infinity` if it never expires, `undefined` if absent. */
  ttl(key: K): number | undefined {
    const now = this.#settings.clock.now();
    const slot = this.#find(key);
    return slot >= 0 ? this.#keyspace.deadlineAt(slot) - now : undefined;
  }

  /**
   * Stores `value` with a fresh lifetime, evicting as many entries as it takes. If there is no room
   * and nothing may be evicted, it throws an `OOM` error and changes nothing. A value that is larger
   * than the whole of `maxMemory` is not stored, nor is one with a TTL of 0 or less, and the key's
   * old value is removed.
   */
  set(key: K, value: V, options?: EntryOptions): this {
    if (options === undefined && this.#plain === true) this.#writer.store(key, value, 0);
    else this.#store(key, protectedBy(this.#isolation.admit, value), options);
    return this;
  }

  /** Removes `key`, and says whether it was present. */
  delete(key: K): boolean {
    return this.#writer.delete(key);
  }

  /** Removes every entry, pinned ones too, and frees the storage. */
  clear(): void {
    this.#writer.clear();
  }

  /** Keeps `key` from eviction, though not from expiry. Says whether it is present. */
  pin(key: K): boolean {
    return this.#setPinned(key, true);
  }

  /** Lets `key` be evicted again. Says whether it is present. */
  unpin(key: K): boolean {
    return this.#setPinned(key, false);
  }

  /**
   * Changes the bounds or the policy, and evicts what no longer fits. If the entries that may not be
   * evicted would exceed the new bounds, it throws an `OOM` error and changes nothing.
   */
  configure(options: EvictionOptions): void {
    checkOptions(options, evictionRules);
    const settings = this.#settings;
    const keyspace = this.#keyspace;
    const next = {
      maxEntries: options.maxEntries ?? settings.maxEntries,
      maxMemory: parseMemorySize(options.maxMemory ?? settings.maxMemory),
      policy: options.policy ?? settings.policy,
    };
    requireBound(next);
    try {
      keyspace.purge();
      if (settings.maxMemory === Infinity && next.maxMemory < Infinity) {
        // What was weighed for statistics was weighed roughly.
        for (let slot = 0; slot < keyspace.size; slot++) keyspace.reweigh(slot);
        this.#writer.scale.startAfresh(next.maxMemory);
      }
      checkRoomUnder(keyspace, next, (key) => this.#writer.shares?.heldBy(key));
      settings.update(options);
      if (next.maxMemory < Infinity) this.#plain = false;
      keyspace.reconfigure();
      evictToFit(keyspace);
    } finally {
      this.#writer.scale.limit = settings.maxMemory;
      this.#writer.events?.flush();
    }
  }

  /** The counts so far, and the present size. */
  stats(): CacheStats {
    const { size } = this;
    const { evictions, expirations } = this.#keyspace;
    const pressureEvictions = this.#writer.guard.evictions;
    const lastStep = this.#writer.scale.steps + MOST_STEPS_AT_ONCE;
    return {
      hits: this.#hits,
      misses: this.#misses,
      evictions: evictions - pressureEvictions,
      pressureEvictions,
      expirations,
      deletions: this.#writer.deletions,
      replacements: this.#writer.replacements,
      size,
      memory: this.#keyspace.estimateMemory(
        MOST_TO_WEIGH_AT_ONCE,
        () => this.#writer.scale.steps < lastStep,
      ),
    };
  }

  /**
   * The entries, in no promised order, without counting as uses. The cache may change meanwhile:
   * each key that was there at the start, and still is at its turn, comes once.
   */
  *entries(): IterableIterator<[K, V]> {
    for (const key of this.#allKeys()) {
      const slot = this.#find(key);
      if (slot >= 0) yield [key, this.#valueAt(slot)];
    }
  }

  /** The keys of `entries`. */
  *keys(): IterableIterator<K> {
    for (const key of this.#allKeys()) if (this.#find(key) >= 0) yield key;
  }

  /** The values of `entries`. */
  *values(): IterableIterator<V> {
    for (const [, value] of this) yield value;
  }

  /** Calls `visit` for each of `entries`. */
  forEach(visit: (value: V, key: K, cache: this) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  /** The same as `entries`. */
  [Symbol.iterator](): IterableIterator<[K, V]> {
    return this.entries();
  }

  /** Clears the cache, which also stops its timer. */
  [Symbol.dispose](): void {
    this.clear();
  }

  /** @internal For saving and restoring. Give an entry a TTL through `set` before changing it. */
  get [INTERNALS](): CacheInternals<K, V> {
    return {
      keyspace: this.#keyspace,
      sliding: this.#sliding,
      scale: this.#writer.scale,
      isolation: this.#isolation,
      watcher: this.#writer.watcher,
      watch: (watcher) => {
        this.#writer.watcher = watcher;
        this.#plain = this.#plainHits = false;
      },
      listen: (onRemove) => this.#listen(onRemove),
      write: this.#store.bind(this),
    };
  }

  #listen(onRemove: NonNullable<CacheSettings<K, V>['onRemove']>): void {
    this.#plain = false;
    this.#writer.listen(onRemove);
  }

  #allKeys(): K[] {
    return Array.from({ length: this.#keyspace.size }, (_, slot) => this.#keyspace.keyAt(slot));
  }

  #valueAt(slot: number): V {
    return protectedBy(this.#isolation.release, this.#keyspace.valueAt(slot));
  }

  /** @internal */
  [SUMMARY](): object {
    return this.#keyspace.summary();
  }

  /** @inline */
  #hit(slot: number): V {
    const keyspace = this.#keyspace;
    keyspace.touch(slot);
    this.#hits++;
    return this.#plainHits === true ? keyspace.valueAt(slot) : this.#finishHit(slot);
  }

  #finishHit(slot: number): V {
    if (this.#sliding !== undefined) this.#slide(slot);
    this.#writer.watcher?.hit(slot);
    return this.#valueAt(slot);
  }

  #slide(slot: number): void {
    const sliding = this.#sliding!;
    const ttl = sliding.ttlAt(slot);
    if (ttl === 0) return;
    const now = this.#settings.clock.now();
    this.#keyspace.setDeadline(slot, Math.min(now + ttl, sliding.capAt(slot)), now);
  }

  #miss(key: K): undefined {
    this.#keyspace.learner?.miss(key);
    this.#misses++;
    this.#writer.watcher?.miss(key);
    this.#writer.events?.flush();
  }

  #find(key: K): number {
    const slot = this.#keyspace.find(key);
    if (slot < 0) this.#writer.events?.flush();
    return slot;
  }

  #rejoin(slot: number, key: K, compute: (key: K) => V, options?: EntryOptions): V {
    const again = (): V => this.getOrCompute(key, compute, options);
    return rejoined(this.#writer, key, this.#keyspace.valueAt(slot), this.#hit(slot), again);
  }

  #setPinned(key: K, pinned: boolean): boolean {
    const slot = this.#find(key);
    if (slot >= 0) this.#keyspace.setPinned(slot, pinned);
    return slot >= 0;
  }

  #store(key: K, value: V, options: EntryOptions | undefined, now?: number): void {
    if (options !== undefined) checkEntryOptions(options);
    const settings = this.#settings;
    const keyspace = this.#keyspace;
    const defaults = this.#lifetime;
    const ttl = options?.ttl ?? defaults.ttl;
    const maxAge = options?.maxAge ?? defaults.maxAge;
    if (ttl <= 0 || maxAge <= 0) return void this.delete(key);
    const slides = (options?.sliding ?? defaults.sliding) === true && ttl < Infinity;
    if (slides) {
      this.#sliding ??= keyspace.attach(new SlidingTtls());
      this.#writer.columnBytes = SlidingTtls.slotBytes;
      this.#plainHits = false;
    }
    const timed = ttl < Infinity || maxAge < Infinity || keyspace.expiringCount > 0;
    now ??= timed ? settings.clock.now() : 0;
    try {
      if (timed) keyspace.reclaim(now);
      const slot =
        settings.maxMemory < Infinity
          ? this.#writer.storeWithinMemory(key, value, now)
          : this.#writer.store(key, value, now);
      if (slot < 0) return;
      if (options?.pinned !== undefined) keyspace.setPinned(slot, options.pinned);
      const cap = now + settings.jittered(maxAge);
      this.#sliding?.set(slot, slides ? ttl : 0, cap);
      if (timed) {
        this.#plain = false;
        keyspace.setDeadline(slot, Math.min(now + settings.jittered(ttl), cap), now);
      }
      this.#writer.watcher?.wrote(slot);
    } finally {
      this.#writer.events?.flush();
    }
  }
}

function requireBound(bounds: { maxEntries: number; maxMemory: number }): void {
  if (Math.min(bounds.maxEntries, bounds.maxMemory) === Infinity) {
    throw new TypeError('A cache needs a finite maxEntries or maxMemory');
  }
}

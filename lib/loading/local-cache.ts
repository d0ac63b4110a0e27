import { type Protect, protectedBy } from '../cache/values.js';
import { throwIfAborted } from '../core/abort.js';
import type { HomeContext } from '../core/async-context.js';
import { INTERNALS } from '../core/internals.js';
import { callback, check, checkOptions } from '../core/options.js';
import { Settings } from '../core/settings.js';
import type { Call, Flight } from './flights/flight.js';
import { Flights, type Waiter } from './flights/flights.js';
import { type GuardUpkeep, isExpiring } from './guard/guard.js';
import { keySource } from './key-source.js';
import type { Source, Wrapped, WriteOptions } from './loader.js';
import type { Observer } from './observer.js';
import {
  type LoadingCacheOptions,
  type ReadOptions,
  readRules,
  type WrapOptions,
  wrapRules,
} from './options.js';
import { type Entry, EntryStore } from './store.js';
import type { DefinedTier } from './tiering/define-tier.js';
import type { TierBinding } from './tiering/tier-binding.js';
import type { Writes } from './writes.js';

const NOTHING = { value: undefined };

/** A read with no signal, from outside any loader. It has the shape of every other waiter. */
const PLAIN_READ = { signal: undefined, parent: undefined, source: undefined };

/**
 * The part of a `LoadingCache` that is in this process: its reads, and its writes as they apply
 * here. With a tier, those of its `TierBinding` go in front of these.
 */
export class LocalCache<K, V> implements Writes<K, V> {
  declare readonly options: LoadingCacheOptions<K, V>;
  declare readonly settings: Settings;
  declare readonly home: HomeContext;
  declare readonly store: EntryStore<K, V>;
  declare readonly flights: Flights<K, V>;
  declare readonly tier: TierBinding<K, V> | undefined;
  declare readonly guardUpkeep: GuardUpkeep | undefined;
  /** Replaced, never changed, so that an observer may leave while it is being told. */
  observers: Observer<K>[] = [];
  readonly counts = { hits: 0, misses: 0, staleHits: 0, guarded: 0, tagDeletions: 0 };
  readonly #release: Protect | undefined;
  /** Whether a hit must look at its entry's times. If not, the store has already expired it. */
  #checksAge: boolean;

  constructor(options: LoadingCacheOptions<K, V>, tier: DefinedTier | undefined) {
    this.options = options;
    this.settings = new Settings(options, 'allkeys-adaptive');
    this.home = this.settings.home;
    this.store = new EntryStore(options, this.settings);
    this.#release = this.store.isolation.release;
    if (options.batch && !options.loadMany) throw new TypeError('batch needs loadMany');
    this.flights = new Flights(this);
    this.#checksAge = this.store.timed;
    const guard = isExpiring(options.guard) ? options.guard : undefined;
    if (!guard && (options.guardTtl ?? options.rebuildGuard) !== undefined) {
      throw new TypeError('guardTtl and rebuildGuard need a guard that is a BloomGuard');
    }
    this.tier = tier?.[INTERNALS](this);
    this.guardUpkeep = guard?.[INTERNALS](options, this.settings, this.tier?.member);
  }

  /** `parent` is the call whose loader is asking, if any. */
  get(key: K, options?: ReadOptions, parent?: Call<K, V>): Promise<V | undefined> {
    try {
      if (options) checkOptions(options, readRules);
      return this.#read(key, options || parent ? toWaiter(options, parent) : PLAIN_READ);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  wrap(
    key: K,
    load: Wrapped<K, V>,
    options?: WrapOptions,
    parent?: Call<K, V>,
  ): Promise<V | undefined> {
    try {
      check("wrap's second argument", load, callback);
      if (options !== undefined) checkOptions(options, wrapRules);
      const source = { load, ttl: options?.ttl, tags: options?.tags };
      return this.#read(key, toWaiter(options, parent, source));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #read(key: K, waiter: Waiter<K, V>): Promise<V | undefined> {
    const known = this.#lookUp(key, waiter.source);
    const answer = known ? Promise.resolve(known.value) : this.flights.load(key, waiter);
    return protectedBy(this.#release, answer);
  }

  async getMany(keys: Iterable<K>, options?: ReadOptions, parent?: Call<K, V>): Promise<Map<K, V>> {
    check('keys', keys, keySource);
    if (options !== undefined) checkOptions(options, readRules);
    const waiter = toWaiter(options, parent);
    const values = new Map<K, V | undefined>();
    const missing: K[] = [];
    const due: K[] = [];
    for (const key of keys) {
      if (values.has(key)) continue;
      const known = this.#lookUp(key, undefined, due);
      values.set(key, known?.value);
      if (!known) missing.push(key);
    }
    if (due.length > 0) this.flights.refresh(due);
    const loaded = await Promise.all(this.flights.loadMany(missing, waiter));
    missing.forEach((key, position) => values.set(key, loaded[position]));
    for (const [key, value] of values) {
      if (value === undefined) values.delete(key);
      else if (this.#release) values.set(key, this.#release(value));
    }
    return values as Map<K, V>;
  }

  /** The key's entry, if it holds a value that `get` would give without waiting. */
  held(key: K): Entry<K, V> | undefined {
    const entry = this.store.peek(key, this.options.staleWhileRevalidate);
    return entry?.value === undefined ? undefined : entry;
  }

  peek(key: K): V | undefined {
    return protectedBy(this.#release, this.held(key)?.value);
  }

  set(key: K, value: V, options: WriteOptions): void {
    this.#supersede(key);
    this.store.set(key, value, options);
    this.#announce(key);
  }

  delete(key: K): boolean {
    this.#supersede(key);
    const held = this.store.delete(key);
    this.#announce(key);
    return held;
  }

  markStale(key: K): void {
    this.#supersede(key);
    this.#checksAge = true;
    this.store.markStale(key);
    this.#announce(key);
  }

  deleteTag(tag: string): number {
    const keys = this.store.tags.delete(tag, this.flights.all);
    const { length } = keys.filter((key) => this.delete(key));
    this.counts.tagDeletions += length;
    return length;
  }

  clear(): void {
    const { flights } = this;
    while (flights.all.length > 0) flights.revoke(flights.all[0].key);
    this.store.clear();
    for (const observer of this.observers) observer.cleared?.();
  }

  /** Ends all background work, and clears. */
  close(): void {
    for (const observer of this.observers) observer.closed();
    this.guardUpkeep?.close();
    this.tier?.member.close();
    this.clear();
  }

  /** Sends new flights to the tier, or else straight to the origin. */
  route(flights: Flight<K, V>[], waiter: Waiter<K, V>): void {
    if (this.tier) this.tier.lookUp(flights, waiter);
    else this.flights.send(flights, waiter);
  }

  /** Stores the answer of a flight that kept its right to. */
  keep(key: K, value: V | undefined, options: WriteOptions, now?: number): void {
    if (value !== undefined) this.options.guard?.add(key);
    this.store.set(key, value, options, now);
    // News of an answer that was not kept would have a key that is kept fresh reload without pause.
    if (this.observers.length > 0 && this.store.peek(key)) this.#announce(key);
  }

  /** Throws unless the cache has a loader of its own, which `feature` needs. */
  requireLoader(feature: string): void {
    if (!this.flights.hasLoader) throw new TypeError(`${feature} needs load or loadMany`);
  }

  mayExist(key: K): boolean {
    return this.options.guard?.has(key) ?? true;
  }

  /** Counts a read, and answers it if no load is needed. A key to refresh goes to `due`, if given. */
  #lookUp(key: K, source?: Source<K, V>, due?: K[]): { value: V | undefined } | undefined {
    const { counts } = this;
    const now = this.#checksAge ? this.settings.clock.now() : undefined;
    const entry = this.store.get(key, now);
    if (!entry && !this.mayExist(key)) {
      counts.hits++;
      counts.guarded++;
      return NOTHING;
    }
    if (this.observers.length > 0) this.#noteRead(key);
    if (
      entry &&
      (now === undefined || now < entry.refreshAt || this.#mayServe(entry, now, source, due))
    ) {
      counts.hits++;
      return entry;
    }
    counts.misses++;
    if (!(source || this.flights.hasLoader || this.tier)) return NOTHING;
  }

  /** Whether an entry that is due may still be served. If it should be refreshed, sees to that. */
  #mayServe(entry: Entry<K, V>, now: number, source?: Source<K, V>, due?: K[]): boolean {
    const { refreshAhead, staleWhileRevalidate } = this.options;
    if (!entry.isWithin(now, staleWhileRevalidate)) return false;
    if (!entry.isWithin(now)) this.counts.staleHits++;
    else if (!refreshAhead) return true;
    if (due) due.push(entry.key);
    else this.flights.refresh([entry.key], source);
    return true;
  }

  /** We are told that the key has changed: it may exist now, and any load of it is out of date. */
  #supersede(key: K): void {
    this.options.guard?.add(key);
    this.flights.revoke(key);
  }

  #noteRead(key: K): void {
    for (const observer of this.observers) observer.read?.(key);
  }

  #announce(key: K): void {
    for (const observer of this.observers) observer.changed?.(key);
  }
}

function toWaiter<K, V>(
  options?: ReadOptions,
  parent?: Call<K, V>,
  source?: Source<K, V>,
): Waiter<K, V> {
  const signal = parent ? parent.controller.signal : options?.signal;
  throwIfAborted(signal);
  return { signal, parent, source };
}

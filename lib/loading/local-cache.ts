import { check, checkOptions } from '../core/options.js';
import { Settings } from '../core/settings.js';
import type { Call } from './flights/call.js';
import { Flights, PLAIN_READ, type Waiter } from './flights/flights.js';
import { keySource } from './key-source.js';
import {
  type LoadingCacheOptions,
  type ReadOptions,
  readRules,
  type WriteOptions,
} from './options.js';
import type { Observer, Writes } from './seam.js';
import { type Entry, Store } from './store.js';

const RULED_OUT = { value: undefined };

/**
 * The part of a `LoadingCache` that is in this process: its reads, and its writes as they apply
 * here. A tier puts its own writes in front of these.
 */
export class LocalCache<K, V> implements Writes<K, V> {
  readonly options: LoadingCacheOptions<K, V>;
  readonly settings: Settings;
  readonly store: Store<K, V>;
  readonly flights: Flights<K, V>;
  /** Replaced, never changed, so that an observer may leave while it is being told. */
  observers: Observer<K>[] = [];
  readonly counts = { hits: 0, misses: 0, staleHits: 0, guarded: 0 };
  /** Whether a hit must look at its entry's times. If not, the store has already expired it. */
  #checksAge: boolean;

  constructor(options: LoadingCacheOptions<K, V>) {
    this.options = options;
    this.settings = new Settings(options, 'allkeys-adaptive');
    this.store = new Store(options, this.settings);
    this.flights = new Flights(this);
    this.#checksAge = this.store.timed;
  }

  /** `parent` is the call whose loader is asking, if any. */
  get(key: K, options?: ReadOptions, parent?: Call<K, V>): Promise<V | undefined> {
    try {
      const waiter = options || parent ? toWaiter(options, parent) : PLAIN_READ;
      const known = this.#lookUp(key);
      return known ? Promise.resolve(known.value) : this.flights.load(key, waiter);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async getMany(keys: Iterable<K>, options?: ReadOptions, parent?: Call<K, V>): Promise<Map<K, V>> {
    check('keys', keys, keySource);
    const waiter = toWaiter(options, parent);
    const values = new Map<K, V | undefined>();
    const missing: K[] = [];
    const due: K[] = [];
    for (const key of keys) {
      if (values.has(key)) continue;
      const known = this.#lookUp(key, due);
      values.set(key, known?.value);
      if (!known) missing.push(key);
    }
    if (due.length > 0) this.flights.refresh(due);
    const loaded = await Promise.all(this.flights.loadMany(missing, waiter));
    missing.forEach((key, position) => values.set(key, loaded[position]));
    values.forEach((value, key) => value === undefined && values.delete(key));
    return values as Map<K, V>;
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
    return this.store.tags.delete(tag, this.flights.all).filter((key) => this.delete(key)).length;
  }

  clear(): void {
    const { flights } = this;
    while (flights.all.length > 0) flights.revoke(flights.all[0].key);
    this.store.clear();
    for (const observer of this.observers) observer.cleared?.();
  }

  /** Stores the answer of a flight that kept its right to. */
  keep(key: K, value: V | undefined, options: WriteOptions): void {
    if (value !== undefined) this.options.guard?.add(key);
    this.store.set(key, value, options);
    // News of an answer that was not kept would have a key that is kept fresh reload without pause.
    if (this.observers.length > 0 && this.store.peek(key)) this.#announce(key);
  }

  mayExist(key: K): boolean {
    return this.options.guard?.has(key) ?? true;
  }

  /** Counts a read, and answers it if no load is needed. A key to refresh goes to `due`, if given. */
  #lookUp(key: K, due?: K[]): { value: V | undefined } | undefined {
    const { counts } = this;
    const now = this.#checksAge ? this.settings.clock.now() : undefined;
    const entry = this.store.get(key, now);
    if (!entry && !this.mayExist(key)) {
      counts.hits++;
      counts.guarded++;
      return RULED_OUT;
    }
    for (const observer of this.observers) observer.read?.(key);
    if (entry && (now === undefined || now < entry.refreshAt || this.#mayServe(entry, now, due))) {
      counts.hits++;
      return entry;
    }
    counts.misses++;
  }

  /** Whether an entry that is due may still be served. If it should be refreshed, sees to that. */
  #mayServe(entry: Entry<K, V>, now: number, due?: K[]): boolean {
    const { refreshAhead, staleWhileRevalidate } = this.options;
    if (!entry.isWithin(now, staleWhileRevalidate)) return false;
    if (!entry.isWithin(now)) this.counts.staleHits++;
    else if (!refreshAhead) return true;
    if (due) due.push(entry.key);
    else this.flights.refresh([entry.key]);
    return true;
  }

  /** We are told that the key has changed: it may exist now, and any load of it is out of date. */
  #supersede(key: K): void {
    this.options.guard?.add(key);
    this.flights.revoke(key);
  }

  #announce(key: K): void {
    for (const observer of this.observers) observer.changed?.(key);
  }
}

function toWaiter<K, V>(options: ReadOptions = {}, parent?: Call<K, V>): Waiter<K, V> {
  checkOptions(options, readRules);
  const signal = parent ? parent.controller.signal : options.signal;
  signal?.throwIfAborted();
  return { signal, parent };
}

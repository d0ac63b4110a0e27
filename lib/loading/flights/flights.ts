import { PendingMap } from '../../cache/pending-map.js';
import { refuseSingleUse } from '../../cache/single-use.js';
import { protectedBy } from '../../cache/values.js';
import { abortable, abortReason } from '../../core/abort.js';
import type { HomeContext } from '../../core/async-context.js';
import { KeyloftError } from '../../core/error.js';
import { check, hasMethod, type Rule } from '../../core/options.js';
import type { Settings } from '../../core/settings.js';
import { OverloadError } from '../errors.js';
import type { Source, WriteOptions } from '../loader.js';
import { type Awaitable, type LoadingCacheOptions, writeRules } from '../options.js';
import { Origin } from '../origin/origin.js';
import type { EntryStore } from '../store.js';
import { Context, ContextOfBatch, type NestedReads } from './context.js';
import { Call, Flight, unsettled } from './flight.js';
import { Gatherer } from './gatherer.js';

/** The cache that flights load for. */
interface FlightsOwner<K, V> extends NestedReads<K, V> {
  readonly options: LoadingCacheOptions<K, V>;
  readonly settings: Settings;
  readonly home: HomeContext;
  readonly store: EntryStore<K, V>;
  /** Stores the answer of a flight that has not been revoked. */
  keep(key: K, value: V | undefined, options: WriteOptions, now?: number): void;
  /** Takes new flights. Each must be given to `send`, or else be answered or dropped. */
  route(flights: Flight<K, V>[], waiter: Waiter<K, V>): void;
}

/** Who waits for a load. */
export interface Waiter<K, V> {
  readonly signal?: AbortSignal;
  /** The call whose loader is asking, for a nested read. */
  readonly parent?: Call<K, V>;
  /** Set if it is not a read, which alone may be given a stale value or the fallback. */
  readonly purpose?: 'refresh' | 'warm';
  /** Set for `wrap`. */
  readonly source?: Source<K, V>;
}

/** Whether it is a read with no signal, from outside any loader. */
const isPlain = <K, V>({ signal, parent, purpose }: Waiter<K, V>): boolean =>
  !(signal ?? parent ?? purpose);

const map: Rule = ['a Map', (value) => hasMethod(value, 'get')];

/** A key's part of what `loadMany` gave. An `Error` there is thrown. */
function valueIn<V>(result: unknown, key: unknown): V | undefined {
  if (!(result instanceof Map)) check("loadMany's result", result, map);
  const value = (result as ReadonlyMap<unknown, V>).get(key);
  if (value instanceof Error) throw value;
  return value;
}

const ignore = (): void => {};

/**
 * After one burst of loads, V8 allocates an array literal in the old generation for good. The dead
 * arrays there keep their flights alive, which nearly doubles the cost of a miss.
 */
const arrayOf = <Item>(...items: Item[]): Item[] => items;

/**
 * The loads in progress, one for each key. They are kept apart from the entries, so eviction never
 * touches them. A flight that is revoked leaves the table at once: it goes on for those who already
 * wait, but nobody can join it, and its answer is not stored.
 */
export class Flights<K, V> {
  declare readonly origin: Origin<K, V>;
  /** Whether the cache has a loader of its own. If not, a flight with no source only asks the tier. */
  declare readonly hasLoader: boolean;
  readonly #table = new PendingMap<K, Flight<K, V>>();
  /** The flights that may still store their answers. */
  readonly all: readonly Flight<K, V>[] = this.#table.values;
  readonly #options: LoadingCacheOptions<K, V>;
  readonly #store: EntryStore<K, V>;
  readonly #cache: FlightsOwner<K, V>;
  readonly #onError: (error: unknown) => void;
  readonly #gatherer: Gatherer<K, V, Waiter<K, V>> | undefined;
  /** Whether a plain miss has nothing to do but call the loader and share the flight's promise. */
  readonly #isDirect: boolean;

  constructor(cache: FlightsOwner<K, V>) {
    this.#cache = cache;
    this.#options = cache.options;
    this.hasLoader = !!(cache.options.load ?? cache.options.loadMany);
    this.#store = cache.store;
    this.#onError = cache.settings.onError;
    const { batch, tier, waitUntil, staleIfError, fallback } = cache.options;
    this.#isDirect = !(batch || tier || waitUntil || staleIfError || fallback);
    if (batch) {
      this.#gatherer = new Gatherer(cache.home, ({ flights, waiter }) => {
        cache.route(unsettled(flights), waiter);
        for (const flight of flights) {
          flight.gathering = false;
          this.origin.watchdog.watch(flight);
        }
      });
    }
    this.origin = new Origin(cache.options, cache.settings.clock, cache.home, this);
  }

  /** Joins the key's flight, or starts one. */
  load(key: K, waiter: Waiter<K, V>): Promise<V | undefined> {
    // Most loads are plain misses, which have no use for the arrays of a batch.
    if (waiter.parent || this.#table.get(key)) return this.loadMany([key], waiter)[0];
    const flight = this.#open(key, waiter.source);
    const { origin } = this;
    if (this.#isDirect && isPlain(waiter) && origin.isClear) {
      origin.startAtOnce(new Call(arrayOf(flight)));
      origin.watchdog.watch(flight);
      return flight.promise;
    }
    this.#dispatch(arrayOf(flight), waiter);
    return this.#wait(flight, waiter, flight.epoch);
  }

  /** Joins or starts a flight for each key, and returns a promise for each. */
  loadMany(keys: K[], waiter: Waiter<K, V>): Promise<V | undefined>[] {
    const { origin } = this;
    const { parent, source } = waiter;
    origin.catchUp();
    if (parent && keys.some((key) => this.#joinable(key, source)?.call?.dependsOn(parent))) {
      throw new KeyloftError('CYCLE a loader asked for a key whose load waits for that loader');
    }
    const { epoch } = this.#store.tags;
    const opened: Flight<K, V>[] = [];
    const flights = keys.map((key) => {
      let flight = this.#joinable(key, source);
      if (flight) flight.waiters++;
      else opened.push((flight = this.#open(key, source)));
      return flight;
    });
    if (parent) origin.suspend(parent, flights);
    this.#dispatch(opened, waiter);
    return flights.map((flight) => this.#wait(flight, waiter, epoch));
  }

  /** Reloads, in the background, those of the keys that have no flight. */
  refresh(keys: K[], source?: Source<K, V>): void {
    if (!source && !this.hasLoader) return;
    this.origin.catchUp();
    const opened: Flight<K, V>[] = [];
    for (const key of keys) if (!this.#joinable(key, source)) opened.push(this.#open(key, source));
    if (opened.length === 0) return;
    for (const flight of opened) flight.refreshes = true;
    const start = (): void => {
      const flights = unsettled(opened);
      this.#route(flights, { purpose: 'refresh' });
      for (const flight of flights) {
        this.origin.watchdog.watch(flight);
        void flight.promise.catch((error: unknown) => this.#report(flight, error));
      }
    };
    // The read that set it off does not wait for it, so it is no work of that reader's. But the
    // function given to `wrap` is the reader's own, and may need its tenant.
    if (source) void Promise.resolve().then(start);
    else this.#cache.home.run(start);
    this.#keepAlive(opened);
  }

  /** Takes away the right of the key's flight to store its answer. */
  revoke(key: K): void {
    const flight = this.#table.get(key);
    if (!flight) return;
    flight.revoked = true;
    this.#table.delete(key);
    // A refresh that nobody has joined is now of no use, so it need not trouble the origin.
    if (flight.refreshes && flight.waiters === 1 && flight.call?.deadline === undefined) {
      flight.reported = true;
      this.origin.drop(flight, undefined);
    }
  }

  #open(key: K, source: Source<K, V> | undefined): Flight<K, V> {
    const flight = new Flight<K, V>(key, this.#store.tags.epoch, source);
    // One that only asks the tier leaves it to a `wrap` in progress to store the key.
    if (!source && !this.hasLoader && this.#table.get(key)) flight.revoked = true;
    else this.#table.set(key, flight);
    return flight;
  }

  #joinable(key: K, source: Source<K, V> | undefined): Flight<K, V> | undefined {
    const flight = this.#table.get(key);
    if (!flight) return undefined;
    // A read that can't load does not wait for a `wrap`, and has no answer for one.
    const differs = !this.hasLoader && !source !== !flight.source;
    if ((differs && source) || this.#lostItsTag(flight)) this.revoke(key);
    return differs || flight.revoked ? undefined : flight;
  }

  #lostItsTag(flight: Flight<K, V>): boolean {
    const { tags } = this.#store;
    return flight.epoch < tags.epoch && tags.deletedSince(flight.epoch, flight.choices.tags);
  }

  /** Sends new flights on their way to the origin, in batches if there is a loader for those. */
  send(flights: Flight<K, V>[], waiter: Waiter<K, V>): void {
    if (isPlain(waiter) && flights.length === 1 && this.origin.isClear) {
      return this.origin.startAtOnce(new Call(flights));
    }
    const { parent, purpose } = waiter;
    const { loadMany, maxBatchSize = Infinity } = this.#options;
    const size = loadMany ? maxBatchSize : 1;
    for (let start = 0; start < flights.length; start += size) {
      const batch = flights.length > size ? flights.slice(start, start + size) : flights;
      this.origin.enqueue(new Call(batch, purpose === 'warm', parent?.trial), parent !== undefined);
    }
    this.origin.launch(flights);
  }

  #dispatch(flights: Flight<K, V>[], waiter: Waiter<K, V>): void {
    this.#route(flights, waiter);
    this.#keepAlive(flights);
  }

  /** A `wrap` has a loader of its own, and a warm-up makes its own batches. */
  #route(flights: Flight<K, V>[], waiter: Waiter<K, V>): void {
    const gatherer = this.#gatherer;
    if (gatherer && flights.length > 0 && !flights[0].source && waiter.purpose !== 'warm') {
      gatherer.add(waiter.parent ?? waiter.purpose, flights, waiter);
    } else this.#cache.route(flights, waiter);
  }

  #keepAlive(flights: Flight<K, V>[]): void {
    const { waitUntil } = this.#options;
    if (!waitUntil || flights.length === 0) return;
    try {
      waitUntil(Promise.allSettled(flights.map((flight) => flight.promise)).then(ignore));
    } catch (error) {
      this.#onError(error);
    }
  }

  #usesBatchLoader(call: Call<K, V>): boolean {
    return call.flights.length > 1 || !(this.#options.load ?? call.flights[0].source);
  }

  /** Calls the loader. */
  invoke(call: Call<K, V>): unknown {
    const { load, loadMany } = this.#options;
    if (!this.#usesBatchLoader(call)) {
      const flight = call.flights[0];
      const context = this.#createContext(flight);
      const wrapped = flight.source?.load;
      return wrapped ? wrapped(context) : load!(flight.key, context);
    }
    const flights = unsettled(call.flights);
    const keys = flights.map(({ key }) => key);
    const context = new ContextOfBatch(flights, this.#cache, (one) => this.#createContext(one));
    // A key that was written to while its batch gathered may have a second flight.
    return loadMany!(flights.some(({ revoked }) => revoked) ? [...new Set(keys)] : keys, context);
  }

  #createContext(flight: Flight<K, V>): Context<K, V> {
    const store = this.#store;
    const previous = protectedBy(store.isolation.release, store.previous(flight.key));
    return (flight.choices = new Context(flight.call!, this.#cache, previous, flight.source));
  }

  /** Settles a call's flights from its loader's result. Giving `now` saves asking the clock. */
  fulfil(call: Call<K, V>, result: unknown, now?: number): void {
    const { flights } = call;
    const isBatch = this.#usesBatchLoader(call);
    for (let at = 0; at < flights.length; at++) {
      const flight = flights[at];
      if (flight.settled) continue;
      try {
        const value = isBatch ? valueIn<V>(result, flight.key) : (result as V);
        const { ttl, tags } = flight.choices;
        if (ttl !== undefined) check('ttl', ttl, writeRules.ttl);
        if (tags !== undefined) check('tags', tags, writeRules.tags);
        refuseSingleUse(value);
        this.answer(flight, protectedBy(this.#store.isolation.admit, value), now);
      } catch (error) {
        this.origin.drop(flight, error);
      }
    }
  }

  /** Settles a flight, and stores the value as its `choices` say unless it was revoked. */
  answer(flight: Flight<K, V>, value: V | undefined, now?: number): void {
    const { key } = flight;
    this.#close(flight);
    flight.resolve(value);
    try {
      if (!flight.revoked) this.#cache.keep(key, value, flight.choices, now);
    } catch (error) {
      // The waiters have their answer, but what was stored before is out of date.
      this.#store.delete(key);
      this.#onError(error);
    }
  }

  fail(flight: Flight<K, V>, error: unknown): void {
    this.#close(flight);
    flight.promise.catch(ignore);
    flight.reject(error);
  }

  #close(flight: Flight<K, V>): void {
    flight.settled = true;
    if (!flight.revoked) this.#table.delete(flight.key);
    flight.revoked ||= this.#lostItsTag(flight);
  }

  /** Waits for the flight on behalf of a waiter that arrived at the tag epoch `epoch`. */
  #wait(flight: Flight<K, V>, waiter: Waiter<K, V>, epoch: number): Promise<V | undefined> {
    const { staleIfError, fallback } = this.#options;
    this.origin.watchdog.watch(flight);
    if (!isPlain(waiter) || staleIfError || fallback || flight.epoch < epoch) {
      return this.#ownAnswer(flight, waiter, epoch);
    }
    // Only one that joins can outlive the request that the flight belongs to.
    if (flight.waiters === 1) return flight.promise;
    const answer: Promise<V | undefined> = flight.promise.catch((error: unknown) => {
      // It stands in for the flight's own promise, which nobody has to handle.
      answer.catch(ignore);
      return this.#recover(flight, error, waiter);
    });
    return answer;
  }

  /** The flight's answer, for a waiter that can't simply share its promise. */
  #ownAnswer(flight: Flight<K, V>, waiter: Waiter<K, V>, epoch: number): Promise<V | undefined> {
    const { staleIfError, fallback } = this.#options;
    const { origin } = this;
    const { signal, parent } = waiter;
    let answer = flight.promise;
    if (flight.waiters > 1 || staleIfError || fallback) {
      answer = answer.catch((error: unknown) => this.#recover(flight, error, waiter));
    }
    if (flight.epoch < epoch) answer = this.#unlessRevoked(flight, answer, waiter);
    if (signal) {
      answer = abortable(answer, signal, () => {
        if (--flight.waiters > 0) return;
        origin.drop(flight, abortReason(signal));
        origin.advance();
      });
    }
    return parent ? answer.finally(() => origin.resume(parent)) : answer;
  }

  /**
   * A tag was deleted between the flight's start and this waiter's arrival, and the loader has yet
   * to say whether that concerns it. So the waiter sees it out, and if so, asks again.
   */
  async #unlessRevoked(
    flight: Flight<K, V>,
    answer: Promise<V | undefined>,
    waiter: Waiter<K, V>,
  ): Promise<V | undefined> {
    await answer.catch(ignore);
    return !flight.revoked || waiter.signal?.aborted ? answer : this.#askAgain(flight.key, waiter);
  }

  #askAgain(key: K, waiter: Waiter<K, V>): Awaitable<V | undefined> {
    const entry = this.#store.peek(key);
    return entry ? entry.value : this.load(key, waiter);
  }

  /** What a waiter gets in place of an error, if anything: a new load, a stale value or the fallback. */
  #recover(flight: Flight<K, V>, error: unknown, waiter: Waiter<K, V>): Awaitable<V | undefined> {
    const { staleIfError, fallback } = this.#options;
    this.origin.noteRejection(flight, error);
    if (waiter.signal?.aborted) throw error;
    if (flight.abandoned) return this.#askAgain(flight.key, waiter);
    if (waiter.purpose || !(staleIfError || fallback)) throw error;
    // Looked up now, not when the read began, so that a value deleted meanwhile is never served.
    const entry = this.#store.peek(flight.key, staleIfError);
    // A nested read gets no fallback, which would otherwise be cached as part of another value.
    if (!entry && (!fallback || waiter.parent)) throw error;
    this.#report(flight, error);
    return entry ? entry.value : fallback!(flight.key, error);
  }

  /** Tells `onError`, once, of a failure that no caller will see. Shed load is only counted. */
  #report(flight: Flight<K, V>, error: unknown): void {
    if (flight.reported || error instanceof OverloadError) return;
    flight.reported = true;
    this.#onError(error);
  }
}

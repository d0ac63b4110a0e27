import { protectedBy } from '../../cache/values.js';
import type { AsyncContext, HomeContext } from '../../core/async-context.js';
import type { Settings } from '../../core/settings.js';
import { OverloadError } from '../errors.js';
import type { Flight } from '../flights/flight.js';
import type { Flights } from '../flights/flights.js';
import type { GuardUpkeep } from '../guard/guard.js';
import type { WriteOptions } from '../loader.js';
import type { LoadingCacheOptions } from '../options.js';
import type { EntryStore } from '../store.js';
import type { Copy, Loaded, Miss, NewEntry } from '../tier.js';
import type { Writes } from '../writes.js';

/** The parts of a cache that serve its tier. Its writes apply to this process alone. */
export interface TieredParts<K, V> extends Writes<K, V> {
  readonly options: LoadingCacheOptions<K, V>;
  readonly settings: Settings;
  readonly home: HomeContext;
  readonly store: EntryStore<K, V>;
  readonly flights: Flights<K, V>;
  readonly guardUpkeep: GuardUpkeep | undefined;
}

/** Runs `action` without telling the tier of what it adds to the guard. */
export function quietly<K, V, Result>(
  { guardUpkeep }: TieredParts<K, V>,
  action: () => Result,
): Result {
  return guardUpkeep ? guardUpkeep.quietly(action) : action();
}

/** The entry that a tier should hold for this value, or none if it is not to be cached. */
export function newEntry<K, V>(
  { store, settings }: TieredParts<K, V>,
  value: unknown,
  { ttl, tags }: WriteOptions,
): NewEntry | undefined {
  const exists = value !== undefined;
  const wanted = exists ? (ttl ?? store.ttl) : Math.min(ttl ?? Infinity, store.absenceTtl);
  const staleIn = Math.floor(settings.jittered(Math.min(wanted, store.maxTtl)));
  if (!(staleIn > 0)) return undefined;
  const expiresIn = Math.min(staleIn + (exists ? Math.ceil(store.grace) : 0), store.maxTtl);
  return { value, tags, refreshIn: Math.ceil(staleIn * store.refreshShare), staleIn, expiresIn };
}

/** A flight, as a tier sees it. Whatever revokes the flight keeps the tier's copy out of memory. */
export class FlightMiss<K, V> implements Miss {
  readonly flight: Flight<K, V>;
  readonly #cache: TieredParts<K, V>;
  readonly #reader: AsyncContext | undefined;

  /** `reader` is the context of the read that waits for it, if it is for a read. */
  constructor(flight: Flight<K, V>, cache: TieredParts<K, V>, reader?: AsyncContext) {
    this.flight = flight;
    this.#cache = cache;
    this.#reader = reader;
  }

  get key(): K {
    return this.flight.key;
  }

  get settled(): boolean {
    return this.flight.settled;
  }

  answer(copy: Copy): void {
    const { flight } = this;
    const cache = this.#cache;
    if (flight.settled) return;
    copy = this.#admit(copy);
    // As a hit in memory would. It goes by way of the reader, whose request `waitUntil` may need.
    if (this.#isDue(copy))
      this.#reader?.run(() => cache.flights.refresh([flight.key], flight.source));
    flight.choices = this.#optionsFor(copy);
    quietly(cache, () => cache.flights.answer(flight, copy.value as V));
    if (!flight.revoked) this.#date(copy);
  }

  offerStale(copy: Copy): void {
    const { key, revoked, epoch } = this.flight;
    const { store } = this.#cache;
    if (!store.timed || copy.value === undefined) return;
    if (revoked || store.tags.deletedSince(epoch, copy.tags) || store.peek(key, store.grace))
      return;
    try {
      copy = this.#admit(copy);
      store.set(key, copy.value as V, this.#optionsFor(copy));
      this.#date(copy);
    } catch {
      // There is no room for it, and the load does not depend on it.
    }
  }

  fail(error: unknown): void {
    const { origin } = this.#cache.flights;
    if (error instanceof OverloadError) origin.shed([this.flight], error);
    else origin.drop(this.flight, error);
  }

  onSettled(listener: (loaded?: Loaded) => void): void {
    this.flight.promise.then(
      (value) => listener(this.flight.call && this.#loaded(value)),
      () => listener(),
    );
  }

  #loaded(value: V | undefined): Loaded {
    const { key, revoked, choices } = this.flight;
    const { store } = this.#cache;
    const kept = revoked ? undefined : store.peek(key, Infinity);
    return {
      entry: newEntry(this.#cache, value, choices),
      discard() {
        if (kept && kept === store.peek(key, Infinity)) store.delete(key);
      },
    };
  }

  #admit(copy: Copy): Copy {
    return { ...copy, value: protectedBy(this.#cache.store.isolation.admit, copy.value) };
  }

  #isDue({ value, refreshAt, staleAt }: Copy): boolean {
    const { options, settings } = this.#cache;
    if (value === undefined || !(options.refreshAhead || options.staleWhileRevalidate))
      return false;
    return (options.refreshAhead ? refreshAt : staleAt) <= settings.clock.now();
  }

  #optionsFor({ value, tags, staleAt }: Copy): WriteOptions {
    const { store, settings } = this.#cache;
    const ttl = staleAt - settings.clock.now();
    // The store takes no value that is stale already. `#date` then puts its time back.
    return { tags, ttl: store.timed && value !== undefined ? Math.max(ttl, 1) : ttl };
  }

  /** Gives a new entry the times of its original, if the cache goes by an entry's own times. */
  #date({ value, staleAt, refreshAt }: Copy): void {
    const { store } = this.#cache;
    const entry = store.timed ? store.values.peek(this.key) : undefined;
    if (entry && Object.is(entry.value, value)) Object.assign(entry, { staleAt, refreshAt });
  }
}

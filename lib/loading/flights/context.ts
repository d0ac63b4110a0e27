import type { BatchContext, CallContext, LoadContext, Wrapped, WriteOptions } from '../loader.js';
import type { Call, Flight } from './flight.js';

/** The reads of a cache, on behalf of the loader of `parent`. */
export interface NestedReads<K, V> {
  get(key: K, options: undefined, parent: Call<K, V>): Promise<V | undefined>;
  getMany(keys: Iterable<K>, options: undefined, parent: Call<K, V>): Promise<Map<K, V>>;
  wrap(
    key: K,
    load: Wrapped<K, V>,
    options: WriteOptions | undefined,
    parent: Call<K, V>,
  ): Promise<V | undefined>;
}

/** A loader's view of its call. Getters leave unmade whatever the loader does not ask for. */
export class Context<K, V> implements LoadContext<K, V> {
  declare readonly previous: V | undefined;
  declare ttl: number | undefined;
  declare tags: readonly string[] | undefined;
  readonly #call: Call<K, V>;
  readonly #cache: NestedReads<K, V>;

  constructor(call: Call<K, V>, cache: NestedReads<K, V>, previous?: V, defaults?: WriteOptions) {
    this.ttl = defaults?.ttl;
    this.tags = defaults?.tags;
    this.previous = previous;
    this.#call = call;
    this.#cache = cache;
  }

  get signal(): AbortSignal {
    return this.#call.controller.signal;
  }

  get get(): CallContext<K, V>['get'] {
    return (key) => this.#cache.get(key, undefined, this.#call);
  }

  get getMany(): CallContext<K, V>['getMany'] {
    return (keys) => this.#cache.getMany(keys, undefined, this.#call);
  }

  get wrap(): CallContext<K, V>['wrap'] {
    return (key, load, options) => this.#cache.wrap(key, load, options, this.#call) as never;
  }
}

/** A batch loader's view of its call. Most never ask for the contexts of their keys. */
export class ContextOfBatch<K, V> extends Context<K, V> implements BatchContext<K, V> {
  readonly #flights: Flight<K, V>[];
  readonly #contextOf: (flight: Flight<K, V>) => Context<K, V>;
  #entries: BatchContext<K, V>['entries'] | undefined;

  constructor(
    flights: Flight<K, V>[],
    cache: NestedReads<K, V>,
    contextOf: (flight: Flight<K, V>) => Context<K, V>,
  ) {
    super(flights[0].call!, cache);
    this.#flights = flights;
    this.#contextOf = contextOf;
  }

  get entries(): BatchContext<K, V>['entries'] {
    return (this.#entries ??= new Map(
      this.#flights.map((flight) => [flight.key, this.#contextOf(flight)]),
    ));
  }
}

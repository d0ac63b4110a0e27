import type { CallContext, LoadContext } from '../loader.js';
import type { Call } from './flight.js';

/** The reads of a cache, on behalf of the loader of `parent`. */
export interface NestedReads<K, V> {
  get(key: K, options: undefined, parent: Call<K, V>): Promise<V | undefined>;
  getMany(keys: Iterable<K>, options: undefined, parent: Call<K, V>): Promise<Map<K, V>>;
}

/** A loader's view of its call. Getters leave unmade whatever the loader does not ask for. */
export class Context<K, V> implements LoadContext<K, V> {
  readonly previous: V | undefined;
  ttl: number | undefined;
  tags: readonly string[] | undefined;
  readonly #call: Call<K, V>;
  readonly #cache: NestedReads<K, V>;

  constructor(call: Call<K, V>, cache: NestedReads<K, V>, previous?: V) {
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
}

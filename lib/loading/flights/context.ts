import type { Call } from './call.js';
import type { LocalCache } from '../local-cache.js';
import type { WriteOptions } from '../options.js';

/** What a loader knows of one entry, and may choose for it by assigning `ttl` and `tags`. */
export interface EntryContext<V> extends WriteOptions {
  /** The value that is being refreshed, if the cache still holds one. */
  readonly previous: V | undefined;
}

/** What every loader is given. Its members may be destructured. */
export interface CallContext<K, V> {
  /** Aborts when the load times out, or when nobody waits for it any more. */
  readonly signal: AbortSignal;
  /** Reads another key of this cache, without deadlock under a concurrency limit. */
  readonly get: (key: K) => Promise<V | undefined>;
  /** Reads other keys of this cache, without deadlock under a concurrency limit. */
  readonly getMany: (keys: Iterable<K>) => Promise<Map<K, V>>;
}

/** The second argument of `load`. */
export interface LoadContext<K, V> extends CallContext<K, V>, EntryContext<V> {}

/** The second argument of `loadMany`. */
export interface BatchContext<K, V> extends CallContext<K, V> {
  /** The context of each key in the batch. */
  readonly entries: ReadonlyMap<K, EntryContext<V>>;
}

/** A loader's view of its call. Getters leave unmade whatever the loader does not ask for. */
export class Context<K, V> implements LoadContext<K, V> {
  readonly previous: V | undefined;
  ttl: number | undefined;
  tags: readonly string[] | undefined;
  readonly #call: Call<K, V>;
  readonly #cache: LocalCache<K, V>;

  constructor(call: Call<K, V>, cache: LocalCache<K, V>, previous?: V) {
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

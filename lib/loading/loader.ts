// What a loader is given, and what it may say about its entry.

/** A value, or a promise of one. */
export type Awaitable<T> = T | PromiseLike<T>;

/** Options for one entry. */
export interface WriteOptions {
  /** How long the value stays fresh, in place of the cache's `ttl`. 0 or less stores nothing. */
  ttl?: number;
  /** Names by which `deleteTag` finds the entry. */
  tags?: readonly string[];
}

/**
 * Stands for the type of `previous` while that type is being inferred from the same loader. The
 * loader may return it or cast it. To read it as it is, give the type of the values.
 */
export interface Previous {
  readonly 'Give the type of the values to read previous'?: never;
}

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
  /** Wraps another key of this cache, without deadlock under a concurrency limit. */
  readonly wrap: <Result extends V | undefined>(
    key: K,
    load: (context: LoadContext<K, V>) => Awaitable<Result>,
    options?: WriteOptions,
  ) => Promise<Result>;
}

/** The second argument of `load`. */
export interface LoadContext<K, V, Held = V> extends CallContext<K, V>, EntryContext<Held> {}

/** The second argument of `loadMany`. */
export interface BatchContext<K, V, Held = V> extends CallContext<K, V> {
  /** The context of each key in the batch. */
  readonly entries: ReadonlyMap<K, EntryContext<Held>>;
}

/** The function that was given to `wrap`. */
export type Wrapped<K, V> = (context: LoadContext<K, V>) => Awaitable<V | undefined>;

/** What `wrap` brings in place of the cache's loader and its defaults. */
export interface Source<K, V> extends WriteOptions {
  readonly load: Wrapped<K, V>;
}

/** Follows what happens to a cache. */
export interface Observer<K> {
  /** The key is being read, and the guard has not ruled it out. */
  read?(key: K): void;
  /** The key's entry was stored, deleted or marked stale. */
  changed?(key: K): void;
  /** Every entry was deleted. */
  cleared?(): void;
  /** The cache is closing, and background work must end. */
  closed(): void;
}

/** Adds an observer to a cache, until the returned function is called. */
export function observe<K>(cache: { observers: Observer<K>[] }, observer: Observer<K>): () => void {
  cache.observers = [...cache.observers, observer];
  return () => (cache.observers = cache.observers.filter((other) => other !== observer));
}

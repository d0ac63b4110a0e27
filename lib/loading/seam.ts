import { INTERNALS } from '../core/internals.js';
import { check } from '../core/options.js';
import type { AnyLoadingCache } from './loading-cache.js';
import type { LocalCache } from './local-cache.js';
import type { WriteOptions } from './options.js';

export { INTERNALS };

// Features that run beside a cache, such as `keepFresh`, are functions of it and not its methods,
// so that a bundle holds only those that it uses. They find its `LocalCache` under `INTERNALS`.

/** The inside of a cache that a user has passed in. A plain `Cache` is the likely mistake. */
export function localOf<K, V>(cache: AnyLoadingCache<K, V>): LocalCache<K, V> {
  check('cache', cache, ['a LoadingCache', () => cache?.[INTERNALS]?.flights !== undefined]);
  return cache[INTERNALS];
}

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

/** Adds an observer, until the returned function is called. */
export function observe<K, V>(cache: LocalCache<K, V>, observer: Observer<K>): () => void {
  cache.observers = [...cache.observers, observer];
  return () => (cache.observers = cache.observers.filter((other) => other !== observer));
}

/** A cache's writes, once their arguments are checked. What they give goes to the caller. */
export interface Writes<K, V> {
  set(key: K, value: V, options: WriteOptions): unknown;
  delete(key: K): unknown;
  markStale(key: K): unknown;
  deleteTag(tag: string): unknown;
  clear(): unknown;
}

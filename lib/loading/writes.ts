import type { WriteOptions } from './loader.js';

/** A cache's writes, once their arguments are checked. What they give goes to the caller. */
export interface Writes<K, V> {
  set(key: K, value: V, options: WriteOptions): unknown;
  delete(key: K): unknown;
  markStale(key: K): unknown;
  deleteTag(tag: string): unknown;
  clear(): unknown;
}

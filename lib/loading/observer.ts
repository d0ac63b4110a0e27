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

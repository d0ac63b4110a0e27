/** Follows a cache's traffic, as a `SizeAdvisor` does. It is told mid-operation, so it changes nothing. */
export interface Watcher<K> {
  /** A read has found the entry in `slot`. */
  hit(slot: number): void;
  /** A read has just failed to find `key`. */
  miss(key: K): void;
  /** The entry in `slot` has been stored, with its lifetime. */
  wrote(slot: number): void;
  /** `key` is to be deleted, and has just been looked for. Its `slot` is -1 if it is absent. */
  deleting(key: K, slot: number): void;
  cleared(): void;
  /** A hash by which to know any value again. */
  fingerprint(value: unknown): number;
}

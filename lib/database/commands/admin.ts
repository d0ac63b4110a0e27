import { KeyloftError } from '../../core/error.js';
import type { Key } from '../../engine/arguments.js';
import { Commands, type Mode } from '../../engine/family.js';
import type { DatabaseStats } from '../../engine/host.js';
import type { DatabaseSettings } from '../../engine/options.js';
import type { Store } from '../../engine/store.js';

/** Commands on the database as a whole, and on its memory. */
export class AdminCommands<M extends Mode> extends Commands<M> {
  /** The number of keys. Expired keys are never counted. */
  dbsize(): number {
    this.store.purge();
    return this.store.keyspace.size;
  }

  /** Deletes every key. */
  flushdb(): void {
    this.store.flush();
  }

  /** Deletes every key, stops the timers, rejects blocked commands and ends all subscriptions. */
  close(): void {
    const { store } = this;
    store.audience.waiters?.rejectAll(new KeyloftError('CLOSED the database has been closed'));
    for (const end of store.engine.onClose) end();
    store.flush();
  }

  /** The bytes that `key` counts toward `maxMemory`, or `null` if it is missing. */
  memoryUsage(key: Key): number | null {
    const slot = this.store.find(key);
    return slot < 0 ? null : this.store.keyspace.memoryAt(slot);
  }

  /** Protects `key` from eviction until it is unpinned or removed. Says whether the key exists. */
  pin(key: Key): boolean {
    return setPinned(this.store, key, true);
  }

  /** Lets `key` be evicted again. Says whether the key exists. */
  unpin(key: Key): boolean {
    return setPinned(this.store, key, false);
  }

  /** Changes bounds, the policy or other settings. The next command finds the data within them. */
  configure(settings: DatabaseSettings): void {
    this.store.engine.configure(settings);
  }

  /** Hits, misses, evictions and expirations so far, and the present size and memory. */
  stats(): DatabaseStats {
    return this.store.engine.stats();
  }

  /** Sets the counts in `stats` back to zero. */
  resetStats(): void {
    this.store.engine.resetStats();
  }
}

function setPinned(store: Store, key: Key, pinned: boolean): boolean {
  const slot = store.find(key);
  if (slot >= 0) store.keyspace.setPinned(slot, pinned);
  return slot >= 0;
}

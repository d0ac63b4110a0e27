import { DeferredCalls } from '../core/deferred-calls.js';
import { outOfMemory } from '../core/error.js';
import { Keyspace, type KeyspaceOwner, type RemovalReason } from '../core/keyspace.js';
import { check, nonNegativeNumber } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import { compactCopy, compactKey } from '../encoding/compact-text.js';
import { HeapGuard } from './heap-guard.js';
import type { CacheSettings } from './options.js';
import { whenFulfilled } from './promises.js';
import { evictAround, victimIfFull, victimToFit } from './room.js';
import { Scale } from './scale.js';
import { bytesBehind, type Share, Shares } from './shares.js';
import type { Watcher } from './watcher.js';

type Listener<K, V> = NonNullable<CacheSettings<K, V>['onRemove']>;

/** Stores a cache's entries within its bounds, deletes them, and reports those that leave. */
export class Writer<K, V> {
  declare readonly keyspace: Keyspace<K, V>;
  readonly scale: Scale = new Scale();
  readonly guard = new HeapGuard<K, V>();
  /** The calls of the listener that are due. Exists only if there is one. */
  events: DeferredCalls | undefined;
  /** Exists once entries have been found to hold something in common. */
  shares: Shares<K> | undefined;
  watcher: Watcher<K> | undefined;
  /** How many entries have been deleted or cleared. */
  deletions = 0;
  /** How many values another has taken the place of. */
  replacements = 0;
  /** The bytes that the cache's own columns add to each entry. */
  columnBytes = 0;

  declare private readonly settings: Settings;
  declare private readonly owner: KeyspaceOwner<K, V>;
  declare private readonly customSizeOf: CacheSettings<K, V>['sizeOf'];
  private listener: Listener<K, V> | undefined;

  constructor(settings: Settings, sizeOf: CacheSettings<K, V>['sizeOf']) {
    this.settings = settings;
    this.customSizeOf = sizeOf;
    this.scale.limit = settings.maxMemory;
    this.owner = {
      weigh: (key, value) => this.weighLate(key, value),
      removed: undefined,
      settled: () => this.events?.flush(),
    };
    this.keyspace = new Keyspace(settings, this.owner);
  }

  /** From now on, reports each entry that leaves. */
  listen(listener: Listener<K, V>): void {
    this.listener = listener;
    this.events ??= new DeferredCalls(this.settings.onError);
    if (!this.shares) this.owner.removed = this.report.bind(this);
  }

  /**
   * Stores an entry, and returns its slot. It minds only `maxEntries`, unless it is given the `victim`
   * and `bytes` of a new entry for which room has been made.
   * @flatten
   */
  store(key: K, value: V, now: number, victim?: number, bytes?: number): number {
    const { keyspace } = this;
    if (victim === undefined) {
      const slot = this.findForWrite(key, now);
      if (slot >= 0) return this.overwrite(slot, value);
      victim = victimIfFull(keyspace);
    }
    if (victim < 0) return keyspace.insert(key, value, victim, bytes);
    return keyspace.replace(victim, key, value, bytes);
  }

  /** The same within `maxMemory`. It returns -1 if the entry is too large to keep. @flatten */
  storeWithinMemory(key: K, value: V, now: number, isStored?: boolean): number {
    const { keyspace, scale } = this;
    const bytes = this.weigh(key, value);
    const shares = scale.takeShares();
    const memory = keyspace.memoryFor(bytes);
    if (memory + (shares === undefined ? 0 : bytesBehind(shares)) > this.settings.maxMemory)
      return this.refuseOversized(key, value);
    let slot = this.findForWrite(key, now);
    const before = this.shares?.heldBy(key);
    let victim = -1;
    // Held first, so that room is made for them too, and no eviction lets them go.
    if (shares !== before) this.hold(key, shares);
    try {
      if (slot >= 0) slot = evictAround(keyspace, slot, memory);
      // It expired while room was being made, and must not come back without its deadline.
      if (slot < 0 && isStored) return -1;
      if (slot < 0) victim = victimToFit(keyspace, memory);
    } catch (error) {
      this.hold(key, keyspace.find(key, -Infinity) < 0 ? undefined : before);
      throw error;
    }
    if (isStored) keyspace.reweigh(slot, bytes);
    else if (slot >= 0) this.overwrite(slot, compactCopy(value), bytes);
    else {
      const kept = scale.copiesKeys ? compactKey(key) : key;
      slot = this.store(kept, compactCopy(value), now, victim, bytes);
    }
    // The key's old entry may have expired meanwhile, and taken them with it.
    if (shares !== undefined) this.hold(keyspace.keyAt(slot), shares);
    return slot;
  }

  /** Removes `key`, and says whether it was present. */
  delete(key: K): boolean {
    const slot = this.keyspace.find(key);
    this.watcher?.deleting(key, slot);
    if (slot >= 0) {
      this.deletions++;
      this.keyspace.remove(slot, 'deleted');
    }
    this.events?.flush();
    return slot >= 0;
  }

  /** Removes `key` if it still has this very value. */
  deleteIfHeld(key: K, value: V): void {
    if (this.holds(key, value)) this.delete(key);
  }

  clear(): void {
    const { keyspace } = this;
    keyspace.purge();
    this.deletions += keyspace.size;
    for (let slot = 0; this.events && slot < keyspace.size; slot++) {
      this.report(keyspace.keyAt(slot), keyspace.valueAt(slot), 'deleted');
    }
    this.watcher?.cleared();
    keyspace.clear();
    this.shares?.clear();
    this.events?.flush();
  }

  /** Makes room for a value whose promise has been fulfilled, or else removes it. */
  weighAgain(key: K, value: V): void {
    if (!this.holds(key, value)) return;
    try {
      this.storeWithinMemory(key, value, -Infinity, true);
    } catch (error) {
      this.delete(key);
      this.settings.onError(error);
    }
    this.events?.flush();
  }

  /** @inline */
  private findForWrite(key: K, now: number): number {
    if (--this.guard.countdown === 0) this.guard.check(this.keyspace, key);
    return this.keyspace.findForWrite(key, now);
  }

  /** Whether `key` still has this very value, even if it has expired. */
  private holds(key: K, value: V): boolean {
    const slot = this.keyspace.find(key, -Infinity);
    return slot >= 0 && this.keyspace.valueAt(slot) === value;
  }

  private refuseOversized(key: K, value: V): number {
    const { keyspace } = this;
    const slot = keyspace.find(key);
    // A value that has outgrown the cache and is stored again must be reported only once.
    const isHeld = slot >= 0 && Object.is(keyspace.valueAt(slot), value);
    if (slot >= 0) keyspace.remove(slot, isHeld ? 'evicted' : 'replaced');
    if (slot >= 0 && !isHeld) this.replacements++;
    if (this.settings.policy === 'noeviction') throw outOfMemory();
    if (!isHeld) {
      keyspace.evictions++;
      this.report(key, value, 'evicted');
    }
    return -1;
  }

  private overwrite(slot: number, value: V, bytes?: number): number {
    const { keyspace } = this;
    const old = keyspace.valueAt(slot);
    if (old !== value) this.replacements++;
    if (this.events && !Object.is(old, value)) this.report(keyspace.keyAt(slot), old, 'replaced');
    keyspace.touch(slot);
    keyspace.setValue(slot, value, bytes);
    return slot;
  }

  /** The bytes of an entry, apart from the shares that it leaves with the scale. */
  private weigh(key: K, value: V): number {
    const { scale, customSizeOf } = this;
    scale.takeShares();
    scale.isRewrite = this.shares?.heldBy(key) !== undefined;
    const bytes = customSizeOf === undefined ? scale.sizeOf(value) : customSizeOf(value, key);
    if (!nonNegativeNumber[1](bytes)) check("sizeOf's result", bytes, nonNegativeNumber);
    const keyBytes = scale.sizeOfKey(key);
    if (scale.promises.length > 0) this.watch(key, value, scale.promises.splice(0));
    return Math.ceil(bytes + keyBytes) + this.columnBytes;
  }

  /** Weighs an entry that is stored already, or that someone is only thinking of storing. */
  private weighLate(key: K, value: V): number {
    const bytes = this.weigh(key, value);
    const shares = this.scale.takeShares();
    if (this.keyspace.find(key, -Infinity) >= 0) this.hold(key, shares);
    return bytes;
  }

  private watch(key: K, value: V, promises: Promise<unknown>[]): void {
    whenFulfilled(
      promises,
      () => this.holds(key, value),
      () => this.weighAgain(key, value),
    );
  }

  private hold(key: K, shares?: readonly Share[]): void {
    if (this.shares === undefined) {
      if (shares === undefined) return;
      this.shares = new Shares();
      this.owner.removed = (leaving, value, reason) => {
        this.hold(leaving);
        this.report(leaving, value, reason);
      };
    }
    this.shares.hold(key, shares);
    this.keyspace.sharedMemory = this.shares.bytes;
  }

  /** Has the listener told of an entry that has left, once `events` are flushed. */
  private report(key: K, value: V, reason: RemovalReason): void {
    this.events?.defer(this.listener!, key, value, reason);
  }
}

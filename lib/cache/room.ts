// How a cache makes room before a write, so that it never exceeds its bounds and a write that can't
// fit changes nothing. (A database, like Redis, checks after the fact: see database/budget.ts.)
import { outOfMemory } from '../core/error.js';
import { overheadOf, TRAITS } from '../core/eviction/policies.js';
import type { Keyspace } from '../core/keyspace.js';
import type { Settings } from '../core/settings.js';
import { bytesBehind, type Share } from './shares.js';

/** The quick form of `victimToFit`, for a cache with no `maxMemory`. @inline */
export function victimIfFull<K, V>(keyspace: Keyspace<K, V>): number {
  if (keyspace.size < keyspace.settings.maxEntries) return -1;
  const victim = keyspace.victim();
  return victim >= 0 ? victim : victimToFit(keyspace, 0);
}

/**
 * Makes room for a new entry of `memory` bytes, short of the last eviction. It returns that victim,
 * for the entry to take over, or -1 if none is needed.
 */
export function victimToFit<K, V>(keyspace: Keyspace<K, V>, memory: number): number {
  if (fits(keyspace, 1, memory, -1)) return -1;
  if (keyspace.evictableCount === 0 || !couldFit(keyspace, memory, -1)) {
    keyspace.purge();
    if (!couldFit(keyspace, memory, -1)) throw outOfMemory();
    if (fits(keyspace, 1, memory, -1)) return -1;
  }
  for (;;) {
    const victim = keyspace.victim();
    if (fits(keyspace, 1, memory, victim)) return victim;
    if (victim < 0) throw outOfMemory();
    keyspace.remove(victim, 'evicted');
  }
}

/** Makes room for the entry in `slot` to grow to `memory` bytes. Returns its slot now, or -1. */
export function evictAround<K, V>(keyspace: Keyspace<K, V>, slot: number, memory: number): number {
  if (fits(keyspace, 1, memory, slot)) return slot;
  if (keyspace.evictableCount === 0 || !couldFit(keyspace, memory, slot)) {
    const key = keyspace.keyAt(slot);
    keyspace.purge();
    slot = keyspace.find(key);
    if (!couldFit(keyspace, memory, slot)) throw outOfMemory();
    if (slot < 0) return slot;
  }
  const wasPinned = keyspace.isPinned(slot);
  keyspace.touch(slot);
  while (!fits(keyspace, 1, memory, slot)) {
    const victim = keyspace.victim();
    if (victim < 0) {
      keyspace.setPinned(slot, wasPinned);
      throw outOfMemory();
    }
    // A pin costs the entry its place in line, so it gets one only when its turn has come.
    if (victim === slot) keyspace.setPinned(slot, true);
    else keyspace.remove(victim, 'evicted');
    // The last entry moves into the victim's slot.
    if (slot === keyspace.size) slot = victim;
  }
  keyspace.setPinned(slot, wasPinned);
  return slot;
}

/** Throws an `OOM` error if the entries that `next`'s policy may not evict exceed its bounds. */
export function checkRoomUnder<K, V>(
  keyspace: Keyspace<K, V>,
  next: Pick<Settings, 'maxEntries' | 'maxMemory' | 'policy'>,
  sharesOf: (key: K) => readonly Share[] | undefined,
): void {
  let { maxEntries, maxMemory } = next;
  const added = overheadOf(TRAITS[next.policy]) - overheadOf(keyspace.settings.traits);
  // Asking for `memory` weighs every entry, so if `sizeOf` throws, it does so before any change.
  const weighs = maxMemory < Infinity && keyspace.memory > 0;
  const shares: Share[] = [];
  const { scope } = TRAITS[next.policy];
  for (let slot = 0; slot < keyspace.size; slot++) {
    if (keyspace.isEvictable(slot, scope)) continue;
    for (const share of sharesOf(keyspace.keyAt(slot)) ?? []) shares.push(share);
    if (weighs) maxMemory -= keyspace.memoryAt(slot) + added;
    if (--maxEntries < 0 || maxMemory < 0) throw outOfMemory();
  }
  if (bytesBehind(shares) > maxMemory) throw outOfMemory();
}

/** Evicts until the bounds hold, which `checkRoomUnder` must have shown to be possible. */
export function evictToFit<K, V>(keyspace: Keyspace<K, V>): void {
  while (!fits(keyspace, 0, 0, -1)) keyspace.remove(keyspace.victim(), 'evicted');
}

/** Whether there is room for `entries` and `memory` more, once the entry in `leaving` has gone. */
function fits<K, V>(
  keyspace: Keyspace<K, V>,
  entries: number,
  memory: number,
  leaving: number,
): boolean {
  const { maxEntries, maxMemory } = keyspace.settings;
  if (keyspace.size + entries - (leaving >= 0 ? 1 : 0) > maxEntries) return false;
  if (maxMemory === Infinity) return true;
  return keyspace.memory + memory - (leaving >= 0 ? keyspace.memoryAt(leaving) : 0) <= maxMemory;
}

/**
 * Whether an entry would fit, in place of that in `leaving`, if all that may be were evicted. It
 * hopes that they would take the shared memory with them, so eviction can still run out of victims.
 */
function couldFit<K, V>(keyspace: Keyspace<K, V>, memory: number, leaving: number): boolean {
  // No caller brings an entry that is too large for an empty cache.
  if (keyspace.evictableCount === keyspace.size) return true;
  return fits(
    keyspace,
    1 - keyspace.evictableCount,
    keyspace.settings.maxMemory < Infinity
      ? memory - keyspace.evictableMemory - keyspace.sharedMemory
      : 0,
    leaving >= 0 && keyspace.isEvictable(leaving) ? -1 : leaving,
  );
}

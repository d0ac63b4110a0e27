import type { Keyspace } from '../core/keyspace.js';
import type { Settings } from '../core/settings.js';
import type { Stored } from './stored.js';

/** What the data may come to. A server's overhead can leave it less than no memory. */
export type Bounds = Pick<Settings, 'maxEntries' | 'maxMemory'>;

/** A database, as far as its share of the budget goes. */
export interface Tenant {
  readonly keyspace: Keyspace<string, Stored>;
  readonly memory: number;
  purge(): void;
}

/** Evicts from `tenants` until together they are within the bounds, and says whether they are. */
export function makeRoom(tenants: readonly Tenant[], bounds: Bounds): boolean {
  while (!fits(tenants, bounds)) {
    if (evictOne(tenants, bounds)) continue;
    // Expired keys that no cycle has reached yet are no reason to refuse a write.
    for (const tenant of tenants) tenant.purge();
    return fits(tenants, bounds);
  }
  return true;
}

/** Whether `tenants` together are within the bounds. */
export function fits(tenants: readonly Tenant[], { maxEntries, maxMemory }: Bounds): boolean {
  let entries = 0;
  let memory = 0;
  for (let i = 0; i < tenants.length; i++) {
    entries += tenants[i].keyspace.size;
    if (maxMemory < Infinity) memory += tenants[i].memory;
  }
  return entries <= maxEntries && memory <= maxMemory;
}

/** Each database offers a victim, and the most deserving of those goes. */
function evictOne(tenants: readonly Tenant[], { maxMemory }: Bounds): boolean {
  let owner: Tenant['keyspace'] | undefined;
  let victim = -1;
  let immovable = 0;
  for (let i = 0; i < tenants.length; i++) {
    const { keyspace } = tenants[i];
    if (maxMemory < Infinity) immovable += keyspace.memory - keyspace.evictableMemory;
    const slot = keyspace.victim();
    if (slot < 0) continue;
    if (!owner || evictionScore(keyspace, slot) > evictionScore(owner, victim)) {
      owner = keyspace;
      victim = slot;
    }
  }
  if (!owner) return false;
  // When what can't be evicted is too much by itself, keys that would fit are not lost in vain.
  if (immovable > maxMemory && owner.memoryAt(victim) <= maxMemory) return false;
  owner.remove(victim, owner.isExpired(victim) ? 'expired' : 'evicted');
  return true;
}

/** How much a victim deserves eviction, beside those of keyspaces with the same settings. */
function evictionScore(keyspace: Tenant['keyspace'], slot: number): number {
  const { maxMemory, traits } = keyspace.settings;
  if (maxMemory < Infinity && keyspace.memoryAt(slot) > maxMemory) return Infinity;
  return traits.score?.(keyspace)(slot) ?? keyspace.usage.age(slot);
}

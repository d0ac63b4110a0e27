import type { KeyIndex } from '../key-index.js';
import type { EvictionPolicy } from '../settings.js';
import { AdaptivePolicy } from './adaptive.js';
import { FifoPolicy } from './fifo.js';
import type { Entries, Policy, Score } from './policy.js';
import { SampledPolicy } from './sampled.js';

/** The policy that the settings name, with no candidates yet. */
export function createPolicy(entries: Entries, index: KeyIndex<unknown>): Policy {
  const { policy } = entries.settings;
  if (policy === 'allkeys-adaptive') return new AdaptivePolicy(entries, index);
  if (policy === 'allkeys-fifo') return new FifoPolicy();
  return new SampledPolicy(entries, scoreFor(entries));
}

/** Which entries a policy may evict, pins aside. */
export type Scope = 'all' | 'expiring' | 'none';

export function scopeOf(policy: EvictionPolicy): Scope {
  return policy === 'noeviction' ? 'none' : policy.startsWith('allkeys') ? 'all' : 'expiring';
}

/** The bytes for each entry in a policy's own columns and in those of `Usage`. */
export function overheadOf(policy: EvictionPolicy, tracksIdleTime = false): number {
  const usage = tracksIdleTime || policy.endsWith('lfu') ? 14 : 4;
  return usage + (policy === 'allkeys-adaptive' ? 24 : policy === 'allkeys-fifo' ? 13 : 0);
}

/** How the policy that the settings name compares entries, if not by their age. */
export function scoreFor(entries: Entries): Score | undefined {
  const { settings, usage } = entries;
  if (settings.policy.endsWith('random')) return settings.random;
  if (settings.policy.endsWith('ttl')) return (slot) => -entries.deadlineAt(slot);
  if (!settings.policy.endsWith('lfu')) return undefined;
  // Asking the clock for each sample would take most of the time. An age only breaks ties.
  return (slot) => usage.age(slot) - usage.frequency(slot, settings.accessedAt) * 2 ** 30;
}

import type { KeyIndex } from '../keys/key-index.js';
import { AdaptivePolicy } from './adaptive/policy.js';
import { FifoPolicy } from './fifo.js';
import type { Entries, Policy, Score } from './policy.js';
import { SampledPolicy } from './sampled.js';

/** The name of every eviction policy. */
export const POLICIES = [
  'noeviction',
  'allkeys-lru',
  'allkeys-lfu',
  'allkeys-random',
  'allkeys-fifo',
  'allkeys-adaptive',
  'volatile-lru',
  'volatile-lfu',
  'volatile-random',
  'volatile-ttl',
] as const;

/** How to choose what to evict. The `volatile-` policies evict only entries that have a TTL. */
export type EvictionPolicy = (typeof POLICIES)[number];

/** Which entries a policy may evict, pins aside. */
export type Scope = 'all' | 'expiring' | 'none';

/** Everything that the rest of the code needs to know about a policy. */
export interface PolicyTraits {
  readonly scope: Scope;
  /** Whether it needs each entry's LFU counter. */
  readonly countsFrequency: boolean;
  /** Whether it needs a cell beside each entry's stamp. */
  readonly hasMarks: boolean;
  /** The bytes for each entry in its own columns. */
  readonly bytes: number;
  /** How it compares entries, if not by their age. */
  readonly score: ((entries: Entries) => Score) | undefined;
  /** Makes the policy, with no candidates yet. */
  create(entries: Entries, index: KeyIndex<unknown, unknown>): Policy;
}

/** The policies that a bundle carries. */
export type PolicyTable = Partial<Record<EvictionPolicy, PolicyTraits>>;

const atRandom = ({ settings }: Entries): Score => settings.random;

const bySoonestDeadline =
  (entries: Entries): Score =>
  (slot) =>
    -entries.deadlineAt(slot);

/** Asking the clock for each sample would take most of the time. An age only breaks ties. */
const byFrequency =
  ({ usage, settings }: Entries): Score =>
  (slot) =>
    usage.age(slot) - usage.frequency(slot, settings.accessedAt) * 2 ** 30;

function sampled(scope: Scope, score?: PolicyTraits['score']): PolicyTraits {
  const create = (entries: Entries): Policy => new SampledPolicy(entries, score?.(entries));
  return {
    scope,
    countsFrequency: score === byFrequency,
    hasMarks: false,
    bytes: 0,
    score,
    create,
  };
}

function custom(bytes: number, hasMarks: boolean, create: PolicyTraits['create']): PolicyTraits {
  return { scope: 'all', countsFrequency: false, hasMarks, bytes, score: undefined, create };
}

/** The policies that take little code, and so are in every bundle. */
export const SIMPLE_TRAITS: Record<Exclude<EvictionPolicy, 'allkeys-adaptive'>, PolicyTraits> = {
  noeviction: /* @__PURE__ */ sampled('none'),
  'allkeys-lru': /* @__PURE__ */ sampled('all'),
  'allkeys-lfu': /* @__PURE__ */ sampled('all', byFrequency),
  'allkeys-random': /* @__PURE__ */ sampled('all', atRandom),
  'allkeys-fifo': /* @__PURE__ */ custom(13, false, () => new FifoPolicy()),
  'volatile-lru': /* @__PURE__ */ sampled('expiring'),
  'volatile-lfu': /* @__PURE__ */ sampled('expiring', byFrequency),
  'volatile-random': /* @__PURE__ */ sampled('expiring', atRandom),
  'volatile-ttl': /* @__PURE__ */ sampled('expiring', bySoonestDeadline),
};

/** Every eviction policy. */
export const TRAITS: Record<EvictionPolicy, PolicyTraits> = {
  ...SIMPLE_TRAITS,
  'allkeys-adaptive': /* @__PURE__ */ custom(
    20,
    true,
    (entries, index) => new AdaptivePolicy(entries, index),
  ),
};

/** The bytes for each entry in a policy's own columns and in those of `Usage`. */
export function overheadOf(
  { countsFrequency, bytes }: PolicyTraits,
  tracksIdleTime = false,
): number {
  return bytes + (tracksIdleTime || countsFrequency ? 14 : 4);
}

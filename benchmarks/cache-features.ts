// Each feature, policy and kind of key that the headline suite leaves out, beside lru-cache set up
// to do the same. Arguments choose capacities: `cache-features 10000`.
import { Cache, type CacheSettings } from 'keyloft';
import { LRUCache } from 'lru-cache';
import { timeGetOrInsert } from './cache/race.js';
import { type Key, keyFor, type Workload } from './cache/workloads.js';
import { isolated } from './support/isolate.js';
import { printTable, times } from './support/report.js';

interface Case {
  keys?: Workload['keys'];
  value?: () => {};
  ours?: CacheSettings<Key, {}>;
  peer?: Partial<LRUCache.Options<Key, {}, unknown>>;
  /** Whether other caches run first, so that the code has seen every policy and kind of key. */
  crowded?: boolean;
  /** The most entries worth trying. */
  most?: number;
}

const ttl = 3_600_000;
const ignore = (): void => {};
const POLICIES = ['allkeys-lru', 'allkeys-lfu', 'allkeys-fifo', 'allkeys-random'] as const;
const ROOMY = 1e12;
const RECORD = {
  id: 7,
  name: 'Ada Lovelace',
  email: 'ada@example.org',
  roles: ['admin', 'author'],
};
const PAGE = 'x'.repeat(10_000);
const PAGE_BYTES = Buffer.from(PAGE);
const WEIGHED_TEXT: Case = {
  ours: { maxMemory: ROOMY },
  peer: { maxSize: ROOMY, sizeCalculation: (value) => (value as string).length },
  most: 10_000,
};

const CASES: Record<string, Case> = {
  UUIDs: {},
  'Non-ASCII keys': { keys: 'non-ASCII' },
  'URLs that differ throughout': { keys: 'varied URL' },
  '1 kB keys': { keys: '1 kB', most: 10_000 },
  'Object keys': { keys: 'object' },
  'A TTL': { ours: { ttl }, peer: { ttl, ttlResolution: 0 } },
  'A sliding TTL': {
    ours: { ttl, sliding: true },
    peer: { ttl, ttlResolution: 0, updateAgeOnGet: true },
  },
  onRemove: { ours: { onRemove: ignore }, peer: { disposeAfter: ignore } },
  'maxMemory with sizeOf': {
    ours: { maxMemory: ROOMY, sizeOf: () => 100 },
    peer: { maxSize: ROOMY, sizeCalculation: () => 100 },
  },
  'maxMemory, a record estimated or measured as JSON': {
    value: () => RECORD,
    ours: { maxMemory: ROOMY },
    peer: { maxSize: ROOMY, sizeCalculation: (value) => JSON.stringify(value).length },
  },
  'maxMemory, 10 kB strings': { ...WEIGHED_TEXT, value: () => PAGE },
  'maxMemory, 10 kB strings that are each decoded from bytes': {
    ...WEIGHED_TEXT,
    value: () => PAGE_BYTES.toString(),
  },
  ...Object.fromEntries(POLICIES.map((policy) => [policy, { ours: { policy } }])),
  'Beside caches of every other kind': { crowded: true },
};

interface Job {
  name: string;
  capacity: number;
  isOurs: boolean;
}

function create(
  { ours, peer }: Case,
  { capacity, isOurs }: Job,
): Cache<Key, {}> | LRUCache<Key, {}> {
  return isOurs
    ? new Cache({ maxEntries: capacity, ...ours })
    : new LRUCache({ max: capacity, ...peer });
}

function runEveryCase(job: Job): void {
  for (const other of Object.values(CASES)) {
    const cache = create(other, { ...job, capacity: 100 });
    const keys = Array.from({ length: 300 }, (_, id) => keyFor(id, other.keys ?? 'integer'));
    for (let turn = 0; turn < 10_000; turn++) {
      const key = keys[(turn * turn) % 293];
      if (cache.get(key) === undefined) cache.set(key, other.value?.() ?? turn);
    }
  }
}

const run = await isolated((job: Job) => {
  const chosen = CASES[job.name];
  if (chosen.crowded) runEveryCase(job);
  const workload = { ...job, keys: chosen.keys ?? 'uuid', pattern: 'zipf' } as const;
  return timeGetOrInsert(create(chosen, job), workload, chosen.value);
});

const capacities = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 1e4, 1e6];
const plainPeer = new Map<number, number>();

function cell(name: string, capacity: number): string {
  if (capacity > (CASES[name].most ?? Infinity)) return '';
  // lru-cache has one policy, so the first case stands for it beside each of ours.
  const peer = name.startsWith('allkeys')
    ? plainPeer.get(capacity)!
    : run({ name, capacity, isOurs: false });
  if (!plainPeer.has(capacity)) plainPeer.set(capacity, peer);
  const ours = run({ name, capacity, isOurs: true });
  return `${ours.toFixed(0)} (${times(peer / ours)})`;
}

printTable(
  'Nanoseconds for one get-or-insert, and speed against lru-cache',
  ['Case', ...capacities.map((capacity) => `${capacity.toLocaleString('en-US')} entries`)],
  Object.keys(CASES).map((name) => [name, ...capacities.map((capacity) => cell(name, capacity))]),
);

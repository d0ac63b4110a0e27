// What Redis's semantics cost: `Database.get` and `set` beside `Cache`, on the same keyspace core.

import { Cache, Database } from 'keyloft';
import { requestsFor } from './cache/workloads.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const BATCH = 2 ** 14;
const TTL = 3_600_000;
const VALUE = 'a value of a common size';

interface Contestant {
  get(key: string): unknown;
  set(key: string, value: string, options?: object): unknown;
}

/** Each makes one operation. `lifetime` is the contestant's way to ask for a TTL. */
const works = {
  get: (store) => (key) => store.get(key),
  set: (store) => (key) => store.set(key, VALUE),
  'get, with a TTL': (store) => (key) => store.get(key),
  'set, with a TTL': (store, lifetime) => (key) => store.set(key, VALUE, lifetime),
  'get or set, evicting': (store) => (key) => store.get(key) ?? store.set(key, VALUE),
} satisfies Record<string, (store: Contestant, lifetime?: object) => (key: string) => unknown>;

interface Job {
  contestant: 'Cache' | 'Database';
  work: keyof typeof works;
  capacity: number;
}

const run = await isolated(({ contestant, work, capacity }: Job) => {
  const pattern = work.endsWith('evicting') ? 'zipf' : 'hits';
  const keys = requestsFor({ capacity, keys: 'short', pattern }) as string[];
  const options = { maxEntries: capacity, policy: 'allkeys-lru' } as const;
  const isCache = contestant === 'Cache';
  const store: Contestant = isCache ? new Cache<string, string>(options) : new Database(options);
  const lifetime = work.endsWith('TTL') ? { [isCache ? 'ttl' : 'px']: TTL } : undefined;
  for (const key of keys.slice(0, 16 * capacity)) store.set(key, VALUE, lifetime);

  const operate = works[work](store, lifetime);
  let next = 0;
  return nanosPerOperation(BATCH, () => {
    let found = 0;
    for (const end = next + BATCH; next < end; next++) if (operate(keys[next])) found++;
    next %= keys.length;
    return found;
  });
});

const rows = [1_000, 100_000].flatMap((capacity) =>
  (Object.keys(works) as Job['work'][]).map((work) => {
    const cache = run({ contestant: 'Cache', work, capacity });
    const database = run({ contestant: 'Database', work, capacity });
    return [work, capacity, cache, database, times(database / cache)];
  }),
);
printTable(
  'Database beside Cache (ns per operation)',
  ['Work', 'Keys', 'Cache', 'Database', 'Time taken'],
  rows,
);

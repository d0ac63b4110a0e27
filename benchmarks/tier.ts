// A LoadingCache with a Redis tier, against bentocache and cacheable with memory and Redis, on a
// real server on loopback (REDIS_SERVER). The peers' memory is set to neither copy nor serialise,
// where they can, which is their fastest. Only keyloft takes a lease on a miss.
import { createKeyv } from '@keyv/redis';
import { BentoCache, bentostore } from 'bentocache';
import { memoryDriver } from 'bentocache/drivers/memory';
import { redisBusDriver, redisDriver } from 'bentocache/drivers/redis';
import { Cacheable, KeyvCacheableMemory } from 'cacheable';
import { Redis } from 'ioredis';
import { LoadingCache } from 'keyloft';
import { redisTier } from 'keyloft/redis-tier';
import { Keyv } from 'keyv';
import { startRedis } from '../spec/support/redis-server.js';
import { requestsFor } from './cache/workloads.js';
import {
  coldKey,
  FIRST_REQUESTS,
  inTicks,
  printColdTable,
  timeFirstCalls,
} from './loading/cold.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const TTL = 600_000;
const ENTRIES = 1000;
const READS = 500;
const host = '127.0.0.1';

type Read = (key: string) => Promise<unknown>;

const contestants = {
  keyloft(load: Read, port: number): Read {
    const tier = redisTier(new Redis(port, host), { name: 'bench', deadline: 10_000 });
    const cache = new LoadingCache({ load, maxEntries: ENTRIES, ttl: TTL, tier });
    return (key) => cache.get(key);
  },
  bentocache(load: Read, port: number, promotes: boolean): Read {
    const connection = { host, port };
    const store = bentostore()
      // Unless it serialises, version 1.6 throws on reading an entry that came from Redis.
      .useL1Layer(memoryDriver({ maxItems: ENTRIES, serialize: promotes }))
      .useL2Layer(redisDriver({ connection }))
      .useBus(redisBusDriver({ connection }));
    const cache = new BentoCache({ default: 'store', stores: { store }, ttl: TTL });
    return (key) => cache.getOrSet({ key, factory: () => load(key) });
  },
  cacheable(load: Read, port: number): Read {
    const store = new KeyvCacheableMemory({ lruSize: ENTRIES, useClone: false });
    const primary = new Keyv({ store, useKeyPrefix: false });
    primary.serialize = primary.deserialize = undefined;
    const secondary = createKeyv(`redis://${host}:${port}`);
    const cache = new Cacheable({ primary, secondary, ttl: TTL });
    return (key) => cache.getOrSet(key, () => load(key));
  },
  'keyloft, no tier'(load: Read): Read {
    const cache = new LoadingCache({ load, maxEntries: ENTRIES, ttl: TTL });
    return (key) => cache.get(key);
  },
};

const requests = (pattern: 'hits' | 'zipf', capacity = ENTRIES): string[] =>
  requestsFor({ capacity, keys: 'short', pattern }) as string[];

/** Redis holds each workload's keys before it is timed, and with none every key is new. */
const workloads = {
  'Memory hits': () => requests('hits', ENTRIES / 2),
  // A cycle defeats LRU, but keyloft's policy keeps a twentieth of it in memory.
  'Redis hits': () => Array.from({ length: 20 * ENTRIES }, (_, n) => `user:${n}`),
  'Zipf 0.9, a tenth fits in memory': () => requests('zipf'),
  'Misses at both levels': () => undefined,
};

interface Job {
  contestant: keyof typeof contestants;
  workload: keyof typeof workloads;
  together: number;
  port: number;
  cold?: boolean;
}

const run = await isolated(async ({ contestant, workload, together, port, cold }: Job) => {
  const admin = new Redis(port, host);
  await admin.flushall();
  let loads = 0;
  const load: Read = async (key) => ({
    key,
    name: 'Ada Lovelace',
    email: 'ada@example.com',
    roles: ['admin', 'editor'],
    version: ++loads,
  });
  const read = contestants[contestant](load, port, /Redis|Zipf/.test(workload));
  if (cold) {
    const hits = workload === 'Memory hits';
    const calls = inTicks(together, (n) => read(`user:${coldKey(n, hits)}`));
    return {
      nanos: await timeFirstCalls(FIRST_REQUESTS, { hits, loads: () => loads }, calls),
      redisMicros: 0,
    };
  }
  const keys = workloads[workload]();
  const stored = [...new Set(keys)];
  for (let from = 0; from < stored.length; from += 250) {
    await Promise.all(stored.slice(from, from + 250).map(read));
  }

  const redisSeconds = async (): Promise<number> => {
    const spent = (await admin.info('cpu')).matchAll(/used_cpu_(?:sys|user):([\d.]+)/g);
    return [...spent].reduce((sum, [, seconds]) => sum + Number(seconds), 0);
  };
  const before = await redisSeconds();
  let reads = 0;
  const nextKey = keys ? () => keys[reads++ % keys.length] : () => `new:${reads++}`;
  const reader = async (): Promise<void> => {
    for (let done = 0; done < READS; done += together) await read(nextKey());
  };
  const batch = (): Promise<unknown> => Promise.all(Array.from({ length: together }, reader));
  const nanos = await nanosPerOperation(READS, batch, { time: 600, warmupTime: 400 });
  const expected = keys ? stored.length : reads;
  if (loads !== expected) throw new Error(`${contestant} made ${loads} loads, not ${expected}`);
  return { nanos: [nanos], redisMicros: (((await redisSeconds()) - before) * 1e6) / reads };
});

const server = await startRedis();
const { port } = server;
const names = ['keyloft', 'bentocache', 'cacheable'] as const;
const only = new RegExp(process.argv[2] ?? '');
const cells = (Object.keys(workloads) as Job['workload'][])
  .filter((workload) => only.test(workload))
  .flatMap((workload) =>
    (workload === 'Memory hits' ? [1] : [1, 100]).map((together) => ({
      labels: [workload, together],
      results: names.map((contestant) => run({ contestant, workload, together, port })),
    })),
  );
const hits = (['keyloft', 'keyloft, no tier'] as const).map(
  (contestant) => run({ contestant, workload: 'Memory hits', together: 1, port }).nanos[0],
);
printColdTable(
  'Two levels',
  FIRST_REQUESTS,
  names,
  [{ label: 'Memory hits' }, { label: 'Misses at both levels' }] as const,
  (contestant, { label }) =>
    run({ contestant, workload: label, together: 1, port, cold: true }).nanos,
);
await server.stop();

printTable('A memory hit, ns', ['With a tier', 'Without'], [hits]);
printTable(
  'Two levels, ns per read',
  ['Work', 'Readers', ...names, ...names.slice(1).map((name) => `Against ${name}`)],
  cells.map(({ labels, results }) => {
    const [ours, ...peers] = results.map(({ nanos }) => nanos[0]);
    return [...labels, ours, ...peers, ...peers.map((peer) => times(peer / ours))];
  }),
);
printTable(
  "Redis's processor time, µs per read",
  ['Work', 'Readers', ...names],
  cells.map(({ labels, results }) => [...labels, ...results.map(({ redisMicros }) => redisMicros)]),
);

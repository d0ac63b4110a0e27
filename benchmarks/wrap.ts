// `wrap` against cache-manager's `wrap` and bentocache's `getOrSet`, and batched gets against
// dataloader. Every cache is in memory, is bounded, has a TTL and keeps values unserialised.
// An argument selects rows by their label.
import { BentoCache, bentostore } from 'bentocache';
import { memoryDriver } from 'bentocache/drivers/memory';
import { createCache } from 'cache-manager';
import { createKeyv } from 'cacheable';
import DataLoader from 'dataloader';
import { LoadingCache } from 'keyloft';
import { LRUCache } from 'lru-cache';
import { coldKey, FIRST_CALLS, inTicks, printColdTable, timeFirstCalls } from './loading/cold.js';
import { flat, keyKinds } from './loading/keys.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const TTL = 600_000;
const ENTRIES = 10_000;
const READS = 1000;

type Load = (key: string) => object;
type Read = (key: string) => Promise<unknown>;

const contestants = {
  keyloft(load: Load): Read {
    const cache = new LoadingCache({ maxEntries: ENTRIES });
    return (key) => cache.wrap(key, async () => load(key), { ttl: TTL });
  },
  'cache-manager'(load: Load): Read {
    const cache = createCache({ stores: [createKeyv({ lruSize: ENTRIES, useClone: false })] });
    return (key) => cache.wrap(key, async () => load(key), TTL);
  },
  bentocache(load: Load): Read {
    const memory = bentostore().useL1Layer(memoryDriver({ maxItems: ENTRIES, serialize: false }));
    const cache = new BentoCache({ default: 'memory', stores: { memory } });
    return (key) => cache.getOrSet({ key, factory: async () => load(key), ttl: TTL });
  },
  'keyloft, batched'(load: Load): Read {
    const loadMany = async (keys: string[]): Promise<Map<string, object>> =>
      new Map(keys.map((key) => [key, load(key)]));
    const cache = new LoadingCache({ maxEntries: ENTRIES, ttl: TTL, batch: true, loadMany });
    return (key) => cache.get(key);
  },
  /** One for the process, which needs a bounded cache. */
  dataloader(load: Load): Read {
    const cacheMap = new LRUCache<string, Promise<object>>({ max: ENTRIES, ttl: TTL });
    const loader = new DataLoader(async (keys: readonly string[]) => keys.map(load), { cacheMap });
    return (key) => loader.load(key);
  },
  /** Its own `Map`, which is emptied where a server would make a new loader. */
  'dataloader, unbounded'(load: Load): Read {
    const cacheMap = new Map<string, Promise<object>>();
    const loader = new DataLoader(async (keys: readonly string[]) => keys.map(load), { cacheMap });
    return (key) => (cacheMap.size > 2 * ENTRIES && loader.clearAll(), loader.load(key));
  },
};

interface Cell {
  label: string;
  hits?: boolean;
  /** How many keys are read in one tick. */
  together: number;
}

interface Job extends Cell {
  contestant: keyof typeof contestants;
  cold?: boolean;
}

const run = await isolated(async ({ contestant, hits, together, cold }: Job) => {
  let loads = 0;
  const read = contestants[contestant]((key) => ({ key, version: ++loads }));
  const keyAt = (n: number): string => String(keyKinds.short(n));
  if (cold) {
    const calls = inTicks(together, (n) => read(keyAt(coldKey(n, hits))));
    return timeFirstCalls(FIRST_CALLS, { hits, loads: () => loads }, calls);
  }
  const stored = Array.from({ length: ENTRIES }, (_, n) => flat(keyAt(n)) as string);
  for (const key of stored) await read(key);

  let reads = 0;
  const nextKey = hits ? () => stored[(++reads * 7919) % ENTRIES] : () => keyAt(ENTRIES + ++reads);
  const readNext = (): Promise<unknown> => read(nextKey());
  const nanos = await nanosPerOperation(READS, async () => {
    for (let done = 0; done < READS; done += together) {
      await (together > 1 ? Promise.all(Array.from({ length: together }, readNext)) : readNext());
    }
  });
  if (loads !== ENTRIES + (hits ? 0 : reads)) throw new Error(`${contestant} made ${loads} loads`);
  return [nanos];
});

function compare(title: string, names: Job['contestant'][], cells: Cell[]): void {
  const only = new RegExp(process.argv[2] ?? '');
  const rows = cells
    .filter(({ label }) => only.test(label))
    .map((cell) => {
      const [ours, ...peers] = names.map((contestant) => run({ ...cell, contestant })[0]);
      return [cell.label, ours, ...peers, ...peers.map((peer) => times(peer / ours))];
    });
  printTable(
    `${title}, ns per read`,
    ['Work', ...names, ...names.slice(1).map((name) => `Against ${name}`)],
    rows,
  );
  printColdTable(title, FIRST_CALLS, names, cells, (contestant, cell) =>
    run({ ...cell, contestant, cold: true }),
  );
}

compare(
  'wrap',
  ['keyloft', 'cache-manager', 'bentocache'],
  [
    { label: 'hits', hits: true, together: 1 },
    { label: 'misses, one at a time', together: 1 },
    { label: 'misses, 100 at a time', together: 100 },
  ],
);
compare(
  'Batched gets',
  ['keyloft, batched', 'dataloader', 'dataloader, unbounded'],
  [
    { label: 'hits, 100 in a tick', hits: true, together: 100 },
    { label: 'misses, 100 in a tick', together: 100 },
    { label: 'misses, 1 in a tick', together: 1 },
  ],
);

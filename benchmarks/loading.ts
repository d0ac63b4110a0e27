// Hits and misses of LoadingCache, against async-cache-dedupe and lru-cache's fetch. Each has a
// TTL and otherwise its defaults, so only keyloft also times out every load and jitters its TTL.
// In the second table only keyloft has the feature on. An argument selects rows by their label.
import { createCache } from 'async-cache-dedupe';
import { LoadingCache, type LoadingCacheSettings } from 'keyloft';
import { LRUCache } from 'lru-cache';
import { coldKey, FIRST_LOADS, inTicks, printColdTable, timeFirstCalls } from './loading/cold.js';
import { flat, keyKinds } from './loading/keys.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const TTL = 600_000;
const READS = 1000;

type Key = string | number | object;
type Read = (key: Key) => Promise<unknown>;

interface Cell {
  label: string;
  entries: number;
  hits?: boolean;
  /** Whether keys are read 100 at a time, and if so, whether keyloft has them in one `getMany`. */
  together?: 'get' | 'getMany';
  /** Whether a load waits for the event loop. */
  waits?: boolean;
  keys?: keyof typeof keyKinds;
  options?: (load: Read) => LoadingCacheSettings<Key, unknown>;
}

const sized = (sizes: number[], cells: Omit<Cell, 'entries'>[]): Cell[] =>
  cells.flatMap((cell) => sizes.map((entries) => ({ ...cell, entries })));

const works: Omit<Cell, 'entries'>[] = [
  { label: 'hits', hits: true },
  { label: 'misses, one at a time' },
  { label: 'misses, 100 at a time', together: 'get' },
  { label: 'misses that wait for I/O, one at a time', waits: true },
  { label: 'misses that wait for I/O, 100 at a time', waits: true, together: 'get' },
];

const basics = sized([1000, 100_000], works);

const features = [
  ...sized([10, 1_000_000], [{ label: 'hits, integer keys', hits: true, keys: 'integer' }]),
  ...sized([10], [{ label: 'misses, integer keys', keys: 'integer' }]),
  ...sized(
    [10_000],
    [
      { label: 'hits, UUIDs', hits: true, keys: 'uuid' },
      { label: 'hits, object keys', hits: true, keys: 'object' },
      { label: 'hits, `getMany`', hits: true, together: 'getMany' },
      {
        label: 'hits, `refreshAhead`, non-ASCII keys',
        hits: true,
        keys: 'nonAscii',
        options: () => ({ refreshAhead: 0.2 }),
      },
      { label: 'misses, URLs', keys: 'url' },
      { label: 'misses, `maxMemory`', options: () => ({ maxMemory: '2mb' }) },
      { label: 'misses, `staleIfError`', options: () => ({ staleIfError: TTL }) },
      {
        label: 'misses, two tags',
        options: (load) => ({
          load(key, context) {
            context.tags = ['all', 'some'];
            return load(key);
          },
        }),
      },
      {
        label: 'misses, `getMany` and `loadMany`',
        together: 'getMany',
        options: (load) => ({
          async loadMany(keys) {
            const values = await Promise.all(keys.map(load));
            return new Map(keys.map((key, position) => [key, values[position]]));
          },
        }),
      },
    ],
  ),
];

const colds = sized([10_000], works);
const cells = [...basics, ...features, ...colds];

interface Reader {
  get: Read;
  getMany?: (keys: Key[]) => Promise<unknown>;
}

const contestants = {
  keyloft(load: Read, { entries, options }: Cell): Reader {
    const cache = new LoadingCache({ load, maxEntries: entries, ttl: TTL, ...options?.(load) });
    return { get: (key) => cache.get(key), getMany: (keys) => cache.getMany(keys) };
  },
  'async-cache-dedupe'(load: Read, { entries }: Cell): Reader {
    const storage = { type: 'memory', options: { size: entries } } as const;
    const cache = createCache({ ttl: TTL / 1000, storage }).define('read', load);
    return { get: (key) => cache.read(key) };
  },
  'lru-cache'(load: Read, { entries }: Cell): Reader {
    const fetchMethod = load as (key: Key) => Promise<object>;
    const cache = new LRUCache({ fetchMethod, max: entries, ttl: TTL, ttlResolution: 0 });
    return { get: (key) => cache.fetch(key) };
  },
};

interface Job {
  contestant: keyof typeof contestants;
  cell: number;
}

const run = await isolated(async ({ contestant, cell }: Job) => {
  const { entries, hits, together, waits, keys = 'short' } = cells[cell];
  let loads = 0;
  const load: Read = waits
    ? (key) => new Promise((resolve) => setImmediate(resolve, { key, version: ++loads }))
    : async (key) => ({ key, version: ++loads });
  const { get, getMany } = contestants[contestant](load, cells[cell]);
  const getEach = (some: Key[]): Promise<unknown> => Promise.all(some.map((key) => get(key)));
  const readAll = (together === 'getMany' && getMany) || getEach;
  const keyAt = keyKinds[keys];
  if (colds.includes(cells[cell])) {
    const read = inTicks(together ? 100 : 1, (n) => get(keyAt(coldKey(n, hits))));
    return timeFirstCalls(FIRST_LOADS, { hits, loads: () => loads }, read);
  }
  const stored = Array.from({ length: entries }, (_, n) => flat(keyAt(n)));
  for (let from = 0; from < entries; from += 100) await getEach(stored.slice(from, from + 100));

  let reads = 0;
  const nextKey = hits ? () => stored[(++reads * 7919) % entries] : () => keyAt(entries + ++reads);
  const nanos = await nanosPerOperation(READS, async () => {
    for (let done = 0; done < READS; done += together ? 100 : 1) {
      await (together ? readAll(Array.from({ length: 100 }, nextKey)) : get(nextKey()));
    }
  });
  if (loads !== entries + (hits ? 0 : reads)) throw new Error(`${contestant} made ${loads} loads`);
  return [nanos];
});

const names = Object.keys(contestants) as Job['contestant'][];
const only = new RegExp(process.argv[2] ?? '');
for (const [title, table] of [
  ['LoadingCache, ns per read', basics],
  ['LoadingCache with other keys, sizes and features, ns per read', features],
] as const) {
  const rows = table
    .filter(({ label }) => only.test(label))
    .map((cell) => {
      const [ours, ...peers] = names.map(
        (name) => run({ contestant: name, cell: cells.indexOf(cell) })[0],
      );
      return [cell.label, cell.entries, ours, ...peers, ...peers.map((peer) => times(peer / ours))];
    });
  printTable(
    title,
    ['Work', 'Entries', ...names, ...names.slice(1).map((name) => `Against ${name}`)],
    rows,
  );
}
printColdTable('LoadingCache', FIRST_LOADS, names, colds, (contestant, cell) =>
  run({ contestant, cell: cells.indexOf(cell) }),
);

// What a SizeAdvisor adds to a cache's time and memory, on skewed reads that load what they miss.
import { Cache, LoadingCache, SizeAdvisor } from 'keyloft';
import { isolated } from './support/isolate.js';
import { liveBytes, nanosPerOperation } from './support/measure.js';
import { percent, printTable } from './support/report.js';

const READS = 1 << 20;
const BATCH = 1 << 14;

interface Job {
  kind: 'Cache' | 'LoadingCache';
  entries: number;
  advised: boolean;
}

const run = await isolated(async ({ kind, entries, advised }: Job) => {
  const names = Array.from({ length: 10 * entries }, (_, n) => ['user', n].join(':'));
  const keys = Array.from(
    { length: READS },
    () => names[Math.floor(names.length ** Math.random())],
  );
  const load = (key: string): object => ({ key, name: 'Ada', visits: [1, 2, 3] });
  const before = liveBytes();
  const cache =
    kind === 'Cache'
      ? new Cache<string>({ maxEntries: entries })
      : new LoadingCache({ maxEntries: entries, load });
  if (advised) new SizeAdvisor(cache);
  for (const name of names) cache.set(name, load(name));

  // A small cache's advisor simulates every one of its first million reads, and few after that.
  let at = 0;
  const nanos = await nanosPerOperation(
    BATCH,
    async () => {
      for (const end = at + BATCH; at < end; at++) {
        if (cache instanceof Cache) cache.getOrCompute(keys[at % READS], load);
        else await cache.get(keys[at % READS]);
      }
    },
    { time: 800, warmupTime: 1500 },
  );
  return { nanos, bytes: liveBytes() - before, held: cache.size + keys.length + names.length };
});

printTable(
  'SizeAdvisor',
  ['Cache', 'Entries', 'ns per read', 'With it', 'More time', 'kB', 'With it', 'More memory'],
  (['Cache', 'LoadingCache'] as const).flatMap((kind) =>
    [1000, 10_000, 100_000].map((entries) => {
      const [plain, advised] = [false, true].map((is) => run({ kind, entries, advised: is }));
      return [
        kind,
        entries,
        plain.nanos,
        advised.nanos,
        percent(advised.nanos / plain.nanos - 1),
        plain.bytes / 1000,
        advised.bytes / 1000,
        percent(advised.bytes / plain.bytes - 1),
      ];
    }),
  ),
);

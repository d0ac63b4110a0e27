// The slowest writes while a cache grows, and the longest stalls while a million keys expire.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Cache } from 'keyloft';
import { LRUCache } from 'lru-cache';
import { type Contestant, contestants } from './cache/contestants.js';
import { idOf, type Key, keyFor, type Workload } from './cache/workloads.js';
import { isolated } from './support/isolate.js';
import { printTable } from './support/report.js';

const MILLION = 1_000_000;
const TTL = 4000;

type Expiring = (expired: () => void) => Contestant;

/** Each reclaims unread entries by itself, and says so. lru-cache needs a timer for each entry. */
const EXPIRING = {
  keyloft: (onRemove) => new Cache({ maxEntries: MILLION, ttl: TTL, onRemove }),
  'lru-cache': (dispose) => new LRUCache({ max: MILLION, ttl: TTL, ttlAutopurge: true, dispose }),
} satisfies Record<string, Expiring>;

type Job = { keys: Workload['keys'] } & (
  { grows: keyof typeof contestants } | { expires: keyof typeof EXPIRING }
);

function keysFor(kind: Workload['keys'], length: number): Key[] {
  return Array.from({ length }, (_, rank) => keyFor(idOf(rank), kind));
}

/** The total, three percentiles and the maximum. */
function summarise(times: Float64Array): number[] {
  times.sort();
  const percentiles = [0.5, 0.99, 0.9999].map((share) => times[Math.floor(share * times.length)]);
  return [times.reduce((sum, time) => sum + time), ...percentiles, times.at(-1)!];
}

/** The milliseconds that construction takes, and then each write that fills the cache or evicts. */
function growth(name: keyof typeof contestants, keys: Key[]): number[] {
  const times = new Float64Array(keys.length);
  gc!();
  const start = performance.now();
  const cache = contestants[name](MILLION);
  let last = performance.now();
  const construction = last - start;
  for (let at = 0; at < keys.length; at++) {
    cache.set(keys[at], at);
    times[at] = -last + (last = performance.now());
  }
  return [construction, ...summarise(times)];
}

/** The milliseconds between turns of the event loop, from the first expiry to the last. */
async function massExpiry(create: Expiring, keys: Key[]): Promise<number[]> {
  let left = keys.length;
  const cache = create(() => left--);
  keys.forEach((key, at) => cache.set(key, at));
  gc!();
  // Blocking past every deadline makes the keys expire together.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, TTL);
  const stalls: number[] = [];
  const start = performance.now();
  for (let last = start, before = left; left > 0; before = left) {
    await nextTurn();
    const stall = -last + (last = performance.now());
    if (left < before) stalls.push(stall);
  }
  const elapsed = performance.now() - start;
  // The timer holds a cache weakly, so this also keeps it alive until now.
  if (cache.get(keys[0]) !== undefined) throw new Error('A key outlived its TTL');
  const [, median, p99, , longest] = summarise(Float64Array.from(stalls));
  return [stalls.length, median, p99, longest, elapsed];
}

const run = await isolated((job: Job) =>
  'grows' in job
    ? growth(job.grows, keysFor(job.keys, 2 * MILLION))
    : massExpiry(EXPIRING[job.expires], keysFor(job.keys, MILLION)),
);

printTable(
  'Two million writes into an empty cache of a million entries',
  [
    'Keys',
    'Cache',
    'Construction, ms',
    'All writes, ms',
    'Median, µs',
    '99%, µs',
    '99.99%, µs',
    'Slowest, ms',
  ],
  (['integer', 'uuid'] as const).flatMap((keys) =>
    (['lru-cache', 'keyloft LRU', 'keyloft default'] as const).map((grows) => {
      const [construction, total, ...tail] = run({ keys, grows });
      const slowest = tail.pop()!;
      return [keys, grows, construction, total, ...tail.map((time) => time * 1000), slowest];
    }),
  ),
);

printTable(
  'Stalls of the event loop while a million keys expire together',
  ['Keys', 'Cache', 'Stalls', 'Median, ms', '99%, ms', 'Longest, ms', 'Until empty, ms'],
  (['integer', 'uuid', 'object'] as const).flatMap((keys) =>
    (['lru-cache', 'keyloft'] as const).map((expires) => [
      keys,
      expires,
      ...run({ keys, expires }),
    ]),
  ),
);

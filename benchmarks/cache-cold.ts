// The first calls of a fresh process, before the engine has compiled anything. Loading is left to the
// suite `load-time`.
import { type ContestantName, contestants } from './cache/contestants.js';
import type { Race } from './cache/race.js';
import { requestsFor } from './cache/workloads.js';
import { isolated } from './support/isolate.js';
import { printTable } from './support/report.js';

const CALLS = [1000, 100_000];
const NAMES: ContestantName[] = ['lru-cache', 'mnemonist LRUMap', 'keyloft LRU', 'keyloft default'];
const PROCESSES = 3;

/** The milliseconds from before the cache is made until each number of calls. */
const run = await isolated((job: Race) => {
  const requests = requestsFor(job);
  const start = performance.now();
  const cache = contestants[job.contestant](job.capacity);
  let at = 0;
  return CALLS.map((end) => {
    for (; at < end; at++) if (cache.get(requests[at]) === undefined) cache.set(requests[at], at);
    return performance.now() - start;
  });
});

function medians(job: Race): number[] {
  const runs = Array.from({ length: PROCESSES }, () => run(job));
  return CALLS.map((_, at) => runs.map((times) => times[at]).sort((a, b) => a - b)[PROCESSES >> 1]);
}

const rows = [100, 1000, 100_000].map((capacity) => ({
  capacity,
  times: NAMES.map((contestant) =>
    medians({ contestant, capacity, keys: 'short', pattern: 'zipf' }),
  ),
}));

CALLS.forEach((calls, at) =>
  printTable(
    `Milliseconds to make a cache and answer ${calls.toLocaleString('en-US')} get-or-inserts`,
    ['Entries', ...NAMES],
    rows.map(({ capacity, times }) => [capacity, ...times.map((time) => time[at])]),
  ),
);

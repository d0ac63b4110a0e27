// Hit ratios on real traces. TRACES names a folder of NAME.txt.gz files, one request a line, with a
// reference.json that lists the runs and the simulated hit ratios of published policies.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cache } from 'keyloft';
import { LRUCache } from 'lru-cache';
import { readTrace } from '../examples/trace/index.js';
import type { Contestant } from './cache/contestants.js';
import { mean, percent, printTable } from './support/report.js';

const POLICIES = ['allkeys-lru', 'allkeys-lfu', 'allkeys-adaptive'] as const;
const SIMULATED = { s3fifo: 'S3-FIFO', wTinyLfu: 'W-TinyLFU', optimal: 'Optimal' };
/** These traces loop, which LRU is hopeless at, so one mean over all would flatter the others. */
const LOOPING = ['glimpse', 'multi2'];

type Run = { trace: string; capacity: number } & Record<keyof typeof SIMULATED, number>;

function hitRatio(cache: Contestant, keys: string[]): number {
  let hits = 0;
  for (const key of keys) {
    if (cache.get(key) === undefined) cache.set(key, 0);
    else hits++;
  }
  return hits / keys.length;
}

const folder = process.env.TRACES;
if (!folder) throw new Error('Set TRACES to a folder of traces; see docs/benchmarks.md');
const runs = JSON.parse(readFileSync(join(folder, 'reference.json'), 'utf8')) as Run[];

const results: (Run & { ratios: number[] })[] = [];
for (const run of runs) {
  const { keys } = readTrace(readFileSync(join(folder, `${run.trace}.txt.gz`)));
  const ours = POLICIES.map((policy) => new Cache({ maxEntries: run.capacity, policy, seed: 1 }));
  const measured = [new LRUCache({ max: run.capacity }), ...ours].map((it) => hitRatio(it, keys));
  const simulated = Object.keys(SIMULATED).map((name) => run[name as keyof typeof SIMULATED]);
  results.push({ ...run, ratios: [...measured, ...simulated] });
}

for (const loops of [false, true]) {
  const rows = results.filter(({ trace }) => LOOPING.includes(trace) === loops);
  if (rows.length === 0) continue;
  const means = rows[0].ratios.map((_, column) => mean(rows.map(({ ratios }) => ratios[column])));
  printTable(
    `Hit ratio on traces ${loops ? 'that loop' : 'without loops'}`,
    [
      'Trace',
      'Entries',
      'Exact LRU',
      ...POLICIES,
      ...Object.values(SIMULATED).map((name) => `${name} (simulated)`),
    ],
    [
      ...rows.map(({ trace, capacity, ratios }) => [trace, capacity, ...ratios.map(percent)]),
      ['**Mean**', '', ...means.map(percent)],
    ],
  );
}

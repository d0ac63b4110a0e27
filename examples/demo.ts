// Caches a workload under a bound, and prints the hit ratio and speed of each eviction policy.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Bound, EvictionOptions } from 'keyloft';
import { bytes, count, percent } from './format.js';
import { POLICIES, replay, VALUE } from './replay.js';
import { describeTrace, parseColumn, readTrace } from './trace/index.js';
import { generate } from './workloads.js';

const USAGE = `Usage: npm run demo -- [log] [options]

Replays a log, or else a skewed workload. The log is nginx's or Apache's, JSON lines,
a CSV file or one key a line. It is UTF-8, plain or gzipped.

  --max-memory SIZE  such as 16mb. The default for the skewed workload is 2mb
  --max-entries N    the default for a log is a tenth of its distinct keys
  --column NAME|N    the key's column, by its header or from 1; 0 is the whole line
  --skip N           lines to leave out at the top of the log, such as a header`;

const WARM_UP = 100_000;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      'max-memory': { type: 'string' },
      'max-entries': { type: 'string' },
      column: { type: 'string' },
      skip: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(USAGE);
  if (positionals.length > 1) throw new Error(`Give one log at a time\n\n${USAGE}`);
  const [maxEntries, skip] = (['max-entries', 'skip'] as const).map((name) => {
    const text = values[name];
    if (text === undefined) return undefined;
    if (/^\d+$/.test(text)) return Number(text);
    throw new Error(`--${name} must be a whole number, not "${text}"`);
  });

  const [log] = positionals;
  const column = parseColumn(values.column);
  // npm runs scripts in the package's root, and says in INIT_CWD where the user is.
  const trace = log
    ? readTrace(await readFile(resolve(process.env.INIT_CWD ?? '', log)), { column, skip })
    : undefined;
  const keys = trace?.keys ?? generate('skewed', 1_000_000);
  const distinct = new Set(keys).size;
  const maxMemory = values['max-memory'] ?? (log || maxEntries !== undefined ? undefined : '2mb');
  const bounds: EvictionOptions & Bound =
    maxMemory === undefined
      ? { maxEntries: maxEntries ?? Math.ceil(distinct / 10) }
      : { maxEntries, maxMemory };

  // Or the first policy would pay for compiling the code that they all share.
  for (const policy of POLICIES) replay(keys.slice(0, WARM_UP), { ...bounds, policy });

  const limits = Object.entries(bounds).filter(([, limit]) => limit !== undefined);
  if (trace) console.log(describeTrace(trace).join('\n'));
  console.log(`${count(keys.length)} requests for ${count(distinct)} keys`);
  console.log(`${limits.map((pair) => pair.join(' ')).join(', ')}, ${VALUE.length}-byte values\n`);
  printRow('Policy', 'Hit ratio', 'Requests/s', 'Entries', 'Memory');
  for (const policy of POLICIES) {
    const start = performance.now();
    const { hitRatio, size, memory } = replay(keys, { ...bounds, policy });
    const speed = keys.length / ((performance.now() - start) / 1000);
    printRow(policy, percent(hitRatio), count(speed), count(size), bytes(memory));
  }
}

function printRow(name: string, ...figures: string[]): void {
  console.log(name.padEnd(16) + figures.map((figure) => figure.padStart(13)).join(''));
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});

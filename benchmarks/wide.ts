// Every command family through each interface, at each size and on each kind of input.
//
//   [REDIS_SERVER=/path/to/redis-server] tsx benchmarks/wide.ts [pattern] [--thorough]
//
// The pattern picks rows by "family: commands: size: input", as in '^geo.*: 10000:'. A thorough run
// takes longer over each cell, and tries every case on every input.
//
// Redis gets pipelines on loopback. Typed methods and `call` are set beside requests that were
// encoded beforehand and whose replies nobody parses, which no client can beat. The same ioredis
// pipeline goes to both servers, and so does the same script. A cell is the best of several rounds.

import { parseArgs } from 'node:util';
import { createRandom } from '../lib/core/random.js';
import { type RedisServer, startRedis } from '../spec/support/redis-server.js';
import { isolated } from './support/isolate.js';
import { type Effort, nanosPerOperation } from './support/measure.js';
import { collections } from './wide/collections.js';
import {
  type Batch,
  commandsOf,
  type Contestant,
  keyloft,
  redis,
  SCRIPT,
} from './wide/contestants.js';
import { Element, inputs } from './wide/inputs.js';
import { ordered } from './wide/ordered.js';
import { report, type Result, type Row, type Timings } from './wide/report.js';

const USUAL_SIZE = 10_000;
const SIZES = [USUAL_SIZE, 10, 1_000_000];
const BATCH_LENGTH = 250;
/** Enough different elements that a large value is not served from the processor's cache. */
const ELEMENTS = 20_000;
/** A route has settled when this many rounds in turn fail to beat its best by a tenth. */
const STEADY_ROUNDS = 2;
/** Milliseconds for the engine to notice that a new case is worth compiling. */
const FIRST_WARMUP = 150;

const families = { ...collections, ...ordered };

interface Job {
  rows: Row[];
  thorough: boolean;
  server?: Pick<RedisServer, 'host' | 'port'>;
}

// Code that waits for a background compiler can look settled while it is still slow.
process.execArgv.push('--no-concurrent-recompilation');

/** Times the rows of one family. Those with the same size and input share their data. */
const timeRows = await isolated(async ({ rows, thorough, server }: Job) => {
  const timings: Timings[] = [];
  let contestant: Contestant | undefined;
  for (const [index, row] of rows.entries()) {
    const e = new Element(inputs[row.input as keyof typeof inputs], row.size);
    if (row.size !== rows[index - 1]?.size || row.input !== rows[index - 1].input) {
      await contestant?.close();
      await load((contestant = server ? redis(server) : keyloft()), row, e);
      // Otherwise the first cells pay for collecting what a large fill has left behind.
      if (row.size > USUAL_SIZE) gc!();
    }
    // A new case is new code for keyloft, but Redis's client runs the same code for all.
    const isNew = index === (server ? 0 : rows.findIndex(({ title }) => title === row.title));
    const time = thorough ? 100 : row.size > USUAL_SIZE ? 25 : 12;
    const effort = { time, warmupTime: isNew ? FIRST_WARMUP : 0 };
    timings.push(await timeRoutes(contestant!, batchesOf(row, e), effort));
  }
  await contestant?.close();
  return timings;
});

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { thorough: { type: 'boolean', default: false } },
});
const { thorough } = values;
const wanted = new RegExp(positionals[0] ?? '', 'i');
const server = process.env.REDIS_SERVER ? await startRedis() : undefined;

const results: Result[] = [];
for (const [family, { notInRedis }] of Object.entries(families)) {
  const rows = rowsOf(family).filter(({ title, size, input }) =>
    wanted.test([family, title, size, input].join(': ')),
  );
  if (rows.length === 0) continue;
  const ours = timeRows({ rows, thorough });
  const theirs = server && !notInRedis ? timeRows({ rows, thorough, server }) : [];
  const titles = rows.map(({ title }) => title);
  results.push(
    ...rows
      .map((row, i) => ({ ...row, ours: ours[i], theirs: theirs.at(i) }))
      .sort((a, b) => titles.indexOf(a.title) - titles.indexOf(b.title) || a.size - b.size),
  );
}
await server?.stop();
report(results, USUAL_SIZE);

function rowsOf(family: string): Row[] {
  const { cases, sizes } = families[family];
  const on = (size: number, input: string): Row[] =>
    Object.entries(cases).map(([title, [complexity]]) => ({
      family,
      title,
      complexity,
      size,
      input,
    }));
  const onOtherInputs = Object.keys(inputs)
    .filter((input) => input !== 'plain')
    .flatMap((input) => on(USUAL_SIZE, input).slice(0, thorough ? Infinity : sizes ? 0 : 1));
  return [...(sizes ?? SIZES).flatMap((size) => on(size, 'plain')), ...onOtherInputs];
}

async function load(contestant: Contestant, { family }: Row, e: Element): Promise<void> {
  const { create, fill } = families[family];
  await contestant.run([['SCRIPT', 'LOAD', SCRIPT], ...(create?.(e) ?? [])]);
  for (const step of fill) await contestant.fill(step, e);
  await contestant.run(e.input.setup);
}

/** The work for one row, which is the same for every contestant. */
function batchesOf({ family, title, size }: Row, e: Element): Batch[] {
  const [complexity, ...steps] = families[family].cases[title];
  if (complexity === 'O(n)') return [{ e, steps, elements: [0] }];
  const random = createRandom(1);
  const length = Math.ceil(BATCH_LENGTH / steps.length);
  return Array.from({ length: size > USUAL_SIZE ? ELEMENTS / BATCH_LENGTH : 10 }, () => ({
    e,
    steps,
    elements: Array.from({ length }, () => Math.floor(random() * size)),
  }));
}

async function timeRoutes(
  contestant: Contestant,
  batches: Batch[],
  effort: Required<Effort>,
): Promise<Timings> {
  const [first] = batches;
  // A pipeline's errors would go unseen while it is timed.
  await contestant.run(commandsOf(first));
  const timings: Timings = {};
  for (const [name, route] of Object.entries(contestant.routes)) {
    const runs = batches.map(route);
    let turn = 0;
    const operations = first.elements.length * first.steps.length;
    timings[name] = await bestOfRounds(operations, () => runs[turn++ % runs.length](), effort);
  }
  return timings;
}

/** Each new input makes the engine compile again, so there is no telling how long to warm up for. */
async function bestOfRounds(
  operations: number,
  batch: () => unknown,
  { time, warmupTime }: Required<Effort>,
): Promise<number> {
  let best = Infinity;
  for (let steady = 0; steady < STEADY_ROUNDS; steady++) {
    const nanos = await nanosPerOperation(operations, batch, { time, warmupTime });
    warmupTime = 0;
    // An operation that outlasts a round has had time enough.
    if (nanos > time * 1e6) return nanos;
    if (nanos < 0.9 * best) steady = -1;
    best = Math.min(best, nanos);
  }
  return best;
}

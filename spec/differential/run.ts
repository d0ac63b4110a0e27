// Sends the same commands to the stand-in and to the real Redis that REDIS_SERVER names.
//
//   tsx spec/differential/run.ts [family...] [--commands 3000] [--seed 1] [--jobs 1] [--record]
//     [--server valkey@9.1]
//
// The named families, or else all of them, are mixed in the sequences. --jobs shares those among
// processes, each with a Redis of its own. With --record, each family runs alone and, if nothing
// differs, leaves the transcript that `npm test` replays. --server says which server that is, if it
// is not Redis 8.0.

import cluster from 'node:cluster';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import type { ServerName } from '../../lib/stand-in/index.js';
import { RELAY } from './arbitraries.js';
import { on } from './connections.js';
import { RECORDED_SPAN, Trial, type Difference, type Exchange } from './exchange.js';
import { familyNames, loadFamilies, type Step } from './family.js';
import { readState } from './final-state.js';
import { RealServer } from './real-server.js';
import { sequences, type Sequence } from './sequences.js';
import { recordingOf, writeRecording } from './transcript.js';

const MOST_REPORTS = 16;

/** How many milliseconds Redis has for a sequence, and for each of the many tries at shrinking one. */
const [PATIENCE, HASTE] = [8000, 300];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commands: { type: 'string', default: '3000' },
    seed: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '1' },
    server: { type: 'string' },
    record: { type: 'boolean', default: false },
  },
});
const names = positionals.length > 0 ? positionals : familyNames;
const serverName = options.server as ServerName | undefined;
const jobs = options.record ? 1 : Number(options.jobs);

// Many commands fail on purpose, and a stack trace costs more than the rest of one.
Error.stackTraceLimit = 1;

interface Outcome {
  commands: number;
  differing: number;
}

if (cluster.isWorker) {
  process.send!(await explore(names, cluster.worker!.id - 1), () => process.disconnect());
} else if (jobs > 1) {
  cluster.setupPrimary({ execArgv: [...process.execArgv, '--max-semi-space-size=64'] });
  conclude(names, await Promise.all(Array.from({ length: jobs }, exploreInWorker)));
} else {
  for (const group of options.record ? names.map((name) => [name]) : [names]) {
    conclude(group, [await explore(group, 0)]);
  }
}

async function exploreInWorker(): Promise<Outcome> {
  let outcome: Outcome | undefined;
  await once(
    cluster.fork().on('message', (message) => (outcome = message)),
    'exit',
  );
  if (!outcome) throw new Error('A job crashed');
  return outcome;
}

function conclude(group: string[], outcomes: Outcome[]): void {
  const total = (field: keyof Outcome) => outcomes.reduce((sum, each) => sum + each[field], 0);
  const subject = group === familyNames ? 'every family' : group.join(', ');
  console.log(`${subject}: ${total('commands')} commands, ${total('differing')} differing`);
  if (total('differing') > 0) process.exitCode = 1;
}

async function explore(group: string[], job: number): Promise<Outcome> {
  const server = await new RealServer().start();
  const { comparisons } = await loadFamilies(familyNames);
  const exchanges: Exchange[] = [];
  const reported = new Set<string>();
  const share = { seed: Number(options.seed), commands: Number(options.commands), job, jobs };
  let commands = 0;

  const attempt = async (
    { title, preamble }: Sequence,
    steps: readonly Step[],
    patience: number,
  ) => {
    const trial = new Trial(Date.now(), serverName).run(preamble).run(steps.flat());
    const ending = trial.frameCounts.length > 1 ? [on(0)] : [];
    trial.run([...ending, ...readState(trial.standIn), ['QUIT']]);
    const wire = await server.repeat(trial, patience);
    const drift = trial.driftUntil(options.record ? trial.time + RECORDED_SPAN : Date.now());
    const exchange = { title, time: trial.time, commands: trial.commands, wire };
    return { exchange, difference: trial.differenceFrom(wire, comparisons, drift) };
  };

  for await (const sequence of sequences(group, share)) {
    const { exchange, difference } = await attempt(sequence, sequence.steps, PATIENCE);
    commands += sequence.length;
    if (options.record) exchanges.push(exchange);
    if (!difference) continue;

    // A regression is always reported, and a random sequence once for each command.
    const subject = sequence.steps.length > 1 ? commandOf(difference) : sequence.title;
    if (reported.has(subject)) continue;
    reported.add(subject);
    const retry = async (steps: readonly Step[]) =>
      (await attempt(sequence, steps, HASTE)).difference;
    report(sequence.title, await shrink({ steps: sequence.steps, difference }, retry));
    if (reported.size === MOST_REPORTS) break;
  }

  await server.stop();
  if (options.record && reported.size === 0)
    writeRecording(recordingOf(group[0], serverName), exchanges);
  return { commands, differing: reported.size };
}

interface Case {
  readonly steps: readonly Step[];
  readonly difference: Difference;
}

/** Drops ever smaller runs of steps, as long as the same command still differs. */
async function shrink(
  found: Case,
  retry: (steps: readonly Step[]) => Promise<Difference | undefined>,
): Promise<Case> {
  let smallest = found;
  for (let run = found.steps.length >> 1; run >= 1; run >>= 1) {
    for (let start = smallest.steps.length - run; start >= 0; start -= run) {
      const steps = smallest.steps.toSpliced(start, run);
      const difference = await retry(steps);
      if (difference && commandOf(difference) === commandOf(found.difference)) {
        smallest = { steps, difference };
      }
    }
  }
  return smallest;
}

function commandOf({ argv }: Difference): string {
  const words = argv[1] === RELAY ? argv.slice(3) : argv;
  const isContainer = /^(?:client|command|config)$/i.test(String(words[0]));
  return words
    .slice(0, isContainer ? 2 : 1)
    .join(' ')
    .toLowerCase();
}

function report(title: string, { steps, difference: { argv, ours, real } }: Case): void {
  const commands = steps.flat().map((command) => `    ${JSON.stringify(command)},`);
  console.log([title, ...commands, `  differs at ${JSON.stringify(argv)}`].join('\n'));
  console.log(`  stand-in: ${ours.slice(0, 4000)}\n  Redis:    ${real.slice(0, 4000)}\n`);
}

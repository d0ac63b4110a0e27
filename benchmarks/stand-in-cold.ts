// The stand-in's first commands in a fresh process, which are all that most test files send. Loading
// is left to the suite `load-time`, and the time to be ready to `cluster`.
//
//   tsx benchmarks/stand-in-cold.ts [pattern]

import assert from 'node:assert/strict';
import { contestants, isPeer, type Contestant, type Name } from './clients/contestants.js';
import { LIMITER, MEMBERS, names, seeds, works, type Argv, type Work } from './clients/works.js';
import { isolated } from './support/isolate.js';
import { mediansOf } from './support/measure.js';
import { printTable, times } from './support/report.js';

const PROCESSES = 3;
const SCRIPTS = 2000;
const COMMANDS = 16_000;

const OURS: Name = 'keyloft, ioredis';
/** The client's own cost, which no server behind it can beat. */
const FLOOR: Name = 'ioredis, replies replayed';
const PEERS = (Object.keys(contestants) as Name[]).filter(isPeer);

interface Trial {
  readonly peers: Name[];
  /** Sets the contestant up, and returns the commands to time. */
  prepare(contestant: Contestant): Argv[] | Promise<Argv[]>;
  verify(lastReply: unknown): boolean;
}

const limiter: Trial = {
  peers: PEERS.filter((name) => !name.endsWith('own client')),
  prepare({ client }) {
    client!.defineCommand('limit', { numberOfKeys: 1, lua: LIMITER });
    return Array.from({ length: SCRIPTS }, (_, i) => ['limit', `user:${i % 100}`, '60000']);
  },
  verify: (reply) => Number(reply) >= 1,
};

function onCollections(...mix: Work[]): Trial {
  return {
    peers: PEERS,
    async prepare(contestant) {
      for (const argv of seeds) await contestant.send(argv);
      const commands: Argv[] = [];
      for (let i = 0; commands.length < COMMANDS; i++) {
        for (const work of mix) commands.push(...work.commands(names[i % MEMBERS]));
      }
      return commands;
    },
    verify: (reply) => mix.at(-1)!.verify(reply),
  };
}

const hash = works['HSET + HGET'];
const set = works['SREM + SADD + SISMEMBER'];
const sortedSet = works['ZINCRBY + ZRANGE of 10'];

const trials: Record<string, Trial> = {
  '2,000 small scripts': limiter,
  '16,000 hash commands': onCollections(hash),
  '16,000 set commands': onCollections(set),
  '16,000 sorted-set commands': onCollections(sortedSet),
  '16,000 of the three, mixed': onCollections(hash, set, sortedSet),
};

const run = await isolated(async ({ name, title }: { name: Name; title: string }) => {
  const contestant: Contestant = await contestants[name]();
  await contestant.send(['ping']);
  const commands = await trials[title].prepare(contestant);
  let reply: unknown;
  const start = performance.now();
  for (const argv of commands) reply = await contestant.send(argv);
  const milliseconds = performance.now() - start;
  assert(trials[title].verify(reply), `Wrong reply from ${name}`);
  return milliseconds;
});

const wanted = new RegExp(process.argv[2] ?? '', 'i');

printTable(
  'The first awaited calls of a process (ms)',
  ['Work', OURS, FLOOR, ...PEERS, 'Lead over the fastest', 'Lead if the stand-in took no time'],
  Object.entries(trials)
    .filter(([title]) => wanted.test(title))
    .map(([title, { peers }]) => {
      const jobs = [OURS, FLOOR, ...peers].map((name) => ({ name, title }));
      const [ours, floor, ...others] = mediansOf(jobs, run, PROCESSES);
      const fastest = Math.min(...others);
      const cells = PEERS.map((name) => others[peers.indexOf(name)] ?? '–');
      return [title, ours, floor, ...cells, times(fastest / ours), times(fastest / floor)];
    }),
);

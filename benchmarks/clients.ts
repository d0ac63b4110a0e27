// Awaited calls through real clients on the stand-in, beside js-redis-server and ioredis-mock.

import assert from 'node:assert/strict';
import { contestants, isPeer, type Contestant, type Name } from './clients/contestants.js';
import { MEMBERS, names, PIPELINE, seeds, works, type Work } from './clients/works.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

/** Microseconds per operation for each work, or `null` where the contestant has no pipeline. */
const run = await isolated(async (name: Name) => {
  const contestant: Contestant = await contestants[name]();
  for (const argv of seeds) await contestant.send(argv);

  const micros: (number | null)[] = [];
  for (const work of Object.values<Work>(works)) micros.push(await measure(contestant, work));
  return micros;
});

async function measure(contestant: Contestant, work: Work): Promise<number | null> {
  if (work.pipelined && !contestant.pipeline) return null;
  let reply: unknown;
  for (const argv of work.commands(names[0])) reply = await contestant.send(argv);
  assert(work.verify(reply), `Wrong reply to ${work.commands(names[0]).join(' ')}`);

  const operations = PIPELINE / 2;
  const batches = Array.from({ length: MEMBERS / operations }, (_, batch) =>
    names
      .slice(batch * operations, (batch + 1) * operations)
      .flatMap((name) => work.commands(name)),
  );
  let next = 0;
  const batch = async (): Promise<void> => {
    const commands = batches[next++ % batches.length];
    if (work.pipelined) await contestant.pipeline!(commands);
    else for (const argv of commands) await contestant.send(argv);
  };
  return (await nanosPerOperation(operations, batch, { time: 600, warmupTime: 500 })) / 1000;
}

const all = Object.keys(contestants) as Name[];
const results = new Map(all.map((name) => [name, run(name)]));
const titles = Object.keys(works);

printTable(
  `Awaited calls (µs per operation; collections hold ${MEMBERS} members)`,
  ['Operation', ...all],
  titles.map((title, row) => [title, ...all.map((name) => results.get(name)![row] ?? '–')]),
);

const peers = all.filter(isPeer);
printTable(
  "keyloft's speed through ioredis, as a multiple of each peer's",
  ['Operation', ...peers, 'Fastest peer'],
  titles.map((title, row) => {
    const own = results.get('keyloft, ioredis')![row]!;
    const ratios = peers.map((name) => (results.get(name)![row] ?? Infinity) / own);
    const cells = [...ratios, Math.min(...ratios)];
    return [title, ...cells.map((ratio) => (ratio < Infinity ? times(ratio) : '–'))];
  }),
);

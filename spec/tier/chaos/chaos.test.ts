// Three processes, with a cache on every kind of client, read and write while their servers fail.
// SEED picks the order of the faults, their victims and the requests; the timing is the machine's.
// Phases end on counts and conditions, never on how much a busy machine gets done in some time.

import { fork } from 'node:child_process';
import { expect, it, onTestFinished } from 'vitest';
import { createRandom } from '../../../lib/core/random.js';
import { connectPeers } from '../fleet/rpc.js';
import { check, type History, now } from './checker.js';
import { clientKinds, type Topology } from './clients.js';
import { deployments, eventually } from './deployments.js';
import type { Origin, Worker } from './worker.js';

const seed = Number(process.env.SEED ?? 1);
const SHARED = Array.from({ length: 80 }, (_, index) => `row ${index}`);
const WRITES_PER_PHASE = 40;

function startWorker(origin: Origin) {
  const child = fork(new URL('worker.ts', import.meta.url), { execArgv: ['--import', 'tsx'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return connectPeers<Worker>(child, origin);
}

async function play(topology: Topology): Promise<History> {
  const random = createRandom(seed);
  const versions = new Map<string, number>();
  let commits = 0;
  const origin: Origin = {
    read: (key) => versions.get(key) ?? 0,
    commit: (key) => (versions.set(key, ++commits), commits),
  };
  const traffic = async () => {
    const goal = commits + WRITES_PER_PHASE;
    await eventually(() => expect(commits).toBeGreaterThan(goal));
  };

  const kinds = clientKinds(topology);
  const workers = kinds.map(() => startWorker(origin));
  const all = <T>(call: (worker: (typeof workers)[0], index: number) => Promise<T>) =>
    Promise.all(workers.map(call));
  const { ports, faults } = await deployments[topology]({ random, traffic });
  const names = await all((worker, index) => worker.open(kinds[index], topology, ports));
  const keys = [...SHARED, ...names.flat()];
  const recoveries: number[] = [];

  const recover = async (from: string) => {
    await eventually(async () =>
      expect((await all((worker) => worker.unwell())).flat(), `after ${from}`).toEqual([]),
    );
    const current = keys.map((key) => origin.read(key));
    // Nothing has a TTL, so only an invalidation ends an old copy. The checker names any that stays.
    await eventually(async () => {
      for (const seen of (await all((worker) => worker.readAll(keys))).flat()) {
        expect(seen).toEqual(current);
      }
    }).catch(() => {});
    recoveries.push(now());
    await all((worker) => worker.readAll(keys));
  };

  await recover('the start');
  const order = Object.keys(faults).map((name) => ({ name, rank: random() }));
  for (const { name } of order.sort((a, b) => a.rank - b.rank)) {
    await all((worker) => worker.startStorm(random() * 2 ** 32, keys, SHARED));
    await faults[name]();
    await traffic();
    await all((worker) => worker.endStorm());
    await recover(name);
  }

  const histories = await all((worker) => worker.history());
  // A cache that went without Redis throughout would break no rule.
  expect(Math.min(...histories.flatMap(({ hits }) => hits))).toBeGreaterThan(0);
  return {
    reads: histories.flatMap(({ reads }) => reads),
    writes: histories.flatMap(({ writes }) => writes),
    recoveries,
  };
}

it.each(Object.keys(deployments) as Topology[])(
  `keeps the guarantee on a %s, with seed ${seed}`,
  async (topology) => {
    const history = await play(topology);
    expect(check(history).slice(0, 5)).toEqual([]);

    // The same history must not pass if Redis had kept the first value that it was given.
    const frozen = history.reads.map((read) => ({
      ...read,
      value: { ...read.value!, version: 0 },
    }));
    expect(new Set(check({ ...history, reads: frozen }).map(({ rule }) => rule)).size).toBe(3);
  },
  240_000,
);

// Four real processes, two on each client library. Phases end on counts and conditions, never on
// how much a busy machine gets done in some time.

import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, it, onTestFinished } from 'vitest';
import type { RedisTierOptions } from '../../../lib/adapters/redis-tier.js';
import { eventually } from '../support/fleet.js';
import { Node } from '../support/node.js';
import { connectPeers } from './rpc.js';
import type { Origin, Worker } from './worker.js';

/** With these, no load passes to another process merely because one was slow. */
const PATIENT = { deadline: 30_000, lease: 60_000, heartbeat: 30_000 };

/** Far above the deadline, and far below for ever. */
const HUNG = 10_000;

const names = (prefix: string, length: number) => Array.from({ length }, (_, i) => prefix + i);

function startFleet(kind: string, port: number) {
  const versions = new Map<string, number>();
  const loads: { key: string; by: number }[] = [];
  const counts = { writes: 0 };
  const version = (key: string) => versions.get(key) ?? 0;
  const originFor = (by: number): Origin => ({
    async read(key) {
      const row = { key, version: version(key) };
      const isFirst = loads.every((load) => load.key !== 'hangs');
      loads.push({ key, by });
      await (key === 'hangs' && isFirst ? new Promise(() => {}) : sleep(Math.random() * 10));
      return row;
    },
    write(key) {
      counts.writes++;
      versions.set(key, version(key) + 1);
      return { key, version: version(key) };
    },
  });
  const children = ['ioredis', 'redis', 'ioredis', 'redis'].map((library) => {
    const file = new URL('worker.ts', import.meta.url);
    const child = fork(file, [library, kind, String(port)], { execArgv: ['--import', 'tsx'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  });
  const workers = children.map((child, index) => connectPeers<Worker>(child, originFor(index)));

  const shared = names('shared', 6);
  const owned = workers.map((_, index) => names(`own${index}-`, 2));
  const all = [...shared, ...owned.flat()];

  return {
    children,
    workers,
    loads,
    open: async (options: Partial<RedisTierOptions>) => {
      const name = randomUUID();
      await Promise.all(workers.map((worker) => worker.open({ name, ...options })));
    },
    /** Resolves when the storm has made this many more writes. */
    writes: async (count: number) => {
      const goal = counts.writes + count;
      await eventually(() => expect(counts.writes).toBeGreaterThan(goal));
    },
    /** Runs a storm for as long as `during`, and checks that it leaves nothing stale anywhere. */
    storm: async (during: () => Promise<void>) => {
      const storms = workers.map((worker, index) =>
        worker.storm({ shared, own: owned[index], all }),
      );
      await during();
      await Promise.all(workers.map((worker) => worker.calm()));
      const reports = await Promise.all(storms);
      for (const { reads, writes, wrong, slowestRead } of reports) {
        expect(wrong).toEqual([]);
        expect(Math.min(reads, writes)).toBeGreaterThan(0);
        expect(slowestRead).toBeLessThan(HUNG);
      }
      // Nothing has a TTL, so only an invalidation can end a stale value.
      for (const worker of workers) {
        await eventually(async () => expect(await worker.versions(all)).toEqual(all.map(version)));
      }
      return reports;
    },
  };
}

type Fleet = ReturnType<typeof startFleet>;

async function loadsEachColdKeyOnce({ open, workers, loads }: Fleet) {
  const keys = names('cold', 200);
  await open(PATIENT);
  await Promise.all(workers.map((worker) => worker.versions(keys)));
  expect(loads.map(({ key }) => key).sort()).toEqual(keys.sort());
}

async function survivesRacingWrites({ open, storm, writes }: Fleet) {
  await open(PATIENT);
  // Only the last writes of a storm can leave a stale value, so there are many short ones.
  for (let round = 0; round < 10; round++) {
    for (const { unreachable } of await storm(() => writes(60))) expect(unreachable).toBe(0);
  }
}

async function survivesTheDeathOfAHolder({ open, workers, children, loads }: Fleet) {
  const [holder, ...others] = workers;
  const loaders = () => loads.filter(({ key }) => key === 'hangs').map(({ by }) => by);
  await open({ ...PATIENT, lease: 3000 });
  void holder.versions(['hangs']);
  await eventually(() => expect(loaders()).toEqual([0]));
  const reads = Promise.all(others.map((worker) => worker.versions(['hangs'])));
  for (const worker of others) {
    await eventually(async () => expect((await worker.stats()).waits).toBe(1));
  }
  children[0].kill('SIGKILL');
  expect(await reads).toEqual([[0], [0], [0]]);
  expect(loaders()).toHaveLength(2);
}

it('keeps four processes coherent on a cluster', async () => {
  const fleet = startFleet('cluster', inject('redisPorts')!.cluster[0]);
  await loadsEachColdKeyOnce(fleet);
  await survivesRacingWrites(fleet);
  await survivesTheDeathOfAHolder(fleet);
});

it('keeps four processes coherent on a server, which is killed and restarted', async () => {
  const server = await Node.start();
  const fleet = startFleet('server', server.port);
  const everyWorker = async (check: (stats: Awaited<ReturnType<Worker['stats']>>) => void) => {
    for (const worker of fleet.workers) await eventually(async () => check(await worker.stats()));
  };
  await loadsEachColdKeyOnce(fleet);
  await survivesRacingWrites(fleet);

  await fleet.open({});
  await fleet.storm(async () => {
    await fleet.writes(100);
    await server.kill();
    await everyWorker(({ failures }) => expect(failures).toBeGreaterThan(0));
    await everyWorker(({ unreachable }) => expect(unreachable).toBeGreaterThan(0));
    await fleet.writes(200);
    await server.revive();
    await everyWorker(({ connected }) => expect(connected).toBe(true));
  });

  await survivesTheDeathOfAHolder(fleet);
});

// Real servers, and the things that go wrong with them.

import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished, vi } from 'vitest';
import type { Random } from '../../../lib/core/random.js';
import { beginMigration, Node } from '../support/node.js';
import { startProxy } from '../support/proxy.js';
import { clusterFlags, meet, reservePort } from '../support/servers.js';
import type { Topology } from './clients.js';

/** What a fault is given. `traffic` resolves when the fleet has made some more writes. */
interface Run {
  random: Random;
  traffic: () => Promise<void>;
}

export interface Deployment {
  /** Where clients connect. */
  ports: number[];
  /** Each ends with the servers in working order. */
  faults: Record<string, () => Promise<void>>;
}

const host = '127.0.0.1';

/** It outlasts the 30 seconds for which a sentinel does nothing after it has been stalled. */
export const eventually = (condition: () => unknown) =>
  vi.waitFor(condition, { timeout: 45_000, interval: 50 });

/**
 * The counters of messages. A process that finds one gone back clears the name, so the faults evict
 * them: an old entry must be refused even when nobody notices a rollback.
 */
async function countersOn({ admin }: Node): Promise<string[]> {
  return (await admin.keys('*')).filter((key) => /news|counter/.test(key));
}

/** The node comes back with entries that have been deleted since. */
async function restartFromSnapshot(node: Node, { traffic }: Run) {
  const eviction = (await countersOn(node)).map((key) => ['del', key]);
  await node.admin.pipeline(eviction).save().exec();
  await traffic();
  await node.kill();
  await traffic();
  await node.revive();
}

/** The replica can't log in again, so it misses the writes that the primary goes on confirming. */
async function fallBehind(replica: Node, primary: Node, { traffic }: Run) {
  await replica.catchUpWith(primary);
  await replica.admin.config('SET', 'masterauth', 'wrong', 'masteruser', 'nobody');
  await primary.admin.client('KILL', 'TYPE', 'REPLICA');
  await traffic();
}

/** A primary dies, and a replica that lagged takes its slots. Gives the new primary. */
async function failOverInCluster(primary: Node, others: Node[], run: Run): Promise<Node> {
  const replica = await Node.start(...(await clusterFlags()));
  const id = await primary.admin.cluster('MYID');
  for (const { admin } of [primary, ...others]) await meet(admin, replica.admin);
  await eventually(() => replica.admin.cluster('REPLICATE', id));
  await eventually(async () => {
    expect(await replica.admin.info()).toContain('link_status:up');
    expect(await replica.admin.cluster('INFO')).toContain('cluster_state:ok');
  });
  for (const key of await countersOn(primary)) await primary.admin.del(key);
  // The others would ignore the takeover of a node that they have yet to meet.
  const replicaId = await replica.admin.cluster('MYID');
  for (const { admin } of others) {
    await eventually(async () => expect(await admin.cluster('NODES')).toContain(replicaId));
  }
  await fallBehind(replica, primary, run);
  await primary.kill();
  await replica.admin.cluster('FAILOVER', 'TAKEOVER');
  await run.traffic();
  await primary.revive();
  await eventually(async () => expect(await primary.admin.info()).toContain('role:slave'));
  return replica;
}

/** The nodes have no room at all, so they evict whatever the policy allows, or else refuse writes. */
async function fill(nodes: Node[], policy: string, { traffic }: Run) {
  const limit = (bytes: number) =>
    Promise.all(
      nodes.map(({ admin }) => admin.config('SET', 'maxmemory-policy', policy, 'maxmemory', bytes)),
    );
  await limit(1);
  await traffic();
  await limit(0);
}

/** Keys of every kind vanish one by one, as when Redis is only a little short of memory. */
async function evictAtRandom(nodes: Node[], { random, traffic }: Run) {
  for (const { admin } of nodes) {
    const victims = (await admin.keys('*')).filter(() => random() < 0.3);
    await Promise.all(victims.map((key) => admin.del(key)));
  }
  await traffic();
}

async function dropConnections(nodes: Node[], { random, traffic }: Run) {
  for (const { admin } of nodes) {
    const ids = String(await admin.client('LIST')).matchAll(/^id=(\d+)/gm);
    for (const [, id] of ids) if (random() < 0.5) await admin.client('KILL', 'ID', id);
  }
  await traffic();
}

/** One server behind a proxy, with an ACL that withholds INFO. */
async function server(run: Run): Promise<Deployment> {
  const node = await Node.start('--user', 'default', 'on', 'nopass', '~*', '&*', '+@all', '-info');
  const proxy = await startProxy(node.port);
  return {
    ports: [proxy.port],
    faults: {
      async resets() {
        for (let round = 0; round < 2; round++) {
          proxy.reset(() => run.random() < 0.5);
          await run.traffic();
        }
      },
      restart: () => restartFromSnapshot(node, run),
      eviction: () => fill([node], 'allkeys-lru', run).then(() => evictAtRandom([node], run)),
      'no room': () => fill([node], 'noeviction', run),
    },
  };
}

/** A primary, a replica and a sentinel. */
async function sentinel(run: Run): Promise<Deployment> {
  const primary = await Node.start();
  const replica = await Node.start('--replicaof', host, String(primary.port));
  await replica.catchUpWith(primary);

  const port = await reservePort();
  const directory = mkdtempSync(join(tmpdir(), 'keyloft-sentinel-'));
  const file = join(directory, 'sentinel.conf');
  writeFileSync(
    file,
    `bind ${host}\nport ${port}\nsentinel monitor main ${host} ${primary.port} 1`,
  );
  const child = spawn(process.env.REDIS_SERVER!, [file, '--sentinel'], { stdio: 'ignore' });
  const admin = new Redis(port, host, { maxRetriesPerRequest: null }).on('error', () => {});
  onTestFinished(() => {
    admin.disconnect();
    child.kill('SIGKILL');
    rmSync(directory, { recursive: true, force: true });
  });
  // Only the primary can tell it of the replica, and the primary is going to die.
  await eventually(async () =>
    expect(await admin.call('SENTINEL', 'REPLICAS', 'main')).toHaveLength(1),
  );

  return {
    ports: [port],
    faults: {
      async failover() {
        await fallBehind(replica, primary, run);
        await replica.admin.config('SET', 'replica-read-only', 'no');
        await replica.admin.del(await countersOn(replica));
        await primary.kill();
        await eventually(() => admin.call('SENTINEL', 'FAILOVER', 'main'));
        await eventually(async () => expect(await replica.admin.info()).toContain('role:master'));
        await primary.revive('--replicaof', host, String(replica.port));
      },
      resets: () => dropConnections([primary, replica], run),
    },
  };
}

async function cluster(run: Run): Promise<Deployment> {
  const nodes = await Node.startCluster();
  const anyIndex = () => Math.floor(run.random() * nodes.length);
  return {
    ports: nodes.map(({ port }) => port),
    faults: {
      async resharding() {
        const index = anyIndex();
        const [from, to] = [nodes[index], nodes[(index + 1) % nodes.length]];
        const keys = await from.admin.keys('*');
        const slots = await Promise.all(keys.map((key) => from.admin.cluster('KEYSLOT', key)));
        const chosen = [...new Set(slots)].filter(() => run.random() < 0.5);
        const migrations = await Promise.all(chosen.map((slot) => beginMigration(slot, from, to)));
        for (const { move } of migrations) await move(1 + Math.floor(run.random() * 3));
        await run.traffic();
        for (const { finish } of migrations) await finish();
      },
      restart: () => restartFromSnapshot(nodes[anyIndex()], run),
      async failover() {
        const index = anyIndex();
        nodes[index] = await failOverInCluster(nodes[index], nodes.toSpliced(index, 1), run);
      },
      resets: () => dropConnections(nodes, run),
      eviction: () => fill(nodes, 'volatile-lru', run).then(() => evictAtRandom(nodes, run)),
    },
  };
}

export const deployments: Record<Topology, (run: Run) => Promise<Deployment>> = {
  server,
  sentinel,
  cluster,
};

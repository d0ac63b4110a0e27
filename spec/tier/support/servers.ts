import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { type RedisServer, startRedis } from '../../support/redis-server.js';

const SLOTS = 16_384;

/** Above the usual services, and below the ports that the system hands out by itself. */
const [FIRST_PORT, PORTS] = [12_000, 14_000];
let portsTried = Math.floor(Math.random() * PORTS);

/** A free port that stays so while its server is starting or down, as one from the system may not. */
export async function reservePort(): Promise<number> {
  for (let attempt = 0; attempt < PORTS; attempt++) {
    const port = FIRST_PORT + (portsTried++ % PORTS);
    const probe = createServer().listen(port, '127.0.0.1');
    if (!(await once(probe, 'listening').catch(() => false))) continue;
    await once(probe.close(), 'close');
    return port;
  }
  throw new Error('No port is free');
}

export async function clusterFlags(): Promise<string[]> {
  const flags = ['--cluster-enabled', 'yes', '--cluster-port', String(await reservePort())];
  // A node that is starved of the processor must not be taken for dead.
  return [...flags, '--cluster-node-timeout', '60000'];
}

/** Starts three nodes on loopback, and resolves when they are one working cluster. */
export async function startCluster(): Promise<RedisServer[]> {
  const nodes: RedisServer[] = [];
  while (nodes.length < 3) nodes.push(await startRedis(...(await clusterFlags())));
  const admins = nodes.map(({ port, host }) => new Redis(port, host));
  try {
    await formCluster(admins);
    return nodes;
  } finally {
    for (const admin of admins) admin.disconnect();
  }
}

/** Divides the slots evenly among new nodes, in order, and waits until they work together. */
export async function formCluster(admins: Redis[]): Promise<void> {
  for (const [index, admin] of admins.entries()) {
    const [from, to] = [index, index + 1].map((n) => Math.floor((n * SLOTS) / admins.length));
    await admin.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    await admin.call('CLUSTER', 'ADDSLOTSRANGE', from, to - 1);
    for (const other of admins.slice(0, index)) await meet(other, admin);
  }
  const giveUpAt = Date.now() + 30_000;
  for (const admin of admins) {
    while (!(await admin.cluster('INFO')).includes('cluster_state:ok')) {
      if (Date.now() > giveUpAt) throw new Error('The cluster did not form');
      await sleep(50);
    }
  }
}

export async function meet(member: Redis, newcomer: Redis): Promise<void> {
  const [, busPort] = (await newcomer.config('GET', 'cluster-port')) as string[];
  await member.call('CLUSTER', 'MEET', '127.0.0.1', newcomer.options.port!, busPort);
}

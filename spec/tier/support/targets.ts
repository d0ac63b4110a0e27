import { Cluster, Redis } from 'ioredis';
import { createClient, createCluster } from 'redis';
import { inject } from 'vitest';
import { createIoredis } from '../../../lib/adapters/ioredis.js';
import { createNodeRedis } from '../../../lib/adapters/node-redis.js';
import type { RedisClient } from '../../../lib/adapters/redis-tier.js';
import { StandIn } from '../../../lib/stand-in/index.js';
import { adoptIoredis, adoptNodeRedis } from '../../clients/versions.js';

/** A server and a client library. What it opens is closed when the test ends. */
export interface Target {
  title: string;
  connect(): Promise<RedisClient>;
  /** A client for looking and meddling, and one for each of its nodes. */
  admin(): Promise<{ admin: Redis | Cluster; nodes: Redis[] }>;
}

const host = '127.0.0.1';

// On a busy machine the clients' own timeouts can fail a cache's first subscription. It would try
// again after a cooldown, but on a manual clock that never passes.
const connectTimeout = 60_000;
const patient = { commandOptions: { timeout: 60_000 } };

function pair(server: string, ioredis: () => Redis | Cluster, nodeRedis: () => object): Target[] {
  const connectIoredis = async () => {
    const client = adoptIoredis(ioredis() as Redis) as Redis | Cluster;
    await client.ping();
    return client;
  };
  const admin = async () => {
    const client = await connectIoredis();
    return {
      admin: client,
      nodes: client.isCluster ? (client as Cluster).nodes() : [client as Redis],
    };
  };
  const connectNodeRedis = () => adoptNodeRedis(nodeRedis() as never);
  return [
    { title: `ioredis on ${server}`, connect: connectIoredis, admin },
    { title: `node-redis on ${server}`, connect: connectNodeRedis, admin },
  ];
}

/** Both libraries on a stand-in. */
export function standInTargets(standIn = new StandIn()): Target[] {
  return pair(
    'the stand-in',
    () => createIoredis(standIn, { connectTimeout, retryStrategy: () => 5 }),
    () =>
      createNodeRedis(standIn, { ...patient, socket: { connectTimeout, reconnectStrategy: 5 } }),
  );
}

const ports = inject('redisPorts');

/** The real servers if they have been started, and otherwise a stand-in. */
export const targets: Target[] = ports
  ? [
      ...pair(
        'a server',
        () => new Redis(ports.single, host, { connectTimeout }),
        () => createClient({ ...patient, socket: { host, port: ports.single, connectTimeout } }),
      ),
      ...pair(
        'a cluster',
        () =>
          new Cluster([{ host, port: ports.cluster[0] }], {
            slotsRefreshTimeout: connectTimeout,
            redisOptions: { connectTimeout },
          }),
        () =>
          createCluster({
            ...patient,
            rootNodes: [{ socket: { host, port: ports.cluster[0] } }],
            defaults: { socket: { connectTimeout } },
          }),
      ),
    ]
  : standInTargets();

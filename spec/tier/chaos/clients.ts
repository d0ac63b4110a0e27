import { createRequire } from 'node:module';
import type { RedisClient } from '../../../lib/adapters/redis-tier.js';

export type Topology = 'server' | 'sentinel' | 'cluster';

/** One way to connect. `variant` is a pool from node-redis, and auto-pipelining from the others. */
export interface ClientKind {
  library: string;
  variant: boolean;
}

const require = createRequire(import.meta.url);
const host = '127.0.0.1';
const isNodeRedis = (library: string) => library.startsWith('redis');

/** Every kind of client that can reach `topology`, in one list for each process. */
export function clientKinds(topology: Topology): ClientKind[][] {
  const kindsOf = (library: string): ClientKind[] => {
    if (library === 'redis4' && topology === 'sentinel') return [];
    const hasVariant = !isNodeRedis(library) || (topology === 'server' && library !== 'redis4');
    return (hasVariant ? [false, true] : [false]).map((variant) => ({ library, variant }));
  };
  return [
    ['ioredis4', 'redis'],
    ['ioredis', 'redis5'],
    ['ioredis6', 'iovalkey', 'redis4'],
  ].map((libraries) => libraries.flatMap(kindsOf));
}

/** Connects on the client's defaults, except that it tries again sooner after losing a server. */
export async function connect(
  { library, variant }: ClientKind,
  topology: Topology,
  ports: number[],
): Promise<RedisClient> {
  const nodes = ports.map((port) => ({ host, port }));
  const exported = require(library);
  if (!isNodeRedis(library)) {
    const options = { enableAutoPipelining: variant, retryStrategy: () => 100 };
    // The lone server withholds INFO, which the ready check needs.
    const server = { ...nodes[0], enableReadyCheck: false };
    const where = topology === 'sentinel' ? { sentinels: nodes, name: 'main' } : server;
    const client =
      topology === 'cluster'
        ? new exported.Cluster(nodes, options)
        : new exported({ ...where, ...options });
    await client.on('error', () => {}).ping();
    return client;
  }
  const socket = { reconnectStrategy: () => 100 };
  const create = {
    server: () =>
      exported[variant ? 'createClientPool' : 'createClient']({
        socket: { ...socket, ...nodes[0] },
      }),
    sentinel: () => exported.createSentinel({ name: 'main', sentinelRootNodes: nodes }),
    cluster: () =>
      exported.createCluster({
        rootNodes: nodes.map((node) => ({ socket: node })),
        defaults: { socket },
      }),
  };
  const client = create[topology]();
  await client.on('error', () => {}).connect();
  return client;
}

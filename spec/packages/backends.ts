import { Redis } from 'ioredis';
import { createClient } from 'redis';
import * as redis4 from 'redis4';
import { afterAll, beforeAll, beforeEach, describe, onTestFinished } from 'vitest';
import { createOn } from '../../lib/adapters/clients/node-redis-hook.js';
import { createIoredis } from '../../lib/adapters/ioredis.js';
import { createNodeRedis } from '../../lib/adapters/node-redis.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { adoptNodeRedis } from '../clients/versions.js';
import { startRedis, type RedisServer } from '../support/redis-server.js';

/** Makes clients of a server that is empty when each test begins. They close when it ends. */
export interface Backend {
  ioredis(): Redis;
  nodeRedis(): Promise<NodeRedis>;
  nodeRedis4(): Promise<object>;
}

type NodeRedis = ReturnType<typeof createClient<{}, {}, {}, 3, {}>>;

// BullMQ's workers insist on this.
const options = { maxRetriesPerRequest: null };

/** Defines the same tests for the stand-in and, if REDIS_SERVER is set, for a real Redis. */
export function onEachBackend(subject: string, define: (backend: Backend) => void): void {
  describe(`${subject} on the stand-in`, () => {
    let standIn: StandIn;
    beforeEach(() => void (standIn = new StandIn()));
    define(closing(
      () => createIoredis(standIn, options),
      () => createNodeRedis(standIn) as NodeRedis,
      () => createOn(redis4, standIn),
    ));
  });

  describe.runIf(process.env.REDIS_SERVER)(`${subject} on Redis`, () => {
    let server: RedisServer;
    const address = () => ({ host: server.host, port: server.port });
    const backend = closing(
      () => new Redis({ ...options, ...address() }),
      () => createClient({ socket: address() }),
      () => redis4.createClient({ socket: address() }),
    );
    // A high `hz` makes it notice short timeouts promptly.
    beforeAll(async () => {
      server = await startRedis('--hz', '100');
    });
    afterAll(() => server.stop());
    beforeEach(() => backend.ioredis().flushall());
    define(backend);
  });
}

function closing(
  ioredis: () => Redis,
  nodeRedis: () => NodeRedis,
  nodeRedis4: () => object,
): Backend {
  return {
    nodeRedis4: () => adoptNodeRedis(nodeRedis4() as never),
    ioredis() {
      const client = ioredis();
      onTestFinished(() => client.disconnect());
      return client;
    },
    async nodeRedis() {
      const client = nodeRedis();
      onTestFinished(() => {
        if (client.isOpen) client.destroy();
      });
      await client.connect();
      return client;
    },
  };
}

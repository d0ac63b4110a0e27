// Every address here is the tripwire's, which fails the file if a client reaches it.

import { createHook } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { connect, createServer, type NetConnectOpts } from 'node:net';
import { redirect } from 'keyloft/mock';
import { StandIn } from 'keyloft/stand-in';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { constructOn } from '../../lib/adapters/clients/ioredis-hook.js';
import { createOn } from '../../lib/adapters/clients/node-redis-hook.js';
import { serve } from '../../lib/adapters/clients/upstash-requester.js';
import { tripwire } from './tripwire.js';
import {
  adoptIoredis,
  adoptNodeRedis,
  ioredisVersions,
  next,
  nodeRedisVersions,
} from './versions.js';

const { host, port, path, url } = await tripwire();
const byName = { host: 'localhost', port };
const secureUrl = `rediss://localhost:${port}`;

const attempts: string[] = [];
createHook({
  init(_id, type) {
    if (/GETADDRINFO|QUERYWRAP|CONNECTWRAP|TLSWRAP/.test(type)) attempts.push(type);
  },
}).enable();

afterEach(() => expect(attempts.splice(0), 'look-ups and connections').toEqual([]));

it('would notice a look-up or a connection', async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, host);
  await next(server, 'listening');
  const own = { host: 'localhost', family: 4, port: Object(server.address()).port };
  await next(connect(own).resume(), 'close');
  server.close();
  expect(attempts.splice(0)).toEqual(
    expect.arrayContaining(['GETADDRINFOREQWRAP', 'TCPCONNECTWRAP']),
  );
});

describe.each(ioredisVersions())('$name', ({ library, open }) => {
  const { Redis, Cluster } = library;
  const foreign = class extends library.AbstractConnector {
    connect = async () => connect({ host, port });
  };
  const addresses = [
    [url],
    [secureUrl],
    [path],
    [port, host],
    [port, host, { tls: {} }],
    [{ host, port }, undefined],
    [{ ...byName, tls: { servername: 'localhost' } }],
    [{ path }],
    [{ ...byName, sentinels: [byName], name: 'main' }],
    [{ ...byName, sentinels: [byName], name: 'main', tls: {}, enableTLSForSentinelMode: true }],
    [{ host, port, Connector: foreign }],
  ];

  async function visit(standIn: StandIn, create: (args: unknown[]) => InstanceType<typeof Redis>) {
    const overrides: object = { host, port, tls: {}, Connector: foreign };
    for (const args of addresses) {
      const client = create(args);
      await client.incr('n');
      await adoptIoredis(client.duplicate().duplicate(overrides)).incr('n');
    }
    expect(standIn.db.get('n')).toBe(String(2 * addresses.length));
  }

  it('dials no address', async () => {
    const standIn = new StandIn();
    await visit(standIn, (args) => open(standIn, ...args));
  });

  it('dials no address once redirected, and refuses a cluster', async () => {
    const [standIn, own] = [new StandIn(), new StandIn()];
    expect(redirect(library, standIn)).toBe(library);
    await visit(standIn, (args) => adoptIoredis(new Redis(...(args as []))));
    expect(await open(own, url).get('n')).toBeNull();
    expect(() => new Cluster([byName])).toThrow('single server');
    expect(() => new Cluster([byName], { lazyConnect: true }).connect()).toThrow('single server');
  });
});

describe.each(nodeRedisVersions())('node-redis $major', ({ library, open, major }) => {
  const addresses: object[] = [
    { url },
    { url: secureUrl },
    { socket: { host, port } },
    { socket: { ...byName, tls: true } },
    { socket: { path } },
    { url: secureUrl, socket: { tls: true }, maintNotifications: 'auto' },
    ...(major > 5 ? [{ url: `unix://${path}` }] : []),
  ];

  async function visit(standIn: StandIn, create: (options: object) => ReturnType<typeof open>) {
    for (const options of addresses) {
      const client = await create(options);
      await client.incr('n');
      await (await adoptNodeRedis(client.duplicate().duplicate(options))).incr('n');
    }
    expect(standIn.db.get('n')).toBe(String(2 * addresses.length));
  }

  it('dials no address', async () => {
    const standIn = new StandIn();
    await visit(standIn, (options) => open(standIn, options));
  });

  it("dials no address with a client's own options", async () => {
    const standIn = new StandIn();
    const { options, constructor } = await open(standIn, { url });
    await (await adoptNodeRedis(library.createClient({ ...options }) as never)).incr('n');
    await (await adoptNodeRedis(Reflect.construct(constructor, [options]))).incr('n');
    expect(standIn.db.get('n')).toBe('2');
  });

  it('leaves the clients that are not for a stand-in as they were', () => {
    expect(library.createClient({ url }).options).toMatchObject({ url, socket: { host, port } });
  });

  it('dials no address once redirected', async () => {
    const [standIn, own] = [new StandIn(), new StandIn()];
    redirect(library, standIn);
    await visit(standIn, (options) => adoptNodeRedis(library.createClient<{}, {}, {}>(options)));
    expect(await (await open(own, { url })).get('n')).toBeNull();
  });

  it('finds that a redirected cluster is a single server', async () => {
    const cluster = redirect(library, new StandIn()).createCluster({ rootNodes: [{ url }] });
    const errors: unknown[] = [];
    await expect(cluster.on('error', (error) => errors.push(error)).connect()).rejects.toThrow();
    expect(String(errors[0])).toMatch('cluster support disabled');
  });

  it.runIf(major > 4)('finds no sentinel once redirected', async () => {
    const options = { name: 'main', sentinelRootNodes: [byName], maxCommandRediscovers: 0 };
    const sentinel = redirect(library, new StandIn()).createSentinel(options);
    await expect(sentinel.on('error', () => {}).connect()).rejects.toThrow(/sentinel/i);
  });

  it.runIf(major > 4)('keeps a redirected pool, and duplicates of its clients', async () => {
    const standIn = new StandIn();
    const pool = redirect(library, standIn).createClientPool({ url: secureUrl });
    await pool.connect();
    const client = await pool.execute((pooled) => pooled.duplicate({ url }));
    await (await adoptNodeRedis(client)).set('k', 'v');
    expect(await pool.get('k')).toBe('v');
    await pool.close();
  });
});

describe('a version whose hook no longer works', () => {
  const refusal = 'cannot be kept off the network';
  const standIn = new StandIn();

  it('is refused if it ignores Connector', () => {
    class Redis {
      parseOptions() {}
      constructor(...args: unknown[]) {
        if (!args.some((arg) => Object(arg).lazyConnect)) connect({ host, port });
      }
    }
    expect(() => constructOn(Redis, standIn, [url])).toThrow(refusal);
    expect(() => redirect({ default: Redis, Redis, Cluster: class {} }, standIn)).toThrow(refusal);
  });

  it('is refused if its options go round the wrapped members', () => {
    class Client {
      static parseURL() {}
      options = {};
      duplicate = () => this;
    }
    for (const createClient of [() => new Client(), () => ({})]) {
      const library = { createClient, createCluster() {} };
      expect(() => createOn(library, standIn, { url })).toThrow(refusal);
      expect(() => redirect(library, standIn)).toThrow(refusal);
    }
  });

  /** A node-redis whose clients do no more than `take` with their options. */
  function imitation(take: (options: { socket?: object }) => void) {
    class Client {
      static parseURL = () => ({ socket: { host, port } });
      static factory = () => (options: object) => new Client(options);
      constructor(readonly options: object = {}) {
        take(options);
      }
      connect() {}
      duplicate() {
        return new (this.constructor as typeof Client)({ ...this.options });
      }
    }
    return { createClient: (options: never) => Client.factory()(options), createCluster() {} };
  }

  it('is refused if it leaves its socket options until it connects', () => {
    expect(() =>
      createOn(
        imitation(() => {}),
        standIn,
        { url },
      ),
    ).toThrow(refusal);
  });

  it('fails to connect if its socket ignores construct', async () => {
    const library = imitation((options) => void (taken = { ...options.socket }));
    let taken = {};
    createOn(library, standIn, { url });
    const options = { ...taken, port, construct: undefined };
    expect(String(await next(connect(options as NetConnectOpts), 'error'))).toMatch(refusal);
  });

  it('is refused if it sends HTTP some other way', () => {
    const Redis = Object.assign(class {}, { fromEnv() {} });
    expect(() => redirect({ Redis }, standIn)).toThrow(refusal);
  });
});

describe('a version that is too old', () => {
  const require = createRequire(import.meta.url);
  const standIn = new StandIn();
  // redis 3 would dial the default port, which the tripwire does not have, so its dialling is cut.
  const dial = vi.spyOn(require('redis3').RedisClient.prototype, 'create_stream');
  dial.mockImplementation(() => {});

  it.each([
    ['redis3', 'Use redis 4.6 or later, 5 or 6'],
    ['ioredis4', 'Use ioredis 5.3 or later, ioredis 6'],
  ])('%s is refused before it has a client, however it is loaded', async (name, advice) => {
    for (const library of [require(name), await import(name)]) {
      expect(() => redirect(library, standIn)).toThrow(advice);
    }
    expect(dial).not.toHaveBeenCalled();
  });

  it('is refused by the functions that create a client', () => {
    expect(() => createOn(require('redis3'), standIn, { url })).toThrow('Use redis 4.6');
    expect(() => constructOn(require('ioredis4').Redis, standIn, [url])).toThrow('Use ioredis 5.3');
    expect(() => serve({}, standIn)).toThrow('Use @upstash/redis 1.34');
    expect(dial).not.toHaveBeenCalled();
  });
});

it('names what it cannot redirect', () => {
  expect(() => redirect({})).toThrow("library must be a Redis client's module");
  expect(() => redirect(import('ioredis'))).toThrow("as from await import('ioredis')");
  expect(() => redirect(createRequire(import.meta.url)('ioredis-mock'))).toThrow('not a mock');
  expect(() => redirect({}, {} as never)).toThrow('standIn must be a StandIn');
});

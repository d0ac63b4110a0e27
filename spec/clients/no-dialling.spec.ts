// Every address here is the tripwire's, which fails the file if a client reaches it.

import { createHook } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { connect, createServer, type NetConnectOpts } from 'node:net';
import { redirect } from 'keyloft/mock';
import { StandIn } from 'keyloft/stand-in';
import { afterEach, describe, expect, it } from 'vitest';
import { constructOn } from '../../lib/adapters/clients/ioredis-hook.js';
import { createOn } from '../../lib/adapters/clients/node-redis-hook.js';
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
    expect(() => redirect({ default: Redis, Cluster: class {} }, standIn)).toThrow(refusal);
  });

  it('is refused if its options go round the wrapped members', () => {
    class Client {
      static parseURL() {}
      options = {};
      duplicate = () => this;
    }
    for (const createClient of [() => new Client(), () => ({})]) {
      expect(() => createOn({ createClient }, standIn, { url })).toThrow(refusal);
      expect(() => redirect({ createClient }, standIn)).toThrow(refusal);
    }
  });

  it('fails to connect if its socket ignores construct', async () => {
    const client = createOn(nodeRedisVersions()[2].library, standIn, { url });
    const options = { ...Object(client).options.socket, port, construct: undefined };
    expect(String(await next(connect(options as NetConnectOpts), 'error'))).toMatch(refusal);
  });

  it('is refused if it sends HTTP some other way', () => {
    const Redis = Object.assign(class {}, { fromEnv() {} });
    expect(() => redirect({ Redis }, standIn)).toThrow(refusal);
  });
});

it('names what it cannot redirect', () => {
  expect(() => redirect({})).toThrow("library must be a Redis client's module");
  expect(() => redirect(import('ioredis'))).toThrow("as from await import('ioredis')");
  expect(() => redirect(createRequire(import.meta.url)('ioredis-mock'))).toThrow('not a mock');
  expect(() => redirect({}, {} as never)).toThrow('standIn must be a StandIn');
});

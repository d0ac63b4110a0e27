// Every kind of client is driven or refused. Clusters and sentinels need the real servers.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis as Upstash } from '@upstash/redis';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import { createIoredis } from '../../lib/adapters/ioredis.js';
import { type RedisClient, RedisLock } from '../../lib/adapters/redis-tier.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { driverFor, Script } from '../../lib/tier/redis/driver.js';
import {
  adoptIoredis,
  adoptNodeRedis,
  ioredisVersions,
  nodeRedisVersions,
  type NodeRedisClient,
} from '../clients/versions.js';
import { reservePort } from './support/servers.js';

const require = createRequire(import.meta.url);
const ports = inject('redisPorts');
const host = '127.0.0.1';
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

const ECHO = new Script<string>(`return ARGV[1]`);
const echo = (client: RedisClient, text: string) => ECHO.run(driverFor(client), [text], [text]);

interface Kind {
  title: string;
  open: () => unknown;
  prefix?: string;
  database?: number;
}

let sentinelPort = 0;

function ioredisKinds(): Kind[] {
  return ['ioredis4', 'ioredis', 'ioredis6', 'iovalkey'].flatMap((name) => {
    const Redis = require(name);
    const sentinels = () => ({ sentinels: [{ host, port: sentinelPort }], name: 'main' });
    return [{}, { enableAutoPipelining: true, keyPrefix: 'app:' }].flatMap((options) =>
      Object.entries({
        client: () => new Redis({ host, port: ports!.single, db: 2, ...options }),
        sentinel: () => new Redis({ ...sentinels(), db: 2, ...options }),
        cluster: () => new Redis.Cluster([{ host, port: ports!.cluster[0] }], options),
      }).map(([kind, create]) => ({
        title: `${name} ${kind} ${Object.keys(options).join()}`,
        open: () => adoptIoredis(create()),
        prefix: options.keyPrefix,
        database: kind === 'cluster' ? 0 : 2,
      })),
    );
  });
}

async function adopt(client: NodeRedisClient) {
  onTestFinished(() => (client.destroy ? client.destroy() : client.disconnect()));
  await client.on('error', () => {}).connect();
  return client;
}

function nodeRedisKinds(): Kind[] {
  return nodeRedisVersions().flatMap(({ name, major }) => {
    const redis = require(name);
    const mapped = { RESP: 3, commandOptions: { typeMapping: { 36: Buffer, 58: String } } };
    const variants: Record<string, unknown>[] = [{}];
    if (major > 4) variants.push(mapped);
    if (major > 5) variants.push({ RESP: 2, keyPrefix: 'app:' });
    return variants.flatMap((options) => {
      const single = { socket: { host, port: ports!.single }, database: 2, ...options };
      const rootNodes = [{ socket: { host, port: ports!.cluster[0] } }];
      const sentinel = () => ({
        name: 'main',
        sentinelRootNodes: [{ host, port: sentinelPort }],
        nodeClientOptions: { database: 2 },
        ...options,
      });
      return Object.entries({
        client: () => redis.createClient(single),
        cluster: () => redis.createCluster({ rootNodes, ...options }),
        pool: () => redis.createClientPool(single, { maximum: 3 }),
        sentinel: () => redis.createSentinel(sentinel()),
      })
        .slice(0, major > 4 ? 4 : 2)
        .map(([kind, create]) => ({
          title: `${name} ${kind} ${Object.keys(options).join()}`,
          open: () => adopt(create()),
          prefix: options.keyPrefix as string | undefined,
          database: kind === 'cluster' ? 0 : 2,
        }));
    });
  });
}

function standInKinds(): Kind[] {
  return [
    ...ioredisVersions().map(({ name, open }) => ({
      title: name,
      open: () => open(new StandIn(), { db: 2, keyPrefix: 'app:', enableAutoPipelining: true }),
      prefix: 'app:',
      database: 2,
    })),
    ...nodeRedisVersions().flatMap(({ name, major, open }) => {
      const client = () => open(new StandIn(), { database: 2 });
      const pool = async () => adopt((await client()).createPool({ maximum: 3 }) as never);
      return [
        { title: name, open: client, database: 2 },
        ...(major > 4 ? [{ title: `${name} pool`, open: pool, database: 2 }] : []),
      ];
    }),
  ];
}

if (ports) {
  const directory = mkdtempSync(join(tmpdir(), 'keyloft-sentinel-'));
  let stop: () => void;
  beforeAll(async () => {
    sentinelPort = await reservePort();
    const file = join(directory, 'sentinel.conf');
    const monitor = `sentinel monitor main ${host} ${ports.single} 1`;
    writeFileSync(file, `bind ${host}\nport ${sentinelPort}\n${monitor}\n`);
    const sentinel = spawn(process.env.REDIS_SERVER!, [file, '--sentinel']);
    stop = () => sentinel.kill('SIGKILL');
    let log = '';
    sentinel.stdout.on('data', (chunk) => (log += chunk));
    await eventually(() => expect(log).toContain('+monitor'));
  });
  afterAll(() => {
    stop();
    rmSync(directory, { recursive: true, force: true });
  });
}

const kinds = ports ? [...ioredisKinds(), ...nodeRedisKinds()] : standInKinds();

describe.each(kinds)('$title', ({ open, prefix = '', database }) => {
  it('runs a new script for keys on any node, and hears what it publishes', async () => {
    const driver = driverFor((await open()) as RedisClient);
    const channel = { name: randomUUID() };
    const heard: string[] = [];
    const subscription = driver.subscribe(channel, {
      message: (text) => heard.push(text),
      broken() {},
    });
    onTestFinished(() => subscription.close());
    await subscription.ready;

    const script = new Script(`-- ${channel.name}
      redis.call('SET', KEYS[1], '', 'PX', 1)
      redis.call('PUBLISH', ARGV[1], KEYS[1])
      return { KEYS[1], ARGV[1], #ARGV .. '' }`);
    const keys = Array.from({ length: 20 }, (_, i) => `key ${i}`);
    const replies = await Promise.all(keys.map((key) => script.run(driver, [key], [channel])));
    const fullName = `${prefix}${channel.name}${database || ''}`;
    expect(replies).toEqual(keys.map((key) => [prefix + key, fullName, '1']));
    await eventually(() => expect(heard.toSorted()).toEqual(keys.map((k) => prefix + k).sort()));

    const failing = new Script(`return redis.call('NOSUCH')`);
    await expect(failing.run(driver, ['k'], [])).rejects.toThrow(/Unknown Redis command/i);
    expect(await new Script(`#!lua flags=allow-oom\nreturn`).run(driver, ['k'], [])).toBe(null);
  });

  it('refuses a reply that names another request, and goes on over a new connection', async () => {
    const client = (await open()) as RedisClient;
    const driver = driverFor(client);
    const connection = await driver.use(async (lent) => lent);
    await echo(client, 'first');
    const stray = connection.evaluate('eval', `return { 'other', 'value' }`, ['k'], []);
    await expect(stray).rejects.toThrow("another request's reply");
    await eventually(async () => expect(await echo(client, 'k')).toBe('k'));
  });
});

/** A proxy to the real server that can lose a reply, or reset its connections. */
async function startProxy(port: number) {
  const sockets: Socket[] = [];
  const proxy = {
    port: 0,
    losesNextReply: false,
    reset: () => sockets.splice(0).forEach((socket) => socket.resetAndDestroy()),
  };
  const server = createServer((near) => {
    const far = connect(port, host).setNoDelay();
    sockets.push(near.setNoDelay());
    near.on('error', () => {}).on('close', () => far.destroy());
    far.on('error', () => {}).on('close', () => near.end());
    near.pipe(far).on('data', (reply) => {
      if (proxy.losesNextReply) proxy.losesNextReply = false;
      else near.write(reply);
    });
  });
  await new Promise<void>((resolve) => server.listen(0, host, resolve));
  onTestFinished(() => void server.close());
  proxy.port = (server.address() as AddressInfo).port;
  return proxy;
}

/** Makes a request every few milliseconds until twenty in a row are answered. None may be wrong. */
async function expectRecovery(client: RedisClient) {
  const wrong: string[] = [];
  let [sent, streak] = [0, 0];
  await eventually(() => {
    const text = `request ${sent++}`;
    echo(client, text).then(
      (reply) => (reply === text ? streak++ : wrong.push(reply)),
      () => (streak = 0),
    );
    expect(streak).toBeGreaterThan(20);
  });
  expect(wrong).toEqual([]);
}

describe.runIf(ports)('replies out of step', () => {
  const through = (name: string, port: number) =>
    name.startsWith('redis')
      ? adoptNodeRedis(require(name).createClient({ socket: { host, port } }))
      : adoptIoredis(new (require(name))(port, host));

  it.each(['ioredis', 'ioredis6', 'iovalkey', 'redis4', 'redis5', 'redis'])(
    'mends %s after a reply is lost',
    async (name) => {
      const proxy = await startProxy(ports!.single);
      const client = await through(name, proxy.port);
      await echo(client, 'first');
      proxy.losesNextReply = true;
      const lost = echo(client, 'lost').catch(() => 'lost');
      await eventually(() => expect(proxy.losesNextReply).toBe(false));
      await expectRecovery(client);
      expect(await lost).toBe('lost');
      expect(await client.ping('its own')).toBe('its own');
    },
  );

  it.each([0, 1, 3])('mends node-redis 5 when it writes to a dead socket, %i', async (more) => {
    const proxy = await startProxy(ports!.single);
    const client = await through('redis5', proxy.port);
    await echo(client, 'first');
    const ask = () => void echo(client, 'early').catch(() => {});
    (client as NodeJS.EventEmitter).once('reconnecting', () =>
      setImmediate(() => Array.from({ length: more }, ask)),
    );
    await new Promise((resume) => setTimeout(resume));
    proxy.reset();
    ask();
    await expectRecovery(client);
  });
});

it('takes no reply without an id for its own', async () => {
  const client = adoptIoredis(createIoredis(new StandIn(), { retryStrategy: () => 1 }));
  await client.ping();
  const spy = vi.spyOn(client, 'call');
  for (const reply of [1, 'OK', null, [], [1, 4, 0]]) {
    spy.mockResolvedValueOnce(reply);
    await expect(new RedisLock(client, 'k').tryAcquire()).rejects.toMatchObject({
      code: 'UNREACHABLE',
    });
    await client.ping();
  }
});

it.each([
  "ERR unknown subcommand 'SETINFO'. Try CLIENT HELP.",
  "NOPERM User app has no permissions to run the 'client|setinfo' command",
])("takes %s for another request's reply", async (message) => {
  const client = adoptIoredis(createIoredis(new StandIn(), { retryStrategy: () => 1 }));
  await client.ping();
  vi.spyOn(client, 'call').mockRejectedValueOnce(new Error(message));
  await expect(echo(client, 'k')).rejects.toThrow("another request's reply");
});

it('refuses every other kind of client by name', () => {
  const [redis4, redis5, redis] = ['redis4', 'redis5', 'redis'].map((name) => require(name));
  const ioredis = new (require('ioredis'))({ lazyConnect: true });
  const upstash = new Upstash({ url: 'https://example.invalid', token: 'none' });
  const refusals: [string, unknown[]][] = [
    [
      'legacy mode',
      [
        redis4.createClient({ legacyMode: true }),
        redis5.createClient().legacy(),
        redis.createClient().legacy(),
      ],
    ],
    [
      'a pipeline or a transaction',
      [
        ioredis.pipeline(),
        ioredis.multi(),
        ...[redis4, redis5, redis].map((library) => library.createClient().multi()),
      ],
    ],
    ['Upstash', [upstash]],
    // A client of that version would dial as it is made.
    ['redis 3', [Object.create(require('redis3').RedisClient.prototype)]],
    ['ioredis-mock', [new (require('ioredis-mock'))()]],
    ['a promise', [Promise.resolve(ioredis)]],
    ['replica', [ioredis.duplicate({ sentinels: [{}], name: 'main', role: 'slave' })]],
    ['got undefined', [undefined]],
    ['client must be', [{ duplicate() {}, sendCommand() {} }, 'redis://host']],
  ];
  for (const [name, clients] of refusals) {
    for (const client of clients) expect(() => new RedisLock(client as never, 'k')).toThrow(name);
  }
});

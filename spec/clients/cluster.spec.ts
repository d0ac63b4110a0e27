// The cluster and sentinel clients, unmodified. Every address that they are given is the tripwire's.

import { createHook } from 'node:async_hooks';
import { Queue, Worker } from 'bullmq';
import type * as Ioredis from 'ioredis';
import type * as NodeRedis from 'redis';
import { LoadingCache } from 'keyloft';
import { redirect, type Router } from 'keyloft/mock';
import { redisTier } from 'keyloft/redis-tier';
import { StandIn, StandInCluster, StandInSentinel } from 'keyloft/stand-in';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { tripwire } from './tripwire.js';
import { adoptIoredis, ioredisVersions, next, nodeRedisVersions } from './versions.js';

vi.setConfig({ testTimeout: 30_000 });
const PATIENTLY = { timeout: 20_000 };

const { port } = await tripwire();
const seed = { host: 'localhost', port };

const attempts: string[] = [];
createHook({
  init(_id, type) {
    if (/GETADDRINFO|QUERYWRAP|CONNECTWRAP|TLSWRAP/.test(type)) attempts.push(type);
  },
}).enable();
afterEach(() => expect(attempts.splice(0), 'look-ups and connections').toEqual([]));

/** These are on the first, second and third of three shards. */
const KEYS = ['b', 'c', 'a'];

/** Leads only the sentinel clients that ask for `mymaster` to `set`. */
const onlyTo =
  (set: StandInSentinel): Router =>
  (_, client) =>
    client.kind === 'sentinel' && client.name === 'mymaster' ? set : undefined;

interface Commands {
  get(key: string): Promise<unknown>;
  set(key: string, value: string): Promise<unknown>;
}

function openIoredis(library: typeof Ioredis, options?: Ioredis.ClusterOptions) {
  const client = new library.Cluster([seed], { redisOptions: { tls: {} }, ...options });
  onTestFinished(() => client.disconnect());
  return client.on('error', () => {});
}

async function openNodeRedis(library: typeof NodeRedis, options?: object) {
  const client = library.createCluster({ rootNodes: [{ socket: seed }], ...options });
  onTestFinished(() => void client.disconnect().catch(() => {}));
  await client.on('error', () => {}).connect();
  return client;
}

const clients = [
  ...ioredisVersions().map(({ name, library }) => ({
    name,
    library: library as object,
    open: async (): Promise<Commands> => openIoredis(library),
  })),
  ...nodeRedisVersions().map(({ major, library }) => ({
    name: `node-redis ${major}`,
    library: library as object,
    open: (): Promise<Commands> => openNodeRedis(library),
  })),
];

describe.each(clients)('the cluster client of $name', ({ library, open }) => {
  it('is known to a router for what it is, which need know only the way in', async () => {
    const cluster = new StandInCluster();
    redirect(library, ({ host }, { kind }) =>
      host === seed.host && kind === 'cluster' ? cluster : new StandIn(),
    );
    const client = await open();
    for (const key of KEYS) await client.set(key, key);
    expect(cluster.primaries.map(({ db }) => db.dbsize())).toEqual([1, 1, 1]);
  });

  it('spreads keys, and follows a slot that moves and a failover', async () => {
    const cluster = new StandInCluster({ replicas: 1 });
    redirect(library, cluster);
    const client = await open();
    for (const key of [...KEYS, '{b}2']) await client.set(key, key);
    expect(cluster.primaries.map(({ db }) => db.keys('?'))).toEqual(KEYS.map((key) => [key]));

    const [first, second] = cluster.primaries;
    const move = cluster.beginMove('b', second);
    move.moveKeys('b');
    expect([await client.get('b'), await client.get('{b}2')]).toEqual(['b', '{b}2']);
    move.finish();
    expect(await client.get('{b}2')).toBe('{b}2');
    expect(first.call('INFO', 'errorstats')).toMatch(/ASK:count=1\r\n.*MOVED:count=1/);

    const log = cluster.failOver(second).record();
    await client.set('c', 'after');
    expect(log.commands.map(({ name }) => name)).toContain('set');
  });
});

describe.each(ioredisVersions())('the cluster client of $name', ({ library }) => {
  it('carries on when a primary goes down', async () => {
    const cluster = new StandInCluster({ replicas: 1 });
    const client = openIoredis(redirect(library, cluster));
    await client.set('a', '1');
    cluster.nodeFor('a').goDown();
    expect(await client.incr('a')).toBe(2);
  });

  it('reads from replicas, and runs transactions and scripts within a slot', async () => {
    const cluster = new StandInCluster({ replicas: 1 });
    const client = openIoredis(redirect(library, cluster), { scaleReads: 'slave' });
    const log = cluster.replicasOf(cluster.nodeFor('u'))[0].record();
    await client.multi().set('{u}1', 'x').set('{u}2', 'y').exec();
    expect(await client.mget('{u}1', '{u}2')).toEqual(['x', 'y']);
    expect(log.commands.map(({ name }) => name)).toContain('mget');
    expect(await client.eval("return redis.call('DEL', KEYS[1])", 1, '{u}1')).toBe(1);
    await expect(client.mget('a', 'b')).rejects.toThrow('CROSSSLOT');
  });

  it('hears what any node publishes', async () => {
    const cluster = new StandInCluster();
    const client = openIoredis(redirect(library, cluster));
    const heard: string[] = [];
    await client.on('message', (_, message) => heard.push(message)).subscribe('news');
    cluster.nodes.forEach((node, index) => node.call('PUBLISH', 'news', index));
    await expect.poll(() => heard, PATIENTLY).toEqual(['0', '1', '2']);
  });

  it('looks no SRV record up', async () => {
    const client = openIoredis(redirect(library, new StandInCluster()), { useSRVRecords: true });
    expect(await client.incr('n')).toBe(1);
  });

  it('fails if the router refuses its addresses', async () => {
    const client = openIoredis(
      redirect(library, () => undefined),
      { lazyConnect: true },
    );
    await expect(client.connect()).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  });
});

it("ioredis's sharded subscribers follow a slot that moves", async () => {
  const cluster = new StandInCluster();
  const library = redirect(ioredisVersions()[0].library, cluster);
  const client = openIoredis(library, { shardedSubscribers: true });
  await next(client, 'subscribersReady');
  await client.ssubscribe('b');
  const message = next(client, 'smessage');
  expect(cluster.call('SPUBLISH', 'b', 'hello')).toBe(1);
  expect((await message).slice(0, 2)).toEqual(['b', 'hello']);

  cluster.moveSlot('b', cluster.nodes[1]);
  client.refreshSlotsCache();
  await expect.poll(() => cluster.call('SPUBLISH', 'b', 'again'), PATIENTLY).toBe(1);
});

describe.each(nodeRedisVersions())('the cluster client of node-redis $major', ({ library }) => {
  it('hears both kinds of message', async () => {
    const cluster = new StandInCluster({ replicas: 1 });
    const client = await openNodeRedis(redirect(library, cluster), { useReplicas: true });
    const heard: string[] = [];
    await client.subscribe('news', (message) => heard.push(message));
    for (const key of KEYS) await client.sSubscribe(key, (message) => heard.push(message));
    await client.publish('news', 'all');
    for (const key of KEYS) await client.sPublish(key, key);
    expect(heard).toEqual(['all', ...KEYS]);
  });
});

it('runs BullMQ, through a failover and a move of its slot', async () => {
  const cluster = new StandInCluster({ replicas: 1 });
  const library = redirect(ioredisVersions()[0].library, cluster);
  const options = () => ({ connection: openIoredis(library) as never, prefix: '{b}' });
  const queue = new Queue('mail', options());
  const done: number[] = [];
  const worker = new Worker('mail', async ({ data }) => void done.push(data), options());
  worker.on('error', () => {});
  const changes = [
    () => {},
    () => cluster.failOver(cluster.nodeFor('b')),
    () => cluster.moveSlot('b', cluster.nodeFor('a')),
  ];
  for (const [index, change] of changes.entries()) {
    change();
    await queue.add('send', index);
    await expect.poll(() => queue.getCompletedCount(), PATIENTLY).toBe(index + 1);
  }
  expect(done).toEqual([0, 1, 2]);
  await worker.close(true);
  await queue.close();
});

it.each([clients[0], clients.at(-1)!])('runs the tier through $name', async ({ library, open }) => {
  const cluster = new StandInCluster({ replicas: 1 });
  redirect(library, cluster);
  let loads = 0;
  const [one, other] = (await Promise.all([open(), open()])).map((client) => {
    const tier = redisTier(client as never, { name: 'users' });
    const load = async (key: string) => `${key} ${++loads}`;
    const cache = new LoadingCache({ maxEntries: 100, ttl: 60_000, load, tier });
    onTestFinished(() => cache.close());
    return cache;
  });
  const keys = Array.from({ length: 20 }, (_, index) => `user:${index}`);
  const values = await Promise.all(keys.map((key) => one.get(key)));
  expect(await Promise.all(keys.map((key) => other.get(key)))).toEqual(values);
  expect(loads).toBe(keys.length);
  expect(cluster.primaries.filter(({ db }) => db.dbsize() > 1)).toHaveLength(3);

  await one.set('user:0', 'changed');
  await expect.poll(() => other.get('user:0'), PATIENTLY).toBe('changed');
});

describe.each(ioredisVersions())('the sentinel client of $name', ({ library }) => {
  const open = (set: StandInSentinel, options?: Ioredis.RedisOptions) => {
    const { Redis } = redirect(library, onlyTo(set));
    return adoptIoredis(new Redis({ sentinels: [seed], name: 'mymaster', ...options }));
  };

  it('follows a failover, and the loss of a primary', async () => {
    const set = new StandInSentinel({ password: 'p', sentinelPassword: 's' });
    const secure = { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true };
    const client = open(set, { password: 'p', sentinelPassword: 's', ...secure });
    const portOfServer = async () => Number(/tcp_port:(\d+)/.exec(await client.info())![1]);
    expect([await client.incr('n'), await portOfServer()]).toEqual([1, 6379]);
    set.failOver();
    expect([await client.incr('n'), await portOfServer()]).toEqual([2, 6380]);
    set.sentinels[0].goDown();
    set.primary.goDown();
    expect([await client.incr('n'), await portOfServer()]).toEqual([3, 6379]);
  });

  it('listens for failovers, and can ask for a replica', async () => {
    const set = new StandInSentinel();
    const client = open(set, { role: 'slave', failoverDetector: true });
    await next(client, 'failoverSubscribed');
    set.primary.db.set('k', 'v');
    expect(await client.get('k')).toBe('v');
    await expect(client.set('k', 'w')).rejects.toThrow('READONLY');
  });
});

it.each(nodeRedisVersions().slice(1))(
  'the sentinel client of node-redis $major follows a failover, and the loss of a primary',
  async ({ library }) => {
    const set = new StandInSentinel();
    const options = { name: 'mymaster', sentinelRootNodes: [seed], replicaPoolSize: 1 };
    const client = redirect(library, onlyTo(set)).createSentinel(options);
    onTestFinished(() => client.destroy());
    await client.on('error', () => {}).connect();
    expect(await client.incr('n')).toBe(1);
    const heard: string[] = [];
    await client.subscribe('news', (message) => heard.push(message));
    for (const change of [() => set.failOver(), () => set.primary.goDown()]) {
      change();
      await expect.poll(() => client.getMasterNode(), PATIENTLY).toMatchObject(set.primary.address);
      await client.incr('n');
      await expect.poll(() => set.primary.call('PUBLISH', 'news', 'x'), PATIENTLY).toBe(1);
    }
    await expect.poll(() => heard.length, PATIENTLY).toBeGreaterThanOrEqual(2);
    expect(set.primary.db.get('n')).toBe('3');
  },
);

// States that only real servers get into.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Cluster, Redis } from 'ioredis';
import { createCluster } from 'redis';
import { describe, expect, it } from 'vitest';
import { BloomGuard } from '../../../lib/index.js';
import { adoptIoredis, adoptNodeRedis } from '../../clients/versions.js';
import { createFleet, eventually } from '../support/fleet.js';
import { beginMigration, Node } from '../support/node.js';

const host = '127.0.0.1';
const UNREACHABLE = { code: 'UNREACHABLE' };
const USERS = ['--user', 'limited', 'on', '>secret', '~*', '&*', '+@all', '-@dangerous'];
const LIMITED = { username: 'limited', password: 'secret', enableReadyCheck: false };

const AOF = ['--appendonly', 'yes', '--appendfsync', 'always'];
const DEBUG = ['--enable-debug-command', 'yes'];

function fleetOn({ port, admin }: Node, options: () => object = () => ({})) {
  return createFleet({
    title: 'a server',
    connect: async () => adoptIoredis(new Redis({ port, host, ...options() })),
    admin: async () => ({ admin, nodes: [admin] }),
  });
}

/** Gives a function that puts the server's log back as it is now. */
async function keepLog({ admin }: Node) {
  const [, dir] = (await admin.config('GET', 'dir')) as string[];
  const paths = readdirSync(`${dir}/appendonlydir`).map((file) => `${dir}/appendonlydir/${file}`);
  const contents = paths.map((path) => readFileSync(path));
  return () => paths.forEach((path, index) => writeFileSync(path, contents[index]));
}

async function rewriteLog({ admin }: Node) {
  await admin.bgrewriteaof();
  await eventually(async () => expect(await admin.info()).toMatch(/^aof_rewrites:1/m));
  await eventually(async () => expect(await admin.info()).toMatch(/^aof_rewrite_in_progress:0/m));
}

describe.each([
  ['with INFO', {}, {}],
  ['without INFO', LIMITED, LIMITED],
  ['without INFO, after one with it', {}, LIMITED],
  ['with INFO, after one without', LIMITED, {}],
])('a process %s', (_title, first, later) => {
  /** A writer has set 'k'. `read` asks for it in a new process. */
  async function startFleet(node: Node) {
    let options: object = first;
    const { join, keyOf } = await fleetOn(node, () => options);
    const { cache } = await join();
    await cache.set('k', 'old');
    const read = async ({ port, admin } = node) => {
      // A miss must be the tier's doing.
      expect(await admin.get(keyOf('k'))).toContain('old');
      options = { ...later, port };
      const reader = await join();
      const value = await reader.cache.get('k');
      reader.cache.close();
      expect(reader.errors).toEqual([]);
      return value;
    };
    const deleteAndExit = async () => {
      await cache.delete('k');
      cache.close();
    };
    return { read, deleteAndExit };
  }

  it.each([
    ['by default', []],
    ['where hashes stay compact for longer', ['--hash-max-ziplist-value', '100000']],
  ])('gets no deleted entry after a restart from a snapshot, %s', async (_how, flags) => {
    const node = await Node.start(...USERS, ...flags);
    const { read, deleteAndExit } = await startFleet(node);
    await node.admin.save();
    await deleteAndExit();
    await node.kill();
    await node.revive();
    expect(await read()).toBeUndefined();
  });

  it.each(['as written', 'rewritten'])('gets none after a restart from a log, %s', async (how) => {
    const node = await Node.start(...USERS, ...AOF);
    const { read, deleteAndExit } = await startFleet(node);
    if (how === 'rewritten') await rewriteLog(node);
    const loseTail = await keepLog(node);
    await deleteAndExit();
    await node.kill();
    loseTail();
    await node.revive();
    expect(await read()).toBeUndefined();
  });

  // A reload keeps the server's addresses and its seed, as another server's may happen to be equal.
  it.runIf(first === LIMITED || later === LIMITED).each([
    ['a snapshot', ['RELOAD', 'NOSAVE'], []],
    ['a snapshot of compact hashes', ['RELOAD', 'NOSAVE'], ['--hash-max-ziplist-value', '100000']],
    ['a log', ['LOADAOF'], []],
  ])('gets none after the same server has reloaded %s', async (_what, reload, flags) => {
    const node = await Node.start(...USERS, ...AOF, ...DEBUG, ...flags);
    const { read, deleteAndExit } = await startFleet(node);
    await node.admin.save();
    const loseTail = await keepLog(node);
    await deleteAndExit();
    loseTail();
    await node.admin.call('DEBUG', ...reload);
    expect(await read()).toBeUndefined();
  });

  it('stays warm through a save, a rewrite of the log and a flush of the scripts', async () => {
    const node = await Node.start(...USERS, ...AOF);
    const { read } = await startFleet(node);
    await node.admin.save();
    await rewriteLog(node);
    await node.admin.script('FLUSH');
    expect(await read()).toBe('old');
  });

  it.each(['a snapshot', 'commands'])(
    'stays warm with a replica that got the entry by %s, and trusts nothing there once it is promoted',
    async (how) => {
      const [primary, replica] = [await Node.start(...USERS), await Node.start(...USERS)];
      const attach = () =>
        replica.admin.replicaof(host, primary.port).then(() => replica.catchUpWith(primary));
      if (how === 'commands') await attach();
      const { read } = await startFleet(primary);
      if (how === 'a snapshot') await attach();
      expect(await read()).toBe('old');
      await replica.catchUpWith(primary);
      await replica.admin.replicaof('NO', 'ONE');
      expect(await read(replica)).toBeUndefined();
    },
  );
});

it.each(['-object -hkeys', '-info -object', '-info -hkeys'])(
  'shares entries, and sees a replayed log, under an ACL with %s',
  async (denied) => {
    const acl = `--user default on nopass ~* &* +@all ${denied}`.split(' ');
    const node = await Node.start(...acl, ...AOF);
    const { join, keyOf } = await fleetOn(node, () => ({ enableReadyCheck: false }));
    const [a, b] = [await join(), await join()];
    await a.cache.set('k', 'v');
    expect(await b.cache.get('k')).toBe('v');
    for (const { cache } of [a, b]) cache.close();
    await node.kill();
    await node.revive();
    expect(await node.admin.exists(keyOf('k'))).toBe(1);
    expect(await (await join()).cache.get('k')).toBeUndefined();
  },
);

it('stays warm on a cluster without INFO, except in the slots of a node that restarts', async () => {
  const nodes = await Node.startCluster(...USERS);
  const ports = nodes.map(({ port }) => ({ host, port }));
  const { join, keyOf } = await createFleet({
    title: 'a cluster',
    connect: async () => adoptIoredis(new Cluster(ports, { redisOptions: LIMITED }) as never),
    admin: async () => ({ admin: adoptIoredis(new Cluster(ports) as never), nodes: [] }),
  });
  const keys = [...Array(100).keys()];
  const writer = await join();
  await Promise.all(keys.map((key) => writer.cache.set(key, 'v')));
  writer.cache.close();
  await nodes[0].admin.save();
  await nodes[0].kill();
  await nodes[0].revive();
  await eventually(async () => expect(await nodes[0].admin.cluster('INFO')).toContain('state:ok'));
  const restored = await nodes[0].admin.keys('*');
  const others = keys.filter((key) => !restored.includes(keyOf(key)));
  expect(others.length).toBeLessThan(90);
  expect([...(await (await join()).cache.getMany(keys)).keys()]).toEqual(others);
});

it('trusts nothing on a server that was a replica for a while', async () => {
  const node = await Node.start();
  const { join } = await fleetOn(node);
  await (await join()).cache.set('k', 'v');
  await Promise.all([node.admin.replicaof(host, node.port), node.admin.replicaof('NO', 'ONE')]);
  expect(await (await join()).cache.get('k')).toBeUndefined();
});

it('shares entries between processes with INFO and without', async () => {
  const logins = [LIMITED, {}, LIMITED];
  const { join } = await fleetOn(await Node.start(...USERS), () => logins.shift()!);
  const [a, b, c] = [await join(), await join(), await join()];
  await a.cache.set('a', 1);
  await b.cache.clear();
  await b.cache.set('b', 2);
  await a.cache.set('a', 1);
  expect([await b.cache.get('a'), await c.cache.get('a'), await c.cache.get('b')]).toEqual([
    1, 1, 2,
  ]);
});

describe.each([
  ['ioredis', (ports: number[]) => adoptIoredis(new Cluster(ports) as never)],
  [
    'node-redis',
    (ports: number[]) =>
      adoptNodeRedis(
        createCluster({ rootNodes: ports.map((port) => ({ socket: { host, port } })) }) as never,
      ),
  ],
])('%s on a cluster', (_title, open) => {
  /** Two caches that hold 100 keys, which have changed at the origin since. */
  async function startFleet() {
    const nodes = await Node.startCluster();
    const ports = nodes.map(({ port }) => port);
    const fleet = await createFleet({
      title: 'a cluster',
      connect: async () => open(ports),
      admin: async () => ({ admin: adoptIoredis(new Cluster(ports) as never), nodes: [] }),
    });
    const join = () => fleet.join({}, { deadline: 1000, heartbeat: 500 });
    const [a, b] = [await join(), await join()];
    const keys = [...Array(100).keys()];
    await Promise.all(keys.map((key) => a.cache.set(key, 'old')));
    await b.cache.getMany(keys);
    for (const key of keys) fleet.rows.set(key, 'new');
    const slots = await Promise.all(
      keys.map((key) => nodes[0].admin.cluster('KEYSLOT', fleet.keyOf(key))),
    );

    /** Deletes every key, and expects just those in the slots that are `broken` to fail. */
    const deleteAll = async (broken: (slot: number) => boolean) => {
      const [failing, others] = [true, false].map((is) =>
        keys.filter((key) => broken(slots[key]) === is),
      );
      await Promise.all(
        failing.map((key) => expect(a.cache.delete(key)).rejects.toMatchObject(UNREACHABLE)),
      );
      await Promise.all(others.map((key) => a.cache.delete(key)));
      await eventually(() => expect(others.filter((key) => b.cache.peek(key))).toEqual([]));
      const { bypassed } = a.tier.stats();
      await a.cache.getMany(others);
      expect(a.tier.stats().bypassed).toBe(bypassed);
    };
    const recovered = async () => {
      await Promise.all([a.connected(), b.connected()]);
      await eventually(async () => {
        expect(new Set((await b.cache.getMany(keys)).values())).toEqual(new Set(['new']));
      });
    };
    return { fleet, nodes, slots, deleteAll, recovered };
  }

  const nodeOf = (slot: number) => Math.floor(((slot + 1) * 3) / 16_385);

  it('lets a slot that is migrating affect only its own keys', async () => {
    const { nodes, slots, deleteAll, recovered } = await startFleet();
    const [from, to] = [0, 1].map((step) => nodes[(nodeOf(slots[0]) + step) % 3]);
    const migration = await beginMigration(slots[0], from, to);
    await migration.move(1);
    await deleteAll((slot) => slot === slots[0]);
    await migration.finish();
    await recovered();
  });

  // MIGRATE fails on a key that both nodes have, which would stop the operator's resharding.
  it.each(['a counter', 'a shard'])('makes no key twice while %s is migrating', async (what) => {
    const { fleet, nodes } = await startFleet();
    const { cache } = await fleet.join();
    await cache.set(0, 'v', { tags: ['t'] });
    const entry = fleet.keyOf(0);
    const moved =
      what === 'a counter'
        ? [`keyloft:{news35}:${fleet.name}`]
        : [entry.slice(0, entry.indexOf('}') + 1), entry];
    const slot = await nodes[0].admin.cluster('KEYSLOT', moved[0]);
    const [from, to] = [0, 1].map((step) => nodes[(nodeOf(slot) + step) % 3]);
    const migration = await beginMigration(slot, from, to);
    await migration.move(moved);
    // It may be refused until the slot has settled.
    await cache.set(0, 'v', { tags: ['t'] }).catch(() => {});
    expect((await to.admin.cluster('GETKEYSINSLOT', slot, 100)).sort()).toEqual(moved);
    await migration.finish();
  });

  it('keeps its guard, which learns of new rows, while a slot is migrating', async () => {
    const { fleet, nodes, slots } = await startFleet();
    const guard = new BloomGuard({ capacity: 100, errorRate: 1e-9 });
    const [guarded, writer] = [await fleet.join({ guard }), await fleet.join()];
    await guard.rebuild([]);
    const [from, to] = [0, 1].map((step) => nodes[(nodeOf(slots[0]) + step) % 3]);
    await (await beginMigration(slots[0], from, to)).move(1);
    await expect(writer.cache.delete(0)).rejects.toMatchObject(UNREACHABLE);
    await eventually(() => expect(guard.has(0)).toBe(true));
    await expect(guarded.cache.delete(0)).rejects.toMatchObject(UNREACHABLE);
    expect([guarded.tier.stats().connected, guard.has('ghost')]).toEqual([false, false]);
  });

  // The first node has the counter that is used while all is well.
  it('lets a node that is down affect only its own keys', async () => {
    const { nodes, deleteAll, recovered } = await startFleet();
    await nodes[0].kill();
    await deleteAll((slot) => nodeOf(slot) === 0);
    await nodes[0].revive();
    await recovered();
  });
});

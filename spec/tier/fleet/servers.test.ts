// States that only real servers get into.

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

function fleetOn({ port, admin }: Node, login: () => object = () => ({})) {
  return createFleet({
    title: 'a server',
    connect: async () => adoptIoredis(new Redis(port, host, login())),
    admin: async () => ({ admin, nodes: [admin] }),
  });
}

describe.each([
  ['INFO', {}],
  ['no INFO', LIMITED],
])('with %s', (_title, login) => {
  it('gives a new process no deleted entry after a restart from a snapshot', async () => {
    const node = await Node.start(...USERS);
    const { join, keyOf } = await fleetOn(node, () => login);
    const { cache } = await join();
    await cache.set('k', 'old');
    await node.admin.save();
    await cache.delete('k');
    cache.close();
    await node.kill();
    await node.revive();
    expect(await node.admin.get(keyOf('k'))).toContain('old');
    expect(await (await join()).cache.get('k')).toBeUndefined();
  });

  it('stays warm when a replica is added, and trusts nothing on it once it is promoted', async () => {
    const [primary, replica] = [await Node.start(...USERS), await Node.start(...USERS)];
    let { port } = primary;
    const { join, start, keyOf } = await createFleet({
      title: 'the current primary',
      connect: async () => adoptIoredis(new Redis(port, host, login)),
      admin: async () => ({ admin: primary.admin, nodes: [] }),
    });
    await (await join()).cache.set('k', 'v');
    await replica.admin.replicaof(host, primary.port);
    await eventually(async () => expect(await replica.admin.exists(keyOf('k'))).toBe(1));
    expect(await (await start()).cache.get('k')).toBe('v');

    await replica.admin.replicaof('NO', 'ONE');
    ({ port } = replica);
    expect(await (await start()).cache.get('k')).toBeUndefined();
  });
});

it('sees a reload without INFO, even if the address in the server is the same', async () => {
  const node = await Node.start(...USERS, '--enable-debug-command', 'yes');
  const { join, keyOf } = await fleetOn(node, () => LIMITED);
  const { cache } = await join();
  await cache.set('k', 'old');
  await node.admin.save();
  await cache.delete('k');
  cache.close();
  await node.admin.call('DEBUG', 'RELOAD', 'NOSAVE');
  expect(await node.admin.get(keyOf('k'))).toContain('old');
  expect(await (await join()).cache.get('k')).toBeUndefined();
});

it.each([
  ['alone', LIMITED],
  ['beside a process that has it', {}],
])('sees a failover without INFO, %s, even if the address is the same', async (_title, first) => {
  const [primary, replica] = [await Node.start(...USERS), await Node.start(...USERS)];
  await replica.admin.replicaof(host, primary.port);
  // WAIT covers only what came before its own connection's last write.
  const replicated = async () => {
    await primary.admin.incr('synced');
    expect(await primary.admin.wait(1, 20_000)).toBe(1);
  };
  // The witness must arrive as commands, since a snapshot would change its encoding.
  await replicated();
  const logins = [first];
  let { port } = primary;
  const { join, keyOf } = await createFleet({
    title: 'the current primary',
    connect: async () => adoptIoredis(new Redis(port, host, logins.shift() ?? LIMITED)),
    admin: async () => ({ admin: primary.admin, nodes: [] }),
  });
  await (await join()).cache.set('k', 'v');
  expect(await (await join()).cache.get('k')).toBe('v');
  await replicated();
  await replica.admin.replicaof('NO', 'ONE');

  const shard = keyOf('k').slice(0, keyOf('k').indexOf('}') + 1);
  const address = await replica.admin.eval('return tostring(redis)', 0);
  expect(await replica.admin.hset(shard, 'address', `${address as string}hashtable`)).toBe(0);
  ({ port } = replica);
  expect(await (await join()).cache.get('k')).toBeUndefined();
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

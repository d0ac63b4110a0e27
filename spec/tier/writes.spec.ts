import type { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BloomGuard, type TieredCache } from '../../lib/index.js';
import { createFleet, eventually } from './support/fleet.js';
import { targets } from './support/targets.js';

const writes: [string, (cache: TieredCache) => Promise<unknown>][] = [
  ['set', (cache) => cache.set('k', 'new')],
  ['delete', (cache) => cache.delete('k')],
  ['markStale', (cache) => cache.markStale('k')],
  ['deleteTag', (cache) => cache.deleteTag('of k')],
  ['clear', (cache) => cache.clear()],
];

describe.each(targets)('$title', (target) => {
  describe.each(writes)('%s', (_name, write) => {
    async function pair() {
      const fleet = await createFleet(target);
      fleet.rows.set('k', 'old');
      return { ...fleet, a: await fleet.join(), b: await fleet.join() };
    }

    it("reaches Redis and every process's memory, and is read back at once", async () => {
      const { a, b, rows, join } = await pair();
      for (const { cache } of [a, b]) await cache.get('k');
      rows.set('k', 'new');
      const written = write(a.cache);
      expect(await a.cache.get('k')).toBe('new');
      await written;
      expect(await (await join()).cache.get('k')).toBe('new');
      await eventually(async () => expect(await b.cache.get('k')).toBe('new'));
    });

    it('goes through on a Redis that is full, which takes no value', async () => {
      const { a, b, rows, nodes, admin, keyOf, leaseEnded } = await pair();
      for (const { cache } of [a, b]) await cache.get('k');
      const limit = async (bytes: number) => {
        for (const node of nodes) await node.config('SET', 'maxmemory', bytes);
      };
      onTestFinished(() => limit(0));
      await limit(1);
      rows.set('k', 'new');
      await write(a.cache);
      await eventually(async () => expect(await b.cache.get('k')).toBe('new'));
      await leaseEnded('k');
      expect(String(await admin.get(keyOf('k')))).not.toContain('"new"');
      // What it loads is still kept in memory, once the last of the write's messages has come.
      await eventually(async () => {
        await b.cache.get('k');
        await leaseEnded('k');
        expect([b.cache.peek('k'), a.errors, b.errors]).toEqual(['new', [], []]);
      });
    });

    it('revokes a load elsewhere, even one whose process does not hear', async () => {
      const { a, b, rows, loads, pause, join, leaseEnded } = await pair();
      const load = pause();
      const read = b.cache.get('k');
      await eventually(() => expect(loads).toHaveLength(1));
      load.stop();
      b.tap.deaf = true;
      rows.set('k', 'new');
      await write(a.cache);
      load.resolve();
      expect(await read).toBe('old');
      await leaseEnded('k');
      await eventually(() => expect(b.cache.peek('k')).toBeUndefined());
      expect(await (await join()).cache.get('k')).toBe('new');
    });

    it('keeps a reply that it overtook from being stored', async () => {
      const { a, b, rows, leaseEnded } = await pair();
      await a.cache.get('k');
      await leaseEnded('k');
      await b.cache.set('witness', 1);
      const release = b.tap.hold('after');
      const read = b.cache.get('k');
      await eventually(() => expect(b.tap.held).toBe(1));
      rows.set('k', 'new');
      await write(a.cache);
      await a.cache.delete('witness');
      await eventually(() => expect(b.cache.peek('witness')).toBeUndefined());
      release();
      expect([await read, await b.cache.get('k')]).toEqual(['old', 'new']);
    });
  });

  it('deletes a tag from every shard, and spares the rest, even those being loaded', async () => {
    const { join, rows, loads, pause } = await createFleet(target);
    const a = await join();
    const keys = Array.from({ length: 100 }, (_, key) => key);
    const odd = 'odd\n\ud800';
    await Promise.all(
      keys.map((key) => a.cache.set(key, 1, { tags: key % 2 ? [odd, 'x'] : ['x'] })),
    );
    rows.set('k', 'v');
    const load = pause();
    const read = a.cache.get('k');
    await eventually(() => expect(loads).toEqual(['k']));
    expect(await a.cache.deleteTag(odd)).toBe(50);
    load.resolve();
    await read;
    const found = await (await join()).cache.getMany([...keys, 'k']);
    expect([...found.keys()]).toEqual([...keys.filter((key) => key % 2 === 0), 'k']);
    expect(loads.filter((key) => key === 'k')).toHaveLength(1);
  });

  it('is not misled by what Redis evicts', async () => {
    const { join, admin, keysByNode } = await createFleet(target);
    const a = await join();
    await a.cache.set('k', 'old', { tags: ['t'] });
    for (const key of (await keysByNode()).flat()) if (key.includes(':tag:')) await admin.del(key);
    await a.cache.deleteTag('t');
    await a.cache.set('other', 'new', { tags: ['t'] });
    expect(await (await join()).cache.get('k')).toBeUndefined();
  });

  it('keeps the order of writes that are not awaited', async () => {
    const { join } = await createFleet(target);
    const { cache } = await join();
    void cache.set('cleared', 1);
    void cache.clear();
    void cache.set('tagged before', 1, { tags: ['t'] });
    void cache.deleteTag('t');
    void cache.set('tagged after', 1, { tags: ['t'] });
    for (let i = 0; i < 1500; i++) void cache.set(i % 1200, i);
    await cache.delete(1);
    const keys = ['cleared', 'tagged before', 'tagged after', 0, 1, 1199];
    expect(Object.fromEntries(await (await join()).cache.getMany(keys))).toEqual({
      'tagged after': 1,
      0: 1200,
      1199: 1199,
    });
  });

  it('passes on every addition to a guard, and echoes none', async () => {
    const { join, rows } = await createFleet(target);
    const guards = [0, 1].map(() => new BloomGuard({ capacity: 1000, errorRate: 1e-9 }));
    const [a, b] = [await join({ guard: guards[0] }), await join({ guard: guards[1] })];
    await guards[0].rebuild(['loaded']);
    await guards[1].rebuild([]);
    rows.set('loaded', 1);
    b.tap.commands.length = 0;
    await Promise.all([a.cache.set('set', 1), a.cache.delete(2), a.cache.markStale(3n)]);
    await a.cache.get('loaded');
    guards[0].add('added');
    const keys = ['set', 2, 3n, 'loaded', 'added', 'never'];
    await eventually(() => expect(keys.filter((key) => !guards[1].has(key))).toEqual(['never']));
    expect(b.tap.commands).toEqual([]);
  });

  it('tells nobody of a key that its guard refuses', async () => {
    const { join } = await createFleet(target);
    const guarded = () => join({ guard: new BloomGuard({ capacity: 10 }) });
    const [a, b] = [await guarded(), await guarded()];
    await b.cache.set('kept', 1);
    await b.cache.set('witness', 1);
    expect(() => a.cache.delete(undefined)).toThrow(TypeError);
    await a.cache.delete('witness');
    await eventually(() => expect(b.cache.peek('witness')).toBeUndefined());
    expect([b.cache.peek('kept'), b.errors]).toEqual([1, []]);
  });

  it('keeps no old copy when the new value does not fit in its own memory', async () => {
    const { join } = await createFleet(target);
    const { cache, errors } = await join({ maxMemory: 10_000, policy: 'noeviction' });
    const large = 'x'.repeat(20_000);
    await cache.set('k', 'old');
    await cache.set('k', large);
    expect(errors).toMatchObject([{ code: 'OOM' }]);
    expect(await cache.get('k')).toBe(large);
  });

  it("closes its subscriber, and leaves the user's client and the fleet's entries", async () => {
    const { join, name, nodes } = await createFleet(target);
    const subscribers = async () => {
      const replies = nodes.map((node) => node.pubsub('NUMSUB', `keyloft:{${name}:news}`));
      return (await Promise.all(replies)).reduce((sum, [, count]) => sum + Number(count), 0);
    };
    const { cache, client, tier, errors } = await join();
    await cache.set('k', 'v');
    expect(await subscribers()).toBe(1);
    cache.close();
    await eventually(async () => expect(await subscribers()).toBe(0));
    expect([tier.stats().connected, errors]).toEqual([false, []]);
    expect(await (client as Redis).exists(name)).toBe(0);
    expect(await (await join()).cache.get('k')).toBe('v');
  });
});

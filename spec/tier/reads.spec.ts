import { describe, expect, it } from 'vitest';
import { type LoadContext, ManualClock } from '../../lib/index.js';
import { rateLimit } from '../../lib/loading/origin/rate-limits.js';
import { createFleet, eventually } from './support/fleet.js';
import { targets } from './support/targets.js';

describe.each(targets)('$title', (target) => {
  it('reads from memory, then Redis in one round trip, then the origin', async () => {
    const { join, rows, loads, leaseEnded } = await createFleet(target);
    const [a, b] = [
      await join(),
      await join({ origin: { limits: [rateLimit({ limit: 1, window: 1e6 })] } }),
    ];
    rows.set('k', 'v').set('own', 'v');
    expect(await a.cache.get('k')).toBe('v');
    await leaseEnded('k');
    // Redis hits owe nothing to the origin's limits, which this uses up.
    await b.cache.get('own');
    await leaseEnded('own');

    b.tap.commands.length = 0;
    expect([await b.cache.get('k'), await b.cache.get('k')]).toEqual(['v', 'v']);
    expect(b.tap.commands).toHaveLength(1);
    expect(loads).toEqual(['k', 'own']);
    expect(b.tier.stats()).toMatchObject({ hits: 1, misses: 1, bypassed: 0 });
  });

  it.each([{}, { staleIfError: 5000 }])(
    'keeps a copy no longer than Redis will: %o',
    async (more) => {
      const { join, admin, keyOf } = await createFleet(target);
      const clock = new ManualClock();
      const options = { ttl: 600_000, jitter: 0, ...more };
      const [a, b] = [await join(options), await join({ ...options, clock })];
      await a.cache.set('k', 'v');
      await admin.pexpire(keyOf('k'), 100_000);
      await eventually(async () =>
        expect([await b.cache.get('k'), b.cache.peek('k')]).toEqual(['v', 'v']),
      );
      clock.advance(50_000);
      expect(b.cache.peek('k')).toBe('v');
      clock.advance(50_000 - (more.staleIfError ?? 0));
      expect(b.cache.peek('k')).toBeUndefined();
    },
  );

  it('gives every key an expiry, from the TTL, the loader or maxTtl', async () => {
    const { join, admin, keyOf, keysByNode, leaseEnded } = await createFleet(target);
    const load = (ttl: number, context: { ttl?: number }) => (context.ttl = ttl);
    const { cache } = await join({ load, jitter: 0 }, { maxTtl: 900_000 });
    await Promise.all([cache.get(300_000), cache.get(0), cache.set('endless', 1, { tags: ['t'] })]);
    await Promise.all([leaseEnded(300_000), leaseEnded(0)]);
    const left = await Promise.all([300_000, 'endless', 0].map((key) => admin.pttl(keyOf(key))));
    expect(left.map((ms) => Math.ceil(ms / 100_000))).toEqual([3, 9, -0]);
    for (const key of (await keysByNode()).flat()) expect(await admin.pttl(key)).toBeGreaterThan(0);
  });

  it('keeps no copy in memory for longer than maxTtl', async () => {
    const { join } = await createFleet(target);
    const clock = new ManualClock(Date.now());
    const { cache } = await join({ clock, jitter: 0 }, { maxTtl: 900_000 });
    await Promise.all([cache.set('endless', 1), cache.set('long', 2, { ttl: 5e6 })]);
    clock.advance(899_999);
    expect([cache.peek('endless'), cache.peek('long')]).toEqual([1, 2]);
    clock.advance(1);
    expect([cache.peek('endless'), cache.peek('long')]).toEqual([undefined, undefined]);
  });

  it('shares "does not exist", unless it is turned off', async () => {
    const { join, loads, leaseEnded } = await createFleet(target);
    const [a, b, forgetful] = [await join(), await join(), await join({ notFound: false })];
    for (const { cache } of [a, b]) expect(await cache.get('ghost')).toBeUndefined();
    await forgetful.cache.get('other');
    await leaseEnded('other');
    await b.cache.get('other');
    expect(loads).toEqual(['ghost', 'other', 'other']);
  });

  it('loads, in one batch, just the keys that Redis lacks, and spreads them', async () => {
    const { join, keysByNode } = await createFleet(target);
    const batches: number[][] = [];
    const loadMany = (keys: number[]) => {
      batches.push(keys.toSorted((x, y) => x - y));
      return new Map(keys.filter((key) => key !== 7).map((key) => [key, -key]));
    };
    const range = (from: number, to: number) =>
      Array.from({ length: to - from }, (_, i) => from + i);
    const options = { load: undefined, loadMany };
    const [a, b] = [await join(options), await join(options)];
    await a.cache.getMany(range(1, 200));
    const values = await b.cache.getMany(range(1, 1300));
    expect([...values]).toEqual(range(1, 1300).flatMap((key) => (key === 7 ? [] : [[key, -key]])));
    expect(batches).toEqual([range(1, 200), range(200, 1300)]);
    for (const keys of await keysByNode()) expect(keys.length).toBeGreaterThan(200);
  });

  it('round-trips values, and refuses what it could not', async () => {
    const { join, rows, leaseEnded } = await createFleet(target);
    const [a, b] = [await join(), await join()];
    const cyclic: Record<string, unknown> = {};
    cyclic.self = cyclic;
    const values: unknown[] = [
      null,
      '',
      '-',
      '\ud800é\0',
      -0,
      NaN,
      2n ** 70n,
      false,
      new Date(5),
      /x/g,
      cyclic,
    ];
    values.push(
      new Map([[{ a: undefined }, new Set([1])]]),
      Uint8Array.of(0, 255),
      Buffer.from('hi'),
    );
    values.push(Buffer.alloc(0));
    await Promise.all(values.map((value, key) => a.cache.set(key, value)));
    expect([...(await b.cache.getMany(values.keys())).values()]).toStrictEqual(values);

    const instance = { owner: new (class User {})() };
    expect(() => a.cache.set(0, instance)).toThrow(/can't store value\.owner.*codec/);
    expect(a.cache.peek(0)).toBe(null);
    rows.set('loaded', instance);
    expect(await a.cache.get('loaded')).toBe(instance);
    await leaseEnded('loaded');
    expect(a.errors).toEqual([expect.any(TypeError)]);
  });

  it('takes a codec of text or of bytes', async () => {
    const { join } = await createFleet(target);
    const codec = {
      encode: (value: number | string) =>
        typeof value === 'number' ? Uint8Array.of(255, value) : value,
      decode: (stored: string | Uint8Array) => (typeof stored === 'string' ? stored : [...stored]),
    };
    const [a, b] = [await join({}, { codec }), await join({}, { codec })];
    await Promise.all([a.cache.set(1, 9), a.cache.set(2, 'é')]);
    expect([await b.cache.get(1), await b.cache.get(2)]).toEqual([[255, 9], 'é']);
    expect(() => a.cache.set(3, '\ud800')).toThrow("encode's result must be");
  });

  it('keeps keys of every type apart, and refuses those that are only an identity', async () => {
    const { join } = await createFleet(target);
    const [a, b] = [await join(), await join()];
    const keys = [1, '1', 1n, '1n', '"1"', true, 'true', null, 'null', undefined, NaN, 0, '', '\n'];
    keys.push('\ud800', '\ud801', '\ufffd', '{x}', '}', 'lease:1', '__proto__', 1e21, -Infinity);
    await Promise.all(keys.map((key, position) => a.cache.set(key, position)));
    expect([...(await b.cache.getMany(keys)).values()]).toEqual([...keys.keys()]);
    await eventually(async () => expect((await b.cache.getMany(keys)).size).toBe(b.cache.size));
    await Promise.all(keys.map((key) => a.cache.delete(key)));
    await eventually(() => expect(b.cache.size).toBe(0));

    await expect(a.cache.get({})).rejects.toThrow('A key of a cache with a tier must be');
    expect(() => a.cache.set(Symbol(), 1)).toThrow(TypeError);
  });

  it('keeps names apart, even in a clear', async () => {
    const { join, name, admin } = await createFleet(target);
    const names = [name, `${name}:0}`, `${name}%3A0%7D`, `${name}*`];
    for (const other of names) await (await join({}, { name: other })).cache.set('k', other);
    await admin.set(name, "the user's", 'EX', 60);
    await (await join()).cache.clear();
    const found = [];
    for (const other of names) found.push(await (await join({}, { name: other })).cache.get('k'));
    expect(found).toEqual([undefined, ...names.slice(1)]);
    expect(await admin.get(name)).toBe("the user's");
  });

  it('takes a corrupt or foreign value for a miss, reports it and replaces it', async () => {
    const { join, rows, admin, keyOf, loads } = await createFleet(target);
    const a = await join();
    const keys = ['garbled', 'unmarked', 'string', 'hash'];
    for (const key of keys) rows.set(key, key);
    await Promise.all([a.cache.set('garbled', 0), a.cache.set('unmarked', 0)]);
    await admin.append(keyOf('garbled'), '{"');
    const record = (await admin.get(keyOf('unmarked')))!;
    await admin.set(keyOf('unmarked'), record.replace('\tt[', '\t?['), 'KEEPTTL');
    await admin.set(keyOf('string'), 'foreign');
    await admin.hset(keyOf('hash'), 'some', 'field');

    const [b, c] = [await join(), await join()];
    for (const { cache } of [b, c]) expect([...(await cache.getMany(keys)).values()]).toEqual(keys);
    expect(b.errors).toMatchObject(keys.map(() => ({ code: 'CORRUPT' })));
    expect(loads).toHaveLength(keys.length);
  });

  it('serves a stale entry from Redis while one process reloads it', async () => {
    const { join, rows, loads, pause } = await createFleet(target);
    const options = { ttl: 600_000, staleWhileRevalidate: 600_000 };
    const a = await join(options);
    await a.cache.set('k', 'old');
    await a.cache.markStale('k');
    rows.set('k', 'new');
    const members = [a, await join(options), await join(options)];
    const reload = pause();
    for (const { cache } of members) expect(await cache.get('k')).toBe('old');
    await eventually(() => expect(loads).toEqual(['k']));
    reload.resolve();
    for (const { cache } of members)
      await eventually(async () => expect(await cache.get('k')).toBe('new'));
    expect(loads).toEqual(['k']);
  });

  it('has a stale entry from Redis as previous, and for staleIfError', async () => {
    const { join } = await createFleet(target);
    const seen: unknown[] = [];
    const load = (_: string, { previous }: LoadContext<string, string>) =>
      Promise.reject(seen.push(previous));
    const options = { ttl: 600_000, staleIfError: 600_000, load };
    const a = await join(options);
    await a.cache.set('k', 'old');
    await a.cache.markStale('k');
    expect(await (await join(options)).cache.get('k')).toBe('old');
    expect(seen).toEqual(['old']);
  });

  it('refreshes ahead once for the fleet, when the entry in Redis is due', async () => {
    const { join, rows, loads, admin, keyOf, pause } = await createFleet(target);
    const options = { ttl: 600_000, refreshAhead: 0.5 };
    await (await join(options)).cache.set('k', 'old');
    rows.set('k', 'new');
    await admin.pexpire(keyOf('k'), 200_000);
    const members = [await join(options), await join(options)];
    const reload = pause();
    for (const { cache } of members) expect(await cache.get('k')).toBe('old');
    reload.resolve();
    for (const { cache } of members)
      await eventually(async () => expect(await cache.get('k')).toBe('new'));
    expect(loads).toEqual(['k']);
  });

  it('warms from Redis, and lets a loader read other keys under a limit', async () => {
    const { join } = await createFleet(target);
    const load = async (n: number, { get }: LoadContext<number, number>) =>
      n === 0 ? 0 : n + (await get(n - 1))!;
    const options = { load, origin: { concurrency: 1 } };
    const [a, b] = [await join(options), await join(options)];
    expect(await a.cache.get(4)).toBe(10);
    expect(await b.cache.warm([1, 2, 3, 4])).toMatchObject({ loaded: 4 });
    expect([b.cache.peek(3), b.cache.stats().loads]).toEqual([6, 0]);
  });
});

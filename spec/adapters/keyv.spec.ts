// Keyv's own suite runs in spec/runtimes, where its large dependencies are installed.
import { createRequire } from 'node:module';
import { createCache } from 'cache-manager';
import { Cache, Database, ManualClock } from 'keyloft';
import { keyvStore } from 'keyloft/keyv';
import { Keyv, type KeyvOptions } from 'keyv';
import { Keyv as Keyv6 } from 'keyv6';
import { describe, expect, it, vi } from 'vitest';
import { reactive } from 'vue';

function setUp(options = {}) {
  const clock = new ManualClock();
  const cache = new Cache({ maxEntries: 100, clock, ...options });
  const open = (more?: KeyvOptions) => new Keyv({ store: keyvStore(cache), ...more });
  return { clock, cache, open, keyv: open() };
}

describe('through Keyv', () => {
  it("keeps within the cache's bounds, and counts in its statistics", async () => {
    const { cache, keyv } = setUp();
    for (let id = 0; id < 150; id++) await keyv.set(`${id}`, id);
    expect(await keyv.getMany(['149', 'absent'])).toEqual([149, undefined]);
    expect(cache.stats()).toMatchObject({ size: 100, evictions: 50, hits: 1, misses: 1 });
  });

  it("gives entries their own TTL, or else the cache's, and frees them unread", async () => {
    const { cache, clock, keyv } = setUp({ ttl: 9000 });
    await keyv.set('own', 1, 5000);
    await keyv.set('default', 2);
    clock.advance(5000);
    expect(await keyv.hasMany(['own', 'default'])).toEqual([false, true]);
    clock.advance(4000);
    expect(cache.size).toBe(0);
  });

  it('drops the old value when the new one has expired or is too large', async () => {
    const { keyv } = setUp({ maxMemory: '10kb' });
    await keyv.setMany(['a', 'b'].map((key) => ({ key, value: 'old' })));
    expect(await keyv.set('a', 'new', -1)).toBe(false);
    expect(await keyv.set('b', 'x'.repeat(20_000))).toBe(false);
    expect(await keyv.hasMany(['a', 'b'])).toEqual([false, false]);
  });

  it.each([true, false])('keeps namespaces apart, with useKeyPrefix %s', async (useKeyPrefix) => {
    const { cache, open } = setUp();
    const [outer, inner] = ['a', 'a:b'].map((namespace) => open({ namespace, useKeyPrefix }));
    cache.set(7, 'not from Keyv');
    await outer.set('b:c', 'outer');
    await inner.set('c', 'inner');
    const listed = [];
    for await (const entry of outer.iterator!(undefined)) listed.push(entry);
    expect(listed).toEqual([['b:c', 'outer']]);
    await outer.clear();
    expect([await outer.get('b:c'), await inner.get('c')]).toEqual([undefined, 'inner']);
    expect(cache.has(7)).toBe(true);
  });

  it('keeps values apart in a store that two namespaces share, and clears both', async () => {
    const store = keyvStore(setUp().cache);
    const both = ['users', 'orders'].map((namespace) => new Keyv({ store, namespace }));
    const read = () => Promise.all(both.map((keyv) => keyv.get('a')));
    for (const keyv of both) await keyv.set('a', keyv.namespace);
    expect(await read()).toEqual(['users', 'orders']);
    await both[0].clear();
    expect(await read()).toEqual([undefined, undefined]);
  });

  it('holds values by reference if Keyv does not serialize', async () => {
    const keyv = setUp().open({ serialize: undefined, deserialize: undefined });
    const value = new Map();
    await keyv.set('a', value);
    expect(await keyv.get('a')).toBe(value);
  });

  it('passes on the refusal of a full cache', async () => {
    const keyv = setUp({ maxEntries: 1, policy: 'noeviction' }).open({ throwOnErrors: true });
    await keyv.set('a', 1);
    await expect(keyv.set('b', 2)).rejects.toMatchObject({ code: 'OOM' });
  });
});

const Keyv4 = createRequire(import.meta.url)('keyv4');

describe.each<[number, typeof Keyv]>([
  [4, Keyv4],
  [5, Keyv],
  [6, Keyv6 as never],
])('through Keyv %i', (_major, AnyKeyv) => {
  const NAMESPACES = [undefined, 'a', 'a:b', 'a::b'];

  it.each(NAMESPACES)('lists and clears namespace %s alone', async (cleared) => {
    const { cache } = setUp();
    const all = NAMESPACES.map(
      (namespace) => new AnyKeyv({ store: keyvStore(cache), ...(namespace && { namespace }) }),
    );
    for (const [index, keyv] of all.entries()) await keyv.set('k', index);
    const own = NAMESPACES.indexOf(cleared);
    const listed = [];
    for await (const [, value] of all[own].iterator!(undefined)) listed.push(value);
    expect(listed).toEqual([own]);
    await all[own].clear();
    expect(await Promise.all(all.map((keyv) => keyv.get('k')))).toEqual(
      all.map((_, index) => (index === own ? undefined : index)),
    );
  });

  it('frees an entry when its TTL has passed', async () => {
    const { cache, clock } = setUp();
    await new AnyKeyv({ store: keyvStore(cache) }).set('k', 1, 600_000);
    clock.advance(500_000);
    expect(cache.size).toBe(1);
    clock.advance(100_000);
    expect(cache.size).toBe(0);
  });
});

describe('batches', () => {
  const entries = ['a', 'b'].map((key) => ({ key, value: key, ttl: 600_000 }));

  it('give Keyv 5 one answer to a deletion', async () => {
    const { keyv } = setUp();
    await keyv.setMany(entries);
    expect(await keyv.deleteMany(['a', 'b'])).toBe(true);
  });

  it('give Keyv 6 an answer for each key', async () => {
    const { cache, clock } = setUp();
    const keyv = new Keyv6({ store: keyvStore(cache), checkExpired: false });
    expect(await keyv.setMany(entries)).toEqual([true, true]);
    expect(await keyv.deleteMany(['a', 'c'])).toEqual([true, false]);
    expect(await keyv.hasMany(['a', 'b'])).toEqual([false, true]);
    expect(await keyv.getMany(['a', 'b'])).toEqual([undefined, 'b']);
    clock.advance(600_000);
    expect(cache.size).toBe(0);
  });
});

it('refuses a second namespace of Keyv 6, which would read the values of the first', async () => {
  const store = keyvStore(setUp().cache);
  const users = new Keyv6({ store, namespace: 'users' });
  await users.set('k', 1);
  expect(() => new Keyv6({ store, namespace: 'orders' })).toThrow('its own keyvStore(cache)');
  expect(await new Keyv6({ store, namespace: 'users' }).get('k')).toBe(1);
});

describe('through cache-manager', () => {
  it('wraps a function until its result expires', async () => {
    const { clock, keyv } = setUp();
    const manager = createCache({ stores: [keyv], ttl: 60_000 });
    const find = vi.fn(async () => ({ name: 'Ada' }));
    await manager.wrap('ada', find);
    expect(await manager.wrap('ada', find)).toEqual({ name: 'Ada' });
    expect(find).toHaveBeenCalledTimes(1);
    clock.advance(60_000);
    await manager.wrap('ada', find);
    expect(find).toHaveBeenCalledTimes(2);
  });

  it('sets, gets, deletes and clears in a first level', async () => {
    const { cache, keyv } = setUp();
    const manager = createCache({ stores: [keyv, new Keyv()] });
    await manager.mset(['a', 'b', 'c'].map((key, value) => ({ key, value })));
    await manager.del('b');
    expect(await manager.mget(['a', 'b', 'c'])).toEqual([0, undefined, 2]);
    expect(cache.size).toBe(2);
    await manager.clear();
    expect(cache.size).toBe(0);
  });
});

it.each([undefined, { maxEntries: 1 }, new Map(), new Database()])(
  'takes only a Cache',
  (other) => {
    expect(() => keyvStore(other as never)).toThrow(/^cache must be a Cache/);
  },
);

it("works inside Vue's reactive", async () => {
  const { store } = reactive({ store: keyvStore(new Cache({ maxEntries: 1 })) });
  await store.set('a', 1);
  expect(await store.get('a')).toBe(1);
});

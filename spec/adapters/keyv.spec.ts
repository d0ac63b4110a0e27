// Keyv's own suite runs in spec/runtimes, where its large dependencies are installed.
import { createCache } from 'cache-manager';
import { Cache, Database, ManualClock } from 'keyloft';
import { keyvStore } from 'keyloft/keyv';
import { Keyv, type KeyvOptions } from 'keyv';
import { describe, expect, it, vi } from 'vitest';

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

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createIoredis } from '../../lib/adapters/ioredis.js';
import { redisTier } from '../../lib/adapters/redis-tier.js';
import { Cache } from '../../lib/cache/cache.js';
import type { CacheSettings } from '../../lib/cache/options.js';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { HotKeys, restoreCache, saveCache, type SavedCache } from '../../lib/loading/index.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { type Options, setUp } from './support.js';

const fixture = (name: string) =>
  JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), 'utf8')) as SavedCache<
    string,
    string
  >;

function cacheAt(time: number, options?: CacheSettings<unknown, unknown>) {
  const clock = new ManualClock(time);
  return { clock, cache: new Cache({ maxEntries: 100, clock, ...options }) };
}

const copies = { JSON: <T>(data: T) => JSON.parse(JSON.stringify(data)) as T, structuredClone };

describe('a saved Cache', () => {
  it('has the form of version 1', () => {
    const { cache, clock } = cacheAt(1000);
    cache.set('session', 'S', { ttl: 50, sliding: true, maxAge: 120 });
    cache.set('expired', 'E', { ttl: 10 });
    cache.set('plain', { n: 1 }).set(2, null, { ttl: 100, pinned: true });
    clock.advance(10);
    cache.get('session');
    expect(saveCache(cache)).toStrictEqual(fixture('saved-cache-1'));
    const restored = cacheAt(1010).cache;
    expect(restoreCache(restored, fixture('saved-cache-1'))).toBe(3);
    expect(saveCache(restored).entries).toEqual(expect.arrayContaining(saveCache(cache).entries));
  });

  it.each(['JSON', 'structuredClone'] as const)('lives on as the original, through %s', (copy) => {
    const key = fc.constantFrom('a', '1', 1, '__proto__', null, true);
    const span = fc.option(fc.integer({ min: 1, max: 60 }), { nil: undefined });
    const write = fc.tuple(key, fc.record({ ttl: span, maxAge: span, sliding: fc.boolean() }));
    const pause = fc.nat(20);
    const reads = fc.array(fc.tuple(pause, key));
    fc.assert(
      fc.property(fc.array(write), pause, reads, (writes, downtime, reads) => {
        const { cache, clock } = cacheAt(0, { jitter: 0.3 });
        writes.forEach(([key, options], n) => (cache.set(key, n, options), clock.advance(3)));
        const saved = copies[copy](saveCache(cache));
        clock.advance(downtime);
        const lifetimes = { jitter: 0.9, ttl: 2, maxAge: 3, sliding: true };
        const restored = new Cache({ maxEntries: 10, clock, ...lifetimes });
        expect(restoreCache(restored, saved)).toBe(cache.size);
        for (const [pause, key] of reads) {
          clock.advance(pause);
          expect([restored.get(key), restored.ttl(key)]).toEqual([cache.get(key), cache.ttl(key)]);
        }
      }),
    );
  });

  it('leaves out what no copy could stand for', () => {
    const { cache } = cacheAt(0);
    for (const key of [{}, new Date(0), Symbol(), NaN, Infinity, undefined]) cache.set(key, 'lost');
    cache.set('nothing', undefined).set(1n, new Map([[1, new Date(0)]]));
    const restored = cacheAt(0).cache;
    restoreCache(restored, structuredClone(saveCache(cache)));
    expect([...restored]).toEqual([[1n, new Map([[1, new Date(0)]])]]);
  });

  it.each([
    ['Date', { at: new Date(0) }],
    ['Map', new Map()],
    ['Buffer', [Buffer.from('x')]],
    ['Price', new (class Price {})()],
    ['NaN', [NaN]],
    ['undefined', [undefined]],
    ['Function', { call() {} }],
  ])('refuses to be JSON, which would change its %s', (what, value) => {
    const saved = saveCache(cacheAt(0).cache.set('k', value));
    expect(() => JSON.stringify(saved)).toThrow(`JSON cannot keep the ${what} in the value of k`);
    expect(JSON.parse(JSON.stringify({ ...saved })).entries).toHaveLength(1);
  });

  it('is JSON if its values are plain', () => {
    const value = { list: [1, 'a', null], unset: undefined, bare: Object.create(null) as object };
    const saved = saveCache(cacheAt(0).cache.set('k', value));
    expect(copies.JSON(saved).entries[0].value).toEqual(value);
  });

  it('gains no time from a clock that was set back', () => {
    const { cache, clock } = cacheAt(0);
    restoreCache(cache, fixture('saved-cache-1'));
    expect([cache.ttl(2), cache.ttl('session'), cache.ttl('plain')]).toEqual([90, 50, Infinity]);
    for (const time of [40, 80]) {
      clock.set(time);
      cache.get('session');
    }
    expect(cache.ttl('session')).toBe(30);
  });

  it('keeps the most recently used when memory is short', () => {
    const large = new Cache<number, string>({ maxEntries: 500 });
    for (let key = 0; key < 500; key++) large.set(key, 'x'.repeat(200));
    const small = new Cache<number, string>({ maxMemory: 20_000 });
    const count = restoreCache(small, saveCache(large));
    expect(count).toBeGreaterThan(50);
    expect([...small.keys()]).toEqual(Array.from({ length: count }, (_, n) => 500 - count + n));
  });

  it('fills only the free room, with the pinned and the most recently used', () => {
    const { cache } = cacheAt(0);
    cache.set('pinned', 'old', { pinned: true });
    for (const key of ['a', 'b', 'c', 'live']) cache.set(key, 'old');
    cache.get('a');
    const small = cacheAt(0, { maxEntries: 3, policy: 'allkeys-lru' }).cache.set('live', 'new');
    expect(restoreCache(small, saveCache(cache))).toBe(2);
    expect(Object.fromEntries(small)).toEqual({ live: 'new', pinned: 'old', a: 'old' });
    small.set('x', 1).set('y', 1).set('z', 1);
    expect(small.has('pinned')).toBe(true);
  });

  it.each(['allkeys-lru', 'noeviction'] as const)('stays within maxMemory under %s', (policy) => {
    const { cache } = cacheAt(0);
    for (let n = 0; n < 100; n++) cache.set(n, 'x'.repeat(100));
    const small = cacheAt(0, { maxMemory: 2000, policy }).cache;
    expect(restoreCache(small, saveCache(cache))).toBe(small.size);
    expect(small.stats().memory).toSatisfy((bytes: number) => bytes > 1500 && bytes <= 2000);
  });
});

describe('a saved LoadingCache', () => {
  const timed = { ttl: 100, refreshAhead: 0.5, staleWhileRevalidate: 30 };

  function restoreAt(time: number, options: Options) {
    const parts = setUp({ jitter: 0.9, ...options });
    parts.clock.set(time);
    return { ...parts, count: restoreCache(parts.cache, fixture('saved-loading-cache-1')) };
  }

  it('has the form of version 1, with no absences and no pins', async () => {
    const { cache, clock } = setUp({ ...timed, load: () => undefined });
    clock.set(1000);
    cache.set('tagged', 'T', { tags: ['t'] }).set('marked', 'M');
    cache.set('lasting', 'L', { ttl: Infinity });
    new HotKeys(cache, { minReads: 1, pin: true });
    await cache.getMany(['absent', 'lasting']);
    clock.set(1010);
    cache.markStale('marked');
    expect(saveCache(cache)).toStrictEqual(fixture('saved-loading-cache-1'));
  });

  it('keeps its tags, its stale windows and its times to refresh', async () => {
    const { cache, clock, loadedKeys, count } = restoreAt(1039, timed);
    expect([count, await cache.get('marked'), await cache.get('tagged')]).toEqual([3, 'M', 'T']);
    expect(loadedKeys()).toEqual(['marked']);
    clock.set(1050);
    await cache.get('tagged');
    expect([loadedKeys(), cache.peek('marked')]).toEqual([['marked', 'tagged'], undefined]);
    clock.set(1129);
    expect([cache.deleteTag('t'), cache.peek('lasting')]).toEqual([1, 'L']);
  });

  it('serves nothing stale unless the new cache allows it', () => {
    const { cache, clock, count } = restoreAt(1010, { ttl: 5 });
    clock.set(1099);
    expect([count, cache.peek('marked'), cache.peek('tagged')]).toEqual([2, undefined, 'T']);
    clock.set(1100);
    expect([cache.peek('tagged'), restoreAt(1130, timed).count]).toEqual([undefined, 1]);
  });

  it('overrides neither a newer answer nor a load in progress', async () => {
    const { cache, clock, loads } = setUp();
    clock.set(1010);
    void cache.getMany(['tagged', 'lasting']);
    await loads[0].resolve(undefined);
    restoreCache(cache, fixture('saved-loading-cache-1'));
    await loads[1].resolve('new');
    expect([cache.peek('tagged'), cache.peek('lasting')]).toEqual([undefined, 'new']);
  });
});

describe('restoring', () => {
  const good = fixture('saved-cache-1');
  const last = { key: 'k', value: 'v', expiresAt: null };
  const endingIn = (entry: unknown) => ({ ...good, entries: [...good.entries, entry] });

  it.each([
    [null, /^CORRUPT .* a format and a version/],
    [JSON.stringify(good), /^CORRUPT .* a format and a version/],
    [{ ...good, version: 2 }, /^UNSUPPORTED .*Cache version 2/],
    [fixture('saved-loading-cache-1'), /^UNSUPPORTED .*LoadingCache version 1; expected/],
    [{ ...good, savedAt: '1010' }, /^CORRUPT .* savedAt must/],
    [{ ...good, entries: {} }, /^CORRUPT .* entries must/],
    [endingIn(null), /^CORRUPT .* entry 3, there is no object/],
    [endingIn({ ...last, key: {} }), /entry 3, key must/],
    [endingIn({ ...last, key: 'plain' }), /entry 3, its key is repeated/],
    [endingIn({ key: 'k', expiresAt: null }), /entry 3, value must/],
    [endingIn({ key: 'k', value: 'v' }), /entry 3, expiresAt must/],
    [endingIn({ ...last, slidingTtl: 0 }), /entry 3, slidingTtl must/],
    [endingIn({ ...last, tags: [] }), /entry 3, tags is unknown/],
  ])('refuses damaged input, and changes nothing: %#', (saved, message) => {
    const { cache } = cacheAt(1010);
    expect(() => restoreCache(cache, saved as never)).toThrow(message);
    expect(cache.size).toBe(0);
  });

  it('is undone if a value cannot be weighed', () => {
    const sizeOf = (value: unknown) => (value as string).length;
    const { cache } = cacheAt(1010, { maxMemory: 1000, sizeOf });
    const saved = { ...good, entries: [last, { ...last, key: 'bad', value: 1 }] };
    expect(() => restoreCache(cache, saved)).toThrow(/^sizeOf's result/);
    expect(cache.size).toBe(0);
  });

  it('is refused by a cache that shares a tier', () => {
    const tier = redisTier(createIoredis(new StandIn()), { name: 'users' });
    const { cache } = setUp({ tier: tier as never });
    const saved = { ...fixture('saved-loading-cache-1'), savedAt: 0 };
    expect(() => restoreCache(cache, saved)).toThrow(/with a tier cannot be restored/);
    cache.close();
  });

  it('needs a cache', () => {
    expect(() => restoreCache(new Map() as never, good)).toThrow(/^cache must be/);
  });
});

import { describe, expect, it, vi } from 'vitest';
import { Cache, LoadingCache, memoize } from '../../lib/index.js';
import { settle, setUp } from './support.js';

describe('has, ttl, keys and entries', () => {
  it.each([{}, { staleIfError: 50 }])('show only what get would serve: %o', async (options) => {
    const { cache, pass, loads } = setUp({ ttl: 100, ...options });
    cache.set('a', 'A').set('short', 'S', { ttl: 10 }).set('marked', 'M').markStale('marked');
    cache.set('lasting', 'L', { ttl: Infinity }).set('absent', undefined as never);
    await pass(10);
    const keys = ['a', 'lasting', 'short', 'marked', 'absent'];
    expect(keys.map((key) => cache.has(key))).toEqual([true, true, false, false, false]);
    expect(keys.map((key) => cache.ttl(key))).toEqual([
      90,
      Infinity,
      undefined,
      undefined,
      undefined,
    ]);
    expect(new Set(cache.keys())).toEqual(new Set(['a', 'lasting']));
    expect(Object.fromEntries(cache.entries())).toEqual({ a: 'A', lasting: 'L' });
    expect([loads, cache.stats().hits, cache.stats().misses]).toEqual([[], 0, 0]);
  });

  it('give a value that is served stale no time', async () => {
    const { cache, pass } = setUp({ ttl: 10, staleWhileRevalidate: 50 });
    cache.set('a', 'A');
    await pass(20);
    expect([cache.has('a'), cache.ttl('a')]).toEqual([true, 0]);
  });
});

it('can be configured, or refuses and changes nothing', () => {
  const { cache } = setUp();
  for (const key of 'abcde') cache.set(key, key, { tags: ['t'] });
  expect(() => cache.configure({ maxEntries: 2, policy: 'noeviction' })).toThrow(/^OOM/);
  expect(() => cache.configure({ ttl: 1 } as never)).toThrow(/^Unknown option ttl/);
  cache.configure({ maxEntries: 2 });
  expect([cache.size, cache.deleteTag('t')]).toEqual([2, 2]);
});

it('keeps an expired value as previous for keepPrevious, and never serves it', async () => {
  const { cache, pass, loads } = setUp({ ttl: 10, keepPrevious: 100 });
  cache.set('a', 'old').set('b', 'old');
  await pass(50);
  const read = cache.get('a').catch((error) => error);
  await loads[0].reject('down');
  await pass(60);
  void cache.get('b');
  expect([await read, ...loads.map(({ context }) => context.previous)]).toEqual([
    'down',
    'old',
    undefined,
  ]);
});

describe.each([0, -1, -Infinity])('a TTL of %d', (ttl) => {
  it('stores nothing, and drops the old value', () => {
    const onRemove = vi.fn();
    const options = { maxEntries: 1, onRemove };
    for (const cache of [new Cache(options), new LoadingCache(options)]) {
      cache.set('a', 'old');
      cache.set('b', 'new', { ttl });
      expect(cache.has('a')).toBe(true);
      cache.set('a', 'new', { ttl });
      expect([cache.size, onRemove.mock.calls.splice(0)]).toEqual([0, [['a', 'old', 'deleted']]]);
    }
  });

  it('turns off a whole cache, but for entries with a TTL of their own', async () => {
    let calls = 0;
    const next = () => ++calls;
    const cache = new Cache({ maxEntries: 1, ttl });
    const loading = new LoadingCache({ maxEntries: 1, ttl, staleWhileRevalidate: 1e6, load: next });
    const reads = [
      () => cache.getOrCompute('a', next),
      () => loading.get('a'),
      memoize(next, { ttl }),
    ];
    for (const read of [...reads, ...reads]) await read();
    expect(calls).toBe(6);
    expect(cache.set('a', 1, { ttl: 1e6 }).has('a')).toBe(true);
  });
});

it('holds no argument of a function that is memoized with a TTL of 0', async () => {
  const add = memoize((list: number[], more: number) => list.length + more, { ttl: 0 });
  const call = (list: number[]) => (add(list, 1), new WeakRef(list));
  const ref = call([]);
  await settle();
  gc!();
  expect([ref.deref(), add([], 1)]).toEqual([undefined, 1]);
});

describe('statistics', () => {
  it('say why entries left', () => {
    const cache = new Cache({ maxEntries: 3 });
    cache.set('a', 1).set('a', 1).set('a', 2).set('b', 1).set('c', 1).set('d', 1).delete('d');
    cache.delete('unknown');
    cache.clear();
    expect(cache.stats()).toMatchObject({ replacements: 1, evictions: 1, deletions: 3 });

    const loading = setUp().cache;
    for (const key of 'aabc') loading.set(key, 'same', { tags: [key === 'c' ? 'u' : 't'] });
    loading.set('c', 'other').delete('c');
    loading.deleteTag('t');
    expect(loading.stats()).toMatchObject({ replacements: 1, deletions: 1, tagDeletions: 2 });
  });

  it('add up the time of loads, however they end, and not of the queue', async () => {
    const { cache, loads, pass } = setUp({ timeout: 100, origin: { concurrency: 1 } });
    void Promise.allSettled(Array.from('abc', (key) => cache.get(key)));
    await pass(10);
    await loads[0].resolve('A');
    await pass(20);
    await loads[1].reject('down');
    await pass(100);
    expect(cache.stats()).toMatchObject({ loads: 3, loadFailures: 2, loadTime: 130 });
  });
});

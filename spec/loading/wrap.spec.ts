import { describe, expect, it, vi } from 'vitest';
import { HotKeys, keepFresh, scheduleWarmUp } from '../../lib/loading/index.js';
import { deferred, type Options, settle, setUp } from './support.js';

const bare = (options: Options = {}) => setUp({ load: undefined, ...options });
const never = () => new Promise<string>(() => {});

describe('wrap', () => {
  it('shares one load, and stores it with its TTL and tags', async () => {
    const { cache, pass } = bare({ ttl: 1000 });
    const load = vi.fn(async () => 'A');
    const wrap = (key: string) => cache.wrap(key, load, { ttl: 10, tags: [key] });
    expect(await Promise.all([wrap('a'), wrap('a'), wrap('b')])).toEqual(['A', 'A', 'A']);
    expect([await wrap('a'), await cache.get('a'), load.mock.calls.length]).toEqual(['A', 'A', 2]);
    expect(cache.deleteTag('b')).toBe(1);
    await pass(10);
    expect(cache.peek('a')).toBeUndefined();
  });

  it('lets the function overrule the options', async () => {
    const { cache, pass } = bare();
    await cache.wrap('a', (context) => ((context.ttl = context.ttl! * 2), 'A'), { ttl: 10 });
    await pass(19);
    expect(cache.peek('a')).toBe('A');
    await pass(1);
    expect(cache.peek('a')).toBeUndefined();
  });

  it("takes the place of the cache's loaders, and shares a flight with get", async () => {
    const loadMany = vi.fn();
    const { cache } = bare({ loadMany });
    expect(await Promise.all([cache.wrap('a', () => 'A'), cache.get('a')])).toEqual(['A', 'A']);
    expect(loadMany).not.toHaveBeenCalled();
  });

  it('serves a stale value while the latest function reloads it', async () => {
    const { cache, pass } = bare({ staleWhileRevalidate: 100 });
    await cache.wrap('a', () => 'old', { ttl: 10 });
    await pass(10);
    const reload = cache.wrap('a', ({ previous }) => `${previous}, new`, { tags: ['t'] });
    expect(await reload).toBe('old');
    await settle();
    expect([cache.peek('a'), cache.deleteTag('t')]).toEqual(['old, new', 1]);
  });

  it('serves a stale value if the function fails', async () => {
    const { cache, errors } = bare({ staleIfError: 100 });
    cache.set('a', 'old').markStale('a');
    expect(await cache.wrap('a', () => Promise.reject('down'))).toBe('old');
    expect(errors).toEqual(['down']);
  });

  it.each(['delete', 'deleteTag'] as const)('is revoked by %s', async (write) => {
    const { cache } = bare();
    const slow = deferred<string>();
    const first = cache.wrap('a', () => slow.promise, { tags: ['a'] });
    cache[write]('a');
    expect(await cache.wrap('a', () => 'new')).toBe('new');
    slow.resolve('old');
    expect([await first, cache.peek('a')]).toEqual(['old', 'new']);
  });

  it('keeps to the limits on the origin', async () => {
    const { cache, pass } = bare({ origin: { concurrency: 1, maxQueue: 1 }, timeout: 10 });
    const first = cache.wrap('a', never).catch((error) => error.code);
    const second = cache.wrap('b', () => 'B');
    await expect(cache.wrap('c', never)).rejects.toMatchObject({ reason: 'queue-full' });
    await pass(10);
    expect([await first, await second]).toEqual(['TIMEOUT', 'B']);
  });

  it('nests under a concurrency limit, and finds a cycle', async () => {
    const { cache } = bare({ origin: { concurrency: 1 } });
    expect(await cache.wrap('a', ({ wrap }) => wrap('b', () => 'B'))).toBe('B');
    await expect(cache.wrap('c', ({ wrap }) => wrap('c', never))).rejects.toThrow(/^CYCLE/);
  });

  it('aborts the function when its last waiter leaves', async () => {
    const { cache } = bare();
    const controller = new AbortController();
    let seen!: AbortSignal;
    const read = cache.wrap('a', ({ signal }) => ((seen = signal), never()), {
      signal: controller.signal,
    });
    controller.abort('gone');
    await expect(read).rejects.toBe('gone');
    expect(seen.aborted).toBe(true);
  });

  it('refuses bad arguments, even on a hit', async () => {
    const { cache } = bare();
    cache.set('a', 'A');
    await expect(cache.wrap('a', 'A' as never)).rejects.toThrow(/must be a function/);
    await expect(cache.wrap('a', never, 5 as never)).rejects.toThrow(/^options must be/);
    await expect(cache.wrap('a', never, { ttl: NaN })).rejects.toThrow(/^ttl must be/);
  });
});

describe('a cache with no loader', () => {
  it('does not take a miss to mean that the key does not exist', async () => {
    const { cache } = bare();
    expect([await cache.get('a'), await cache.getMany(['a'])]).toEqual([undefined, new Map()]);
    expect(await cache.wrap('a', () => 'A')).toBe('A');
    expect(cache.stats()).toMatchObject({ misses: 3, loads: 1 });
  });

  it('does not make get wait for a wrap', async () => {
    const { cache } = bare();
    expect(await cache.wrap('a', async () => (await cache.get('a')) ?? 'A')).toBe('A');
  });

  it('refuses the features that need one', async () => {
    const { cache } = bare();
    const message = /needs load or loadMany/;
    await expect(cache.warm(['a'])).rejects.toThrow(message);
    expect(() => keepFresh(cache, 'a')).toThrow(message);
    expect(() => new HotKeys(cache, { keepFresh: true })).toThrow(message);
    expect(() => scheduleWarmUp(cache, () => [], { every: 1 })).toThrow(message);
  });
});

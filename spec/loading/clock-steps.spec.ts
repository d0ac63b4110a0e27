import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Cache, monotonicClock } from '../../lib/index.js';
import {
  BloomGuard,
  circuitBreaker,
  keepFresh,
  keyRateLimit,
  LoadingCache,
  rateLimit,
  restoreCache,
  saveCache,
} from '../../lib/loading/index.js';
import { deferred, type Options } from './support.js';

const HOUR = 3_600_000;
const realNow = Date.now;
const step = (by: number) => vi.spyOn(Date, 'now').mockImplementation(() => realNow() + by);
const create = (options: Options) =>
  new LoadingCache<string, string>({ maxEntries: 9, load: (key) => key, ...options });
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

afterEach(() => vi.restoreAllMocks());

describe.each([HOUR, -HOUR])('after the system clock steps by %i ms', (by) => {
  it('fails no load that is running or queued', async () => {
    const { promise, resolve } = deferred<string>();
    const cache = create({ load: () => promise, origin: { concurrency: 1 } });
    const reads = [cache.get('a'), cache.get('b')];
    step(by);
    reads.push(cache.get('a'), cache.get('c'));
    await sleep(5);
    resolve('value');
    expect(await Promise.all(reads)).toEqual(Array(4).fill('value'));
  });

  it('times out a load that hangs, and the one queued behind it', async () => {
    const load = () => new Promise<never>(() => {});
    const cache = create({ timeout: 10, load, origin: { concurrency: 1 } });
    const reads = ['a', 'b'].map((key) => cache.get(key).catch(({ code }) => code));
    step(by);
    expect(await Promise.all(reads)).toEqual(['TIMEOUT', 'TIMEOUT']);
  });

  it.each([
    ['a rate', rateLimit({ limit: 1, window: 20 })],
    ["a key's rate", keyRateLimit({ limit: 1, window: 20 })],
    ['a breaker', circuitBreaker({ failures: 1, cooldown: 20 })],
  ])('is not held up by %s', async (_, limit) => {
    const load = vi.fn().mockRejectedValueOnce(new Error('down')).mockResolvedValue('value');
    const cache = create({ load, origin: { limits: [limit] } });
    await expect(cache.get('k')).rejects.toThrow('down');
    step(by);
    await eventually(async () => expect(await cache.get('k')).toBe('value'));
  });

  it('goes on keeping a key fresh', async () => {
    using cache = create({ ttl: 20 });
    await cache.get('k');
    keepFresh(cache, 'k');
    step(by);
    await eventually(() => expect(cache.stats().loads).toBeGreaterThan(3));
  });

  it("ends a guard's life", async () => {
    const guard = new BloomGuard<string>({ capacity: 9 });
    using cache = create({ guard, guardTtl: 20, onError() {} });
    await guard.rebuild([]);
    step(by);
    await eventually(async () => expect(await cache.get('k')).toBe('k'));
  });
});

it('saves and restores by the wall clock, after it has been set back', () => {
  const [before, after] = [1, 2].map(() => new Cache({ maxEntries: 9, ttl: 60_000 }));
  for (const cache of [before, after]) cache.set('early', 1);
  step(-HOUR);
  before.set('k', 1);
  const saved = saveCache(before);
  expect(Math.abs(saved.savedAt - Date.now())).toBeLessThan(30_000);
  for (const cache of [after, new Cache({ maxEntries: 9 })]) {
    restoreCache(cache, saved);
    expect(cache.ttl('k')).toBeGreaterThan(30_000);
    expect(cache.ttl('k')).toBeLessThanOrEqual(60_000);
  }
});

it.each(['before', 'by a proxy before', 'after'])(
  'gives a load its whole timeout if Date.now is held still %s the cache is made',
  async (when) => {
    const held = realNow();
    const hold = () => vi.spyOn(Date, 'now').mockReturnValue(held);
    const { promise, resolve } = deferred<string>();
    const early = when === 'after' ? undefined : hold();
    // The mocks of node:test are proxies.
    if (when === 'by a proxy before') Date.now = new Proxy(Date.now, {});
    const cache = create({ load: (key) => (key === 'slow' ? promise : key) });
    const now = early ?? hold();
    await cache.get('early');
    vi.spyOn(performance, 'now').mockReturnValue(performance.now() + HOUR);
    const read = cache.get('slow');
    now.mockReturnValue(held + 1);
    await cache.get('late');
    resolve('value');
    expect(await read).toBe('value');
  },
);

it('never calls Date.now on the monotonic clock', async () => {
  const now = vi.spyOn(Date, 'now');
  const guard = new BloomGuard<string>({ capacity: 9 });
  using cache = create({ clock: monotonicClock, ttl: 1000, refreshAhead: 0.5, guard });
  await cache.warm(Array.from({ length: 3000 }, (_, key) => `${key}`));
  await guard.rebuild(['k']);
  expect([await cache.get('k'), await cache.get('k')]).toEqual(['k', 'k']);
  expect(now).not.toHaveBeenCalled();
});

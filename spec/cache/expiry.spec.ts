import { setTimeout as sleep } from 'node:timers/promises';
import { Cache, type Clock, ManualClock, Database, LoadingCache, memoize } from 'keyloft';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { INTERNALS } from '../../lib/core/internals.js';
import { liveBytes } from '../support/heap.js';

const DAY = 86_400_000;

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** A clock whose timers never fire, as in an edge runtime between requests. */
function timerless(): Clock & { time: number } {
  return {
    time: 0,
    now() {
      return this.time;
    },
    setTimer: () => () => {},
  };
}

describe('an expired value is never seen', () => {
  it.each<[string, (cache: Cache) => unknown, unknown]>([
    ['get', (cache) => cache.get('a'), undefined],
    ['peek', (cache) => cache.peek('a'), undefined],
    ['has', (cache) => cache.has('a'), false],
    ['ttl', (cache) => cache.ttl('a'), undefined],
    ['delete', (cache) => cache.delete('a'), false],
    ['pin', (cache) => cache.pin('a'), false],
    ['size', (cache) => cache.size, 0],
    ['iteration', (cache) => [...cache], []],
    ['getOrCompute', (cache) => cache.getOrCompute('a', () => 2), 2],
  ])('by %s, where timers never fire', (_, read, expected) => {
    const clock = timerless();
    const onRemove = vi.fn();
    const cache = new Cache({ maxEntries: 5, ttl: 10, clock, onRemove }).set('a', 1);
    clock.time = 10;
    expect(read(cache)).toEqual(expected);
    expect(onRemove.mock.calls).toEqual([['a', 1, 'expired']]);
  });

  it('under fake timers that were installed after the cache was made', () => {
    const cache = new Cache({ maxEntries: 5, ttl: 60_000 }).set('a', 1);
    vi.useFakeTimers({ now: Date.now() + 60_000 });
    expect(cache.get('a')).toBeUndefined();
  });

  it('after a blocking loop', () => {
    const cache = new Cache({ maxEntries: 5, ttl: 2 }).set('a', 1);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    expect(cache.get('a')).toBeUndefined();
  });
});

describe('lifetimes', () => {
  it('run from clock 0 for 90 days, on one timer', () => {
    const clock = new ManualClock();
    const setTimer = vi.spyOn(clock, 'setTimer');
    const onRemove = vi.fn();
    const cache = new Cache({ maxEntries: 5, ttl: 90 * DAY, clock, onRemove }).set('a', 1);
    clock.advance(90 * DAY - 1);
    expect(cache.ttl('a')).toBe(1);
    clock.advance(1);
    expect(onRemove).toHaveBeenCalledOnce();
    expect(setTimer).toHaveBeenCalledOnce();
  });

  it('start again at each write, with its own TTL or the default', () => {
    const cache = new Cache({ maxEntries: 5, ttl: 100, clock: new ManualClock() });
    expect(cache.set('a', 1, { ttl: 5 }).ttl('a')).toBe(5);
    expect(cache.set('a', 1).ttl('a')).toBe(100);
    expect(cache.set('a', 1, { ttl: Infinity }).ttl('a')).toBe(Infinity);
  });

  it('slide with get, not peek, up to maxAge', () => {
    const clock = new ManualClock();
    const cache = new Cache({ maxEntries: 5, ttl: 10, sliding: true, maxAge: 25, clock });
    cache.set('a', 1);
    const left = (['peek', 'get', 'get', 'get', 'get', 'get', 'get'] as const).map((read) => {
      clock.advance(4);
      cache[read]('a');
      return cache.ttl('a');
    });
    expect(left).toEqual([6, 10, 10, 9, 5, 1, undefined]);
  });

  it('are only ever shortened by jitter', () => {
    const cache = new Cache({ maxEntries: 1, ttl: 1000, jitter: 0.2, clock: new ManualClock() });
    const ttls = Array.from({ length: 500 }, () => cache.set('a', 1).ttl('a')!);
    expect(ttls.every((ttl) => ttl > 800 && ttl <= 1000)).toBe(true);
    expect(new Set(ttls).size).toBeGreaterThan(100);
  });
});

describe('unread entries are reclaimed', () => {
  function fill(clock?: Clock, count = 20_000) {
    const onRemove = vi.fn();
    const cache = new Cache({ maxEntries: 1e6, clock, onRemove });
    for (let key = 0; key < count; key++) cache.set(key, 0, { ttl: key % 2 ? 500 : Infinity });
    return { cache, removed: () => onRemove.mock.calls.length };
  }

  it('by the cycle, a slice at a time, after which no timer is left', () => {
    vi.useFakeTimers();
    const { removed } = fill();
    vi.advanceTimersByTime(500);
    expect(removed()).toBeGreaterThan(0);
    expect(removed()).toBeLessThan(5000);
    vi.advanceTimersByTime(100);
    expect(removed()).toBe(10_000);
    expect(vi.getTimerCount()).toBe(0);
  });

  it('by writes alone', () => {
    const clock = timerless();
    const { cache, removed } = fill(clock);
    clock.time = 500;
    for (let n = 0; n < 10_000; n++) cache.set(0, 0);
    expect(removed()).toBe(10_000);
  });

  it('before a write is refused', () => {
    const clock = timerless();
    const cache = new Cache({ maxEntries: 5000, policy: 'noeviction', clock });
    for (let key = 0; key < 5000; key++) cache.set(key, 0, { ttl: key === 0 ? 5 : 500 });
    clock.time = 5;
    expect(cache.set('new', 0).has('new')).toBe(true);
  });

  it('by a new timer when the first was refused or lost', () => {
    vi.useFakeTimers();
    const refuse = vi.spyOn(globalThis, 'setTimeout').mockImplementationOnce(() => {
      throw new Error('Disallowed operation called within global scope');
    });
    const { cache } = fill(undefined, 2);
    refuse.mockRestore();
    vi.advanceTimersByTime(2000);
    cache.set('later', 0, { ttl: 500 });
    expect(vi.getTimerCount()).toBe(1);
  });

  it('without WeakRef, and with no timer to hold the cache', () => {
    vi.useFakeTimers();
    vi.stubGlobal('WeakRef', undefined);
    const { cache, removed } = fill(undefined, 2);
    expect(vi.getTimerCount()).toBe(0);
    vi.advanceTimersByTime(500);
    cache.set('later', 0);
    expect(removed()).toBe(1);
  });
});

describe('the timer', () => {
  it('runs where there is no FinalizationRegistry', () => {
    vi.stubGlobal('FinalizationRegistry', undefined);
    const clock = new ManualClock();
    const onRemove = vi.fn();
    new Cache({ maxEntries: 5, ttl: 500, clock, onRemove }).set('a', 1);
    clock.advance(500);
    expect(onRemove).toHaveBeenCalledExactlyOnceWith('a', 1, 'expired');
  });

  it.each<[string, (value: string) => unknown]>([
    ['caches', (value) => new Cache({ maxEntries: 5, ttl: DAY }).set('a', value)],
    ['memoized functions', (value) => memoize(() => value, { ttl: DAY })()],
    [
      'loading caches',
      (value) => new LoadingCache({ maxEntries: 5, ttl: DAY, load: String }).set('a', value),
    ],
    ['databases', (value) => new Database().set('a', value, { ex: 3600 })],
  ])('lets %s be collected in the turn that made them', (_, use) => {
    const before = liveBytes();
    for (let count = 0; count < 1000; count++) use(Buffer.alloc(20_000, 'a').toString());
    expect(liveBytes() - before).toBeLessThan(4e6);
  });

  it('runs for every cache with a listener, however many are made at once', () => {
    const clock = new ManualClock();
    const onRemove = vi.fn();
    for (let key = 0; key < 300; key++)
      new Cache({ maxEntries: 5, ttl: 500, clock, onRemove }).set(key, 1);
    clock.advance(500);
    expect(onRemove).toHaveBeenCalledTimes(300);
  });

  it('starts at a later write for a cache that was made amid a burst', async () => {
    const clock = new ManualClock();
    const caches = Array.from({ length: 300 }, () =>
      new Cache({ maxEntries: 5, ttl: 500, clock }).set('a', 1),
    );
    await sleep(5);
    for (const cache of caches) cache.set('b', 1, { ttl: DAY });
    clock.advance(500);
    expect(caches.map((cache) => cache[INTERNALS].keyspace.size)).toEqual(caches.map(() => 1));
  });

  it('does not keep the process alive', () => {
    const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout');
    const before = timers();
    using cache = new Cache({ maxEntries: 5, ttl: DAY });
    cache.set('a', 1);
    expect(timers()).toEqual(before);
  });

  it('lets a dropped cache be collected, and is then cancelled', async () => {
    const cancel = vi.fn();
    const callbacks: unknown[] = [];
    const clock = { now: () => 0, setTimer: (wake: unknown) => (callbacks.push(wake), cancel) };
    await sleep(5);
    const dropped = new WeakRef(new Cache({ maxEntries: 5, ttl: DAY, clock }).set('a', 1));
    for (let tries = 0; tries < 50 && cancel.mock.calls.length < 2; tries++) {
      await sleep(1);
      gc!();
    }
    // The timer is set twice, the second time from the cache's own async context.
    expect(callbacks).toHaveLength(2);
    expect(dropped.deref()).toBeUndefined();
    expect(cancel).toHaveBeenCalledTimes(2);
  });
});

describe('a sliding TTL with jitter', () => {
  it('starts within its cap, so a read never shortens it', () => {
    const options = { ttl: 1000, maxAge: 1000, sliding: true, jitter: 0.9, seed: 1 };
    const cache = new Cache({ maxEntries: 100, clock: new ManualClock(), ...options });
    for (let key = 0; key < 100; key++) {
      const before = cache.set(key, key).ttl(key)!;
      cache.get(key);
      expect(cache.ttl(key)).toBeGreaterThanOrEqual(before);
    }
  });
});

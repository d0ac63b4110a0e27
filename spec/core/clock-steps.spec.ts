import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { elapsed, systemClock } from '../../lib/core/clock.js';
import { Cache, CoarseClock, Database, memoize, monotonicClock } from '../../lib/index.js';

const HOUR = 3_600_000;

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe('on a machine whose wall clock is stepped', () => {
  let wall: number, steady: number;
  const pass = (duration: number) => void ((wall += duration), (steady += duration));

  beforeEach(() => {
    [wall, steady] = [Date.now(), Math.ceil(performance.now())];
    vi.spyOn(Date, 'now').mockImplementation(() => wall);
    vi.spyOn(performance, 'now').mockImplementation(() => steady);
  });

  it.each([
    ['a step back', 100, HOUR],
    ['a small step back', 100, 300],
    ['a step back that a long idle spell hides', 2 * HOUR, HOUR],
  ])('ends a lifetime on time after %s', (_, ttl, step) => {
    const cache = new Cache({ maxEntries: 9, ttl }).set('old', 1);
    wall -= step;
    pass(ttl - 1);
    expect(cache.ttl('old')).toBe(1);
    cache.set('new', 2);
    pass(1);
    expect([cache.get('old'), cache.ttl('new')]).toEqual([undefined, ttl - 1]);
  });

  it('ends memoized results and those on a coarse clock on time', () => {
    const count = vi.fn(() => 1);
    const memoized = memoize(count, { ttl: 50 });
    const coarse = new Cache({ maxEntries: 9, ttl: 50, clock: new CoarseClock() }).set('k', 1);
    memoized();
    wall -= HOUR;
    pass(50);
    memoized();
    for (let reuses = 0; reuses < 1024; reuses++) coarse.get('k');
    expect([count.mock.calls.length, coarse.get('k')]).toEqual([2, undefined]);
  });

  it('serves nothing stale after a sleep, during which the steady clock stood still', () => {
    const cache = new Cache({ maxEntries: 9, ttl: 60_000 }).set('k', 1);
    wall += HOUR;
    expect(cache.get('k')).toBeUndefined();
  });

  it('measures timeouts as if nothing had happened', () => {
    const start = elapsed(systemClock);
    for (const step of [HOUR, -2 * HOUR]) {
      wall += step;
      pass(10);
    }
    expect(elapsed(systemClock) - start).toBe(20);
  });

  it("keeps a database's deadlines on the wall clock, as Redis does", () => {
    const db = new Database();
    db.set('k', 'v', { px: 50 });
    wall -= HOUR;
    expect(db.pttl('k')).toBe(HOUR + 50);
  });
});

it('follows fake timers that leave `performance` alone, however long the test takes', () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'], now: 0 });
  const cache = new Cache({ maxEntries: 9, ttl: 100 }).set('k', 1);
  const start = elapsed(systemClock);
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + HOUR);
  vi.advanceTimersByTime(99);
  expect([cache.ttl('k'), elapsed(systemClock) - start]).toEqual([1, 99]);
});

it('never calls Date.now on the monotonic clock', () => {
  const dateNow = vi.spyOn(Date, 'now');
  const steady = vi.spyOn(performance, 'now').mockReturnValue(1000);
  const cache = new Cache({ maxEntries: 9, ttl: 100, clock: monotonicClock }).set('k', 1);
  const db = new Database({ clock: monotonicClock });
  db.set('k', 'v', { px: 100 });
  expect([cache.get('k'), db.get('k')]).toEqual([1, 'v']);
  steady.mockReturnValue(1100);
  expect([cache.get('k'), db.exists('k')]).toEqual([undefined, 0]);
  expect(dateNow).not.toHaveBeenCalled();
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { SlidingWindow, rate } from '../../lib/core/rate-limiter.js';

describe('SlidingWindow', () => {
  it('agrees with a log of every grant', () => {
    const step = fc.record({
      wait: fc.nat(12),
      key: fc.nat(2),
      cost: fc.integer({ min: 1, max: 4 }),
      dryRun: fc.boolean(),
    });
    const rates = fc.record({
      limit: fc.integer({ min: 1, max: 8 }),
      window: fc.integer({ min: 1, max: 60 }),
    });
    fc.assert(
      fc.property(rates, fc.array(step, { size: 'medium' }), ({ limit, window }, steps) => {
        const clock = new ManualClock();
        const limiter = new SlidingWindow<number>({ limit, window }, clock);
        const grants: { key: number; time: number; cost: number }[] = [];
        for (const { wait, key, cost, dryRun } of steps) {
          clock.advance(wait);
          const now = clock.now();
          const freeAt = (time: number) =>
            grants
              .filter((grant) => grant.key === key && grant.time > time - window)
              .reduce((free, grant) => free - grant.cost, limit);
          let retryAfter = cost > limit ? Infinity : 0;
          while (cost <= limit && freeAt(now + retryAfter) < cost) retryAfter++;
          const allowed = retryAfter === 0;
          if (allowed && !dryRun) grants.push({ key, time: now, cost });
          expect(limiter.take(key, cost, dryRun)).toEqual({
            allowed,
            remaining: freeAt(now),
            retryAfter,
          });
        }
      }),
    );
  });

  it('neither refills nor stalls when the clock is set back', () => {
    const clock = new ManualClock(1e6);
    const limiter = new SlidingWindow({ limit: 1, window: 100 }, clock);
    limiter.take();
    clock.set(0);
    expect(limiter.take()).toEqual({ allowed: false, remaining: 0, retryAfter: 100 });
    clock.advance(100);
    expect(limiter.take().allowed).toBe(true);
  });

  it('resets one key', () => {
    const limiter = new SlidingWindow<string>({ limit: 1, window: 100 }, new ManualClock());
    limiter.take('a');
    limiter.take('b');
    limiter.reset('a');
    expect([limiter.take('a').allowed, limiter.take('b').allowed]).toEqual([true, false]);
  });

  it('lets go of idle keys', async () => {
    const clock = new ManualClock();
    const limiter = new SlidingWindow<object>({ limit: 1, window: 100 }, clock);
    const idle = new WeakRef({});
    limiter.take(idle.deref()!);
    for (let turn = 0; turn < 2; turn++) {
      clock.advance(100);
      limiter.take({});
    }
    await new Promise(setImmediate);
    gc!();
    expect(idle.deref()).toBeUndefined();
  });

  it('has a rule that takes only a whole rate', () => {
    const bad = [null, 5, { limit: 1 }, { limit: 0, window: 1 }, { limit: 1, window: 1, per: 1 }];
    expect(bad.filter(rate[1])).toEqual([]);
    expect(rate[1]({ limit: 1, window: 1 })).toBe(true);
  });
});

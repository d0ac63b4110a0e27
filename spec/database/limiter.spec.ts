import { expect, it } from 'vitest';
import { ManualClock, RateLimiter } from '../../lib/index.js';

it('keeps a quota for each key, and says when to retry', () => {
  const clock = new ManualClock();
  const limiter = new RateLimiter({ limit: 3, window: 1000, clock });
  expect(limiter.take(7, 2)).toEqual({ allowed: true, remaining: 1, retryAfter: 0 });
  clock.advance(400);
  expect(limiter.take('7', 2)).toEqual({ allowed: false, remaining: 1, retryAfter: 600 });
  expect(limiter.peek('other', 3)).toEqual({ allowed: true, remaining: 3, retryAfter: 0 });
  expect(limiter.take('other', 3).allowed).toBe(true);
  limiter.reset('7');
  expect(limiter.take('7', 3).allowed).toBe(true);
});

it('names a bad argument', () => {
  expect(() => new RateLimiter({ limit: 1 } as never)).toThrow('window must be');
  const limiter = new RateLimiter({ limit: 1, window: 1 });
  expect(() => limiter.take('k', -1)).toThrow('cost must be');
  for (const method of ['take', 'peek', 'reset'] as const) {
    expect(() => limiter[method](null as never)).toThrow(/^key must be .*; got null$/);
  }
});

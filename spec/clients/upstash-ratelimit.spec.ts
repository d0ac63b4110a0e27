import { MultiRegionRatelimit, Ratelimit } from '@upstash/ratelimit';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { createUpstash } from '../../lib/adapters/upstash.js';
import { StandIn } from '../../lib/stand-in/index.js';

const WINDOW = '10 s';
const client = () => createUpstash(new StandIn());
const single = (limiter: ReturnType<typeof Ratelimit.fixedWindow>, options = {}) =>
  new Ratelimit({ redis: client(), limiter, ephemeralCache: false, ...options });
// Its declarations name the CommonJS build's Redis class, which an ES module cannot supply.
const multiple = (limiter: ReturnType<typeof MultiRegionRatelimit.fixedWindow>) =>
  new MultiRegionRatelimit({
    redis: [client(), client()] as never,
    limiter,
    ephemeralCache: false,
  });

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: 1_700_000_000_000 }));
afterEach(() => void vi.useRealTimers());

describe.each([
  ['a fixed window', () => single(Ratelimit.fixedWindow(2, WINDOW))],
  ['a sliding window', () => single(Ratelimit.slidingWindow(2, WINDOW))],
  ['a token bucket', () => single(Ratelimit.tokenBucket(2, WINDOW, 2))],
  [
    'a cached window',
    () => single(Ratelimit.cachedFixedWindow(2, WINDOW), { ephemeralCache: new Map() }),
  ],
  ['a fixed window in two regions', () => multiple(MultiRegionRatelimit.fixedWindow(2, WINDOW))],
  [
    'a sliding window in two regions',
    () => multiple(MultiRegionRatelimit.slidingWindow(2, WINDOW)),
  ],
])('@upstash/ratelimit with %s', (_, create) => {
  it('limits, reports what is left, resets and recovers', async () => {
    const limiter = create();
    const attempt = async () => {
      const { success, pending } = await limiter.limit('ada');
      await pending;
      return success;
    };
    const thrice = async () => [await attempt(), await attempt(), await attempt()];
    expect(await thrice()).toEqual([true, true, false]);
    expect(await limiter.getRemaining('ada')).toMatchObject({ remaining: 0 });
    expect(await limiter.getRemaining('bob')).toMatchObject({ remaining: 2 });
    await limiter.resetUsedTokens('ada');
    // With several regions, it does not wait for the reset.
    await expect.poll(() => limiter.getRemaining('ada')).toMatchObject({ remaining: 2 });
    expect(await thrice()).toEqual([true, true, false]);
    vi.setSystemTime(Date.now() + 25_000);
    expect(await attempt()).toBe(true);
  });
});

it('@upstash/ratelimit follows a dynamic limit, and keeps analytics', async () => {
  const redis = client();
  const limiter = single(Ratelimit.fixedWindow(5, WINDOW), {
    redis,
    analytics: true,
    dynamicLimits: true,
  });
  await limiter.setDynamicLimit({ limit: 1 });
  for (const success of [true, false]) {
    const result = await limiter.limit('ada');
    await result.pending;
    expect(result.success).toBe(success);
  }
  expect(await redis.keys('*:events:*')).toHaveLength(1);
});

import { RateLimiterRedis } from 'rate-limiter-flexible';
import { describe, expect, it } from 'vitest';
import { onEachBackend } from './backends.js';

onEachBackend('rate-limiter-flexible', (backend) => {
  describe.each(['ioredis', 'nodeRedis', 'nodeRedis4'] as const)('through %s', (client) => {
    const open = async () =>
      new RateLimiterRedis({
        storeClient: await backend[client](),
        // It knows version 4 by the name of the client's class.
        useRedisPackage: client === 'nodeRedis',
        points: 3,
        duration: 60,
      });

    it('shares one quota between limiters', async () => {
      const limiters = [await open(), await open()];
      const outcomes = await Promise.allSettled(
        [0, 1, 0, 1, 0].map((i) => limiters[i].consume('ada')),
      );
      expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(3);
      const state = await limiters[0].get('ada');
      expect(state).toMatchObject({ consumedPoints: 5, remainingPoints: 0 });
      expect(state!.msBeforeNext).toBeGreaterThan(30_000);
    });

    it('rewards, blocks and forgets', async () => {
      const limiter = await open();
      await limiter.consume('ada', 3);
      expect(await limiter.reward('ada', 2)).toMatchObject({ remainingPoints: 2 });
      await limiter.block('ada', 600);
      await expect(limiter.consume('ada')).rejects.toMatchObject({ remainingPoints: 0 });
      expect(await limiter.delete('ada')).toBe(true);
      expect(await limiter.consume('ada')).toMatchObject({ remainingPoints: 2 });
    });
  });
});

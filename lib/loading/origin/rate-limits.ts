import { check } from '../../core/options.js';
import { type Rate, RateLimiter, rate as rateRule } from '../../core/rate-limiter.js';
import type { Call } from '../flights/call.js';
import { OverloadError } from '../errors.js';
import type { OriginLimit } from '../options.js';
import type { Origin } from './origin.js';

/** Starts at most `limit` calls in any span of `window` milliseconds, and queues the others. */
export function rateLimit(rate: Rate): OriginLimit {
  check('rate', rate, rateRule);
  return {
    attach(origin: Origin<unknown, unknown>) {
      const limiter = new RateLimiter(rate, origin.clock);
      origin.gates.push({
        delay: () => limiter.take(undefined, 1, true).retryAfter,
        starting: () => limiter.take(),
      });
    },
  };
}

/** Loads each key at most `limit` times in any span of `window` milliseconds, and sheds the others. */
export function keyRateLimit(rate: Rate): OriginLimit {
  check('rate', rate, rateRule);
  return {
    attach(origin: Origin<unknown, unknown>) {
      const limiter = new RateLimiter<unknown>(rate, origin.clock);
      const limitKeys = ({ flights }: Call<unknown, unknown>, dryRun: boolean): void => {
        for (const flight of flights) {
          const wait = !flight.settled && limiter.take(flight.key, 1, dryRun).retryAfter;
          if (wait) origin.shed([flight], new OverloadError('key-rate', wait));
        }
      };
      // Asked on arrival, to refuse at once; taken at the start, which is what the origin sees. It
      // goes first, so that a call which it sheds takes nothing from the other limits.
      origin.gates.unshift({
        queued: (call) => limitKeys(call, true),
        starting: (call) => limitKeys(call, false),
      });
    },
  };
}

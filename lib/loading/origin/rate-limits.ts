import { check } from '../../core/options.js';
import { type Rate, SlidingWindow, rate as rateRule } from '../../core/rate-limiter.js';
import { OverloadError } from '../errors.js';
import type { LimitedCall, OriginLimit } from './limit.js';

/** Starts at most `limit` calls in any span of `window` milliseconds, and queues the others. */
export function rateLimit(rate: Rate): OriginLimit {
  check('rate', rate, rateRule);
  return {
    attach(origin) {
      const limiter = new SlidingWindow(rate, origin.clock);
      return {
        delay: () => limiter.take(undefined, 1, true).retryAfter,
        starting: () => limiter.take(),
      };
    },
  };
}

/** Loads each key at most `limit` times in any span of `window` milliseconds, and sheds the others. */
export function keyRateLimit(rate: Rate): OriginLimit {
  check('rate', rate, rateRule);
  return {
    attach(origin) {
      const limiter = new SlidingWindow<unknown>(rate, origin.clock);
      const limitKeys = ({ flights }: LimitedCall, dryRun: boolean): void => {
        for (const flight of flights) {
          const wait = !flight.settled && limiter.take(flight.key, 1, dryRun).retryAfter;
          if (wait) origin.shed([flight], new OverloadError('key-rate', wait));
        }
      };
      // Asked on arrival, to refuse at once; taken at the start, which is what the origin sees.
      return {
        first: true,
        queued: (call) => limitKeys(call, true),
        starting: (call) => limitKeys(call, false),
      };
    },
  };
}

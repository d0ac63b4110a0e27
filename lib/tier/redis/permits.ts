import { type Rate, type RateDecision, RateLimiter } from '../../core/rate-limiter.js';
import type { Call } from '../../loading/flights/call.js';
import { OverloadError } from '../../loading/errors.js';
import type { LoadingCacheOptions } from '../../loading/options.js';
import type { Gate } from '../../loading/origin/origin.js';
import { keyIn, shardOf, toId } from './ids.js';
import { takeFromWindow } from './limiter.js';
import type { Config } from './options.js';
import type { Parts } from './parts.js';

/** The quotas of a name's keys are spread over this many slots. */
const QUOTA_SLOTS = 64;

type Quota = (id: string, dryRun?: boolean) => Promise<RateDecision>;

/** Throws if the cache's options leave a call no place in which to wait for its permit. */
export function checkPermits(
  { rate, ratePerKey }: Config,
  { origin }: LoadingCacheOptions<unknown, unknown>,
): void {
  if ((rate || ratePerKey) && origin?.maxQueue === 0) {
    throw new TypeError("maxQueue must be above 0, since a call queues for the tier's rate limits");
  }
}

/**
 * The fleet's rate limits, as the origin's last gate. The origin asks about the call at the head of
 * its queue, once nothing else holds that back. So quota is taken just as a call starts, and calls
 * that wait for it are bounded by `maxQueue` and use up none of their `timeout`.
 */
export function permits(parts: Parts): Gate<unknown, unknown> {
  const { cache, config } = parts;
  const { origin } = cache.flights;
  const overall = config.rate && quota(parts, config.rate);
  const perKey = config.ratePerKey && quota(parts, config.ratePerKey);

  const limitKeys = ({ flights }: Call<unknown, unknown>, dryRun: boolean): Promise<unknown> =>
    Promise.all(
      flights.map(async (flight) => {
        const decision = flight.settled ? undefined : await perKey?.(toId(flight.key), dryRun);
        if (decision?.allowed !== false) return;
        origin.shed([flight], new OverloadError('key-rate', decision.retryAfter));
      }),
    );

  const obtain = async (call: Call<unknown, unknown>): Promise<void> => {
    // A call whose keys are refused must not use up the overall quota.
    if (overall) await limitKeys(call, true);
    while (overall && !call.ended) {
      const { allowed, retryAfter } = await overall('');
      if (allowed) break;
      await new Promise<void>((resume) => {
        const cancel = cache.settings.clock.setTimer(resume, retryAfter, true);
        // If the call is dropped meanwhile, the one behind it must get its turn.
        void Promise.allSettled(call.flights.map(({ promise }) => promise))
          .then(cancel)
          .then(resume);
      });
    }
    await limitKeys(call, false);
  };

  const delays = new WeakMap<Call<unknown, unknown>, number>();
  return {
    delay(call) {
      if (!delays.has(call)) {
        delays.set(call, Infinity);
        void obtain(call).then(() => {
          delays.set(call, 0);
          origin.advance();
        });
      }
      return delays.get(call)!;
    },
  };
}

/** A limit that Redis keeps. While Redis does not answer, this process keeps it for itself. */
function quota({ cache, config, driver, link }: Parts, rate: Rate): Quota {
  const alone = new RateLimiter<string>(rate, cache.settings.clock);
  return (id, dryRun = false) => {
    const key = `${keyIn(config.name, shardOf(id, QUOTA_SLOTS))}:rate:${id}`;
    return link
      .ask(() => takeFromWindow(driver, key, rate, 1, dryRun))
      .catch(() => alone.take(id, 1, dryRun));
  };
}

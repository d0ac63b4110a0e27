import { type Rate, type RateDecision, SlidingWindow } from '../../core/rate-limiter.js';
import { OverloadError } from '../../loading/errors.js';
import type { Miss } from '../../loading/tier.js';
import { toId } from '../ids.js';
import { keyIn, shardOf } from './ids.js';
import { takeFromWindow } from './limiter.js';
import type { Parts } from './parts.js';
import { CLUSTER_SHARDS } from './remote.js';

type Quota = (id: string, dryRun?: boolean) => Promise<RateDecision>;

/** The fleet's rate limits, as a member's `permit`. */
export function permits(parts: Parts): (misses: readonly Miss[]) => Promise<void> {
  const { host, config } = parts;
  const overall = config.rate && quota(parts, config.rate);
  const perKey = config.ratePerKey && quota(parts, config.ratePerKey);

  const limitKeys = (misses: readonly Miss[], dryRun: boolean): Promise<unknown> =>
    Promise.all(
      misses.map(async (miss) => {
        const decision = miss.settled ? undefined : await perKey?.(toId(miss.key), dryRun);
        if (decision?.allowed !== false) return;
        miss.fail(new OverloadError('key-rate', decision.retryAfter));
      }),
    );

  return async (misses) => {
    // A call whose keys are refused must not use up the overall quota.
    if (overall) await limitKeys(misses, true);
    while (overall && misses.some(({ settled }) => !settled)) {
      const { allowed, retryAfter } = await overall('');
      if (allowed) break;
      await new Promise<void>((resume) => {
        const cancel = host.clock.setTimer(resume, retryAfter, true);
        // If the call is dropped meanwhile, the one behind it must get its turn.
        void Promise.all(misses.map((miss) => new Promise((settle) => miss.onSettled(settle))))
          .then(cancel)
          .then(resume);
      });
    }
    await limitKeys(misses, false);
  };
}

/** A limit that Redis keeps. While Redis is down or full, this process keeps it for itself. */
function quota({ host, config, driver, link, remote }: Parts, rate: Rate): Quota {
  const alone = new SlidingWindow<string>(rate, host.clock);
  return (id, dryRun = false) => {
    const key = `${keyIn(config.name, shardOf(id, CLUSTER_SHARDS))}:rate:${id}`;
    const takeAlone = (): RateDecision => alone.take(id, 1, dryRun);
    const take = (): Promise<RateDecision> =>
      takeFromWindow(driver, key, rate, 1, dryRun).catch((error: unknown) => {
        // A full Redis still takes invalidations, so this must not open the breaker.
        if (/\bOOM\b/.test(String(error))) return takeAlone();
        throw error;
      });
    return link.ask(remote.shardOf(id), take).catch(takeAlone);
  };
}

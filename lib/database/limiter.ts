import { type Clock, systemClock } from '../core/clock.js';
import { Inspectable, SUMMARY } from '../core/inspectable.js';
import { check, checkOptions, duration, positiveInteger } from '../core/options.js';
import { type Rate, type RateDecision, SlidingWindow } from '../core/rate-limiter.js';
import { keyspaceRules } from '../core/settings.js';
import { quotaKey, type Value } from '../core/text.js';

/** The options of a `RateLimiter`. */
export interface RateLimiterOptions extends Rate {
  /** The source of time. Defaults to the system's. */
  clock?: Clock;
}

/**
 * Allows each key at most `limit` units in any span of `window` milliseconds. The window slides,
 * so there is no boundary at which a burst gets twice the limit. Idle keys are forgotten.
 */
export class RateLimiter extends Inspectable {
  readonly #rate: Rate;
  readonly #windows: SlidingWindow<string>;

  constructor(options: RateLimiterOptions) {
    super();
    checkOptions(options, { limit: positiveInteger, window: duration, clock: keyspaceRules.clock });
    check('limit', options.limit, positiveInteger);
    check('window', options.window, duration);
    this.#rate = { limit: options.limit, window: options.window };
    this.#windows = new SlidingWindow(options, options.clock ?? systemClock);
  }

  /** Takes `cost` units of the quota of `key` if they all fit. A refusal takes nothing. */
  take(key: Value, cost = 1): RateDecision {
    check('cost', cost, positiveInteger);
    return this.#windows.take(quotaKey(key), cost);
  }

  /** Says whether `take` would be allowed, and takes nothing. */
  peek(key: Value, cost = 1): RateDecision {
    check('cost', cost, positiveInteger);
    return this.#windows.take(quotaKey(key), cost, true);
  }

  /** Gives `key` its whole quota back. */
  reset(key: Value): void {
    this.#windows.reset(quotaKey(key));
  }

  /** @internal */
  [SUMMARY](): object {
    return this.#rate;
  }
}

import type { Clock } from './clock.js';
import { nonNegativeNumber, positiveInteger, type Rules } from './options.js';

/** When to stop calling something that keeps failing. */
export interface BreakerOptions {
  /** How many failures or timeouts in a row open the breaker. Defaults to 5. */
  failures?: number;
  /** How long it stays open before one trial call. Defaults to 10 seconds. */
  cooldown?: number;
}

export const breakerRules: Rules<BreakerOptions> = {
  failures: positiveInteger,
  cooldown: nonNegativeNumber,
};

/**
 * Enough failures in a row open it. From then on it allows one trial for each cooldown, and closes
 * when a trial succeeds. A trial that is abandoned, and so never reports, can't leave it stuck.
 */
export class CircuitBreaker {
  /** The failures since the last success. */
  failures = 0;
  isOpen = false;
  readonly #options: Required<BreakerOptions>;
  readonly #clock: Clock;
  #cooldownStart = 0;

  constructor(options: Required<BreakerOptions>, clock: Clock) {
    this.#options = options;
    this.#clock = clock;
  }

  /** The milliseconds until it allows a call: 0 if it is closed, or if a trial is due. */
  get retryAfter(): number {
    if (!this.isOpen) return 0;
    const now = this.#clock.now();
    // A clock that is set back must not lengthen the wait.
    this.#cooldownStart = Math.min(this.#cooldownStart, now);
    return Math.max(0, this.#cooldownStart + this.#options.cooldown - now);
  }

  /** Takes a call's outcome. While it is open only a trial counts, since a straggler proves nothing. */
  record(succeeded: boolean, isTrial = false): void {
    if (this.isOpen && !isTrial) return;
    if (succeeded) this.close();
    else if (++this.failures >= this.#options.failures || this.isOpen) this.open();
  }

  /** Opens it and begins a cooldown. The start of a trial does this too, to keep other calls out. */
  open(): void {
    this.isOpen = true;
    this.#cooldownStart = this.#clock.now();
  }

  close(): void {
    this.isOpen = false;
    this.failures = 0;
  }
}

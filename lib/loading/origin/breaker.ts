import {
  checkOptions,
  nonNegativeNumber,
  positiveInteger,
  type Rules,
} from '../../core/options.js';
import type { Call } from '../flights/call.js';
import { OverloadError } from '../errors.js';
import type { OriginLimit } from '../options.js';
import type { Gate, Origin } from './origin.js';

/** When to stop calling an origin that keeps failing. */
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

/** Sheds every load while the origin keeps failing, and tries it again after each `cooldown`. */
export function circuitBreaker(options: BreakerOptions = {}): OriginLimit {
  checkOptions(options, breakerRules);
  const { failures = 5, cooldown = 10_000 } = options;
  return {
    attach(origin: Origin<unknown, unknown>) {
      origin.gates.push(new Breaker(origin, failures, cooldown));
    },
  };
}

/**
 * Enough failures in a row open it. From then on it allows one trial call for each cooldown, and
 * closes when a trial succeeds. A trial that is abandoned, and so never reports, can't leave it stuck.
 */
class Breaker<K, V> implements Gate<K, V> {
  readonly #origin: Origin<K, V>;
  readonly #threshold: number;
  readonly #cooldown: number;
  #failures = 0;
  #openedAt = 0;

  constructor(origin: Origin<K, V>, threshold: number, cooldown: number) {
    this.#origin = origin;
    this.#threshold = threshold;
    this.#cooldown = cooldown;
  }

  get #isOpen(): boolean {
    return this.#failures >= this.#threshold;
  }

  queued(call: Call<K, V>): void {
    if (!this.#isOpen || call.trial) return;
    const now = this.#origin.clock.now();
    // Setting the clock back must not lengthen the wait.
    this.#openedAt = Math.min(this.#openedAt, now);
    const wait = this.#openedAt + this.#cooldown - now;
    if (wait > 0) this.#origin.shed(call.flights, new OverloadError('breaker-open', wait));
  }

  starting(call: Call<K, V>): void {
    if (!this.#isOpen || call.trial) return;
    call.trial = true;
    this.#beginCooldown();
  }

  ended(call: Call<K, V>, succeeded: boolean): void {
    // While it is open, stragglers from before say nothing about recovery.
    if (this.#isOpen && !call.trial) return;
    this.#failures = succeeded ? 0 : this.#failures + 1;
    if (this.#isOpen) this.#beginCooldown();
  }

  #beginCooldown(): void {
    this.#openedAt = this.#origin.clock.now();
    for (let call = this.#origin.queue.first, next; call; call = next) {
      next = call.next;
      this.queued(call);
    }
  }
}

import { type BreakerOptions, breakerRules, CircuitBreaker } from '../../core/circuit-breaker.js';
import { checkOptions } from '../../core/options.js';
import { OverloadError } from '../errors.js';
import type { LimitedCall, Limiter, LimitHost, OriginLimit } from './limit.js';

/** Sheds every load while the origin keeps failing, and tries it again after each `cooldown`. */
export function circuitBreaker(options: BreakerOptions = {}): OriginLimit {
  checkOptions(options, breakerRules);
  const { failures = 5, cooldown = 10_000 } = options;
  return {
    attach: (origin) => limitBy(new CircuitBreaker({ failures, cooldown }, origin.clock), origin),
  };
}

function limitBy(breaker: CircuitBreaker, origin: LimitHost): Limiter {
  const shedIfOpen = (call: LimitedCall): void => {
    const wait = call.trial ? 0 : breaker.retryAfter;
    if (wait > 0) origin.shed(call.flights, new OverloadError('breaker-open', wait));
  };
  const shedQueue = (): void => {
    for (let call = origin.queue.first, next; call; call = next) {
      next = call.next;
      shedIfOpen(call);
    }
  };
  return {
    queued: shedIfOpen,
    starting(call) {
      if (!breaker.isOpen || call.trial) return;
      call.trial = true;
      breaker.open();
      shedQueue();
    },
    ended(call, succeeded) {
      breaker.record(succeeded, call.trial);
      if (breaker.isOpen) shedQueue();
    },
  };
}

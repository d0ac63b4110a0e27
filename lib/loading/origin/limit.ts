import type { Clock } from '../../core/clock.js';
import type { OverloadError } from '../errors.js';

/** A limit on calls to the loader, from `rateLimit`, `keyRateLimit` or `circuitBreaker`. */
export interface OriginLimit {
  /** For this package's own use: joins a new cache, which gets a count of its own. */
  attach(origin: LimitHost): Limiter;
}

/** One cache's instance of a limit. Each of its methods may shed flights. */
export interface Limiter {
  /** Whether it goes before the others, so that a call which it sheds takes nothing from them. */
  readonly first?: boolean;
  /** A call has joined the queue. */
  queued?(call: LimitedCall): void;
  /** How long the first call must wait. After saying `Infinity`, it must have the origin advance. */
  delay?(call: LimitedCall): number;
  /** The call is about to start. */
  starting?(call: LimitedCall): void;
  /** The call has shown whether the origin works. */
  ended?(call: LimitedCall, succeeded: boolean): void;
}

/** What the origin offers to a limiter. */
export interface LimitHost {
  readonly clock: Clock;
  /** The calls that wait, in order. */
  readonly queue: { readonly first: LimitedCall | undefined };
  shed(flights: LimitedCall['flights'], error: OverloadError): void;
}

/** What a limiter sees of a call to a loader. */
export interface LimitedCall {
  readonly flights: readonly { readonly key: unknown; readonly settled: boolean }[];
  /** The one behind it in the queue. */
  readonly next: LimitedCall | undefined;
  /** Whether it is the breaker's trial, or nested in that. */
  trial: boolean;
}

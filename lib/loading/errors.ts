import { KeyloftError } from '../core/error.js';

/** The limit that shed a load. */
export type OverloadReason = 'queue-full' | 'key-rate' | 'breaker-open';

/** A load was shed to protect the origin, which was not called. Its `code` is `OVERLOADED`. */
export class OverloadError extends KeyloftError {
  override readonly name = 'OverloadError';
  /** The limit that shed the load. */
  declare readonly reason: OverloadReason;
  /** The milliseconds until that limit lets a call through, if it can tell. */
  declare readonly retryAfter: number | undefined;

  constructor(reason: OverloadReason, retryAfter?: number) {
    super(`OVERLOADED the load was shed: ${reason}`);
    this.reason = reason;
    this.retryAfter = retryAfter;
  }
}

import type { Clock } from '../../core/clock.js';
import { KeyloftError } from '../../core/error.js';
import { nextTurn } from '../../adapters/clients/courier.js';

/** The error for a request that Redis did not take, or may not have. */
export function unreachable(why: string, cause?: unknown): KeyloftError {
  const error = new KeyloftError(`UNREACHABLE ${why}`);
  return cause === undefined ? error : Object.assign(error, { cause });
}

/** Settles as `request` does, but with the code `UNREACHABLE` if it fails or is over `deadline`. */
export function within<T>(clock: Clock, deadline: number, request: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(unreachable(`Redis took over ${deadline} ms`));
    // Timers run before I/O, so after a stall of our own the reply may be there but unread.
    const cancel = clock.setTimer(() => void nextTurn().then(giveUp), deadline, true);
    request.then(
      (reply) => {
        cancel();
        resolve(reply);
      },
      (cause: unknown) => {
        cancel();
        reject(unreachable(`the request to Redis failed: ${String(cause)}`, cause));
      },
    );
  });
}

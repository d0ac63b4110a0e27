import { unreachable } from './deadline.js';

/**
 * The requests that find out whether Redis is back. A client that is offline may queue each of them
 * without limit, so while one is unanswered the next must wait twice as many attempts as the last.
 * They don't stop altogether, since a client may also lose a command and never settle it.
 */
export class Probes {
  readonly #request: () => Promise<unknown>;
  /** The latest, until it settles. */
  #unanswered: Promise<unknown> | undefined;
  #attempts = 0;

  constructor(request: () => Promise<unknown>) {
    this.#request = request;
  }

  /** Whether the client is sitting on one. */
  get stalled(): boolean {
    return this.#unanswered !== undefined;
  }

  /** Sends one if it is time to, and otherwise throws with the code `UNREACHABLE`. */
  send(): Promise<unknown> {
    if (!this.stalled) this.hurry();
    const isPowerOfTwo = (++this.#attempts & (this.#attempts - 1)) === 0;
    if (!isPowerOfTwo) throw unreachable('Redis has yet to answer a probe');
    const probe = this.#request().finally(() => {
      if (this.#unanswered === probe) this.#unanswered = undefined;
    });
    return (this.#unanswered = probe);
  }

  /** There is a sign that Redis is back, so the waiting starts over. */
  hurry(): void {
    this.#attempts = 0;
  }
}

import { abortable, abortReason, onAbort } from '../core/abort.js';
import type { Clock } from '../core/clock.js';
import type { Query } from './query.js';
import type { Variant } from './variant.js';

/** What a flight has for those who wait. With nothing in it, each must ask for itself. */
export interface Outcome {
  /** The whole response, if it may be stored. */
  readonly variant?: Variant;
  /** Set if the origin could not be reached, or answered with a server error. */
  readonly failed?: boolean;
  /** Set if it could not be reached. */
  readonly thrown?: { error: unknown };
}

/** A signal may last as long as the process. A Worker may lack the class, and has no such signals. */
const droppedBodies =
  globalThis.FinalizationRegistry && new FinalizationRegistry<() => void>((release) => release());

/**
 * One request to the origin. Its leader, the caller that starts it, gets the response as it streams
 * in. Others wait for its outcome, and only then learn whether that is for them.
 */
export class Flight {
  readonly query: Query;
  readonly askedAt: number;
  readonly outcome: Promise<Outcome>;
  readonly #controller = new AbortController();
  readonly #onDeserted: () => void;
  #resolve!: (outcome: Outcome) => void;
  #hasLeader = true;
  #waiters = 0;

  constructor(query: Query, askedAt: number, onDeserted: () => void) {
    this.outcome = new Promise((resolve) => (this.#resolve = resolve));
    this.query = query;
    this.askedAt = askedAt;
    this.#onDeserted = onDeserted;
  }

  /** Aborts once nobody wants the answer. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Releases the leader if its signal aborts during the exchange, or while the body is in use. */
  async follow(
    signal: AbortSignal | undefined,
    exchange: () => Promise<Response>,
  ): Promise<Response> {
    if (!signal) return exchange();
    const stopListening = onAbort(signal, () => this.release(abortReason(signal)));
    let response: Response | undefined;
    try {
      return (response = await exchange());
    } finally {
      if (response?.body) droppedBodies?.register(response.body, stopListening);
      else stopListening();
    }
  }

  /** The leader no longer wants the answer. */
  release(reason: unknown): void {
    this.#hasLeader = false;
    this.#abortIfDeserted(reason);
  }

  /** Waits for the outcome, but gives an empty one after `patience`. */
  async join(signal: AbortSignal | undefined, clock: Clock, patience: number): Promise<Outcome> {
    let cancelTimer!: () => void;
    const bounded = new Promise<Outcome>((resolve) => {
      cancelTimer = clock.setTimer(() => resolve({}), patience, true);
      void this.outcome.then(resolve);
    });
    this.#waiters++;
    try {
      return await abortable(bounded, signal);
    } finally {
      cancelTimer();
      this.#waiters--;
      this.#abortIfDeserted();
    }
  }

  settle(outcome: Outcome): void {
    this.#resolve(outcome);
  }

  #abortIfDeserted(reason?: unknown): void {
    if (this.#hasLeader || this.#waiters > 0) return;
    this.#onDeserted();
    try {
      this.#controller.abort(reason);
    } catch {
      // In a Worker it may belong to another request, and then ends with that.
    }
  }
}

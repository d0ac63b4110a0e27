import type { HomeContext } from '../../core/async-context.js';
import type { Flight } from './flight.js';

/** Where no end of the tick can be awaited, it is over after so many promise jobs with no new key. */
const QUIET_JOBS = 32;

interface Process {
  versions?: { node?: string };
  nextTick: (job: () => void) => void;
}

/** Node's own, whatever a test does to the timers. The imitations in bundlers and at the edge won't do. */
const nextTick = /* @__PURE__ */ (() => {
  const { process } = globalThis as { process?: Process };
  return process?.versions?.node ? process.nextTick : undefined;
})();

const SOON = /* @__PURE__ */ Promise.resolve();

/**
 * Collects the new flights of one tick, for `batch: true`. They may be several callers', so they go
 * on their way from home. No timer is used: browsers slow those down, and edge runtimes lose them.
 */
export class Gatherer<K, V, Waiter> {
  readonly #home: HomeContext;
  readonly #send: (flights: Flight<K, V>[], waiter: Waiter) => void;
  /** A batch has one purpose, and at most one loader that waits for it.  */
  #batches = new Map<unknown, { waiter: Waiter; flights: Flight<K, V>[] }>();
  #quietJobs = 0;

  /** `send` gets each batch, with the waiter that began it. */
  constructor(home: HomeContext, send: (flights: Flight<K, V>[], waiter: Waiter) => void) {
    this.#home = home;
    this.#send = send;
  }

  /** Adds flights to the batch of `group`. */
  add(group: unknown, flights: Flight<K, V>[], waiter: Waiter): void {
    const batches = this.#batches;
    let batch = batches.get(group);
    if (!batch && batches.set(group, (batch = { waiter, flights: [] })).size === 1)
      this.#home.run(this.#wait);
    for (let at = 0; at < flights.length; at++) {
      flights[at].gathering = true;
      batch.flights.push(flights[at]);
    }
    this.#quietJobs = 0;
  }

  /** It starts at home, and what it queues stays there. */
  readonly #wait = (): void => {
    // Queued from a promise job, this runs when no other is left. workerd's only imitates it.
    if (nextTick && this.#home.isReachable) nextTick(this.#close);
    else if (++this.#quietJobs < QUIET_JOBS) void SOON.then(this.#wait);
    else this.#close();
  };

  readonly #close = (): void => {
    const batches = this.#batches;
    this.#batches = new Map();
    for (const { flights, waiter } of batches.values()) {
      for (const flight of flights) flight.gathering = false;
      this.#send(
        flights.filter(({ settled }) => !settled),
        waiter,
      );
    }
  };
}

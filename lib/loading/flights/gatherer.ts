import type { HomeContext } from '../../core/async-context.js';
import type { Flight } from './flight.js';

/** Where no end of the tick can be awaited, it is over after so many promise jobs with no new key. */
const QUIET_JOBS = 32;

const SOON = /* @__PURE__ */ Promise.resolve();

/**
 * Collects the new flights of one tick, for `batch: true`. They may be several callers', so they go
 * on their way from home. No timer is used: browsers slow those down, and edge runtimes lose them.
 */
export class Gatherer<K, V> {
  readonly #home: HomeContext;
  /** A batch has one purpose, and at most one loader that waits for it. */
  readonly #batches = new Map<unknown, Flight<K, V>[]>();

  constructor(home: HomeContext) {
    this.#home = home;
  }

  /** Adds flights to the batch of `group`. The `send` that came with its first flights gets them all. */
  add(group: unknown, flights: Flight<K, V>[], send: (batch: Flight<K, V>[]) => void): void {
    const open = this.#batches.get(group);
    if (open) {
      for (const flight of flights) open.push(flight);
      return;
    }
    const batch = flights.slice();
    this.#batches.set(group, batch);
    const close = (): void => {
      this.#batches.delete(group);
      this.#home.run(() => send(batch.filter(({ settled }) => !settled)));
    };
    const { process } = globalThis as { process?: { nextTick?(job: () => void): void } };
    const wait = (jobs: number, length: number): void =>
      void SOON.then(() => {
        // Queued from a promise job, this runs when no other is left. workerd's only imitates it.
        if (process?.nextTick && this.#home.isReachable) process.nextTick(close);
        else if (length < batch.length) wait(QUIET_JOBS, batch.length);
        else if (jobs > 0) wait(jobs - 1, length);
        else close();
      });
    wait(0, 0);
  }
}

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

/** A batch has one purpose, and at most one loader that waits for it. Its `group` says which. */
interface Batch<K, V, Waiter> {
  readonly group: unknown;
  /** The one that began it. */
  readonly waiter: Waiter;
  readonly flights: Flight<K, V>[];
}

/**
 * Collects the new flights of one tick, for `batch: true`. They may be several callers', so they go
 * on their way from home. No timer is used: browsers slow those down, and edge runtimes lose them.
 */
export class Gatherer<K, V, Waiter> {
  readonly #home: HomeContext;
  readonly #send: (batch: Batch<K, V, Waiter>) => void;
  #first: Batch<K, V, Waiter> | undefined;
  /** By their groups. Most ticks have only one batch, and need no map. */
  #others: Map<unknown, Batch<K, V, Waiter>> | undefined;
  #quietJobs = 0;

  /** `send` gets each batch, whose flights are `gathering` until it says otherwise. */
  constructor(home: HomeContext, send: (batch: Batch<K, V, Waiter>) => void) {
    this.#home = home;
    this.#send = send;
  }

  /** Adds flights to the batch of `group`. */
  add(group: unknown, flights: Flight<K, V>[], waiter: Waiter): void {
    const first = this.#first;
    const batch = first?.group === group ? first : this.#others?.get(group);
    for (const flight of flights) {
      flight.gathering = true;
      batch?.flights.push(flight);
    }
    this.#quietJobs = 0;
    if (batch) return;
    const opened = { group, waiter, flights: flights.slice() };
    if (first) return void (this.#others ??= new Map()).set(group, opened);
    this.#first = opened;
    this.#home.run(this.#wait);
  }

  /** It starts at home, and what it queues stays there. */
  readonly #wait = (): void => {
    // Queued from a promise job, this runs when no other is left. workerd's only imitates it.
    if (nextTick && this.#home.isReachable) nextTick(this.#close);
    else if (++this.#quietJobs < QUIET_JOBS) void SOON.then(this.#wait);
    else this.#close();
  };

  readonly #close = (): void => {
    const first = this.#first!;
    const others = this.#others;
    this.#first = this.#others = undefined;
    this.#send(first);
    others?.forEach(this.#send);
  };
}

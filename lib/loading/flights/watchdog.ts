import type { HomeContext } from '../../core/async-context.js';
import type { Clock } from '../../core/clock.js';
import { type Call, type Flight, unsettled } from './flight.js';

/** The origin, as its watchdog knows it. */
interface Watched<K, V> {
  readonly clock: Clock;
  readonly home: HomeContext;
  readonly timeout: number;
  readonly limiters: readonly unknown[];
  elapsed(): number;
  timeOut(call: Call<K, V>): void;
  catchUp(): void;
  noteRejection(flight: Flight<K, V>, error: unknown): void;
}

/** The timer that waits for a limit may die with its request, so waiters look this often too. */
const LIMIT_RECHECK = 1000;

const SOON = /* @__PURE__ */ Promise.resolve();

/**
 * The timers that keep anyone from waiting for a flight for ever.
 *
 * One timer for the whole cache would not do: in an edge runtime a timer dies with the request that
 * set it. But a timer is the dearest part of a load. So the waiters that arrive together, before
 * the next promise job, share one, and if their loaders answer at once they get none.
 */
export class Watchdog<K, V> {
  readonly #origin: Watched<K, V>;
  readonly #arrivals: Flight<K, V>[] = [];

  constructor(origin: Watched<K, V>) {
    this.#origin = origin;
  }

  /** Sees to it that the flight settles in time, on behalf of a new waiter. */
  watch(flight: Flight<K, V>): void {
    if (flight.gathering) return;
    if (this.#origin.timeout < Infinity && this.#arrivals.push(flight) === 1)
      void SOON.then(this.#gather);
  }

  readonly #gather = (): void => {
    if (dropSettled(this.#arrivals)) this.#setTimer(this.#arrivals.splice(0));
  };

  #setTimer(flights: Flight<K, V>[]): void {
    const origin = this.#origin;
    const now = origin.elapsed();
    let due = now + origin.timeout;
    for (const { call } of unsettled(flights)) {
      due = Math.min(
        due,
        call?.deadline ?? (origin.limiters.length > 0 ? now + LIMIT_RECHECK : due),
      );
    }
    const fire = (): void => {
      const waiting = unsettled(flights.splice(0));
      // The timer is believed over the clock, which may lag or have been set back.
      for (const { call } of waiting) if (call && call.deadline! <= due) origin.timeOut(call);
      origin.catchUp();
      for (const flight of waiting) this.watch(flight);
    };
    if (due <= now) return fire();
    // The timer is one waiter's, and the loaders that it aborts may be others'.
    const cancel = origin.clock.setTimer(() => origin.home.run(fire), due - now, true);
    const cancelWhenDone = (): void => {
      const flight = dropSettled(flights);
      if (!flight) return cancel();
      flight.promise.then(cancelWhenDone, (error: unknown) => {
        origin.noteRejection(flight, error);
        cancelWhenDone();
      });
    };
    cancelWhenDone();
  }
}

/** Pops settled flights off the end, and returns the one that is then last. */
function dropSettled<K, V>(flights: Flight<K, V>[]): Flight<K, V> | undefined {
  for (; flights.length > 0; flights.pop()) {
    const last = flights[flights.length - 1];
    if (!last.settled) return last;
  }
}

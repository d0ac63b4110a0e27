import Denque from 'denque';
import type { Clock } from './clock.js';
import { Inspectable, SUMMARY } from './inspectable.js';
import { check, finiteNumber, nonNegativeNumber } from './options.js';

interface Timer {
  readonly due: number;
  /** Timers that are due together fire in the order in which they were set. */
  readonly serial: number;
  readonly callback: () => void;
}

/** A clock for tests: time stands still, and timers fire, only as you move it. */
export class ManualClock extends Inspectable implements Clock {
  #now: number;
  /** In firing order. Timers mostly come and go near the ends, where a deque is quick. */
  readonly #timers = new Denque<Timer>();
  #serial = 0;

  /** Starts at `start` milliseconds since the epoch. */
  constructor(start = 0) {
    super();
    check('start', start, finiteNumber);
    this.#now = start;
  }

  /** The current time. */
  now(): number {
    return this.#now;
  }

  /** Calls `callback` when the clock has moved on by `delay`. Returns a function that cancels it. */
  setTimer(callback: () => void, delay: number): () => void {
    const timers = this.#timers;
    // As for `setTimeout`, NaN is no delay. It would otherwise hold up every timer behind it.
    const timer = { due: this.#now + (delay > 0 ? delay : 0), serial: this.#serial++, callback };
    timers.splice(this.#countBefore(timer), 0, timer);
    return () => {
      const position = this.#countBefore(timer);
      if (timers.peekAt(position) === timer) timers.removeOne(position);
    };
  }

  /** Moves forward by `duration`, firing each timer on the way at its own time. */
  advance(duration: number): void {
    check('duration', duration, nonNegativeNumber);
    this.set(this.#now + duration);
  }

  /** Moves to `time`, in either direction, firing the timers that are due by then. */
  set(time: number): void {
    check('time', time, finiteNumber);
    const forward = time >= this.#now;
    while ((this.#timers.peekFront()?.due ?? Infinity) <= time) {
      const { due, callback } = this.#timers.shift()!;
      this.#now = Math.max(this.#now, due);
      callback();
    }
    // A callback may itself have moved the clock further.
    this.#now = forward ? Math.max(this.#now, time) : time;
  }

  /** @internal */
  [SUMMARY](): object {
    return { now: this.#now, timers: this.#timers.length };
  }

  #countBefore({ due, serial }: Timer): number {
    let low = 0;
    for (let high = this.#timers.length; low < high;) {
      const middle = (low + high) >>> 1;
      const other = this.#timers.peekAt(middle)!;
      if (other.due < due || (other.due === due && other.serial < serial)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

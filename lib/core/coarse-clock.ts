import { type Clock, SystemClock } from './clock.js';
import { Inspectable, SUMMARY } from './inspectable.js';
import { check, duration } from './options.js';

/** A reading is reused this many times at most, in case its timer can't fire. */
const MOST_REUSES = 1024;

/**
 * A clock that trades exactness for speed by reusing each reading of the system clock for
 * `resolution` milliseconds. While the event loop is blocked or timers are faked, a reading lasts
 * for up to 1,024 uses instead, and an entry may be served after its deadline.
 */
export class CoarseClock extends Inspectable implements Clock {
  readonly #resolution: number;
  readonly #source = new SystemClock();
  #reading = 0;
  #wallReading = 0;
  #reusesLeft = 0;
  #timerPending = false;

  /** `resolution` defaults to 1 millisecond. */
  constructor(resolution = 1) {
    super();
    check('resolution', resolution, duration);
    this.#resolution = resolution;
  }

  /** The time of the latest reading. */
  now(): number {
    if (--this.#reusesLeft < 0) this.#read();
    return this.#reading;
  }

  /** The time for timeouts, which is read afresh. */
  elapsed(): number {
    return this.#source.elapsed();
  }

  /** The time since the epoch at the latest reading. */
  wallTime(): number {
    this.now();
    return this.#wallReading;
  }

  /** Sets an ordinary timer, whose callback sees a fresh reading. */
  setTimer(callback: () => void, delay: number, keepAlive?: boolean): () => void {
    const wake = (): void => {
      this.#reusesLeft = 0;
      callback();
    };
    return this.#source.setTimer(wake, delay, keepAlive);
  }

  /** @internal */
  [SUMMARY](): object {
    return { resolution: this.#resolution };
  }

  #read(): void {
    this.#reading = this.#source.now();
    this.#wallReading = this.#source.wallTime();
    this.#reusesLeft = MOST_REUSES;
    if (this.#timerPending) return;
    this.#timerPending = true;
    this.setTimer(() => (this.#timerPending = false), this.#resolution);
  }
}

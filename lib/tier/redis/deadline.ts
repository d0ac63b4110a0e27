import { scheduler } from 'node:timers/promises';
import { type Clock, elapsed } from '../../core/clock.js';
import { KeyloftError } from '../../core/error.js';

/** A wait is counted in this many slices, and a stall of this process costs it at most one. */
const SLICES = 10;

/** However steadily Redis works through what was sent before it, no request waits more deadlines. */
const LONGEST_WAIT = 8;

/** A timer that is this late may be a fake one that has been thrown away. */
const OVERDUE = 1000;

/** Less than this is left only by rounding, and a slice so short might never move the time on. */
const SHORTEST_SLICE = 0.01;

/** The error for a request that Redis did not take, or may not have. */
export function unreachable(why: string, cause?: unknown): KeyloftError {
  const error = new KeyloftError(`UNREACHABLE ${why}`);
  return cause === undefined ? error : Object.assign(error, { cause });
}

/** Settles as `request` does, but with the code `UNREACHABLE` if it fails or is over `deadline`. */
export function within<T>(clock: Clock, deadline: number, request: Promise<T>): Promise<T> {
  let watch = watches.get(clock);
  if (!watch) watches.set(clock, (watch = new Watch(clock)));
  return watch.over(request, deadline);
}

interface Wait {
  /** Its place among all the requests of this process. */
  readonly ticket: number;
  readonly deadline: number;
  readonly sentAt: number;
  /** The time counted since it was sent, and since Redis last answered a request ahead of it. */
  total: number;
  silence: number;
  readonly reject: (error: unknown) => void;
}

const watches = /* @__PURE__ */ new WeakMap<Clock, Watch>();
/** Caches have a clock each and may share a connection, so a reply is progress for all of these. */
const running = /* @__PURE__ */ new Set<Watch>();
let tickets = 0;

/**
 * Times the requests of one clock, and counts only the time that is Redis's to answer for.
 *
 * While this process is stalled, it can neither send a request nor read a reply, so the time by
 * which the timer is late does not count. And a request behind a burst of ours is only waiting its
 * turn, so its deadline starts over whenever an earlier one is answered in time.
 */
class Watch {
  readonly #clock: Clock;
  readonly #waits = new Set<Wait>();
  /** The lowest ticket that was answered during this slice. */
  #firstAnswered = Infinity;
  #sliceStart = 0;
  #sliceEnd = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  over<T>(request: Promise<T>, deadline: number): Promise<T> {
    return new Promise((resolve, reject) => {
      const sentAt = elapsed(this.#clock);
      const wait = { ticket: tickets++, deadline, sentAt, total: 0, silence: 0, reject };
      const slice = Math.ceil(deadline / SLICES);
      const left = this.#sliceEnd - sentAt;
      this.#waits.add(wait);
      if (!this.#cancelTimer || left > slice || left < -OVERDUE) this.#beginSlice(sentAt, slice);
      request.then(
        (reply) => {
          if (this.#end(wait)) {
            this.#noteAnswer(wait);
            for (const watch of running) watch.#noteAnswer(wait);
          }
          resolve(reply);
        },
        (cause: unknown) => {
          this.#end(wait);
          reject(unreachable(`the request to Redis failed: ${String(cause)}`, cause));
        },
      );
    });
  }

  #noteAnswer({ ticket }: Wait): void {
    this.#firstAnswered = Math.min(this.#firstAnswered, ticket);
  }

  #beginSlice(now: number, length: number): void {
    this.#cancelTimer?.();
    this.#firstAnswered = Infinity;
    this.#sliceStart = now;
    this.#sliceEnd = now + length;
    this.#cancelTimer = this.#clock.setTimer(() => this.#endSlice(), length, true);
  }

  #endSlice(): void {
    let next = Infinity;
    for (const wait of this.#waits) {
      const { deadline } = wait;
      const counted = Math.max(0, this.#sliceEnd - Math.max(this.#sliceStart, wait.sentAt));
      wait.total += counted;
      wait.silence = wait.ticket > this.#firstAnswered ? 0 : wait.silence + counted;
      const left = Math.min(deadline - wait.silence, LONGEST_WAIT * deadline - wait.total);
      if (left >= SHORTEST_SLICE) next = Math.min(next, left, Math.ceil(deadline / SLICES));
      else this.#giveUp(wait);
    }
    if (this.#waits.size === 0) return;
    // Most requests are answered within their first slice, and so never pay for this.
    running.add(this);
    this.#beginSlice(elapsed(this.#clock), next);
  }

  #giveUp(wait: Wait): void {
    this.#end(wait);
    // Timers run before I/O, so the reply may be there but unread.
    void scheduler
      .yield()
      .then(() => wait.reject(unreachable(`Redis took over ${wait.deadline} ms`)));
  }

  /** Gives whether it was still being timed. */
  #end(wait: Wait): boolean {
    if (!this.#waits.delete(wait)) return false;
    if (this.#waits.size === 0) {
      this.#cancelTimer!();
      this.#cancelTimer = undefined;
      running.delete(this);
    }
    return true;
  }
}

import type { Clock } from './clock.js';
import { KeyMap } from './key-map.js';
import { type Rule, duration, positiveInteger } from './options.js';

/** At most `limit` units in any span of `window` milliseconds. */
export interface Rate {
  /** The most units that one window may hold. */
  limit: number;
  /** The length of the window, in milliseconds. */
  window: number;
}

/** A limiter's answer. */
export interface RateDecision {
  /** Whether the units fit in the window. A refusal uses up nothing. */
  allowed: boolean;
  /** The units still free, after any that this call took. */
  remaining: number;
  /** Milliseconds until the same request would fit: 0 if allowed, `Infinity` if it never can. */
  retryAfter: number;
}

/** A complete, valid `Rate`. */
export const rate: Rule = [
  '{ limit, window }: a positive integer and a number of milliseconds above 0',
  (value) => {
    const { limit, window, ...unknown } = Object(value) as Rate;
    return positiveInteger[1](limit) && duration[1](window) && Object.keys(unknown).length === 0;
  },
];

/** One key's grants, oldest first, as pairs of a time and a count. Those before `head` are spent. */
interface Log {
  grants: number[];
  head: number;
  used: number;
}

/**
 * A sliding-window limiter with a quota for each key. A grant made at time `t` counts until
 * `t + window`, exactly. Fixed windows and token buckets are smaller, but both let twice the limit
 * through around a boundary.
 *
 * A log is never dropped while it counts, since that would hand out its quota again. Logs live in
 * two generations, each at least a window long, and one left unused for a whole generation goes
 * with it. So memory follows the keys in recent use, and there is no timer.
 */
export class SlidingWindow<Key = void> {
  readonly #limit: number;
  readonly #window: number;
  readonly #clock: Clock;
  #young = new KeyMap<Key, Log>();
  #old = new KeyMap<Key, Log>();
  #generationEnd = -Infinity;
  #latest = -Infinity;
  #setBack = 0;

  /** The caller has checked `rate`, with the rule of that name. */
  constructor({ limit, window }: Rate, clock: Clock) {
    this.#limit = limit;
    this.#window = window;
    this.#clock = clock;
  }

  /** Takes `cost` units of the key's quota if they all fit. With `dryRun`, it only asks. */
  take(key: Key, cost = 1, dryRun = false): RateDecision {
    const now = this.#now();
    const recent = this.#young.get(key);
    const log = recent ?? this.#old.get(key) ?? { grants: [], head: 0, used: 0 };
    const { grants } = log;
    while (log.head < grants.length && grants[log.head] + this.#window <= now) {
      log.used -= grants[log.head + 1];
      log.head += 2;
    }
    if (log.head * 2 > grants.length) log.head -= grants.splice(0, log.head).length;

    const remaining = this.#limit - log.used;
    if (cost > remaining) {
      let next = log.head;
      for (let free = remaining; free < cost && next < grants.length; next += 2) {
        free += grants[next + 1];
      }
      const retryAfter = cost > this.#limit ? Infinity : grants[next - 2] + this.#window - now;
      return { allowed: false, remaining, retryAfter };
    }
    if (dryRun) return { allowed: true, remaining, retryAfter: 0 };

    if (grants.at(-2) === now) grants[grants.length - 1] += cost;
    // A first `push` would make room for many grants, and most keys of a flood get only one.
    else if (grants.length === 0) log.grants = [now, cost];
    else grants.push(now, cost);
    log.used += cost;
    if (!recent) this.#young.set(key, log);
    return { allowed: true, remaining: remaining - cost, retryAfter: 0 };
  }

  /** Gives the key its whole quota back. */
  reset(key: Key): void {
    this.#young.delete(key);
    this.#old.delete(key);
  }

  /** The time, with the generations turned. A clock that is set back counts as standing still. */
  #now(): number {
    const reading = this.#clock.now() + this.#setBack;
    const now = (this.#latest = Math.max(reading, this.#latest));
    this.#setBack += now - reading;
    if (now >= this.#generationEnd) {
      this.#old = this.#young;
      this.#young = new KeyMap();
      this.#generationEnd = now + this.#window;
    }
    return now;
  }
}

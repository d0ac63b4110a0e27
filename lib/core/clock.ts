/** The source of time and timers. All times are milliseconds. */
export interface Clock {
  /** The current time. */
  now(): number;
  /**
   * Calls `callback` once after `delay`, and returns a function that cancels the call. The timer
   * keeps the process alive only if `keepAlive` is set, which is for timers that a caller awaits.
   */
  setTimer(callback: () => void, delay: number, keepAlive?: boolean): () => void;
}

/** `setTimeout` fires at once when given more than this, which is about 25 days. */
const LONGEST_TIMEOUT = 0x7fff_ffff;

/** The default clock. It looks up `Date.now` and `setTimeout` at each call, so fake timers work. */
export const systemClock: Clock = {
  now: () => Date.now(),

  setTimer(callback, delay, keepAlive) {
    let timeout: ReturnType<typeof setTimeout>;
    const wait = (remaining: number): void => {
      const leg = Math.min(remaining, LONGEST_TIMEOUT);
      timeout = setTimeout(leg < remaining ? () => wait(remaining - leg) : callback, leg);
      // Browsers return a number, which has no `unref`.
      if (!keepAlive) timeout.unref?.();
    };
    wait(delay);
    return () => {
      // Node rebuilds its list of timers of one duration, unless the last to be cleared is unref'd.
      timeout.unref?.();
      clearTimeout(timeout);
    };
  },
};

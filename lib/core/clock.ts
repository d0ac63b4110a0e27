/** The source of time and timers. All times are milliseconds. */
export interface Clock {
  /** The current time. */
  now(): number;
  /**
   * Calls `callback` once after `delay`, and returns a function that cancels the call. The timer
   * keeps the process alive only if `keepAlive` is set, which is for timers that a caller awaits.
   */
  setTimer(callback: () => void, delay: number, keepAlive?: boolean): () => void;
  /** The time for timeouts, counted from any start, if a step of the system clock can move `now`. */
  elapsed?(): number;
  /** The time since the epoch, if `now` can differ from it. */
  wallTime?(): number;
}

/** The time to measure a timeout by. */
export function elapsed(clock: Clock): number {
  return clock.elapsed === undefined ? clock.now() : clock.elapsed();
}

/** The time for deadlines that are stored, shared or given as dates. */
export function wallTime(clock: Clock): number {
  return clock.wallTime === undefined ? clock.now() : clock.wallTime();
}

/** `setTimeout` fires at once when given more than this, which is about 25 days. */
const LONGEST_TIMEOUT = 0x7fff_ffff;

/** A smaller lag may be a test that holds `Date.now` still, rather than a step back. */
const TOLERATED_LAG = 900;

/**
 * The default clock, whose time passes as fast as the faster of the wall clock and the steady one.
 * So a step back extends no lifetime, and nor does a sleep, during which the steady clock may stop.
 * It looks up its globals at each call, so fake timers work.
 */
export class SystemClock implements Clock {
  private wall = NaN;
  private steady = NaN;
  /** How far the wall clock has been set back. */
  private lead = 0;

  now(): number {
    const wall = Date.now();
    // The steady clock is asked once a millisecond at most, so a hit pays for only one reading.
    if (wall !== this.wall) this.compareWithSteady(wall);
    return wall + this.lead;
  }

  elapsed(): number {
    return steadyTime();
  }

  wallTime(): number {
    return Date.now();
  }

  setTimer(callback: () => void, delay: number, keepAlive?: boolean): () => void {
    return setTimer(callback, delay, keepAlive);
  }

  private compareWithSteady(wall: number): void {
    const steady = steadyTime();
    const lag = steady - this.steady - (wall - this.wall);
    if (wall < this.wall || lag > TOLERATED_LAG) this.lead += lag;
    this.wall = wall;
    this.steady = steady;
  }
}

/** The default clock, for work that belongs to no cache. */
export const systemClock: Required<Clock> = /* @__PURE__ */ new SystemClock();

/**
 * A clock that never calls `Date.now`, which Next.js forbids while it prerenders. It reads
 * `performance.now`, which on some systems stands still while the machine sleeps.
 */
export const monotonicClock: Clock = {
  now: () => Math.floor(performance.timeOrigin + performance.now()),
  setTimer,
};

const RealDate = Date;
let latestDate = RealDate;
let latestReading = 0;
let steadyLead = 0;

/**
 * Time that no step of the wall clock moves. Fake timers all replace `Date`, but not all replace
 * `performance`, so under them this follows `Date`. It carries on evenly as they come and go.
 */
function steadyTime(): number {
  const reading = Date === RealDate ? Math.floor(performance.now()) : Date.now();
  if (Date !== latestDate || reading < latestReading) steadyLead += latestReading - reading;
  latestDate = Date;
  return (latestReading = reading) + steadyLead;
}

function setTimer(callback: () => void, delay: number, keepAlive?: boolean): () => void {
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
}

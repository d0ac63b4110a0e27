import { type Clock, elapsed, wallTime } from '../core/clock.js';

const RUNNING = 0;
/** Frozen, but nobody has asked the time yet. Most commands never do. */
const UNREAD = 1;
const FROZEN = 2;

/** The wall clock in whole milliseconds that stands still during a command, transaction or script. */
export class CommandClock implements Clock {
  private readonly source: Clock;
  private state = RUNNING;
  private time = 0;

  constructor(source: Clock) {
    this.source = source;
  }

  now(): number {
    if (this.state === FROZEN) return this.time;
    this.time = Math.floor(wallTime(this.source));
    if (this.state === UNREAD) this.state = FROZEN;
    return this.time;
  }

  /** A source that has only `now` is not read a second time in one command. */
  elapsed(): number {
    const source = this.source;
    return source.elapsed || source.wallTime ? elapsed(source) : this.now();
  }

  setTimer(callback: () => void, delay: number, keepAlive?: boolean): () => void {
    return this.source.setTimer(callback, delay, keepAlive);
  }

  /** Makes every `now()` agree with the next one, until `thaw`. @inline */
  freeze(): void {
    this.state = UNREAD;
  }

  /** Lets time run again. @inline */
  thaw(): void {
    this.state = RUNNING;
  }
}

import { type Clock, ManualClock } from 'keyloft';

/** A clock like a machine's: its time can be set, while its timers count the time that really passes. */
export class WallClock implements Clock {
  readonly #elapsed = new ManualClock();
  #offset = 1_800_000_000_000;

  now(): number {
    return this.#elapsed.now() + this.#offset;
  }

  setTimer(callback: () => void, delay: number): () => void {
    return this.#elapsed.setTimer(callback, delay);
  }

  advance(duration: number): void {
    this.#elapsed.advance(duration);
  }

  /** Changes the time, in either direction, and fires no timer. */
  jump(by: number): void {
    this.#offset += by;
  }
}

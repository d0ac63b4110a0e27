import type { Clock } from '../../core/clock.js';
import type { Client } from './client.js';

/** The state of CLIENT PAUSE. */
export class Pause {
  active = false;
  readonly #clock: Clock;
  readonly #waiting = new Set<Client>();
  #writesOnly = true;
  /** Cancels the timer of each pause under way. Timers alone end it, whatever the date is set to. */
  readonly #timers = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Starts a pause. One that is under way is only ever made longer or stricter. */
  begin(duration: number, writesOnly: boolean): void {
    if (duration === 0 && !this.active) return;
    this.active = true;
    this.#writesOnly &&= writesOnly;
    const lapse = (): void => {
      this.#timers.delete(cancel);
      if (this.#timers.size === 0) this.end();
    };
    const cancel = this.#clock.setTimer(lapse, duration, true);
    this.#timers.add(cancel);
  }

  /** Ends any pause, and lets the connections that it held go on. */
  end(): void {
    for (const cancel of this.#timers) cancel();
    this.#timers.clear();
    this.active = false;
    this.#writesOnly = true;
    const waiting = [...this.#waiting];
    this.#waiting.clear();
    for (const client of waiting) client.outlet!.resume();
  }

  /** Whether a command of `client` must wait. If so, the client resumes when the pause ends. */
  holds(client: Client, writes: boolean): boolean {
    const held = writes || !this.#writesOnly;
    if (held) this.#waiting.add(client);
    return held;
  }

  /** Whether a command of `client` is waiting for the pause to end. */
  isHolding(client: Client): boolean {
    return this.#waiting.has(client);
  }
}

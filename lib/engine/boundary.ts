import { DeferredCalls } from '../core/deferred-calls.js';
import type { Settings } from '../core/settings.js';
import { CommandClock } from './command-clock.js';

/**
 * The boundary that every command runs inside. It is `enter` and `leave`, and it nests.
 *
 * The outermost `enter` freezes time and evicts until the data fits. The outermost `leave` serves
 * blocked commands, lets time run, and then calls listeners. A transaction or script is simply an
 * outer boundary, which is why nothing is evicted, woken or told in the middle of one.
 */
export abstract class CommandBoundary {
  readonly clock: CommandClock;
  /** Whether the next outermost `enter` must call `evict`. */
  protected mayBeOverBudget = false;
  private depth = 0;
  private hasDeferredWork = false;
  private readonly wakeUps: (() => void)[] = [];
  private readonly listeners: DeferredCalls;

  /** Gives `settings` the clock that the boundary freezes. */
  constructor(settings: Settings) {
    settings.clock = this.clock = new CommandClock(settings.clock);
    this.listeners = new DeferredCalls(settings.onError);
  }

  /** Whether the current command is inside another, or in a transaction or script. */
  get nested(): boolean {
    return this.depth > 1;
  }

  /** Whether a command is running, and is inside no other. */
  protected get isOutermost(): boolean {
    return this.depth === 1;
  }

  /** Opens a boundary. Call it in a `try`, with `leave` in the `finally`. @flatten */
  enter(): void {
    if (this.depth++ > 0) return;
    this.clock.freeze();
    if (this.mayBeOverBudget === true) this.evict();
  }

  /** Closes a boundary. @flatten */
  leave(): void {
    if (this.depth > 1) this.depth--;
    else if (this.hasDeferredWork === true) this.settle();
    else this.rest();
  }

  /** Runs `work` inside a boundary. */
  atomically<Result>(work: () => Result): Result {
    try {
      this.enter();
      return work();
    } finally {
      this.leave();
    }
  }

  /** Runs `wakeUp` as the last part of the outermost boundary. It must not throw. */
  beforeLeaving(wakeUp: () => void): void {
    this.wakeUps.push(wakeUp);
    this.hasDeferredWork = true;
  }

  /** Calls `listener` with these arguments once the outermost boundary has closed. */
  afterLeaving<A, B, C>(listener: (a: A, b: B, c: C) => unknown, a?: A, b?: B, c?: C): void {
    this.listeners.defer(listener, a, b, c);
    this.hasDeferredWork = true;
  }

  /** Does the work that was deferred outside any boundary, as by the expiry cycle. */
  catchUp(): void {
    if (this.hasDeferredWork) this.atomically(() => {});
  }

  protected abstract evict(): void;

  private settle(): void {
    // Serving one waiter can wake another, so the list may grow as it is walked.
    for (const wakeUp of this.wakeUps) wakeUp();
    this.wakeUps.length = 0;
    this.hasDeferredWork = false;
    this.rest();
    this.listeners.flush();
  }

  /** @inline */
  private rest(): void {
    this.depth = 0;
    this.clock.thaw();
  }
}

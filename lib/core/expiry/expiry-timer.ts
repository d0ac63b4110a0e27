import type { HomeContext } from '../async-context.js';
import type { Clock } from '../clock.js';
import { usedHeap } from '../runtime-heap.js';
import type { Settings } from '../settings.js';

/** The cycle runs at most this often, unless it has a backlog. */
const CYCLE_INTERVAL = 100;

/** A timer this late has been lost: to a finished edge request, or to uninstalled fake timers. */
const LOST_AFTER = 1000;

/** Of the timers that start in one turn, this many of the first and of the last get to run. */
const BURST = 32;
/** Those that a listener awaits all run, until one turn has both started this many and taken these bytes. */
const AWAITED_BURST = 1024;
const AWAITED_BURST_BYTES = 2 ** 25;

/** The turn ends in real time, whatever a test has since done to the timers. */
const setRealTimeout = globalThis.setTimeout;
let turn = 0;
let startedInTurn = 0;
let heapBeforeBurst = 0;
/** The latest timers of a burst, which hold their owners strongly until the turn ends. */
let newest: ExpiryTimer[] = [];

/** Cancels the timers of owners that have been collected, which might otherwise wait for months. */
let abandoned: FinalizationRegistry<ExpiryTimer> | undefined;

/** Something that has expired data to reclaim. */
export interface Expiring {
  /** Does one cycle's budget of work, and returns the time of the next deadline. */
  runExpiryCycle(): number;
}

/**
 * Runs its owner's expiry cycle when a deadline has come, and sleeps in between. It holds the owner
 * weakly and never keeps the process alive. Nothing depends on it but the prompt return of memory.
 *
 * A `WeakRef` keeps its target alive until the turn ends, so a loop that makes and drops owners, as
 * a property test does, would hold them all. A timer in the middle of such a burst therefore lets
 * go of its owner, and starts again at a write in a later turn.
 */
export class ExpiryTimer {
  readonly #clock: Clock;
  readonly #home: HomeContext;
  #owner: { deref(): Expiring | undefined } | undefined;
  /** The turn in which it let go of its owner, if it has. */
  #idleIn = Infinity;
  #cancel: (() => void) | undefined;
  #wakeAt = Infinity;
  #lastCycleAt = -Infinity;

  constructor(owner: Expiring, { clock, home, hasListener }: Settings) {
    this.#home = home;
    this.#clock = clock;
    // Some edge runtimes have no weak references. There, writes do all of the reclaiming.
    if (typeof WeakRef === 'undefined') return;
    if (++startedInTurn % BURST === 1 && startedInTurn > 1) ExpiryTimer.#awaitEndOfTurn();
    const isBurst = hasListener
      ? startedInTurn > AWAITED_BURST && usedHeap() > heapBeforeBurst + AWAITED_BURST_BYTES
      : startedInTurn > BURST;
    if (isBurst) this.#joinBurst(owner);
    else this.#holdWeakly(owner);
  }

  /** Makes sure that `owner` has a cycle at `deadline`, or within one interval of it. */
  watch(owner: Expiring, deadline: number, now: number): void {
    if (this.#idleIn < turn) this.#resume(owner, now);
    this.#wakeBy(deadline, now);
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    this.#wakeAt = Infinity;
  }

  #wakeBy(deadline: number, now: number): void {
    if (this.#wakeAt + LOST_AFTER < now) this.#sleep(now + CYCLE_INTERVAL, now);
    if (deadline >= this.#wakeAt) return;
    const wakeAt = Math.max(deadline, Math.min(this.#lastCycleAt, now) + CYCLE_INTERVAL);
    if (wakeAt < this.#wakeAt) this.#sleep(wakeAt, now);
  }

  #holdWeakly(owner: Expiring): void {
    this.#owner = new WeakRef(owner);
    // Hermes has no registry. There, a dropped owner's timer ends when it next fires.
    if (typeof FinalizationRegistry === 'undefined') return;
    (abandoned ??= new FinalizationRegistry(stopTimer)).register(owner, this);
  }

  #joinBurst(owner: Expiring): void {
    this.#owner = holdStrongly(owner);
    if (newest.push(this) > BURST) newest.shift()!.#letGo();
  }

  /** This is done more than once, since an edge runtime drops the timers of a request that has ended. */
  static #awaitEndOfTurn(): void {
    if (startedInTurn === BURST + 1) heapBeforeBurst = usedHeap();
    try {
      setRealTimeout(ExpiryTimer.#endTurn).unref?.();
    } catch {
      // Edge runtimes refuse timers at global scope.
    }
  }

  static #endTurn(this: void): void {
    for (const timer of newest) timer.#holdWeakly(timer.#owner!.deref()!);
    newest = [];
    startedInTurn = 0;
    turn++;
  }

  #letGo(): void {
    this.stop();
    this.#owner = undefined;
    this.#idleIn = turn;
  }

  #resume(owner: Expiring, now: number): void {
    this.#idleIn = Infinity;
    this.#holdWeakly(owner);
    this.#sleep(now + CYCLE_INTERVAL, now);
  }

  #sleep(wakeAt: number, now: number): void {
    this.stop();
    this.#wakeAt = wakeAt;
    if (!this.#owner || wakeAt === Infinity) return;
    try {
      this.#cancel = this.#home.setTimer(this.#clock, () => this.#wake(), Math.ceil(wakeAt - now));
    } catch {
      // Edge runtimes refuse timers at global scope. This one will count as lost.
    }
  }

  #wake(): void {
    this.stop();
    const now = (this.#lastCycleAt = this.#clock.now());
    const next = this.#owner?.deref()?.runExpiryCycle() ?? Infinity;
    // With a backlog, yield to the event loop and go on at once.
    if (next <= now) this.#sleep(now + 1, now);
    else this.#wakeBy(next, now);
  }
}

function holdStrongly(owner: Expiring): { deref(): Expiring } {
  return { deref: () => owner };
}

function stopTimer(timer: ExpiryTimer): void {
  timer.stop();
}

import { abort } from '../../core/abort.js';
import type { HomeContext } from '../../core/async-context.js';
import { type Clock, elapsed } from '../../core/clock.js';
import { KeyloftError } from '../../core/error.js';
import { checkOptions } from '../../core/options.js';
import { OverloadError } from '../errors.js';
import { Chain } from '../flights/chain.js';
import type { Call, Flight } from '../flights/flight.js';
import { Watchdog } from '../flights/watchdog.js';
import { type LoadingCacheOptions, originRules } from '../options.js';
import type { Limiter, LimitHost } from './limit.js';

/** Is told how long each call took. */
export type Stopwatch = (duration: number, succeeded: boolean) => void;

/** What calls the loaders and settles the flights, when the origin says. */
interface Loads<K, V> {
  invoke(call: Call<K, V>): unknown;
  fulfil(call: Call<K, V>, result: unknown, now?: number): void;
  fail(flight: Flight<K, V>, error: unknown): void;
}

/**
 * The one way to the loaders, with every limit on them.
 *
 * A call waits in the queue until there is a free slot and every limiter allows it, and then runs
 * until it settles, times out or loses its last waiter. While it awaits a nested read it lends its
 * slot out, and it goes on only when it has one again. Nested calls go to the front of the queue,
 * so that work already begun is finished before more is started.
 */
export class Origin<K, V> implements LimitHost {
  declare readonly clock: Clock;
  declare readonly home: HomeContext;
  readonly limiters: Limiter[] = [];
  readonly queue = new Chain<Call<K, V>>();
  readonly counts = { loads: 0, loadFailures: 0, loadTime: 0, shed: 0, active: 0, queued: 0 };
  readonly stopwatches: Stopwatch[] = [];
  readonly watchdog: Watchdog<K, V> = new Watchdog(this);
  declare readonly timeout: number;
  readonly #flights: Loads<K, V>;
  readonly #concurrency: number;
  readonly #maxQueue: number;
  /** In order of starting, and so of deadline. */
  readonly #running = new Chain<Call<K, V>>();
  /** Loaders whose nested read is answered, and which need a slot to go on. */
  readonly #resuming: (() => void)[] = [];
  /** `Date.now`, if the clock is the system's and no test or framework has replaced that. */
  readonly #realNow: unknown;
  /** The latest reading of the clock: its `now`, if that was asked, and its steady time. */
  #now: number | undefined;
  #elapsed = 0;
  #advancing = false;
  #cancelWakeUp: (() => void) | undefined;

  constructor(
    { origin = {}, timeout = 30_000, clock: given }: LoadingCacheOptions<K, V>,
    clock: Clock,
    home: HomeContext,
    flights: Loads<K, V>,
  ) {
    checkOptions(origin, originRules);
    this.#flights = flights;
    this.clock = clock;
    this.home = home;
    // A proxy, such as a mock of node:test, also prints as native code, but without the name.
    this.#realNow = !given && /now\(\) {\s+\[native/.test(String(Date.now)) && Date.now;
    this.timeout = timeout;
    this.#concurrency = origin.concurrency ?? Infinity;
    this.#maxQueue = origin.maxQueue ?? 10_000;
    for (const limit of origin.limits ?? []) {
      const limiter = limit.attach(this);
      if (limiter.first) this.limiters.unshift(limiter);
      else this.limiters.push(limiter);
    }
  }

  /** Whether a new call has nothing to wait for, and so can do without the queue. */
  get isClear(): boolean {
    return this.#concurrency === Infinity && this.limiters.length === 0 && !this.#advancing;
  }

  /**
   * The time that calls go by. Steady time is the dearer to read, so on the real clock it is read once
   * a millisecond, and the `now` that shows when to do so also dates the call's entries.
   */
  elapsed(): number {
    const now = Date.now === this.#realNow ? this.clock.now() : undefined;
    if (now === undefined || now !== this.#now) {
      this.#now = now;
      this.#elapsed = elapsed(this.clock);
    }
    return this.#elapsed;
  }

  /** Starts a call while `isClear`. */
  startAtOnce(call: Call<K, V>): void {
    const now = this.elapsed();
    this.#advancing = true;
    try {
      while (this.#running.first && this.#timeOutOldest(now));
      this.#start(call, now);
    } finally {
      this.#advancing = false;
    }
    this.advance();
  }

  /** Queues a call. Nothing starts until `launch`. */
  enqueue(call: Call<K, V>, nested: boolean): void {
    this.queue.add(call, nested);
    if (!call.patient) this.counts.queued++;
    for (const limiter of this.limiters) limiter.queued?.(call);
  }

  /**
   * Starts the calls of these new flights, or else gives each a turn to wait for. A loader must not
   * run in the request that freed its slot: it would see that request's async context, and in an edge
   * runtime die with it. So one that has to wait runs as the reaction to a promise of its own request.
   */
  launch(flights: Flight<K, V>[]): void {
    this.advance();
    for (const { call } of flights) {
      if (call && call.deadline === undefined && !call.giveTurn) this.#prepareTurn(call);
    }
  }

  /** Starts what may start, and sheds what may not wait. */
  advance(): void {
    // A loader that reads other keys comes back here. Looping instead keeps the stack flat.
    if (
      this.#advancing ||
      (!this.queue.first && this.#resuming.length === 0 && !this.#cancelWakeUp)
    )
      return;
    this.#advancing = true;
    try {
      this.#cancelWakeUp?.();
      this.#cancelWakeUp = undefined;
      while (this.#step() || this.#shedNewest());
    } finally {
      this.#advancing = false;
    }
  }

  /** Does what timers should have done by now, for runtimes in which they may never fire. */
  catchUp(): void {
    while (this.#running.first && this.#timeOutOldest(this.elapsed()));
    if (this.#cancelWakeUp) this.advance();
  }

  /** Fails a flight from outside its loader. A call that has no flights left is aborted. */
  drop(flight: Flight<K, V>, error: unknown): void {
    const { call } = flight;
    if (flight.settled) return;
    this.#flights.fail(flight, error);
    if (!call || --call.unsettled > 0 || call.ended) return;
    this.#end(call);
    if (call.deadline !== undefined) abortLoader(call, error);
  }

  /** Fails a running call, and aborts its loader. */
  timeOut(call: Call<K, V>): void {
    const error = new KeyloftError(`TIMEOUT the loader took over ${this.timeout} ms`);
    // Any caller may be the first to see that it is overdue.
    if (!call.ended) this.home.run(() => abortLoader(call, error));
    this.#fail(call, error);
  }

  /**
   * Takes a rejection of a flight's promise. If the flight has not settled, that came from workerd:
   * its request has ended, so its call will never answer, through no fault of the origin's.
   */
  noteRejection(flight: Flight<K, V>, error: unknown): void {
    if (flight.settled) return;
    for (const dead of flight.call?.flights ?? [flight]) {
      dead.abandoned = true;
      this.drop(dead, error);
    }
    this.advance();
  }

  /** Refuses flights on behalf of a limit. */
  shed(flights: Flight<K, V>[], error: OverloadError): void {
    for (const flight of flights) {
      if (!flight.settled) this.counts.shed++;
      this.drop(flight, error);
    }
  }

  /** Lends out the slot of a call that is about to await `flights`. */
  suspend(call: Call<K, V>, flights: Flight<K, V>[]): void {
    for (const flight of flights) (call.awaited ??= []).push(flight);
    call.nestedReads += flights.length;
    if (flights.length > 0) this.#holdSlot(call, false);
  }

  /** Ends one nested read. It resolves when a slot is free, which the last of them takes. */
  resume(call: Call<K, V>): Promise<void> {
    return new Promise((resolve) => {
      this.#resuming.push(() => {
        this.#holdSlot(call, --call.nestedReads === 0 && !call.ended);
        resolve();
      });
      this.advance();
    });
  }

  /** Resumes, starts or sheds one call, and tells whether it could. */
  #step(): boolean {
    const slotIsFree = this.counts.active < this.#concurrency;
    if (slotIsFree && this.#resuming.length > 0) {
      this.#resuming.pop()!();
      return true;
    }
    const call = this.queue.first;
    if (!call) return false;
    const now = this.elapsed();
    if (this.#timeOutOldest(now)) return true;
    if (!slotIsFree) return false;
    for (const limiter of this.limiters) {
      const wait = limiter.delay?.(call);
      if (!wait) continue;
      if (wait < Infinity)
        this.#cancelWakeUp ??= this.home.setTimer(this.clock, this.advance.bind(this), wait, true);
      return false;
    }
    for (const limiter of this.limiters) if (!call.ended) limiter.starting?.(call);
    if (call.ended) return true;
    this.#unlist(call);
    this.#start(call, now);
    return true;
  }

  #prepareTurn(call: Call<K, V>): void {
    void new Promise<void>((resolve) => (call.giveTurn = resolve)).then(() => this.#run(call));
  }

  #shedNewest(): boolean {
    if (this.counts.queued <= this.#maxQueue) return false;
    let call = this.queue.last!;
    while (call.patient) call = call.previous!;
    this.shed(call.flights, new OverloadError('queue-full'));
    return true;
  }

  #start(call: Call<K, V>, now: number): void {
    this.#running.add(call);
    this.#holdSlot(call, true);
    this.counts.loads++;
    call.startedAt = now;
    call.deadline = now + this.timeout;
    if (call.giveTurn) call.giveTurn();
    else this.#run(call);
  }

  #run(call: Call<K, V>): void {
    if (call.ended) return;
    let outcome: unknown;
    try {
      outcome = this.#flights.invoke(call);
    } catch (error) {
      outcome = Promise.reject(error);
    }
    Promise.resolve(outcome).then(this.#succeed.bind(this, call), this.#fail.bind(this, call));
  }

  #succeed(call: Call<K, V>, result: unknown): void {
    if (call.ended) return;
    if (result instanceof Error) return this.#fail(call, result);
    this.#end(call, true);
    if (this.limiters.length > 0) this.#tellLimiters(call, true);
    this.#flights.fulfil(call, result, this.#now);
    this.advance();
  }

  #timeOutOldest(now: number): boolean {
    const oldest = this.#running.first;
    const overdue = oldest !== undefined && oldest.deadline! <= now;
    if (overdue) this.timeOut(oldest);
    return overdue;
  }

  #fail(call: Call<K, V>, error: unknown): void {
    if (call.ended) return;
    this.#end(call);
    this.counts.loadFailures++;
    // A nested load that was shed says nothing about the origin's health.
    if (!(error instanceof OverloadError)) this.#tellLimiters(call, false);
    for (const flight of call.flights) this.drop(flight, error);
    this.advance();
  }

  #tellLimiters(call: Call<K, V>, succeeded: boolean): void {
    for (const limiter of this.limiters) limiter.ended?.(call, succeeded);
  }

  #end(call: Call<K, V>, succeeded = false): void {
    if (call.deadline !== undefined) {
      const duration = this.elapsed() - call.startedAt;
      this.counts.loadTime += duration;
      for (let at = 0; at < this.stopwatches.length; at++)
        this.stopwatches[at](duration, succeeded);
    }
    call.ended = true;
    this.#unlist(call);
    this.#holdSlot(call, false);
  }

  #unlist(call: Call<K, V>): void {
    const queued = call.deadline === undefined;
    (queued ? this.queue : this.#running).remove(call);
    if (queued && !call.patient) this.counts.queued--;
  }

  #holdSlot(call: Call<K, V>, holds: boolean): void {
    if (holds !== call.holdsSlot) this.counts.active += holds ? 1 : -1;
    call.holdsSlot = holds;
  }
}

function abortLoader<K, V>(call: Call<K, V>, reason: unknown): void {
  try {
    abort(call.controller, reason);
  } catch {
    // An edge runtime refuses to abort a signal that belongs to another request.
  }
}

import { type Clock, elapsed, wallTime } from './clock.js';

/**
 * The async context in which it was made, as `AsyncLocalStorage` knows it, to run work in later.
 *
 * On every runtime, a promise's reaction runs in the context that registered it. So one reaction
 * always waits here, and it registers the next before it does any work.
 */
export class AsyncContext {
  protected jobs: (() => void)[] = [];
  /** Whether one of its jobs is running. */
  protected entered = false;
  protected wake!: () => void;

  constructor() {
    this.wait();
  }

  /** Runs `job` in this context, in a promise job. What it throws is an unhandled rejection. */
  run(job: () => void): void {
    if (this.jobs.push(job) === 1) this.wake();
  }

  protected drain(): void {
    const { jobs } = this;
    this.jobs = [];
    this.entered = true;
    for (const job of jobs) {
      try {
        job();
      } catch (error) {
        void Promise.reject(error);
      }
    }
    this.entered = false;
  }

  private wait(): void {
    void new Promise<void>((resolve) => (this.wake = resolve)).then(() => {
      this.wait();
      this.drain();
    });
  }
}

const isWorkerd = (): boolean => globalThis.navigator?.userAgent === 'Cloudflare-Workers';

/**
 * The context in which a cache was made, for work that serves several callers or none.
 *
 * In workerd a reaction belongs to a request and dies with it, so the caller's request must do the
 * work. Waking a dead reaction there logs a warning. Runtimes built on it may go by other names.
 */
export class HomeContext extends AsyncContext {
  readonly isReachable = !isWorkerd();

  override run(job: () => void): void {
    const { jobs } = this;
    if (jobs.push(job) > 1) return;
    if (this.isReachable) this.wake();
    void Promise.resolve().then(() => jobs === this.jobs && this.drain());
  }

  /**
   * As `clock.setTimer`, but the timer fires in this context and holds no other. It is set at once,
   * since a test may move the clock before the next promise job, and then set anew from here.
   */
  setTimer(clock: Clock, callback: () => void, delay: number, keepAlive?: boolean): () => void {
    if (this.entered) return clock.setTimer(callback, delay, keepAlive);
    const due = elapsed(clock) + delay;
    let pending = true;
    const fire = (): void => {
      pending = false;
      callback();
    };
    let cancel = clock.setTimer(fire, delay, keepAlive);
    this.run(() => {
      if (!pending) return;
      cancel();
      cancel = clock.setTimer(
        callback,
        Math.max(0, Math.min(delay, due - elapsed(clock))),
        keepAlive,
      );
    });
    return () => {
      pending = false;
      cancel();
    };
  }
}

/** `clock`, with timers that fire in `home`. */
export function clockAt(home: HomeContext, clock: Clock): Clock {
  return {
    now: () => clock.now(),
    elapsed: () => elapsed(clock),
    wallTime: () => wallTime(clock),
    setTimer: (callback, delay, keepAlive) => home.setTimer(clock, callback, delay, keepAlive),
  };
}

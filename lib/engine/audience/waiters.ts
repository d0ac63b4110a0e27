import Denque from 'denque';
import { abortReason, onAbort, throwIfAborted } from '../../core/abort.js';
import { type BlockOptions, blockRules } from '../../core/blocking.js';
import { KeyMap } from '../../core/key-map.js';
import { checkOptions } from '../../core/options.js';
import type { CommandBoundary } from '../boundary.js';
import { type Stored, type TypeName, typeOf } from '../stored.js';

/** What a blocking command waits for. */
export interface Wait<Result> {
  /** Canonical keys. */
  readonly keys: readonly string[];
  /** A change to one of the keys prompts another attempt if the key then has this type. */
  readonly type: TypeName;
  /** Whether the key's removal, or its change to another type, also prompts an attempt. */
  readonly wakesOnRemoval?: boolean;
  /** Names those who compete for the same things, if that is not all who wait for the type. */
  readonly line?: string;
  /** Whether an attempt that finds nothing means that those behind it in line would too. */
  readonly exclusive?: boolean;
  /** After a failed attempt, the milliseconds until time alone may give it something from `key`. */
  readonly ripensIn?: (key: string) => number;
  /** Runs the command without blocking, and returns `null` if there is nothing for it yet. */
  attempt(): Result | null;
}

interface Waiter {
  readonly wait: Wait<unknown>;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
  /** Its queue on each key. There are none once the wait has ended. */
  readonly queues: Queue[];
  cancelTimer?: () => void;
  cancelRetry?: () => void;
}

/** The waiters in one line on one key. */
interface Queue {
  readonly crowd: Crowd;
  readonly line: string;
  /** One whose wait has ended stays until it is at the front, or such are the majority. */
  waiters: Denque<Waiter>;
  /** How many of them are still waiting. */
  size: number;
}

/** Everyone who waits on one key. */
interface Crowd {
  readonly key: string;
  readonly lines: Map<string, Queue>;
  /** Whether it will be served when the current command ends. */
  isReady: boolean;
}

const isWaiting = (waiter: Waiter): boolean => waiter.queues.length > 0;

/** A database, as its waiters see it. */
interface Waited {
  readonly engine: CommandBoundary;
  readonly audience: { waiters: Waiters | undefined; hasGathered: boolean };
  peek(key: string): Stored | undefined;
}

/** The waiters of `store`. They are made on demand, so a bundle that never blocks leaves them out. */
export function waitersOf(store: Waited): Waiters {
  store.audience.hasGathered = true;
  return (store.audience.waiters ??= new Waiters(store.engine, (key) => {
    const value = store.peek(key);
    return value === undefined ? undefined : typeOf(value);
  }));
}

/** The blocked commands of one database, queued by key and line in order of arrival. */
export class Waiters {
  readonly #boundary: CommandBoundary;
  readonly #typeOf: (key: string) => TypeName | undefined;
  readonly #crowds = new KeyMap<string, Crowd>();

  constructor(boundary: CommandBoundary, typeOf: (key: string) => TypeName | undefined) {
    this.#boundary = boundary;
    this.#typeOf = typeOf;
  }

  /** Whether any command is blocked. */
  get any(): boolean {
    return this.#crowds.values.length > 0;
  }

  /** The keys that have a waiter. */
  keys(): string[] {
    return this.#crowds.values.map(({ key }) => key);
  }

  /** How many keys have a waiter that their removal would wake. */
  countWakingOnRemoval(): number {
    const wakes = ({ waiters }: Queue): unknown => waiters.peekFront()!.wait.wakesOnRemoval;
    return this.#crowds.values.filter(({ lines }) => [...lines.values()].some(wakes)).length;
  }

  /**
   * Queues a wait whose first attempt found nothing. One callback is called, once, just after the
   * command that ends the wait; `resolve` gets `null` after `timeout` milliseconds, unless that is
   * 0. The returned function withdraws the wait, and says whether it was still waiting.
   */
  add<Result>(
    wait: Wait<Result>,
    timeout: number,
    resolve: (result: Result | null) => void,
    reject: (error: unknown) => void,
  ): () => boolean {
    const waiter: Waiter = { wait, resolve, reject, queues: [] };
    for (const key of wait.keys) this.#enqueue(waiter, key);
    this.#planRetry(waiter);
    if (timeout > 0 && timeout < Infinity) {
      const expire = (): unknown => this.#remove(waiter) && resolve(null);
      waiter.cancelTimer = this.#boundary.clock.setTimer(expire, timeout, true);
    }
    return () => this.#remove(waiter);
  }

  /** Attempts `wait` now, and then waits for it. In a transaction it never waits, as in Redis. */
  block<Result>(wait: Wait<Result>, options: BlockOptions = {}): Promise<Result | null> {
    return new Promise((resolve, reject) => {
      checkOptions(options, blockRules);
      const { timeout = 0, signal } = options;
      const attempt = (): Result | null => {
        // An earlier listener to the signal may write to a key before `abort` has been called.
        throwIfAborted(signal);
        return wait.attempt();
      };
      const result = attempt();
      if (result !== null || this.#boundary.nested) return resolve(result);

      const finishing =
        <Outcome>(finish: (outcome: Outcome) => void) =>
        (outcome: Outcome) => {
          stopListening?.();
          finish(outcome);
        };
      const fail = finishing(reject);
      const withdraw = this.add({ ...wait, attempt }, timeout, finishing(resolve), fail);
      const stopListening =
        signal && onAbort(signal, () => withdraw() && fail(abortReason(signal)));
    });
  }

  /** Has the waiters on `key` served when the current command ends. */
  signal(key: string): void {
    const crowd = this.#crowds.get(key);
    if (!crowd || crowd.isReady) return;
    crowd.isReady = true;
    this.#boundary.beforeLeaving(() => {
      crowd.isReady = false;
      for (const queue of crowd.lines.values()) this.#serve(queue);
    });
  }

  /** `signal`, for every key. */
  signalAll(): void {
    for (const key of this.keys()) this.signal(key);
  }

  /** Ends every wait with `error`. */
  rejectAll(error: unknown): void {
    for (const queue of this.#crowds.values.flatMap(({ lines }) => [...lines.values()])) {
      for (const waiter of queue.waiters.toArray().filter(isWaiting)) {
        this.#finish(waiter, waiter.reject, error);
      }
    }
  }

  /** It stops where the rest can get nothing, so one write costs the same however many wait. */
  #serve({ crowd, waiters }: Queue): void {
    while (!isWaiting(waiters.peekFront()!)) waiters.shift();
    for (let i = 0; i < waiters.length; i++) {
      const waiter = waiters.peekAt(i)!;
      if (!isWaiting(waiter)) continue;
      const { wait } = waiter;
      if (!wait.wakesOnRemoval && this.#typeOf(crowd.key) !== wait.type) return;
      try {
        const result = wait.attempt();
        if (result !== null) this.#finish(waiter, waiter.resolve, result);
        else if (wait.exclusive) return;
        else this.#planRetry(waiter);
      } catch (error) {
        this.#finish(waiter, waiter.reject, error);
      }
    }
  }

  #planRetry(waiter: Waiter): void {
    const { keys, ripensIn } = waiter.wait;
    if (!ripensIn) return;
    waiter.cancelRetry?.();
    const delay = keys.reduce((least, key) => Math.min(least, ripensIn(key)), Infinity);
    if (delay === Infinity) return;
    const retry = (): void => this.#boundary.atomically(() => this.signal(keys[0]));
    waiter.cancelRetry = this.#boundary.clock.setTimer(retry, Math.max(delay, 1), true);
  }

  #finish(waiter: Waiter, callback: (outcome: never) => void, outcome: unknown): void {
    this.#remove(waiter);
    this.#boundary.afterLeaving(() => callback(outcome as never));
  }

  #enqueue(waiter: Waiter, key: string): void {
    const line = waiter.wait.line ?? waiter.wait.type;
    const crowd = this.#crowds.get(key) ?? { key, lines: new Map<string, Queue>(), isReady: false };
    if (crowd.lines.size === 0) this.#crowds.set(key, crowd);
    const queue = crowd.lines.get(line) ?? { crowd, line, waiters: new Denque<Waiter>(), size: 0 };
    if (queue.waiters.peekBack() === waiter) return;
    if (queue.size++ === 0) crowd.lines.set(line, queue);
    queue.waiters.push(waiter);
    waiter.queues.push(queue);
  }

  /** It changes no deque in place, since `#serve` may be walking one. */
  #remove({ queues, cancelTimer, cancelRetry }: Waiter): boolean {
    if (queues.length === 0) return false;
    cancelTimer?.();
    cancelRetry?.();
    for (const queue of queues.splice(0)) {
      const { crowd, waiters } = queue;
      if (--queue.size === 0) {
        crowd.lines.delete(queue.line);
        if (crowd.lines.size === 0) this.#crowds.delete(crowd.key);
      } else if (waiters.length > 2 * queue.size) {
        queue.waiters = new Denque(waiters.toArray().filter(isWaiting));
      }
    }
    return true;
  }
}

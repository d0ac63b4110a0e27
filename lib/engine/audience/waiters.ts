import { onAbort } from '../../core/abort.js';
import { KeyMap } from '../../core/key-map.js';
import { checkOptions, numberRule, type Rules } from '../../core/options.js';
import { signalRule } from '../arguments.js';
import type { Engine } from '../engine.js';
import type { TypeName } from '../stored.js';

/** The options of a blocking command. */
export interface BlockOptions {
  /** Milliseconds to wait before resolving to `null`. With 0, the default, there is no limit. */
  timeout?: number;
  /** Stops the wait, which then rejects with the signal's reason and takes nothing. */
  signal?: AbortSignal;
}

export const blockRules: Rules<BlockOptions> = {
  timeout: /* @__PURE__ */ numberRule('a number of milliseconds, 0 or more', (ms) => ms >= 0),
  signal: signalRule,
};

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
  /** Runs the command without blocking, and returns `null` if there is nothing for it yet. */
  attempt(): Result | null;
}

interface Waiter {
  readonly wait: Wait<unknown>;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
  /** Its place in the queue of each key. There are none once the wait has ended. */
  readonly places: Place[];
  cancelTimer?: () => void;
}

/** The waiters in one line on one key. They are linked, since a `Set` is slow to drain from the front. */
interface Queue {
  readonly crowd: Crowd;
  readonly line: string;
  first: Place | undefined;
  last: Place | undefined;
}

/** Everyone who waits on one key. */
interface Crowd {
  readonly key: string;
  readonly lines: Map<string, Queue>;
  /** Whether it will be served when the current command ends. */
  isReady: boolean;
}

interface Place {
  readonly waiter: Waiter;
  readonly queue: Queue;
  previous: Place | undefined;
  next: Place | undefined;
}

/** The blocked commands of one database, queued by key and line in order of arrival. */
export class Waiters {
  readonly #engine: Engine;
  readonly #typeOf: (key: string) => TypeName | undefined;
  readonly #crowds = new KeyMap<string, Crowd>();

  constructor(engine: Engine, typeOf: (key: string) => TypeName | undefined) {
    this.#engine = engine;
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
    const wakes = ({ first }: Queue): unknown => first!.waiter.wait.wakesOnRemoval;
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
    const waiter: Waiter = { wait, resolve, reject, places: [] };
    for (const key of wait.keys) this.#enqueue(waiter, key);
    if (timeout > 0 && timeout < Infinity) {
      const expire = (): unknown => this.#remove(waiter) && resolve(null);
      waiter.cancelTimer = this.#engine.clock.setTimer(expire, timeout, true);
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
        signal?.throwIfAborted();
        return wait.attempt();
      };
      const result = attempt();
      if (result !== null || this.#engine.nested) return resolve(result);

      const finishing =
        <Outcome>(finish: (outcome: Outcome) => void) =>
        (outcome: Outcome) => {
          stopListening?.();
          finish(outcome);
        };
      const fail = finishing(reject);
      const withdraw = this.add({ ...wait, attempt }, timeout, finishing(resolve), fail);
      const stopListening = signal && onAbort(signal, () => withdraw() && fail(signal.reason));
    });
  }

  /** Has the waiters on `key` served when the current command ends. */
  signal(key: string): void {
    const crowd = this.#crowds.get(key);
    if (!crowd || crowd.isReady) return;
    crowd.isReady = true;
    this.#engine.beforeLeaving(() => {
      crowd.isReady = false;
      for (const queue of crowd.lines.values()) this.#serve(queue);
    });
  }

  /** Ends every wait with `error`. */
  rejectAll(error: unknown): void {
    for (const queue of this.#crowds.values.flatMap(({ lines }) => [...lines.values()])) {
      while (queue.first) this.#finish(queue.first.waiter, queue.first.waiter.reject, error);
    }
  }

  /** It stops where the rest can get nothing, so one write costs the same however many wait. */
  #serve({ crowd, first }: Queue): void {
    for (let place = first; place; place = place.next) {
      const { waiter } = place;
      const { wait } = waiter;
      if (!wait.wakesOnRemoval && this.#typeOf(crowd.key) !== wait.type) return;
      try {
        const result = wait.attempt();
        if (result !== null) this.#finish(waiter, waiter.resolve, result);
        else if (wait.exclusive) return;
      } catch (error) {
        this.#finish(waiter, waiter.reject, error);
      }
    }
  }

  #finish(waiter: Waiter, callback: (outcome: never) => void, outcome: unknown): void {
    this.#remove(waiter);
    this.#engine.afterLeaving(() => callback(outcome as never));
  }

  #enqueue(waiter: Waiter, key: string): void {
    const line = waiter.wait.line ?? waiter.wait.type;
    const crowd = this.#crowds.get(key) ?? { key, lines: new Map<string, Queue>(), isReady: false };
    if (crowd.lines.size === 0) this.#crowds.set(key, crowd);
    const queue = crowd.lines.get(line) ?? { crowd, line, first: undefined, last: undefined };
    if (queue.last?.waiter === waiter) return;
    const place: Place = { waiter, queue, previous: queue.last, next: undefined };
    if (queue.last) queue.last.next = place;
    else crowd.lines.set(line, queue);
    queue.first ??= place;
    queue.last = place;
    waiter.places.push(place);
  }

  /** A place keeps its `next`, so a walk can go on from a waiter that it has just served. */
  #remove({ places, cancelTimer }: Waiter): boolean {
    if (places.length === 0) return false;
    cancelTimer?.();
    for (const { queue, previous, next } of places.splice(0)) {
      if (previous) previous.next = next;
      else queue.first = next;
      if (next) next.previous = previous;
      else queue.last = previous;
      if (queue.first) continue;
      const { key, lines } = queue.crowd;
      lines.delete(queue.line);
      if (lines.size === 0) this.#crowds.delete(key);
    }
    return true;
  }
}

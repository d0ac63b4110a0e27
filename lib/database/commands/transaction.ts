import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import { callback, check } from '../../core/options.js';
import { type Key, type Many, toTexts } from '../../engine/arguments.js';
import { KeyWatch } from '../../engine/audience/watch.js';
import { Commands, type Mode } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';

/** A function that must finish before it returns, so it may not return a promise. */
export type Synchronous<Db, Result> = (
  db: Db,
) => Result & (Result extends PromiseLike<unknown> ? never : unknown);

const NOT_SYNCHRONOUS = 'A transaction must be synchronous; use watch() to span an await';

/** Lets go of the keys of watches that were dropped unused. Each registry dies with its store. */
const abandoned = /* @__PURE__ */ new WeakMap<Store, FinalizationRegistry<KeyWatch>>();

/** An optimistic check on some keys, which may span awaits. `using` ends it. */
export class Watch<Db> extends Inspectable {
  readonly #db: Db;
  readonly #store: Store;
  readonly #keys = new KeyWatch();
  #ended = false;

  /** Watches come from `Database.watch`. */
  constructor(db: Db, store: Store, keys: readonly string[]) {
    super();
    this.#db = db;
    this.#store = store;
    for (const key of keys) this.#keys.add(store, key);
    if (typeof FinalizationRegistry === 'undefined') return;
    if (!abandoned.has(store)) abandoned.set(store, new FinalizationRegistry(reset));
    abandoned.get(store)!.register(this, this.#keys);
  }

  /** Whether any of the keys has been written, deleted, flushed or evicted, or has expired. */
  get changed(): boolean {
    if (this.#ended) throw new TypeError('This watch has ended; call watch() again');
    return this.#keys.changed;
  }

  /** Ends the watch. Runs `work` as a transaction if no key has changed, or else returns `null`. */
  exec<Result>(work: Synchronous<Db, Result>): Result | null {
    return this.#store.engine.atomically(() => {
      const { changed } = this;
      this.unwatch();
      return changed ? null : runSynchronously(work, this.#db);
    });
  }

  /** Ends the watch. */
  unwatch(): void {
    this.#ended = true;
    this.#keys.reset();
  }

  [Symbol.dispose](): void {
    this.unwatch();
  }

  /** @internal */
  [SUMMARY](): object {
    return { ended: this.#ended };
  }
}

/** Running several commands as one. */
export class TransactionCommands<M extends Mode> extends Commands<M> {
  /**
   * Runs `work` with time frozen and nothing evicted, and returns its result. Blocked commands and
   * listeners run after it. As in Redis there is no rollback: if it throws, its writes stay.
   */
  transaction<Result>(work: Synchronous<this, Result>): Result {
    return runSynchronously(work, this);
  }

  /** Starts to watch keys, so that a later transaction runs only if none of them has changed. */
  watch(...keys: Many<Key>): Watch<this> {
    return new Watch(this, this.store, toTexts(keys, 'watch'));
  }
}

function runSynchronously<Db, Result>(work: (db: Db) => Result, db: Db): Result {
  check('A transaction', work, callback);
  if (String(Reflect.get(work, Symbol.toStringTag)).startsWith('Async')) {
    throw new TypeError(NOT_SYNCHRONOUS);
  }
  const result = work(db);
  if (typeof Object(result).then === 'function') throw new TypeError(NOT_SYNCHRONOUS);
  return result;
}

function reset(watch: KeyWatch): void {
  watch.reset();
}

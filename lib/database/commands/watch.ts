import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import { type Key, type Many, toTexts } from '../../engine/arguments.js';
import { KeyWatch } from '../../engine/audience/watch.js';
import { Commands, type Mode } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { runSynchronously, type Synchronous } from './transaction.js';

/** Lets go of the keys of watches that were dropped unused. Each registry dies with its store. */
const abandoned = /* @__PURE__ */ new WeakMap<Store, FinalizationRegistry<KeyWatch>>();

/** An optimistic check on some keys, which may span awaits. `using` ends it. */
export class Watch<Db> extends Inspectable {
  readonly #db: Db;
  readonly #store: Store;
  readonly #keys = new KeyWatch();
  #ended = false;

  /** @internal Watches come from `Database.watch`. */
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

/** Transactions that depend on what was read before an await. */
export class TransactionWatchCommands<M extends Mode> extends Commands<M> {
  /** Starts to watch keys, so that a later transaction runs only if none of them has changed. */
  watch(...keys: Many<Key>): Watch<this> {
    return new Watch(this, this.store, toTexts(keys, 'watch'));
  }
}

function reset(watch: KeyWatch): void {
  watch.reset();
}

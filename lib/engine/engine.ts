import { checkOptions } from '../core/options.js';
import { DeferredCalls } from '../core/deferred-calls.js';
import { type KeyloftError, outOfMemory } from '../core/error.js';
import { Settings } from '../core/settings.js';
import { EncodingRules } from './encodings.js';
import { type Bounds, fits, makeRoom } from './budget.js';
import { CommandClock } from './command-clock.js';
import { fail } from './errors.js';
import { type EventClass, expandEventFlags } from './audience/notifications.js';
import {
  type DatabaseOptions,
  databaseRules,
  type DatabaseSettings,
  defaultTuning,
  settingsRules,
  type Tuning,
} from './options.js';
import { PubSub } from './audience/pub-sub.js';
import { Store } from './store.js';

/** How many databases an engine has. */
export const DATABASE_COUNT = 16;

/** Sees each access as it happens, in mid-command, so it must not run commands itself. */
export interface KeyObserver {
  /** A command has read `key`, or found it missing. */
  read?(store: Store, key: string): void;
  /** `key` has been written or deleted, or has expired or been evicted. */
  changed?(store: Store, key: string): void;
  /** The database has been emptied. */
  flushed?(store: Store): void;
}

/** Counts since construction or the last reset, and the present size. */
export interface DatabaseStats {
  /** Reads that found their key. */
  hits: number;
  /** Reads that did not. */
  misses: number;
  evictions: number;
  expirations: number;
  /** The number of keys. */
  size: number;
  /** The estimated bytes of keys, values and overhead. */
  memory: number;
}

/**
 * What the numbered databases share: time, settings, one memory budget, pub/sub, and the boundary.
 *
 * The boundary is `enter` and `leave`, and it nests. The outermost `enter` freezes time, evicts
 * until the data fits, and notes whether it could. The outermost `leave` serves blocked commands,
 * lets time run, and then calls listeners. A transaction or script is simply an outer boundary,
 * which is why nothing is evicted, woken or told in the middle of one.
 */
export class Engine {
  readonly settings: Settings;
  readonly tuning: Tuning = { ...defaultTuning };
  readonly encodings = new EncodingRules();
  readonly clock: CommandClock;
  readonly pubSub = new PubSub(this);
  readonly onRemove: DatabaseOptions['onRemove'];
  /** The databases that have been used, in no order. */
  readonly stores: Store[] = [];

  observer: KeyObserver | undefined;
  /** Whether accesses count toward recency and frequency. CLIENT NO-TOUCH turns it off. */
  touches = true;
  /** Whether growing commands are refused. It holds from the outermost `enter` to a first write. */
  outOfMemory = false;
  /** Whether there is a memory bound. */
  weighs = false;
  hits = 0;
  misses = 0;
  /** How many fields of hashes have expired. */
  expiredFields = 0;
  /** How many keys and elements have been written, as Redis counts them. */
  changes = 0;

  readonly #overhead: number;
  #bounds!: Bounds;
  #depth = 0;
  #bounded = false;
  #mayBeOverBudget = false;
  #hasDeferredWork = false;
  #notifies = false;
  #eventFlags = '';
  readonly #wakeUps: (() => void)[] = [];
  readonly #listeners: DeferredCalls;

  /** `overhead` is the part of `maxMemory` that is in use before there is any data. */
  constructor(options: DatabaseOptions = {}, overhead = 0) {
    this.#overhead = overhead;
    checkOptions(options, databaseRules);
    this.settings = new Settings(options, 'noeviction');
    this.settings.clock = this.clock = new CommandClock(this.settings.clock);
    this.settings.tracksIdleTime = options.trackIdleTime ?? false;
    this.onRemove = options.onRemove;
    this.#listeners = new DeferredCalls(this.settings.onError);
    this.#tune(options);
  }

  /** Whether the current command is inside another, or in a transaction or script. */
  get nested(): boolean {
    return this.#depth > 1;
  }

  /** Whether changes are observed, or published as events. */
  get isOverheard(): boolean {
    return this.observer !== undefined || this.#notifies;
  }

  /** The database numbered `index`. */
  store(index: number): Store {
    const existing = this.stores.find((store) => store.index === index);
    if (existing) return existing;
    if (!Number.isInteger(index) || index < 0 || index >= DATABASE_COUNT) {
      fail('ERR DB index is out of range');
    }
    const store = new Store(this, index);
    this.stores.push(store);
    return store;
  }

  /** Opens a boundary. Call it in a `try`, with `leave` in the `finally`. */
  enter(): void {
    if (this.#depth++ > 0) return;
    this.clock.freeze();
    if (this.#mayBeOverBudget) this.#evict();
  }

  /** Closes a boundary. */
  leave(): void {
    if (this.#depth > 1) this.#depth--;
    else if (this.#hasDeferredWork) this.#settle();
    else this.#rest();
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
    this.#wakeUps.push(wakeUp);
    this.#hasDeferredWork = true;
  }

  /** Calls `listener` with these arguments once the outermost boundary has closed. */
  afterLeaving<A, B, C>(listener: (a: A, b: B, c: C) => unknown, a?: A, b?: B, c?: C): void {
    this.#listeners.defer(listener, a, b, c);
    this.#hasDeferredWork = true;
  }

  /** Does the work that was deferred outside any boundary, as by the expiry cycle. */
  catchUp(): void {
    if (this.#hasDeferredWork) this.atomically(() => {});
  }

  /** The error for a growing command while `outOfMemory` holds. */
  refusal(): KeyloftError {
    return outOfMemory();
  }

  /** Takes note of a write. */
  wrote(): void {
    this.changes++;
    this.outOfMemory = false;
    if (this.weighs) this.#mayBeOverBudget = true;
  }

  /** Has the latest write count as so many `changes` rather than one. */
  countAs(changes: number): void {
    this.changes += changes - 1;
  }

  /** Takes note that there may be more keys or more memory in use. */
  grew(): void {
    if (this.#bounded) this.#mayBeOverBudget ||= this.weighs || !fits(this.stores, this.#bounds);
  }

  /**
   * The slot that a new key may take over, or -1. When a lone command adds one key too many to the
   * only database, the eviction that the next command would make is cheaper done now, in place.
   */
  victimForInsert(keyspace: Store['keyspace']): number {
    const alone = this.#depth === 1 && this.stores.length === 1 && !this.weighs;
    if (!alone || keyspace.size < this.settings.maxEntries) return -1;
    keyspace.reclaim();
    const slot = keyspace.size < this.settings.maxEntries ? -1 : keyspace.victim();
    return slot < 0 || keyspace.isExpired(slot) ? -1 : slot;
  }

  /** Whether events of this class are published. */
  publishes(eventClass: EventClass): boolean {
    return this.#notifies && this.#eventFlags.includes(eventClass);
  }

  /** Publishes a keyspace event, if the settings ask for its class. */
  notify(database: number, key: string, event: string, eventClass: EventClass): void {
    if (!this.publishes(eventClass)) return;
    if (this.#eventFlags.includes('K')) {
      this.pubSub.publish('channel', `__keyspace@${database}__:${key}`, event);
    }
    if (this.#eventFlags.includes('E')) {
      this.pubSub.publish('channel', `__keyevent@${database}__:${event}`, key);
    }
  }

  /** Changes settings. Whatever no longer fits is evicted before the next command. */
  configure(changes: DatabaseSettings): void {
    checkOptions(changes, settingsRules);
    this.settings.update(changes);
    for (const { keyspace } of this.stores) keyspace.reconfigure();
    this.#tune(changes);
  }

  /** The totals over all databases. */
  stats(): DatabaseStats {
    const { hits, misses } = this;
    const stats = { hits, misses, evictions: 0, expirations: 0, size: 0, memory: 0 };
    for (const store of this.stores) {
      store.purge();
      const { keyspace } = store;
      stats.evictions += keyspace.evictions;
      stats.expirations += keyspace.expirations;
      stats.size += keyspace.size;
      stats.memory += keyspace.memory;
    }
    return stats;
  }

  /** Sets the counts of hits, misses, evictions and expirations to zero. */
  resetStats(): void {
    this.hits = this.misses = this.expiredFields = 0;
    for (const { keyspace } of this.stores) keyspace.evictions = keyspace.expirations = 0;
  }

  #tune(changes: Partial<Tuning>): void {
    for (const name of Object.keys(defaultTuning) as (keyof Tuning)[]) {
      if (changes[name] !== undefined) this.tuning[name] = changes[name] as never;
    }
    this.#eventFlags = expandEventFlags(this.tuning.notifyKeyspaceEvents);
    this.#notifies = this.#eventFlags !== '';
    const { maxEntries, maxMemory } = this.settings;
    this.#bounds = { maxEntries, maxMemory: maxMemory - this.#overhead };
    this.weighs = maxMemory < Infinity;
    this.#bounded = this.weighs || maxEntries < Infinity;
    this.outOfMemory &&= this.#bounded;
    this.grew();
  }

  #evict(): void {
    this.outOfMemory = this.#mayBeOverBudget = !makeRoom(this.stores, this.#bounds);
  }

  #settle(): void {
    // Serving one waiter can wake another, so the list may grow as it is walked.
    for (const wakeUp of this.#wakeUps) wakeUp();
    this.#wakeUps.length = 0;
    this.#hasDeferredWork = false;
    this.#rest();
    this.#listeners.flush();
  }

  #rest(): void {
    this.#depth = 0;
    this.clock.thaw();
  }
}

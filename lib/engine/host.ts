import { type KeyloftError, outOfMemory } from '../core/error.js';
import type { PolicyTable } from '../core/eviction/policies.js';
import { checkOptions } from '../core/options.js';
import { BaseSettings } from '../core/settings.js';
import { type EventClass, expandEventFlags } from './audience/notifications.js';
import type { PubSub } from './audience/pub-sub.js';
import { CommandBoundary } from './boundary.js';
import { type Bounds, fits, makeRoom, type Tenant } from './budget.js';
import { EncodingRules } from './encodings.js';
import {
  type DatabaseOptions,
  databaseRules,
  type DatabaseSettings,
  defaultTuning,
  settingsRules,
  type Tuning,
} from './options.js';
import type { Attachment } from './stored.js';

/** Sees each access as it happens, in mid-command, so it must not run commands itself. */
export interface Observer<Store> {
  /** A command has read `key`, or found it missing. */
  read?(store: Store, key: string): void;
  /** `key` has been written or deleted, or has expired or been evicted. */
  changed?(store: Store, key: string): void;
  /** The database has a new attachment, or what one saves has changed. */
  attached?(store: Store, attachment: Attachment): void;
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
 * What the numbered databases share: the boundary, settings, one memory budget, pub/sub and
 * observers. It is the engine as a database sees it, and it needs to know little of them.
 */
export abstract class StoreHost<Store extends Tenant> extends CommandBoundary {
  readonly settings: BaseSettings;
  readonly tuning: Tuning = { ...defaultTuning };
  readonly encodings = new EncodingRules();
  readonly onRemove: DatabaseOptions['onRemove'];
  /** The databases that have been used, in no order. */
  readonly stores: Store[] = [];

  /** What to call when the database is closed. */
  readonly onClose = new Set<() => void>();

  /** It exists once anyone has used it. See `pubSubOf`. */
  pubSub: PubSub | undefined;
  /** Change them through `observe` and `unobserve`. */
  observers: readonly Observer<Store>[] = [];
  /** Whether changes are observed, or published as events. */
  isOverheard = false;
  /** Whether accesses count toward recency and frequency. CLIENT NO-TOUCH turns it off. */
  touches = true;
  /** Whether commands that need memory are refused: from the outermost `enter` to a first write. */
  outOfMemory = false;
  /** Whether there is a memory bound. */
  weighs = false;
  hits = 0;
  misses = 0;
  /** How many fields of hashes have expired. */
  expiredFields = 0;
  /** How many keys and elements have been written, as Redis counts them. */
  changes = 0;

  readonly #policies: PolicyTable;
  readonly #overhead: number;
  #bounds!: Bounds;
  #bounded = false;
  #notifies = false;
  #eventFlags = '';

  /** `overhead` is the part of `maxMemory` that is in use before there is any data. */
  constructor(policies: PolicyTable, options: DatabaseOptions = {}, overhead = 0) {
    checkOptions(options, databaseRules);
    checkPolicy(options, policies);
    const settings = new BaseSettings(options, 'noeviction', policies);
    settings.tracksIdleTime = options.trackIdleTime ?? false;
    super(settings);
    this.settings = settings;
    this.#policies = policies;
    this.#overhead = overhead;
    this.onRemove = options.onRemove;
    this.#tune(options);
  }

  /** The database numbered `index`. */
  abstract store(index: number): Store;

  /** Has `observer` see every access, beside any others, until `unobserve`. */
  observe(observer: Observer<Store>): void {
    if (!this.observers.includes(observer)) this.observers = [...this.observers, observer];
    this.#reviewHearers();
  }

  unobserve(observer: Observer<Store>): void {
    this.observers = this.observers.filter((other) => other !== observer);
    this.#reviewHearers();
  }

  /** The error for a command that needs memory while `outOfMemory` holds. */
  refusal(): KeyloftError {
    return outOfMemory();
  }

  /** Takes note of a write. @inline */
  wrote(): void {
    this.changes++;
    this.outOfMemory = false;
    if (this.weighs) this.mayBeOverBudget = true;
  }

  /** Has the latest write count as so many `changes` rather than one. */
  countAs(changes: number): void {
    this.changes += changes - 1;
  }

  /** Takes note that there may be more keys or more memory in use. */
  grew(): void {
    if (this.#bounded) this.mayBeOverBudget ||= this.weighs || !fits(this.stores, this.#bounds);
  }

  /**
   * The slot that a new key may take over, or -1. When a lone command adds one key too many to the
   * only database, the eviction that the next command would make is cheaper done now, in place.
   */
  victimForInsert(keyspace: Store['keyspace']): number {
    const alone = this.isOutermost && this.stores.length === 1 && !this.weighs;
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
    if (this.publishes(eventClass))
      this.pubSub?.publishEvent(this.#eventFlags, database, key, event);
  }

  /** Changes settings. Whatever no longer fits is evicted before the next command. */
  configure(changes: DatabaseSettings): void {
    checkOptions(changes, settingsRules);
    checkPolicy(changes, this.#policies);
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
      stats.memory += store.memory;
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
    this.#reviewHearers();
    const { maxEntries, maxMemory } = this.settings;
    this.#bounds = { maxEntries, maxMemory: maxMemory - this.#overhead };
    this.weighs = maxMemory < Infinity;
    this.#bounded = this.weighs || maxEntries < Infinity;
    this.outOfMemory &&= this.#bounded;
    this.grew();
  }

  protected evict(): void {
    this.outOfMemory = this.mayBeOverBudget = !makeRoom(this.stores, this.#bounds);
  }

  #reviewHearers(): void {
    this.isOverheard = this.#notifies || this.observers.length > 0;
  }
}

function checkPolicy({ policy }: DatabaseSettings, policies: PolicyTable): void {
  if (policy && !policies[policy])
    throw new TypeError(`The policy ${policy} needs defineDatabase(…, adaptiveEviction)`);
}

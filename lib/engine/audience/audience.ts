import { type Key, toText } from '../arguments.js';
import type { Tenant } from '../budget.js';
import type { StoreHost } from '../host.js';
import { type Attachment, type Stored, traitsOf } from '../stored.js';
import type { Multimap } from './multimap.js';
import type { EventClass } from './notifications.js';
import type { Waiters } from './waiters.js';

/** A database, as its audience sees it. */
interface Stage extends Tenant {
  readonly attachments: readonly Attachment[];
  peek(key: Key): Stored | undefined;
  notify(key: Key, event: string, eventClass: EventClass): void;
}

/** Whoever hears of a database's keys: attachments, waiters, watches, subscribers and observers. */
export class Audience<Store extends Stage> {
  /** Set by whoever adds a waiter, a watch or an attachment. Until then a write tests nothing else. */
  hasGathered = false;
  /** It exists once a command has blocked. See `waitersOf`. */
  waiters: Waiters | undefined;
  /** It exists once a key has been watched. */
  watches: Multimap<{ trip(): void }> | undefined;
  readonly #store: Store;
  private readonly engine: StoreHost<Store>;

  constructor(store: Store, engine: StoreHost<Store>) {
    this.#store = store;
    this.engine = engine;
  }

  /** Whether anyone could care which key has changed. */
  get any(): boolean {
    return this.engine.isOverheard || (this.hasGathered && this.#anyOfThisStore());
  }

  /** Tells of a write that has left `value` in `key`. The default class is that of its type. */
  tellOfWrite(key: string, value: Stored, event?: string, eventClass?: EventClass): void {
    if (event === undefined) return this.signal(key, value);
    const traits = traitsOf(value);
    const isBarren =
      event === 'expire' || event === 'persist' || traits.barrenEvents?.includes(event);
    this.signal(key, value, !isBarren);
    this.#store.notify(key, event, eventClass ?? traits.eventClass);
  }

  /** Tells of a read. */
  tellOfRead(key: Key, missed: boolean): void {
    if (missed) this.#store.notify(key, 'keymiss', 'm');
    for (const observer of this.engine.observers) observer.read?.(this.#store, toText(key));
  }

  /** Tells everyone but subscribers that `key` now holds `value`, or nothing. */
  signal(key: string, value: Stored | undefined, wakes = true): void {
    for (const attachment of this.#store.attachments) attachment.follow(key, value);
    if (wakes) this.waiters?.signal(key);
    if (this.watches?.size) this.#trip(key);
    for (const observer of this.engine.observers) observer.changed?.(this.#store, key);
  }

  /** Tells that all the keys are about to give way to those of `successor`, or to none. */
  tellOfReplacement(successor?: Store): void {
    for (const key of this.watches?.names() ?? []) {
      if ((this.#store.peek(key) ?? successor?.peek(key)) !== undefined) this.#trip(key);
    }
    this.waiters?.signalAll();
    this.engine.wrote();
  }

  #anyOfThisStore(): boolean {
    return this.waiters?.any || Boolean(this.watches?.size) || this.#store.attachments.length > 0;
  }

  #trip(key: string): void {
    for (const watch of this.watches!.get(key)) watch.trip();
  }
}

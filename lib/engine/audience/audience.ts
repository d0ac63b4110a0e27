import { type Key, toText } from '../arguments.js';
import type { Engine } from '../engine.js';
import { Multimap } from './multimap.js';
import { EVENT_CLASSES, type EventClass } from './notifications.js';
import type { Store } from '../store.js';
import { type Stored, typeOf } from '../stored.js';
import { Waiters } from './waiters.js';
import type { KeyWatch } from './watch.js';

/** Writes that add nothing, after which Redis does not retry a blocked command. */
const BARREN_EVENTS = ['xdel', 'xtrim', 'expire', 'persist'];

/** Whoever hears of a database's keys: blocked commands, watches, subscribers and the observer. */
export class Audience {
  readonly waiters: Waiters;
  readonly watches = new Multimap<KeyWatch>();
  readonly #store: Store;
  readonly #engine: Engine;

  constructor(store: Store) {
    this.#store = store;
    this.#engine = store.engine;
    this.waiters = new Waiters(store.engine, (key) => {
      const value = store.peek(key);
      return value === undefined ? undefined : typeOf(value);
    });
  }

  /** Whether anyone could care which key has changed. */
  get any(): boolean {
    return this.#engine.isOverheard || this.waiters.any || this.watches.size > 0;
  }

  /** Tells of a write that has left `value` in `key`. The default class is that of its type. */
  tellOfWrite(key: string, value: Stored, event?: string, eventClass?: EventClass): void {
    this.signal(key, !BARREN_EVENTS.includes(event!));
    if (event !== undefined)
      this.#store.notify(key, event, eventClass ?? EVENT_CLASSES[typeOf(value)]);
  }

  /** Tells of a read. */
  tellOfRead(key: Key, missed: boolean): void {
    if (missed) this.#store.notify(key, 'keymiss', 'm');
    this.#engine.observer?.read?.(this.#store, toText(key));
  }

  /** Tells everyone but subscribers that `key` has changed. */
  signal(key: string, wakes = true): void {
    if (wakes) this.waiters.signal(key);
    if (this.watches.size > 0) this.#trip(key);
    this.#engine.observer?.changed?.(this.#store, key);
  }

  /** Tells that all the keys are about to give way to those of `successor`, or to none. */
  tellOfReplacement(successor?: Store): void {
    for (const key of this.watches.names()) {
      if ((this.#store.peek(key) ?? successor?.peek(key)) !== undefined) this.#trip(key);
    }
    for (const key of this.waiters.keys()) this.waiters.signal(key);
    this.#engine.wrote();
  }

  #trip(key: string): void {
    for (const watch of this.watches.get(key)) watch.trip();
  }
}

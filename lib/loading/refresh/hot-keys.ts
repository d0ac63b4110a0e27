import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import { INTERNALS } from '../../core/internals.js';
import { checkOptions, duration, flag, positiveInteger, type Rules } from '../../core/options.js';
import { countersFor, FrequentKeys } from './frequent-keys.js';
import type { AnyLoadingCache } from '../loading-cache.js';
import { refreshQueueOf } from './refresh-queue.js';
import { localOf } from '../internals.js';
import { observe } from '../observer.js';

/** What makes a key hot, and what is done for it. */
export interface HotKeyOptions {
  /** The most keys to be hot at once. Defaults to 100; with `pin`, at most half of `maxEntries`. */
  count?: number;
  /** How many reads in one window make a key hot. Defaults to 10. */
  minReads?: number;
  /** The milliseconds over which reads are counted. Defaults to a minute. */
  window?: number;
  /** Whether to reload hot keys before they expire. */
  keepFresh?: boolean;
  /** Whether to keep hot keys from eviction, in up to half of `maxMemory`. */
  pin?: boolean;
}

const hotKeyRules: Rules<HotKeyOptions> = {
  count: positiveInteger,
  minReads: positiveInteger,
  window: duration,
  keepFresh: flag,
  pin: flag,
};

/**
 * Watches a cache for the keys that are read most, in bounded memory.
 *
 * Reads are counted over one window of time after another. A key turns hot the moment it has had
 * enough of them, if there is room. When the window ends, its most read keys become the hot ones
 * and the others cool. There is no timer: whoever next asks ends the window.
 */
export class HotKeys<K = unknown, V = unknown> extends Inspectable {
  readonly #cache: AnyLoadingCache<K, V>;
  readonly #options: Required<HotKeyOptions>;
  readonly #stopObserving: () => void;
  /** Each hot key, with the function that stops keeping it fresh. */
  #hot = new Map<K, (() => void) | undefined>();
  #reads = new FrequentKeys<K>(0);
  #windowStart = -Infinity;

  /** Watches `cache` from now until either of them is closed. */
  constructor(cache: AnyLoadingCache<K, V>, options: HotKeyOptions = {}) {
    super();
    checkOptions(options, hotKeyRules);
    const { count = 100, minReads = 10, window = 60_000, keepFresh = false, pin = false } = options;
    const internals = localOf(cache);
    if (keepFresh) internals.requireLoader('keepFresh');
    const room = pin ? Math.floor(internals.settings.maxEntries / 2) : Infinity;
    this.#cache = cache;
    this.#options = { count: Math.min(count, room), minReads, window, keepFresh, pin };
    this.#stopObserving = observe(internals, {
      read: (key) => this.#record(key),
      changed: (key) => this.#hot.has(key) && this.#setPinned(key, true),
      closed: () => this.close(),
    });
  }

  /** The hot keys, the most read first, ready to give to `warm` at the next start. */
  list(): K[] {
    this.#review();
    // The sort is stable, so the last window breaks ties.
    return [...this.#hot.keys()].sort((a, b) => this.#reads.count(b) - this.#reads.count(a));
  }

  /** Stops watching, and lets every key cool. */
  close(): void {
    this.#stopObserving();
    this.#startWindow([]);
  }

  /** The same as `close`. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  [SUMMARY](): object {
    return { hot: this.#hot.size, ...this.#options };
  }

  #record(key: K): void {
    this.#review();
    const { count, minReads } = this.#options;
    const hot = this.#hot;
    if (this.#reads.add(key) >= minReads && hot.size < count && !hot.has(key)) this.#heat(key);
  }

  /** Ends the window if its time is up. After a whole window of silence, nothing is hot. */
  #review(): void {
    const { count, minReads, window } = this.#options;
    const now = this.#cache[INTERNALS].settings.clock.now();
    const elapsed = Math.abs(now - this.#windowStart);
    if (elapsed < window) return;
    this.#windowStart = now;
    this.#startWindow(elapsed < 2 * window ? this.#reads.top(count, minReads) : []);
  }

  #startWindow(hottest: K[]): void {
    const cooling = this.#hot;
    this.#reads = new FrequentKeys(countersFor(this.#options.count));
    this.#hot = new Map();
    for (const key of hottest) {
      this.#hot.set(key, cooling.get(key));
      if (!cooling.delete(key)) this.#heat(key);
    }
    for (const [key, release] of cooling) {
      release?.();
      this.#setPinned(key, false);
    }
  }

  #heat(key: K): void {
    const stillWanted = (): boolean => {
      this.#review();
      return this.#hot.has(key);
    };
    const queue = this.#options.keepFresh ? refreshQueueOf(this.#cache) : undefined;
    this.#hot.set(key, queue?.keep(key, { stillWanted }));
    this.#setPinned(key, true);
  }

  #setPinned(key: K, pinned: boolean): void {
    if (!this.#options.pin) return;
    const { values } = this.#cache[INTERNALS].store;
    const { keyspace } = values[INTERNALS];
    const room = keyspace.settings.maxMemory / 2;
    if (pinned) values.pin(key);
    // Pins that filled the memory would leave no room to store anything else.
    const overflows = room < Infinity && keyspace.memory - keyspace.evictableMemory > room;
    if (!pinned || overflows) values.unpin(key);
  }
}

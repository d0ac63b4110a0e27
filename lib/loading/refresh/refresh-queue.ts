import { DeadlineQueue } from '../../core/deadline-queue.js';
import { homeClock } from '../at-home.js';
import type { AnyLoadingCache } from '../loading-cache.js';
import type { LocalCache } from '../local-cache.js';
import { localOf } from '../internals.js';
import { observe, type Observer } from '../observer.js';
import { setWeakTimer } from '../weak-timer.js';

const FIRST_RETRY = 1000;
const LONGEST_RETRY = 60_000;

const queues = /* @__PURE__ */ new WeakMap<object, unknown>();

/**
 * Loads the key, and reloads it before each expiry, until the returned function is called or the
 * cache is closed or collected. The wait between reloads does not keep the process alive.
 */
export function keepFresh<K, V>(cache: AnyLoadingCache<K, V>, key: K): () => void {
  return refreshQueueOf(cache).keep(key, { stillWanted: () => true });
}

/** The cache's one queue. */
export function refreshQueueOf<K, V>(cache: AnyLoadingCache<K, V>): RefreshQueue<K, V> {
  if (!queues.has(cache)) queues.set(cache, new RefreshQueue(localOf(cache)));
  return queues.get(cache) as RefreshQueue<K, V>;
}

/** One request to keep a key fresh. */
interface Claim {
  /** Asked before each reload. */
  stillWanted(): boolean;
}

/**
 * The keys that must stay fresh, in one delay queue under one timer.
 *
 * As a key's reload begins, the key is queued again for a retry, with a delay that doubles. Storing
 * an answer puts the real due time in its place. So a reload that fails, is shed or is not cached
 * needs no handling of its own.
 */
class RefreshQueue<K, V> implements Observer<K> {
  readonly #kept = new Map<K, { claims: Set<Claim>; retry: number }>();
  readonly #queue = new DeadlineQueue<K>();
  readonly #cache: LocalCache<K, V>;
  #wakeAt = Infinity;
  #cancelTimer: (() => void) | undefined;

  constructor(cache: LocalCache<K, V>) {
    cache.requireLoader('keepFresh');
    this.#cache = cache;
    observe(cache, this);
  }

  /** Keeps the key fresh until each of its claims has been withdrawn, by the returned function. */
  keep(key: K, claim: Claim): () => void {
    const claims = this.#kept.get(key)?.claims ?? new Set();
    if (claims.add(claim).size === 1) {
      this.#kept.set(key, { claims, retry: FIRST_RETRY });
      this.changed(key);
    }
    return () => {
      if (claims.delete(claim) && claims.size === 0) this.#forget(key);
    };
  }

  changed(key: K): void {
    const kept = this.#kept.get(key);
    if (!kept) return;
    kept.retry = FIRST_RETRY;
    this.#queue.set(key, this.#dueAt(key));
    this.#setTimer();
  }

  cleared(): void {
    for (const key of this.#kept.keys()) this.changed(key);
  }

  closed(): void {
    for (const [key, { claims }] of this.#kept) {
      claims.clear();
      this.#forget(key);
    }
  }

  /** When the key should be reloaded if it is to stay fresh. */
  #dueAt(key: K): number {
    const { store, settings } = this.#cache;
    const now = settings.clock.now();
    const refreshAt = store.peek(key)?.refreshAt ?? now;
    const left = store.values.ttl(key) ?? store.absences?.ttl(key) ?? 0;
    return refreshAt < Infinity ? refreshAt : now + left * store.refreshShare;
  }

  #forget(key: K): void {
    this.#kept.delete(key);
    this.#queue.delete(key);
    this.#setTimer();
  }

  #setTimer(): void {
    const clock = homeClock(this.#cache.settings);
    const { earliest } = this.#queue;
    if (earliest === this.#wakeAt) return;
    this.#cancelTimer?.();
    this.#wakeAt = earliest;
    if (earliest === Infinity) return;
    this.#cancelTimer = setWeakTimer(clock, this.#wake, Math.max(0, earliest - clock.now()));
  }

  readonly #wake = (): void => {
    const now = this.#cache.settings.clock.now();
    const due: K[] = [];
    while (this.#queue.earliest <= now) {
      const key = this.#queue.first;
      const kept = this.#kept.get(key)!;
      this.#queue.set(key, now + kept.retry);
      kept.retry = Math.min(2 * kept.retry, LONGEST_RETRY);
      if ([...kept.claims].some((claim) => claim.stillWanted())) due.push(key);
    }
    this.#wakeAt = Infinity;
    this.#setTimer();
    this.#cache.flights.refresh(due.filter((key) => this.#cache.mayExist(key)));
  };
}

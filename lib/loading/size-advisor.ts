import type { Cache } from '../cache/cache.js';
import type { Results } from '../cache/memoize-results.js';
import type { MemoizeControls } from '../cache/memoize.js';
import { Simulation, type SizeEstimate, type Subject } from '../cache/sizing/simulation.js';
import type { Watcher } from '../cache/watcher.js';
import { Inspectable, SUMMARY } from '../core/inspectable.js';
import { INTERNALS } from '../core/internals.js';
import { check } from '../core/options.js';
import type { AnyLoadingCache } from './loading-cache.js';
import type { LocalCache } from './local-cache.js';

/** A cache of any kind. One that is built on a `Cache` also answers some hits without it. */
interface Watchable<K> extends Subject<K> {
  readonly owner?: { watcher: Watcher<K> | undefined };
}

/**
 * Tells a running cache what hit ratio it would have at other sizes, by trying its own policy on a
 * sample of its keys. It keeps only hashes, and starts again when the cache is configured.
 */
export class SizeAdvisor<K = unknown, V = unknown> extends Inspectable {
  readonly #subject: Watchable<K>;
  readonly #simulation: Simulation<K>;

  /** Watches a `Cache`, a `LoadingCache` or a memoized function, which may have one advisor at a time. */
  constructor(
    cache: Cache<K, V> | AnyLoadingCache<K, V> | Pick<MemoizeControls<never>, 'stats' | 'clear'>,
  ) {
    super();
    this.#subject = subjectOf(cache);
    if (this.#subject.cache[INTERNALS].watcher)
      throw new TypeError('The cache has a SizeAdvisor already');
    this.#simulation = new Simulation(this.#subject);
    this.#watch(this.#simulation);
  }

  /** The hit ratios of the reads so far, at 0.25, 0.5, 1, 2 and 4 times the cache's bounds. */
  curve(): SizeEstimate[] {
    return this.#simulation.curve();
  }

  /** Counts reads from now on, such as after a warm-up. The simulated caches stay warm. */
  reset(): void {
    this.#simulation.reset();
  }

  /** Stops watching. */
  close(): void {
    if (this.#subject.cache[INTERNALS].watcher === this.#simulation) this.#watch(undefined);
  }

  /** The same as `close`. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  [SUMMARY](): object {
    return { curve: this.curve() };
  }

  #watch(watcher: Watcher<K> | undefined): void {
    const { cache, owner } = this.#subject;
    cache[INTERNALS].watch(watcher);
    if (owner) owner.watcher = watcher;
  }
}

function subjectOf<K>(given: object): Watchable<K> {
  const inside = Object(Object(given)[INTERNALS]) as
    LocalCache<K, unknown> | Results | { watch(): void };
  check('cache', given, [
    'a Cache, a LoadingCache or a memoized function',
    () => 'watch' in inside || 'flights' in inside || 'cache' in inside,
  ]);
  if ('watch' in inside) return { cache: given as Cache<K> };
  if ('cache' in inside)
    return { cache: inside.cache as Cache<K>, counts: inside.counts, owner: inside };
  const { store, counts, options } = inside;
  const unserved = store.grace - (options.staleWhileRevalidate ?? 0);
  return { cache: store.values as Cache<K>, counts, unserved, owner: store };
}

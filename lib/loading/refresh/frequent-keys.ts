import { KeyMap } from '../../core/key-map.js';

/**
 * Counts keys in bounded memory, by the method of Misra and Gries. When a new key finds every
 * counter taken, all counts drop by one and those at zero are freed. Each drop undoes an earlier
 * rise, so the work is O(1) a key on average. A count is never too high, and is too low by at most
 * the number of keys seen divided by the number of counters.
 */
export class FrequentKeys<K> {
  readonly #counts = new KeyMap<K, number>();
  readonly #counters: number;

  constructor(counters: number) {
    this.#counters = counters;
  }

  /** Counts one more of `key`, and returns its count. */
  add(key: K): number {
    const counts = this.#counts;
    const count = (counts.get(key) ?? 0) + 1;
    if (count > 1 || counts.values.length < this.#counters) {
      counts.set(key, count);
      return count;
    }
    counts.forEach((count, key) => (count > 1 ? counts.set(key, count - 1) : counts.delete(key)));
    return 0;
  }

  count(key: K): number {
    return this.#counts.get(key) ?? 0;
  }

  /** Up to `limit` keys that were counted at least `least` times, the most frequent first. */
  top(limit: number, least = 1): K[] {
    const counted: [K, number][] = [];
    this.#counts.forEach((count, key) => count >= least && counted.push([key, count]));
    return counted
      .reverse()
      .sort((a, b) => b[1] - a[1])
      .slice(0, limit)
      .map(([key]) => key);
  }
}

/** Enough counters to find the top `count` keys of skewed traffic. */
export function countersFor(count: number): number {
  return Math.max(50 * count, 10_000);
}

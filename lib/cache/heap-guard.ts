import type { Keyspace } from '../core/keyspace.js';
import { readHeap } from '../core/runtime-heap.js';

/** A heap that is this full just after a collection is in danger. */
const FULL_WHEN_CLEAN = 0.8;
/** So is one that is this full at any time: V8 collects before garbage takes half of what is free. */
const FULL = 0.9;
/** Objects of the most awkward size, a third of a page, still fill this much of it. */
const LEAST_PAGE_USE = 0.64;
/** The share of the heap that may fill between two readings. */
const STEP = 1 / 64;
const MOST_WRITES_UNCHECKED = 64;
/** Writes without `maxMemory` are so quick that readings would show, so a roomy heap gets fewer. */
const MOST_QUICK_WRITES_UNCHECKED = 512;
/** The share of its entries that a cache keeps when it first gives some back. */
const KEPT = 3 / 4;

/**
 * The backstop for values whose size can't be seen. It reads the heap as writes go by, more often
 * when they fill it fast, so it needs no timer. When the heap is nearly full, the cache gives back
 * some entries. They stay on the heap as garbage, so until the next collection it only stops growing.
 */
export class HeapGuard<K, V> {
  /** The writes until `check` is due. */
  countdown = 8;
  /** How many entries it has evicted. */
  evictions = 0;
  #interval = 8;
  #all = 0;
  #pages = 0;
  /** How much of a page objects fill before no more fit. */
  #pageUse = 1;
  /** The most that long-lived objects have taken. A fall from that shows a collection. */
  #peak = 0;
  /** How many entries could be evicted when the heap was last collected. */
  #survivors = 0;
  /** Once entries have been given back: how many may stay, until the next collection. */
  #ceiling = Infinity;
  #alarms = 0;

  check(keyspace: Keyspace<K, V>): void {
    const heap = readHeap();
    if (heap === undefined) return void (this.countdown = 2 ** 29);
    const { all, old, pages } = heap;
    const interval = this.#interval * Math.min(2, STEP / Math.abs(all - this.#all));
    const isQuick = keyspace.settings.maxMemory === Infinity && all < 0.5;
    const most = isQuick ? MOST_QUICK_WRITES_UNCHECKED : MOST_WRITES_UNCHECKED;
    this.countdown = this.#interval = Math.min(Math.ceil(interval), most);
    this.#all = all;
    const wasCollected = old < this.#peak - STEP;
    const count = keyspace.evictableCount;
    if (wasCollected) {
      this.#peak = this.#alarms = 0;
      this.#survivors = count;
      this.#ceiling = Infinity;
    }
    // The engine takes more pages when nothing fits in those that it has.
    if (pages > this.#pages && !wasCollected) this.#pageUse = Math.max(old / pages, LEAST_PAGE_USE);
    this.#pages = pages;
    this.#peak = Math.max(this.#peak, old);

    const taken = Math.min(pages, old / this.#pageUse);
    if (
      wasCollected ? old > FULL_WHEN_CLEAN || taken > FULL : old > FULL + 2 * STEP * this.#alarms
    ) {
      // If the heap goes on filling, what was given back may have been the small entries.
      this.#ceiling = Math.ceil(count * KEPT ** ++this.#alarms) || 1;
    } else if (taken + all - old > FULL && this.#ceiling === Infinity) {
      // This may be garbage, so no more is at stake than what has come in since the collection.
      this.#ceiling = Math.max(Math.ceil(count * KEPT), this.#survivors, 1);
    }
    const { evictions } = keyspace;
    while (keyspace.evictableCount > this.#ceiling) keyspace.remove(keyspace.victim(), 'evicted');
    this.evictions += keyspace.evictions - evictions;
  }
}

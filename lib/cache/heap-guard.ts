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
/** Readings are close enough for entries to turn this large without warning. */
const SUDDEN_BYTES = 2 ** 21;
/** The share of its entries that a cache gives back at a time. */
const GIVEN = 1 / 4;

/**
 * The backstop for values whose size can't be seen. It reads the heap as writes go by, more often
 * when they fill it fast, so it needs no timer.
 *
 * The policy's victims may all be small, so it does not ask for them. A heap in danger gets a random
 * share of the entries, which is about that share of their bytes. A heap that may only be full of
 * garbage gets one recent write back for each new one, until a collection settles the question.
 */
export class HeapGuard<K, V> {
  /** The writes until `check` is due. */
  countdown = 8;
  /** How many entries it has evicted. */
  evictions = 0;
  #interval = 8;
  #unread = 0;
  #all = 0;
  #pages = 0;
  /** How much of a page objects fill before no more fit. */
  #pageUse = 1;
  /** The most that long-lived objects have taken. A fall from that shows a collection. */
  #peak = 0;
  /** How often it has given a share back since the last collection. */
  #alarms = 0;
  /** How full the heap's pages are, garbage and all. */
  #level = 0;
  /** The keys written since the heap became nearly full, oldest first. */
  #recent: K[] = [];
  #oldest = 0;

  /** Comes before a write of `key`. */
  check(keyspace: Keyspace<K, V>, key: K): void {
    const { evictions } = keyspace;
    if (this.#unread <= 0) this.#read(keyspace, key);
    if (this.#level > FULL_WHEN_CLEAN) {
      const recent = this.#recent;
      if (this.#level > FULL && this.#oldest < recent.length)
        evict(keyspace, keyspace.find(recent[this.#oldest++], -Infinity), key);
      if (recent.push(key) > 2 * keyspace.size) this.#forget();
      this.countdown = 1;
    } else {
      this.#forget();
      this.countdown = this.#unread;
    }
    this.#unread -= this.countdown;
    this.evictions += keyspace.evictions - evictions;
  }

  #forget(): void {
    this.#recent.length = this.#oldest = 0;
  }

  #read(keyspace: Keyspace<K, V>, key: K): void {
    const heap = readHeap();
    if (heap === undefined) return void (this.#unread = 2 ** 29);
    const { limit, all, old, pages } = heap;
    const interval = this.#interval * Math.min(2, STEP / Math.abs(all - this.#all));
    const most = Math.max(16, ((FULL_WHEN_CLEAN - all) * limit) / SUDDEN_BYTES);
    this.#unread = this.#interval = Math.ceil(Math.min(interval, most));
    this.#all = all;
    const wasCollected = old < this.#peak - STEP;
    if (wasCollected) this.#peak = this.#alarms = 0;
    // The engine takes more pages when nothing fits in those that it has.
    else if (pages > this.#pages) this.#pageUse = Math.max(old / pages, LEAST_PAGE_USE);
    this.#pages = pages;
    this.#peak = Math.max(this.#peak, old);
    const taken = Math.min(pages, old / this.#pageUse);
    this.#level = taken + all - old;
    if (
      wasCollected ? old > FULL_WHEN_CLEAN || taken > FULL : old > FULL + 2 * STEP * this.#alarms
    ) {
      this.#alarms++;
      // A removal moves the last entry, which has then had its turn.
      for (let slot = keyspace.size; slot-- > 0;)
        if (keyspace.settings.random() < GIVEN) evict(keyspace, slot, key);
    }
  }
}

/** The key that is being written stays, since its value may be the one that it has. */
function evict<K, V>(keyspace: Keyspace<K, V>, slot: number, spared: K): void {
  if (slot >= 0 && keyspace.isEvictable(slot) && !Object.is(keyspace.keyAt(slot), spared))
    keyspace.remove(slot, 'evicted');
}

import type { Store } from '../../engine/store.js';

/** What a record takes beside its key and value. */
const RECORD_BYTES = 6;

/** A structure seldom takes more than this many times as much heap as journal. */
const HEAP_RATIO = 4;

/**
 * An estimate of the bytes that a compaction would write, which tells a journal that has grown with
 * its data from one that is mostly garbage. Each compaction corrects it. In between it follows the
 * heap: a record counts as far as the heap grew with it, and the two shrink in proportion.
 */
export class DataSize {
  bytes = 0;
  readonly #store: Store;
  #heap: number;
  #recorded = 0;

  constructor(store: Store, journalBytes: number) {
    const { keyspace } = store;
    this.#store = store;
    keyspace.weighsAtOnce = true;
    this.#heap = keyspace.memory;
    for (let slot = 0; slot < keyspace.size; slot++) {
      const value = keyspace.valueAt(slot);
      const bytes = typeof value === 'string' ? value.length : value.bytes / HEAP_RATIO;
      this.bytes += RECORD_BYTES + keyspace.keyAt(slot).length + bytes;
    }
    this.bytes = Math.min(this.bytes, journalBytes);
  }

  /** Takes note of a transaction, which has brought the count of data recorded to `recorded`. */
  follow(recorded: number): void {
    const heap = this.#store.keyspace.memory;
    if (heap < this.#heap) this.bytes *= heap / this.#heap;
    else this.bytes += Math.min(heap - this.#heap, recorded - this.#recorded);
    this.#heap = heap;
    this.#recorded = recorded;
  }

  /** Takes note that what was once `estimated` has turned out to be `measured`. */
  correct(estimated: number, measured: number): void {
    if (this.bytes < estimated) this.bytes *= measured / estimated;
    else this.bytes += measured - estimated;
  }
}

import { OBJECT_BYTES, POINTER_BYTES } from '../../encoding/heap.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import type { BloomFilter } from './bloom-filter.js';

const TRAITS: TypeTraits = { eventClass: 'd', vanishesWhenEmpty: false };

/** An item that has been added. */
export type BloomChange = [name: 'add', item: string];

/** A Bloom filter as the value of a key. */
export class StoredBloomFilter {
  declare trail?: Trail<BloomChange>;
  /** Called before the last layer may change. */
  declare willChange?: () => void;
  /** Change it through `add`. */
  readonly filter: BloomFilter;

  constructor(filter: BloomFilter) {
    this.filter = filter;
  }

  /** The name that TYPE reports. */
  get type(): 'MBbloom--' {
    return 'MBbloom--';
  }

  get traits(): TypeTraits {
    return TRAITS;
  }

  /** The number of items added. */
  get size(): number {
    return this.filter.size;
  }

  /** An estimate of the heap that the filter holds. */
  get bytes(): number {
    return OBJECT_BYTES + POINTER_BYTES + this.filter.bytes;
  }

  /** Adds an item, and tells whether it is new. It throws a `RangeError` if the filter is full. */
  add(item: string): boolean {
    this.willChange?.();
    if (!this.filter.add(item)) return false;
    this.trail?.add(['add', item]);
    return true;
  }

  /** An independent copy. */
  clone(): StoredBloomFilter {
    return new StoredBloomFilter(this.filter.clone());
  }
}

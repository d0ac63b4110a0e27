import { ARRAY_BYTES, MAP_BYTES, OBJECT_BYTES, POINTER_BYTES } from '../../../encoding/heap.js';

/** A place in a `Map`'s table: a key, a value, a link and half a bucket. */
const TABLE_PLACE_BYTES = 3.5 * POINTER_BYTES;

/** An array that grows by pushing has a dozen cells to spare, and a quarter more, on average. */
export function pushedArrayBytes(length: number): number {
  return ARRAY_BYTES + (12 + 1.25 * length) * POINTER_BYTES;
}

/**
 * Strings in dense slots, like a `KeyIndex`. It is cheaper to make and to grow, and it remembers
 * the order in which the keys came, but it is only for a few hundred.
 */
export class OrderedIndex {
  /** The most keys that the array has held, and so still has room for. */
  capacity = 0;

  #slots = new Map<string, number>();
  #keys: string[] = [];

  // A map's table has one to four places for each key, which is too wide a range to guess at, so
  // these follow V8's rules. A deleted key's place stays taken until the table fills up; it is then
  // rebuilt, at twice the size if over half was live. It halves when under a quarter is live.
  #places = 4;
  #taken = 0;

  get size(): number {
    return this.#keys.length;
  }

  /** The heap bytes of the index, without the keys themselves. */
  get bytes(): number {
    const mapBytes = MAP_BYTES + this.#places * TABLE_PLACE_BYTES;
    return OBJECT_BYTES + 5 * POINTER_BYTES + mapBytes + pushedArrayBytes(this.capacity);
  }

  keyAt(slot: number): string {
    return this.#keys[slot];
  }

  /** The slot of `key`, or -1. */
  find(key: string): number {
    return this.#slots.get(key) ?? -1;
  }

  /** The keys, oldest first. */
  keys(): string[] {
    return [...this.#slots.keys()];
  }

  /** The slots of `keys`. */
  slots(): number[] {
    return [...this.#slots.values()];
  }

  clone(): OrderedIndex {
    const copy = new OrderedIndex();
    copy.#slots = new Map(this.#slots);
    copy.#keys = this.#keys.slice();
    copy.capacity = copy.#taken = this.size;
    while (copy.#places < this.size) copy.#places *= 2;
    return copy;
  }

  /** Puts an absent key in a new last slot, and returns that slot. */
  push(key: string): number {
    const slot = this.#keys.push(key) - 1;
    this.#slots.set(key, slot);
    this.capacity = Math.max(this.capacity, slot + 1);
    if (this.#taken++ === this.#places) {
      if (slot > this.#places / 2) this.#places *= 2;
      this.#taken = this.size;
    }
    return slot;
  }

  /** Removes the key in `slot`, and moves the last key into its place. */
  remove(slot: number): void {
    this.#slots.delete(this.#keys[slot]);
    const last = this.#keys.pop()!;
    if (slot < this.size) {
      this.#slots.set(last, slot);
      this.#keys[slot] = last;
    }
    if (this.size < this.#places / 4 && this.#places > 4) {
      this.#places /= 2;
      this.#taken = this.size;
    }
    if (this.size < this.capacity / 2) {
      this.#keys = this.#keys.slice();
      this.capacity = this.size;
    }
  }
}

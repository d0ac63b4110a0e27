import { type SmallMap, withRoom } from './small-map.js';

/**
 * Keys by deadline: a binary min-heap with an index, so that the earliest is known in O(1) and any
 * key can be moved or removed in O(log n).
 */
export class DeadlineQueue<Key> {
  #positions: SmallMap<Key, number> = new Map();
  readonly #keys: Key[] = [];
  readonly #deadlines: number[] = [];

  get size(): number {
    return this.#keys.length;
  }

  /** The earliest deadline, or `Infinity` if there is none. */
  get earliest(): number {
    return this.size > 0 ? this.#deadlines[0] : Infinity;
  }

  /** The key with the earliest deadline. The queue must not be empty. */
  get first(): Key {
    return this.#keys[0];
  }

  /** The deadline of `key`, or `Infinity` if it has none. */
  get(key: Key): number {
    const position = this.#positions.get(key);
    return position === undefined ? Infinity : this.#deadlines[position];
  }

  set(key: Key, deadline: number): void {
    this.#positions = withRoom(this.#positions);
    this.#settle(this.#positions.get(key) ?? this.size, key, deadline);
  }

  /** Removes `key`, and tells whether it was there. */
  delete(key: Key): boolean {
    const position = this.#positions.get(key);
    if (position === undefined) return false;
    this.#positions.delete(key);
    const last = this.size - 1;
    const lastKey = this.#keys[last];
    const lastDeadline = this.#deadlines[last];
    // Unlike `pop`, this gives spare capacity back.
    this.#keys.length = this.#deadlines.length = last;
    if (position < last) this.#settle(position, lastKey, lastDeadline);
    return true;
  }

  /** Calls `visit` for each key, in no particular order. */
  forEach(visit: (key: Key, deadline: number) => void): void {
    this.#keys.forEach((key, position) => visit(key, this.#deadlines[position]));
  }

  /** Moves the gap at `position` up or down to where `deadline` belongs, and fills it. */
  #settle(position: number, key: Key, deadline: number): void {
    const deadlines = this.#deadlines;
    while (position > 0) {
      const parent = (position - 1) >> 1;
      if (deadlines[parent] <= deadline) break;
      this.#place(position, this.#keys[parent], deadlines[parent]);
      position = parent;
    }
    for (let child = 2 * position + 1; child < this.size; child = 2 * position + 1) {
      if (child + 1 < this.size && deadlines[child + 1] < deadlines[child]) child++;
      if (deadlines[child] >= deadline) break;
      this.#place(position, this.#keys[child], deadlines[child]);
      position = child;
    }
    this.#place(position, key, deadline);
  }

  #place(position: number, key: Key, deadline: number): void {
    this.#positions.set(key, position);
    this.#keys[position] = key;
    this.#deadlines[position] = deadline;
  }
}

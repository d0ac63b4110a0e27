import { LONGEST_ENGINE_KEY } from '../../../core/keys/key-folder.js';
import { KeyIndex } from '../../../core/keys/key-index.js';
import { OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../../encoding/heap.js';
import { OrderedIndex, pushedArrayBytes } from './ordered-index.js';

/**
 * By default, Redis keeps no order past this many rows. The bound also contains a `Map`'s worst case: V8 hashes
 * short integers by their value and very long text by its length, so either can collide at will.
 */
const MOST_ORDERED_ROWS = 512;

const EMPTY_BYTES = OBJECT_BYTES + 4 * POINTER_BYTES;

/**
 * Any number of rows of member and value, with O(1) access by member and by position. Positions
 * stay dense: a removal moves the last row into the gap.
 */
export class IndexedRows {
  #index: OrderedIndex | KeyIndex<string> = new OrderedIndex();
  /** Absent while every value is empty, as in a set. */
  #values: string[] | undefined;
  #textBytes = 0;

  /** Rows of `members`, which may repeat, and of their `values`. */
  static from(members: string[], values: string[] | undefined, mostCompact: number): IndexedRows {
    const rows = new IndexedRows();
    if (members.length > Math.max(mostCompact, MOST_ORDERED_ROWS))
      rows.#index = rows.#toKeyIndex(members.length);
    for (let i = 0; i < members.length; i++)
      rows.put(members[i], values ? values[i] : '', mostCompact);
    return rows;
  }

  get size(): number {
    return this.#index.size;
  }

  get bytes(): number {
    const valueBytes = this.#values ? pushedArrayBytes(this.#index.capacity) : 0;
    return EMPTY_BYTES + this.#index.bytes + valueBytes + this.#textBytes;
  }

  /** The position of `member`, or -1. */
  find(member: string): number {
    return this.#index.find(member);
  }

  memberAt(position: number): string {
    return this.#index.keyAt(position);
  }

  valueAt(position: number): string {
    return this.#values ? this.#values[position] : '';
  }

  /** Every member: in the order in which they were added, unless very many or very long. */
  members(): string[] {
    const index = this.#index;
    if (index instanceof OrderedIndex) return index.keys();
    const members: string[] = [];
    while (members.length < index.size) members.push(index.keyAt(members.length));
    return members;
  }

  /** Every value, in the order of `members`. */
  values(): string[] {
    const index = this.#index;
    if (index instanceof OrderedIndex) return index.slots().map((slot) => this.valueAt(slot));
    return this.#values?.slice() ?? new Array<string>(index.size).fill('');
  }

  /** Gives `member` a value, and tells whether it is new. Up to `mostCompact` rows stay in order. */
  put(member: string, value: string, mostCompact: number): boolean {
    const found = this.find(member);
    const position = found < 0 ? this.#append(member, mostCompact) : found;
    if (this.#values || value !== '') {
      this.#values ??= new Array<string>(this.size).fill('');
      this.#textBytes += stringBytes(value) - stringBytes(this.#values[position]);
      this.#values[position] = value;
    }
    return found < 0;
  }

  removeAt(position: number): void {
    const index = this.#index;
    const { capacity } = index;
    this.#textBytes -= stringBytes(this.memberAt(position)) + stringBytes(this.valueAt(position));
    index.remove(position);
    if (this.#values) {
      const last = this.#values.pop()!;
      if (position < index.size) this.#values[position] = last;
      if (index.capacity < capacity) this.#values = this.#values.slice();
    }
  }

  /** A copy that shares nothing that can change. */
  clone(): IndexedRows {
    const copy = new IndexedRows();
    copy.#index = this.#index instanceof OrderedIndex ? this.#index.clone() : this.#toKeyIndex();
    copy.#values = this.#values?.slice();
    copy.#textBytes = this.#textBytes;
    return copy;
  }

  #append(member: string, mostCompact: number): number {
    const outgrown =
      this.size >= Math.max(mostCompact, MOST_ORDERED_ROWS) || member.length > LONGEST_ENGINE_KEY;
    if (outgrown && this.#index instanceof OrderedIndex) this.#index = this.#toKeyIndex();
    this.#values?.push('');
    this.#textBytes += stringBytes(member);
    return this.#index.push(member);
  }

  /** Positions stay as they are, so a scan in progress is not disturbed. */
  #toKeyIndex(capacity = this.size): KeyIndex<string> {
    const index = new KeyIndex<string>();
    index.reserve(capacity);
    while (index.size < this.size) index.push(this.memberAt(index.size));
    return index;
  }
}

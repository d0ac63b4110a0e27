import { LONGEST_ENGINE_KEY } from '../core/key-folder.js';
import { KeyIndex } from '../core/key-index.js';
import { OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../encoding/heap.js';
import { OrderedIndex, pushedArrayBytes } from './ordered-index.js';

/** Beyond this a `KeyIndex` is the faster and the smaller. Redis keeps no order past 512 rows. */
const MOST_ORDERED_ROWS = 16_384;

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
    return this.#column((position) => this.memberAt(position));
  }

  /** Every value, in the order of `members`. */
  values(): string[] {
    return this.#column((position) => this.valueAt(position));
  }

  /** Gives `member` a value, and tells whether the member is new. */
  put(member: string, value: string): boolean {
    const found = this.find(member);
    const position = found < 0 ? this.#append(member) : found;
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

  #append(member: string): number {
    const outgrown = this.size === MOST_ORDERED_ROWS || member.length > LONGEST_ENGINE_KEY;
    if (outgrown && this.#index instanceof OrderedIndex) this.#index = this.#toKeyIndex();
    this.#values?.push('');
    this.#textBytes += stringBytes(member);
    return this.#index.push(member);
  }

  #column(read: (position: number) => string): string[] {
    const index = this.#index;
    const column: string[] = [];
    if (index instanceof OrderedIndex) {
      for (const position of index.slots()) column.push(read(position));
    } else {
      while (column.length < index.size) column.push(read(column.length));
    }
    return column;
  }

  /** Positions stay as they are, so a scan in progress is not disturbed. */
  #toKeyIndex(): KeyIndex<string> {
    const index = new KeyIndex<string>();
    index.reserve(this.size);
    while (index.size < this.size) index.push(this.memberAt(index.size));
    return index;
  }
}

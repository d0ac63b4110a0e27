import Denque from 'denque';
import { ARRAY_BYTES, OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../encoding/heap.js';
import type { EncodingLimits } from '../../engine/encodings.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import { listFitsListpack } from '../shared/listpack.js';
import { flatten, nextCell, readCell, toCell } from '../shared/table/packed-rows.js';

const TRAITS: TypeTraits = { eventClass: 'l', vanishesWhenEmpty: true };

/** One end of a list. The left end is the head, at index 0. */
export type ListEnd = 'left' | 'right';

/** A change that is about to be made. */
export type ListChange =
  | [name: 'push', end: ListEnd, element: string]
  | [name: 'pop', end: ListEnd]
  | [name: 'set' | 'insert', index: number, element: string]
  | [name: 'remove', element: string, from: ListEnd, limit: number]
  | [name: 'trim', start: number, end: number];

/**
 * A denque has no indexed setter and doesn't tell its capacity, so the list reaches its ring buffer
 * through these fields. The list's specs fail if a release of denque changes them.
 */
interface Ring extends Denque<string> {
  readonly _list: string[];
  readonly _head: number;
  readonly _capacityMask: number;
}

const LIST_BYTES = OBJECT_BYTES + 4 * POINTER_BYTES;

/** The head of the sum of strings, which outlives flattening. */
const SUM_BYTES = 4 * POINTER_BYTES;

/** A denque with its five fields, and its ring buffer. */
const RING_BYTES = OBJECT_BYTES + 5 * POINTER_BYTES + ARRAY_BYTES;

/** A ring buffer of this capacity is not worth shrinking. */
const SMALL_CAPACITY = 16;

// A push copies the packed elements, so these are low. The second also bounds a cell.
const MOST_PACKED_ELEMENTS = 8;
const LONGEST_PACKED_LIST = 256;

/** Lists that were loaded from several nodes, and the size at which each may be down to one. */
const splitLists = new WeakMap<List, number>();

/**
 * A Redis list. Indexes run from 0 to `size - 1`: callers resolve negative ones.
 *
 * A short list that has only been pushed to is one string of packed cells, in half the memory. Once
 * it outgrows that or is edited in any other way, as a queue soon is, it becomes a denque.
 */
export class List {
  declare trail?: Trail<ListChange>;
  #elements: string | Ring = '';
  #size = 0;
  /** The strings in the denque. */
  #textBytes = 0;

  static from(elements: Iterable<string>): List {
    const list = new List();
    for (const element of elements) list.push('right', element);
    return list;
  }

  /** The list of stored nodes, which Redis does not join however small they are. */
  static fromNodes(nodes: string[][]): List {
    const list = new List();
    let longest = 0;
    for (const node of nodes) {
      for (const element of node) list.push('right', element);
      longest = Math.max(longest, node.length);
    }
    if (longest < list.size) splitLists.set(list, longest);
    return list;
  }

  /** How Redis would store it. Unlike other collections, a list has no field for that. */
  encodingUnder({ listSize }: EncodingLimits): string {
    const isSplit = this.size > (splitLists.get(this) ?? Infinity);
    return !isSplit && listFitsListpack(this, listSize) ? 'listpack' : 'quicklist';
  }

  get type(): 'list' {
    return 'list';
  }

  get traits(): TypeTraits {
    return TRAITS;
  }

  /** The number of elements. */
  get size(): number {
    return this.#size;
  }

  /** An estimate of the heap that the list holds. */
  get bytes(): number {
    const elements = this.#elements;
    if (typeof elements === 'string') return LIST_BYTES + SUM_BYTES + stringBytes(elements);
    return LIST_BYTES + RING_BYTES + elements._list.length * POINTER_BYTES + this.#textBytes;
  }

  at(index: number): string {
    const elements = this.#elements;
    if (typeof elements !== 'string') return elements.peekAt(index)!;
    let offset = 0;
    while (index-- > 0) offset = nextCell(elements, offset);
    return readCell(elements, offset);
  }

  set(index: number, element: string): void {
    this.trail?.add(['set', index, element]);
    this.#unpack();
    this.#textBytes += stringBytes(element) - stringBytes(this.at(index));
    this.#write(index, element);
  }

  push(end: ListEnd, element: string): void {
    this.trail?.add(['push', end, element]);
    this.#push(end, element);
  }

  /** Removes and returns the element at one end. The list must not be empty. */
  pop(end: ListEnd): string {
    this.trail?.add(['pop', end]);
    return this.#pop(end);
  }

  /** Puts `element` at `index`, moving aside whichever side of the list is shorter. */
  insert(index: number, element: string): void {
    this.trail?.add(['insert', index, element]);
    const size = this.size;
    if (index < size / 2) {
      this.#push('left', element);
      for (let i = 0; i < index; i++) this.#write(i, this.at(i + 1));
    } else {
      this.#push('right', element);
      for (let i = size; i > index; i--) this.#write(i, this.at(i - 1));
    }
    this.#write(index, element);
  }

  /** The indexes of up to `limit` copies of `element` among the `reach` elements nearest `from`. */
  find(element: string, from: ListEnd, limit: number, reach = Infinity): number[] {
    const indexes: number[] = [];
    const size = this.size;
    const steps = Math.min(size, reach);
    for (let step = 0; step < steps && indexes.length < limit; step++) {
      const index = from === 'left' ? step : size - 1 - step;
      if (this.at(index) === element) indexes.push(index);
    }
    return indexes;
  }

  /**
   * Removes up to `limit` copies of `element`, nearest `from` first, and counts them. The gaps are
   * closed from that end too, so removing near the end of a long list is cheap.
   */
  remove(element: string, from: ListEnd, limit: number): number {
    const indexes = this.find(element, from, limit);
    if (indexes.length === 0) return 0;
    this.trail?.add(['remove', element, from, limit]);
    const outwards = from === 'left' ? -1 : 1;
    const size = this.size;
    let gap = indexes[indexes.length - 1];
    for (let index = gap; index >= 0 && index < size; index += outwards) {
      if (this.at(index) === element) continue;
      this.#write(gap, this.at(index));
      gap += outwards;
    }
    for (let left = indexes.length; left > 0; left--) this.#take(from);
    this.#textBytes -= indexes.length * stringBytes(element);
    return indexes.length;
  }

  /** Keeps only the elements from `start` up to but excluding `end`. */
  trim(start: number, end: number): void {
    if (start > 0 || end < this.size) this.trail?.add(['trim', start, end]);
    while (this.size > end) this.#pop('right');
    while (start-- > 0) this.#pop('left');
  }

  /** The elements from `start` up to but excluding `end`. */
  slice(start: number, end: number): string[] {
    const elements: string[] = [];
    for (let index = start; index < end; index++) elements.push(this.at(index));
    return elements;
  }

  toArray(): string[] {
    const elements = this.#elements;
    return typeof elements === 'string' ? this.slice(0, this.#size) : elements.toArray();
  }

  clone(): List {
    const list = new List();
    const elements = this.#elements;
    list.#elements = typeof elements === 'string' ? elements : toRing(elements.toArray());
    list.#size = this.#size;
    list.#textBytes = this.#textBytes;
    if (splitLists.has(this)) splitLists.set(list, splitLists.get(this)!);
    return list;
  }

  *[Symbol.iterator](): Iterator<string> {
    for (let index = 0; index < this.size; index++) yield this.at(index);
  }

  #push(end: ListEnd, element: string): void {
    const packed = this.#elements;
    if (
      typeof packed === 'string' &&
      this.#size < MOST_PACKED_ELEMENTS &&
      packed.length + element.length < LONGEST_PACKED_LIST
    ) {
      this.#elements = flatten(
        end === 'left' ? toCell(element) + packed : packed + toCell(element),
      );
      this.#size++;
      return;
    }
    const ring = this.#unpack();
    const capacity = ring._list.length;
    this.#size = end === 'left' ? ring.unshift(element) : ring.push(element);
    this.#textBytes += stringBytes(element);
    // The engine pads a small array that is lengthened in place to several times its size.
    if (this.#size === capacity && capacity <= SMALL_CAPACITY) this.#refit();
  }

  #pop(end: ListEnd): string {
    const packed = this.#elements;
    // A queue whose consumer keeps up holds one element at a time, and is not worth unpacking.
    if (typeof packed === 'string' && this.#size === 1) {
      this.#elements = '';
      this.#size = 0;
      return readCell(packed, 0);
    }
    const element = this.#take(end);
    this.#textBytes -= stringBytes(element);
    return element;
  }

  #unpack(): Ring {
    if (typeof this.#elements === 'string') {
      for (const element of this.#refit()) this.#textBytes += stringBytes(element);
    }
    return this.#elements as Ring;
  }

  #write(index: number, element: string): void {
    const ring = this.#unpack();
    ring._list[(ring._head + index) & ring._capacityMask] = element;
  }

  #take(end: ListEnd): string {
    const ring = this.#unpack();
    const element = end === 'left' ? ring.shift()! : ring.pop()!;
    this.#size--;
    // A denque keeps its capacity after a drain.
    const capacity = ring._list.length;
    if (capacity > SMALL_CAPACITY && this.#size < capacity / 4) this.#refit();
    return element;
  }

  /** Moves the elements to a denque that just holds them, and returns them. */
  #refit(): string[] {
    const elements = this.toArray();
    this.#elements = toRing(elements);
    return elements;
  }
}

function toRing(elements: string[]): Ring {
  return new Denque(elements) as Ring;
}

import {
  type JournalCodec,
  type ShapesOf,
  type StepsFor,
} from '../../persistence/journal/codec.js';
import { count, demand, number, text } from '../../persistence/journal/shapes.js';
import { List, type ListChange, type ListEnd } from './list.js';

const steps = {
  push: (list: List, end: ListEnd, element: string) => list.push(end, element),
  pop(list: List, end: ListEnd): void {
    demand(list.size > 0);
    list.pop(end);
  },
  set(list: List, index: number, element: string): void {
    demand(index < list.size);
    list.set(index, element);
  },
  insert(list: List, index: number, element: string): void {
    demand(index <= list.size);
    list.insert(index, element);
  },
  remove: (list: List, element: string, from: ListEnd, limit: number) =>
    list.remove(element, from, limit),
  trim(list: List, start: number, end: number): void {
    demand(start <= Math.min(end, list.size));
    list.trim(start, end);
  },
} satisfies StepsFor<List, ListChange>;

const listEnd = (item: unknown): item is ListEnd => item === 'left' || item === 'right';

const shapes: ShapesOf<typeof steps> = {
  push: [listEnd, text],
  pop: [listEnd],
  set: [count, text],
  insert: [count, text],
  remove: [text, listEnd, number],
  trim: [count, count],
};

/**
 * A list as it was when a copy began. A change disturbs only the elements between it and one end,
 * so those are set aside first, and the rest are read from the live list at an offset.
 */
class Original {
  readonly #list: List;
  readonly #size: number;
  /** The elements that were set aside, by their first index. */
  readonly #kept: string[] = [];
  #next = 0;
  /** How far the undisturbed elements have moved to the right. */
  #shift = 0;

  constructor(list: List) {
    this.#list = list;
    this.#size = list.size;
  }

  /** The next element, if there is one. */
  take(): string | undefined {
    const index = this.#next++;
    return index < this.#size
      ? (this.#kept[index] ?? this.#list.at(index + this.#shift))
      : undefined;
  }

  /** Sets aside what `change` is about to disturb. */
  prepareFor(change: ListChange): void {
    const { size } = this.#list;
    switch (change[0]) {
      case 'push':
        return this.#disturb(change[1], 0, 1);
      case 'pop':
        return this.#disturb(change[1], 1, -1);
      case 'set':
        return this.#keep(change[1], change[1] + 1);
      case 'insert': {
        const [, index] = change;
        if (index < size / 2) return this.#disturb('left', index, 1);
        return this.#disturb('right', size - index, 1);
      }
      case 'remove': {
        const [, element, from, limit] = change;
        const found = this.#list.find(element, from, limit);
        const furthest = found.at(-1)!;
        return this.#disturb(from, from === 'left' ? furthest + 1 : size - furthest, -found.length);
      }
      case 'trim':
        this.#keep(change[2], size);
        return this.#disturb('left', change[1], -change[1]);
      default:
        return change satisfies never;
    }
  }

  /** Sets aside what is now at the indexes from `start` up to but excluding `end`. */
  #keep(start: number, end: number): void {
    const stop = Math.min(end - this.#shift, this.#size);
    for (let index = Math.max(start - this.#shift, this.#next); index < stop; index++) {
      this.#kept[index] ??= this.#list.at(index + this.#shift);
    }
  }

  /** Prepares for a change to `count` elements at one end, which adds `growth` to the size. */
  #disturb(end: ListEnd, count: number, growth: number): void {
    const start = end === 'left' ? 0 : this.#list.size - count;
    this.#keep(start, start + count);
    if (end === 'left') this.#shift += growth;
  }
}

export const listJournal: JournalCodec<List> = {
  create: () => new List(),
  steps,
  shapes,
  *copy(list) {
    const original = new Original(list);
    const { trail } = list;
    list.trail = {
      add(change) {
        original.prepareFor(change);
        trail?.add(change);
      },
    };
    try {
      for (let element; (element = original.take()) !== undefined;)
        yield ['push', 'right', element];
    } finally {
      list.trail = trail;
    }
  },
};

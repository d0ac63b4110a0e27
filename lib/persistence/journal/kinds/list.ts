import { List, type ListEnd } from '../../../structures/list.js';
import { count, demand, number, text } from '../shapes.js';
import { adopt, type Kind, type ShapesOf, type StepOf, type Trail } from './kind.js';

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
};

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

  /** Sets aside what is now at the indexes from `start` up to but excluding `end`. */
  keep(start: number, end: number): void {
    const stop = Math.min(end - this.#shift, this.#size);
    for (let index = Math.max(start - this.#shift, this.#next); index < stop; index++) {
      this.#kept[index] ??= this.#list.at(index + this.#shift);
    }
  }

  /** Prepares for a change to `count` elements at one end, which adds `growth` to the size. */
  disturb(end: ListEnd, count: number, growth: number): void {
    const start = end === 'left' ? 0 : this.#list.size - count;
    this.keep(start, start + count);
    if (end === 'left') this.#shift += growth;
  }
}

class RecordedList extends List {
  declare trail: Trail<StepOf<typeof steps>>;
  declare original: Original | undefined;
  /** Whether a change is under way, which accounts for the pushes and pops that it makes. */
  declare isBusy: boolean;

  override push(end: ListEnd, element: string): void {
    if (!this.isBusy) {
      this.original?.disturb(end, 0, 1);
      this.trail.add(['push', end, element]);
    }
    super.push(end, element);
  }

  override pop(end: ListEnd): string {
    if (!this.isBusy) {
      this.original?.disturb(end, 1, -1);
      this.trail.add(['pop', end]);
    }
    return super.pop(end);
  }

  override set(index: number, element: string): void {
    this.original?.keep(index, index + 1);
    this.trail.add(['set', index, element]);
    super.set(index, element);
  }

  override insert(index: number, element: string): void {
    if (index < this.size / 2) this.original?.disturb('left', index, 1);
    else this.original?.disturb('right', this.size - index, 1);
    this.resize(['insert', index, element], () => super.insert(index, element));
  }

  override remove(element: string, from: ListEnd, limit: number): number {
    const found = this.original ? this.find(element, from, limit) : [];
    const furthest = found.at(-1);
    if (furthest !== undefined) {
      const reach = from === 'left' ? furthest + 1 : this.size - furthest;
      this.original!.disturb(from, reach, -found.length);
    }
    return this.resize(['remove', element, from, limit], () => super.remove(element, from, limit));
  }

  override trim(start: number, end: number): void {
    this.original?.keep(end, this.size);
    this.original?.disturb('left', start, -start);
    this.resize(['trim', start, end], () => super.trim(start, end));
  }

  /** Records what `apply` does as the one `step`, if it adds or removes anything. */
  resize<Result>(step: StepOf<typeof steps>, apply: () => Result): Result {
    const { size } = this;
    this.isBusy = true;
    const result = apply();
    this.isBusy = false;
    if (this.size !== size) this.trail.add(step);
    return result;
  }
}

export const listKind: Kind<List> = {
  create: () => new List(),
  steps,
  shapes,
  track: (list, trail) => adopt(list, RecordedList, { trail, original: undefined, isBusy: false }),
  *copy(list: RecordedList) {
    const original = (list.original = new Original(list));
    try {
      for (let element; (element = original.take()) !== undefined;)
        yield ['push', 'right', element];
    } finally {
      list.original = undefined;
    }
  },
};

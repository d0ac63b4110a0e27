/** A block splits on reaching this many entries. */
const FULL = 256;

/** A block with fewer entries looks to join the next. */
const SPARSE = FULL / 4;

/** An entry's key and item, in blocks that have room to grow. */
export const ENTRY_BYTES = 26;

interface Block<Key, Item> {
  readonly keys: Key[];
  readonly items: Item[];
}

/** The place of an entry, or the end of a block. */
export type Place = readonly [block: number, offset: number];

/**
 * Items in the order of their keys, as a list of sorted blocks. A range is a few slices, and unlike
 * a sorted set, an item can be there under several keys.
 */
export class OrderedList<Key extends number | string, Item> {
  size = 0;
  readonly #blocks: Block<Key, Item>[] = [{ keys: [], items: [] }];
  readonly #tieOf: (item: Item) => number;

  /** `tieOf` orders items that have one key. */
  constructor(tieOf: (item: Item) => number) {
    this.#tieOf = tieOf;
  }

  insert(key: Key, item: Item): void {
    const [at, offset] = this.seek(key, this.#tieOf(item));
    const { keys, items } = this.#blocks[at];
    keys.splice(offset, 0, key);
    items.splice(offset, 0, item);
    this.size++;
    if (keys.length < FULL) return;
    const half = FULL / 2;
    this.#blocks.splice(
      at,
      1,
      { keys: keys.slice(0, half), items: items.slice(0, half) },
      { keys: keys.slice(half), items: items.slice(half) },
    );
  }

  /** Removes an entry, which must be there. */
  remove(key: Key, item: Item): void {
    const blocks = this.#blocks;
    const [at, offset] = this.seek(key, this.#tieOf(item));
    const { keys, items } = blocks[at];
    keys.splice(offset, 1);
    items.splice(offset, 1);
    this.size--;
    if (keys.length >= SPARSE || blocks.length === 1) return;
    const first = Math.min(at, blocks.length - 2);
    const [a, b] = [blocks[first], blocks[first + 1]];
    if (a.keys.length + b.keys.length >= FULL) return;
    blocks.splice(first, 2, { keys: a.keys.concat(b.keys), items: a.items.concat(b.items) });
  }

  /** The first place that is not before `key` and `tie`. */
  seek(key: Key, tie: number): Place {
    const blocks = this.#blocks;
    let at = 0;
    for (let end = blocks.length - 1; at < end;) {
      const middle = (at + end) >> 1;
      if (this.#isBefore(blocks[middle], blocks[middle].keys.length - 1, key, tie)) at = middle + 1;
      else end = middle;
    }
    let offset = 0;
    for (let end = blocks[at].keys.length; offset < end;) {
      const middle = (offset + end) >> 1;
      if (this.#isBefore(blocks[at], middle, key, tie)) offset = middle + 1;
      else end = middle;
    }
    return [at, offset];
  }

  /** About how many entries lie between two places. */
  estimate([first, start]: Place, [last, end]: Place): number {
    return Math.max(((last - first) * this.size) / this.#blocks.length + end - start, 0);
  }

  /** The items between two places, in pieces. */
  slices([first, start]: Place, [last, end]: Place): Item[][] {
    const slices: Item[][] = [];
    for (let at = first; at <= last; at++) {
      slices.push(this.#blocks[at].items.slice(at === first ? start : 0, at === last ? end : FULL));
    }
    return slices;
  }

  #isBefore({ keys, items }: Block<Key, Item>, offset: number, key: Key, tie: number): boolean {
    return keys[offset] < key || (keys[offset] === key && this.#tieOf(items[offset]) < tie);
  }
}

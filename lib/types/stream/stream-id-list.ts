import { countBefore, floorPosition, precedes, sameId, type StreamId } from './stream-id.js';

const CHUNK_SIZE = 128;

/** Some consecutive items. None has an ID below the chunk's own, unless it is the first chunk. */
interface Chunk<Item> extends StreamId {
  items: Item[];
}

/**
 * Items in order of their distinct IDs. They are kept in short arrays, none of them empty, so that
 * an insertion or removal anywhere moves few of them.
 */
export class IdList<Item extends StreamId> {
  size = 0;
  #chunks: Chunk<Item>[] = [];

  /** The item with the lowest ID. */
  get first(): Item | undefined {
    return this.size === 0 ? undefined : this.#chunks[0].items[0];
  }

  /** The item with the highest ID. */
  get last(): Item | undefined {
    if (this.size === 0) return undefined;
    const { items } = this.#chunks[this.#chunks.length - 1];
    return items[items.length - 1];
  }

  /** The last item whose ID is not after `id`, or else the first item of all. */
  floor(id: StreamId): Item | undefined {
    if (this.size === 0) return undefined;
    const position = floorPosition(this.#chunks, id);
    const { items } = this.#chunks[position];
    const item = items[floorPosition(items, id)];
    // The item that gave a chunk its ID may have gone since.
    return position > 0 && precedes(id, item) ? this.#chunks[position - 1].items.at(-1) : item;
  }

  /** The item with `id`. */
  get(id: StreamId): Item | undefined {
    const item = this.floor(id);
    return item && sameId(item, id) ? item : undefined;
  }

  /** Adds an item whose ID is not in the list. */
  add(item: Item): void {
    const chunks = this.#chunks;
    if (this.size++ === 0) {
      this.#chunks = [chunkOf([item])];
      return;
    }
    const position = floorPosition(chunks, item);
    const chunk = chunks[position];
    const { items } = chunk;
    const isLast = precedes(items[items.length - 1], item);
    if (isLast) items.push(item);
    else items.splice(countBefore(items, item), 0, item);
    if (items.length > CHUNK_SIZE) {
      // Items mostly come in order, and then nothing more will be added to the lower chunk.
      const cut = isLast && position === chunks.length - 1 ? CHUNK_SIZE : CHUNK_SIZE / 2;
      chunks.splice(position, 1, chunkOf(items.slice(0, cut)), chunkOf(items.slice(cut)));
    }
  }

  /** Removes the item with `id`, and returns it. */
  delete(id: StreamId): Item | undefined {
    if (this.size === 0) return undefined;
    const position = floorPosition(this.#chunks, id);
    const chunk = this.#chunks[position];
    const index = floorPosition(chunk.items, id);
    const item = chunk.items[index];
    if (!sameId(item, id)) return undefined;
    removeAt(chunk.items, index);
    this.size--;
    if (chunk.items.length === 0) removeAt(this.#chunks, position);
    // Engines keep an array's capacity, which a few stragglers would otherwise hold on to.
    else if (chunk.items.length % 32 === 4) chunk.items = chunk.items.slice();
    return item;
  }

  /** Up to `count` items from `start` to `end` inclusive, leaving out those that fail `test`. */
  range(start: StreamId, end: StreamId, count: number, test?: (item: Item) => boolean): Item[] {
    const found: Item[] = [];
    const chunks = this.#chunks;
    const first = floorPosition(chunks, start);
    for (let position = first; position < chunks.length; position++) {
      const { items } = chunks[position];
      for (let i = position === first ? countBefore(items, start) : 0; i < items.length; i++) {
        if (found.length >= count || precedes(end, items[i])) return found;
        if (!test || test(items[i])) found.push(items[i]);
      }
    }
    return found;
  }
}

function chunkOf<Item extends StreamId>(items: Item[]): Chunk<Item> {
  return { ms: items[0].ms, seq: items[0].seq, items };
}

function removeAt(array: unknown[], index: number): void {
  if (index === 0) array.shift();
  else array.splice(index, 1);
}

import { byteLength } from '../../encoding/bytes.js';
import {
  ARRAY_BYTES,
  BOXED_NUMBER_BYTES,
  OBJECT_BYTES,
  POINTER_BYTES,
  stringBytes,
} from '../../encoding/heap.js';
import { EMPTY_LISTPACK_BYTES, packedInteger, packedText } from '../shared/listpack.js';
import { type IdPart, partToBigInt, type StreamId } from './stream-id.js';

/** An entry of a stream. `fields` is name, value, name, value… and may repeat a name. */
export interface StoredEntry extends StreamId {
  readonly fields: string[];
}

/** When a node is full: Redis's `stream-node-max-*` settings. 0 is no limit. */
export interface NodeLimits {
  readonly streamNodeMaxEntries: number;
  readonly streamNodeMaxBytes: number;
}

// A row is four numbers: the two parts of the ID, the position of its first cell, and its kind.
const ROW = 4;
const SEQ = 1;
const FIRST_CELL = 2;
const KIND = 3;

/** The entry has the node's field names, so its cells are values alone. */
const VALUES = 0;
/** The entry's cells are names and values. */
const PAIRS = 1;
const DELETED = 2;

const NODE_BYTES = OBJECT_BYTES + 13 * POINTER_BYTES + BOXED_NUMBER_BYTES + 3 * ARRAY_BYTES;

/**
 * A run of consecutive entries, with the same bounds as one of Redis's listpacks. Its ID and field
 * names are those of the first entry that it held. A deleted entry keeps its row until the whole
 * node goes, so rows never move. Entries are not objects, which spares the garbage collector.
 */
export class StreamNode implements StreamId {
  readonly ms: IdPart;
  readonly seq: IdPart;
  readonly names: readonly string[];
  /** The number of entries that are not deleted. */
  size = 0;
  /** The first row that is not deleted, or `rowCount` if they all are. */
  head = 0;
  /** An estimate of the heap that the node holds. */
  bytes = NODE_BYTES;
  /** Its neighbours in the stream. */
  previous: StreamNode | undefined;
  next: StreamNode | undefined;
  #rows: IdPart[] = [];
  #cells: string[] = [];
  /** The size of Redis's listpack, without its two counters. */
  #packedBytes: number;

  /** An empty node, for a first entry with this ID and these fields. */
  constructor(id: StreamId, fields: readonly string[]) {
    this.ms = id.ms;
    this.seq = id.seq;
    // The slice sheds the spare room that filtering leaves.
    this.names = fields.filter((_, i) => i % 2 === 0).slice();
    this.#packedBytes = EMPTY_LISTPACK_BYTES + packedInteger(this.names.length) + packedInteger(0);
    for (const name of this.names) {
      this.#packedBytes += packedText(name);
      this.bytes += POINTER_BYTES + stringBytes(name);
    }
  }

  /** The number of rows, deleted ones included. */
  get rowCount(): number {
    return this.#rows.length / ROW;
  }

  /** Whether Redis would put an entry with `fields` in this node rather than start another. */
  accepts(fields: readonly string[], limits: NodeLimits): boolean {
    if (this.rowCount >= (limits.streamNodeMaxEntries || Infinity)) return false;
    const counters = packedInteger(this.size) + packedInteger(this.rowCount - this.size);
    let room = (limits.streamNodeMaxBytes || Infinity) - this.#packedBytes - counters;
    // A UTF-16 unit is at most three bytes, which mostly settles it without reading the text.
    let units = 0;
    for (let i = 0; i < fields.length; i++) units += fields[i].length;
    if (3 * units < room) return true;
    for (const text of fields) room -= byteLength(text);
    return room > 0;
  }

  /** Adds an entry whose ID is above all the others. */
  append({ ms, seq }: StreamId, fields: readonly string[]): void {
    const kind = this.#hasSameNames(fields) ? VALUES : PAIRS;
    const cells = this.#cells;
    this.#rows.push(ms, seq, cells.length, kind);
    this.size++;

    let packed = packedInteger(kind) + packedDifference(ms, this.ms);
    packed += packedDifference(seq, this.seq);
    let bytes = ROW * POINTER_BYTES;
    const stride = kind === VALUES ? 2 : 1;
    for (let i = stride - 1; i < fields.length; i += stride) {
      cells.push(fields[i]);
      packed += packedText(fields[i]);
      bytes += POINTER_BYTES + stringBytes(fields[i]);
    }
    // Redis also writes the number of an entry's own names, and ends it with a count of its parts.
    if (kind === VALUES) packed += packedInteger(fields.length / 2 + 3);
    else packed += packedInteger(fields.length / 2) + packedInteger(fields.length + 4);
    this.#packedBytes += packed;
    this.bytes += bytes;
  }

  /** Lowers to `id` the rows above it, all deleted, so that later rows will still be in order. */
  rewind(id: StreamId): void {
    for (let row = this.countBefore(id, true); row < this.rowCount; row++) {
      this.#rows[row * ROW] = id.ms;
      this.#rows[row * ROW + SEQ] = id.seq;
    }
  }

  /** Gives back the room that was kept for more entries. */
  seal(): void {
    this.#rows = this.#rows.slice();
    this.#cells = this.#cells.slice();
  }

  /** How many rows have an ID before `id`, or with `inclusive` up to it. */
  countBefore({ ms, seq }: StreamId, inclusive = false): number {
    const rows = this.#rows;
    let low = 0;
    for (let high = this.rowCount; low < high;) {
      const middle = (low + high) >>> 1;
      const rowMs = rows[middle * ROW];
      const rowSeq = rows[middle * ROW + SEQ];
      if (rowMs < ms || (rowMs === ms && (inclusive ? rowSeq <= seq : rowSeq < seq))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** The row of the entry with `id`, or -1. */
  find(id: StreamId): number {
    const row = this.countBefore(id);
    const found =
      row < this.rowCount &&
      this.#rows[row * ROW] === id.ms &&
      this.#rows[row * ROW + SEQ] === id.seq;
    return found && this.isLive(row) ? row : -1;
  }

  /** Whether the entry in `row` has not been deleted. */
  isLive(row: number): boolean {
    return this.#rows[row * ROW + KIND] !== DELETED;
  }

  /** The ID in `row`, even if its entry is deleted. */
  idAt(row: number): StreamId {
    return { ms: this.#rows[row * ROW], seq: this.#rows[row * ROW + SEQ] };
  }

  /** A copy of the entry in a live `row`. */
  entryAt(row: number): StoredEntry {
    const rows = this.#rows;
    const start = this.#firstCell(row);
    let fields: string[];
    if (rows[row * ROW + KIND] === PAIRS) {
      fields = this.#cells.slice(start, this.#firstCell(row + 1));
    } else {
      const { names } = this;
      fields = new Array<string>(2 * names.length);
      for (let i = 0; i < names.length; i++) {
        fields[2 * i] = names[i];
        fields[2 * i + 1] = this.#cells[start + i];
      }
    }
    return { ms: rows[row * ROW], seq: rows[row * ROW + SEQ], fields };
  }

  /** Deletes the entry in a live `row`, and lets go of its strings. */
  deleteAt(row: number): void {
    this.#rows[row * ROW + KIND] = DELETED;
    this.size--;
    for (let i = this.#firstCell(row), end = this.#firstCell(row + 1); i < end; i++) {
      this.bytes -= stringBytes(this.#cells[i]);
      this.#cells[i] = '';
    }
    while (this.head < this.rowCount && !this.isLive(this.head)) this.head++;
  }

  /** An independent copy, with no neighbours. */
  clone(): StreamNode {
    const pairs = this.names.flatMap((name) => [name, '']);
    const copy = new StreamNode(this, pairs);
    copy.size = this.size;
    copy.head = this.head;
    copy.bytes = this.bytes;
    copy.#rows = this.#rows.slice();
    copy.#cells = this.#cells.slice();
    copy.#packedBytes = this.#packedBytes;
    return copy;
  }

  #firstCell(row: number): number {
    return row < this.rowCount
      ? (this.#rows[row * ROW + FIRST_CELL] as number)
      : this.#cells.length;
  }

  #hasSameNames(fields: readonly string[]): boolean {
    const { names } = this;
    if (fields.length !== 2 * names.length) return false;
    for (let i = 0; i < names.length; i++) if (fields[2 * i] !== names[i]) return false;
    return true;
  }
}

/** What the difference between two parts of IDs takes in a listpack. */
function packedDifference(part: IdPart, base: IdPart): number {
  if (typeof part === 'number' && typeof base === 'number' && part + base < Infinity) {
    return packedInteger(part - base);
  }
  return packedInteger(BigInt.asIntN(64, partToBigInt(part) - partToBigInt(base)));
}

import { type Clock, elapsed } from '../../../core/clock.js';
import {
  ARRAY_BYTES,
  BOXED_NUMBER_BYTES,
  POINTER_BYTES,
  stringBytes,
} from '../../../encoding/heap.js';
import type { CursorTable } from '../indexing/catalog.js';
import type { Cells, FtValue } from '../query/cells.js';

/** The rows of an aggregation, which are all worked out when it starts. */
export interface Cursor {
  readonly index: string;
  readonly rows: readonly Cells[];
  /** An estimate of the heap that the rows hold, once room has been made for them. */
  bytes: number;
  /** In milliseconds. */
  readonly maxIdle: number;
  /** Whether a row's key has left the index since. */
  readonly isGone: (at: number) => boolean;
  /** How many rows to give at a time. */
  count: number;
  /** The next row. */
  at: number;
  /** What the next reply gives as its total. Without it, each reply counts its own rows. */
  total: number | undefined;
}

/** A database's open cursors, by id. They count toward its memory until they close or fall idle. */
export class OpenCursors implements CursorTable {
  readonly #open = new Map<number, { cursor: Cursor; until: number }>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get size(): number {
    return this.#live().size;
  }

  get bytes(): number {
    let bytes = 0;
    for (const { cursor } of this.#live().values()) bytes += cursor.bytes;
    return bytes;
  }

  get(id: number): Cursor | undefined {
    return this.#live().get(id)?.cursor;
  }

  idsOn(index: string): number[] {
    return [...this.#live()].flatMap(([id, { cursor }]) => (cursor.index === index ? [id] : []));
  }

  /** Keeps `cursor` for another `maxIdle`. */
  keep(id: number, cursor: Cursor): void {
    this.#open.set(id, { cursor, until: elapsed(this.#clock) + cursor.maxIdle });
  }

  close(id: number): void {
    this.#open.delete(id);
  }

  closeOn(index: string): void {
    for (const id of this.idsOn(index)) this.close(id);
  }

  #live(): ReadonlyMap<number, { cursor: Cursor }> {
    for (const [id, { until }] of this.#open) if (elapsed(this.#clock) > until) this.close(id);
    return this.#open;
  }
}

/** Texts count in full, since a cursor may outlive the keys that share them. */
export function bytesOf(value: FtValue | readonly Cells[]): number {
  if (typeof value === 'string') return stringBytes(value);
  if (typeof value !== 'object' || value === null) return BOXED_NUMBER_BYTES;
  let bytes = ARRAY_BYTES;
  for (const item of value) bytes += POINTER_BYTES + bytesOf(item);
  return bytes;
}

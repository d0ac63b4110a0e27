// A listpack is its size in bytes (32 bits), its number of cells (16 bits), the cells, and 0xff. A
// cell is a tag that may hold part of an integer or a length, the rest of that, any text, and then
// its own size so far, for walking backwards.

import { byteLength } from '../../encoding/bytes.js';
import { type Int64, parseInt64 } from '../../encoding/int64.js';
import { malformed } from '../errors.js';
import { Reader } from '../reader.js';
import { fits, LONGEST_SHORT_TEXT, type Writer } from '../writer.js';

/** The widths of the integers that follow the tags 0xf1 to 0xf4. */
const WIDTHS = [2, 3, 4, 8];
const END = 0xff;
const UNKNOWN_COUNT = 0xffff;
const HEADER_BYTES = 6;

export type Cell = string | Int64;

/** Writes a listpack inside a string, a cell at a time. */
export class ListpackWriter {
  /** The number of cells so far. */
  count = 0;
  readonly #out: Writer;
  readonly #pack: Writer;

  constructor(out: Writer) {
    this.#out = out;
    this.#pack = out.inner();
    this.#pack.size = HEADER_BYTES;
  }

  /** The bytes that it would have, if it ended here. */
  get size(): number {
    return this.#pack.size + 1;
  }

  add(cell: Cell): void {
    const pack = this.#pack;
    const start = pack.size;
    const integer = typeof cell === 'string' ? parseInt64(cell) : cell;
    if (integer === undefined) writeText(pack, cell as string);
    else writeInteger(pack, integer);
    const size = pack.size - start;
    for (let left = trailerBytes(size), more = 0; left-- > 0; more = 0x80) {
      pack.byte(((size >> (7 * left)) & 0x7f) | more);
    }
    this.count++;
  }

  end(): void {
    const pack = this.#pack;
    pack.byte(END);
    const bytes = pack.view();
    pack.size = 0;
    pack.integer(bytes.length, 4);
    pack.integer(Math.min(this.count, UNKNOWN_COUNT), 2);
    this.#out.string(bytes);
  }
}

/** Writes a listpack of `cells`, each followed by its partner if there are `partners`. */
export function writeListpack(out: Writer, cells: string[], partners?: string[]): void {
  const pack = new ListpackWriter(out);
  cells.forEach((cell, i) => {
    pack.add(cell);
    if (partners) pack.add(partners[i]);
  });
  pack.end();
}

function writeText(pack: Writer, text: string): void {
  if (text.length <= LONGEST_SHORT_TEXT) return pack.shortText(0x80, text);
  const length = byteLength(text);
  if (length < 0x40) pack.byte(0x80 | length);
  else if (length < 0x1000) pack.integer(0xe000 | length, 2, true);
  else pack.integer(0xf0 + length * 256, 5);
  pack.raw(text, length);
}

function writeInteger(pack: Writer, integer: Int64): void {
  if (integer >= 0 && integer < 0x80) return pack.byte(Number(integer));
  if (fits(integer, 13)) return pack.integer(0xc000 | (Number(integer) & 0x1fff), 2, true);
  let kind = 0;
  while (!fits(integer, 8 * WIDTHS[kind])) kind++;
  pack.byte(0xf1 + kind);
  pack.integer(integer, WIDTHS[kind]);
}

/** Reads a listpack from inside a string. */
export function readListpack(input: Reader): Cell[] {
  return readCells(input, 0, readWithTrailer);
}

/**
 * Reads the frame that a listpack shares with a ziplist, whose header has `extraBytes` between the
 * size and the count. `read` is given the first byte of each cell.
 */
export function readCells(
  input: Reader,
  extraBytes: number,
  read: (pack: Reader, first: number) => Cell,
): Cell[] {
  const pack = new Reader(input.blob());
  const hasRightSize = pack.remaining === pack.integer(4);
  pack.skip(extraBytes);
  const count = Number(pack.integer(2)) & UNKNOWN_COUNT;
  const cells: Cell[] = [];
  for (let first; (first = pack.byte()) !== END;) cells.push(read(pack, first));
  pack.end();
  return hasRightSize && (count === cells.length || count === UNKNOWN_COUNT) ? cells : malformed();
}

function readWithTrailer(pack: Reader, tag: number): Cell {
  const before = pack.remaining + 1;
  const cell = readCell(pack, tag);
  pack.skip(trailerBytes(before - pack.remaining));
  return cell;
}

function readCell(pack: Reader, tag: number): Cell {
  if (tag < 0x80) return tag;
  if (tag < 0xc0) return pack.rawText(tag & 0x3f);
  if (tag < 0xe0) return (((tag << 8) | pack.byte()) << 19) >> 19;
  if (tag < 0xf0) return pack.rawText(((tag & 0xf) << 8) | pack.byte());
  if (tag === 0xf0) return pack.rawText(Number(pack.integer(4)));
  return pack.integer(WIDTHS[tag - 0xf1] ?? malformed());
}

function trailerBytes(size: number): number {
  return size < 0x80 ? 1 : size < 0x3fff ? 2 : size < 0x1f_ffff ? 3 : size < 0xfff_ffff ? 4 : 5;
}

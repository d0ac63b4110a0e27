import { fromBytes, LONGEST_STRING, toBytes } from '../encoding/bytes.js';
import { type Int64, narrow } from '../encoding/int64.js';
import { corrupt } from './errors.js';
import { decompress } from './lzf.js';

/** Most of a file is ASCII up to this long, which is decoded with no garbage through these arrays. */
const SHORT_TEXT = 32;
const unitsByLength: (number[] | undefined)[] = [];

const OVERRUN = 'a length runs past the end';

/** Reads what a `Writer` writes. Every length is checked against the input before it is used. */
export class Reader {
  readonly #bytes: Uint8Array;
  #at = 0;
  #dataView: DataView | undefined;

  constructor(bytes: Uint8Array) {
    // A Node `Buffer` is slower to cut, and its `slice` does not copy.
    this.#bytes = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** The number of bytes not yet read. */
  get remaining(): number {
    return this.#bytes.length - this.#at;
  }

  /** The next byte, which stays unread. */
  peek(): number {
    return this.#bytes[this.#at];
  }

  byte(): number {
    return this.#bytes[this.#at++] ?? corrupt(OVERRUN);
  }

  /** Passes over `count` bytes, and returns where they began. */
  skip(count: number): number {
    if (count < 0 || count > this.remaining) corrupt(OVERRUN);
    return (this.#at += count) - count;
  }

  /** The next `count` bytes, not copied. */
  raw(count: number): Uint8Array {
    return this.#bytes.subarray(this.skip(count), this.#at);
  }

  /** The next `count` bytes as text. */
  rawText(count: number): string {
    const bytes = this.#bytes;
    const start = this.skip(count);
    if (count <= SHORT_TEXT) {
      const units = (unitsByLength[count] ??= Array.from({ length: count }, () => 0));
      let bits = 0;
      for (let i = 0; i < count; i++) bits |= units[i] = bytes[start + i];
      if (bits < 0x80) return String.fromCharCode.apply(undefined, units);
    }
    return fromBytes(bytes, start, this.#at);
  }

  /** A signed integer of `width` bytes. */
  integer(width: number, bigEndian = false): Int64 {
    const start = this.skip(width);
    let value = 0;
    for (let i = 0; i < width; i++) {
      const byte = this.#bytes[start + (bigEndian ? i : width - 1 - i)];
      value = i === 0 ? (byte << 24) >> 24 : value * 256 + byte;
    }
    return Number.isSafeInteger(value)
      ? value
      : narrow(this.#view().getBigInt64(start, !bigEndian));
  }

  double(): number {
    return this.#view().getFloat64(this.skip(8), true);
  }

  /** A length that is really a counter or an ID, as signed 64 bits. */
  counter(first = this.byte()): Int64 {
    if (first < 0x40) return first;
    if (first < 0x80) return ((first & 0x3f) << 8) | this.byte();
    if (first > 0x81) corrupt('a length is malformed');
    return first === 0x80 ? Number(this.integer(4, true)) >>> 0 : this.integer(8, true);
  }

  /** The number of things that follow, each of which takes at least a byte. */
  length(first?: number): number {
    const length = this.counter(first);
    return length >= 0 && length <= this.remaining ? (length as number) : corrupt(OVERRUN);
  }

  /** A count, then that many calls of `read`. */
  repeat(read: () => unknown): void {
    for (let count = this.length(); count > 0; count--) read();
  }

  /** A count, then that many results of `read`. */
  list<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    this.repeat(() => items.push(read()));
    return items;
  }

  /** A string, as text. */
  text(): string {
    const first = this.byte();
    if (first < 0xc0) return this.rawText(this.length(first));
    return first < 0xc3 ? String(this.integer(1 << (first & 3))) : fromBytes(this.#expand(first));
  }

  /** A string, as bytes that may be part of the input. */
  blob(): Uint8Array {
    if (this.peek() < 0xc0) return this.raw(this.length());
    return this.peek() < 0xc3 ? toBytes(this.text()) : this.#expand(this.byte());
  }

  /** Throws unless everything has been read. */
  end(): void {
    if (this.remaining > 0) corrupt('there are bytes past the end');
  }

  #expand(first: number): Uint8Array {
    const packedLength = this.length();
    const length = Number(this.counter());
    if (first !== 0xc3 || length > LONGEST_STRING) corrupt('a string is malformed');
    return decompress(this.raw(packedLength), length);
  }

  #view(): DataView {
    return (this.#dataView ??= new DataView(this.#bytes.buffer, this.#bytes.byteOffset));
  }
}

import { byteLength, toBytes, writeBytes } from '../encoding/bytes.js';
import { type Int64, parseInt64 } from '../encoding/int64.js';
import { crc64 } from './crc64.js';
import { compress } from './lzf.js';

/** Redis does not try to compress a string up to this long. */
const LONGEST_UNCOMPRESSED = 20;

/** A text of this many UTF-16 units has under 64 bytes, so its length takes six bits. */
export const LONGEST_SHORT_TEXT = 21;

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Bytes that grow at the end, with the integers, lengths and strings of Redis's RDB format. */
export class Writer {
  /** The number of bytes written. */
  size = 0;
  #bytes = new Uint8Array(64);
  #inner: Writer | undefined;
  readonly #compresses: boolean;

  constructor(compresses = false) {
    this.#compresses = compresses;
  }

  /** What has been written from `start` on, not copied. */
  view(start = 0): Uint8Array<ArrayBuffer> {
    return this.#bytes.subarray(start, this.size);
  }

  /** An empty writer for a part whose size must go before it. The next call reuses it. */
  inner(): Writer {
    const inner = (this.#inner ??= new Writer(this.#compresses));
    inner.size = 0;
    return inner;
  }

  byte(value: number): void {
    this.#reserve(1);
    this.#bytes[this.size++] = value;
  }

  /** Bytes or text with no length before them. */
  raw(value: Uint8Array | string, length = lengthOf(value)): void {
    this.#reserve(length);
    if (typeof value === 'string') writeBytes(value, this.#bytes, this.size);
    else this.#bytes.set(value, this.size);
    this.size += length;
  }

  /** A short text after one byte, which is `tag` plus its length. This reads the text only once. */
  shortText(tag: number, text: string): void {
    this.#reserve(1 + 3 * text.length);
    const start = this.size;
    this.size = writeBytes(text, this.#bytes, start + 1);
    this.#bytes[start] = tag + this.size - start - 1;
  }

  /** An integer of `width` bytes, signed or not. */
  integer(value: Int64, width: number, bigEndian = false): void {
    const isBig = typeof value === 'bigint';
    const low = isBig ? Number(value & 0xffffffffn) : value;
    const high = isBig ? Number(value >> 32n) : Math.floor(value / 2 ** 32);
    for (let i = 0; i < width; i++) {
      const place = bigEndian ? width - 1 - i : i;
      this.byte((place < 4 ? low : high) >> (8 * (place & 3)));
    }
  }

  double(value: number): void {
    scratch.setFloat64(0, value, true);
    for (let i = 0; i < 8; i++) this.byte(scratch.getUint8(i));
  }

  /** A length or count in 1, 2, 5 or 9 bytes. A negative one wraps around 64 bits. */
  length(value: Int64): void {
    const isLong = value < 0 || value >= 2 ** 32;
    if (isLong || value >= 0x4000) {
      this.byte(isLong ? 0x81 : 0x80);
      this.integer(value, isLong ? 8 : 4, true);
    } else {
      if (value >= 0x40) this.byte(0x40 | (Number(value) >> 8));
      this.byte(Number(value));
    }
  }

  /** A string after its length, unless it can be a 32-bit integer or be compressed. */
  string(value: Uint8Array | string): void {
    if (typeof value === 'string') {
      const integer = parseInt64(value);
      if (typeof integer === 'number' && integer === (integer | 0)) {
        const kind = fits(integer, 8) ? 0 : fits(integer, 16) ? 1 : 2;
        this.byte(0xc0 | kind);
        return this.integer(integer, 1 << kind);
      }
      if (value.length <= LONGEST_SHORT_TEXT && !this.#compresses) return this.shortText(0, value);
    }
    const length = lengthOf(value);
    if (this.#compresses && length > LONGEST_UNCOMPRESSED) {
      const packed = compress(typeof value === 'string' ? toBytes(value) : value);
      if (packed) {
        this.byte(0xc3);
        this.length(packed.length);
        this.length(length);
        return this.raw(packed);
      }
    }
    this.length(length);
    this.raw(value, length);
  }

  /** Ends with a checksum of everything, and returns it all. */
  seal(): Uint8Array<ArrayBuffer> {
    this.integer(crc64(this.view()), 8);
    return this.view().slice();
  }

  #reserve(count: number): void {
    if (this.size + count > this.#bytes.length) this.#grow(count);
  }

  #grow(count: number): void {
    const grown = new Uint8Array(Math.floor(1.5 * this.size) + count + 64);
    grown.set(this.#bytes);
    this.#bytes = grown;
  }
}

/** Whether `value` fits a signed integer of so many `bits`: up to 32, or else 64. */
export function fits(value: Int64, bits: number): boolean {
  const shift = 32 - bits;
  return shift < 0 || (typeof value === 'number' && (value << shift) >> shift === value);
}

function lengthOf(value: Uint8Array | string): number {
  return typeof value === 'string' ? byteLength(value) : value.length;
}

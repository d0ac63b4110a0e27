import { addInt64, INT64_MAX, type Int64, narrow } from '../../encoding/int64.js';
import type { StringBuffer } from '../string/string-buffer.js';
import { byteOf } from './bitmap.js';

/** What becomes of a value that does not fit its field. */
export type Overflow = 'wrap' | 'sat' | 'fail';

/** The widest field that is handled without a `bigint`. */
const WIDEST_NUMBER = 52;

/** A type of integer in a bitmap: 1 to 64 bits signed, or 1 to 63 unsigned. */
export class BitfieldType {
  readonly width: number;
  readonly #signed: boolean;
  readonly #min: Int64;
  readonly #max: Int64;
  /** 2 to the power of the width. */
  readonly #modulus: number;

  constructor(signed: boolean, width: number) {
    const limit = 1n << BigInt(signed ? width - 1 : width);
    this.width = width;
    this.#signed = signed;
    this.#min = signed ? narrow(-limit) : 0;
    this.#max = narrow(limit - 1n);
    this.#modulus = 2 ** width;
  }

  /** The field at bit `offset`. Bits past the end are 0. */
  read(bitmap: StringBuffer, offset: number): Int64 {
    const { width } = this;
    if (width <= WIDEST_NUMBER) return this.#wrap(readBits(bitmap, offset, width));
    const high = BigInt(readBits(bitmap, offset, width - 32));
    return this.#wrap((high << 32n) | BigInt(readBits(bitmap, offset + width - 32, 32)));
  }

  /** Writes a `value` that fits at bit `offset`. The field must lie within the bitmap. */
  write(bitmap: StringBuffer, offset: number, value: Int64): void {
    const { width } = this;
    bitmap.landmarks = undefined;
    if (width <= WIDEST_NUMBER) {
      writeBits(bitmap, offset, width, Number(value));
    } else {
      writeBits(bitmap, offset, width - 32, Number(BigInt(value) >> 32n));
      writeBits(bitmap, offset + width - 32, 32, Number(BigInt.asUintN(32, BigInt(value))));
    }
    bitmap.wrote(Math.floor(offset / 8), Math.ceil((offset + width) / 8));
  }

  /** What the field holds once `increment` is added to `value`, or `null` if that fails. */
  add(value: Int64, increment: Int64, overflow: Overflow): Int64 | null {
    return this.#fit(addInt64(value, increment) ?? BigInt(value) + BigInt(increment), overflow);
  }

  /** What the field holds once it is set to `value`, or `null` if that fails. */
  convert(value: Int64, overflow: Overflow): Int64 | null {
    // Redis takes a negative value for a large one if the field is unsigned, or if its distance
    // from the maximum overflows 64 bits.
    if (overflow === 'sat' && value < this.#min) {
      if (!this.#signed || BigInt(this.#max) - BigInt(value) > INT64_MAX) return this.#max;
    }
    return this.#fit(value, overflow);
  }

  #fit(value: Int64, overflow: Overflow): Int64 | null {
    if (value >= this.#min && value <= this.#max) return value;
    if (overflow === 'wrap') return this.#wrap(value);
    if (overflow === 'fail') return null;
    return value < this.#min ? this.#min : this.#max;
  }

  /** The value in range that has the same low bits as `value`. */
  #wrap(value: Int64): Int64 {
    const { width } = this;
    if (typeof value === 'number' && width <= WIDEST_NUMBER) {
      const modulus = this.#modulus;
      const low = value - Math.floor(value / modulus) * modulus;
      return low > this.#max ? low - modulus : low;
    }
    const big = BigInt(value);
    return narrow(this.#signed ? BigInt.asIntN(width, big) : BigInt.asUintN(width, big));
  }
}

function readBits({ data, size }: StringBuffer, offset: number, width: number): number {
  let value = 0;
  for (let index = byteOf(offset), skip = offset & 7; width > 0; index++, skip = 0) {
    const taken = Math.min(8 - skip, width);
    const byte = index < size ? data[index] : 0;
    value = value * (1 << taken) + ((byte & (0xff >> skip)) >> (8 - skip - taken));
    width -= taken;
  }
  return value;
}

/** Writes the low `width` bits of `value`, in two's complement, from the last byte to the first. */
function writeBits({ data }: StringBuffer, offset: number, width: number, value: number): void {
  const last = offset + width - 1;
  for (let index = byteOf(last), shift = ~last & 7; width > 0; index--, shift = 0) {
    const taken = Math.min(8 - shift, width);
    const mask = ((1 << taken) - 1) << shift;
    data[index] = (data[index] & ~mask) | ((value << shift) & mask);
    value = Math.floor(value / (1 << taken));
    width -= taken;
  }
}

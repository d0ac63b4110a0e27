import { byteLength, fromBytes, toBytes, writeBytes } from '../../encoding/bytes.js';
import {
  ARRAY_BYTES,
  OBJECT_BYTES,
  POINTER_BYTES,
  TYPED_ARRAY_BYTES,
} from '../../encoding/heap.js';
import { TEXT_TRAITS, type TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';

const OVERHEAD = /* @__PURE__ */ (() => OBJECT_BYTES + 4 * POINTER_BYTES + TYPED_ARRAY_BYTES)();

/** Growth by a constant factor makes a run of appends linear, and this one wastes little. */
const GROWTH = 1.5;

/** A new length, or what some bytes now are. They are not copied. */
export type BufferChange =
  [name: 'size', size: number] | [name: 'put', offset: number, bytes: Uint8Array];

/** A string value as bytes that can be changed in place. */
export class StringBuffer {
  readonly type = 'string';

  declare trail?: Trail<BufferChange>;

  /** The contents, then zeros. It starts its buffer, and `resize` may replace it. */
  data: Uint8Array<ArrayBuffer>;

  /** The length of the contents in bytes. */
  size: number;

  /** Shortcuts into the contents, noted by a reader. Whoever writes to `data` must drop them. */
  landmarks: number[] | undefined;

  /** Takes `data` as its own. It must start at the start of its buffer. */
  constructor(data: Uint8Array<ArrayBuffer> = new Uint8Array(0)) {
    this.data = data;
    this.size = data.length;
  }

  /** The bytes of `text`. */
  static from(text: string): StringBuffer {
    return new StringBuffer(toBytes(text));
  }

  get traits(): TypeTraits {
    return TEXT_TRAITS;
  }

  /** An estimate of its share of the heap. */
  get bytes(): number {
    const landmarks = this.landmarks ? ARRAY_BYTES + POINTER_BYTES * this.landmarks.length : 0;
    return OVERHEAD + this.data.length + landmarks;
  }

  /** The contents, not copied. */
  view(): Uint8Array<ArrayBuffer> {
    return this.data.subarray(0, this.size);
  }

  /** Cuts the contents to `size` bytes, or pads them with zeros. */
  resize(size: number): void {
    if (size !== this.size) this.trail?.add(['size', size]);
    const capacity = this.data.length;
    this.landmarks = undefined;
    if (size > capacity) {
      const grown = new Uint8Array(Math.max(size, Math.floor(capacity * GROWTH)));
      grown.set(this.data);
      this.data = grown;
    } else if (size < this.size) {
      if (size < capacity / 4) this.data = this.data.slice(0, size);
      else this.data.fill(0, size, this.size);
    }
    this.size = size;
  }

  /** Overwrites from `offset` on with the bytes of `text`, growing as needed. */
  write(offset: number, text: string): void {
    this.resize(Math.max(this.size, offset + byteLength(text)));
    this.wrote(offset, writeBytes(text, this.data, offset));
  }

  /** Whoever writes to the `data` of a stored buffer must say where. */
  wrote(start: number, end: number): void {
    this.trail?.add(['put', start, this.view().subarray(start, end)]);
  }

  /** A copy with no spare room. */
  clone(): StringBuffer {
    return new StringBuffer(this.data.slice(0, this.size));
  }

  /** The contents as a canonical string. */
  toString(): string {
    return fromBytes(this.data, 0, this.size);
  }
}

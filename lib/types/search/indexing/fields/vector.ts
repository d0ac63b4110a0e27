import { toBytes } from '../../../../encoding/bytes.js';
import { fail } from '../../../../engine/errors.js';
import type { Document, Vector } from '../document.js';
import type { FtVectorField } from '../schema.js';
import { Field } from './field.js';

/** A type of element. */
interface Element {
  readonly bytes: number;
  read(view: DataView, at: number): number;
  /** The nearest number that it can hold, where a typed array does not see to that. */
  round?(value: number): number;
}

const ELEMENTS: Record<NonNullable<FtVectorField['element']>, Element> = {
  float32: { bytes: 4, read: (view, at) => view.getFloat32(at, true) },
  float64: { bytes: 8, read: (view, at) => view.getFloat64(at, true) },
  float16: /* @__PURE__ */ halfFloat(10),
  bfloat16: /* @__PURE__ */ halfFloat(7),
  int8: { bytes: 1, read: (view, at) => view.getInt8(at), round: (value) => (value << 24) >> 24 },
  uint8: { bytes: 1, read: (view, at) => view.getUint8(at), round: (value) => value & 255 },
};

/** A float of 16 bits, so many of which are its fraction. */
function halfFloat(fractionBits: number): Element {
  const one = 1 << fractionBits;
  const bias = 0x3fff >> fractionBits;
  const unitAt = (exponent: number): number => 2 ** Math.max(exponent, 1 - bias) / one;
  return {
    bytes: 2,
    read(view, at) {
      const bits = view.getUint16(at, true);
      const exponent = ((bits & 0x7fff) >> fractionBits) - bias;
      const size = ((bits % one) + (exponent > -bias ? one : 0)) * unitAt(exponent);
      return (bits >> 15 ? -1 : 1) * (exponent > bias ? Infinity : size);
    },
    round(value) {
      const unit = unitAt(Math.floor(Math.log2(Math.abs(value))));
      return Math.round(value / unit) * unit;
    },
  };
}

/** Vectors have no index: a search measures each that passes its filter, and so is exact. */
export class VectorField extends Field<FtVectorField, Vector> {
  readonly bytes = 0;
  readonly #element = ELEMENTS[this.definition.element ?? 'float32'];

  fromText(text: string): Vector | undefined {
    const view = new DataView(toBytes(text).buffer);
    const element = this.#element;
    if (view.byteLength !== element.bytes * this.definition.dimensions) return undefined;
    return this.#build((at) => element.read(view, at * element.bytes));
  }

  override fromJson(value: unknown): Vector | undefined {
    const fits = Array.isArray(value) && value.length === this.definition.dimensions;
    return fits && value.every(Number.isFinite) ? this.#fromNumbers(value) : undefined;
  }

  add(): void {}

  /** Measures from `target`, which is numbers or bytes, to the nearest vector of a document. */
  measurer(target: ArrayLike<number> | string): (document: Document) => number | undefined {
    const { dimensions, metric, name } = this.definition;
    if (typeof target !== 'string' && target.length !== dimensions) {
      fail(`ERR ${name} has ${dimensions} dimensions, and the vector has ${target.length}`);
    }
    const from =
      (typeof target === 'string' ? this.fromText(target) : this.#fromNumbers(target)) ??
      fail(
        `Error parsing vector similarity query: query vector blob size (${toBytes(target as string).length}) does not match index's expected size (${dimensions * this.#element.bytes}).`,
      );
    const measure = metric === 'l2' ? squaredDistance : productDistance;
    const round = from instanceof Float32Array ? Math.fround : Number;
    return ({ values }) => {
      const held = values[this.position] as Vector | Vector[] | undefined;
      if (held === undefined || held.length === 0) return undefined;
      if (!Array.isArray(held)) return round(measure(from, held));
      return round(held.reduce((least, to) => Math.min(least, measure(from, to)), Infinity));
    };
  }

  #fromNumbers(numbers: ArrayLike<number>): Vector {
    const element = this.#element;
    return this.#build((at) => element.round?.(numbers[at]) ?? numbers[at]);
  }

  /** For cosines a vector is scaled to a length of 1, which leaves only a product to work out. */
  #build(elementAt: (at: number) => number): Vector {
    const { dimensions, element, metric } = this.definition;
    const vector = new (element === 'float64' ? Float64Array : Float32Array)(dimensions);
    let squares = 0;
    for (let at = 0; at < dimensions; at++) squares += (vector[at] = elementAt(at)) ** 2;
    const length = Math.sqrt(squares);
    if (metric === 'cosine') for (let at = 0; at < dimensions; at++) vector[at] /= length;
    return vector;
  }
}

function squaredDistance(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

function productDistance(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return 1 - sum;
}

import { checkOptions, oneOf, type Rule, type Rules } from '../../core/options.js';
import { LONGEST_STRING } from '../../encoding/bytes.js';
import { type Int64, parseInt64 } from '../../encoding/int64.js';
import {
  type Key,
  type Many,
  numericRule,
  toExactInteger,
  toInteger,
  toItems,
} from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { Commands, type IntegerOf, type Mode, type Names } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { editBuffer, readBuffer } from '../string/access.js';
import { clampRange } from '../string/commands.js';
import { StringBuffer } from '../string/string-buffer.js';
import { BitfieldType, type Overflow } from './bitfield.js';
import {
  byteOf,
  combineBits,
  countBits,
  findBit,
  flipBit,
  getBit,
  setsFirstApart,
  type BitOperation,
} from './bitmap.js';

/** The options of `bitcount` and `bitpos`. */
export interface BitRangeOptions {
  /** What `start` and `end` count. The default is bytes. */
  unit?: 'byte' | 'bit';
}

/** An integer in a bitmap. */
export interface Bitfield {
  /** Signed or unsigned, and the width in bits: up to `i64` or `u63`. */
  type: `${'i' | 'u'}${number}`;
  /** The offset in bits, or after `#` in multiples of the width. */
  offset: number | `#${number}`;
}

/** One step of `bitfield`. It reads its field, unless it has `set` or `incrby`. */
export type BitfieldOperation = Bitfield & {
  /** What becomes of a value that does not fit: it wraps (the default), saturates or is refused. */
  overflow?: Overflow;
} & ({ set?: number | bigint; incrby?: undefined } | { set?: undefined; incrby?: number | bigint });

/** A `BitfieldOperation` that has been checked. */
interface Step {
  readonly type: BitfieldType;
  readonly offset: number;
  readonly action: 'get' | 'set' | 'incrby';
  readonly operand: Int64;
  readonly overflow: Overflow;
}

const BAD_OFFSET = 'ERR bit offset is not an integer or out of range';
const BAD_TYPE =
  'ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.';

export const BIT_OPERATIONS: readonly BitOperation[] = [
  'and',
  'or',
  'xor',
  'not',
  'diff',
  'diff1',
  'andor',
  'one',
];

const rangeRules: Rules<BitRangeOptions> = { unit: /* @__PURE__ */ oneOf(['byte', 'bit']) };
const offsetRule: Rule = ['a number or a string', (value) => typeof value !== 'object'];
const operationRules: Rules<BitfieldOperation> = {
  type: ['a string', (value) => typeof value === 'string'],
  offset: offsetRule,
  set: numericRule,
  incrby: numericRule,
  overflow: /* @__PURE__ */ oneOf(['wrap', 'sat', 'fail']),
};

/** The types that have been used, of the 127 there are. */
const fieldTypes = /* @__PURE__ */ new Map<string, BitfieldType>();

/** Strings as arrays of bits. Bit 0 is the most significant bit of the first byte. */
export class BitmapCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<BitmapCommands<Mode>> = [
    'setbit',
    'bitop',
    'bitfield',
  ];

  /** Sets or clears one bit, padding the string with zeros to reach it. Returns the old bit. */
  setbit(key: Key, offset: number, bit: 0 | 1): 0 | 1 {
    const { store } = this;
    checkOffset(store, offset);
    if (bit !== 0 && bit !== 1) fail('ERR bit is not an integer or out of range');
    const bitmap = editBuffer(store, key) ?? store.put(key, new StringBuffer());
    const grew = reach(bitmap, offset);
    const old = getBit(bitmap, offset);
    if (old !== bit) flipBit(bitmap, offset);
    if (grew || old !== bit) store.changed(key, 'setbit');
    return old;
  }

  /** One bit. Those past the end, and those of a missing key, are 0. */
  getbit(key: Key, offset: number): 0 | 1 {
    checkOffset(this.store, offset);
    const bitmap = readBuffer(this.store, key);
    return bitmap ? getBit(bitmap, offset) : 0;
  }

  /** The number of ones from `start` to `end` inclusive. Negative indexes count from the end. */
  bitcount(key: Key, start = 0, end = -1, options?: BitRangeOptions): number {
    const range = toRange(start, end, options);
    const bitmap = readBuffer(this.store, key);
    if (!bitmap || (end < 0 && start < 0 && start > end)) return 0;
    const [first, last] = bitsIn(bitmap, range);
    return first > last ? 0 : countBits(bitmap, first, last);
  }

  /**
   * The offset of the first `bit` from `start` to `end` inclusive, or -1. With no `end`, the string
   * counts as followed by zeros.
   */
  bitpos(key: Key, bit: 0 | 1, start = 0, end?: number, options?: BitRangeOptions): number {
    checkBit(bit);
    const range = toRange(start, end ?? -1, options);
    const bitmap = readBuffer(this.store, key);
    if (!bitmap) return bit === 1 ? -1 : 0;
    const [first, last] = bitsIn(bitmap, range);
    if (first > last) return -1;
    const offset = findBit(bitmap, bit, first, last);
    return offset < 0 && bit === 0 && end === undefined ? last + 1 : offset;
  }

  /** Stores the bitwise combination of `keys` in `destination`, and returns its length in bytes. */
  bitop(operation: BitOperation, destination: Key, ...keys: Many<Key>): number {
    const { store } = this;
    const names = toItems(keys, 'bitop');
    if (!BIT_OPERATIONS.includes(operation)) fail(SYNTAX);
    if (operation === 'not' && names.length > 1) {
      fail('ERR BITOP NOT must be called with a single source key.');
    }
    if (setsFirstApart(operation) && names.length < 2) {
      fail(`ERR BITOP ${operation.toUpperCase()} must be called with at least two source keys.`);
    }
    const sources = names.map((name) => readBuffer(store, name) ?? new StringBuffer());
    const result = combineBits(operation, sources);
    store.storeResult(destination, result.size > 0 ? result : undefined, 'set');
    return result.size;
  }

  /**
   * Reads and writes integers of any width at any bit offset. Each result is the field's value: the
   * old one for `set`, the new one for `incrby`, or `null` if `overflow: 'fail'` refused the write.
   */
  bitfield(key: Key, ...operations: Many<BitfieldOperation>): (IntegerOf<M> | null)[] {
    const { store } = this;
    const steps = toSteps(store, toItems(operations));
    let lastBit = -1;
    for (const { action, offset, type } of steps) {
      if (action !== 'get') lastBit = Math.max(lastBit, offset + type.width - 1);
    }
    if (lastBit < 0) return readFields(store, key, steps).map((value) => this.asInteger(value));

    const existing = editBuffer(store, key);
    const bitmap = existing ?? new StringBuffer();
    const { size } = bitmap;
    const grew = reach(bitmap, lastBit);
    const olds: Int64[] = [];
    const results: (IntegerOf<M> | null)[] = [];
    let changes = 0;
    try {
      for (const { type, offset, action, operand, overflow } of steps) {
        const old = type.read(bitmap, offset);
        const value =
          action === 'set' ? type.convert(operand, overflow) : type.add(old, operand, overflow);
        results.push(value === null ? null : this.asInteger(action === 'set' ? old : value));
        olds.push(old);
        if (value !== null && value !== old) type.write(bitmap, offset, value);
        if (value !== null && action !== 'get' && (grew || value !== old)) changes++;
      }
    } catch (error) {
      // A result was too large for this view, and a command that fails must change nothing.
      for (let i = olds.length; i-- > 0;) {
        if (steps[i].action !== 'get') steps[i].type.write(bitmap, steps[i].offset, olds[i]);
      }
      bitmap.resize(size);
      if (existing) store.changedQuietly(key);
      throw error;
    }
    if (!existing) store.put(key, bitmap);
    if (changes > 0) store.changedElements(key, 'setbit', changes);
    else if (grew) store.changedQuietly(key);
    return results;
  }

  /** `bitfield` for reads alone. It works even when memory is full. */
  bitfieldRo(key: Key, ...fields: Many<Bitfield>): IntegerOf<M>[] {
    const steps = toSteps(this.store, toItems(fields));
    if (steps.some((step) => step.action !== 'get')) {
      fail('ERR BITFIELD_RO only supports the GET subcommand');
    }
    return readFields(this.store, key, steps).map((value) => this.asInteger(value));
  }

  /** @internal Throws what `bitfield` would find wrong with `operations`. */
  checkBitfield(...operations: Many<BitfieldOperation>): void {
    toSteps(this.store, toItems(operations));
  }
}

/** Throws the error of `bitpos` unless `bit` is 0 or 1. */
export function checkBit(bit: number): asserts bit is 0 | 1 {
  if (bit !== 0 && bit !== 1) fail('ERR The bit argument must be 1 or 0.');
}

/** Checks the operations of `bitfield`, in order. */
function toSteps(store: Store, operations: readonly BitfieldOperation[]): Step[] {
  return operations.map((operation) => {
    checkOptions(operation, operationRules);
    const { set, incrby, overflow = 'wrap' } = operation;
    if (set !== undefined && incrby !== undefined) fail(SYNTAX);
    const type = fieldTypes.get(operation.type) ?? addFieldType(operation.type);
    const offset = toFieldOffset(operation.offset, type.width);
    checkOffset(store, offset);
    const action = set !== undefined ? 'set' : incrby !== undefined ? 'incrby' : 'get';
    return { type, offset, action, operand: toExactInteger(set ?? incrby ?? 0), overflow };
  });
}

function addFieldType(name: string): BitfieldType {
  if (!/^[iu][1-9]\d?$/.test(name)) fail(BAD_TYPE);
  const signed = name[0] === 'i';
  const width = Number(name.slice(1));
  if (width > (signed ? 64 : 63)) fail(BAD_TYPE);
  const type = new BitfieldType(signed, width);
  fieldTypes.set(name, type);
  return type;
}

function toFieldOffset(offset: number | string, width: number): number {
  if (typeof offset !== 'string') return offset;
  const index = (offset[0] === '#' ? parseInt64(offset.slice(1)) : undefined) ?? fail(BAD_OFFSET);
  // Redis lets the product wrap around.
  return typeof index === 'number'
    ? index * width
    : Number(BigInt.asIntN(64, index * BigInt(width)));
}

function checkOffset(store: Store, offset: number): void {
  const limit = 8 * Math.min(store.engine.tuning.protoMaxBulkLen, LONGEST_STRING);
  if (!Number.isInteger(offset) || offset < 0 || offset >= limit) fail(BAD_OFFSET);
}

/** Pads `bitmap` until it holds the bit at `offset`, and says whether it had to. */
function reach(bitmap: StringBuffer, offset: number): boolean {
  const grows = byteOf(offset) >= bitmap.size;
  if (grows) bitmap.resize(byteOf(offset) + 1);
  return grows;
}

function readFields(store: Store, key: Key, steps: readonly Step[]): Int64[] {
  const bitmap = readBuffer(store, key);
  return steps.map(({ type, offset }) => (bitmap ? type.read(bitmap, offset) : 0));
}

type Range = readonly [start: number, end: number, bitsPerUnit: number];

function toRange(start: number, end: number, options: BitRangeOptions | undefined): Range {
  if (options !== undefined) checkOptions(options, rangeRules);
  return [toInteger(start), toInteger(end), options?.unit === 'bit' ? 1 : 8];
}

/** The first and last bit of a range, clamped to `bitmap`. If it is empty, they are out of order. */
function bitsIn(bitmap: StringBuffer, [start, end, bitsPerUnit]: Range): [number, number] {
  const [first, last] = clampRange(start, end, (8 * bitmap.size) / bitsPerUnit);
  return [first * bitsPerUnit, (last + 1) * bitsPerUnit - 1];
}

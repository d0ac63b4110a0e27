// MessagePack as Redis speaks it: without the binary and extension types.

import { ArgumentError, LibraryError } from '../../errors.js';
import type { Machine } from '../../machine.js';
import { LuaTable } from '../../table.js';
import type { Fields, Value } from '../../values.js';
import { int32At, MOST_VALUES, stringAt } from '../arguments.js';
import { decodeFloat, decodeInteger, encodeFloat, encodeInteger } from './binary.js';
import { surveyKeys } from '../iteration.js';

/** Tables nested deeper than this are packed as nil, which is also what ends a cycle. */
const DEEPEST_NESTING = 16;

/** Deeper input is refused, before it can overflow the engine's stack. */
const DEEPEST_INPUT = 1000;

/** What one value costs to pack or unpack. */
const VALUE_STEPS = 8;

/** The `cmsgpack` table. */
export function createCmsgpack(): Fields {
  return {
    _NAME: 'cmsgpack',
    _VERSION: 'lua-cmsgpack 0.4.0',
    pack(args, vm) {
      if (args.length === 0) throw new ArgumentError(-1, 'MessagePack pack needs input.');
      return args.map((value) => pack(vm, value, 0)).join('');
    },
    unpack: (args, vm) => unpack(vm, stringAt(vm, args, 0), 0, 0),
    unpack_one: (args, vm) => unpack(vm, stringAt(vm, args, 0), 1, int32At(vm, args, 1, 0)),
    unpack_limit: (args, vm) =>
      unpack(vm, stringAt(vm, args, 0), int32At(vm, args, 1), int32At(vm, args, 2, 0)),
  };
}

function pack(vm: Machine, value: Value, depth: number): string {
  vm.spend(VALUE_STEPS);
  if (typeof value === 'boolean') return value ? '\xc3' : '\xc2';
  if (typeof value === 'number') return vm.string(packNumber(value));
  if (typeof value === 'string') {
    const { length } = value;
    const short = length >= 32 && length < 256;
    return vm.string((short ? tagged(0xd9, length, 1) : header(length, 0xa0, 32, 0xda)) + value);
  }
  if (!(value instanceof LuaTable) || depth === DEEPEST_NESTING) return '\xc0';

  const { count, greatest } = surveyKeys(vm, value);
  const isList = greatest === count;
  let packed = isList ? header(count, 0x90, 16, 0xdc) : header(count, 0x80, 16, 0xde);
  vm.allocate(64 * count);
  for (let place = 0, end = isList ? count : value.extent; place < end; place++) {
    const member = isList ? value.get(place + 1) : value.valueAt(place);
    if (member === undefined) continue;
    if (!isList) packed += pack(vm, value.keyAt(place), depth + 1);
    packed += pack(vm, member, depth + 1);
  }
  return packed;
}

function packNumber(value: number): string {
  if (!Number.isInteger(value) || Math.abs(value) > 2 ** 63) {
    return Math.fround(value) === value
      ? `\xca${encodeFloat(value, 4)}`
      : `\xcb${encodeFloat(value, 8)}`;
  }
  if (value >= -32 && value < 128) return String.fromCharCode(value & 0xff);
  // The tags for 1, 2, 4 and 8 bytes are consecutive.
  const span = value < 0 ? -2 * value : value + 1;
  const rank = span <= 2 ** 8 ? 0 : span <= 2 ** 16 ? 1 : span <= 2 ** 32 ? 2 : 3;
  return tagged((value < 0 ? 0xd0 : 0xcc) + rank, value, 1 << rank);
}

/** A length: within the `fixed` tag if under `limit`, or after the 16-bit `wide` tag or the next. */
function header(length: number, fixed: number, limit: number, wide: number): string {
  if (length < limit) return String.fromCharCode(fixed + length);
  return length < 2 ** 16 ? tagged(wide, length, 2) : tagged(wide + 1, length, 4);
}

function tagged(tag: number, value: number, size: number): string {
  return String.fromCharCode(tag) + encodeInteger(value, size, true);
}

/** Up to `limit` values after the offset of the next; or, with no limit or offset, just all. */
function unpack(vm: Machine, data: string, limit: number, offset: number): Value[] {
  if (offset < 0 || limit < 0) {
    throw new LibraryError(
      `Invalid request to unpack with offset of ${offset} and limit of ${data.length}.`,
    );
  }
  if (offset > data.length) {
    throw new LibraryError(`Start offset ${offset} greater than input length ${data.length}.`);
  }
  const everything = limit === 0 && offset === 0;
  const reader = new Reader(vm, data, offset);
  const values: Value[] = [];
  while (reader.offset < data.length && (everything || values.length < limit)) {
    if (values.push(reader.value(0)) >= MOST_VALUES) {
      throw new LibraryError(
        'stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)',
      );
    }
  }
  return everything ? values : [reader.offset < data.length ? reader.offset : -1, ...values];
}

class Reader {
  constructor(
    private readonly vm: Machine,
    private readonly data: string,
    public offset: number,
  ) {}

  value(depth: number): Value {
    if (depth > DEEPEST_INPUT) {
      throw new LibraryError('stack overflow (in function mp_decode_to_lua_array)');
    }
    this.vm.spend(VALUE_STEPS);
    const tag = this.data.charCodeAt(this.#advance(1));
    if (tag < 0x80) return tag;
    if (tag < 0x90) return this.#map(tag - 0x80, depth);
    if (tag < 0xa0) return this.#list(tag - 0x90, depth);
    if (tag < 0xc0) return this.#string(tag - 0xa0);
    if (tag >= 0xe0) return tag - 0x100;
    if (tag === 0xc0) return undefined;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag === 0xca || tag === 0xcb) return decodeFloat(this.#take(4 << (tag - 0xca)));
    // Redis reads even an unsigned 64-bit integer as signed.
    if (tag >= 0xcc && tag <= 0xd3) return decodeInteger(this.#take(1 << (tag & 3)), tag >= 0xcf);
    if (tag >= 0xde) return this.#map(this.#length(2 << (tag - 0xde)), depth);
    if (tag >= 0xdc) return this.#list(this.#length(2 << (tag - 0xdc)), depth);
    if (tag >= 0xd9) return this.#string(this.#length(1 << (tag - 0xd9)));
    throw new LibraryError('Bad data format in input.');
  }

  #list(length: number, depth: number): LuaTable {
    const values: Value[] = [];
    while (values.length < length) values.push(this.value(depth + 1));
    return this.vm.sequence(values);
  }

  #map(size: number, depth: number): LuaTable {
    const table = this.vm.table();
    for (let i = 0; i < size; i++) table.set(this.value(depth + 1), this.value(depth + 1));
    return table;
  }

  #string(length: number): string {
    return this.vm.string(this.#take(length));
  }

  #length(size: number): number {
    return decodeInteger(this.#take(size), false);
  }

  #take(size: number): string {
    return this.data.slice(this.#advance(size), this.offset);
  }

  /** Moves past `size` bytes, and returns where they begin. */
  #advance(size: number): number {
    if (this.offset + size > this.data.length) throw new LibraryError('Missing bytes in input.');
    return (this.offset += size) - size;
  }
}

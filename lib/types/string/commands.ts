import { checkOptions, flag, type Rules } from '../../core/options.js';
import { byteLength } from '../../encoding/bytes.js';
import { addInt64, type Int64, INT64_MIN, parseInt64 } from '../../encoding/int64.js';
import { addLongDoubles, parseLongDouble } from '../../encoding/long-double.js';
import {
  type EntriesLike,
  isBytes,
  type Key,
  type Many,
  toExactInteger,
  toInteger,
  toItems,
  toPairs,
  toText,
  type Value,
} from '../../engine/arguments.js';
import { fail, NOT_FINITE, NOT_FLOAT, NOT_INTEGER, OVERFLOW, SYNTAX } from '../../engine/errors.js';
import {
  Commands,
  type IntegerOf,
  type Mode,
  type Names,
  type StringOf,
} from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { expireAt, persist } from '../key/expiry-commands.js';
import { deadlineFrom, type LifetimeOptions, lifetimeRules } from '../shared/lifetime.js';
import {
  checkStringLength,
  editBuffer,
  editString,
  readBuffer,
  readString,
  toBuffer,
} from './access.js';
import { type Comparer, conditionRules, type ValueCondition } from './conditions.js';
import { StringBuffer } from './string-buffer.js';

/** The options of `set`. Without a lifetime or `keepTtl`, the key loses any deadline. */
export interface SetOptions extends LifetimeOptions, ValueCondition {
  /** Sets only a missing key. */
  nx?: boolean;
  /** Sets only an existing key. */
  xx?: boolean;
  /** Keeps the key's deadline. */
  keepTtl?: boolean;
  /** Returns the old value. */
  get?: boolean;
}

/** The options of `getex`. */
export interface GetexOptions extends LifetimeOptions {
  /** Takes away the key's deadline. */
  persist?: boolean;
}

const setRules: Rules<SetOptions> = /* @__PURE__ */ Object.assign(
  { nx: flag, xx: flag, keepTtl: flag, get: flag },
  lifetimeRules,
  conditionRules,
);
const getexRules: Rules<GetexOptions> = /* @__PURE__ */ Object.assign(
  { persist: flag },
  lifetimeRules,
);

/** Bytes beyond this many are stored as they are: as text, binary data takes twice the room. */
const LONG_BYTES = 256;
/** Text beyond this length is turned into a buffer rather than measured again and again. */
const LONG_TEXT = 16_384;

/** Commands on strings. Lengths and offsets are in bytes. */
export class StringCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<StringCommands<Mode>> = [
    'set',
    'mset',
    'msetnx',
    'append',
    'setrange',
    'incr',
    'incrby',
    'decr',
    'decrby',
    'incrbyfloat',
  ];

  /** The value of `key`, or `null`. */
  get(key: Key): StringOf<M> | null {
    return this.asStringOrNull(readString(this.store, key));
  }

  /** Sets `key`, whatever it held, and says whether it did. With `get`, returns the old value. */
  set(key: Key, value: Value, options: SetOptions & { get: true }): StringOf<M> | null;
  set(key: Key, value: Value, options?: SetOptions & { get?: false }): boolean;
  set(key: Key, value: Value, options?: SetOptions): StringOf<M> | null | boolean;
  set(key: Key, value: Value, options?: SetOptions): StringOf<M> | null | boolean {
    const { store } = this;
    const stored = toStored(store, value);
    if (options !== undefined) return setWithOptions(this, store, key, stored, options);
    store.setString(key, stored, Infinity);
    return true;
  }

  /** `get`, and then deletes the key. */
  getdel(key: Key): StringOf<M> | null {
    const value = this.get(key);
    if (value !== null) this.store.delete(key);
    return value;
  }

  /** `get`, and then changes the key's lifetime. */
  getex(key: Key, options: GetexOptions = {}): StringOf<M> | null {
    checkOptions(options, getexRules);
    const value = this.get(key);
    if (value === null) return null;
    const deadline = deadlineFrom(this.store, options, options.persist, 'getex');
    if (deadline !== undefined) expireAt(this.store, key, deadline);
    else if (options.persist) persist(this.store, key);
    return value;
  }

  /** The value of each key, with `null` for any that is missing or not a string. */
  mget(...keys: Many<Key>): (StringOf<M> | null)[] {
    return toItems(keys, 'mget').map((key) => {
      const value = this.store.readAny(key);
      return typeof value === 'string' || value instanceof StringBuffer
        ? this.asStringOrNull(value)
        : null;
    });
  }

  /** Sets several keys, whatever they held, and drops their deadlines. */
  mset<Given>(entries: EntriesLike<Given>): void {
    writeAll(this.store, toPairs(entries, 'mset'));
  }

  /** Sets several keys if none of them exists, and says whether it did. */
  msetnx<Given>(entries: EntriesLike<Given>): boolean {
    const pairs = toPairs(entries, 'msetnx');
    const free = pairs.every((key, i) => i % 2 === 1 || this.store.editAny(key) === undefined);
    if (free) writeAll(this.store, pairs);
    return free;
  }

  /** The length of the value, or 0 if `key` is missing. */
  strlen(key: Key): number {
    const value = readString(this.store, key) ?? '';
    if (typeof value !== 'string') return value.size;
    return value.length > LONG_TEXT ? toBuffer(this.store, key, value).size : byteLength(value);
  }

  /** Adds `value` to the end of the string, and returns the new length. */
  append(key: Key, value: Value): number {
    const { store } = this;
    const text = toText(value);
    const buffer = editBuffer(store, key);
    const length = (buffer?.size ?? 0) + byteLength(text);
    checkStringLength(store, length);
    if (buffer) buffer.write(buffer.size, text);
    else store.put(key, text);
    store.changed(key, 'append');
    return length;
  }

  /** The bytes from `start` to `end`, inclusive. Negative offsets count from the end. */
  getrange(key: Key, start: number, end: number): StringOf<M> {
    start = toInteger(start);
    end = toInteger(end);
    const buffer = readBuffer(this.store, key);
    if (!buffer || (end < 0 && start < 0 && start > end)) return this.asString('');
    const [first, last] = clampRange(start, end, buffer.size);
    return this.asBytes(buffer.data.subarray(first, last + 1));
  }

  /** Overwrites from `offset` on, padding with zero bytes, and returns the new length. */
  setrange(key: Key, offset: number, value: Value): number {
    const { store } = this;
    const text = toText(value);
    offset = toInteger(offset);
    if (offset < 0) fail('ERR offset is out of range');
    const old = editString(store, key) ?? '';
    if (text === '') return typeof old === 'string' ? byteLength(old) : old.size;
    checkStringLength(store, offset + byteLength(text));
    const buffer = typeof old === 'string' ? toBuffer(store, key, old) : old;
    buffer.write(offset, text);
    store.changed(key, 'setrange');
    return buffer.size;
  }

  /** Adds 1 to a 64-bit integer, and returns the result. A missing key counts as 0. */
  incr(key: Key): IntegerOf<M> {
    return this.incrby(key, 1);
  }

  /** `incr`, by -1. */
  decr(key: Key): IntegerOf<M> {
    return this.incrby(key, -1);
  }

  /** `incr`, by `increment`. */
  incrby(key: Key, increment: number | bigint): IntegerOf<M> {
    const { store } = this;
    const step = toExactInteger(increment);
    const sum = addInt64(integerIn(editString(store, key) ?? '0'), step) ?? fail(OVERFLOW);
    const result = this.asInteger(sum);
    store.put(key, String(sum));
    store.changed(key, 'incrby');
    return result;
  }

  /** `incr`, by minus `decrement`. */
  decrby(key: Key, decrement: number | bigint): IntegerOf<M> {
    const step = toExactInteger(decrement);
    if (step === INT64_MIN) fail('ERR decrement would overflow');
    return this.incrby(key, -step);
  }

  /** Adds to a decimal number, and returns the result. A missing key counts as 0. */
  incrbyfloat(key: Key, increment: number): number;
  /** Adds to a decimal number, with all of Redis's precision: text goes in and comes out. */
  incrbyfloat(key: Key, increment: string): string;
  incrbyfloat(key: Key, increment: number | string): number | string {
    const { store } = this;
    const old = parseLongDouble(String(editString(store, key) ?? '0')) ?? fail(NOT_FLOAT);
    const step = parseLongDouble(toText(increment)) ?? fail(NOT_FLOAT);
    const sum = store.put(key, addLongDoubles(old, step) ?? fail(NOT_FINITE));
    store.changed(key, 'incrbyfloat');
    return typeof increment === 'string' ? sum : Number(sum);
  }

  /** @internal `get`, but a buffer comes as bytes, and is not decoded only to be encoded again. */
  getAsStored(key: Key): string | Uint8Array | null {
    const value = readString(this.store, key) ?? null;
    return typeof value === 'string' ? value : value && value.data.slice(0, value.size);
  }
}

/**
 * Inclusive, perhaps negative, offsets into a string of `length` units. Unlike a list's, a range
 * that ends before the start keeps the first unit. If it is empty, the results are out of order.
 */
export function clampRange(start: number, end: number, length: number): [number, number] {
  const first = Math.max(start < 0 ? start + length : start, 0);
  return [first, Math.min(Math.max(end < 0 ? end + length : end, 0), length - 1)];
}

function setWithOptions<M extends Mode>(
  commands: StringCommands<M> & Comparer,
  store: Store,
  key: Key,
  value: string | StringBuffer,
  options: SetOptions,
): StringOf<M> | null | boolean {
  if (!isLoneLifetime(options)) checkOptions(options, setRules);
  const { nx, xx, keepTtl, get } = options;
  if (nx && xx) fail(SYNTAX);
  const deadline = deadlineFrom(store, options, keepTtl, 'set');
  const old = get ? commands.get(key) : null;
  let isAllowed = nx ? store.editAny(key) === undefined : !xx || store.peek(key) !== undefined;
  if ((options.ifEq ?? options.ifNe ?? options.ifDeq ?? options.ifDne) !== undefined) {
    isAllowed =
      commands.compareValue?.(key, options, nx || xx) ??
      fail('ERR this option needs conditionals in defineDatabase');
  }
  if (isAllowed) writeString(store, key, value, deadline, keepTtl);
  return get ? old : isAllowed;
}

/** Sets a string, with a deadline, or the one that it has, or none. */
export function writeString(
  store: Store,
  key: Key,
  value: string | StringBuffer,
  deadline: Int64 | undefined,
  keepTtl: boolean | undefined,
): void {
  store.setString(key, value, keepTtl ? undefined : (deadline ?? Infinity));
  if (deadline !== undefined) store.notify(key, 'expire', 'g');
}

/** `ex` or `px` alone is so common, and a write so quick, that the general check would show. */
function isLoneLifetime(options: SetOptions): boolean {
  let count = 0;
  for (const _ in options) count++;
  return count === 1 && typeof (options.ex ?? options.px) === 'number';
}

function toStored(store: Store, value: Value): string | StringBuffer {
  const isOrdinary = typeof value === 'string' && value.length <= LONG_TEXT && value.isWellFormed();
  return isOrdinary ? value : convert(store, value);
}

function convert(store: Store, value: Value): string | StringBuffer {
  if (!isBytes(value) || value.length <= LONG_BYTES) return checked(store, toText(value));
  checkStringLength(store, value.length);
  return new StringBuffer(new Uint8Array(value));
}

/** Returns `text`, unless it is too long for a string. */
export function checked(store: Store, text: string): string {
  if (text.length > LONG_TEXT && 3 * text.length > store.engine.tuning.protoMaxBulkLen) {
    checkStringLength(store, byteLength(text));
  }
  return text;
}

function writeAll(store: Store, pairs: string[]): void {
  for (const text of pairs) checked(store, text);
  for (let i = 0; i < pairs.length; i += 2) store.setString(pairs[i], pairs[i + 1], Infinity);
}

function integerIn(value: string | StringBuffer): Int64 {
  const tooLong = typeof value !== 'string' && value.size > 20;
  return (tooLong ? undefined : parseInt64(value.toString())) ?? fail(NOT_INTEGER);
}

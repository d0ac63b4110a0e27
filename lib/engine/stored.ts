import { stringBytes } from '../encoding/heap.js';
import { StringBuffer } from '../types/string/string-buffer.js';
import { fail, WRONG_TYPE } from './errors.js';

/** A key's type, as TYPE reports it. `MBbloom--` is a Bloom filter. */
export type TypeName = 'string' | 'list' | 'hash' | 'set' | 'zset' | 'stream' | 'MBbloom--';

/** What the store needs from each kind of value but plain text. */
export interface Structure {
  readonly type: TypeName;
  /** The number of elements. A list, hash, set or sorted set with none is deleted. */
  readonly size: number;
  /** An estimate of its share of the heap. */
  readonly bytes: number;
  /** What OBJECT ENCODING reports. The default is `raw`. */
  readonly encoding?: string;
  /** A copy that shares nothing that can change. */
  clone(): Structure;

  /** For elements with deadlines: a time no later than the earliest, or else `Infinity`. */
  readonly nextDeadline?: number;
  /** Removes up to `limit` elements whose deadline is `now` or earlier, and counts them. */
  expire?(now: number, limit: number): number;
}

/** The value of a key. */
export type Stored = string | Structure;

/** The class of a structure. */
export type Kind<Value> = { prototype: Value } & Function;

/** The type of `value`, as TYPE reports it. */
export function typeOf(value: Stored): TypeName {
  return typeof value === 'string' ? 'string' : value.type;
}

/** The heap cost of `value`. */
export function bytesOf(value: Stored): number {
  return typeof value === 'string' ? stringBytes(value) : value.bytes;
}

/** The heap cost of a key and its value. */
export function weigh(key: string, value: Stored): number {
  return stringBytes(key) + bytesOf(value);
}

/** `value`, if it is missing or of this `kind`. Otherwise it throws WRONGTYPE. */
export function ofKind<Value>(value: Stored | undefined, kind: Kind<Value>): Value | undefined {
  return value === undefined || value instanceof kind ? (value as Value) : fail(WRONG_TYPE);
}

/** `ofKind` for a string, in whichever form it has. */
export function ofStringKind(value: Stored | undefined): string | StringBuffer | undefined {
  return typeof value === 'string' ? value : ofKind(value, StringBuffer);
}

/** Whether `value` is a collection that has lost its last element, and so ceases to exist. */
export function isSpent(value: Stored): boolean {
  if (typeof value === 'string' || value.size > 0) return false;
  const { type } = value;
  return type === 'list' || type === 'hash' || type === 'set' || type === 'zset';
}

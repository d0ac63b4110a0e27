import { stringBytes } from '../encoding/heap.js';
import type { AttachmentName, TypeName } from '../types/listing.js';
import type { EventClass } from './audience/notifications.js';
import type { EncodingLimits } from './encodings.js';
import { fail, WRONG_TYPE } from './errors.js';
import type { Trail } from './trail.js';

export type { AttachmentName, TypeName };

/** What the engine must be told of a type. All of its values share one such object. */
export interface TypeTraits {
  /** The class of the keyspace events that its own commands raise. */
  readonly eventClass: EventClass;
  /** Whether a key is deleted with its last element. */
  readonly vanishesWhenEmpty: boolean;
  /** The events of writes that add nothing, after which a blocked command is not tried again. */
  readonly barrenEvents?: readonly string[];
  /** The event for elements that have expired. */
  readonly expiryEvent?: string;
}

/** What the engine needs from every value but plain text. */
export interface Structure {
  readonly type: TypeName;
  readonly traits: TypeTraits;
  /** The number of elements. */
  readonly size: number;
  /** An estimate of its share of the heap. */
  readonly bytes: number;
  /** What OBJECT ENCODING reports. The default is `raw`. */
  readonly encoding?: string;
  /** In place of `encoding`, for a value that works it out only when asked. */
  encodingUnder?(limits: EncodingLimits): string;
  /** Where it reports its changes while a journal follows it. */
  trail?: Trail<readonly unknown[]>;
  /** A copy that shares nothing that can change. */
  clone(): Structure;

  /** For elements with deadlines: a time no later than the earliest, or else `Infinity`. */
  readonly nextDeadline?: number;
  /** Removes up to `limit` elements whose deadline is `now` or earlier, and counts them. */
  expire?(now: number, limit: number): number;
}

/**
 * Something that belongs to a database rather than to a key, such as a set of indexes. A database
 * has at most one of each type. It counts toward the memory bound, moves with the keys, and is saved
 * in snapshots and journals.
 */
export interface Attachment {
  readonly type: AttachmentName;
  /** An estimate of its share of the heap. */
  readonly bytes: number;
  /** All that cannot be rebuilt from the keys. The command set named `type` revives it from this. */
  readonly saved: string;
  /** Whether it has nothing to keep. Attaching it then removes any of its type. */
  readonly isEmpty: boolean;
  /**
   * Hears what `key` now holds, if anything: for each key when it is attached, and then after every
   * write, removal, expiry or eviction. It is called in mid-command, so it must run no command.
   */
  follow(key: string, value: Stored | undefined): void;
}

/** The value of a key. */
export type Stored = string | Structure;

/** The structures of the type called `Name`. */
export type StructureNamed<Name extends TypeName> = Structure & { readonly type: Name };

/** The class of a structure. */
export type ClassOf<Value> = { prototype: Value } & Function;

/** The traits of plain text, and of any structure that stands for it. */
export const TEXT_TRAITS: TypeTraits = { eventClass: '$', vanishesWhenEmpty: false };

/** The type of `value`, as TYPE reports it. */
export function typeOf(value: Stored): TypeName {
  return typeof value === 'string' ? 'string' : value.type;
}

export function traitsOf(value: Stored): TypeTraits {
  return typeof value === 'string' ? TEXT_TRAITS : value.traits;
}

/**
 * An attachment as it has been read: mere text, until its command set revives it. So a bundle that
 * can read files carries none of its code.
 */
export function dormant(type: string, saved: string): Attachment {
  const bytes = stringBytes(saved);
  return { type: type as AttachmentName, saved, bytes, isEmpty: false, follow() {} };
}

/** The heap cost of `value`. */
export function bytesOf(value: Stored): number {
  return typeof value === 'string' ? stringBytes(value) : value.bytes;
}

/** The heap cost of a key and its value. */
export function weigh(key: string, value: Stored): number {
  return stringBytes(key) + bytesOf(value);
}

/** `value`, if it is missing or of this class. Otherwise it throws WRONGTYPE. @inline */
export function ofClass<Value>(value: Stored | undefined, type: ClassOf<Value>): Value | undefined {
  return value === undefined || value instanceof type ? (value as Value) : fail(WRONG_TYPE);
}

/** Whether `value` is a collection that has lost its last element, and so ceases to exist. */
export function isSpent(value: Stored): boolean {
  return typeof value !== 'string' && value.size === 0 && value.traits.vanishesWhenEmpty;
}

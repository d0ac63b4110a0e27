import type { KeyloftError } from '../core/error.js';
import { fromBytes } from '../encoding/bytes.js';
import { formatDouble } from '../encoding/float.js';
import { narrow } from '../encoding/int64.js';

/** The version of RESP that a session speaks. */
export type Protocol = 2 | 3;

/**
 * What a handler returns, in either protocol. A string or bytes is a bulk string, a number or bigint
 * an integer, a boolean the integer 1 or 0, and `null` the null bulk string.
 */
export type Reply =
  string | Uint8Array | number | bigint | boolean | null | KeyloftError | Shape | readonly Reply[];

/** A reply that no plain JS value stands for. */
export type Shape =
  | { readonly kind: 'status' | 'double' | 'verbatim' | 'bigNumber'; readonly value: string }
  | {
      readonly kind: 'map' | 'set' | 'pairs' | 'push' | 'several';
      readonly value: readonly Reply[];
    }
  | { readonly kind: 'resp2' | 'resp3'; readonly value: Reply }
  | { readonly kind: 'boolean'; readonly value: boolean }
  | { readonly kind: 'nullArray'; readonly value: null };

/** A reply as a client that speaks RESP2 would return it. An error can be an element of EXEC's. */
export type ReplyValue = string | number | bigint | null | KeyloftError | ReplyValue[];

/** `+OK`. */
export const OK: Shape = { kind: 'status', value: 'OK' };

/** `*-1` in RESP2, and null in RESP3. */
export const NULL_ARRAY: Shape = { kind: 'nullArray', value: null };

/** A simple string, such as `+PONG`. */
export function status(text: string): Shape {
  return { kind: 'status', value: text };
}

/** A double in RESP3, and a bulk string in RESP2. A string is taken as already formatted. */
export function double(value: number | string | null): Reply {
  if (value === null) return null;
  return { kind: 'double', value: typeof value === 'string' ? value : formatDouble(value) };
}

/** Keys and values in turn: a map in RESP3, and a flat array in RESP2. */
export function map(keysAndValues: readonly Reply[]): Shape {
  return { kind: 'map', value: keysAndValues };
}

/** A {@link map} with fixed field names, as the introspection commands give. */
export function record(fields: Readonly<Record<string, Reply>>): Shape {
  return map(Object.entries(fields).flat());
}

/** A set in RESP3, and an array in RESP2. */
export function set(members: readonly Reply[]): Shape {
  return { kind: 'set', value: members };
}

/** Firsts and seconds in turn: an array of two-element arrays in RESP3, and flat in RESP2. */
export function pairs(firstsAndSeconds: readonly Reply[]): Shape {
  return { kind: 'pairs', value: firstsAndSeconds };
}

/** Out-of-band data in RESP3, and an array in RESP2. */
export function push(elements: readonly Reply[]): Shape {
  return { kind: 'push', value: elements };
}

/** Pushes sent one after another with nothing around them, as SUBSCRIBE answers for each channel. */
export function several(pushes: readonly Shape[]): Shape {
  return { kind: 'several', value: pushes };
}

/** `reply` in the given protocol, whichever its session speaks by the time it is sent. */
export function inProtocol(protocol: Protocol, reply: Reply): Shape {
  return { kind: protocol === 2 ? 'resp2' : 'resp3', value: reply };
}

/** Text for people: a verbatim string in RESP3, and a bulk string in RESP2. `format` has 3 bytes. */
export function verbatim(text: string, format = 'txt'): Shape {
  return { kind: 'verbatim', value: `${format}:${text}` };
}

/** A big number in RESP3, and a bulk string in RESP2. */
export function bigNumber(digits: string): Shape {
  return { kind: 'bigNumber', value: digits };
}

/** A true boolean in RESP3, and 1 or 0 in RESP2. */
export function boolean(value: boolean): Shape {
  return { kind: 'boolean', value };
}

/** Whether `reply` is an array. Unlike `Array.isArray`, this narrows a read-only one. */
export const isArray = Array.isArray as (reply: Reply) => reply is readonly Reply[];

/** The plain reply that RESP2 sends in place of `shape`, which is not a status or a null array. */
export function flatten(shape: Shape): Reply {
  return shape.kind === 'verbatim' ? shape.value.slice('txt:'.length) : shape.value;
}

/** Whether `reply` is out-of-band data, which CLIENT REPLY does not silence. */
export function isPush(reply: Reply): boolean {
  const { kind } = Object(reply) as Partial<Shape>;
  return kind === 'push' || kind === 'several';
}

/** `reply` as plain values, in the shape that RESP2 gives it. */
export function toValue(reply: Reply): ReplyValue {
  if (typeof reply === 'boolean') return Number(reply);
  if (typeof reply === 'bigint') return narrow(reply);
  if (typeof reply !== 'object' || reply === null) return reply;
  if (isArray(reply)) return reply.map(toValue);
  if ('kind' in reply) return toValue(flatten(reply));
  return reply instanceof Error ? reply : fromBytes(reply);
}

import { canonical } from '../encoding/bytes.js';
import { check, type Rule } from './options.js';

/** A key, channel or pattern: text, or any bytes. */
export type Key = string | Uint8Array;

/** A value, field or member. A number is stored as its decimal text. */
export type Value = Key | number | bigint;

/** The rule for an option that is a `Value`. */
export const valueRule: Rule = [
  'a string, a Uint8Array or a number',
  (value) => isNumeric(value) || typeof value === 'string' || isBytes(value),
];

/** Whether `value` is a `Uint8Array`, even one from another realm, as under Jest. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === 'Uint8Array';
}

export function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** The string that stands for `value` in storage. Throws a `TypeError` for any other type. */
export function toText(value: Value): string {
  if (typeof value === 'string') return canonical(value);
  if (isNumeric(value)) return String(value);
  if (!isBytes(value)) check('A key or value', value, valueRule);
  return canonical(value);
}

/** The text of a limiter's key. That often comes from a request, which may lack it. */
export function quotaKey(key: Value): string {
  check('key', key, valueRule);
  return toText(key);
}

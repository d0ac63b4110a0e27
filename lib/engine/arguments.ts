import { check, object, type Rule } from '../core/options.js';
import { isNumeric, toText, type Value } from '../core/text.js';
import { type Int64, toInt64 } from '../encoding/int64.js';
import { fail, NOT_INTEGER, wrongArity } from './errors.js';

export { isBytes, type Key, toText, type Value, valueRule } from '../core/text.js';

/** Trailing arguments, given one by one or as one array. An array may be of any length. */
export type Many<Item> = Item[] | [items: readonly Item[]];

/** One item, or an array of any length. */
export type OneOrMany<Item> = Item | readonly Item[];

/** Names with their values: a plain object, or a `Map` or any other iterable of pairs. */
export type Entries = Readonly<Record<string, Value>> | Iterable<readonly [Value, Value]>;

/**
 * `Entries`, or an object of type `Given` if its properties are all values. TypeScript does not take
 * an interface for a `Record`.
 */
export type EntriesLike<Given> =
  | Entries
  | (Given &
      object & { readonly [Name in keyof Given]: Value } & { readonly [Symbol.iterator]?: never });

/** The rule for an option that is a number or a bigint. */
export const numericRule: Rule = ['a number or a bigint', isNumeric];

/** The rule for an array. */
export const arrayRule: Rule = ['an array', Array.isArray];

const pairRule: Rule = ['a [name, value] pair', (value) => Array.isArray(value)];

/** The items of trailing arguments. If `command` is named, it needs at least one. */
export function toItems<Item>(items: Many<Item>, command?: string): readonly Item[] {
  const flat = (items.length === 1 && Array.isArray(items[0]) ? items[0] : items) as Item[];
  if (flat.length === 0 && command) fail(wrongArity(command));
  // `map` would pass over a hole unchecked, and the command would trip on it halfway through.
  for (let i = 0; i < flat.length; i++) {
    if (flat[i] === undefined) throw new TypeError(`Item ${i} must be given; got undefined`);
  }
  return flat;
}

/** `toItems`, then `toText` on each, into a new array. */
export function toTexts(values: Many<Value>, command?: string): string[] {
  const items = toItems(values, command);
  // `map` makes another kind of array once it is optimised, which would undo its callers' code.
  const texts = new Array<string>(items.length);
  for (let i = 0; i < items.length; i++) texts[i] = toText(items[i]);
  return texts;
}

/** `toTexts` for one argument that is not the last. */
export function toTextList(values: OneOrMany<Value>, command?: string): string[] {
  return toTexts([values] as Many<Value>, command);
}

/** Entries as a flat array of name, value, name, value… `command` needs at least one pair. */
export function toPairs<Given>(given: EntriesLike<Given>, command: string): string[] {
  check('entries', given, object);
  const entries = given as Entries;
  const flat: string[] = [];
  if (Symbol.iterator in entries) {
    for (const pair of entries) {
      check('Each entry', pair, pairRule);
      flat.push(toText(pair[0]), toText(pair[1]));
    }
  } else {
    for (const name of Object.keys(entries)) flat.push(toText(name), toText(entries[name]));
  }
  if (flat.length === 0) fail(wrongArity(command));
  return flat;
}

/** A 64-bit integer argument. A number must be safe, because it may have been rounded already. */
export function toExactInteger(value: number | bigint, message = NOT_INTEGER): Int64 {
  if (Number.isSafeInteger(value)) return value;
  return (typeof value === 'bigint' ? toInt64(value) : undefined) ?? fail(message);
}

/** An index, offset or count. Beyond 2^53 it is rounded, which no such use can notice. */
export function toInteger(value: number | bigint, message = NOT_INTEGER): number {
  return Number.isInteger(value) ? (value as number) : Number(toExactInteger(value, message));
}

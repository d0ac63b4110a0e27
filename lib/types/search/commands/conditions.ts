// An object of conditions becomes a query without ever being parsed, so no value can be an operator.

import {
  check,
  checkOptions,
  finiteNumber,
  flag,
  nonNegativeNumber,
  numberRule,
  oneOf,
  type Rule,
} from '../../../core/options.js';
import { arrayRule, isBytes, type OneOrMany, toText } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { type GeoUnit, metresIn } from '../../geo/units.js';
import { checkDepth } from '../errors.js';
import { type FieldDefinition, textRule } from '../indexing/schema.js';
import type { SearchIndex } from '../indexing/search-index.js';
import { wordsOf } from '../indexing/words.js';
import type { Query } from '../query/tree.js';

/** A vector: its numbers, or in a `Uint8Array` its little-endian bytes. */
export type FtVector = readonly number[] | Float32Array | Float64Array | Int8Array | Uint8Array;

/** Bounds on a numeric field. */
export interface FtRange {
  gt?: number;
  gte?: number;
  lt?: number;
  lte?: number;
}

/**
 * What a field must have. A plain value is a tag, a number, or words that must all be there. An array
 * is any one of several conditions.
 */
export type FtCondition = OneOrMany<
  | string
  | number
  | boolean
  | FtRange
  | { prefix: string }
  | { phrase: string }
  | { longitude: number; latitude: number; radius: number; unit?: GeoUnit }
  | { vector: FtVector; radius: number }
  | { missing: boolean }
>;

/** Conditions by the name of their field, all of which must hold. `{}` matches every document. */
export interface FtConditions {
  /** A condition on text, which any text fields may meet between them. */
  $text?: FtCondition;
  $and?: readonly FtConditions[];
  $or?: readonly FtConditions[];
  $not?: FtConditions;
  [field: string]: FtCondition | FtConditions | readonly FtConditions[] | undefined;
}

export const vectorRule: Rule = [
  'an array or typed array of finite numbers',
  (value) =>
    (Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value)) &&
    Array.from(value as number[]).every(Number.isFinite),
];

/** A `Map`, a `Date` or a promise has no properties, and so would pass for no conditions. */
const recordRule: Rule = [
  'a plain object',
  (value) => Object.prototype.toString.call(value) === '[object Object]',
];

const boundRule = /* @__PURE__ */ numberRule('a number', (value) => !Number.isNaN(value));

const tagRule: Rule = [
  'a string, a number, a boolean or { prefix }',
  (value) => ['string', 'number', 'boolean'].includes(typeof value),
];

/** A vector as a query holds it. */
export function toVector(vector: FtVector): ArrayLike<number> | string {
  check('vector', vector, vectorRule);
  return isBytes(vector) ? toText(vector) : vector;
}

/** A condition that is `undefined` is an error, since to skip it would widen the search. */
export function toQuery(index: SearchIndex, conditions: unknown, depth = 0): Query {
  check('conditions', conditions, recordRule);
  checkDepth(depth, 'query');
  const parts = Object.entries(conditions as object).map(([name, given]): Query => {
    if (name === '$not') return { kind: 'not', part: toQuery(index, given, depth + 1) };
    if (name === '$text') return either(given, (one) => onText(index, name, one));
    if (name !== '$and' && name !== '$or') return onField(index, name, given);
    check(name, given, arrayRule);
    const inner = Array.from(given as unknown[], (one) => toQuery(index, one, depth + 1));
    return { kind: name === '$and' ? 'and' : 'or', parts: inner };
  });
  return parts.length === 1 ? parts[0] : { kind: 'and', parts };
}

function either(given: unknown, convert: (one: unknown) => Query): Query {
  return Array.isArray(given)
    ? { kind: 'or', parts: Array.from(given, (one) => convert(one)) }
    : convert(given);
}

function has<Name extends string>(given: unknown, name: Name): given is Record<Name, never> {
  return typeof given === 'object' && given !== null && name in given;
}

/** Checks an object that has just one property, and returns that. */
function only<Value>(given: Record<string, Value>, name: string, rule: Rule): Value {
  checkOptions(given, { [name]: rule });
  check(name, given[name], rule);
  return given[name];
}

function onField(index: SearchIndex, name: string, given: unknown): Query {
  const { definition } =
    index.field(toText(name)) ??
    fail(`ERR the index ${index.definition.name} has no field ${name}`);
  if (definition.noIndex) fail(`ERR the field ${name} is not indexed`);
  return either(given, (one) => {
    if (!has(one, 'missing')) return onValue(index, definition, one);
    const part: Query = { kind: 'missing', field: definition.name };
    return only<boolean>(one, 'missing', flag) ? part : { kind: 'not', part };
  });
}

function onValue(
  index: SearchIndex,
  { name: field, type }: FieldDefinition,
  given: unknown,
): Query {
  switch (type) {
    case 'text':
      return { kind: 'within', fields: [field], part: onText(index, field, given) };
    case 'tag': {
      const isPrefix = has(given, 'prefix');
      if (!isPrefix) check(field, given, tagRule);
      const text = toText(isPrefix ? only(given, 'prefix', textRule) : String(given).trim());
      return { kind: 'tags', field, patterns: [{ match: isPrefix ? 'prefix' : 'exact', text }] };
    }
    case 'numeric':
      return onNumber(field, given);
    case 'geo': {
      check(field, given, ['{ longitude, latitude, radius }', recordRule[1]]);
      const circle = given as {
        longitude: number;
        latitude: number;
        radius: number;
        unit?: GeoUnit;
      };
      const rules = { longitude: finiteNumber, latitude: finiteNumber, radius: finiteNumber };
      checkOptions(circle, { ...rules, unit: oneOf(['m', 'km', 'ft', 'mi']) });
      return {
        kind: 'circle',
        field,
        centre: circle,
        metres: circle.radius * metresIn(circle.unit ?? 'm'),
      };
    }
    case 'vector': {
      check(field, given, ['{ vector, radius }', recordRule[1]]);
      const ball = given as { vector: FtVector; radius: number };
      checkOptions(ball, { vector: vectorRule, radius: nonNegativeNumber });
      check('radius', ball.radius, nonNegativeNumber);
      return {
        kind: 'ball',
        target: { field, vector: toVector(ball.vector) },
        radius: ball.radius,
      };
    }
  }
}

function onNumber(field: string, given: unknown): Query {
  if (!recordRule[1](given)) {
    check(field, given, ['a number or a range', boundRule[1]]);
    return { kind: 'range', field, range: { min: given as number, max: given as number } };
  }
  const bounds = given as FtRange;
  checkOptions(bounds, { gt: boundRule, gte: boundRule, lt: boundRule, lte: boundRule });
  const { gt, gte = -Infinity, lt, lte = Infinity } = bounds;
  const [min, max] = [Math.max(gt ?? gte, gte), Math.min(lt ?? lte, lte)];
  return {
    kind: 'range',
    field,
    range: { min, max, excludesMin: min === gt, excludesMax: max === lt },
  };
}

/** Text that has no words, or only stop words, matches nothing. */
function onText(index: SearchIndex, name: string, given: unknown): Query {
  if (has(given, 'phrase')) {
    return { kind: 'phrase', words: index.wordsIn(toText(only(given, 'phrase', textRule))) };
  }
  const isPrefix = has(given, 'prefix');
  if (!isPrefix) check(name, given, ['a string, { prefix } or { phrase }', textRule[1]]);
  const text = toText(isPrefix ? only(given, 'prefix', textRule) : (given as string));
  if (given === '') return { kind: 'word', pattern: { match: 'exact', text } };
  const words = wordsOf(text);
  // The start of a word may look like a stop word, as "the" does on the way to "theatre".
  const begun = isPrefix ? words.pop() : undefined;
  const parts: Query[] = [];
  for (const word of words.length > 1 ? new Set(words) : words) {
    if (!index.stopWords.has(word))
      parts.push({ kind: 'word', pattern: { match: 'word', text: word } });
  }
  if (begun) parts.push({ kind: 'word', pattern: { match: 'prefix', text: begun } });
  return parts.length === 1 ? parts[0] : { kind: parts.length > 0 ? 'and' : 'or', parts };
}

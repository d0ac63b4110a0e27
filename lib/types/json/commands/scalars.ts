import { check, type Rule } from '../../../core/options.js';
import { narrow, toInt64 } from '../../../encoding/int64.js';
import { type Key, numericRule } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import {
  floatNode,
  isInteger,
  isNumber,
  type JsonNode,
  type JsonNumber,
  toDouble,
} from '../node.js';
import type { ParsedJson } from '../parse.js';
import type { Place } from '../place.js';
import { fromNode, toNode } from '../values.js';
import { type ByPath, editEach, textRule, toPath } from './matches.js';

/** A number from a document in mode `M`. Only an integer beyond 2^53 is ever a bigint. */
export type JsonNumberOf<M extends Mode> = M['integers'] extends 'bigint'
  ? number | bigint
  : number;

interface Operation {
  doubles(a: number, b: number): number;
  integers(a: bigint, b: bigint): bigint;
}

const OPERATIONS = {
  numincrby: { doubles: (a, b) => a + b, integers: (a, b) => a + b },
  nummultby: { doubles: (a, b) => a * b, integers: (a, b) => a * b },
  numpowby: { doubles: (a, b) => a ** b, integers: wrappingPower },
} satisfies Record<string, Operation>;

/** The commands that do arithmetic. */
export type Arithmetic = keyof typeof OPERATIONS;

const NO_NUMBER = 'bad input number';

const arithmeticRule: Rule = [
  'a command',
  (name) => Object.keys(OPERATIONS).includes(name as string),
];

/** Changing the numbers, strings and booleans in JSON documents. */
export class JsonScalarCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<JsonScalarCommands<Mode>> = [
    'jsonStrappend',
    'jsonToggle',
  ];

  /** Adds to each number at `path`, and returns the sums. Two integers wrap around at 64 bits. */
  jsonNumincrby<Path extends string>(
    key: Key,
    path: Path,
    increment: number | bigint,
  ): ByPath<Path, JsonNumberOf<M>> {
    check('increment', increment, numericRule);
    return calculate(this.store, key, path, 'numincrby', increment, plain<M>(this.returnsBigints));
  }

  /** Multiplies each number at `path`, and returns the products. */
  jsonNummultby<Path extends string>(
    key: Key,
    path: Path,
    factor: number | bigint,
  ): ByPath<Path, JsonNumberOf<M>> {
    check('factor', factor, numericRule);
    return calculate(this.store, key, path, 'nummultby', factor, plain<M>(this.returnsBigints));
  }

  /** @internal Arithmetic whose results keep their types. */
  jsonCalculate(key: Key, path: string, command: Arithmetic, operand: ParsedJson): JsonNode {
    check('command', command, arithmeticRule);
    return calculate(this.store, key, path, command, operand, (result) => result);
  }

  /** Appends to each string at `path`, and returns their lengths in bytes. */
  jsonStrappend<Path extends string>(key: Key, path: Path, suffix: string): ByPath<Path, number> {
    check('suffix', suffix, textRule);
    const text = toNode(suffix, this.store.engine.weighs) as string;
    return editEach(this.store, key, toPath(path), {
      event: 'json.strappend',
      unfit: 'not a string',
      fits: (node) => typeof node === 'string',
      apply: (document, place) => document.append(place, text),
    });
  }

  /** Flips each boolean at `path`, and returns the new values. */
  jsonToggle<Path extends string>(key: Key, path: Path): ByPath<Path, boolean> {
    return editEach(this.store, key, toPath(path), {
      event: 'json.toggle',
      unfit: 'not a bool',
      fits: (node) => typeof node === 'boolean',
      apply(document, place) {
        const value = !document.at(place);
        document.replace(place, value);
        return value;
      },
    });
  }
}

function plain<M extends Mode>(allowsBigints: boolean): (result: JsonNumber) => JsonNumberOf<M> {
  return (result) => fromNode(result, allowsBigints) as JsonNumberOf<M>;
}

/** `show` makes a number into a result, and may throw. */
function calculate<Path extends string, Result>(
  store: Store,
  key: Key,
  path: Path,
  command: Arithmetic,
  value: unknown,
  show: (result: JsonNumber) => Result,
): ByPath<Path, Result> {
  const operand = toNode(value, false);
  const next = (node: JsonNode): JsonNumber =>
    combine(OPERATIONS[command], node as JsonNumber, isNumber(operand) ? operand : fail(NO_NUMBER));
  return editEach(store, key, toPath(path), {
    event: `json.${command}`,
    unfit: 'does not contains a number',
    fits: isNumber,
    check(places) {
      if (places.length > 1) rehearse(places, next, show);
    },
    apply(document, place) {
      const node = next(document.at(place));
      const result = show(node);
      document.replace(place, node);
      return result;
    },
  });
}

/** Works out every result and stores none. A path may match a number twice, and change it twice. */
function rehearse(
  places: Place[],
  next: (node: JsonNode) => JsonNumber,
  show: (result: JsonNumber) => unknown,
): void {
  const results = new Map<JsonNode | undefined, Map<string | number, JsonNumber>>();
  for (const { node, parent, key } of places) {
    const siblings = results.get(parent?.node) ?? new Map<string | number, JsonNumber>();
    const result = next(siblings.get(key) ?? node);
    show(result);
    results.set(parent?.node, siblings.set(key, result));
  }
}

function combine(operation: Operation, a: JsonNumber, b: JsonNumber): JsonNumber {
  const rough = operation.doubles(toDouble(a), toDouble(b));
  if (!isInt64(a) || !isInt64(b)) {
    return Number.isFinite(rough) ? floatNode(rough) : fail('result is not a number');
  }
  // Adding zero turns -0, which is a float, into 0. Not every engine's powers are exact.
  const isExact = typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(rough);
  if (isExact && operation !== OPERATIONS.numpowby) return rough + 0;
  return narrow(BigInt.asIntN(64, operation.integers(BigInt(a), BigInt(b))));
}

function isInt64(node: JsonNumber): node is number | bigint {
  return typeof node === 'bigint' ? toInt64(node) !== undefined : isInteger(node);
}

/** As in Redis, the exponent is cut to 32 bits with no sign. */
function wrappingPower(base: bigint, exponent: bigint): bigint {
  let power = 1n;
  for (const bit of BigInt.asUintN(32, exponent).toString(2)) {
    power = BigInt.asUintN(64, power * power * (bit === '1' ? base : 1n));
  }
  return power;
}

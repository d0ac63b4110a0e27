// JavaScript values to nodes and back. Each way makes a copy, so a caller never shares an object.

import { check, type Rule } from '../../core/options.js';
import { compactCopy } from '../../encoding/compact-text.js';
import { fail } from '../../engine/errors.js';
import { setOwn } from '../shared/records.js';
import { type JsonNode, JsonObject } from './node.js';
import { DEEPEST_VALUE, integerNode, ParsedJson } from './parse.js';

/** Any value that a JSON document can hold. A bigint is an integer of up to 64 bits. */
export type JsonValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | readonly JsonValue[]
  | { readonly [name: string]: JsonValue };

/** A `JsonValue`, or a `Given` made of nothing else. TypeScript does not take an interface for one. */
export type JsonLike<Given> = JsonValue | (Given & OnlyJson<Given>);

type OnlyJson<Given> = Given extends JsonValue
  ? Given
  : Given extends Function | symbol | undefined
    ? never
    : { readonly [Name in keyof Given]: OnlyJson<Given[Name]> };

const never = (expected: string): Rule => [expected, () => false];

/** A copy of `value` as a node. It throws unless the copy would come back as the same value. */
export function toNode(value: unknown, compacts: boolean): JsonNode {
  return value instanceof ParsedJson ? value.node : copyIn(value, [], compacts);
}

/** A copy of `node` as a plain value. An integer beyond 2^53 throws, unless it may be a bigint. */
export function fromNode(node: JsonNode, allowsBigints: boolean): JsonValue {
  if (typeof node !== 'object' || node === null) {
    if (typeof node !== 'bigint' || allowsBigints) return node;
    fail(`ERR ${node} is not a safe integer; use db.with({ integers: 'bigint' })`);
  }
  if (Array.isArray(node)) return node.map((element) => fromNode(element, allowsBigints));
  if (!(node instanceof JsonObject)) return node.value;
  const object: Record<string, JsonValue> = {};
  for (let row = 0; row < node.names.length; row++) {
    setOwn(object, node.names[row], fromNode(node.values[row], allowsBigints));
  }
  return object;
}

/** `route` leads to `value` from what the caller gave. */
function copyIn(value: unknown, route: (string | number)[], compacts: boolean): JsonNode {
  switch (typeof value) {
    case 'string':
      if (!value.isWellFormed()) refuse(value, route, 'text with no lone surrogate');
      return compacts ? compactCopy(value) : value;
    case 'number':
      // Adding zero turns -0 into 0, as `JSON.stringify` does.
      return Number.isFinite(value) ? value + 0 : refuse(value, route, 'a finite number');
    case 'bigint':
      if (value < -(2n ** 63n) || value >= 2n ** 64n) refuse(value, route, 'within 64 bits');
      return integerNode(value);
    case 'boolean':
      return value;
    case 'object':
      return value && copyContainer(value, route, compacts);
    default:
      return refuse(value, route, 'a JSON value');
  }
}

function copyContainer(value: object, route: (string | number)[], compacts: boolean): JsonNode {
  const depth = route.length;
  if (depth === DEEPEST_VALUE) {
    throw new TypeError(`A JSON value must be at most ${depth} levels deep, and not circular`);
  }
  const names = Array.isArray(value) ? undefined : namesOf(value, route);
  const children = new Array<JsonNode>((names ?? (value as unknown[])).length);
  for (let at = 0; at < children.length; at++) {
    const key = (route[depth] = names ? names[at] : at);
    children[at] = copyIn((value as Record<string, unknown>)[key], route, compacts);
  }
  if (children.length > 0) route.pop();
  return names ? JsonObject.of(names, children) : children;
}

function namesOf(object: object, route: (string | number)[]): string[] {
  // An object from another realm, as under Jest, has that realm's `Object.prototype`.
  const prototype: object | null = Object.getPrototypeOf(object);
  if (prototype !== Object.prototype && prototype && Object.getPrototypeOf(prototype)) {
    const got = `an instance of ${prototype.constructor?.name || 'a class'}`;
    throw new TypeError(`${describe(route)} must be a plain object or an array; got ${got}`);
  }
  const names = Object.keys(object);
  for (const name of names) {
    if (!name.isWellFormed()) refuse(name, route, 'free of names with a lone surrogate');
  }
  return names;
}

function refuse(value: unknown, route: (string | number)[], expected: string): never {
  return check(describe(route), value, never(expected)) as never;
}

function describe(route: (string | number)[]): string {
  return `value${route.map((key) => (typeof key === 'string' ? `.${key}` : `[${key}]`)).join('')}`;
}

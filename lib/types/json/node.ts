// How a document is held. Plain JavaScript values would lose what Redis keeps: the order of names
// that look like integers, the difference between 2 and 2.0, and the low digits of a 64-bit integer.

import {
  ARRAY_BYTES,
  BOXED_NUMBER_BYTES,
  MAP_ENTRY_BYTES,
  OBJECT_BYTES,
  POINTER_BYTES,
  stringBytes,
} from '../../encoding/heap.js';
import { MOST_SHARED, sharedNames, shareNames } from './names.js';

/** A value in a document. Every string in it is well formed. */
export type JsonNode = null | boolean | string | JsonNumber | JsonContainer;

/**
 * An integer is a safe `number`, or a `bigint` beyond. Any other `number` is a float, as is -0, and
 * a float that would pass for an integer is a `WholeFloat`.
 */
export type JsonNumber = number | bigint | WholeFloat;

export type JsonContainer = JsonNode[] | JsonObject;

/** The type of a value in a document, as `jsonType` reports it. A float is a `number`. */
export type JsonTypeName =
  'null' | 'boolean' | 'integer' | 'number' | 'string' | 'array' | 'object';

/** A float such as `2.0`. */
export class WholeFloat {
  constructor(readonly value: number) {}
}

/** An object. Its members are in dense rows, in the order that Redis would give them. */
export class JsonObject {
  #rows: Map<string, number> | undefined;

  /** It takes over the arrays. No name may be there twice. */
  constructor(
    /** A short list may be shared with other objects, so it is replaced and never changed. */
    public names: string[] = [],
    readonly values: JsonNode[] = [],
  ) {}

  /** An object that takes over `values`. A name that is there twice has the later value. */
  static of(names: readonly string[], values: JsonNode[]): JsonObject {
    const shared = sharedNames(names);
    if (shared) return new JsonObject(shared, values);
    if (new Set(names).size < names.length) {
      const object = new JsonObject();
      names.forEach((name, row) => object.set(name, values[row]));
      return object;
    }
    const own = names.slice();
    shareNames(own);
    return new JsonObject(own, values);
  }

  /** The row of `name`, or -1. */
  rowOf(name: string): number {
    const { names } = this;
    if (this.#rows === undefined) {
      if (names.length <= MOST_SHARED) {
        for (let row = 0; row < names.length; row++) if (names[row] === name) return row;
        return -1;
      }
      this.#rows = new Map();
      for (let row = 0; row < names.length; row++) this.#rows.set(names[row], row);
    }
    return this.#rows.get(name) ?? -1;
  }

  get(name: string): JsonNode | undefined {
    const row = this.rowOf(name);
    return row < 0 ? undefined : this.values[row];
  }

  /** Gives `name` a value. A new name goes last. */
  set(name: string, value: JsonNode): void {
    const row = this.rowOf(name);
    if (row >= 0) return void (this.values[row] = value);
    this.#rows?.set(name, this.names.length);
    if (this.names.length > MOST_SHARED) this.names.push(name);
    else this.names = this.names.concat(name);
    this.values.push(value);
  }

  /** Removes a member that exists. As in Redis, the last one takes its place. */
  delete(name: string): void {
    const row = this.rowOf(name);
    if (this.names.length <= MOST_SHARED) this.names = this.names.slice();
    const lastName = this.names.pop()!;
    const lastValue = this.values.pop()!;
    this.#rows?.delete(name);
    if (this.names.length <= MOST_SHARED) this.#rows = undefined;
    if (row === this.names.length) return;
    this.names[row] = lastName;
    this.values[row] = lastValue;
    this.#rows?.set(lastName, row);
  }

  /** Its cost without its names and values. A large one is charged for a `Map` that it may yet make. */
  get ownBytes(): number {
    const { length } = this.names;
    const rowBytes = 2 * POINTER_BYTES + (length > MOST_SHARED ? MAP_ENTRY_BYTES : 0);
    return OBJECT_BYTES + 3 * POINTER_BYTES + 2 * ARRAY_BYTES + length * rowBytes;
  }
}

/** The elements of an array or the values of an object, not copied. */
export function childrenOf(node: JsonNode): JsonNode[] | undefined {
  if (typeof node !== 'object') return undefined;
  return Array.isArray(node) ? node : node instanceof JsonObject ? node.values : undefined;
}

/** The member or element of `node` at `key`, if there is one. */
export function childAt(node: JsonNode, key: string | number): JsonNode | undefined {
  if (typeof key === 'string') return node instanceof JsonObject ? node.get(key) : undefined;
  return Array.isArray(node) ? node[key] : undefined;
}

export function isNumber(node: JsonNode): node is JsonNumber {
  return typeof node === 'number' || typeof node === 'bigint' || node instanceof WholeFloat;
}

export function isInteger(node: JsonNode): boolean {
  return typeof node === 'bigint' || (Number.isSafeInteger(node) && !Object.is(node, -0));
}

/** The node for a finite float. */
export function floatNode(value: number): JsonNumber {
  return isInteger(value) ? new WholeFloat(value) : value;
}

/** The nearest double. */
export function toDouble(node: JsonNumber): number {
  return typeof node === 'object' ? node.value : Number(node);
}

export function typeNameOf(node: JsonNode): JsonTypeName {
  if (node === null) return 'null';
  if (isNumber(node)) return isInteger(node) ? 'integer' : 'number';
  if (typeof node === 'object') return Array.isArray(node) ? 'array' : 'object';
  return typeof node === 'string' ? 'string' : 'boolean';
}

/** Whether two values have the same types and contents, whatever the order of their members. */
export function areEqual(a: JsonNode, b: JsonNode | undefined): boolean {
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => areEqual(item, b[i]));
  }
  if (a instanceof JsonObject) {
    if (!(b instanceof JsonObject) || a.names.length !== b.names.length) return false;
    return a.names.every((name, row) => areEqual(a.values[row], b.get(name)));
  }
  return a instanceof WholeFloat ? b instanceof WholeFloat && a.value === b.value : a === b;
}

/** A copy that shares nothing that can change. */
export function cloneNode(node: JsonNode): JsonNode {
  if (Array.isArray(node)) return node.map(cloneNode);
  if (!(node instanceof JsonObject)) return node;
  const names = node.names.length > MOST_SHARED ? node.names.slice() : node.names;
  return new JsonObject(names, node.values.map(cloneNode));
}

/** How many containers deep `node` goes. */
export function heightOf(node: JsonNode): number {
  const children = childrenOf(node);
  if (children === undefined) return 0;
  return 1 + children.reduce((most: number, child) => Math.max(most, heightOf(child)), 0);
}

/** An estimate of the heap that `node` holds, were none of its names shared. */
export function weighNode(node: JsonNode): number {
  if (typeof node === 'string') return stringBytes(node);
  if (typeof node === 'number') return node === (node | 0) ? 0 : BOXED_NUMBER_BYTES;
  if (node === null || typeof node === 'boolean') return 0;
  if (Array.isArray(node)) return ARRAY_BYTES + weighElements(node);
  if (!(node instanceof JsonObject)) return OBJECT_BYTES + POINTER_BYTES;
  let bytes = node.ownBytes;
  for (let row = 0; row < node.names.length; row++) {
    bytes += stringBytes(node.names[row]) + weighNode(node.values[row]);
  }
  return bytes;
}

/** What `elements` add to the weight of an array. */
export function weighElements(elements: readonly JsonNode[]): number {
  let bytes = POINTER_BYTES * elements.length;
  for (let i = 0; i < elements.length; i++) bytes += weighNode(elements[i]);
  return bytes;
}

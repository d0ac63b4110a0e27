import { builtin } from '../encoding/builtin.js';
import { compactCopy, compactInPlace } from '../encoding/compact-text.js';
import {
  ARRAY_BYTES,
  BOXED_NUMBER_BYTES,
  OBJECT_BYTES,
  POINTER_BYTES,
  SHORTEST_SLICE,
  stringBytes,
  TYPED_ARRAY_BYTES,
} from '../encoding/heap.js';
import { fulfilments } from './promises.js';
import { elementBytes, type Shapes, tableBytes } from './shapes.js';

const DATE_BYTES = 112;
/** With the fields that async hooks give it, and its place in `fulfilments`. */
const PROMISE_BYTES = 168;
/** A function and a small scope. What the scope refers to can't be seen. */
const FUNCTION_BYTES = 104;
/** The text of ten frames. */
const STACK_BYTES = 900;
/** A guess for an instance that shows no field. */
const OPAQUE_BYTES = 512;
const HEADER_BYTES = 160;
const MAP_PLACE_BYTES = 28;
const SET_PLACE_BYTES = 20;

/** An array that is written this far past its end becomes a hash table. */
const LONGEST_GAP = 1024;
/** So does one that is made with a greater length than this. */
const LONGEST_PREALLOCATED = 2 ** 25;

/** A rough walk takes this many members of a collection to stand for all. */
const SAMPLE = 1024;
/** An array of more numbers than this is taken to have no fields. */
const FEW = 8;
const SHORT_TEXT = 64;
/** Long texts that can't be swapped may collide, if so many characters soon tell them apart. */
const TELLING_START = 1024;
/** Each write passes all that collide, so they may not if the bound has room for more than this. */
const MOST_COLLIDING = 4096;

interface Field {
  get?: (this: object) => unknown;
  value?: unknown;
}

let stackField: PropertyDescriptor | undefined;

/** Later versions of V8 give each `stack` this getter. Asking formats a stack, which is slow. */
function stackGetter(): unknown {
  return (stackField ??= fieldOf(new Error(), 'stack') ?? {}).get;
}

const types = /* @__PURE__ */ (() => builtin('util')?.types)();

/** The bytes of anything but an object. */
export function primitiveSize(value: unknown): number {
  if (typeof value === 'string') return stringBytes(value);
  if (typeof value === 'number') return (value | 0) === value ? 0 : BOXED_NUMBER_BYTES;
  if (typeof value === 'bigint') return OBJECT_BYTES + (value.toString(16).length >> 1);
  if (typeof value === 'symbol') return OBJECT_BYTES + stringBytes(value.description ?? '');
  return typeof value === 'function' ? FUNCTION_BYTES : 0;
}

/**
 * One pass over what a value leads to, through arrays, maps, sets and own fields. It calls no getter
 * of the user's, since one may throw, do work or make objects without end.
 */
export class Walk {
  bytes = 0;
  /** How many items it has looked at. */
  steps = 0;
  /** The objects found, each with the number that it stands for. Visiting one may add more. */
  readonly reached = new Map<object, number>();
  /** The buffers of which it has seen a part. */
  buffers: Set<ArrayBufferLike> | undefined;
  /** The promises whose values it can't see. */
  promises: Promise<unknown>[] | undefined;
  readonly #root: object;
  readonly #shapes: Shapes;
  readonly #limit: number;
  readonly #isExact: boolean;
  #times = 1;

  /**
   * With a finite `limit` on the cache's memory, a walk is exact. It looks at everything, and makes each
   * string as small as it is counted.
   */
  constructor(root: object, shapes: Shapes, limit: number) {
    this.reached.set(root, 1);
    this.#root = root;
    this.#shapes = shapes;
    this.#limit = limit;
    this.#isExact = limit < Infinity;
  }

  /** Counts an object of `reached`, and adds those that it refers to. */
  visit(object: object, times: number): void {
    let own = OPAQUE_BYTES;
    this.#times = times;
    try {
      own = this.#sizeOf(object);
    } catch {
      // It is a revoked proxy, or only poses as a built-in kind.
    }
    this.bytes += own * times;
  }

  #add(item: unknown, holder?: object, name?: unknown): void {
    this.steps++;
    if (typeof item === 'object' && item !== null) {
      // What is met twice is common to the members, and not one of many.
      this.reached.set(item, this.#times === 1 || this.reached.has(item) ? 1 : this.#times);
      return;
    }
    if (typeof item === 'string' && this.#isExact && item.length >= SHORTEST_SLICE) {
      // A copy is the quicker. But a long text that many values share should stay shared, and
      // anything but a record may hold its texts in a second place that can't be seen.
      const isInRecord = holder && Object.getPrototypeOf(holder) === Object.prototype;
      const isSwapped = isInRecord && item.length <= SHORT_TEXT && replaceText(holder, name, item);
      const isCompact = isSwapped || compactInPlace(item) || replaceText(holder, name, item);
      if (!isCompact && this.#limit <= MOST_COLLIDING * item.length)
        compactInPlace(item, TELLING_START);
    }
    this.bytes += primitiveSize(item) * this.#times;
  }

  /** How many of a collection's `count` members to look at. */
  #sample(count: number): number {
    if (this.#isExact || count <= SAMPLE) return count;
    this.#times *= count / SAMPLE;
    return SAMPLE;
  }

  #sizeOf(object: object): number {
    // A match has fields too, and `input` is all of the text that was searched.
    if (Array.isArray(object) && !('input' in object || isSparse(object)))
      return this.#arraySize(object);
    const prototype: object | null = Object.getPrototypeOf(object);
    if (prototype === Object.prototype) return this.#fieldsSize(object, prototype);
    if (ArrayBuffer.isView(object)) {
      const { buffer } = object;
      if (object.byteLength === buffer.byteLength) return TYPED_ARRAY_BYTES + buffer.byteLength;
      (this.buffers ??= new Set()).add(buffer);
      return TYPED_ARRAY_BYTES / 2;
    }
    // The tag, unlike `instanceof`, also knows objects from another realm, such as a Jest sandbox.
    const kind = Object.prototype.toString.call(object).slice(8, -1);
    switch (kind) {
      case 'ArrayBuffer':
      case 'SharedArrayBuffer':
        return TYPED_ARRAY_BYTES / 2 + (object as ArrayBuffer).byteLength;
      case 'Blob':
      case 'File':
        return OPAQUE_BYTES + (object as Blob).size;
      case 'Date':
        return DATE_BYTES;
      case 'Map':
      case 'Set':
        this.#addExtras(object, 0);
        return this.#collectionSize(object as Map<unknown, unknown>, kind === 'Map');
      case 'Headers':
        return (
          2 * OPAQUE_BYTES +
          [...(object as Headers)].reduce(
            (sum, pair) => sum + HEADER_BYTES + 2 * pair.join('').length,
            0,
          )
        );
      case 'DOMException':
        this.#add((object as Error).message);
        return OPAQUE_BYTES / 2 + this.#fieldsSize(object, prototype);
      case 'RegExp':
      case 'String':
      case 'URL':
      case 'URLSearchParams':
        this.#add(kind === 'RegExp' ? (object as RegExp).source : (object as URL).toString());
        return OPAQUE_BYTES / 2;
      case 'Promise':
        if (this.#isExact && !fulfilments.has(object) && types?.isPromise(object))
          (this.promises ??= []).push(object as Promise<unknown>);
        this.#add(fulfilments.get(object));
        // Its symbols lead to the request that made it, which it lets go of once it has settled.
        this.#addExtras(object, 0);
        return PROMISE_BYTES;
      default:
        // What `Object.create` was given may be this object's alone.
        if (prototype && !Object.hasOwn(prototype, 'constructor')) this.#add(prototype);
        return this.#fieldsSize(object, prototype);
    }
  }

  #arraySize(array: unknown[]): number {
    const count = this.#sample(array.length);
    // An array of nothing but numbers holds them unboxed. Indexing it here, where other kinds of
    // array pass too, would have the engine box them all.
    let isMixed = false;
    array.some((item, at) => at >= count || (isMixed = typeof item !== 'number'));
    if (isMixed) for (let at = 0; at < count; at++) this.#add(array[at], array, at);
    // Listing every index is slow, and it is a query's result itself that has fields, such as `columns`.
    if (array === this.#root && array.length <= (isMixed ? SAMPLE : FEW))
      this.#addExtras(array, array.length);
    return ARRAY_BYTES + elementBytes(array.length);
  }

  /** Adds the fields that a collection has been given, which come after its `indexes`. */
  #addExtras(object: object, indexes: number): void {
    for (const name of Object.keys(object).slice(indexes))
      this.#add(fieldOf(object, name)?.value, object, name);
  }

  #collectionSize(collection: Map<unknown, unknown>, isMap: boolean): number {
    let count = this.#sample(collection.size);
    for (const [key, value] of collection.entries()) {
      if (count-- === 0) break;
      this.#add(key);
      if (isMap) this.#add(value, collection, key);
    }
    return (
      tableBytes(collection.size, isMap ? MAP_PLACE_BYTES : SET_PLACE_BYTES, 1) - 5 * POINTER_BYTES
    );
  }

  #fieldsSize(object: object, prototype: object | null): number {
    const names: (string | symbol)[] = Object.getOwnPropertyNames(object);
    for (const symbol of Object.getOwnPropertySymbols(object)) names.push(symbol);
    // A plain object's prototype, in any realm, has none of its own.
    if (names.length === 0 && prototype && Object.getPrototypeOf(prototype)) return OPAQUE_BYTES;
    for (let at = this.#sample(names.length); at-- > 0;) {
      const name = names[at];
      // An error holds each frame's receiver and closure until its stack is read. Reading also fixes
      // the text, which a change of `message` could still alter, so only a bound justifies it.
      if (!this.#isExact && name === 'stack' && object instanceof Error) {
        this.bytes += STACK_BYTES * this.#times;
        continue;
      }
      const field = fieldOf(object, name);
      const get = field?.get;
      this.#add(
        get && get === stackGetter() ? get.call(object) : (get ?? field?.value),
        object,
        name,
      );
    }
    return this.#shapes.bytesOf(object, names, prototype);
  }
}

function fieldOf(object: object, name: PropertyKey): Field | undefined {
  return Object.getOwnPropertyDescriptor(object, name);
}

/** Swaps a string for a compact copy, where no setter or proxy could notice. Says whether it did. */
function replaceText(holder: object | undefined, name: unknown, text: string): boolean {
  if (holder === undefined || types?.isProxy(holder) !== false) return false;
  if (holder instanceof Map && Map.prototype.get.call(holder, name) === text) {
    Map.prototype.set.call(holder, name, compactCopy(text));
    return true;
  }
  const field = fieldOf(holder, name as PropertyKey);
  return field?.value === text && Reflect.set(holder, name as PropertyKey, compactCopy(text));
}

function isSparse(array: unknown[]): boolean {
  const { length } = array;
  if (length <= LONGEST_GAP) return false;
  if (length <= LONGEST_PREALLOCATED && !(length - 1 in array)) return false;
  // A gap of twice that length can't fall between these, and one that can saves little.
  for (let at = 0, gap = 0; at < length; at += gap > 0 ? 1 : LONGEST_GAP) {
    gap = at in array ? 0 : gap + 1;
    if (gap === LONGEST_GAP) return true;
  }
  return false;
}

import {
  ARRAY_BYTES,
  BOXED_NUMBER_BYTES,
  MAP_BYTES,
  MAP_ENTRY_BYTES,
  OBJECT_BYTES,
  POINTER_BYTES,
  stringBytes,
  TYPED_ARRAY_BYTES,
} from '../encoding/heap.js';

type Visit = (item: unknown) => void;

const DATE_BYTES = 112;
/** `{}` is made with room for four fields. */
const EMPTY_OBJECT_BYTES = 56;
/** A guess for an instance that shows no field, such as a `URL`, an `Error` or a promise. */
const OPAQUE_BYTES = 512;
/** One field of an object that is a hash table, without its name and value. */
const TABLE_FIELD_BYTES = 50;
/** One field with a name of its own, in an object that is too small to have become a table. */
const UNSHARED_FIELD_BYTES = 95;

/** An object with more fields than this is a hash table, and its field names are its own. */
const MOST_SHAPED_FIELDS = 127;
/** A name like this is data, such as an id, a path or an address, and may be the object's own. */
const DATA_NAME = /\d\d|[/:@]/;

/** How many such names an estimator remembers, to tell when objects do share them. */
const MOST_REMEMBERED_NAMES = 256;

/** An array that is written this far past its end becomes a hash table. */
const LONGEST_GAP = 1024;
/** So does one that is made with a greater length than this. */
const LONGEST_PREALLOCATED = 2 ** 25;

/** Buffers up to this size may be Node's pool, which many small views share. */
const POOL_BYTES = 8192;
/** For each larger buffer, the view that pays for all of it. */
const firstViews = /* @__PURE__ */ new WeakMap<object, object>();

/**
 * The heap bytes that `value` holds: strings, binary data, and whatever can be reached through
 * arrays, maps, sets and enumerable fields. An object that is reached twice counts once. Getters
 * are not called, since they may throw, do work or make objects without end.
 */
export function estimateSize(value: unknown): number {
  return typeof value === 'object' && value !== null ? deepSize(value) : primitiveSize(value);
}

/** Like `estimateSize`, for a series of values: field names that recur in it count only once. */
export function createSizeEstimator(): (value: unknown) => number {
  const seen = new Set<string>();
  return (value) =>
    typeof value === 'object' && value !== null ? deepSize(value, seen) : primitiveSize(value);
}

function deepSize(root: object, seen?: Set<string>): number {
  let bytes = 0;
  // A set visits what is added while it is walked, so this needs no stack and ends on cycles.
  const reached = new Set<object>().add(root);
  const add = (item: unknown): void => {
    if (typeof item === 'object' && item !== null) reached.add(item);
    else bytes += primitiveSize(item);
  };
  for (const object of reached) {
    const own = shallowSize(object, add, seen);
    bytes += own;
  }
  return bytes;
}

function primitiveSize(value: unknown): number {
  if (typeof value === 'string') return stringBytes(value);
  if (typeof value === 'bigint') return OBJECT_BYTES + (value.toString(16).length >> 1);
  return typeof value === 'number' && (value | 0) !== value ? BOXED_NUMBER_BYTES : 0;
}

/** The bytes of the object itself. What it refers to goes to `add`. */
function shallowSize(object: object, add: Visit, seen?: Set<string>): number {
  if (Array.isArray(object) && !isSparse(object)) {
    // An array of nothing but numbers holds them unboxed.
    if (object.some((item) => typeof item !== 'number')) object.forEach(add);
    return ARRAY_BYTES + POINTER_BYTES * object.length;
  }
  if (object.constructor === Object) return fieldsSize(object, add, seen);
  if (ArrayBuffer.isView(object)) return TYPED_ARRAY_BYTES + viewSize(object);
  // The tag, unlike `instanceof`, also knows objects from another realm, such as a Jest sandbox.
  const kind = Object.prototype.toString.call(object).slice(8, -1);
  if (kind.endsWith('ArrayBuffer')) return TYPED_ARRAY_BYTES + (object as ArrayBuffer).byteLength;
  if (kind === 'Blob' || kind === 'File') return TYPED_ARRAY_BYTES + (object as Blob).size;
  if (kind === 'Date') return DATE_BYTES;
  if (kind !== 'Map' && kind !== 'Set') return fieldsSize(object, add, seen);
  const collection = object as Map<unknown, unknown>;
  for (const key of collection.keys()) add(key);
  if (kind === 'Map') collection.forEach(add);
  return MAP_BYTES + collection.size * MAP_ENTRY_BYTES * (kind === 'Map' ? 1 : 0.75);
}

function fieldsSize(object: object, add: Visit, seen?: Set<string>): number {
  const names = Object.keys(object);
  for (const name of names) add(Object.getOwnPropertyDescriptor(object, name)?.value);
  const count = names.length;
  const prototype: object | null = Object.getPrototypeOf(object);
  // A plain object's prototype, in any realm, has none of its own.
  if (count === 0)
    return prototype && Object.getPrototypeOf(prototype) ? OPAQUE_BYTES : EMPTY_OBJECT_BYTES;
  const last = names[count - 1];
  // Indexes come first and in order. If the last name is one, so are all, and none is stored.
  if (+last < 2 * count) return ARRAY_BYTES + POINTER_BYTES * count;
  const isLarge = count > MOST_SHAPED_FIELDS;
  const isIndexed = +last >= 0;
  if (isIndexed || !(isLarge || looksLikeData(names[0], last, seen))) {
    const isTable = isIndexed || prototype === null;
    return isTable ? MAP_BYTES + count * TABLE_FIELD_BYTES : OBJECT_BYTES + POINTER_BYTES * count;
  }
  names.forEach(add);
  return MAP_BYTES + count * (isLarge ? TABLE_FIELD_BYTES : UNSHARED_FIELD_BYTES);
}

function looksLikeData(first: string, last: string, seen?: Set<string>): boolean {
  if (!DATA_NAME.test(first) || !DATA_NAME.test(last)) return false;
  if (seen === undefined) return true;
  if (seen.size === MOST_REMEMBERED_NAMES) seen.clear();
  return seen.size < seen.add(first + last).size;
}

function isSparse(array: unknown[]): boolean {
  const { length } = array;
  if (length <= LONGEST_GAP) return false;
  if (length <= LONGEST_PREALLOCATED && !(length - 1 in array)) return false;
  for (let at = 0, gap = 0; at < length; at++) {
    gap = at in array ? 0 : gap + 1;
    if (gap === LONGEST_GAP) return true;
  }
  return false;
}

/** A view keeps its whole buffer alive, but many may share one, so only the first pays for that. */
function viewSize(view: ArrayBufferView): number {
  const { buffer } = view;
  if (buffer.byteLength <= POOL_BYTES) return view.byteLength;
  if (!firstViews.has(buffer)) firstViews.set(buffer, view);
  return firstViews.get(buffer) === view ? buffer.byteLength : view.byteLength;
}

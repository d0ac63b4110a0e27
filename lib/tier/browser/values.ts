import { stringBytes } from '../../encoding/heap.js';
import type { NewEntry } from '../../loading/tier.js';

/** What any one value or field is charged, besides its contents. */
const ITEM_BYTES = 8;

/** An entry's head, and its places in the indexes. */
const ENTRY_BYTES = 256;

/** An entry that is ready to store, with about how many bytes it takes there. */
export interface SizedEntry extends NewEntry {
  readonly bytes: number;
}

/**
 * Copies an entry, so that a later change to its value is not stored. Throws a `TypeError` for a
 * value that would not come back from IndexedDB as it went in.
 */
export function sized(id: string, entry: NewEntry): SizedEntry {
  try {
    const bytes = ENTRY_BYTES + storedBytes([id, entry.tags, entry.value]);
    return { ...structuredClone(entry), bytes };
  } catch (cause) {
    throw new TypeError(`The tier can't store the value: ${(cause as Error).message}`, { cause });
  }
}

/** Estimates the size of a structured clone. It refuses an object that would lose its class. */
export function storedBytes(root: unknown): number {
  // A set visits what is added while it is walked, so this needs no stack and ends on cycles.
  const objects = new Set<object>();
  let bytes = 0;
  const add = (item: unknown): void => {
    bytes += ITEM_BYTES;
    if (typeof item === 'string') bytes += stringBytes(item);
    else if (typeof item === 'bigint') bytes += item.toString(16).length >> 1;
    else if (typeof item === 'object' && item !== null) objects.add(item);
  };
  add(root);
  for (const object of objects) {
    // A view is stored with the whole of its buffer.
    if (ArrayBuffer.isView(object)) add(object.buffer);
    else if (object instanceof ArrayBuffer) bytes += object.byteLength;
    else if (object instanceof Blob) bytes += object.size;
    else if (object instanceof Error) [object.message, object.stack, object.cause].forEach(add);
    else if (object instanceof Map) for (const entry of object) entry.forEach(add);
    else if (object instanceof Set || Array.isArray(object)) object.forEach(add);
    else if (losesClass(object))
      throw new TypeError(`a ${object.constructor.name} would lose its class`);
    else for (const field of Object.entries(object)) field.forEach(add);
  }
  return bytes;
}

function losesClass(object: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(object);
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  return !isPlain && Object.prototype.toString.call(object) === '[object Object]';
}

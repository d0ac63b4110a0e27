import { OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../encoding/heap.js';

/** `{}` is made with room for four fields. */
const EMPTY_OBJECT_BYTES = 56;
/** A hash table's header, and each of its places. */
const TABLE_BYTES = 112;
const PLACE_BYTES = 24;
/** The hidden class that a field adds when no other object has the same names in the same order. */
const UNSHARED_FIELD_BYTES = 88;
/** The spare elements that an object gets with its first small index. */
const FIRST_INDEX_BYTES = 128;

/** An object with more fields than this is always a hash table. */
const MOST_SHAPED_FIELDS = 127;
/** One that is given more than this by `object[name] = value` becomes one, if its shape is new. */
const MOST_ASSIGNED_FIELDS = 16;
const MOST_REMEMBERED = 256;
const NINE = 0x39;

/**
 * The lists of field names that a cache has lately seen. The engine keeps one hidden class for all
 * objects with the same list, so only the first of them is charged for it.
 *
 * No code can tell a wide row that is a hash table from one that is not, and is five times smaller.
 * But a row stays small if a hidden class awaits each field that it is given. So for a wide list
 * that recurs, we keep an object that has those classes, and later rows are small however built.
 */
export class Shapes {
  readonly #seen = new Map<number, object | undefined>();

  /** The bytes of an object with these fields, without their values. */
  bytesOf(names: (string | symbol)[], prototype: object | null): number {
    const count = names.length;
    let hash = 0;
    let indexes = 0;
    let lastIndex = 0;
    for (const name of names) {
      if (typeof name === 'symbol') continue;
      // Indexes come first and in order, and are stored apart, without names.
      if (name.charCodeAt(0) <= NINE && +name >= 0) {
        indexes++;
        lastIndex = +name;
        continue;
      }
      for (let at = 0; at < name.length; at++)
        hash = Math.imul(hash ^ name.charCodeAt(at), 0x100_0193);
      hash = (hash + name.length) >> 1;
    }
    const fields = count - indexes;
    const isShared = fields === 0 || this.#recurs(hash, names);
    const isTable = prototype === null || fields > MOST_SHAPED_FIELDS;
    let bytes = isTable ? tableBytes(fields) : shapedBytes(fields);
    for (let at = isShared ? count : indexes; at < count; at++) {
      bytes += stringBytes(names[at].toString()) + (isTable ? 0 : UNSHARED_FIELD_BYTES);
    }
    if (indexes === 0) return bytes;
    return (
      bytes +
      (lastIndex < 1024 + 2 * indexes ? 10 * lastIndex + FIRST_INDEX_BYTES : tableBytes(indexes))
    );
  }

  #recurs(hash: number, names: (string | symbol)[]): boolean {
    const seen = this.#seen;
    if (!seen.has(hash)) {
      if (seen.size === MOST_REMEMBERED) seen.clear();
      seen.set(hash, undefined);
      return false;
    }
    if (
      names.length > MOST_ASSIGNED_FIELDS &&
      names.length <= MOST_SHAPED_FIELDS &&
      !seen.get(hash)
    ) {
      const field = { value: null, writable: true, enumerable: true, configurable: true };
      seen.set(
        hash,
        names.reduce((row, name) => Object.defineProperty(row, name, field), {}),
      );
    }
    return true;
  }
}

/**
 * The bytes of `count` elements. Those that came one at a time have room to grow, which no code can
 * see, so this is most of the way to the worst case.
 */
export function elementBytes(count: number): number {
  let capacity = 0;
  while (capacity < count) capacity += 17 + ((capacity + 1) >> 1);
  return POINTER_BYTES * Math.max(count, Math.ceil(0.8 * capacity));
}

/** The bytes of a table for `count` entries, whose places are a power of two. */
export function tableBytes(count: number, placeBytes = PLACE_BYTES, slack = 1.5): number {
  return TABLE_BYTES + placeBytes * 2 ** (32 - Math.clz32(Math.max(4, count * slack) - 1));
}

function shapedBytes(fields: number): number {
  // Made as `{}` and then filled, it has room for four fields, and puts the rest in an array.
  if (fields === 0) return EMPTY_OBJECT_BYTES;
  return OBJECT_BYTES + POINTER_BYTES * (fields < 5 ? Math.max(3, fields) : fields + 2);
}

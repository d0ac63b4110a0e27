import { usedHeap } from '../core/runtime-heap.js';
import { builtin } from '../encoding/builtin.js';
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
const MOST_REMEMBERED = 256;
/** At least one in this many objects of a shape is tested. A prime keeps in step with no pattern. */
const LONGEST_TEST_GAP = 127;
const NINE = 0x39;

/** What is known of the objects that have one list of field names. */
interface Shape {
  /** The share of them that are hash tables, weighted toward the latest tests. */
  tables: number;
  tests: number;
  untilTest: number;
}

/**
 * The lists of field names that a cache has lately seen. The engine keeps one hidden class for all
 * objects with the same list, so only the first of them is charged for it.
 *
 * An object that has lost a field, or has been given many one by one, is a hash table instead, and
 * five times as large. Finding that out is slow, so a sample of each shape stands for the rest.
 */
export class Shapes {
  readonly #seen = new Map<number, Shape>();

  /** The bytes of an object with these fields, without their values. */
  bytesOf(object: object, names: (string | symbol)[], prototype: object | null): number {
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
    const shape = this.#recall(hash);
    const isTable = prototype === null || fields > MOST_SHAPED_FIELDS;
    let bytes = isTable ? tableBytes(fields) : shapedBytes(fields);
    if (shape && !isTable && indexes === 0) {
      if (--shape.untilTest === 0) test(shape, object);
      // A table starts with room for the field that was deleted, and for two more.
      if (shape.tables > 0) bytes += Math.round(shape.tables * tableBytes(fields + 3));
    }
    for (let at = shape ? count : indexes; at < count; at++) {
      bytes += stringBytes(names[at].toString()) + (isTable ? 0 : UNSHARED_FIELD_BYTES);
    }
    if (indexes === 0) return bytes;
    return (
      bytes +
      (lastIndex < 1024 + 2 * indexes ? 10 * lastIndex + FIRST_INDEX_BYTES : tableBytes(indexes))
    );
  }

  /** The shape with this hash, unless it is new. */
  #recall(hash: number): Shape | undefined {
    const seen = this.#seen;
    const shape = seen.get(hash);
    if (shape) return shape;
    if (seen.size === MOST_REMEMBERED) seen.clear();
    seen.set(hash, { tables: 0, tests: 0, untilTest: 1 });
    return undefined;
  }
}

function test(shape: Shape, object: object): void {
  shape.untilTest = Math.min((++shape.tests) ** 2, LONGEST_TEST_GAP);
  if (builtin('util')?.types.isProxy(object) !== false) return;
  // The first time may fill the hidden class's own list, and a collection may upset any one reading.
  const isTable = [1, 2, 3].every(() => bytesToList(object) > bytesToList({}) + 100);
  shape.tables += (+isTable - shape.tables) / Math.min(shape.tests, 4);
}

/** What `for in` allocates: nothing if a hidden class has the names, and a list if a table has. */
function bytesToList(object: object): number {
  const before = usedHeap();
  for (let times = 0; times < 4; times++) for (const _ in object) break;
  return usedHeap() - before;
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

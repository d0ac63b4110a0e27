// A string may hold far more than its characters: all of a larger string from which it was cut, or
// each piece from which it was joined. If either had a character beyond Latin-1, it also takes two
// bytes for each of its own. These functions leave it holding what `stringBytes` says.
import { builtin, type Latin1Buffer } from './builtin.js';
import { BEYOND_LATIN1, detach, SHORTEST_SLICE } from './heap.js';

/** V8 hashes a longer string by its length alone. */
const LONGEST_HASHED = 16_383;
const SHORT_KEY = 40;
const MOST_MARKS = 1024;

const NodeBuffer = /* @__PURE__ */ (() => builtin('buffer')?.Buffer)();
/** From the hash of a long string's start to that of all of it, since an equal one costs no more. */
const longMarks = /* @__PURE__ */ new Map<number, number>();
let scratch: Latin1Buffer | undefined;

/** An equal string that holds only its own characters. Anything else is given back as it is. */
export function compactCopy<Item>(item: Item): Item {
  if (typeof item !== 'string' || item.length < SHORTEST_SLICE) return item;
  return (narrowCopy(item) ?? detach(item)) as Item;
}

/**
 * The same, but quicker for a short key, which may keep two bytes to a character. That is little
 * beside the rest of its entry.
 */
export function compactKey<Key>(key: Key): Key {
  if (typeof key !== 'string' || key.length > SHORT_KEY) return compactCopy(key);
  if (key.length < SHORTEST_SLICE) return key;
  const joined = key[0] + key.slice(1);
  // Reading a character makes the engine copy the pieces into one, and let go of them.
  return joined.charCodeAt(1) >= 0 ? (joined as Key) : key;
}

/**
 * Makes `text` itself compact, wherever it is held, and says whether it could. When a string is used
 * as a property name, the engine turns it into a pointer to its one interned copy.
 *
 * Long strings of one length all collide in the engine's table, and are compared with one another.
 * So one is passed over if another has lately had its length and its first `compared` characters.
 */
export function compactInPlace(text: string, compared = 0): boolean {
  const { length } = text;
  if (length < SHORTEST_SLICE) return true;
  if (length > LONGEST_HASHED) {
    const mark = hashOf(text, compared);
    const whole = compared > 0 ? hashOf(text, length) : NaN;
    if (longMarks.has(mark) && longMarks.get(mark) !== whole) return false;
    if (longMarks.set(mark, whole).size > MOST_MARKS) longMarks.clear();
  }
  // The first to be interned is the copy that stays.
  longMarks.propertyIsEnumerable(narrowCopy(text) ?? text);
  longMarks.propertyIsEnumerable(text);
  return true;
}

/** A hash of the length of `text`, and of its first `count` characters. */
function hashOf(text: string, count: number): number {
  let hash = text.length;
  while (count > 0) hash = (31 * hash + text.charCodeAt(--count)) | 0;
  return hash;
}

/** A copy with one byte to a character, if `text` allows that and the runtime can make it quickly. */
function narrowCopy(text: string): string | undefined {
  if (NodeBuffer === undefined || BEYOND_LATIN1.test(text)) return undefined;
  const bytes =
    text.length > LONGEST_HASHED
      ? NodeBuffer.allocUnsafeSlow(text.length)
      : (scratch ??= NodeBuffer.allocUnsafeSlow(LONGEST_HASHED));
  return bytes.toString('latin1', 0, bytes.write(text, 'latin1'));
}

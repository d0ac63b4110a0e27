// What values cost on the heap. The figures are those of 64-bit V8 without pointer compression,
// as in Node; other engines are within a small factor.

/** One field of an object, or one element of an array. */
export const POINTER_BYTES = 8;

/** An object with no fields. */
export const OBJECT_BYTES = 24;

/** An array with no elements. */
export const ARRAY_BYTES = 48;

/** A number that is not a small integer, wherever it is stored beside other kinds of value. */
export const BOXED_NUMBER_BYTES = 16;

/** A typed array and its buffer, without the contents. */
export const TYPED_ARRAY_BYTES = 190;

/** A `Map` or `Set` with up to four entries, without those entries' share. */
export const MAP_BYTES = 100;

/** One entry of a `Map`, whose table is between half full and full. */
export const MAP_ENTRY_BYTES = 40;

/** Finds a character that takes two bytes. */
export const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** Strings shorter than this are always flat copies, never slices or ropes. */
export const SHORTEST_SLICE = 13;

/** The cost of a flat string: a header, then one byte a character, or two beyond Latin-1. */
export function stringBytes(text: string): number {
  // The engine shares one copy of the empty string and of each single Latin-1 character.
  if (text.length < 2 && text < '\u0100') return 0;
  return (23 + (BEYOND_LATIN1.test(text) ? 2 : 1) * text.length) & ~7;
}

/** An equal string that shares no storage with a larger one from which `text` may have been cut. */
export function detach(text: string): string {
  return text.length < SHORTEST_SLICE ? text : [text[0], text.slice(1)].join('');
}

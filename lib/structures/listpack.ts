// Redis keeps a small collection in a "listpack", which shows in OBJECT ENCODING, in the order of
// replies, and in scans that finish in one step. These are the rules of a default configuration.

import { byteLength } from '../encoding/bytes.js';
import { EMPTY_LISTPACK_BYTES, packedText } from './stream-layout.js';

const LONGEST_MEMBER = 64;

/** The most bytes that one UTF-16 unit becomes in UTF-8. */
const WIDEST_UNIT = 3;

/** Whether a hash or a set may stay a listpack with `text` in it. */
export function fitsListpack(text: string): boolean {
  if (text.length * WIDEST_UNIT <= LONGEST_MEMBER) return true;
  return text.length <= LONGEST_MEMBER && byteLength(text) <= LONGEST_MEMBER;
}

const LARGEST_LIST_BYTES = 8192;

/** Whether `elements` fit a list's one listpack. Redis returns to one only at half this size. */
export function listFitsListpack(elements: Iterable<string>): boolean {
  let bytes = EMPTY_LISTPACK_BYTES;
  for (const element of elements) {
    if ((bytes += packedText(element)) > LARGEST_LIST_BYTES) return false;
  }
  return true;
}

// Redis keeps a small collection in a "listpack", which shows in OBJECT ENCODING, in the order of
// replies, and in scans that finish in one step.

import { byteLength } from '../../encoding/bytes.js';
import { parseInt64 } from '../../encoding/int64.js';

/** A listpack with nothing in it. */
export const EMPTY_LISTPACK_BYTES = 7;

/** The most bytes that one UTF-16 unit becomes in UTF-8. */
const WIDEST_UNIT = 3;

/** Whether `text` may go in a listpack whose members have up to `longest` bytes. */
export function fitsListpack(text: string, longest: number): boolean {
  if (text.length * WIDEST_UNIT <= longest) return true;
  return text.length <= longest && byteLength(text) <= longest;
}

/** What an integer takes in a listpack. */
export function packedInteger(value: number | bigint): number {
  if (value >= 0 && value < 0x80) return 2;
  if (value >= -0x1000 && value < 0x1000) return 3;
  if (value >= -0x8000 && value < 0x8000) return 4;
  if (value >= -0x80_0000 && value < 0x80_0000) return 5;
  return value >= -0x8000_0000 && value < 0x8000_0000 ? 6 : 10;
}

/** What `text` takes in a listpack, which stores the text of an integer as that integer. */
export function packedText(text: string): number {
  const integer = parseInt64(text);
  if (integer !== undefined) return packedInteger(integer);
  const length = byteLength(text);
  const body = length + (length < 64 ? 1 : length < 4096 ? 2 : 5);
  // The body's size follows it, seven bits to a byte.
  return body + (body < 0x80 ? 1 : body < 0x3fff ? 2 : body < 0x1f_ffff ? 3 : 4);
}

/** The most bytes in a list's listpack when its limit is a number of elements. */
const SAFE_LIST_BYTES = 8192;

/** Whether `elements` fit a list's one listpack. Redis returns to one only at half this size. */
export function listFitsListpack(elements: Iterable<string>, listSize: number): boolean {
  const mostBytes = listSize < 0 ? 2048 << Math.min(-listSize, 5) : SAFE_LIST_BYTES;
  let room = listSize < 0 ? Infinity : Math.max(listSize, 1);
  let bytes = EMPTY_LISTPACK_BYTES;
  for (const element of elements) {
    if (--room < 0 || (bytes += packedText(element)) > mostBytes) return false;
  }
  return true;
}

// A module's data is its type's 64-bit ID, then items that are each led by their kind, and an end
// mark. So it can be passed over without the module, and Redis can refuse ours by name.

import type { Int64 } from '../../encoding/int64.js';
import { malformed } from '../errors.js';
import type { Reader } from '../reader.js';
import type { Writer } from '../writer.js';

/** An ID is nine of these, six bits each, and then ten bits of version. */
const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

// The kinds of item. Those below `FLOAT` are integers.
export const END_OF_ITEMS = 0;
const UNSIGNED = 2;
const FLOAT = 3;
const DOUBLE = 4;
const STRING = 5;

export function readModuleId(input: Reader): bigint {
  return BigInt.asUintN(64, BigInt(input.counter()));
}

/** What the data with this ID is, for an error's message. */
export function describeModule(id: bigint): string {
  let name = '';
  for (let shift = 58n; shift >= 10n; shift -= 6n) name += ALPHABET[Number((id >> shift) & 63n)];
  return `data of the module type ${name}, version ${id & 1023n}`;
}

/** Passes over a module's record that belongs to no key, after its opcode. */
export function skipAuxiliary(input: Reader): void {
  readModuleId(input);
  if (input.byte() !== UNSIGNED) malformed();
  input.counter();
  skipItems(input);
}

export function writeStringItem(out: Writer, contents: Uint8Array | string): void {
  out.length(STRING);
  out.string(contents);
}

/** The bytes of the next item, which may be part of the input. */
export function readStringItem(input: Reader): Uint8Array {
  return input.byte() === STRING ? input.blob() : malformed();
}

/** The next item, which is an integer, as signed 64 bits. */
export function readIntegerItem(input: Reader): Int64 {
  const kind = input.byte();
  return kind > END_OF_ITEMS && kind < FLOAT ? input.counter() : malformed();
}

export function readDoubleItem(input: Reader): number {
  return input.byte() === DOUBLE ? input.double() : malformed();
}

/** Throws unless the end mark comes next. */
export function endItems(input: Reader): void {
  if (input.byte() !== END_OF_ITEMS) malformed();
}

/** Passes over the remaining items, and the end mark. */
export function skipItems(input: Reader): void {
  for (let kind; (kind = input.byte()) !== END_OF_ITEMS;) {
    if (kind < FLOAT) input.counter();
    else if (kind === STRING) input.blob();
    else input.skip(kind === FLOAT ? 4 : kind === DOUBLE ? 8 : malformed());
  }
}

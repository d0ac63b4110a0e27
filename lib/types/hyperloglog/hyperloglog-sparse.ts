// The sparse encoding of a HyperLogLog is a series of runs of equal registers:
//
//   00llllll            1 to 64 zeros
//   01llllll llllllll   1 to 16,384 zeros
//   1vvvvvll            1 to 4 registers that hold 1 to 32
//
// Lengths and values are stored less one. The same registers can be written in several ways, and
// edits here choose the way that Redis does, so that the two hold the same bytes.
//
// Finding a register means walking the runs. To shorten the walk, each stretch of 512 registers has
// a landmark to set out from: a run that ends before the stretch begins, or else the first run.
// Walks move the landmarks forward, and edits keep them true.

import type { StringBuffer } from '../string/string-buffer.js';

export const HEADER_BYTES = 16;
export const REGISTERS = 16_384;

const LONG_ZEROS = 0x40;
const VALUES = 0x80;
const LONGEST_SHORT_ZEROS = 64;
const LONGEST_VALUES = 4;
const LARGEST_VALUE = 32;

const STRETCH_BITS = 9;

/** A landmark is a run's position in the string, above this many bits for its first register. */
export const INDEX_BITS = 14;
const FIRST_RUN = /* @__PURE__ */ (() => HEADER_BYTES << INDEX_BITS)();

/** A shorter string is not worth the memory of landmarks. */
const LANDMARKS_PAY = 80;

/** How many steps after an edit look for runs to join, starting at the run before it. */
const JOIN_STEPS = 5;

/** The outcome of raising a register. After `outgrown` and `corrupt`, nothing has changed. */
export type Raised = 'raised' | 'unchanged' | 'outgrown' | 'corrupt';

/** The bytes of a run of `length` registers, which may be none, that hold `value`. */
export function encodeRun(value: number, length: number): number[] {
  if (length === 0) return [];
  if (value > 0) return [VALUES | ((value - 1) << 2) | (length - 1)];
  if (length <= LONGEST_SHORT_ZEROS) return [length - 1];
  return [LONG_ZEROS | ((length - 1) >> 8), (length - 1) & 0xff];
}

/** Visits each run, and says whether they covered exactly the registers. None goes beyond them. */
export function forEachRun(
  { data, size }: StringBuffer,
  visit: (value: number, first: number, length: number) => void,
): boolean {
  let first = 0;
  for (let at = HEADER_BYTES; at < size; at += bytesAt(data, at)) {
    const length = lengthAt(data, at);
    if (first + length > REGISTERS) return false;
    visit(valueAt(data, at), first, length);
    first += length;
  }
  return first === REGISTERS;
}

/** Raises register `index` to `value`, unless the string would have to grow past `maxBytes`. */
export function raiseSparse(
  hll: StringBuffer,
  index: number,
  value: number,
  maxBytes: number,
): Raised {
  if (value > LARGEST_VALUE) return 'outgrown';
  const { data, size, landmarks } = hll;
  const stretch = index >> STRETCH_BITS;
  const landmark = landmarks ? landmarks[stretch] : FIRST_RUN;
  let at = landmark >> INDEX_BITS;
  let first = landmark & (REGISTERS - 1);
  let previous = at;
  for (; at < size; at += bytesAt(data, at)) {
    const end = first + lengthAt(data, at);
    if (end > index) break;
    if (landmarks && end <= stretch << STRETCH_BITS)
      landmarks[stretch] = (at << INDEX_BITS) | first;
    previous = at;
    first = end;
  }
  if (at >= size) return 'corrupt';
  const old = valueAt(data, at);
  if (old >= value) return 'unchanged';

  const before = index - first;
  const after = lengthAt(data, at) - before - 1;
  const runs = [...encodeRun(old, before), ...encodeRun(value, 1), ...encodeRun(old, after)];
  const replaced = Math.min(bytesAt(data, at), size - at);
  if (runs.length > replaced && size + runs.length - replaced > maxBytes) return 'outgrown';
  splice(hll, at, replaced, runs);
  joinRuns(hll, previous);
  return 'raised';
}

function joinRuns(hll: StringBuffer, at: number): void {
  for (let step = 0; step < JOIN_STEPS && at + 1 < hll.size; step++) {
    const { data } = hll;
    const value = valueAt(data, at);
    const joins = value > 0 && value === valueAt(data, at + 1);
    const length = joins ? lengthAt(data, at) + lengthAt(data, at + 1) : Infinity;
    if (length <= LONGEST_VALUES) splice(hll, at, 2, encodeRun(value, length));
    else at += bytesAt(data, at);
  }
}

function splice(hll: StringBuffer, at: number, count: number, bytes: readonly number[]): void {
  const { size, landmarks } = hll;
  const growth = bytes.length - count;
  if (growth > 0) hll.resize(size + growth);
  hll.data.copyWithin(at + bytes.length, at + count, size);
  for (let i = 0; i < bytes.length; i++) hll.data[at + i] = bytes[i];
  if (growth < 0) hll.resize(size + growth);
  hll.wrote(at, growth === 0 ? at + count : hll.size);

  if (!landmarks) {
    if (size >= LANDMARKS_PAY)
      hll.landmarks = new Array<number>(REGISTERS >> STRETCH_BITS).fill(FIRST_RUN);
    return;
  }
  for (let i = 0; i < landmarks.length; i++) {
    const position = landmarks[i] >> INDEX_BITS;
    if (position >= at + count) landmarks[i] += growth << INDEX_BITS;
    else if (position >= at) landmarks[i] = i > 0 ? landmarks[i - 1] : FIRST_RUN;
  }
  hll.landmarks = landmarks;
}

function valueAt(data: Uint8Array, at: number): number {
  return data[at] < VALUES ? 0 : ((data[at] >> 2) & 0x1f) + 1;
}

function lengthAt(data: Uint8Array, at: number): number {
  const code = data[at];
  if (code >= VALUES) return (code & 3) + 1;
  return (code < LONG_ZEROS ? code : ((code - LONG_ZEROS) << 8) | data[at + 1]) + 1;
}

function bytesAt(data: Uint8Array, at: number): number {
  return data[at] >> 6 === 1 ? 2 : 1;
}

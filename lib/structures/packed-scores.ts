// A small sorted set is packed rows, in order, whose values are scores. A score's cell holds the
// eight bytes of the double, less the zeros at the end, so a small integer takes two or three.
// Negative zero, which ties with zero but has other bytes, is never packed.

import { nextCell, nextRow, readCell, replaceCells, toCell } from './packed-rows.js';
import { type Boundary, tieIsBefore } from './score-boundary.js';

const bytes = /* @__PURE__ */ new Uint8Array(8);
const double = /* @__PURE__ */ new DataView(bytes.buffer);

/** The row for a member and its score. */
export function toRow(member: string, score: number): string {
  double.setFloat64(0, score);
  let length = 8;
  while (length > 0 && bytes[length - 1] === 0) length--;
  // prettier-ignore
  const cell = String.fromCharCode(
    length, bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5], bytes[6], bytes[7],
  );
  return toCell(member) + cell.slice(0, 1 + length);
}

/** The score in the row at `offset`. */
export function readScore(packed: string, offset: number): number {
  const cell = nextCell(packed, offset);
  const length = packed.charCodeAt(cell);
  double.setFloat64(0, 0);
  for (let at = 0; at < length; at++) bytes[at] = packed.charCodeAt(cell + 1 + at);
  return double.getFloat64(0);
}

/** The first row that does not lie before a boundary: its rank, and its offset. */
export function seek(packed: string, place: Boundary): { rank: number; offset: number } {
  const { score } = place;
  const tiesWithAll = Number.isNaN(score);
  double.setFloat64(0, score === 0 ? 0 : score);
  let rank = 0;
  let offset = 0;
  for (; offset < packed.length; rank++) {
    const cell = nextCell(packed, offset);
    const order = tiesWithAll ? 0 : compareScore(packed, cell);
    if (order === 0 ? !tieIsBefore(readCell(packed, offset), place) : order > 0) break;
    offset = nextCell(packed, cell);
  }
  return { rank, offset };
}

/**
 * Orders the score in a cell against the one in `double`. Doubles order as their bytes do, but
 * backwards if either is negative, and two or three bytes usually settle it.
 */
function compareScore(packed: string, cell: number): number {
  const length = packed.charCodeAt(cell);
  let signs = 0;
  for (let at = 0; at < 8; at++) {
    const byte = at < length ? packed.charCodeAt(cell + 1 + at) : 0;
    if (at === 0) signs = byte | bytes[0];
    if (byte !== bytes[at]) return signs < 0x80 ? byte - bytes[at] : bytes[at] - byte;
  }
  return 0;
}

/** `packed` without the row at `from`, and with `row` at the offset `to`, in one copy. */
export function moveRow(packed: string, from: number, to: number, row: string): string {
  const after = nextRow(packed, from);
  return to <= from
    ? replaceCells(packed, to, after, row + packed.slice(to, from))
    : replaceCells(packed, from, to, packed.slice(after, to) + row);
}

/** The rank of the row at `offset`. */
export function rankAt(packed: string, offset: number): number {
  let rank = 0;
  for (let at = 0; at < offset; at = nextRow(packed, at)) rank++;
  return rank;
}

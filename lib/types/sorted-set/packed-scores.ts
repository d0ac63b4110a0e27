// A handful of members with scores, as one string of packed rows in order, in half the memory of two
// arrays. A slot is a row's offset. A score's cell holds the bytes of the double, less the zeros at
// its end. The functions do what the methods of `Scores` do.

import {
  LONGEST_CELL,
  nextCell,
  nextRow,
  readCell,
  replaceCells,
  skipRows,
  toCell,
} from '../shared/table/packed-rows.js';
import { tieIsBefore } from './score-boundary.js';
import { type Convert, memberAlone } from './scores.js';

/** Every read decodes rows one by one, so few are packed. */
const MOST_PACKED = 8;

const bytes = /* @__PURE__ */ new Uint8Array(8);
const double = /* @__PURE__ */ new DataView(bytes.buffer);

/** Whether `member` may join `size` packed members. */
export function fitsPacked(size: number, member: string): boolean {
  return size < MOST_PACKED && member.length <= LONGEST_CELL;
}

export function packedScoreAt(rows: string, slot: number): number {
  const cell = nextCell(rows, slot);
  const length = rows.charCodeAt(cell);
  double.setFloat64(0, 0);
  for (let at = 0; at < length; at++) bytes[at] = rows.charCodeAt(cell + 1 + at);
  return double.getFloat64(0);
}

export function packedRankAt(rows: string, slot: number): number {
  let rank = 0;
  for (let at = 0; at < slot; at = nextRow(rows, at)) rank++;
  return rank;
}

/** `rows` with a member that they lack. */
export function withPacked(rows: string, member: string, score: number): string {
  const slot = skipRows(rows, 0, countPackedBelow(rows, score, false, member));
  return replaceCells(rows, slot, slot, toCell(member) + toScoreCell(score));
}

export function countPackedBelow(
  rows: string,
  score: number,
  isAfterEquals: boolean,
  member?: string,
): number {
  let rank = 0;
  for (let slot = 0; slot < rows.length; rank++, slot = nextRow(rows, slot)) {
    const own = packedScoreAt(rows, slot);
    if (own < score) continue;
    if (own > score || !tieIsBefore(readCell(rows, slot), isAfterEquals, member)) break;
  }
  return rank;
}

export function packedRange<T>(rows: string, start: number, end: number, convert: Convert<T>): T[] {
  const results = new Array<T>(end - start);
  let slot = skipRows(rows, 0, start);
  for (let at = 0; at < results.length; at++, slot = nextRow(rows, slot)) {
    const score = convert === memberAlone ? 0 : packedScoreAt(rows, slot);
    results[at] = convert(readCell(rows, slot), score);
  }
  return results;
}

export function selectPacked(
  rows: string,
  min: number,
  end: number,
  test: (score: number) => boolean,
  visit: Convert<boolean>,
): void {
  for (let slot = 0; slot < rows.length; slot = nextRow(rows, slot)) {
    const score = packedScoreAt(rows, slot);
    if (score >= min && score < end && test(score) && !visit(readCell(rows, slot), score)) return;
  }
}

function toScoreCell(score: number): string {
  double.setFloat64(0, score);
  let length = 8;
  while (length > 0 && bytes[length - 1] === 0) length--;
  // Spreading a typed array would take several times as long.
  // prettier-ignore
  return String.fromCharCode(
    length, bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5], bytes[6], bytes[7],
  ).slice(0, 1 + length);
}

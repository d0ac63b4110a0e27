import { OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../encoding/heap.js';
import {
  findRow,
  LONGEST_CELL,
  nextCell,
  nextRow,
  readCell,
  replaceCells,
  skipRows,
  toCell,
} from '../shared/table/packed-rows.js';
import { type Boundary, boundary, tieIsBefore } from './score-boundary.js';
import type { Convert, Scores } from './scores.js';

/** Every read decodes rows one by one, so few are packed. */
const MOST_PACKED = 8;

const bytes = /* @__PURE__ */ new Uint8Array(8);
const double = /* @__PURE__ */ new DataView(bytes.buffer);

/**
 * A handful of members with scores, as packed rows in order, in half the memory of two arrays. A
 * slot is a row's offset. A score's cell holds the bytes of the double, less the zeros at its end.
 */
export class PackedScores implements Scores {
  size = 0;
  #rows = '';

  get bytes(): number {
    return OBJECT_BYTES + 2 * POINTER_BYTES + stringBytes(this.#rows);
  }

  hasRoomFor(member: string): boolean {
    return this.size < MOST_PACKED && member.length <= LONGEST_CELL;
  }

  find(member: string): number {
    return findRow(this.#rows, member);
  }

  memberAt(slot: number): string {
    return readCell(this.#rows, slot);
  }

  scoreAt(slot: number): number {
    const rows = this.#rows;
    const cell = nextCell(rows, slot);
    const length = rows.charCodeAt(cell);
    double.setFloat64(0, 0);
    for (let at = 0; at < length; at++) bytes[at] = rows.charCodeAt(cell + 1 + at);
    return double.getFloat64(0);
  }

  rankAt(slot: number): number {
    let rank = 0;
    for (let at = 0; at < slot; at = nextRow(this.#rows, at)) rank++;
    return rank;
  }

  add(member: string, score: number): void {
    const slot = skipRows(this.#rows, 0, this.countBelow(boundary(score, false, member)));
    this.#rows = replaceCells(this.#rows, slot, slot, toCell(member) + toScoreCell(score));
    this.size++;
  }

  countBelow(place: Boundary): number {
    let rank = 0;
    for (let slot = 0; rank < this.size; rank++, slot = nextRow(this.#rows, slot)) {
      const score = this.scoreAt(slot);
      if (score < place.score) continue;
      if (score > place.score || !tieIsBefore(this.memberAt(slot), place)) break;
    }
    return rank;
  }

  range<T>(start: number, end: number, convert: Convert<T>): T[] {
    const results = new Array<T>(end - start);
    let slot = skipRows(this.#rows, 0, start);
    for (let at = 0; at < results.length; at++, slot = nextRow(this.#rows, slot)) {
      results[at] = convert(this.memberAt(slot), this.scoreAt(slot));
    }
    return results;
  }

  select(
    min: number,
    end: number,
    test: (score: number) => boolean,
    visit: Convert<boolean>,
  ): void {
    for (let slot = 0; slot < this.#rows.length; slot = nextRow(this.#rows, slot)) {
      const score = this.scoreAt(slot);
      if (score >= min && score < end && test(score) && !visit(this.memberAt(slot), score)) return;
    }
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

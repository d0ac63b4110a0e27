import { detach, OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../encoding/heap.js';
import { IndexedScores } from './indexed-scores.js';
import { fitsListpack } from './listpack.js';
import {
  findRow,
  LONGEST_CELL,
  LONGEST_PACKED,
  MOST_PACKED_ROWS,
  nextRow,
  readCell,
  removeCells,
  replaceCells,
  skipRows,
} from './packed-rows.js';
import { moveRow, rankAt, readScore, seek, toRow } from './packed-scores.js';
import { type Boundary, boundary } from './score-boundary.js';

/** Redis's default `zset-max-listpack-entries`. */
const MOST_LISTPACK_MEMBERS = 128;

const SET_BYTES = OBJECT_BYTES + 3 * POINTER_BYTES;

/** Makes one result from a member and its score. */
export type Convert<T> = (member: string, score: number) => T;

/** The result that needs no score. */
export const memberAlone: Convert<string> = (member) => member;

const slotOf = (_member: string, _score: number, slot: number): number => slot;

/**
 * Distinct members in order of score, and of their bytes where scores tie. A rank is a place in that
 * order, from 0. A small set is one packed string. Once it outgrows that, it is indexed.
 */
export class SortedSet {
  #rows: string | IndexedScores = '';
  #size = 0;
  #encoding: 'listpack' | 'skiplist' = 'listpack';

  /** The name that TYPE reports. */
  get type(): 'zset' {
    return 'zset';
  }

  /** The number of members. */
  get size(): number {
    return this.#size;
  }

  /** The encoding that Redis would use. It shows in the order of a scan and the sign of a zero. */
  get encoding(): 'listpack' | 'skiplist' {
    return this.#encoding;
  }

  /** An estimate of the heap that the set holds. */
  get bytes(): number {
    const rows = this.#rows;
    return SET_BYTES + (typeof rows === 'string' ? stringBytes(rows) : rows.bytes);
  }

  /** A copy that shares nothing that can change. */
  clone(): SortedSet {
    const copy = new SortedSet();
    copy.#rows = typeof this.#rows === 'string' ? this.#rows : this.#toIndexed();
    copy.#size = this.#size;
    copy.#encoding = this.#encoding;
    return copy;
  }

  /** Announces a batch of `count` members. Redis picks an encoding by that, duplicates and all. */
  expect(count: number): void {
    if (count > MOST_LISTPACK_MEMBERS) this.#encoding = 'skiplist';
  }

  /** The score of `member`, if it is there. */
  score(member: string): number | undefined {
    const rows = this.#rows;
    if (typeof rows === 'string') {
      const offset = findRow(rows, member);
      return offset < 0 ? undefined : readScore(rows, offset);
    }
    const slot = rows.members.find(member);
    return slot < 0 ? undefined : rows.scoreAt(slot);
  }

  /** The rank of `member`, or -1. */
  rank(member: string): number {
    const rows = this.#rows;
    if (typeof rows === 'string') {
      const offset = findRow(rows, member);
      return offset < 0 ? -1 : rankAt(rows, offset);
    }
    const slot = rows.members.find(member);
    return slot < 0 ? -1 : rows.order.rank(slot);
  }

  /** Gives `member` a score, which must not be NaN, and returns the score that it had. */
  set(member: string, score: number): number | undefined {
    if (this.#encoding === 'listpack') {
      const isFull = this.#size === MOST_LISTPACK_MEMBERS && this.score(member) === undefined;
      if (isFull || !fitsListpack(member)) this.#encoding = 'skiplist';
      // A listpack keeps a whole score as an integer, and so has no negative zero.
      else if (score === 0) score = 0;
    }
    const rows = this.#rows;
    return typeof rows === 'string'
      ? this.#setPacked(rows, member, score)
      : this.#setIndexed(rows, member, score);
  }

  /** Removes `member`, and tells whether it was there. */
  delete(member: string): boolean {
    const rows = this.#rows;
    if (typeof rows === 'string') {
      const offset = findRow(rows, member);
      if (offset < 0) return false;
      this.#rows = removeCells(rows, offset, nextRow(rows, offset));
    } else {
      const slot = rows.members.find(member);
      if (slot < 0) return false;
      rows.removeAt(slot);
    }
    this.#size--;
    return true;
  }

  /** Removes the ranks from `start` up to but excluding `end`, which lie within the set. */
  deleteRange(start: number, end: number): void {
    const rows = this.#rows;
    if (end - start === this.#size) {
      this.#rows = '';
    } else if (typeof rows === 'string') {
      const offset = skipRows(rows, 0, start);
      this.#rows = removeCells(rows, offset, skipRows(rows, offset, end - start));
    } else {
      // Highest first, so that a removal never moves a slot that is still to go.
      const slots = rows.order.range(start, end, slotOf);
      if (slots.length > 1) slots.sort((a, b) => b - a);
      for (const slot of slots) rows.removeAt(slot);
    }
    this.#size -= end - start;
  }

  /** How many members lie before a boundary. */
  countBelow(place: Boundary): number {
    const rows = this.#rows;
    return typeof rows === 'string' ? seek(rows, place).rank : rows.order.countBelow(place);
  }

  /** Converts the ranks from `start` up to but excluding `end`, which lie within the set. */
  range<T>(start: number, end: number, convert: Convert<T>): T[] {
    const rows = this.#rows;
    if (typeof rows !== 'string') return rows.order.range(start, end, convert);
    const results = new Array<T>(end - start);
    // Decoding a score costs more than reading a member does.
    const wantsScores = convert !== memberAlone;
    for (let i = 0, offset = skipRows(rows, 0, start); i < results.length; i++) {
      results[i] = convert(readCell(rows, offset), wantsScores ? readScore(rows, offset) : NaN);
      offset = nextRow(rows, offset);
    }
    return results;
  }

  /**
   * Visits the members that score from `min` up to but excluding `end`, for as long as `visit`
   * returns true. Those whose scores fail `test` are not even read.
   */
  select(
    min: number,
    end: number,
    test: (score: number) => boolean,
    visit: Convert<boolean>,
  ): void {
    const rows = this.#rows;
    if (typeof rows !== 'string') return rows.order.select(min, end, test, visit);
    for (let { offset } = seek(rows, boundary(min)); offset < rows.length;) {
      const score = readScore(rows, offset);
      if (score >= end || (test(score) && !visit(readCell(rows, offset), score))) return;
      offset = nextRow(rows, offset);
    }
  }

  /**
   * Converts the member at a position below `size`, in O(1). Positions suit random picks and scans.
   * They are ranks while the set is compact.
   */
  at<T>(position: number, convert: Convert<T>): T {
    const rows = this.#rows;
    return typeof rows === 'string' || this.isCompact
      ? this.range(position, position + 1, convert)[0]
      : convert(rows.members.keyAt(position), rows.scoreAt(position));
  }

  /** Whether the set is small enough for positions to be ranks. A scan must then take it whole. */
  get isCompact(): boolean {
    return typeof this.#rows === 'string' || this.#encoding === 'listpack';
  }

  #setPacked(rows: string, member: string, score: number): number | undefined {
    const offset = findRow(rows, member);
    const previous = offset < 0 ? undefined : readScore(rows, offset);
    if (previous === score) return previous;
    const hasRoom =
      this.#size < MOST_PACKED_ROWS &&
      member.length <= LONGEST_CELL &&
      rows.length <= LONGEST_PACKED;
    if ((offset < 0 && !hasRoom) || Object.is(score, -0)) {
      return this.#setIndexed((this.#rows = this.#toIndexed()), member, score);
    }
    const place = seek(rows, boundary(score, false, member)).offset;
    const row = toRow(member, score);
    if (offset < 0) this.#size++;
    this.#rows =
      offset < 0 ? replaceCells(rows, place, place, row) : moveRow(rows, offset, place, row);
    return previous;
  }

  #setIndexed(rows: IndexedScores, member: string, score: number): number | undefined {
    const slot = rows.members.find(member);
    if (slot < 0) {
      rows.add(member, score);
      this.#size++;
      return undefined;
    }
    const previous = rows.scoreAt(slot);
    if (previous !== score) rows.setScoreAt(slot, score);
    return previous;
  }

  #toIndexed(): IndexedScores {
    const isPacked = typeof this.#rows === 'string';
    const rows = new IndexedScores();
    this.range(0, this.#size, (member, score) =>
      rows.add(isPacked ? detach(member) : member, score),
    );
    return rows;
  }
}

import { ARRAY_BYTES, OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../encoding/heap.js';
import { tieIsBefore } from './score-boundary.js';
import type { Convert, Scores } from './scores.js';

/** Past this many members, an index finds one sooner than `indexOf` does. */
export const MOST_LISTED = 32;

const EMPTY_BYTES = OBJECT_BYTES + 4 * POINTER_BYTES + 2 * ARRAY_BYTES;

/**
 * A few members with scores, in two arrays that are kept in order, so a slot is a rank. The arrays
 * are sized here, since `push` would give each of them room for 17.
 */
export class ListedScores implements Scores {
  size = 0;
  #members: (string | undefined)[] = [];
  #scores: number[] = [];
  #textBytes = 0;

  get bytes(): number {
    return EMPTY_BYTES + 2 * POINTER_BYTES * this.#scores.length + this.#textBytes;
  }

  find(member: string): number {
    return this.#members.indexOf(member);
  }

  memberAt(slot: number): string {
    return this.#members[slot]!;
  }

  scoreAt(slot: number): number {
    return this.#scores[slot];
  }

  rankAt(slot: number): number {
    return slot;
  }

  add(member: string, score: number): void {
    const slot = this.size;
    if (slot === this.#scores.length) this.#grow();
    this.size++;
    this.#members[slot] = member;
    this.#textBytes += stringBytes(member);
    this.setScoreAt(slot, score);
  }

  /** One step of an insertion sort, in either direction. */
  setScoreAt(slot: number, score: number): void {
    const members = this.#members;
    const scores = this.#scores;
    const member = members[slot]!;
    for (; slot > 0 && !this.#isBefore(slot - 1, score, false, member); slot--) {
      members[slot] = members[slot - 1];
      scores[slot] = scores[slot - 1];
    }
    for (; slot + 1 < this.size && this.#isBefore(slot + 1, score, false, member); slot++) {
      members[slot] = members[slot + 1];
      scores[slot] = scores[slot + 1];
    }
    members[slot] = member;
    scores[slot] = score;
  }

  removeAt(slot: number): void {
    this.removeRange(slot, slot + 1);
  }

  removeRange(start: number, end: number): void {
    const members = this.#members;
    const scores = this.#scores;
    for (let at = start; at < end; at++) this.#textBytes -= stringBytes(members[at]!);
    for (; end < this.size; start++, end++) {
      members[start] = members[end];
      scores[start] = scores[end];
    }
    while (this.size > start) members[--this.size] = undefined;
  }

  /** Among so few, a scan of the scores beats bisection, which is left for the ties. */
  countBelow(score: number, isAfterEquals: boolean, member?: string): number {
    const { size } = this;
    const scores = this.#scores;
    // A range with an open end needs no scan, and any other scan then has a score to stop it.
    if (size === 0 || scores[size - 1] < score) return size;
    let low = 0;
    while (scores[low] < score) low++;
    return scores[low] > score ? low : this.#bisect(low, score, isAfterEquals, member);
  }

  #bisect(low: number, score: number, isAfterEquals: boolean, member?: string): number {
    for (let high = this.size; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.#isBefore(middle, score, isAfterEquals, member)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  range<T>(start: number, end: number, convert: Convert<T>): T[] {
    const results = new Array<T>(end - start);
    for (let at = start; at < end; at++) {
      results[at - start] = convert(this.#members[at]!, this.#scores[at]);
    }
    return results;
  }

  select(
    min: number,
    end: number,
    test: (score: number) => boolean,
    visit: Convert<boolean>,
  ): void {
    for (let at = this.countBelow(min, false); at < this.size; at++) {
      const score = this.#scores[at];
      if (score >= end || (test(score) && !visit(this.#members[at]!, score))) return;
    }
  }

  #isBefore(slot: number, score: number, isAfterEquals: boolean, member?: string): boolean {
    const own = this.#scores[slot];
    return (
      own < score || (!(own > score) && tieIsBefore(this.#members[slot]!, isAfterEquals, member))
    );
  }

  /** Not by `resizedArray`: code that also sees arrays of strings can make the engine box scores. */
  #grow(): void {
    const { size } = this;
    const capacity = size + 2 + (size >> 1);
    const members = new Array<string | undefined>(capacity);
    const scores = new Array<number>(capacity);
    for (let at = 0; at < size; at++) {
      members[at] = this.#members[at];
      scores[at] = this.#scores[at];
    }
    this.#members = members;
    this.#scores = scores;
  }
}

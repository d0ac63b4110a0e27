import { KeyIndex } from '../../core/keys/key-index.js';
import { ARRAY_BYTES, OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../encoding/heap.js';
import { boundary } from './score-boundary.js';
import { ScoreTree } from './score-tree.js';
import type { Convert, Scores } from './scores.js';

/** This object and its tree, each with an array by slot. */
const EMPTY_BYTES = 2 * (OBJECT_BYTES + 4 * POINTER_BYTES + ARRAY_BYTES);

/** A slot's score and leaf, in arrays that have a quarter to spare on average. */
const SLOT_BYTES = 2 * 1.25 * POINTER_BYTES;

const slotOf = (_member: string, _score: number, slot: number): number => slot;

/**
 * Any number of members with scores. Members sit in dense slots, which give O(1) lookups and random
 * picks, and a tree keeps the slots in order. A removal moves the last member into the gap.
 */
export class IndexedScores implements Scores {
  readonly #members = new KeyIndex<string>();
  readonly #order = new ScoreTree(this.#members);
  #scores: number[] = [];
  /** The most slots that the arrays have held, and so still have room for. */
  #peak = 0;
  #textBytes = 0;

  get size(): number {
    return this.#members.size;
  }

  get bytes(): number {
    const slotBytes = this.#peak * SLOT_BYTES;
    return EMPTY_BYTES + this.#members.bytes + this.#order.bytes + slotBytes + this.#textBytes;
  }

  find(member: string): number {
    return this.#members.find(member);
  }

  memberAt(slot: number): string {
    return this.#members.keyAt(slot);
  }

  scoreAt(slot: number): number {
    return this.#scores[slot];
  }

  rankAt(slot: number): number {
    return this.#order.rank(slot);
  }

  add(member: string, score: number): void {
    this.#order.insert(this.#members.push(member), score);
    this.#peak = Math.max(this.#peak, this.#scores.push(score));
    this.#textBytes += stringBytes(member);
  }

  setScoreAt(slot: number, score: number): void {
    this.#order.remove(slot);
    this.#order.insert(slot, score);
    this.#scores[slot] = score;
  }

  removeAt(slot: number): void {
    this.#textBytes -= stringBytes(this.#members.keyAt(slot));
    this.#members.remove(slot);
    this.#order.remove(slot);
    this.#order.release(slot);
    const lastScore = this.#scores.pop()!;
    if (slot < this.#scores.length) this.#scores[slot] = lastScore;
    if (this.#scores.length < this.#peak / 2) {
      this.#scores = this.#scores.slice();
      this.#order.trim();
      this.#peak = this.#scores.length;
    }
  }

  removeRange(start: number, end: number): void {
    // Highest first, so that a removal never moves a slot that is still to go.
    const slots = this.#order.range(start, end, slotOf);
    if (slots.length > 1) slots.sort((a, b) => b - a);
    for (const slot of slots) this.removeAt(slot);
  }

  countBelow(score: number, isAfterEquals: boolean, member?: string): number {
    return this.#order.countBelow(boundary(score, isAfterEquals, member));
  }

  range<T>(start: number, end: number, convert: Convert<T>): T[] {
    return this.#order.range(start, end, convert);
  }

  select(
    min: number,
    end: number,
    test: (score: number) => boolean,
    visit: Convert<boolean>,
  ): void {
    this.#order.select(min, end, test, visit);
  }
}

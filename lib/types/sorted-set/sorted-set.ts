import { OBJECT_BYTES, POINTER_BYTES } from '../../encoding/heap.js';
import { defaultRules, type Encoding, type EncodingRules } from '../../engine/encodings.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import { fitsListpack } from '../shared/listpack.js';
import { IndexedScores } from './indexed-scores.js';
import { ListedScores, MOST_LISTED } from './listed-scores.js';
import { PackedScores } from './packed-scores.js';
import type { Boundary } from './score-boundary.js';
import type { Convert, EditableScores, Scores } from './scores.js';

const TRAITS: TypeTraits = { eventClass: 'z', vanishesWhenEmpty: true };

const SET_BYTES = OBJECT_BYTES + 2 * POINTER_BYTES;

/** What has become of one member. */
export type SortedSetChange =
  [name: 'put', member: string, score: number] | [name: 'del', member: string];

/**
 * Distinct members in order of score, and of their bytes where scores tie. A rank is a place in that
 * order, from 0.
 *
 * A tiny set that has only been added to is packed, since a database may hold very many. One that
 * is edited, grows or is often read becomes a sorted list for speed. Past that, it is indexed.
 */
export class SortedSet {
  declare trail?: Trail<SortedSetChange>;
  #rows: PackedScores | EditableScores = new PackedScores();
  #encoding: Encoding<'listpack' | 'skiplist'>;

  constructor(rules: EncodingRules = defaultRules) {
    this.#encoding = rules.listpack;
  }

  /** The sorted set of a stored listpack, whose text Redis does not measure. */
  static fromListpack(members: string[], scores: number[], rules: EncodingRules): SortedSet {
    const set = new SortedSet(rules);
    members.forEach((member, i) => set.set(member, scores[i]));
    if (set.size <= rules.limits.zsetEntries) set.#encoding = rules.listpack;
    return set;
  }

  /** The name that TYPE reports. */
  get type(): 'zset' {
    return 'zset';
  }

  get traits(): TypeTraits {
    return TRAITS;
  }

  /** The number of members. */
  get size(): number {
    return this.#rows.size;
  }

  /** The encoding that Redis would use. It shows in the order of a scan and the sign of a zero. */
  get encoding(): 'listpack' | 'skiplist' {
    return this.#encoding.name;
  }

  /** An estimate of the heap that the set holds. */
  get bytes(): number {
    return SET_BYTES + this.#rows.bytes;
  }

  /** A copy that shares nothing that can change. */
  clone(): SortedSet {
    const copy = new SortedSet();
    const rows = this.#rows;
    copy.#rows =
      rows instanceof PackedScores ? copyInto(copy.#rows, rows) : copyWithRoom(rows, this.size);
    copy.#encoding = this.#encoding;
    return copy;
  }

  /** Announces a batch of `count` members. Redis picks an encoding by that, duplicates and all. */
  expect(count: number): void {
    const { skiplist, limits } = this.#encoding.rules;
    if (count > limits.zsetEntries) this.#encoding = skiplist;
  }

  /** The score of `member`, if it is there. */
  score(member: string): number | undefined {
    const slot = this.#rows.find(member);
    return slot < 0 ? undefined : this.#rows.scoreAt(slot);
  }

  /** The rank of `member`, or -1. */
  rank(member: string): number {
    const slot = this.#rows.find(member);
    return slot < 0 ? -1 : this.#rows.rankAt(slot);
  }

  /** Gives `member` a score, which must not be NaN, and returns the score that it had. */
  set(member: string, score: number): number | undefined {
    const rows = this.#rows;
    const slot = rows.find(member);
    const { listpack, skiplist, limits } = this.#encoding.rules;
    if (this.#encoding === listpack) {
      const outgrows =
        slot < 0 && (rows.size >= limits.zsetEntries || !fitsListpack(member, limits.zsetValue));
      if (outgrows) this.#encoding = skiplist;
      // A listpack keeps a whole score as an integer, and so has no negative zero.
      else if (score === 0) score = 0;
    }
    if (slot >= 0) {
      const previous = rows.scoreAt(slot);
      if (previous === score) return previous;
      const editable = this.#editable();
      editable.setScoreAt(editable === rows ? slot : editable.find(member), score);
      this.trail?.add(['put', member, score]);
      return previous;
    }
    const isFull =
      rows instanceof PackedScores
        ? !rows.hasRoomFor(member)
        : rows.size === MOST_LISTED && rows instanceof ListedScores;
    if (isFull) this.#rows = copyWithRoom(rows, rows.size + 1);
    this.#rows.add(member, score);
    this.trail?.add(['put', member, score]);
    return undefined;
  }

  /** Removes `member`, and tells whether it was there. */
  delete(member: string): boolean {
    const rows = this.#rows;
    const slot = rows.find(member);
    if (slot < 0) return false;
    const editable = this.#editable();
    editable.removeAt(editable === rows ? slot : editable.find(member));
    this.trail?.add(['del', member]);
    return true;
  }

  /** Removes the ranks from `start` up to but excluding `end`, which lie within the set. */
  deleteRange(start: number, end: number): void {
    // A set that is emptied takes its key with it, which says enough.
    if (end - start === this.size) {
      this.#rows = new ListedScores();
    } else if (start < end) {
      if (this.trail) this.#reportRemoval(this.trail, start, end);
      this.#editable().removeRange(start, end);
    }
  }

  /** How many members lie before a boundary. */
  countBelow(place: Boundary): number {
    return this.#rows.countBelow(place);
  }

  /** Converts the ranks from `start` up to but excluding `end`, which lie within the set. */
  range<T>(start: number, end: number, convert: Convert<T>): T[] {
    return this.#rows.range(start, end, convert);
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
    this.#rows.select(min, end, test, visit);
  }

  /**
   * Converts the member at a position below `size`, in O(1). Positions suit random picks and scans.
   * They are ranks while the set is compact.
   */
  at<T>(position: number, convert: Convert<T>): T {
    const rows = this.#rows;
    return this.isCompact
      ? rows.range(position, position + 1, convert)[0]
      : convert(rows.memberAt(position), rows.scoreAt(position));
  }

  /** Whether the set is small enough for positions to be ranks. A scan must then take it whole. */
  get isCompact(): boolean {
    return !(this.#rows instanceof IndexedScores) || this.encoding === 'listpack';
  }

  /** Gives up the packed form for speed, and says whether the set had it. */
  unpack(): boolean {
    return this.#rows !== this.#editable();
  }

  #reportRemoval(trail: Trail<SortedSetChange>, start: number, end: number): void {
    this.range(start, end, (member) => trail.add(['del', member]));
  }

  #editable(): EditableScores {
    const rows = this.#rows;
    return rows instanceof PackedScores ? (this.#rows = copyWithRoom(rows, rows.size)) : rows;
  }
}

/** A copy of `rows`, in the editable form that suits `size` members. */
function copyWithRoom(rows: Scores, size: number): EditableScores {
  return copyInto(size > MOST_LISTED ? new IndexedScores() : new ListedScores(), rows);
}

function copyInto<Copy extends Scores>(copy: Copy, rows: Scores): Copy {
  rows.range(0, rows.size, (member, score) => copy.add(member, score));
  return copy;
}

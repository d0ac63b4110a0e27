import { OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../encoding/heap.js';
import { defaultRules, type Encoding, type EncodingRules } from '../../engine/encodings.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import { fitsListpack } from '../shared/listpack.js';
import { findRow } from '../shared/table/packed-rows.js';
import { IndexedScores } from './indexed-scores.js';
import { ListedScores, MOST_LISTED } from './listed-scores.js';
import {
  countPackedBelow,
  fitsPacked,
  packedRange,
  packedRankAt,
  packedScoreAt,
  selectPacked,
  withPacked,
} from './packed-scores.js';
import type { Convert, Scores } from './scores.js';

const TRAITS: TypeTraits = { eventClass: 'z', vanishesWhenEmpty: true };

const SET_BYTES = OBJECT_BYTES + 3 * POINTER_BYTES;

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
  /** Packed rows are a bare string, which spares each tiny set an object and each read a hop. */
  #rows: string | Scores = '';
  /** How many rows there are while they are packed. */
  #packedCount = 0;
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
    const rows = this.#rows;
    return typeof rows === 'string' ? this.#packedCount : rows.size;
  }

  /** The encoding that Redis would use. It shows in the order of a scan and the sign of a zero. */
  get encoding(): 'listpack' | 'skiplist' {
    return this.#encoding.name;
  }

  /** An estimate of the heap that the set holds. */
  get bytes(): number {
    const rows = this.#rows;
    return SET_BYTES + (typeof rows === 'string' ? stringBytes(rows) : rows.bytes);
  }

  /** A copy that shares nothing that can change. */
  clone(): SortedSet {
    const copy = new SortedSet();
    const rows = this.#rows;
    copy.#rows = typeof rows === 'string' ? rows : this.#copyWithRoom(rows.size);
    copy.#packedCount = this.#packedCount;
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
    const slot = this.#find(member);
    return slot < 0 ? undefined : this.#scoreAt(slot);
  }

  /** The rank of `member`, or -1. */
  rank(member: string): number {
    const rows = this.#rows;
    const slot = this.#find(member);
    if (slot < 0) return -1;
    return typeof rows === 'string' ? packedRankAt(rows, slot) : rows.rankAt(slot);
  }

  /** Gives `member` a score, which must not be NaN, and returns the score that it had. */
  set(member: string, score: number): number | undefined {
    const rows = this.#rows;
    const slot = this.#find(member);
    const { listpack, skiplist, limits } = this.#encoding.rules;
    if (this.#encoding === listpack) {
      const outgrows =
        slot < 0 && (this.size >= limits.zsetEntries || !fitsListpack(member, limits.zsetValue));
      if (outgrows) this.#encoding = skiplist;
      // A listpack keeps a whole score as an integer, and so has no negative zero.
      else if (score === 0) score = 0;
    }
    if (slot >= 0) {
      const previous = this.#scoreAt(slot);
      if (previous === score) return previous;
      const editable = this.#editable();
      editable.setScoreAt(editable === rows ? slot : editable.find(member), score);
      this.trail?.add(['put', member, score]);
      return previous;
    }
    this.#add(member, score);
    this.trail?.add(['put', member, score]);
    return undefined;
  }

  /** Removes `member`, and tells whether it was there. */
  delete(member: string): boolean {
    const rows = this.#rows;
    const slot = this.#find(member);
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

  /** How many members lie before the `Boundary` that has these parts. */
  countBelow(score: number, isAfterEquals: boolean, member?: string): number {
    const rows = this.#rows;
    return typeof rows === 'string'
      ? countPackedBelow(rows, score, isAfterEquals, member)
      : rows.countBelow(score, isAfterEquals, member);
  }

  /** Converts the ranks from `start` up to but excluding `end`, which lie within the set. */
  range<T>(start: number, end: number, convert: Convert<T>): T[] {
    const rows = this.#rows;
    return typeof rows === 'string'
      ? packedRange(rows, start, end, convert)
      : rows.range(start, end, convert);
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
    if (typeof rows === 'string') selectPacked(rows, min, end, test, visit);
    else rows.select(min, end, test, visit);
  }

  /**
   * Converts the member at a position below `size`, in O(1). Positions suit random picks and scans.
   * They are ranks while the set is compact.
   */
  at<T>(position: number, convert: Convert<T>): T {
    const rows = this.#rows;
    return typeof rows === 'string' || this.isCompact
      ? this.range(position, position + 1, convert)[0]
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

  #find(member: string): number {
    const rows = this.#rows;
    return typeof rows === 'string' ? findRow(rows, member) : rows.find(member);
  }

  #scoreAt(slot: number): number {
    const rows = this.#rows;
    return typeof rows === 'string' ? packedScoreAt(rows, slot) : rows.scoreAt(slot);
  }

  #add(member: string, score: number): void {
    let rows = this.#rows;
    const { size } = this;
    if (typeof rows === 'string' && fitsPacked(size, member)) {
      this.#rows = withPacked(rows, member, score);
      this.#packedCount++;
      return;
    }
    if (typeof rows === 'string' || (size === MOST_LISTED && rows instanceof ListedScores)) {
      rows = this.#rows = this.#copyWithRoom(size + 1);
    }
    rows.add(member, score);
  }

  #editable(): Scores {
    const rows = this.#rows;
    return typeof rows === 'string' ? (this.#rows = this.#copyWithRoom(this.size)) : rows;
  }

  /** A copy of the rows, in the editable form that suits `size` members. */
  #copyWithRoom(size: number): Scores {
    const copy = size > MOST_LISTED ? new IndexedScores() : new ListedScores();
    this.range(0, this.size, (member, score) => copy.add(member, score));
    return copy;
  }
}

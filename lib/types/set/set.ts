import type { Random } from '../../core/random.js';
import { detach } from '../../encoding/heap.js';
import { parseInt64 } from '../../encoding/int64.js';
import { defaultRules, type Encoding, type EncodingRules } from '../../engine/encodings.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import { fitsListpack } from '../shared/listpack.js';
import { randomPosition } from '../shared/positions.js';
import { MemberTable } from '../shared/table/member-table.js';

const TRAITS: TypeTraits = { eventClass: 's', vanishesWhenEmpty: true };

/** Redis builds a set anew when it pops this many times more members than it leaves. */
const REBUILDING_RATIO = 5;

/** What has become of one member. */
export type SetChange = [name: 'put' | 'del', member: string];

/** A Redis set. While it is a small set of integers, it lists them in ascending order. */
export class MemberSet extends MemberTable {
  declare trail?: Trail<SetChange>;
  #encoding: Encoding<'intset' | 'listpack' | 'hashtable'>;
  /** An intset is sorted when its order is needed, so that adding stays O(1). */
  #unsorted = false;

  constructor(rules: EncodingRules = defaultRules) {
    super();
    this.#encoding = rules.intset;
  }

  /** The set that comes of adding `members` one by one, as Redis does to store or load one. */
  static from(members: string[], rules: EncodingRules = defaultRules): MemberSet {
    const set = new MemberSet(rules);
    const { intsetEntries, setEntries } = rules.limits;
    const isLarge = members.length > Math.max(intsetEntries, setEntries);
    if (isLarge || (members.length > 0 && parseInt64(members[0]) === undefined)) set.#fill(members);
    else for (const member of members) set.add(member);
    return set;
  }

  /** As `from`, but integers are sorted only if there is nothing else, as in an intersection. */
  static inOrder(members: string[], rules: EncodingRules): MemberSet {
    const areIntegers = members.every((member) => parseInt64(member) !== undefined);
    if (areIntegers) return MemberSet.from(members, rules);
    const set = new MemberSet(rules);
    set.#fill(members);
    return set;
  }

  /** The set that Redis makes of `members`, which were stored in this `encoding`. */
  static fromStored(
    members: string[],
    encoding: 'intset' | 'listpack' | 'hashtable',
    rules: EncodingRules,
  ): MemberSet {
    const { intsetEntries, setEntries } = rules.limits;
    const fits = members.length <= (encoding === 'listpack' ? setEntries : intsetEntries);
    if (fits && encoding === 'hashtable') return MemberSet.from(members, rules);
    const set = new MemberSet(rules);
    set.load(members, set.#mostCompact);
    set.#encoding = fits ? rules[encoding] : rules.hashtable;
    set.#unsorted = set.#encoding === rules.intset;
    return set;
  }

  get type(): 'set' {
    return 'set';
  }

  get traits(): TypeTraits {
    return TRAITS;
  }

  /** How Redis would store a set with the same history. */
  get encoding(): string {
    return this.#encoding.name;
  }

  /** Adds `member`, and tells whether it is new. */
  add(member: string): boolean {
    const { intset, hashtable, limits } = this.#encoding.rules;
    if (this.#encoding === intset && parseInt64(member) === undefined) {
      this.#reencode(this.members());
    }
    if (!this.put(member, '', Math.max(limits.intsetEntries, limits.setEntries))) return false;
    this.trail?.add(['put', member]);
    if (this.#encoding === intset) {
      this.#unsorted = this.size <= limits.intsetEntries;
      if (!this.#unsorted) this.#encoding = hashtable;
    } else if (this.size > limits.setEntries || !fitsListpack(member, limits.setValue)) {
      this.#encoding = hashtable;
    }
    return true;
  }

  /** Adds `members`, and counts those that are new. Redis picks an encoding by their number. */
  addAll(members: string[]): number {
    if (members.length === 1 && this.size > 0) return this.add(members[0]) ? 1 : 0;
    const before = this.size;
    const { intset, listpack, hashtable, limits } = this.#encoding.rules;
    const most = this.#encoding === intset ? limits.intsetEntries : limits.setEntries;
    const isBatch = before === 0 && members.length > 1;
    if (isBatch && (members.length > most || parseInt64(members[0]) === undefined)) {
      this.#fill(members);
      return this.size;
    }
    if (members.length > most) {
      this.#encoding = before === 0 ? listpack : hashtable;
      this.#unsorted = false;
    }
    for (const member of members) this.add(member);
    return this.size - before;
  }

  override delete(member: string): boolean {
    if (!super.delete(member)) return false;
    this.trail?.add(['del', member]);
    return true;
  }

  /** Adds the members of `other`. */
  absorb(other: MemberSet): void {
    // A packed member is a slice, which would keep all of its fellows alive.
    for (const member of other.members()) this.add(other.isPacked ? detach(member) : member);
  }

  /** Removes and returns up to `count` random members. */
  pop(count: number, random: Random): string[] {
    if (count >= this.size) {
      const all = this.members();
      this.load([], 0);
      return all;
    }
    const popped: string[] = [];
    while (popped.length < count) {
      const member = this.memberAt(randomPosition(this.size, random));
      this.delete(member);
      popped.push(member);
    }
    if (this.#encoding.name === 'hashtable' && count >= REBUILDING_RATIO * this.size) {
      this.#reencode(super.members());
    }
    return popped;
  }

  override members(): string[] {
    this.#sort();
    return super.members();
  }

  clone(): MemberSet {
    const set = new MemberSet();
    set.copy(this);
    set.#encoding = this.#encoding;
    set.#unsorted = this.#unsorted;
    return set;
  }

  get #mostCompact(): number {
    const { intsetEntries, setEntries } = this.#encoding.rules.limits;
    return Math.max(intsetEntries, setEntries);
  }

  /** Fills an empty set that is not to be an intset. */
  #fill(members: string[]): void {
    this.load(members, this.#mostCompact);
    this.#reencode(members);
  }

  #reencode(members: string[]): void {
    const { listpack, hashtable, limits } = this.#encoding.rules;
    const fits =
      members.length <= limits.setEntries &&
      members.every((member) => fitsListpack(member, limits.setValue));
    this.#encoding = fits ? listpack : hashtable;
  }

  #sort(): void {
    if (!this.#unsorted) return;
    this.#unsorted = false;
    const members = super.members();
    if (members.every((member, i) => i === 0 || compareIntegers(members[i - 1], member) < 0))
      return;
    this.load(members.sort(compareIntegers), this.#mostCompact);
  }
}

/** Orders two different integers by their decimal text, which is exact at any size. */
function compareIntegers(a: string, b: string): number {
  const negative = a[0] === '-';
  if (negative !== (b[0] === '-')) return negative ? -1 : 1;
  const byMagnitude = a.length - b.length || (a < b ? -1 : 1);
  return negative ? -byMagnitude : byMagnitude;
}

import type { Random } from '../core/random.js';
import { detach } from '../encoding/heap.js';
import { parseInt64 } from '../encoding/int64.js';
import { fitsListpack } from './listpack.js';
import { MemberTable } from './member-table.js';
import { randomPosition } from './positions.js';

// Redis's default `set-max-intset-entries` and `set-max-listpack-entries`.
const MOST_INTSET_MEMBERS = 512;
const MOST_LISTPACK_MEMBERS = 128;

/** Redis builds a set anew when it pops this many times more members than it leaves. */
const REBUILDING_RATIO = 5;

/** A Redis set. While it is a small set of integers, it lists them in ascending order. */
export class MemberSet extends MemberTable {
  #encoding: 'intset' | 'listpack' | 'hashtable' = 'intset';
  /** An intset is sorted when its order is needed, so that adding stays O(1). */
  #unsorted = false;

  static from(members: string[]): MemberSet {
    const set = new MemberSet();
    set.addAll(members);
    return set;
  }

  get type(): 'set' {
    return 'set';
  }

  /** How a default Redis would store a set with the same history. */
  get encoding(): string {
    return this.#encoding;
  }

  /** Adds `member`, and tells whether it is new. */
  add(member: string): boolean {
    if (this.#encoding === 'intset' && parseInt64(member) === undefined) {
      this.#sort();
      this.#encoding = 'listpack';
    }
    if (!this.put(member, '')) return false;
    if (this.#encoding === 'intset') {
      this.#unsorted = this.size <= MOST_INTSET_MEMBERS;
      if (!this.#unsorted) this.#encoding = 'hashtable';
    } else if (this.size > MOST_LISTPACK_MEMBERS || !fitsListpack(member)) {
      this.#encoding = 'hashtable';
    }
    return true;
  }

  /** Adds `members`, and counts those that are new. Redis picks an encoding by their number. */
  addAll(members: string[]): number {
    const before = this.size;
    const isNew = before === 0 && members.length > 1 && parseInt64(members[0]) === undefined;
    const most =
      this.#encoding === 'intset' && !isNew ? MOST_INTSET_MEMBERS : MOST_LISTPACK_MEMBERS;
    if (members.length > most) {
      this.#encoding = 'hashtable';
      this.#unsorted = false;
    }
    if (isNew) {
      this.load(members);
      if (this.#encoding !== 'hashtable') this.#reencode(members);
    } else {
      for (const member of members) this.add(member);
    }
    return this.size - before;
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
      this.load([]);
      return all;
    }
    const popped: string[] = [];
    while (popped.length < count) {
      const member = this.memberAt(randomPosition(this.size, random));
      this.delete(member);
      popped.push(member);
    }
    if (this.#encoding === 'hashtable' && count >= REBUILDING_RATIO * this.size) {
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

  #reencode(members: string[]): void {
    const fits = members.length <= MOST_LISTPACK_MEMBERS && members.every(fitsListpack);
    this.#encoding = fits ? 'listpack' : 'hashtable';
  }

  #sort(): void {
    if (!this.#unsorted) return;
    this.#unsorted = false;
    const members = super.members();
    if (members.every((member, i) => i === 0 || compareIntegers(members[i - 1], member) < 0))
      return;
    this.load(members.sort(compareIntegers));
  }
}

/** Orders two different integers by their decimal text, which is exact at any size. */
function compareIntegers(a: string, b: string): number {
  const negative = a[0] === '-';
  if (negative !== (b[0] === '-')) return negative ? -1 : 1;
  const byMagnitude = a.length - b.length || (a < b ? -1 : 1);
  return negative ? -byMagnitude : byMagnitude;
}

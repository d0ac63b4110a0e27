import {
  type Key,
  type Many,
  toInteger,
  toText,
  toTexts,
  type Value,
} from '../../engine/arguments.js';
import { Commands, type Mode, type Names, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { ofClass } from '../../engine/stored.js';
import { type IntercardOptions, toCount, toIntercardLimit } from '../shared/counts.js';
import { deleteMembers, keepAll, sampleMembers, scanMembers } from '../shared/members.js';
import { randomPosition } from '../shared/positions.js';
import { Scan, type ScanOptions } from '../shared/scan.js';
import { MemberSet } from './set.js';

/** Sets. A missing key is an empty set. */
export class SetCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<SetCommands<Mode>> = [
    'sadd',
    'sinterstore',
    'sunionstore',
    'sdiffstore',
  ];

  /** Adds members, and counts those that are new. */
  sadd(key: Key, ...members: Many<Value>): number {
    const { store } = this;
    const texts = toTexts(members, 'sadd');
    const set = store.edit(key, MemberSet) ?? store.put(key, new MemberSet(store.encodings));
    return store.changedElements(key, 'sadd', set.addAll(keepAll(store, texts)));
  }

  /** Removes members, and counts those that were there. */
  srem(key: Key, ...members: Many<Value>): number {
    const texts = toTexts(members, 'srem');
    return deleteMembers(this.store, key, this.store.edit(key, MemberSet), texts, 'srem');
  }

  /** Moves a member from one set to another, and tells whether `source` had it. */
  smove(source: Key, destination: Key, member: Value): boolean {
    const { store } = this;
    const text = toText(member);
    // As in Redis, both keys count as used, even if nothing moves.
    const [from, to] = [store.editAny(source), store.editAny(destination)];
    const origin = ofClass(from, MemberSet);
    if (!origin) return false;
    const target = ofClass(to, MemberSet);
    if (origin === target) return origin.has(text);
    if (!origin.delete(text)) return false;
    store.changed(source, 'srem');
    if (
      (target ?? store.put(destination, new MemberSet(store.encodings))).addAll([
        store.keep(text),
      ]) > 0
    ) {
      store.changed(destination, 'sadd');
    }
    return true;
  }

  /** The number of members. */
  scard(key: Key): number {
    return this.store.read(key, MemberSet)?.size ?? 0;
  }

  /** Whether `member` is in the set. */
  sismember(key: Key, member: Value): boolean {
    const text = toText(member);
    return this.store.read(key, MemberSet)?.has(text) ?? false;
  }

  /** Whether each of `members` is in the set. */
  smismember(key: Key, ...members: Many<Value>): boolean[] {
    const texts = toTexts(members, 'smismember');
    const set = this.store.read(key, MemberSet);
    return texts.map((text) => set?.has(text) ?? false);
  }

  /** Every member. */
  smembers(key: Key): StringOf<M>[] {
    return this.asStrings(this.store.read(key, MemberSet)?.members() ?? []);
  }

  /** A random member. */
  srandmember(key: Key): StringOf<M> | null;
  /** Up to `count` different random members, or for a negative count that many with repeats. */
  srandmember(key: Key, count: number): StringOf<M>[];
  srandmember(key: Key, count?: number): StringOf<M> | StringOf<M>[] | null {
    const { store } = this;
    if (count === undefined) {
      const set = store.read(key, MemberSet);
      return this.asStringOrNull(set?.memberAt(randomPosition(set.size, store.random)));
    }
    count = toInteger(count);
    const set = store.read(key, MemberSet);
    return set ? this.asStrings(sampleMembers(set, count, store.random)) : [];
  }

  /** Removes and returns a random member. */
  spop(key: Key): StringOf<M> | null;
  /** Removes and returns up to `count` random members. */
  spop(key: Key, count: number): StringOf<M>[];
  spop(key: Key, count?: number): StringOf<M> | StringOf<M>[] | null {
    const { store } = this;
    const limit = count === undefined ? 1 : toCount(count);
    const members = store.edit(key, MemberSet)?.pop(limit, store.random) ?? [];
    store.changedElements(key, 'spop', members.length);
    return count === undefined ? this.asStringOrNull(members[0]) : this.asStrings(members);
  }

  /**
   * One step of a scan. Start at cursor 0, and go on until the cursor is 0 again. A member that is
   * there throughout is returned at least once.
   */
  sscan(
    key: Key,
    cursor: number,
    options: ScanOptions = {},
  ): { cursor: number; members: StringOf<M>[] } {
    const scan = new Scan(cursor, options);
    const [next, members] = scanMembers(this.store.read(key, MemberSet), scan);
    return { cursor: next, members: this.asStrings(members) };
  }

  /** The members that are in all of the sets. */
  sinter(...keys: Many<Key>): StringOf<M>[] {
    return this.asStrings(intersection(readSets(this.store, keys, 'sinter')));
  }

  /** The members that are in any of the sets. */
  sunion(...keys: Many<Key>): StringOf<M>[] {
    return this.asStrings(union(this.store, readSets(this.store, keys, 'sunion')).members());
  }

  /** The members of the first set that are in none of the others. */
  sdiff(...keys: Many<Key>): StringOf<M>[] {
    return this.asStrings(difference(readSets(this.store, keys, 'sdiff')));
  }

  /** The number of members that are in all of the sets. */
  sintercard(keys: readonly Key[], options: IntercardOptions = {}): number {
    const limit = toIntercardLimit(options);
    const [smallest, ...others] = readSets(this.store, [keys], 'sintercard').sort(bySize);
    let count = 0;
    for (let position = 0; position < smallest.size && count < limit; position++) {
      if (isInAll(smallest.memberAt(position), others)) count++;
    }
    return count;
  }

  /** Overwrites `destination` with the result of `sinter`, and returns its size. */
  sinterstore(destination: Key, ...keys: Many<Key>): number {
    const members = intersection(readSets(this.store, keys, 'sinterstore'));
    return storeSet(
      this.store,
      destination,
      MemberSet.inOrder(members, this.store.encodings),
      'sinterstore',
    );
  }

  /** Overwrites `destination` with the result of `sunion`, and returns its size. */
  sunionstore(destination: Key, ...keys: Many<Key>): number {
    const result = union(this.store, readSets(this.store, keys, 'sunionstore'));
    return storeSet(this.store, destination, result, 'sunionstore');
  }

  /** Overwrites `destination` with the result of `sdiff`, and returns its size. */
  sdiffstore(destination: Key, ...keys: Many<Key>): number {
    const members = difference(readSets(this.store, keys, 'sdiffstore'));
    return storeSet(
      this.store,
      destination,
      MemberSet.from(members, this.store.encodings),
      'sdiffstore',
    );
  }
}

function readSets(store: Store, keys: Many<Key>, command: string): MemberSet[] {
  return toTexts(keys, command).map((key) => store.read(key, MemberSet) ?? new MemberSet());
}

function storeSet(store: Store, destination: Key, result: MemberSet, event: string): number {
  store.storeResult(destination, result, event);
  return result.size;
}

function bySize(a: MemberSet, b: MemberSet): number {
  return a.size - b.size;
}

function isInAll(member: string, sets: MemberSet[]): boolean {
  for (const set of sets) if (!set.has(member)) return false;
  return true;
}

function intersection(sets: MemberSet[]): string[] {
  const [smallest, ...others] = sets.sort(bySize);
  return smallest.members().filter((member) => isInAll(member, others));
}

function union(store: Store, [first, ...others]: MemberSet[]): MemberSet {
  const result = MemberSet.from(first.members(), store.encodings);
  for (const set of others) result.absorb(set);
  return result;
}

function difference([first, ...others]: MemberSet[]): string[] {
  // Asking each of many small sets about each member of a large one would be quadratic.
  const unionCost = others.reduce((sum, set) => sum + set.size, first.size);
  const excluded =
    unionCost < (first.size * others.length) / 4
      ? [MemberSet.from(others.flatMap((set) => set.members()))]
      : others;
  return first.members().filter((member) => !excluded.some((set) => set.has(member)));
}

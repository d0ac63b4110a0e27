import type { BlockOptions } from '../../../core/blocking.js';
import { check, object, oneOf } from '../../../core/options.js';
import { type Key, type OneOrMany, toTextList } from '../../../engine/arguments.js';
import { type Wait, waitersOf } from '../../../engine/audience/waiters.js';
import { Commands, type Mode, type StringOf } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { type PopOptions, toCount, toPopCount } from '../../shared/counts.js';
import type { Convert } from '../scores.js';
import { SortedSet } from '../sorted-set.js';
import { resultMaker, type ScoredMember } from './scored-members.js';

/** The lowest scores of a sorted set, or the highest. */
export type ScoreEnd = 'min' | 'max';

/** A member, and the sorted set that it came from. */
export interface PoppedMember<Text = string> extends ScoredMember<Text> {
  key: Text;
}

/** Members, and the sorted set that they came from. */
export interface PoppedMembers<Text = string> {
  key: Text;
  members: ScoredMember<Text>[];
}

const endRule = /* @__PURE__ */ oneOf(['min', 'max']);

/** Commands that use a sorted set as a priority queue. */
export class SortedSetPopCommands<M extends Mode> extends Commands<M> {
  /** Removes and returns the member with the lowest score. */
  zpopmin(key: Key): ScoredMember<StringOf<M>> | null;
  /** Removes and returns up to `count` members, lowest score first. */
  zpopmin(key: Key, count: number): ScoredMember<StringOf<M>>[];
  zpopmin(key: Key, count?: number): unknown {
    const members = pop(this.store, key, 'min', count, resultMaker(this.returnsBytes, true));
    return count === undefined ? (members[0] ?? null) : members;
  }

  /** Removes and returns the member with the highest score. */
  zpopmax(key: Key): ScoredMember<StringOf<M>> | null;
  /** Removes and returns up to `count` members, highest score first. */
  zpopmax(key: Key, count: number): ScoredMember<StringOf<M>>[];
  zpopmax(key: Key, count?: number): unknown {
    const members = pop(this.store, key, 'max', count, resultMaker(this.returnsBytes, true));
    return count === undefined ? (members[0] ?? null) : members;
  }

  /** Pops from one end of the first of these sorted sets that exists. */
  zmpop(
    keys: OneOrMany<Key>,
    end: ScoreEnd,
    options: PopOptions = {},
  ): PoppedMembers<StringOf<M>> | null {
    check('end', end, endRule);
    const count = toPopCount(options);
    const convert = resultMaker<M, true>(this.returnsBytes, true);
    for (const key of toTextList(keys, 'zmpop')) {
      const members = pop(this.store, key, end, count, convert);
      if (members.length > 0) return { key: this.asString(key), members };
    }
    return null;
  }

  /** Pops the lowest member of the first of these sets that exists, waiting for one if need be. */
  async bzpopmin(
    keys: OneOrMany<Key>,
    options?: BlockOptions,
  ): Promise<PoppedMember<StringOf<M>> | null> {
    const wait = waitForMembers(keys, 'bzpopmin', (names) => firstOf(this.zmpop(names, 'min')));
    return waitersOf(this.store).block(wait, options);
  }

  /** Pops the highest member of the first of these sets that exists, waiting for one if need be. */
  async bzpopmax(
    keys: OneOrMany<Key>,
    options?: BlockOptions,
  ): Promise<PoppedMember<StringOf<M>> | null> {
    const wait = waitForMembers(keys, 'bzpopmax', (names) => firstOf(this.zmpop(names, 'max')));
    return waitersOf(this.store).block(wait, options);
  }

  /** `zmpop`, waiting for one of the sets to exist if need be. */
  async bzmpop(
    keys: OneOrMany<Key>,
    end: ScoreEnd,
    options: PopOptions & BlockOptions = {},
  ): Promise<PoppedMembers<StringOf<M>> | null> {
    check('options', options, object);
    const { count, ...blockOptions } = options;
    const wait = waitForMembers(keys, 'bzmpop', (names) => this.zmpop(names, end, { count }));
    return waitersOf(this.store).block(wait, blockOptions);
  }
}

/** A wait for one of `keys` to hold a sorted set. */
export function waitForMembers<Result>(
  keys: OneOrMany<Key>,
  command: string,
  attempt: (keys: string[]) => Result | null,
): Wait<Result> {
  const names = toTextList(keys, command);
  return { keys: names, type: 'zset', attempt: () => attempt(names) };
}

function firstOf<Text>(popped: PoppedMembers<Text> | null): PoppedMember<Text> | null {
  return popped && { key: popped.key, ...popped.members[0] };
}

function pop<T>(
  store: Store,
  key: Key,
  end: ScoreEnd,
  most: number | undefined,
  convert: Convert<T>,
): T[] {
  let count = most === undefined ? 1 : toCount(most);
  const set = store.edit(key, SortedSet);
  if (!set || count === 0) return [];
  count = Math.min(count, set.size);
  const start = end === 'min' ? 0 : set.size - count;
  const members = set.range(start, start + count, convert);
  set.deleteRange(start, start + count);
  store.changedElements(key, end === 'min' ? 'zpopmin' : 'zpopmax', count);
  return end === 'min' ? members : members.reverse();
}

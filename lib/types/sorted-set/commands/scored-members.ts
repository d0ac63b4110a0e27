// What the sorted-set and geo families share: reading scores in, and handing members out.

import { toBytes } from '../../../encoding/bytes.js';
import type { Key } from '../../../engine/arguments.js';
import { fail, NOT_FLOAT } from '../../../engine/errors.js';
import type { Mode, StringOf } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { fitsListpack } from '../../shared/listpack.js';
import { type Convert, memberAlone } from '../scores.js';
import { SortedSet } from '../sorted-set.js';

/** A member of a sorted set, with its score. */
export interface ScoredMember<Member = string> {
  member: Member;
  score: number;
}

/** The option that adds scores to a list of members. */
export interface WithScoresOption<WithScores extends boolean = boolean> {
  /** Returns `{ member, score }` in place of each member. */
  withScores?: WithScores;
}

/** A member as mode `M` returns it, with its score if `WithScores` is true. */
export type MemberOf<M extends Mode, WithScores extends boolean> = WithScores extends true
  ? ScoredMember<StringOf<M>>
  : StringOf<M>;

/** The conditions on adding members. */
export interface ZaddOptions {
  /** Only adds new members. */
  nx?: boolean;
  /** Only updates members that exist. */
  xx?: boolean;
  /** Updates a member only if its score would rise. */
  gt?: boolean;
  /** Updates a member only if its score would fall. */
  lt?: boolean;
  /** Counts the members whose scores changed, as well as the new ones. */
  ch?: boolean;
}

/** A score argument. The infinities are scores, and NaN is not. */
export function toScore(score: number, message = NOT_FLOAT): number {
  return typeof score === 'number' && !Number.isNaN(score) ? score : fail(message);
}

/** A member with its score. */
export const scored: Convert<ScoredMember> = (member, score) => ({ member, score });

const plainBytes: Convert<Uint8Array> = (member) => toBytes(member);
const scoredBytes: Convert<unknown> = (member, score) => ({ member: toBytes(member), score });

/** How to turn a stored member into a result. */
export function resultMaker<M extends Mode, WithScores extends boolean>(
  asBytes: boolean,
  withScores: WithScores | undefined,
): Convert<MemberOf<M, WithScores>> {
  const convert =
    withScores === true
      ? asBytes === true
        ? scoredBytes
        : scored
      : asBytes === true
        ? plainBytes
        : memberAlone;
  return convert as Convert<MemberOf<M, WithScores>>;
}

/** Whether `options` let a member's score go from `previous` to `score`. */
export function allows(options: ZaddOptions, previous: number | undefined, score: number): boolean {
  if (previous === undefined) return !options.xx;
  return !(options.nx || (options.gt && score <= previous) || (options.lt && score >= previous));
}

/** ZADD, once its arguments are checked. */
export function addMembers(
  store: Store,
  key: Key,
  entries: readonly ScoredMember[],
  options: ZaddOptions,
): number {
  const existing = store.edit(key, SortedSet);
  if (!existing && options.xx) return 0;
  const set = existing ?? store.put(key, new SortedSet(store.encodings));
  const isConditional = options.nx || options.xx || options.gt || options.lt;
  const sizeBefore = set.size;
  let changes = 0;
  set.expect(entries.length);
  for (const { member, score } of entries) {
    if (isConditional && !allows(options, set.score(member), score)) continue;
    if (set.set(store.keep(member), score) !== score) changes++;
  }
  store.changedElements(key, 'zadd', changes);
  return options.ch ? changes : set.size - sizeBefore;
}

/**
 * Ends a command that stores distinct members at `key`, and returns how many they are. `expected`
 * is the size for which Redis would pick the set's first encoding.
 */
export function storeMembers(
  store: Store,
  key: Key,
  entries: readonly ScoredMember[],
  event: string,
  expected = entries.every(({ member }) => fitsListpack(member, store.encodings.limits.zsetValue))
    ? entries.length
    : Infinity,
): number {
  const set = new SortedSet(store.encodings);
  set.expect(expected);
  for (const { member, score } of entries) set.set(store.keep(member), score);
  store.storeResult(key, set, event);
  return set.size;
}

import { check, checkOptions, flag, object, type Rules } from '../../../core/options.js';
import {
  type Key,
  type Many,
  toInteger,
  toItems,
  toText,
  toTexts,
  type Value,
} from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { Commands, type Mode, type Names, type StringOf } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { deleteMembers } from '../../shared/members.js';
import { randomPosition } from '../../shared/positions.js';
import { sample } from '../../shared/sampling.js';
import { Scan, scanRules, type ScanOptions } from '../../shared/scan.js';
import { SortedSet } from '../sorted-set.js';
import { readSortedSet } from './reading.js';
import {
  addMembers,
  allows,
  type MemberOf,
  resultMaker,
  scored,
  type ScoredMember,
  toScore,
  type WithScoresOption,
  type ZaddOptions,
} from './scored-members.js';

/** The options of `zscan`. */
export interface ZscanOptions extends ScanOptions {
  /** Returns the members alone. */
  noScores?: boolean;
}

const zscanRules: Rules<ZscanOptions> = /* @__PURE__ */ Object.assign(
  { noScores: flag },
  scanRules,
);

/** The options of `zadd` for a single member. */
export interface ZaddOneOptions<Incr extends boolean = boolean> extends ZaddOptions {
  /** Adds to the member's score. Returns the new score, or `null` if a condition stopped it. */
  incr?: Incr;
}

/** The options of `zrank` and `zrevrank`. */
export interface ZrankOptions<WithScore extends boolean = boolean> {
  /** Returns `{ rank, score }`. */
  withScore?: WithScore;
}

/** A rank, with its score if `WithScore` is true. */
export type RankOf<WithScore extends boolean> = WithScore extends true
  ? { rank: number; score: number }
  : number;

const addRules: Rules<ZaddOneOptions> = {
  nx: flag,
  xx: flag,
  gt: flag,
  lt: flag,
  ch: flag,
  incr: flag,
};
const rankRules: Rules<ZrankOptions> = { withScore: flag };
const randomRules: Rules<WithScoresOption> = { withScores: flag };

const NO_OPTIONS = {};

/** Commands on the members of a sorted set, one by one. */
export class SortedSetCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<SortedSetCommands<Mode>> = ['zadd', 'zincrby'];

  /** Adds a member or changes its score. Returns 1 if it is new, and otherwise 0. */
  zadd<Incr extends boolean = false>(
    key: Key,
    score: number,
    member: Value,
    options?: ZaddOneOptions<Incr>,
  ): Incr extends true ? number | null : number;
  /** Adds members or changes their scores, and counts the new ones. */
  zadd(key: Key, members: readonly ScoredMember<Value>[], options?: ZaddOptions): number;
  zadd(
    key: Key,
    first: number | readonly ScoredMember<Value>[],
    second?: Value | ZaddOptions,
    third?: ZaddOneOptions,
  ): number | null {
    const isBatch = Array.isArray(first);
    const options = (isBatch ? (second as ZaddOneOptions) : third) ?? NO_OPTIONS;
    if (options !== NO_OPTIONS) checkAddOptions(options, isBatch ? first.length : 1);
    const entries = isBatch
      ? toItems([first], 'zadd').map(toEntry)
      : [scored(toText(second as Value), toScore(first as number))];
    return (options as ZaddOneOptions).incr
      ? increment(this.store, key, entries[0].member, entries[0].score, options)
      : addMembers(this.store, key, entries, options);
  }

  /** Adds to a member's score, which starts at 0, and returns the new score. */
  zincrby(key: Key, amount: number, member: Value): number {
    return increment(this.store, key, toText(member), toScore(amount), NO_OPTIONS)!;
  }

  /** Removes members, and counts those that were there. */
  zrem(key: Key, ...members: Many<Value>): number {
    const names = toTexts(members, 'zrem');
    return deleteMembers(this.store, key, this.store.edit(key, SortedSet), names, 'zrem');
  }

  /** The number of members. */
  zcard(key: Key): number {
    return this.store.read(key, SortedSet)?.size ?? 0;
  }

  /** A member's score. */
  zscore(key: Key, member: Value): number | null {
    const name = toText(member);
    return readSortedSet(this.store, key)?.score(name) ?? null;
  }

  /** The score of each member. */
  zmscore(key: Key, ...members: Many<Value>): (number | null)[] {
    const names = toTexts(members, 'zmscore');
    const set = readSortedSet(this.store, key);
    return names.map((name) => set?.score(name) ?? null);
  }

  /** A member's place, from 0 for the lowest score. */
  zrank<WithScore extends boolean = false>(
    key: Key,
    member: Value,
    options?: ZrankOptions<WithScore>,
  ): RankOf<WithScore> | null {
    return rankOf(this.store, key, toText(member), false, options);
  }

  /** A member's place, from 0 for the highest score. */
  zrevrank<WithScore extends boolean = false>(
    key: Key,
    member: Value,
    options?: ZrankOptions<WithScore>,
  ): RankOf<WithScore> | null {
    return rankOf(this.store, key, toText(member), true, options);
  }

  /** A random member. */
  zrandmember(key: Key): StringOf<M> | null;
  /** Up to `count` different random members, or with a negative count that many that may repeat. */
  zrandmember<WithScores extends boolean = false>(
    key: Key,
    count: number,
    options?: WithScoresOption<WithScores>,
  ): MemberOf<M, WithScores>[];
  zrandmember(key: Key, count?: number, options: WithScoresOption = {}): unknown {
    checkOptions(options, randomRules);
    const wanted = count === undefined ? undefined : toInteger(count);
    const { store } = this;
    const set = readSortedSet(store, key);
    const convert = resultMaker(this.returnsBytes, options.withScores);
    if (wanted === undefined) {
      return set ? set.at(randomPosition(set.size, store.random), convert) : null;
    }
    if (!set) return [];
    // Asked for the whole set, Redis gives it from the highest score down.
    if (wanted >= set.size) return set.range(0, set.size, convert).reverse();
    return sample(set.size, wanted, store.random).map((at) => set.at(at, convert));
  }

  /**
   * One step of a scan. Start at cursor 0, and stop when it is 0 again. A member that is there
   * throughout is returned at least once. A small set comes whole and in order.
   */
  zscan(
    key: Key,
    cursor: number,
    options?: ZscanOptions & { noScores?: false },
  ): { cursor: number; members: ScoredMember<StringOf<M>>[] };
  /** One step of a scan of the members alone. */
  zscan(
    key: Key,
    cursor: number,
    options: ZscanOptions & { noScores: true },
  ): { cursor: number; members: StringOf<M>[] };
  zscan(key: Key, cursor: number, options: ZscanOptions = {}): object {
    const scan = new Scan(cursor, options, zscanRules);
    const set = readSortedSet(this.store, key);
    const members: ScoredMember<StringOf<M>>[] = [];
    if (!set) return { cursor: 0, members };
    const collect = (member: string, score: number): void => {
      if (scan.matches(member)) members.push({ member: this.asString(member), score });
    };
    const next = scan.step(set.size, set.isCompact ? Infinity : 0, (at) => set.at(at, collect));
    return {
      cursor: next,
      members: options.noScores ? members.map(({ member }) => member) : members,
    };
  }
}

function checkAddOptions(options: ZaddOneOptions, count: number): void {
  checkOptions(options, addRules);
  const { nx, xx, gt, lt, incr } = options;
  if (nx && xx) fail('ERR XX and NX options at the same time are not compatible');
  if (nx ? gt || lt : gt && lt) {
    fail('ERR GT, LT, and/or NX options at the same time are not compatible');
  }
  if (incr && count > 1) fail('ERR INCR option supports a single increment-element pair');
}

function toEntry(entry: ScoredMember<Value>): ScoredMember {
  check('Each member', entry, object);
  return scored(toText(entry.member), toScore(entry.score));
}

function increment(
  store: Store,
  key: Key,
  member: string,
  amount: number,
  options: ZaddOptions,
): number | null {
  const set = store.edit(key, SortedSet);
  const previous = set?.score(member);
  const score = previous === undefined ? amount : previous + amount;
  if (!allows(options, previous, score)) return null;
  if (Number.isNaN(score)) fail('ERR resulting score is not a number (NaN)');
  if (score !== previous) {
    (set ?? store.put(key, new SortedSet(store.encodings))).set(store.keep(member), score);
    store.changed(key, 'zincr');
  }
  return score;
}

function rankOf<WithScore extends boolean>(
  store: Store,
  key: Key,
  member: string,
  reversed: boolean,
  options: ZrankOptions<WithScore> | undefined,
): RankOf<WithScore> | null {
  if (options !== undefined) checkOptions<ZrankOptions>(options, rankRules);
  const set = readSortedSet(store, key);
  const fromLowest = set?.rank(member) ?? -1;
  if (!set || fromLowest < 0) return null;
  const rank = reversed ? set.size - 1 - fromLowest : fromLowest;
  return (options?.withScore ? { rank, score: set.score(member) } : rank) as RankOf<WithScore>;
}

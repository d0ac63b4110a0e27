import { checkOptions, flag, object, type Rules } from '../../../core/options.js';
import { type Key } from '../../../engine/arguments.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { type Page, toPage } from '../../shared/counts.js';
import type { Convert } from '../scores.js';
import { SortedSet } from '../sorted-set.js';
import {
  byLex,
  byRank,
  byScore,
  type LexBound,
  limited,
  type Range,
  type ScoreBound,
} from './bounds.js';
import { readSortedSet } from './reading.js';
import {
  type MemberOf,
  resultMaker,
  scored,
  storeMembers,
  type WithScoresOption,
} from './scored-members.js';

/** How to read a range's `start` and `stop`. By default they are ranks, and -1 is the last. */
export interface ZrangestoreOptions {
  /** They are bounds on scores. */
  byScore?: boolean;
  /** They are bounds on members, in a set whose scores are all equal. */
  byLex?: boolean;
  /** Goes from the highest to the lowest. With `byScore` or `byLex`, `start` is the higher bound. */
  rev?: boolean;
  /** With `byScore` or `byLex`, skips `offset` members and keeps `count`, or all if it is negative. */
  limit?: Page;
}

/** The options of `zrange`. */
export interface ZrangeOptions<WithScores extends boolean = boolean>
  extends ZrangestoreOptions, WithScoresOption<WithScores> {}

type Bound = ScoreBound | LexBound;

const storeRules: Rules<ZrangestoreOptions> = {
  byScore: flag,
  byLex: flag,
  rev: flag,
  limit: object,
};
const rangeRules: Rules<ZrangeOptions> = /* @__PURE__ */ Object.assign(
  { withScores: flag },
  storeRules,
);

/** Commands on a range of a sorted set. Finding the range takes O(log n), whatever its offset. */
export class SortedSetRangeCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<SortedSetRangeCommands<Mode>> = ['zrangestore'];

  /** The members from `start` to `stop`, inclusive: by rank, or as the options say. */
  zrange<WithScores extends boolean = false>(
    key: Key,
    start: ScoreBound | LexBound,
    stop: ScoreBound | LexBound,
    options: ZrangeOptions<WithScores> = {},
  ): MemberOf<M, WithScores>[] {
    checkOptions<ZrangeOptions>(options, rangeRules);
    const convert = resultMaker<M, WithScores>(this.returnsBytes, options.withScores);
    return readRange(this.store, key, start, stop, options, convert);
  }

  /** Replaces `destination` with a range of `source`, as `zrange` finds it, and returns its size. */
  zrangestore(
    destination: Key,
    source: Key,
    start: ScoreBound | LexBound,
    stop: ScoreBound | LexBound,
    options: ZrangestoreOptions = {},
  ): number {
    checkOptions(options, storeRules);
    const members = readRange(this.store, source, start, stop, options, scored);
    const expected = options.byScore || options.byLex ? 0 : members.length;
    return storeMembers(this.store, destination, members, 'zrangestore', expected);
  }

  /** How many members have scores from `min` to `max`. */
  zcount(key: Key, min: ScoreBound, max: ScoreBound): number {
    return countRange(this.store, key, byScore(min, max));
  }

  /** How many members lie from `min` to `max`, in a set whose scores are all equal. */
  zlexcount(key: Key, min: LexBound, max: LexBound): number {
    return countRange(this.store, key, byLex(min, max));
  }

  /** Removes the ranks from `start` to `stop`, where -1 is the last, and counts them. */
  zremrangebyrank(key: Key, start: number, stop: number): number {
    return removeRange(this.store, key, byRank(start, stop), 'zremrangebyrank');
  }

  /** Removes the members with scores from `min` to `max`, and counts them. */
  zremrangebyscore(key: Key, min: ScoreBound, max: ScoreBound): number {
    return removeRange(this.store, key, byScore(min, max), 'zremrangebyscore');
  }

  /** Removes the members from `min` to `max`, in a set whose scores are all equal, and counts them. */
  zremrangebylex(key: Key, min: LexBound, max: LexBound): number {
    return removeRange(this.store, key, byLex(min, max), 'zremrangebylex');
  }
}

function toRange(start: Bound, stop: Bound, options: ZrangeOptions): Range {
  const { rev, limit } = options;
  const { offset, count } = toPage(limit);
  if (!options.byScore && !options.byLex) {
    if (count === -1) return byRank(start as number, stop as number, rev);
    fail(`${SYNTAX}, LIMIT is only supported in combination with either BYSCORE or BYLEX`);
  }
  if (options.byLex) {
    if (options.byScore) fail(SYNTAX);
    if (options.withScores) fail(`${SYNTAX}, WITHSCORES not supported in combination with BYLEX`);
  }
  const min = rev ? stop : start;
  const max = rev ? start : stop;
  const range = options.byLex
    ? byLex(min as LexBound, max as LexBound)
    : byScore(min as ScoreBound, max as ScoreBound);
  return limit ? limited(range, offset, count, rev) : range;
}

function readRange<T>(
  store: Store,
  key: Key,
  start: Bound,
  stop: Bound,
  options: ZrangeOptions,
  convert: Convert<T>,
): T[] {
  const range = toRange(start, stop, options);
  const set = readSortedSet(store, key);
  if (!set) return [];
  const ranks = range(set);
  const members = set.range(ranks.start, ranks.end, convert);
  return options.rev ? members.reverse() : members;
}

function countRange(store: Store, key: Key, range: Range): number {
  const set = readSortedSet(store, key);
  if (!set) return 0;
  const { start, end } = range(set);
  return end - start;
}

function removeRange(store: Store, key: Key, range: Range, event: string): number {
  const set = store.edit(key, SortedSet);
  if (!set) return 0;
  const { start, end } = range(set);
  if (start < end) set.deleteRange(start, end);
  return store.changedElements(key, event, end - start);
}

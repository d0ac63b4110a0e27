import { checkOptions, flag, object, type Rules } from '../../../core/options.js';
import { type Key } from '../../../engine/arguments.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { type Page, toPage } from '../../shared/counts.js';
import type { Convert } from '../scores.js';
import { SortedSet } from '../sorted-set.js';
import { By, type LexBound, pageOf, ranksOf, type ScoreBound, toRangeEnd } from './bounds.js';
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
    if (!hasOnlyFlags(options)) checkOptions<ZrangeOptions>(options, rangeRules);
    const convert = resultMaker<M, WithScores>(this.returnsBytes, options.withScores);
    return membersInRange(this.store, key, start, stop, options, convert);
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
    const members = membersInRange(this.store, source, start, stop, options, scored);
    const expected = options.byScore || options.byLex ? 0 : members.length;
    return storeMembers(this.store, destination, members, 'zrangestore', expected);
  }

  /** How many members have scores from `min` to `max`. */
  zcount(key: Key, min: ScoreBound, max: ScoreBound): number {
    return countRange(this.store, key, By.Score, min, max);
  }

  /** How many members lie from `min` to `max`, in a set whose scores are all equal. */
  zlexcount(key: Key, min: LexBound, max: LexBound): number {
    return countRange(this.store, key, By.Lex, min, max);
  }

  /** Removes the ranks from `start` to `stop`, where -1 is the last, and counts them. */
  zremrangebyrank(key: Key, start: number, stop: number): number {
    return removeRange(this.store, key, By.Rank, start, stop, 'zremrangebyrank');
  }

  /** Removes the members with scores from `min` to `max`, and counts them. */
  zremrangebyscore(key: Key, min: ScoreBound, max: ScoreBound): number {
    return removeRange(this.store, key, By.Score, min, max, 'zremrangebyscore');
  }

  /** Removes the members from `min` to `max`, in a set whose scores are all equal, and counts them. */
  zremrangebylex(key: Key, min: LexBound, max: LexBound): number {
    return removeRange(this.store, key, By.Lex, min, max, 'zremrangebylex');
  }
}

/** Whether `options` are plainly valid. Looking their rules up takes as long as a short read. */
function hasOnlyFlags(options: ZrangeOptions): boolean {
  if (typeof options !== 'object' || options === null) return false;
  for (const name in options) {
    const value = options[name as keyof ZrangeOptions];
    const isFlag =
      name === 'withScores' || name === 'byScore' || name === 'rev' || name === 'byLex';
    const isValid =
      value === undefined ? isFlag || name === 'limit' : isFlag && typeof value === 'boolean';
    if (!isValid) return false;
  }
  return true;
}

/** @inline */
function kindOfEnds(options: ZrangeOptions, page: Page | undefined): By {
  if (options.byLex === true) {
    if (options.byScore) fail(SYNTAX);
    if (options.withScores) fail(`${SYNTAX}, WITHSCORES not supported in combination with BYLEX`);
    return By.Lex;
  }
  if (options.byScore === true) return By.Score;
  if (page !== undefined && page.count !== -1) {
    fail(`${SYNTAX}, LIMIT is only supported in combination with either BYSCORE or BYLEX`);
  }
  return By.Rank;
}

/** @flatten */
function membersInRange<T>(
  store: Store,
  key: Key,
  first: Bound,
  last: Bound,
  options: ZrangeOptions,
  convert: Convert<T>,
): T[] {
  const { limit } = options;
  const rev = options.rev === true;
  const page = limit === undefined ? undefined : toPage(limit);
  const by = kindOfEnds(options, page);
  const isSwapped = rev && by !== By.Rank;
  const lower = toRangeEnd(by, isSwapped ? last : first, false);
  const upper = toRangeEnd(by, isSwapped ? first : last, true);
  const set = readSortedSet(store, key);
  if (set === undefined) return [];
  let ranks = ranksOf(set, by, lower, upper);
  if (by !== By.Rank) {
    if (page !== undefined) ranks = pageOf(ranks, set, page, rev);
  } else if (rev) {
    ranks = { start: set.size - ranks.end, end: set.size - ranks.start };
  }
  const members = set.range(ranks.start, ranks.end, convert);
  return rev ? members.reverse() : members;
}

function countRange(store: Store, key: Key, by: By, min: Bound, max: Bound): number {
  const lower = toRangeEnd(by, min, false);
  const upper = toRangeEnd(by, max, true);
  const set = readSortedSet(store, key);
  if (!set) return 0;
  const { start, end } = ranksOf(set, by, lower, upper);
  return end - start;
}

function removeRange(
  store: Store,
  key: Key,
  by: By,
  min: Bound,
  max: Bound,
  event: string,
): number {
  const lower = toRangeEnd(by, min, false);
  const upper = toRangeEnd(by, max, true);
  const set = store.edit(key, SortedSet);
  if (!set) return 0;
  const { start, end } = ranksOf(set, by, lower, upper);
  if (start < end) set.deleteRange(start, end);
  return store.changedElements(key, event, end - start);
}

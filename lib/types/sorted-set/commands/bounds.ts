// The three ways to name a range of a sorted set. Each is checked first, and later turned into ranks.

import { parseLaxDecimal } from '../../../encoding/float.js';
import { parseInt64 } from '../../../encoding/int64.js';
import { type Key, toInteger, toText } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { type Page, resolveRange } from '../../shared/counts.js';
import { type Boundary, boundary } from '../score-boundary.js';
import type { SortedSet } from '../sorted-set.js';

/** A limit on scores: a number, which is inclusive, or Redis's text, such as `'(5'` or `'-inf'`. */
export type ScoreBound = number | string;

/** A limit on members: `'[a'` is inclusive, `'(a'` exclusive, and `'-'` and `'+'` are the ends. */
export type LexBound = Key;

/** What the ends of a range are. */
export const enum By {
  /** Places, where -1 is the final one. */
  Rank,
  Score,
  /** Members, in a set whose scores are all equal. */
  Lex,
}

/** One end of a range, once it is checked. A number is a rank or a score, and is inclusive. */
export type End = number | Boundary;

/** The ranks from `start` up to but excluding `end`. */
export interface Ranks {
  start: number;
  end: number;
}

const NOT_SCORE_BOUND = 'ERR min or max is not a float';

/** Checks one end of a range. @inline */
export function toRangeEnd(by: By, bound: ScoreBound | LexBound, isUpper: boolean): End {
  if (by === By.Rank) return toInteger(bound as number);
  const isReady = by === By.Score && typeof bound === 'number' && !Number.isNaN(bound);
  return isReady ? bound : toBoundary(by, bound, isUpper);
}

/** Where the members from `lower` to `upper` are in `set`. @inline */
export function ranksOf(set: SortedSet, by: By, lower: End, upper: End): Ranks {
  let start: number;
  let end: number;
  if (by === By.Rank) {
    const ranks = resolveRange(lower as number, upper as number, set.size);
    start = ranks[0];
    end = ranks[1];
  } else {
    start = rankOfEnd(set, lower, false);
    end = Math.max(rankOfEnd(set, upper, true), start);
  }
  return { start, end };
}

/** What is left of `ranks` in a page, which is counted from either end. */
export function pageOf(ranks: Ranks, set: SortedSet, page: Page, reversed: boolean): Ranks {
  const { start, end } = ranks;
  const { offset, count } = page;
  // A negative offset finds nothing in a listpack, and counts from the far end of a skip list.
  const wanted = offset < 0 && set.encoding === 'skiplist' ? end - start + offset : offset;
  const skipped = wanted < 0 ? end - start : Math.min(wanted, end - start);
  const kept = Math.min(count < 0 ? Infinity : count, end - start - skipped);
  const first = reversed ? end - skipped - kept : start + skipped;
  return { start: first, end: first + kept };
}

/** @inline */
function rankOfEnd(set: SortedSet, end: End, isUpper: boolean): number {
  return typeof end === 'number'
    ? set.countBelow(end, isUpper)
    : set.countBelow(end.score, end.isAfterEquals, end.member);
}

function toBoundary(by: By, bound: ScoreBound | LexBound, isUpper: boolean): Boundary {
  if (by === By.Lex) return lexBoundary(toText(bound), isUpper);
  return typeof bound === 'string' ? textBoundary(bound, isUpper) : fail(NOT_SCORE_BOUND);
}

function textBoundary(bound: string, isUpper: boolean): Boundary {
  const isExclusive = bound[0] === '(';
  const score = parseBound(isExclusive ? bound.slice(1) : bound) ?? fail(NOT_SCORE_BOUND);
  return boundary(score, isUpper !== isExclusive);
}

/** Nearly every bound is an open end or an integer, which are read without a regular expression. */
function parseBound(text: string): number | undefined {
  if (text === '+inf') return Infinity;
  if (text === '-inf') return -Infinity;
  const integer = parseInt64(text);
  if (integer !== undefined) return Number(integer);
  return parseLaxDecimal(text);
}

function lexBoundary(bound: string, isUpper: boolean): Boundary {
  const mark = bound[0];
  if (mark === '[' || mark === '(') {
    return boundary(NaN, isUpper === (mark === '['), bound.slice(1));
  }
  // Redis reads no further than a NUL here.
  if ((mark === '-' || mark === '+') && (bound[1] ?? '\0') === '\0') {
    return boundary(NaN, mark === '+');
  }
  return fail('ERR min or max not valid string range item');
}

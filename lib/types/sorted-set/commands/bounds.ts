// The three ways to name a range of a sorted set. Each is checked first, and later turned into ranks.

import { parseLaxDecimal } from '../../../encoding/float.js';
import { parseInt64 } from '../../../encoding/int64.js';
import { type Key, toInteger, toText } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { resolveRange } from '../../shared/counts.js';
import { type Boundary, boundary } from '../score-boundary.js';
import type { SortedSet } from '../sorted-set.js';
import { toScore } from './scored-members.js';

/** A limit on scores: a number, which is inclusive, or Redis's text, such as `'(5'` or `'-inf'`. */
export type ScoreBound = number | string;

/** A limit on members: `'[a'` is inclusive, `'(a'` exclusive, and `'-'` and `'+'` are the ends. */
export type LexBound = Key;

/** Finds a range in a set: the ranks from `start` up to but excluding `end`. */
export type Range = (set: SortedSet) => { start: number; end: number };

const NOT_SCORE_BOUND = 'ERR min or max is not a float';

/** The places from `first` to `last`, where -1 is the final one, counted from either end. */
export function byRank(first: number, last: number, reversed = false): Range {
  first = toInteger(first);
  last = toInteger(last);
  return ({ size }) => {
    const [start, end] = resolveRange(first, last, size);
    return reversed ? { start: size - end, end: size - start } : { start, end };
  };
}

/** The members with scores from `min` to `max`. */
export function byScore(min: ScoreBound, max: ScoreBound): Range {
  return between(scoreBoundary(min, false), scoreBoundary(max, true));
}

/** The members from `min` to `max` by their bytes, in a set whose scores are all equal. */
export function byLex(min: LexBound, max: LexBound): Range {
  return between(lexBoundary(toText(min), false), lexBoundary(toText(max), true));
}

/** What is left of `range` after skipping `offset` members and keeping `count`, from either end. */
export function limited(range: Range, offset: number, count: number, reversed = false): Range {
  return (set) => {
    const { start, end } = range(set);
    // A negative offset finds nothing in a listpack, and counts from the far end of a skip list.
    const wanted = offset < 0 && set.encoding === 'skiplist' ? end - start + offset : offset;
    const skipped = wanted < 0 ? end - start : Math.min(wanted, end - start);
    const kept = Math.min(count < 0 ? Infinity : count, end - start - skipped);
    const first = reversed ? end - skipped - kept : start + skipped;
    return { start: first, end: first + kept };
  };
}

function between(lower: Boundary, upper: Boundary): Range {
  return (set) => {
    const start = set.countBelow(lower);
    return { start, end: Math.max(set.countBelow(upper), start) };
  };
}

function scoreBoundary(bound: ScoreBound, isUpper: boolean): Boundary {
  if (typeof bound !== 'string') return boundary(toScore(bound, NOT_SCORE_BOUND), isUpper);
  return textBoundary(bound, isUpper);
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

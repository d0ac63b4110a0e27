// The counts, limits and ranges that several families take in the same way.

import { checkOptions, type Rules } from '../../core/options.js';
import { numericRule, toInteger } from '../../engine/arguments.js';
import { fail, NOT_POSITIVE } from '../../engine/errors.js';

/** The options of `lmpop` and `zmpop`. */
export interface PopOptions {
  /** The most to pop. The default is 1. */
  count?: number;
}

/** The options of `sintercard` and `zintercard`. */
export interface IntercardOptions {
  /** Stops counting here. 0, the default, means no limit. */
  limit?: number;
}

/** A page of results. */
export interface Page {
  /** How many to skip. */
  offset: number;
  /** How many to keep, or all the rest if it is negative. */
  count: number;
}

export const NO_POP_COUNT = 'ERR count should be greater than 0';
export const NEGATIVE_LIMIT = "ERR LIMIT can't be negative";

const popRules: Rules<PopOptions> = { count: numericRule };
const intercardRules: Rules<IntercardOptions> = { limit: numericRule };
const pageRules: Rules<Page> = { offset: numericRule, count: numericRule };

/** A count of 0 or more. Anything else fails with `message`. */
export function toCount(value: number, message = NOT_POSITIVE): number {
  const count = toInteger(value, message);
  return count < 0 ? fail(message) : count;
}

/** `toCount`, where 0 means "no limit". */
export function toLimit(value: number, message: string): number {
  return toCount(value, message) || Infinity;
}

/** The most that `options` allow to be popped. */
export function toPopCount(options: PopOptions): number {
  checkOptions(options, popRules);
  return toCount(options.count ?? 1, NO_POP_COUNT) || fail(NO_POP_COUNT);
}

/** The count at which `options` stop an intersection. */
export function toIntercardLimit(options: IntercardOptions): number {
  checkOptions(options, intercardRules);
  return toLimit(options.limit ?? 0, NEGATIVE_LIMIT);
}

/** A checked copy of `page`, or without one, the page that holds everything. */
export function toPage(page: Page | undefined): Page {
  if (page === undefined) return { offset: 0, count: -1 };
  checkOptions(page, pageRules);
  return { offset: toInteger(page.offset), count: toInteger(page.count) };
}

/** Redis's inclusive, perhaps negative, indexes as a half-open range within `size` elements. */
export function resolveRange(
  first: number,
  last: number,
  size: number,
): [start: number, end: number] {
  const start = Math.max(first < 0 ? first + size : first, 0);
  const end = Math.min((last < 0 ? last + size : last) + 1, size);
  return start < end ? [start, end] : [0, 0];
}

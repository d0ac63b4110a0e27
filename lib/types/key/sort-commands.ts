import { checkOptions, flag, object, type Rules } from '../../core/options.js';
import { canonical, toByteString, upToNul } from '../../encoding/bytes.js';
import { parseLaxDecimal } from '../../encoding/float.js';
import { parseInt64 } from '../../encoding/int64.js';
import { compareBytes } from '../../encoding/order.js';
import { arrayRule, type Key, toText, toTextList, valueRule } from '../../engine/arguments.js';
import { fail, WRONG_TYPE } from '../../engine/errors.js';
import { Commands, type Mode, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { Hash } from '../hash/hash.js';
import { List } from '../list/list.js';
import { MemberSet } from '../set/set.js';
import { type Page, toPage } from '../shared/counts.js';
import { lowestPositions, type Order } from '../shared/positions.js';
import { SortedSet } from '../sorted-set/sorted-set.js';
import { StringBuffer } from '../string/string-buffer.js';

/**
 * The options of `sort`. In a pattern, the first `*` stands for the element, and a final `->field`
 * reads that field of a hash. The pattern `#` is the element itself.
 */
export interface SortOptions {
  /** Sorts by the values that this pattern names. One with no `*` keeps the stored order. */
  by?: Key;
  /** Returns, for each element, the value that each of these patterns names. */
  get?: readonly Key[];
  /** Skips `offset` elements and keeps `count`, or all the rest if that is negative. */
  limit?: Page;
  /** Sorts from high to low. */
  desc?: boolean;
  /** Compares bytes rather than numbers. */
  alpha?: boolean;
  /** Stores the result as a list at this key, and returns its length. */
  store?: Key;
}

const sortRules: Rules<SortOptions> = {
  by: valueRule,
  get: arrayRule,
  limit: object,
  desc: flag,
  alpha: flag,
  store: valueRule,
};

const NOT_SCORE = "ERR One or more scores can't be converted into double";

type Source = List | MemberSet | SortedSet;
type Lookup = (element: string) => string | undefined;

/** Sorting the elements of a list, set or sorted set. */
export class SortCommands<M extends Mode> extends Commands<M> {
  /** The elements at `key` in order, as numbers unless `alpha` is set. */
  sort(key: Key, options: SortOptions & { store: Key }): number;
  sort(key: Key, options?: SortOptions & { store?: undefined; get?: undefined }): StringOf<M>[];
  sort(key: Key, options: SortOptions & { store?: undefined }): (StringOf<M> | null)[];
  sort(key: Key, options?: SortOptions): (StringOf<M> | null)[] | number;
  sort(key: Key, options: SortOptions = {}): (StringOf<M> | null)[] | number {
    const { store } = this;
    checkOptions(options, sortRules);
    if (options.store !== undefined && store.engine.outOfMemory) throw store.engine.refusal();
    const { offset, count } = toPage(options.limit);
    const start = Math.max(offset, 0);
    const end = count < 0 ? Infinity : start + count;
    const patterns = options.get?.length ? toTextList(options.get) : ['#'];
    const lookups = patterns.map((pattern) => lookupOf(store, pattern));

    const results: (string | undefined)[] = [];
    for (const element of sortedRange(store, sourceAt(store, key), options, start, end)) {
      for (const lookup of lookups) results.push(lookup(element));
    }
    if (options.store === undefined) return results.map((text) => this.asStringOrNull(text));
    const list = List.from(results.map((text) => store.keep(text ?? '')));
    store.storeResult(options.store, list, 'sortstore');
    if (list.size > 0) store.engine.countAs(list.size);
    return results.length;
  }
}

function sourceAt(store: Store, key: Key): Source {
  const source = store.readAny(key) ?? new List();
  if (source instanceof List || source instanceof MemberSet) return source;
  if (!(source instanceof SortedSet)) fail(WRONG_TYPE);
  // Redis gives a sorted set its large encoding in order to sort it.
  source.expect(Infinity);
  return source;
}

/** The elements that `options` put from `start` up to but excluding `end`. */
function sortedRange(
  store: Store,
  source: Source,
  options: SortOptions,
  start: number,
  end: number,
): string[] {
  const { size } = source;
  const { desc } = options;
  let { alpha } = options;
  let by = toText(options.by ?? '#');
  end = Math.min(end, size);
  if (options.by !== undefined && starIn(by) < 0) {
    if (!(source instanceof MemberSet)) {
      return desc ? slice(source, size - end, size - start).reverse() : slice(source, start, end);
    }
    // A set has no order of its own, and what is stored must not depend on chance.
    if (options.store === undefined) return slice(source, start, end);
    [by, alpha] = ['#', true];
  }
  const elements = slice(source, 0, size);
  const weights = elements.map(lookupOf(store, by));
  const ascending = alpha ? byBytes(weights) : byScore(weights, elements);
  const positions = lowestPositions(size, end, desc ? (a, b) => ascending(b, a) : ascending);
  return positions.slice(start).map((position) => elements[position]);
}

function slice(source: Source, start: number, end: number): string[] {
  if (start >= end) return [];
  if (source instanceof SortedSet) return source.range(start, end, (member) => member);
  return (source instanceof List ? source : source.members()).slice(start, end);
}

/** A missing weight comes before all others. */
function byBytes(weights: (string | undefined)[]): Order {
  const keys = weights.map((weight) => weight && toByteString(weight));
  return (a, b) => {
    const x = keys[a];
    const y = keys[b];
    return x === y ? 0 : x === undefined || x < y! ? -1 : 1;
  };
}

function byScore(weights: (string | undefined)[], elements: string[]): Order {
  const scores = weights.map((weight = '0') =>
    Number(parseInt64(weight) ?? parseLaxDecimal(weight) ?? fail(NOT_SCORE)),
  );
  return (a, b) => {
    const difference = scores[a] - scores[b];
    return difference < 0 ? -1 : difference > 0 ? 1 : compareBytes(elements[a], elements[b]);
  };
}

/** Where the `*` of a pattern is, or -1. Redis reads a pattern as a C string. */
export function starIn(pattern: string): number {
  return upToNul(pattern).indexOf('*');
}

function lookupOf(store: Store, pattern: string): Lookup {
  if (upToNul(pattern) === '#') return (element) => element;
  const star = starIn(pattern);
  if (star < 0) return () => undefined;
  const arrow = pattern.indexOf('->', star);
  const field = arrow < 0 ? '' : pattern.slice(arrow + 2);
  const prefix = pattern.slice(0, star);
  const suffix = pattern.slice(star + 1, field === '' ? undefined : arrow);
  return (element) => {
    const value = store.readAny(canonical(prefix + element + suffix));
    if (field !== '') return value instanceof Hash ? value.get(field) : undefined;
    return typeof value === 'string' || value instanceof StringBuffer ? String(value) : undefined;
  };
}

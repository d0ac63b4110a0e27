// Each part of a query can list its matches, or pick them out of a list. An intersection lists its
// smallest part and has the others pick, so it takes time for that part and not for the index.

import type { Term } from '../indexing/dictionary.js';
import { type Document, marked, union, valuesOf, without } from '../indexing/document.js';
import type { GeoField, NumericField } from '../indexing/fields/numbers.js';
import type { Range } from './tree.js';

type Documents = readonly Document[];

/** Its results are in no order, and have no document twice. */
export interface Matcher {
  /** About how many documents `all` must look at. */
  readonly cost: number;
  all(): Documents;
  among(documents: Documents): Documents;
}

/** A binary search costs about as much as walking this far along a list. */
export const LOOKUP_COST = 12;

export const NOTHING: Matcher = { cost: 0, all: () => [], among: () => [] };

/** Just these documents. */
export function listed(list: Documents): Matcher {
  return {
    cost: list.length,
    all: () => list,
    among: (documents) => withMark(documents, marked(list)),
  };
}

/** The whole index. */
export function everything(index: Documents): Matcher {
  return { cost: index.length, all: () => index, among: (documents) => documents };
}

/** Those matches of `rough` that pass `test`. */
export function refined(rough: Matcher, test: (document: Document) => boolean): Matcher {
  return {
    cost: rough.cost,
    all: () => rough.all().filter(test),
    among: (documents) => rough.among(documents).filter(test),
  };
}

export function complement(index: Documents, part: Matcher): Matcher {
  return {
    cost: index.length,
    all: () => without(index, part.all()),
    among: (documents) => without(documents, part.among(documents)),
  };
}

/** It needs at least one part. */
export function allOf(parts: Matcher[]): Matcher {
  const [first, ...rest] = parts.sort((a, b) => a.cost - b.cost);
  const narrow = (found: Documents): Documents =>
    rest.reduce((left, part) => part.among(left), found);
  return {
    cost: first.cost,
    all: () => narrow(first.all()),
    among: (documents) => narrow(first.among(documents)),
  };
}

export function anyOf(parts: Matcher[]): Matcher {
  if (parts.length === 1) return parts[0];
  const gather = (find: (part: Matcher) => Documents): Documents => {
    let lists: Documents[] = [];
    let held = 0;
    let most = 1 << 20;
    for (const part of parts) {
      lists.push(find(part));
      if ((held += lists.at(-1)!.length) < most) continue;
      // Many large parts overlap, and must not all be in memory at once.
      lists = [union(lists)];
      most += held = lists[0].length;
    }
    return union(lists);
  };
  return {
    cost: parts.reduce((sum, { cost }) => sum + cost, 0),
    all: () => gather((part) => part.all()),
    among: (documents) => gather((part) => part.among(documents)),
  };
}

/** The documents that have any of `terms`. */
export function withAnyTerm(terms: readonly Term[]): Matcher {
  const cost = terms.reduce((sum, { size }) => sum + size, 0);
  const all = (): Documents =>
    terms.length === 1 && terms[0].documents.length === cost
      ? terms[0].documents
      : union(terms.map(({ documents }) => documents));
  return {
    cost,
    all,
    among: (documents) =>
      cost < documents.length * terms.length * LOOKUP_COST
        ? withMark(documents, marked(all()))
        : documents.filter((document) => terms.some((term) => term.countIn(document) > 0)),
  };
}

/** The documents in which `terms` follow one another. */
export function withPhrase(terms: readonly Term[]): Matcher {
  return refined(allOf(terms.map((term) => withAnyTerm([term]))), ({ terms: own }) => {
    for (let at = -1; (at = own.indexOf(terms[0], at + 1)) >= 0;) {
      if (terms.every((term, i) => own[at + i] === term)) return true;
    }
    return false;
  });
}

/** The documents that have a value in `range`. */
export function inRange({ order, position }: NumericField | GeoField, range: Range): Matcher {
  const { min, max, excludesMin, excludesMax } = range;
  const from = order.seek(min, excludesMin ? Infinity : -Infinity);
  const to = order.seek(max, excludesMax ? -Infinity : Infinity);
  const fits = (value: number): boolean =>
    (excludesMin ? value > min : value >= min) && (excludesMax ? value < max : value <= max);
  return {
    cost: order.estimate(from, to),
    all: () => union(order.slices(from, to)),
    among: (documents) =>
      documents.filter(({ values }) => {
        const held = values[position];
        return typeof held === 'number' ? fits(held) : (valuesOf(held) as number[]).some(fits);
      }),
  };
}

function withMark(documents: Documents, mark: number): Documents {
  return documents.filter((document) => document.mark === mark);
}

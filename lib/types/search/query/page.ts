import { fail } from '../../../engine/errors.js';
import type { Document } from '../indexing/document.js';
import { compareCells, sortKeyOf } from './cells.js';
import type { Matches } from './plan.js';
import { firstOf, score } from './ranking.js';

/** Which of the matches a search returns. */
export interface Paging {
  /** A field or a named distance. Without it, the highest scores come first. */
  sortBy?: string;
  isDescending?: boolean;
  offset: number;
  limit: number;
}

/** One page of `matches`, each with its score set. Ties go to the document that was written first. */
export function pageOf(matches: Matches, paging: Paging): Document[] {
  const { index, documents, sought } = matches;
  const { sortBy, isDescending = false, offset, limit } = paging;
  const end = limit && offset + limit;
  if (sortBy === undefined && sought.length > 0 && end > 0) {
    score(index, documents, sought);
    return firstOf(documents, end, byScore).slice(offset);
  }
  const first =
    sortBy === undefined
      ? firstOf(documents, end, byAge)
      : sorted(matches, sortBy, isDescending, end);
  const page = first.slice(offset);
  score(index, page, sought);
  return page;
}

function sorted(matches: Matches, name: string, isDescending: boolean, count: number): Document[] {
  const keyOf =
    matches.distances.get(name) ??
    sortKeyOf(matches.index, name) ??
    fail(`Property \`${name}\` not loaded nor in schema`);
  // Keys such as times rise with each write, and it is quickest to meet the best ones first.
  const documents = isDescending ? matches.documents.toReversed() : matches.documents;
  const keys = documents.map(keyOf);
  const direction = isDescending ? -1 : 1;
  return firstOf(
    keys.map((_, at) => at),
    count,
    (a, b) =>
      compareCells(keys[a], keys[b], isDescending) || direction * byAge(documents[a], documents[b]),
  ).map((at) => documents[at]);
}

export function byAge(a: Document, b: Document): number {
  return a.written - b.written;
}

function byScore(a: Document, b: Document): number {
  return b.score - a.score || byAge(a, b);
}

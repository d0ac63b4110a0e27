import type { Term } from '../indexing/dictionary.js';
import { type Document, marked } from '../indexing/document.js';
import type { SearchIndex } from '../indexing/search-index.js';
import { LOOKUP_COST } from './matchers.js';

// The usual constants of Okapi BM25.
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;

/** Terms that a query looks for in one field, and how much they count. */
export interface Sought {
  readonly terms: readonly Term[];
  readonly weight: number;
}

/** Sets the `score` of each of `documents`: the sum of BM25 over the sought terms that it has. */
export function score(index: SearchIndex, documents: readonly Document[], sought: Sought[]): void {
  const mark = marked(documents);
  for (const document of documents) document.score = 0;
  const total = index.documents.length;
  const perWord = (SATURATION * LENGTH_EFFECT * total) / (index.totalLength || 1);
  for (const { terms, weight } of sought) {
    // Variants of a word are as rare as all of them together, or the oddest would always win.
    const having = Math.min(
      total,
      terms.reduce((sum, { size }) => sum + size, 0),
    );
    const rarity = Math.log(1 + (total - having + 0.5) / (having + 0.5));
    const most = index.definition.score * weight * rarity * (SATURATION + 1);
    const credit = (document: Document, count: number): void => {
      const damping = SATURATION * (1 - LENGTH_EFFECT) + perWord * document.length;
      document.score += (most * count) / (count + damping);
    };
    for (const term of terms) {
      const { documents: list, counts } = term;
      if (list.length > documents.length * LOOKUP_COST) {
        for (const document of documents) credit(document, term.countIn(document));
      } else {
        for (let i = 0; i < list.length; i++) if (list[i].mark === mark) credit(list[i], counts[i]);
      }
    }
  }
}

/** The first `count` of `items` in order. Most items cost one comparison, with the last so far. */
export function firstOf<Item>(
  items: readonly Item[],
  count: number,
  compare: (a: Item, b: Item) => number,
): Item[] {
  if (count === 0) return [];
  let best: Item[] = [];
  let last: Item | undefined;
  for (const item of items) {
    if (last !== undefined && compare(item, last) >= 0) continue;
    if (best.push(item) < 2 * count) continue;
    best = best.sort(compare).slice(0, count);
    last = best[count - 1];
  }
  return best.sort(compare).slice(0, count);
}

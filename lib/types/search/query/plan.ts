import { fail } from '../../../engine/errors.js';
import { circle, cover } from '../../geo/geo-area.js';
import { type Coordinates, decodePlace, isOnMap } from '../../geo/geohash.js';
import type { Term } from '../indexing/dictionary.js';
import { type Document, union, valuesOf } from '../indexing/document.js';
import type { Field } from '../indexing/fields/field.js';
import { GeoField, NumericField } from '../indexing/fields/numbers.js';
import { TagField, TextField } from '../indexing/fields/terms.js';
import { VectorField } from '../indexing/fields/vector.js';
import type { SearchIndex } from '../indexing/search-index.js';
import {
  allOf,
  anyOf,
  complement,
  everything,
  inRange,
  listed,
  type Matcher,
  NOTHING,
  refined,
  withAnyTerm,
  withPhrase,
} from './matchers.js';
import { firstOf, type Sought } from './ranking.js';
import type { Pattern, Query, Selection, Target } from './tree.js';

/** How many cells of the map a circle is looked up as, at most. */
const MOST_CELLS = 16;

/** Each word, or pattern of tags, can take time for the whole index. Whole tags are not counted. */
const MOST_WORDS = 1024;

type Measure = (document: Document) => number | undefined;

/** Where words are sought, and how much they count. */
interface Scope {
  readonly fields: readonly TextField[];
  readonly weight: number;
}

/** The documents that a selection comes to, with what is needed to rank and report them. */
export class Matches {
  /** It is good until the next write. */
  readonly documents: readonly Document[];
  /** Whether the documents are nearest first. Otherwise they are in no order. */
  readonly isOrdered: boolean;
  readonly sought: Sought[] = [];
  /** The distances that the query has given names to. */
  readonly distances = new Map<string, Measure>();
  readonly #isVerbatim: boolean;
  #words = 0;

  constructor(
    readonly index: SearchIndex,
    { query, nearest, verbatim = false }: Selection,
  ) {
    this.#isVerbatim = verbatim;
    this.isOrdered = nearest !== undefined;
    const fields = index.fields.filter((field) => field instanceof TextField);
    const found = this.#plan(query, { fields, weight: 1 }).all();
    this.documents = nearest ? nearestOf(found, this.#measure(nearest), nearest.count) : found;
  }

  #plan(query: Query, scope: Scope): Matcher {
    const { index } = this;
    switch (query.kind) {
      case 'all':
        return everything(index.documents);
      case 'and':
        if (query.parts.length === 0) return everything(index.documents);
        return allOf(query.parts.map((part) => this.#plan(part, scope)));
      case 'or':
        return anyOf(query.parts.map((part) => this.#plan(part, scope)));
      case 'not':
        return complement(index.documents, this.#plan(query.part, { ...scope, weight: 0 }));
      case 'optional':
        this.#plan(query.part, scope);
        return everything(index.documents);
      case 'weighted':
        return this.#plan(query.part, { ...scope, weight: scope.weight * query.weight });
      case 'within': {
        const fields = scope.fields.filter((field) => query.fields.includes(field.definition.name));
        return this.#plan(query.part, { ...scope, fields });
      }
      case 'word':
        this.#count(1);
        return this.#word(query.pattern, scope);
      case 'phrase':
        this.#count(query.words.length);
        return anyOf(scope.fields.map((field) => this.#phrase(query.words, field, scope)));
      case 'tags': {
        const field = this.#indexed(query.field, TagField);
        if (!field) return NOTHING;
        this.#count(query.patterns.filter(({ match }) => match !== 'exact').length);
        const terms = joined(query.patterns.map((pattern) => field.expand(pattern)));
        return withAnyTerm(query.patterns.length > 1 ? [...new Set(terms)] : terms);
      }
      case 'range': {
        const field = this.#indexed(query.field, NumericField);
        return field ? inRange(field, query.range) : NOTHING;
      }
      case 'circle': {
        const field = this.#indexed(query.field, GeoField);
        return field ? inCircle(field, query.centre, query.metres) : NOTHING;
      }
      case 'ball': {
        const measure = this.#measure(query.target, query.radius);
        return refined(everything(index.documents), (document) => measure(document) !== undefined);
      }
      case 'missing':
        return this.#missing(query.field);
      case 'keys':
        return listed(union([query.keys.flatMap((key) => index.document(key) ?? [])]));
    }
  }

  #count(words: number): void {
    this.#words += words;
    if (this.#words > MOST_WORDS) fail(`ERR the query has more than ${MOST_WORDS} words`);
  }

  #indexed<Kind extends Field>(
    name: string,
    kind: new (...args: never[]) => Kind,
  ): Kind | undefined {
    const field = this.index.field(name);
    return field instanceof kind && !field.definition.noIndex ? field : undefined;
  }

  #word(given: Pattern, scope: Scope): Matcher {
    const isExact = given.match === 'word' && this.#isVerbatim;
    const pattern: Pattern = isExact ? { match: 'exact', text: given.text } : given;
    const lists = scope.fields.map((field) => this.#seek(field.expand(pattern), field, scope));
    return withAnyTerm(joined(lists));
  }

  #phrase(words: string[], field: TextField, scope: Scope): Matcher {
    const terms = words.flatMap((text) => field.expand({ match: 'exact', text }));
    if (terms.length === 0 || terms.length < words.length) return NOTHING;
    for (const term of terms) this.#seek([term], field, scope);
    return withPhrase(terms);
  }

  #seek(terms: readonly Term[], { definition }: TextField, scope: Scope): readonly Term[] {
    const weight = scope.weight * (definition.weight ?? 1);
    if (weight > 0 && terms.length > 0) this.sought.push({ terms, weight });
    return terms;
  }

  #missing(name: string): Matcher {
    const field = this.index.field(name);
    if (!field?.definition.indexMissing) {
      fail(`'ismissing' requires field '${name}' to be defined with 'INDEXMISSING'`);
    }
    const all = everything(this.index.documents);
    return refined(all, ({ values }) => values[field.position] === undefined);
  }

  /** The distance to each document that has a vector, and lies within any `radius`. */
  #measure({ field: name, vector, as }: Target, radius?: number): Measure {
    const field = this.#indexed(name, VectorField) ?? fail(`ERR ${name} is not a vector field`);
    if (radius !== undefined && !(radius >= 0)) {
      fail(
        `Error parsing vector similarity query: negative radius (${radius}) given in a range query`,
      );
    }
    const distanceTo = field.measurer(vector);
    const measure: Measure = (document) => {
      const distance = distanceTo(document);
      return radius === undefined || distance! <= radius ? distance : undefined;
    };
    if (as === undefined) return measure;
    if (this.index.field(as)) fail(`Property \`${as}\` already exists in schema`);
    if (this.distances.has(as)) fail(`Property \`${as}\` specified more than once`);
    this.distances.set(as, measure);
    return measure;
  }
}

/** `flat` is many times slower, which a small query would feel. */
function joined<Item>(lists: (readonly Item[])[]): readonly Item[] {
  if (lists.length === 1) return lists[0];
  const items: Item[] = [];
  for (const list of lists) for (const item of list) items.push(item);
  return items;
}

function inCircle(field: GeoField, centre: Coordinates, metres: number): Matcher {
  if (!isOnMap(centre)) fail('Invalid GeoFilter lat/lon');
  if (!(metres > 0)) fail('Invalid GeoFilter radius');
  const area = circle(centre, metres);
  const cells = cover(area, MOST_CELLS).map(({ min, end }) =>
    inRange(field, { min, max: end, excludesMax: true }),
  );
  const isInside = ({ values }: Document): boolean =>
    valuesOf(values[field.position]).some(
      (hash) => area.distanceTo(decodePlace(hash as number)) !== undefined,
    );
  return refined({ ...anyOf(cells), among: (documents) => documents }, isInside);
}

function nearestOf(documents: readonly Document[], measure: Measure, count: number): Document[] {
  const measured = documents.filter((document) => {
    const distance = measure(document);
    // A vector of zeros has no cosine.
    document.score = Number.isNaN(distance) ? Infinity : (distance ?? 0);
    return distance !== undefined;
  });
  return firstOf(measured, count, (a, b) => a.score - b.score || a.written - b.written);
}

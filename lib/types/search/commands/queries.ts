import type { Clock } from '../../../core/clock.js';
import { outOfMemory } from '../../../core/error.js';
import { check, checkOptions, flag, object, type Rules } from '../../../core/options.js';
import { toText } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { Commands, type Mode, type StringOf } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { setOwn } from '../../shared/records.js';
import { type Aggregation, Pipeline, type Projection } from '../aggregation/pipeline.js';
import type { CursorTable } from '../indexing/catalog.js';
import type { Document } from '../indexing/document.js';
import { type FtDefinition, pathTo, textRule, textsRule } from '../indexing/schema.js';
import type { SearchIndex } from '../indexing/search-index.js';
import type { View } from '../indexing/sources.js';
import { type Cell, type Cells, type FtValue, type Loader, loaderOf } from '../query/cells.js';
import { pageOf, type Paging } from '../query/page.js';
import { Matches } from '../query/plan.js';
import type { Selection } from '../query/tree.js';
import { type FtConditions, type FtVector, toQuery, toVector } from './conditions.js';
import { catalogOf, indexOf, upToDate } from './indexes.js';
import { hasRoomFor } from './room.js';
import { countRule, type FtStep, orderRule, toStages } from './steps.js';

/** Keeps only the `count` matches whose `field` is nearest to `vector`. */
export interface FtNearest {
  field: string;
  vector: FtVector;
  count: number;
}

/** The options that `ftSearch` and `ftAggregate` share. */
export interface FtQueryOptions {
  nearest?: FtNearest;
  /** Turns stemming off. */
  verbatim?: boolean;
}

/** The options of `ftSearch`. */
export interface FtSearchOptions extends FtQueryOptions {
  /** A field to sort by. Without it, the nearest or the most relevant come first. */
  sortBy?: string;
  /** The direction of `sortBy`. The default is `'asc'`. */
  order?: 'asc' | 'desc';
  /** How many matches to pass over. */
  offset?: number;
  /** How many to return. The default is 10, or the `count` of `nearest`. */
  limit?: number;
  /** Returns only these fields or JSONPaths of each document. */
  return?: readonly string[];
}

/** The options of `ftAggregate`. With `nearest`, each row starts with a `__distance`. */
export interface FtAggregateOptions extends FtQueryOptions {
  /** The values of `$name` in expressions. Pass users' text in this way. */
  params?: Readonly<Record<string, string | number>>;
}

/** One match of `ftSearch`. */
export interface FtDocument<Value, Key = string> {
  key: Key;
  /** A copy of the hash or JSON document. */
  value: Value;
  /** How well it fits the conditions on text, by BM25. It is 0 if there are none. */
  score: number;
  /** How far it is from the vector of `nearest`. */
  distance?: number;
}

/** What `ftSearch` returns. */
export interface FtSearchResult<Value, Key = string> {
  /** How many documents match, of which `documents` is one page. */
  total: number;
  documents: FtDocument<Value, Key>[];
}

/** @internal What the parser of Redis's syntax must know of an index. */
export interface Vocabulary {
  readonly stopWords: ReadonlySet<string>;
  field(name: string): { readonly definition: FtDefinition['fields'][number] } | undefined;
  wordsIn(text: string): string[];
}

/** @internal Parses a query, once its index has been found. */
export type Selecting = (vocabulary: Vocabulary) => Selection;

const DISTANCE = '__distance';

const queryRules: Rules<FtQueryOptions> = { nearest: object, verbatim: flag };

const searchRules: Rules<FtSearchOptions> = /* @__PURE__ */ Object.assign(
  { sortBy: textRule, order: orderRule, offset: countRule, limit: countRule, return: textsRule },
  queryRules,
);

/** Queries of an index. They read no key, so they count as no hit and keep none from eviction. */
export class QueryCommands<M extends Mode> extends Commands<M> {
  /** One page of the documents that meet `conditions`, and how many there are in all. */
  ftSearch<Value = Record<string, StringOf<M>>>(
    index: string,
    conditions: FtConditions = {},
    options: FtSearchOptions = {},
  ): FtSearchResult<Value, StringOf<M>> {
    checkOptions(options, searchRules);
    const matches = select(this.store, index, (found) => toSelection(found, conditions, options));
    const {
      nearest,
      sortBy = nearest && DISTANCE,
      offset = 0,
      limit = nearest?.count ?? 10,
    } = options;
    const page = pageOf(matches, { sortBy, isDescending: options.order === 'desc', offset, limit });
    const view: View = {
      asString: (text) => this.asString(text),
      returnsBigints: this.returnsBigints,
    };
    const copy = copierOf(matches.index, view, options.return);
    const documents = page.map((document) => {
      const { key, score } = document;
      const found: FtDocument<Value, StringOf<M>> = {
        key: this.asString(key),
        value: copy(document) as Value,
        score,
      };
      if (nearest) found.distance = matches.distances.get(DISTANCE)!(document);
      return found;
    });
    return { total: matches.documents.length, documents };
  }

  /** Starts with a row for each document that meets `conditions`, and takes the rows through `steps`. */
  ftAggregate<Row = Record<string, FtValue>>(
    index: string,
    conditions: FtConditions,
    steps: readonly FtStep[],
    options: FtAggregateOptions = {},
  ): Row[] {
    checkOptions(options, { ...queryRules, params: object });
    const { params = {} } = options;
    const parameter = (name: string): FtValue => {
      const value = Object.hasOwn(params, name)
        ? params[name]
        : fail(`No such parameter \`${name}\``);
      return typeof value === 'number' ? value : toText(value);
    };
    const aggregation = { stages: toStages(steps), parameter, loadsForExpressions: true };
    const matches = select(this.store, index, (found) => toSelection(found, conditions, options));
    return rowsOf(new Pipeline(matches, aggregation, this.store.random)).map((cells) => {
      const row = {};
      for (const [name, value] of cells) setOwn(row, name, value);
      return row as Row;
    });
  }

  /** @internal FT.SEARCH. With no `projections`, it gives distances, the sort key and all fields. */
  searchAsRedis(
    index: string,
    selecting: Selecting,
    paging: Paging,
    projections?: readonly Projection[],
  ): { total: number; hits: { key: string; score: number; cells: Cells }[] } {
    const matches = select(this.store, index, selecting);
    const { distances, index: found } = matches;
    const leading = new Set([
      ...distances.keys(),
      ...(paging.sortBy === undefined ? [] : [paging.sortBy]),
    ]);
    const wanted = projections ?? Array.from(leading, (name): Projection => [name, name]);
    const loaders = wanted.map(([name, as]): [string, Loader] => [
      as,
      distances.get(name) ?? loaderOf(found, name),
    ]);
    // Whatever was needed before the page was chosen comes first.
    loaders.sort(([a], [b]) => Number(leading.has(b)) - Number(leading.has(a)));
    const hits = pageOf(matches, paging).map((document) => {
      const cells = new Map<string, Cell>();
      for (const [as, load] of loaders) if (!cells.has(as)) cells.set(as, load(document));
      if (!projections)
        for (const [name, text] of found.source.cells(document.source!)) cells.set(name, text);
      return { key: document.key, score: document.score, cells: present(cells) };
    });
    return { total: matches.documents.length, hits };
  }

  /** @internal FT.AGGREGATE. `isGone` says whether a row's key has left the index since. */
  aggregateAsRedis(
    index: string,
    selecting: Selecting,
    aggregation: Aggregation,
  ): { total: number; rows: Cells[]; isGone: (row: number) => boolean } {
    const matches = select(this.store, index, selecting);
    const pipeline = new Pipeline(matches, aggregation, this.store.random);
    return {
      total: pipeline.total,
      rows: rowsOf(pipeline),
      isGone: absenceOf(matches.index, pipeline.keys()),
    };
  }

  /** @internal The database's cursors. Only the stand-in has any, so it brings their class. */
  cursors<Table extends CursorTable>(Table: new (clock: Clock) => Table): Table {
    return (catalogOf(this.store).cursors ??= new Table(this.store.engine.clock)) as Table;
  }

  /** @internal Has the next command evict for a new cursor, or throws `OOM` if it could not. */
  makeRoomFor(bytes: number): void {
    const { store } = this;
    if (!hasRoomFor(store, bytes)) throw outOfMemory();
    store.engine.grew();
  }
}

function select(store: Store, name: string, selecting: (index: SearchIndex) => Selection): Matches {
  const index = indexOf(store, name, `No such index ${toText(name)}`);
  const selection = selecting(index);
  return new Matches(upToDate(store, index), selection);
}

function absenceOf(index: SearchIndex, keys: string[]): (at: number) => boolean {
  return (at) => at < keys.length && !index.document(keys[at]);
}

function toSelection(
  index: SearchIndex,
  conditions: FtConditions,
  options: FtQueryOptions,
): Selection {
  const { nearest, verbatim } = options;
  const query = toQuery(index, conditions);
  if (!nearest) return { query, verbatim };
  checkOptions(nearest, { field: textRule, vector: object, count: countRule });
  const { field, vector, count } = nearest;
  check('field', field, textRule);
  check('count', count, countRule);
  return { query, verbatim, nearest: { field, vector: toVector(vector), count, as: DISTANCE } };
}

function copierOf(
  index: SearchIndex,
  view: View,
  names?: readonly string[],
): (document: Document) => unknown {
  const { source, definition } = index;
  if (!names) return (document) => source.copy(document.source!, view);
  const selectors = names.map((name) =>
    source.selector(
      index.field(name)?.definition.path ?? (definition.on === 'json' ? pathTo(name) : name),
    ),
  );
  return (document) => {
    const record = {};
    names.forEach((name, at) => {
      const value = selectors[at].copy(document.source!, view);
      if (value !== undefined) setOwn(record, name, value);
    });
    return record;
  };
}

/** After `LOAD *` a row may have few of the columns, so only its own are walked. */
function rowsOf({ rows, columns }: Pipeline): Cells[] {
  const names = new Map(Array.from(columns, ([name, column]) => [`${column}`, name]));
  return rows.map((row) => {
    const own = Object.entries(row).filter(([column]) => names.has(column));
    return present(own.map(([column, cell]) => [names.get(column)!, cell]));
  });
}

function present(cells: Iterable<[string, Cell]>): Cells {
  return Array.from(cells).filter((cell): cell is Cells[number] => cell[1] !== undefined);
}

import { KeyMap } from '../../../core/key-map.js';
import type { Random } from '../../../core/random.js';
import { fail } from '../../../engine/errors.js';
import type { Document } from '../indexing/document.js';
import {
  type Cell,
  compareCells,
  type FtValue,
  type Loader,
  loaderOf,
  sortKeyOf,
} from '../query/cells.js';
import { byAge } from '../query/page.js';
import type { Matches } from '../query/plan.js';
import { compileExpression, type Expression, isTrue } from './expression.js';
import { compileReducer, type FtReducer, identityOf } from './reducers.js';

/** A field or path to read, and the name to give it. */
export type Projection = readonly [source: string, as: string];

export type Stage =
  | { kind: 'load'; fields: readonly Projection[] | 'all' }
  | { kind: 'group'; by: readonly string[]; reducers: readonly (readonly [string, FtReducer])[] }
  | { kind: 'apply'; expression: string; as: string }
  | { kind: 'filter'; expression: string }
  | { kind: 'sort'; by: readonly (readonly [property: string, isDescending: boolean])[] }
  | { kind: 'limit'; offset: number; count: number };

export interface Aggregation {
  stages: readonly Stage[];
  parameter: (name: string) => FtValue;
  /** Whether an expression may use a field that is neither loaded nor sortable. Redis's may not. */
  loadsForExpressions: boolean;
}

/** A row that has arrays among its keys goes in a group for each combination of their elements. */
const MOST_GROUPS_OF_ROW = 1 << 16;

/** A table of rows, which starts with one for each match and goes through each stage in turn. */
export class Pipeline {
  rows: Cell[][];
  /** The place in a row of each property. */
  columns = new Map<string, number>();
  /** How many rows there were before any were cut off by a limit. */
  total: number;
  /** Until rows are grouped, each has the number of its document in place 0. */
  #isGrouped = false;
  readonly #documents: readonly Document[];
  readonly #matches: Matches;
  readonly #aggregation: Aggregation;
  readonly #random: Random;
  #width = 1;

  constructor(matches: Matches, aggregation: Aggregation, random: Random) {
    this.#matches = matches;
    this.#aggregation = aggregation;
    this.#random = random;
    this.#documents = matches.isOrdered ? matches.documents : matches.documents.toSorted(byAge);
    this.rows = this.#documents.map((_, at) => [at]);
    this.total = this.rows.length;
    for (const [name, measure] of matches.distances) this.#load(name, measure);
    for (const stage of aggregation.stages) this.#run(stage);
  }

  /** The key that each row came from. A group has none. */
  keys(): string[] {
    return this.#isGrouped ? [] : this.rows.map((row) => this.#documents[row[0] as number].key);
  }

  #run(stage: Stage): void {
    switch (stage.kind) {
      case 'load':
        if (this.#isGrouped) fail('LOAD cannot be applied after projectors or reducers');
        if (stage.fields === 'all') return this.#loadAll();
        for (const [source, as] of stage.fields) this.#load(as, this.#loaderOf(source));
        return;
      case 'group':
        return this.#group(stage.by, stage.reducers);
      case 'apply': {
        const evaluate = this.#compile(stage.expression);
        const column = this.#place(stage.as);
        for (const row of this.rows) row[column] = evaluate(row);
        return;
      }
      case 'filter': {
        const evaluate = this.#compile(stage.expression);
        this.rows = this.rows.filter((row) => isTrue(evaluate(row)));
        this.total = this.rows.length;
        return;
      }
      case 'sort': {
        const columns = stage.by.map(([property]) => this.#columnOf(property));
        return void this.rows.sort((a, b) => {
          for (let i = 0; i < columns.length; i++) {
            const order = compareCells(a[columns[i]], b[columns[i]], stage.by[i][1]);
            if (order !== 0) return order;
          }
          return 0;
        });
      }
      case 'limit':
        this.rows = this.rows.slice(stage.offset, stage.offset + stage.count);
    }
  }

  #place(name: string): number {
    if (!this.columns.has(name)) this.columns.set(name, this.#width++);
    return this.columns.get(name)!;
  }

  #loaderOf(source: string): Loader {
    return this.#matches.distances.get(source) ?? loaderOf(this.#matches.index, source);
  }

  #load(name: string, loader: Loader): number {
    const column = this.#place(name);
    for (const row of this.rows) row[column] = loader(this.#documents[row[0] as number]);
    return column;
  }

  #loadAll(): void {
    const { index } = this.#matches;
    for (const row of this.rows) {
      const { source } = this.#documents[row[0] as number];
      for (const [name, text] of index.source.cells(source!)) row[this.#place(name)] = text;
    }
  }

  /** The place of a property. A field of the index is loaded when it is first named. */
  #columnOf(name: string, isInExpression = false): number {
    const column = this.columns.get(name);
    if (column !== undefined) return column;
    const { index } = this.#matches;
    const field = this.#isGrouped ? undefined : index.field(name);
    if (field?.definition.sortable) return this.#load(name, sortKeyOf(index, name)!);
    const { stages, loadsForExpressions } = this.#aggregation;
    const loadsAll = stages.some((stage) => stage.kind === 'load' && stage.fields === 'all');
    const mayLoad = field
      ? !isInExpression || loadsForExpressions || loadsAll
      : loadsAll && !this.#isGrouped;
    if (mayLoad) return this.#load(name, this.#loaderOf(name));
    fail(`Property \`${name}\` not loaded nor in ${isInExpression ? 'pipeline' : 'schema'}`);
  }

  #compile(expression: string): Expression {
    const { parameter } = this.#aggregation;
    return compileExpression(expression, {
      column: (name) => this.#columnOf(name, true),
      parameter,
    });
  }

  #group(by: readonly string[], reducers: readonly (readonly [string, FtReducer])[]): void {
    const columns = by.map((property) => this.#columnOf(property));
    const reductions = reducers.map(([, reducer]) =>
      compileReducer(reducer, (property) => this.#columnOf(property), this.#random),
    );
    const groups = new KeyMap<string, { keys: FtValue[]; rows: Cell[][] }>();
    for (const row of this.rows) {
      for (const keys of combinations(columns.map((column) => row[column] ?? null))) {
        const identity = identityOf(keys);
        const group = groups.get(identity);
        if (group) group.rows.push(row);
        else groups.set(identity, { keys, rows: [row] });
      }
    }
    this.rows = groups.values.map(({ keys, rows }) => [
      ...keys,
      ...reductions.map((reduce) => reduce(rows)),
    ]);
    this.total = this.rows.length;
    this.#isGrouped = true;
    this.columns = new Map();
    this.#width = 0;
    for (const name of [...by, ...reducers.map(([as]) => as)]) {
      if (this.columns.has(name)) fail(`Property \`${name}\` specified more than once`);
      this.#place(name);
    }
  }
}

/** Each way to put one element in place of each array. An empty array counts as null. */
function combinations(keys: FtValue[]): FtValue[][] {
  if (!keys.some(Array.isArray)) return [keys];
  let made: FtValue[][] = [[]];
  for (const key of keys) {
    const choices = !Array.isArray(key) ? [key] : key.length > 0 ? key : [null];
    if (made.length > 1 && made.length * choices.length > MOST_GROUPS_OF_ROW) {
      fail(`ERR a row belongs to more than ${MOST_GROUPS_OF_ROW} groups`);
    }
    made = made.flatMap((start) => choices.map((choice) => [...start, choice]));
  }
  return made;
}

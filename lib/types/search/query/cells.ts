// The values that results are made of, and how they are read from documents.

import { parseDouble } from '../../../encoding/float.js';
import { compareBytes } from '../../../encoding/order.js';
import type { Document } from '../indexing/document.js';
import { isNormalized } from '../indexing/schema.js';
import type { SearchIndex } from '../indexing/search-index.js';

/** One value in a row of an aggregation. */
export type FtValue = string | number | null | FtValue[];

/** A value, or `undefined` if the document has none. */
export type Cell = FtValue | undefined;

/** Names with their values. */
export type Cells = [name: string, value: FtValue][];

export type Loader = (document: Document) => Cell;

/** Reads `__key`, a field of the index, or else any field of a hash or any JSONPath. */
export function loaderOf(index: SearchIndex, name: string): Loader {
  if (name === '__key') return ({ key }) => key;
  const field = index.field(name);
  const { on } = index.definition;
  if (!field && on === 'json' && !name.startsWith('$')) return () => undefined;
  if (field?.definition.type === 'numeric' && on === 'hash') {
    return ({ values }) => values[field.position] as Cell;
  }
  const selector = index.source.selector(field?.definition.path ?? name);
  return ({ source }) => selector.cell(source!);
}

/** Reads a field of the index as it is sorted and grouped by, if there is such a field. */
export function sortKeyOf(index: SearchIndex, name: string): Loader | undefined {
  const field = index.field(name);
  if (!field) return undefined;
  const { definition, position } = field;
  if (definition.type === 'geo' || definition.type === 'vector') return loaderOf(index, name);
  const folds = isNormalized(definition, index.definition.on);
  return ({ values }) => {
    const held = values[position];
    const first = (Array.isArray(held) ? held[0] : held) as string | number | undefined;
    return folds ? (first as string | undefined)?.toLowerCase() : first;
  };
}

/** The number that a cell is or spells. */
export function numberIn(cell: Cell): number | undefined {
  if (typeof cell === 'string') return parseDouble(cell);
  return typeof cell === 'number' ? cell : undefined;
}

/** Orders two values. Null is the least, and text is taken for a number beside one, if it can be. */
export function compareValues(a: FtValue, b: FtValue): number {
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  if (typeof a === 'string' && typeof b === 'string') return compareBytes(a, b);
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  if (Array.isArray(a)) return compareValues(a[0] ?? null, b);
  if (Array.isArray(b)) return compareValues(a, b[0] ?? null);
  const x = numberIn(a);
  const y = numberIn(b);
  if (x === undefined || y === undefined) return compareBytes(String(a), String(b));
  return compareNumbers(x, y);
}

/** NaN is the greatest. */
function compareNumbers(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : Number(a !== a) - Number(b !== b);
}

/** Orders two cells for a sort, in which what is missing comes last in either direction. */
export function compareCells(a: Cell, b: Cell, isDescending: boolean): number {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  return isDescending ? compareValues(b, a) : compareValues(a, b);
}

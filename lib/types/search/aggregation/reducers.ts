import { KeyMap } from '../../../core/key-map.js';
import type { Random } from '../../../core/random.js';
import { type Cell, compareCells, type FtValue, numberIn } from '../query/cells.js';

/** How the rows of a group come to one value: a function's name, then a property and any arguments. */
export type FtReducer =
  | readonly ['count']
  | readonly [
      'countDistinct' | 'sum' | 'avg' | 'min' | 'max' | 'stddev' | 'toList',
      property: string,
    ]
  | readonly ['quantile', property: string, quantile: number]
  | readonly ['randomSample', property: string, size: number]
  | readonly ['firstValue', property: string, by?: string, order?: 'asc' | 'desc'];

type Rows = readonly (readonly Cell[])[];

/** `columnOf` gives the place of a property in a row. */
export function compileReducer(
  reducer: FtReducer,
  columnOf: (property: string) => number,
  random: Random,
): (rows: Rows) => FtValue {
  if (reducer[0] === 'count') return (rows) => rows.length;
  const column = columnOf(reducer[1]);
  const values = (rows: Rows): FtValue[] =>
    rows.map((row) => row[column] ?? null).filter((value) => value !== null);
  const numbers = (rows: Rows): number[] =>
    rows.map((row) => numberIn(row[column])).filter((number) => number !== undefined);
  switch (reducer[0]) {
    case 'countDistinct':
      return (rows) => distinct(values(rows)).length;
    case 'toList':
      return (rows) => distinct(values(rows).flatMap((value) => value));
    case 'sum':
      return (rows) => sum(numbers(rows));
    case 'avg':
      return (rows) => mean(numbers(rows));
    case 'min':
      return (rows) => numbers(rows).reduce((a, b) => Math.min(a, b), Infinity);
    case 'max':
      return (rows) => numbers(rows).reduce((a, b) => Math.max(a, b), -Infinity);
    case 'stddev':
      return (rows) => deviation(numbers(rows));
    case 'quantile':
      return (rows) => {
        const sorted = Float64Array.from(numbers(rows)).sort();
        return sorted[Math.max(Math.ceil(reducer[2] * sorted.length) - 1, 0)] ?? NaN;
      };
    case 'randomSample':
      return (rows) => sample(values(rows), reducer[2], random);
    case 'firstValue': {
      if (reducer[2] === undefined) return (rows) => rows[0][column] ?? null;
      const by = columnOf(reducer[2]);
      const isDescending = reducer[3] === 'desc';
      return (rows) =>
        rows.reduce((a, b) => (compareCells(b[by], a[by], isDescending) < 0 ? b : a))[column] ??
        null;
    }
  }
}

/** A string that only equal values share. */
export function identityOf(value: FtValue): string {
  if (Array.isArray(value)) return `[${value.length}${value.map(identityOf).join('')}`;
  return typeof value === 'string' ? `"${value.length}:${value}` : `=${value}`;
}

function distinct(values: FtValue[]): FtValue[] {
  const seen = new KeyMap<string, FtValue>();
  for (const value of values) seen.set(identityOf(value), value);
  return seen.values;
}

/** As in Redis, that of no numbers is NaN. */
function sum(numbers: number[]): number {
  return numbers.length > 0 ? numbers.reduce((total, number) => total + number) : NaN;
}

function mean(numbers: number[]): number {
  return sum(numbers) / numbers.length;
}

/** That of a sample, rather than of a population. */
function deviation(numbers: number[]): number {
  if (numbers.length < 2) return 0;
  const centre = mean(numbers);
  return Math.sqrt(sum(numbers.map((number) => (number - centre) ** 2)) / (numbers.length - 1));
}

function sample(values: FtValue[], size: number, random: Random): FtValue[] {
  const chosen = values.slice(0, size);
  for (let at = size; at < values.length; at++) {
    const place = Math.floor(random() * (at + 1));
    if (place < size) chosen[place] = values[at];
  }
  return chosen;
}

import { geometricMean, printTable, times } from '../support/report.js';
import type { Case } from './family.js';

/** A case on one size and kind of data. */
export interface Row {
  readonly family: string;
  readonly title: string;
  readonly complexity: Case[0];
  readonly size: number;
  readonly input: string;
}

/** Nanoseconds for a command, by route. */
export type Timings = Record<string, number>;

export interface Result extends Row {
  readonly ours: Timings;
  readonly theirs: Timings | undefined;
}

/** Each of our routes, and the route to Redis that it is set beside. */
const PEERS = { typed: 'bare', call: 'bare', ioredis: 'ioredis', Lua: 'Lua' };
const GROWTH = { 'O(1)': () => 1, 'O(log n)': Math.log, 'O(n)': (size: number) => size };
const LABELS = ['Commands', 'Elements', 'Input'];

export function report(results: readonly Result[], usualSize: number): void {
  const routes = Object.keys(PEERS) as (keyof typeof PEERS)[];
  const labels = ({ title, size, input }: Row) => [title, size, input];
  const lead = ({ ours, theirs }: Result, route: keyof typeof PEERS) =>
    theirs ? theirs[PEERS[route]] / ours[route] : NaN;

  for (const [by, isPlain] of [
    ['size', true],
    ['input', false],
  ] as const) {
    const rows = results
      .filter(({ input }) => (input === 'plain') === isPlain)
      .map((result) => [
        ...labels(result),
        ...routes.map((route) => {
          const nanos = Math.round(result.ours[route]).toLocaleString('en-US');
          return result.theirs ? `${nanos} (${times(lead(result, route))})` : nanos;
        }),
      ]);
    if (rows.length === 0) continue;
    printTable(`By ${by}: ns a command (and speed beside Redis)`, [...LABELS, ...routes], rows);
  }

  const compared = results.filter(({ theirs }) => theirs);
  if (compared.length > 0) {
    printTable(
      'Speed beside Redis, as geometric means',
      ['Input', 'Rows', ...routes],
      [...new Set(compared.map(({ input }) => input))].map((input) => {
        const rows = compared.filter((result) => result.input === input);
        const means = routes.map((route) => geometricMean(rows.map((row) => lead(row, route))));
        return [input, rows.length, ...means.map(times)];
      }),
    );
  }

  /** A cell's cost, over what its complexity predicts from plain data of the usual size. */
  const excess = (result: Result, route: string): number => {
    const usual = results.find(
      ({ title, size, input }) => title === result.title && size === usualSize && input === 'plain',
    );
    const grow = GROWTH[result.complexity];
    const growth = Math.max(grow(result.size) / grow(usualSize), 1);
    return usual && usual !== result ? result.ours[route] / (usual.ours[route] * growth) : NaN;
  };

  const printWorst = (title: string, column: string, judge: typeof lead, order: 1 | -1): void => {
    const rows = results
      .flatMap((result) => routes.map((route) => ({ result, route, ratio: judge(result, route) })))
      .filter(({ ratio }) => ratio > 0)
      .sort((a, b) => order * (a.ratio - b.ratio))
      .slice(0, 10)
      .map(({ result, route, ratio }) => [
        ...labels(result),
        route,
        result.ours[route],
        times(ratio),
      ]);
    if (rows.length > 0) printTable(title, [...LABELS, 'Through', 'ns', column], rows);
  };
  printWorst('The ten worst cells beside Redis', 'Speed', lead, 1);
  printWorst('The ten worst cells against their complexity', 'Cost over expected', excess, -1);
}

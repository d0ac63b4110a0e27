// The first calls of a fresh process on an empty cache, while the engine is still compiling.
import { printTable, times } from '../support/report.js';

/** How many calls each reading covers, from the first. Work that waits for a server gets fewer. */
export const FIRST_CALLS = [1000, 100_000];
export const FIRST_LOADS = [1000, 150_000];
export const FIRST_REQUESTS = [1000, 10_000];

/** A cell that hits goes round this many keys. */
const HOT_KEYS = 100;

/** The number of the key for the nth call. */
export function coldKey(n: number, hits?: boolean): number {
  return hits ? n % HOT_KEYS : n;
}

/**
 * The nanoseconds for one call, over each of `counts`. `call` makes those from `from` up to `to`.
 * It throws unless `loads` then shows one load for each key.
 */
export async function timeFirstCalls(
  counts: number[],
  { hits, loads }: { hits?: boolean; loads: () => number },
  call: (from: number, to: number) => unknown,
): Promise<number[]> {
  const nanos: number[] = [];
  const start = performance.now();
  for (const [at, count] of counts.entries()) {
    await call(counts[at - 1] ?? 0, count);
    nanos.push(((performance.now() - start) * 1e6) / count);
  }
  if (loads() !== (hits ? HOT_KEYS : counts.at(-1))) throw new Error(`It made ${loads()} loads`);
  return nanos;
}

/** A `call` that reads `together` keys in one tick, and waits for them. */
export function inTicks(together: number, read: (n: number) => Promise<unknown>) {
  return async (from: number, to: number): Promise<void> => {
    for (let n = from; n < to; n += together) {
      await (together > 1
        ? Promise.all(Array.from({ length: together }, (_, at) => read(n + at)))
        : read(n));
    }
  };
}

/** Prints the cells that the suite's argument selects. The first of `names` is ours. */
export function printColdTable<Name extends string, Cell extends { label: string }>(
  title: string,
  counts: number[],
  names: readonly Name[],
  cells: readonly Cell[],
  run: (name: Name, cell: Cell) => number[],
): void {
  const only = new RegExp(process.argv[2] ?? '');
  const rows = cells
    .filter(({ label }) => only.test(`cold ${label}`))
    .flatMap((cell) => {
      const results = names.map((name) => run(name, cell));
      return counts.map((count, at) => {
        const [ours, ...peers] = results.map((nanos) => nanos[at]);
        return [cell.label, count, ours, ...peers, ...peers.map((peer) => times(peer / ours))];
      });
    });
  const against = names.slice(1).map((name) => `Against ${name}`);
  printTable(
    `${title} in a fresh process, ns per call`,
    ['Work', 'First calls', ...names, ...against],
    rows,
  );
}

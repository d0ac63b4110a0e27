// A memoized function against the bounded memoizers: hits over 1,000 live entries, and then other
// arguments and misses. An argument selects rows by their kind.
import { memoize } from 'keyloft';
import { LRUCache } from 'lru-cache';
import memoizee from 'memoizee';
import { memoize as microMemoize } from 'micro-memoize';
import { coldKey, FIRST_CALLS, printColdTable, timeFirstCalls } from './loading/cold.js';
import { flat, keyKinds } from './loading/keys.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const CALLS = 4096;

type Argument = string | number | object;
type Compute = (...args: Argument[]) => number;

interface Cell {
  kind: string;
  arity: number;
  entries: number;
  /** The arguments of the nth entry. */
  argumentsAt: (n: number) => Argument[];
  /** How objects compare, if the arguments are objects. */
  objects?: 'identity' | 'structure';
  misses?: boolean;
}

const contestants = {
  keyloft: (compute: Compute, { entries, objects }: Cell): Compute =>
    memoize(compute, { maxEntries: entries, structural: objects === 'structure' }),
  memoizee: (compute: Compute, { entries, arity, objects }: Cell): Compute =>
    memoizee(compute, {
      max: entries,
      length: arity,
      primitive: !objects,
      normalizer: objects === 'structure' ? ([first]) => JSON.stringify(first) : undefined,
    }),
  'micro-memoize': (compute: Compute, { entries, objects }: Cell): Compute =>
    microMemoize(compute, { maxSize: entries, serialize: objects === 'structure' }),
  // It takes one key, so arguments are joined or serialised: the quickest way, though not an exact one.
  'lru-cache'(compute: Compute, { entries, arity, objects }: Cell): Compute {
    const cache = new LRUCache<Argument, number>({
      max: entries,
      memoMethod: (key) => compute(key),
    });
    if (objects === 'structure') return (a) => cache.memo(JSON.stringify(a));
    if (arity === 1) return (a) => cache.memo(a);
    return arity === 2
      ? (a, b) => cache.memo(`${a as string}|${b as string}`)
      : (a, b, c) => cache.memo(`${a as string}|${b as string}|${c as string}`);
  },
};

const word = (n: number) => ['item', n].join('-');

/** In a grid, entries share their first arguments. */
const shapes = {
  integers: (n: number) => [n, n * 7, n * 13],
  strings: (n: number) => [word(n), word(n * 7), word(n * 13)],
  'mixed, in a grid': (n: number, arity: number) =>
    [word(n % 10), Math.floor(n / 10) % 10, n].slice(3 - arity),
};

const basics = [1, 2, 3].flatMap((arity) =>
  Object.entries(shapes)
    .slice(0, arity === 1 ? 2 : 3)
    .map(([kind, shape]): Cell => ({
      kind,
      arity,
      entries: 1000,
      argumentsAt: (n) => shape(n, arity),
    })),
);

const query = (page: number) => [{ page, text: 'anvil', tags: ['a', 'b'], sort: { by: 'price' } }];
const point = (n: number) => [{ x: n / 7, y: n * 1.1 }];
const list = (n: number) => [Array.from({ length: 20 }, (_, at) => n + at)];
const others = (
  [
    { kind: 'hits, UUIDs', arity: 1, argumentsAt: (n) => [flat(keyKinds.uuid(n))] },
    {
      kind: 'hits, a word and a URL',
      arity: 2,
      argumentsAt: (n) => [word(n % 10), flat(keyKinds.url(n))],
    },
    { kind: 'hits, objects by identity', arity: 1, argumentsAt: query, objects: 'identity' },
    { kind: 'hits, objects by structure', arity: 1, argumentsAt: query, objects: 'structure' },
    { kind: 'hits, points by structure', arity: 1, argumentsAt: point, objects: 'structure' },
    { kind: 'hits, 20 integers by structure', arity: 1, argumentsAt: list, objects: 'structure' },
    { kind: 'misses, integers', arity: 1, argumentsAt: shapes.integers, misses: true },
    { kind: 'misses, integers', arity: 2, argumentsAt: shapes.integers, misses: true },
  ] satisfies Omit<Cell, 'entries'>[]
).map((cell): Cell => ({ ...cell, entries: 10_000 }));

const cells = [...basics, ...others];

interface Job {
  contestant: keyof typeof contestants;
  cell: number;
  cold?: boolean;
}

const run = await isolated(async ({ contestant, cell, cold }: Job) => {
  const { arity, entries, argumentsAt, misses } = cells[cell];
  let computed = 0;
  const memoized = contestants[contestant](() => ++computed, cells[cell]);
  const call = (args: Argument[]): number => {
    if (arity === 1) return memoized(args[0]);
    return arity === 2 ? memoized(args[0], args[1]) : memoized(args[0], args[1], args[2]);
  };
  const stored = Array.from({ length: entries }, (_, n) => argumentsAt(n));
  if (cold) {
    return timeFirstCalls(FIRST_CALLS, { hits: !misses, loads: () => computed }, (from, to) => {
      for (let n = from; n < to; n++) call(misses ? argumentsAt(n) : stored[coldKey(n, true)]);
    });
  }
  stored.forEach(call);
  const order = stored.map((_, n) => stored[(n * 617) % entries]);
  let calls = 0;
  const batch = () => {
    let sum = 0;
    for (let n = 0; n < CALLS; n++) {
      sum += call(misses ? argumentsAt(entries + calls++) : order[calls++ % entries]);
    }
    return sum;
  };
  const nanos = await nanosPerOperation(CALLS, batch);
  const expected = entries + (misses ? calls : 0);
  if (computed !== expected) throw new Error(`${contestant} computed ${computed} results`);
  return [nanos];
});

const names = Object.keys(contestants) as Job['contestant'][];
const only = new RegExp(process.argv[2] ?? '');
for (const [title, table] of [
  ['memoize, ns per hit', basics],
  ['memoize with 10,000 entries, ns per call', others],
] as const) {
  const rows = table
    .filter(({ kind }) => only.test(kind))
    .map((cell) => {
      const [ours, ...peers] = names.map(
        (name) => run({ contestant: name, cell: cells.indexOf(cell) })[0],
      );
      return [cell.arity, cell.kind, ours, ...peers, times(Math.min(...peers) / ours)];
    });
  printTable(title, ['Arguments', 'Kind', ...names, 'Against the fastest'], rows);
}
printColdTable(
  'memoize',
  FIRST_CALLS,
  // A miss takes micro-memoize a look at every entry, which is too slow for this many.
  names.filter((name) => name !== 'micro-memoize'),
  others.map((cell) => ({ label: `${cell.kind}, ${cell.arity}`, cell: cells.indexOf(cell) })),
  (contestant, { cell }) => run({ contestant, cell, cold: true }),
);

// Sorted sets beside the skip list of the redis-sorted-set package.
//
//   tsx benchmarks/sorted-set.ts [pattern]
//
// The peer is a bare structure, so it is compared with ours, and then with `Database`, which in each
// call also checks the arguments, finds the key, and does the bookkeeping of expiry and eviction.

import { createRequire } from 'node:module';
import { Database } from 'keyloft';
import { createRandom } from '../lib/core/random.js';
import { SortedSet } from '../lib/types/sorted-set/sorted-set.js';
import { isolated } from './support/isolate.js';
import { liveBytes, nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

interface Board {
  /** What holds the members, without the functions below. */
  stored: unknown;
  add(member: string, score: number): unknown;
  rank(member: string): unknown;
  byRank(start: number, stop: number): unknown;
  byScore(min: number, max: number): unknown;
  popLowest(): unknown;
  removeUpTo(max: number): unknown;
  count(): unknown;
}

const SkipList = createRequire(import.meta.url)('redis-sorted-set');

const alone = (member: string) => member;
const scored = (member: string, score: number) => ({ member, score });

/** Each makes a function that makes boards. */
const contestants = {
  database() {
    const db = new Database();
    let count = 0;
    return (): Board => {
      const key = String(count++);
      return {
        stored: db,
        add: (member, score) => db.zadd(key, score, member),
        rank: (member) => db.zrank(key, member),
        byRank: (start, stop) => db.zrange(key, start, stop, { withScores: true }),
        byScore: (min, max) => db.zrange(key, min, max, { byScore: true }),
        popLowest: () => db.zpopmin(key),
        removeUpTo: (max) => db.zremrangebyscore(key, 0, max),
        count: () => db.zcard(key),
      };
    };
  },
  structure: () => (): Board => {
    const set = new SortedSet();
    const countUpTo = (max: number) => set.countBelow(max, true);
    return {
      stored: set,
      add: (member, score) => set.set(member, score),
      rank: (member) => set.rank(member),
      byRank: (start, stop) => set.range(start, Math.min(stop + 1, set.size), scored),
      byScore: (min, max) => set.range(set.countBelow(min, false), countUpTo(max), alone),
      popLowest() {
        const [lowest] = set.range(0, 1, scored);
        set.deleteRange(0, 1);
        return lowest;
      },
      removeUpTo: (max) => set.deleteRange(set.countBelow(0, false), countUpTo(max)),
      count: () => set.size,
    };
  },
  peer: () => (): Board => {
    const set = new SkipList();
    return {
      stored: set,
      add: (member, score) => set.add(member, score),
      rank: (member) => set.rank(member),
      byRank: (start, stop) => set.range(start, stop, { withScores: true }),
      byScore: (min, max) => set.rangeByScore(min, max),
      popLowest() {
        const [lowest] = set.range(0, 0, { withScores: true });
        set.remRangeByRank(0, 1);
        return lowest;
      },
      removeUpTo: (max) => set.remRangeByScore(0, max),
      count: () => set.card(),
    };
  },
};

const random = createRandom(1);
const below = (limit: number): number => Math.floor(random() * limit);
const EPOCH = 1.8e12;
let serial = 0;

/** Steps on a full board. Its scores are spread from 0 to its size. */
const steps: Record<string, (board: Board, members: string[]) => unknown> = {
  zrank: (board, members) => board.rank(members[below(members.length)]),
  'zadd, changing a score': (board, members) =>
    board.add(members[below(members.length)], random() * members.length),
  'zrange, 10 by rank with scores'(board, { length }) {
    const start = below(Math.max(length - 10, 1));
    return board.byRank(start, start + 9);
  },
  'zrange, about 10 by score'(board, { length }) {
    const min = below(Math.max(length - 10, 1));
    return board.byScore(min, min + 10);
  },
  'zadd plus zpopmin, as a queue'(board) {
    board.add(`job:${++serial}`, EPOCH + serial);
    return board.popLowest();
  },
  'zadd, zremrangebyscore and zcard, as a sliding window'(board, { length }) {
    board.add(`hit:${++serial}`, EPOCH + serial);
    board.removeUpTo(EPOCH + serial - length);
    return board.count();
  },
};

/** Scores for building a board and then ranking all of its members. */
const builds: Record<string, (size: number) => number> = {
  'zadd plus zrank': (size) => random() * size,
  'zadd plus zrank, 10 distinct scores': () => below(10),
};

/** Reads that go to any of very many boards, so that none stays in the processor's cache. */
const MANY = 20_000;
const AMONG_MANY = `, among ${MANY.toLocaleString('en')} sets`;
const scattered = Object.keys(steps)
  .filter((title) => title.startsWith('zran'))
  .map((title) => title + AMONG_MANY);

const SIZES = [5, 25, 1000, 150_000];
const BATCH = 5000;
const WEIGHED = 150_000;

/** Keeping a result stops the compiler from skipping the work of making it. */
const results: unknown[] = [];

interface Job {
  contestant: keyof typeof contestants;
  title: string;
  size: number;
}

const run = await isolated(({ contestant, title, size }: Job) => {
  const members = Array.from({ length: size }, (_, i) => ['player', (i * 7919) % 1e6].join(':'));
  const fill = (board: Board, scoreOf = builds['zadd plus zrank']): Board => {
    for (const member of members) board.add(member, scoreOf(size));
    return board;
  };
  if (title in builds) {
    const boards = Math.ceil(BATCH / size);
    const shuffled = members.map((_, i) => members[(i * 104_729) % size]);
    return nanosPerOperation(boards * size, () => {
      const create = contestants[contestant]();
      for (let i = 0; i < boards; i++) {
        const board = fill(create(), builds[title]);
        for (const member of shuffled) results[0] = board.rank(member);
      }
    });
  }
  const create = contestants[contestant]();
  if (title.endsWith(AMONG_MANY)) {
    const boards = Array.from({ length: MANY }, () => fill(create()));
    const step = steps[title.replace(AMONG_MANY, '')];
    return nanosPerOperation(BATCH, () => {
      for (let i = 0; i < BATCH; i++) results[0] = step(boards[below(MANY)], members);
    });
  }
  if (!(title in steps)) {
    const before = liveBytes();
    while (results.length * size < WEIGHED) results.push(fill(create()).stored);
    return (liveBytes() - before) / (results.length * size);
  }
  const board = fill(create());
  const step = steps[title];
  return nanosPerOperation(BATCH, () => {
    for (let i = 0; i < BATCH; i++) results[0] = step(board, members);
  });
});

const wanted = new RegExp(process.argv[2] ?? '', 'i');

function compare(titles: string[], sizes = SIZES): (string | number)[][] {
  return titles
    .flatMap((title) => sizes.map((size) => ({ title, size })))
    .filter(({ title, size }) => wanted.test(`${title} ${size}`))
    .map(({ title, size }) => {
      const [peer, structure, database] = (['peer', 'structure', 'database'] as const).map(
        (contestant) => run({ contestant, title, size }),
      );
      const ours = [structure, database].flatMap((figure) => [figure, times(peer / figure)]);
      return [title, size, peer, ...ours];
    });
}

const columns = [
  'Members',
  'redis-sorted-set',
  'Our structure',
  'Gain',
  'Through Database',
  'Gain',
];
printTable(
  'Sorted sets, in ns for each member or step',
  ['Work', ...columns],
  [...compare([...Object.keys(builds), ...Object.keys(steps)]), ...compare(scattered, [SIZES[0]])],
);
printTable(
  'Sorted sets in memory',
  ['Measure', ...columns],
  compare(['Bytes per member, without its text']),
);

// The heap that a full cache really holds, against its `maxMemory`.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Cache, Database, LoadingCache, memoize } from 'keyloft';
import { keyvStore } from 'keyloft/keyv';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../lib/core/random.js';
import { liveBytes } from '../support/heap.js';

const BOUND = 3e6;

const random = createRandom(1);
const text = (id: number, length: number, fill = 'x') => [id, fill.repeat(length)].join('');
const many = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n));
const word = () => String.fromCharCode(...many(7, () => 97 + random() * 26));
const cut = (id: number, length = 40) => text(id, 5 * length + 1000).slice(0, length);
const cutFromWide = (id: number) => (text(id, 900) + '語').slice(0, 300);
const joined = (id: number) => many(30, (n) => `${n}-${id}`).reduce((all, piece) => all + piece);
const pushed = <T>(count: number, make: (n: number) => T) => {
  const array = [];
  for (let n = 0; n < count; n++) array.push(make(n));
  return array;
};
const assigned = (names: (string | number)[], row: Record<string, number> = {}) => {
  for (const name of names) row[name] = 1;
  return row;
};
const [columns, otherColumns, wideColumns] = [30, 30, 200].map((count) => many(count, word));
const TAG = Symbol('tag');

class User {
  name;
  roles = ['reader'];
  constructor(readonly id: number) {
    this.name = text(id, 20);
  }
}

class Job {
  input;
  constructor(id: number) {
    this.input = text(id, 20_000);
  }
  run<T>(work: () => T) {
    return work();
  }
}

type Filled = { stats(): { evictions: number } } & ({ clear(): void } | { flushdb(): void });

/** Writes until the cache has been full for a while, and gives its heap as a share of the bound. */
async function fill(cache: Filled, write: (id: number) => unknown, turnover = 1 / 4) {
  await new Promise(setImmediate);
  const before = liveBytes();
  let id = 0;
  while (cache.stats().evictions <= id * turnover)
    for (const end = id + 50; id < end;) await write(id++);
  const full = liveBytes();
  // The engine may hold an earlier test's cache for a while, so each is emptied.
  if ('clear' in cache) cache.clear();
  else cache.flushdb();
  return (full - before) / BOUND;
}

/** The third column is how little of the bound may be used, where the layout can't be seen. */
const VALUES: [string, (id: number) => unknown, number?][] = [
  ['integers', (id) => id],
  ['floats', (id) => id + 0.5, 0.5],
  ['bigints', (id) => many(9, (n) => BigInt(id + n) ** 9n)],
  ['short strings', (id) => text(id, 10)],
  ['long strings', (id) => text(id, 1000)],
  ['two-byte strings', (id) => text(id, 300, '語')],
  ['slices', cut],
  ['slices of two-byte strings', cutFromWide],
  ['joined strings', joined],
  ['slices in fields', (id) => ({ title: cut(id) })],
  ['slices in frozen objects', (id) => Object.freeze({ title: cut(id) })],
  ['slices of two-byte strings in fields', (id) => ({ title: cutFromWide(id) })],
  ['long slices in fields', (id) => ({ body: cut(id, 20_000) })],
  ['long slices in arrays and maps', (id) => [cut(id, 20_000), new Map([[1, cut(-id, 20_000)]])]],
  ['long slices in frozen objects', (id) => Object.freeze({ body: cut(id, 20_000) })],
  // These have the same texts again, as a cache that reloads its values has.
  ['long slices in sets', (id) => new Set([cut(id, 20_000)])],
  ['long slices as the keys of maps', (id) => new Map([[cut(id, 20_000), id]])],
  ['joined strings in fields', (id) => ({ html: joined(id) })],
  ['slices in arrays', (id) => many(12, (n) => cut(20 * id + n))],
  ['slices in maps', (id) => new Map([[cut(id), cut(-id)]])],
  ['slices in sets', (id) => new Set([cut(id), cut(-id)])],
  ['matches', (id) => /\d+x{20}/.exec(text(id, 3000))],
  ['arrays of numbers', () => many(100, (n) => n + 0.5)],
  ['short pushed arrays', (id) => many(12, () => pushed(2, () => id))],
  ['long pushed arrays', (id) => pushed(141, () => id)],
  ['short exact arrays', (id) => many(12, () => [id, id]), 0.4],
  ['sparse arrays', () => Object.assign([], ...many(10, (n) => ({ [5000 * ++n]: n })))],
  ['records', (id) => ({ id, name: text(id, 20), tags: [text(id, 9)], at: new Date(id) })],
  [
    'parsed JSON',
    (id) => JSON.parse(JSON.stringify(many(9, (n) => ({ n, s: text(9 * id + n, 30) })))),
  ],
  ['empty objects', () => many(20, () => ({}))],
  ['small objects built field by field', () => many(20, () => assigned(['a']))],
  ['rows built field by field', () => assigned(columns)],
  ['rows from entries', (id) => Object.fromEntries(otherColumns.map((name) => [name, id]))],
  ['rows that have lost a field', (id) => without('password', { password: 1, id, a: 2, b: 3 })],
  [
    'objects with a getter',
    (id) => ({
      id,
      get next() {
        return 1;
      },
    }),
  ],
  ['arrays with fields', (id) => Object.assign([{ id }], { statement: text(id, 2000) })],
  ['maps with fields', (id) => Object.assign(new Map(), { source: text(id, 2000) })],
  ['inherited fields', (id) => Object.create({ body: text(id, 2000) })],
  ['symbols', (id) => Symbol(text(id, 500))],
  ['headers', (id) => new Headers({ link: text(id, 2000) })],
  ['very wide rows', () => assigned(wideColumns)],
  ['objects with no prototype', () => assigned(['a', 'b', 'c', 'd', 'e'], Object.create(null))],
  ['objects with a few small integer keys', () => many(9, () => assigned([5, 7, 9]))],
  ['objects with large integer keys', (id) => assigned(many(9, (n) => 1e4 + id + 3000 * n))],
  ['word counts, parsed', () => JSON.parse(`{${many(30, () => `"${word()}":1`).join()}}`), 0.4],
  ['word counts, assigned', () => assigned(many(30, word)), 0.4],
  ['a few names of their own', () => assigned(many(4, word)), 0.4],
  ['dictionaries', (id) => JSON.parse(`{${many(300, (n) => `"k${id}-${n}":1`).join()}}`)],
  ['symbol fields', (id) => ({ [TAG]: text(id, 1000) })],
  ['hidden fields', (id) => Object.defineProperty({}, 'body', { value: text(id, 1000) })],
  ['class instances', (id) => new User(id), 0.5],
  ['errors', (id) => new Error(text(id, 2000), { cause: text(id, 500) })],
  ['errors from a large receiver', (id) => new Job(id).run(() => new Error(`${id}`))],
  ['DOM exceptions from one', (id) => new Job(id).run(() => new DOMException(`${id}`))],
  [
    'objects that were given a stack by one',
    (id) => new Job(id).run(() => traced({ message: `${id}` })),
  ],
  ['errors whose stack was read', (id) => read(new Error(text(id, 500)))],
  ['maps', (id) => new Map(many(33, (n) => [n, text(33 * id + n, 20)]))],
  ['small maps', (id) => new Map([[id, id]])],
  ['sets', (id) => new Set(many(33, (n) => id + n))],
  ['dates', (id) => many(12, () => new Date(id * 1e9))],
  ['regular expressions', (id) => new RegExp(text(id, 60)), 0.5],
  ['URLs', (id) => new URL(`https://example.com/${text(id, 200)}`)],
  ['promises', async (id) => text(id, 5000)],
  ['promises in fields', (id) => ({ body: Promise.resolve(text(id, 5000)) })],
  ['typed arrays', () => new Float64Array(40)],
  ['array buffers', () => new ArrayBuffer(300)],
  ['views of large buffers', () => new Uint8Array(20_000).subarray(0, 10)],
  ['pooled buffers, side by side', (id) => Buffer.from(text(id, 20))],
  [
    'pooled buffers, far apart',
    (id) => (Buffer.allocUnsafe(4000), { body: Buffer.from(text(id, 20)) }),
  ],
];

function without(name: string, row: object) {
  Reflect.deleteProperty(row, name);
  return row;
}

function traced(failure: object) {
  Error.captureStackTrace(failure);
  return failure;
}

function read(error: Error) {
  expect(error.stack).toBeTruthy();
  return error;
}

function expectNearBound(share: number, least = 0.6) {
  expect(share).toBeLessThan(1.3);
  expect(share).toBeGreaterThan(least);
}

describe('a full Cache holds about maxMemory of', () => {
  it.each(VALUES)('%s', async (_, make, least) => {
    const cache = new Cache({ maxMemory: BOUND });
    expectNearBound(await fill(cache, (id) => cache.set(id, make(id))), least);
  });

  it.each<[string, (id: number) => unknown]>([
    ['slices', cut],
    ['joined strings', joined],
    ['objects', (id) => ({ name: cut(id) })],
    ['floats', (id) => id + 0.5],
    ['symbols', () => Symbol()],
  ])('keys that are %s', async (_, make) => {
    const cache = new Cache({ maxMemory: BOUND });
    expectNearBound(await fill(cache, (id) => cache.set(make(id), id), 0.9));
  });
});

type Use = (make: (id: number) => unknown) => Promise<number>;

describe.each<[string, (id: number) => unknown]>([
  ['slices', (id) => cut(id, 200)],
  ['slices in fields', (id) => ({ title: cut(id, 200) })],
  ['pooled buffers', (id) => (Buffer.allocUnsafe(4000), Buffer.from(text(id, 20)))],
])('%s stay within maxMemory through', (_, make) => {
  const options = { maxMemory: BOUND };
  it.each<[string, Use]>([
    [
      'getOrCompute',
      () => {
        const cache = new Cache<number>(options);
        return fill(cache, (id) => cache.getOrCompute(id, make));
      },
    ],
    [
      'async getOrCompute',
      () => {
        const cache = new Cache(options);
        return fill(cache, (id) => cache.getOrCompute(cut(id), async () => make(id)));
      },
    ],
    [
      'memoize',
      () => {
        const fn = memoize(make, options);
        return fill(fn, fn);
      },
    ],
    [
      'async memoize',
      () => {
        const fn = memoize(async (id: number) => make(id), options);
        return fill(fn, fn);
      },
    ],
    [
      'the argument of memoize',
      () => {
        const fn = memoize((_key: unknown) => 1, options);
        return fill(fn, (id) => fn(make(id)));
      },
    ],
    [
      'the arguments of memoize',
      () => {
        const fn = memoize((..._keys: unknown[]) => 1, options);
        return fill(fn, (id) => fn(cut(id), make(id)));
      },
    ],
    [
      'LoadingCache',
      () => {
        const cache = new LoadingCache({
          ...options,
          load: (key: string) => make(Number.parseInt(key)),
        });
        return fill(cache, (id) => cache.get(cut(id, 200)));
      },
    ],
    [
      'LoadingCache with tags',
      () => {
        const cache = new LoadingCache({ ...options, load: make });
        return fill(cache, (id) => cache.set(id, make(id), { tags: [cut(id)] }));
      },
    ],
    [
      'a Keyv store',
      () => {
        const cache = new Cache(options);
        const store = keyvStore(cache);
        return fill(cache, (id) => store.set(cut(id), make(id)));
      },
    ],
  ])('%s', async (way, use) => {
    // Object keys are charged at once for tables that fill only after several turnovers.
    expectNearBound(await use(make), way.includes('argument') ? 0.45 : undefined);
  });
});

it.each<[string, (db: Database, id: number) => unknown]>([
  ['strings', (db, id) => db.set(cut(id), cut(id, 200))],
  ['strings cut from two-byte ones', (db, id) => db.set(cut(id), cutFromWide(id))],
  ['hashes', (db, id) => db.hset(cut(id), { [cut(id)]: cut(id, 200) })],
  ['lists', (db, id) => db.rpush(cut(id), cut(id, 200))],
  ['sets', (db, id) => db.sadd(cut(id), cut(id, 200))],
])('a Database holds about maxMemory of sliced %s', async (_, write) => {
  const db = new Database({ maxMemory: BOUND, policy: 'allkeys-lru' });
  expectNearBound(await fill(db, (id) => write(db, id)));
});

it.each(['memoize', 'getOrCompute'])('a promise from %s lets go of its request', async (way) => {
  const requests = new AsyncLocalStorage<string>();
  const load = async (id: number) => id;
  const cache = new Cache<number, Promise<number>>({ maxEntries: 1000 });
  const get = way === 'memoize' ? memoize(load) : (id: number) => cache.getOrCompute(id, load);
  const before = liveBytes();
  for (let id = 0; id < 500; id++) await requests.run(text(id, 20_000), get, id);
  expect(liveBytes() - before).toBeLessThan(2e6);
  expect(await requests.run('later', () => get(7).then((id) => [id, requests.getStore()]))).toEqual(
    [7, 'later'],
  );
  requests.disable();
});

it('a pending promise is not charged for its request', async () => {
  const requests = new AsyncLocalStorage<string>();
  const cache = new Cache({ maxMemory: '1mb' });
  for (let id = 0; id < 100; id++)
    await requests.run(text(id, 200_000), () => cache.getOrCompute(id, async () => id));
  expect(cache.stats()).toMatchObject({ size: 100, evictions: 0 });
  expect(await requests.run(text(0, 2e6), () => cache.set('a', Promise.resolve(1)).get('a'))).toBe(
    1,
  );
  requests.disable();
});

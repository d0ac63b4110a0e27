import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  Cache,
  LoadingCache,
  ManualClock,
  memoize,
  restoreCache,
  saveCache,
  type ValueMode,
} from '../../lib/index.js';

type Value = { list: number[] };

/** Each stores `value` in some way, and returns the values that readers got, one after another. */
const routes: Record<string, (values: ValueMode, value: Value) => AsyncGenerator<unknown>> = {
  async *Cache(values, value) {
    const cache = new Cache({ maxEntries: 1, values }).set('k', value);
    yield value;
    yield cache.get('k');
    yield cache.peek('k');
    yield cache.getOrCompute('k', () => 0);
    yield* cache.values();
    yield saveCache(cache).entries[0].value;
    yield cache.get('k');
  },
  async *getOrCompute(values, value) {
    const cache = new Cache({ maxMemory: '1mb', values });
    yield cache.getOrCompute('k', () => value);
    yield cache.get('k');
  },
  async *'getOrCompute with a promise'(values, value) {
    const cache = new Cache({ maxMemory: '1mb', values });
    yield* await Promise.all([1, 2].map(() => cache.getOrCompute('k', async () => value)));
    yield value;
    yield cache.get('k');
  },
  async *memoize(values, value) {
    const object = { find: memoize(() => value, { values }) };
    yield object.find();
    yield value;
    yield object.find();
    yield object.find();
  },
  async *'memoize with a promise'(values, value) {
    const find = memoize(() => Object.assign(Promise.resolve(value), { cancel() {} }), { values });
    yield* await Promise.all([find(), find()]);
    yield value;
    yield find();
  },
  async *LoadingCache(values, value) {
    const cache = new LoadingCache({ maxEntries: 1, values, load: () => value });
    yield* await Promise.all([cache.get('k'), cache.get('k'), cache.wrap('k', () => value)]);
    yield value;
    yield cache.peek('k');
    yield (await cache.getMany(['k'])).get('k');
    yield [...cache.entries()][0][1];
    yield saveCache(cache).entries[0].value;
    yield cache.get('k');
  },
  async *'set, previous and staleIfError'(values, value) {
    const clock = new ManualClock();
    const cache = new LoadingCache({
      maxEntries: 1,
      values,
      clock,
      staleIfError: 10,
      onError() {},
    });
    cache.set('k', value).markStale('k');
    yield value;
    let seen: unknown;
    yield cache.wrap('k', ({ previous }) => ((seen = previous), Promise.reject('down')));
    yield seen;
    yield cache.wrap('k', () => Promise.reject('down'));
  },
  async *batch(values, value) {
    const loadMany = (keys: string[]) => new Map(keys.map((key) => [key, value]));
    const cache = new LoadingCache({ maxEntries: 2, values, loadMany, batch: true });
    yield* await Promise.all([cache.get('a'), cache.get('b'), cache.get('a')]);
    yield cache.get('b');
  },
  async *restoreCache(values, value) {
    const cache = new LoadingCache({ maxEntries: 1, values });
    restoreCache(cache, saveCache(new LoadingCache({ maxEntries: 1 }).set('k', value)));
    yield value;
    yield cache.get('k');
  },
};

describe.each(['frozen', 'copied'] as const)('%s values', (values) => {
  const through = <T>(value: T) =>
    new Cache<number, T>({ maxEntries: 1, values }).set(1, value).get(1)!;

  it.each(Object.keys(routes))('keep a change from the next reader: %s', async (route) => {
    for await (const got of routes[route](values, { list: [1] })) {
      expect(got).toEqual({ list: [1] });
      const change = () => (got as Value).list.push(2);
      if (values === 'frozen') expect(change).toThrow(TypeError);
      else change();
    }
  });

  it('equal what was stored', () => {
    const anything = fc.anything({
      withDate: true,
      withMap: true,
      withSet: true,
      withBigInt: true,
      withNullPrototype: true,
      withSparseArray: true,
    });
    fc.assert(
      fc.property(fc.clone(anything, 2), ([value, twin]) => {
        expect(through(value)).toStrictEqual(twin);
      }),
      { seed: 1 },
    );
  });

  it('keep classes, cycles and any depth', () => {
    class Link {
      next: Link = this;
    }
    const last = new Link();
    let first = last;
    for (let depth = 0; depth < 50_000; depth++) first = Object.assign(new Link(), { next: first });
    let link = through(first);
    while (link.next !== link) link = link.next;
    expect([link instanceof Link, link === last]).toEqual([true, values === 'frozen']);
  });

  it('are refused, with no change, if they hold what cannot be protected', async () => {
    const value = { weak: new WeakMap() };
    const message = `A value that holds a WeakMap can't be ${values}`;
    const cache = new Cache({ maxEntries: 1, values }).set('k', 'old');
    expect(() => cache.set('k', value)).toThrow(message);
    await expect(
      new LoadingCache({ maxEntries: 1, values }).wrap('k', () => value),
    ).rejects.toThrow(message);
    expect([cache.get('k'), Object.isFrozen(value)]).toEqual(['old', false]);
  });

  it('do not keep a rejected promise', async () => {
    const cache = new Cache({ maxEntries: 1, values });
    await expect(cache.getOrCompute('k', () => Promise.reject('down'))).rejects.toBe('down');
    expect(cache.size).toBe(0);
  });
});

it('freezes what Object.freeze leaves open, and refuses bytes', () => {
  const cache = new Cache({ maxEntries: 1, values: 'frozen' });
  const value = { map: new Map([[1, { a: 1 }]]), set: new Set(), date: new Date(0) };
  cache.set(1, value).set(1, value);
  const changes = [
    () => value.map.clear(),
    () => value.map.get(1)!.a++,
    () => value.set.add(1),
    () => value.date.setFullYear(1),
  ];
  for (const change of changes) expect(change).toThrow(TypeError);
  expect(() => cache.set(1, Buffer.from('a'))).toThrow("holds a Uint8Array can't be frozen");
});

it('copies the fields that an array has besides its items', () => {
  const match = /(?<year>\d+)/.exec('in 1843')!;
  const cache = new Cache<string, typeof match>({ maxEntries: 1, values: 'copied' }).set(
    'k',
    match,
  );
  cache.get('k')!.groups!.year = 'changed';
  expect(cache.get('k')).toMatchObject({ 1: '1843', index: 3, groups: { year: '1843' } });
});

it('copies bytes, errors and URLs', () => {
  const make = () => ({
    buffer: Buffer.from('ab'),
    floats: Float64Array.of(1),
    url: new URL('http://a.test/'),
    error: new RangeError('far', { cause: { a: 1 } }),
  });
  const cache = new Cache<number, ReturnType<typeof make>>({ maxEntries: 1, values: 'copied' });
  const { buffer, floats, url, error } = cache.set(1, make()).get(1)!;
  buffer[0] = floats[0] = (error.cause as { a: number }).a = 0;
  url.hash = 'changed';
  expect(cache.get(1)).toStrictEqual(make());
});

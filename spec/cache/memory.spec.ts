import { Cache, type CacheOptions } from 'keyloft';
import { describe, expect, it } from 'vitest';
import { parseMemorySize } from '../../lib/core/settings.js';
import { liveBytes } from '../support/heap.js';

const text = (id: number, length: number, fill = 'x') => [id, fill.repeat(length)].join('');
const many = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n));

function estimateOverHeap(
  entry: (id: number) => [unknown, unknown],
  options: CacheOptions<unknown, unknown> = {},
) {
  const before = liveBytes();
  const cache = new Cache({ maxMemory: '6mb', ...options });
  for (let id = 0, full = 0; full < 500; id++) {
    cache.set(...entry(id));
    if (cache.size <= id) full++;
  }
  const heap = liveBytes() - before;
  return cache.stats().memory / heap;
}

describe('the memory estimate is within 25% of the heap', () => {
  it.each<[string, (id: number) => [unknown, unknown]]>([
    ['integers', (id) => [id, id]],
    ['floats', (id) => [id, id + 0.5]],
    ['object keys', (id) => [{ id }, true]],
    ['short strings', (id) => [text(id, 3), text(id, 10)]],
    ['long strings', (id) => [text(id, 60), text(id, 1000)]],
    ['wide strings', (id) => [id, text(id, 300, '語')]],
    ['slices of large strings', (id) => [id, text(id, 3000).slice(0, 400)]],
    ['binary', (id) => [id, new Uint8Array(300)]],
    ['arrays of numbers', (id) => [id, many(100, (n) => n + 0.5)]],
    ['records', (id) => [id, { id, name: text(id, 20), tags: [text(id, 9)], at: new Date(id) }]],
    [
      'parsed JSON',
      (id) => [id, JSON.parse(JSON.stringify(many(9, (n) => ({ n, s: text(id, 30) }))))],
    ],
    ['empty objects', (id) => [id, many(20, () => ({}))]],
    [
      'objects with a few integer keys',
      (id) => [
        id,
        many(9, (n) =>
          Object.fromEntries([
            [5, n],
            [7, id],
            [9, n],
          ]),
        ),
      ],
    ],
    ['maps', (id) => [id, new Map(many(50, (n) => [n, text(id, 20)]))]],
    ['sets', (id) => [id, new Set(many(50, (n) => text(n, 20)))]],
    [
      'small dictionaries',
      (id) => [id, JSON.parse(`{${many(9, (n) => `"u:${id}-${n}":1`).join()}}`)],
    ],
    [
      'series that share their dates',
      (id) => [id, JSON.parse(`{${many(60, (n) => `"2027-${n + 10}":1`).join()}}`)],
    ],
    ['sparse arrays', (id) => [id, Object.assign([], ...many(10, (n) => ({ [5000 * ++n]: n })))]],
    ['views of large buffers', (id) => [id, new Uint8Array(20_000).subarray(0, 10)]],
    ['dictionaries', (id) => [id, JSON.parse(`{${many(300, (n) => `"k${id}-${n}":1`).join()}}`)]],
  ])('for %s', (_, entry) => {
    expect(Math.abs(estimateOverHeap(entry) - 1)).toBeLessThan(0.25);
  });

  it.each<CacheOptions<unknown, unknown>>([
    { policy: 'allkeys-lru' },
    { policy: 'allkeys-lfu' },
    { policy: 'allkeys-fifo' },
    { policy: 'volatile-ttl', ttl: 1e6 },
    { ttl: 1e6, sliding: true },
  ])('for bare overhead with %j', (options) => {
    expect(Math.abs(estimateOverHeap((id) => [id, id], options) - 1)).toBeLessThan(0.25);
  });
});

describe('memory', () => {
  it('is reported the same without maxMemory', () => {
    const memories = [{ maxMemory: '1mb' }, { maxEntries: 100 }].map((bound) => {
      const cache = new Cache(bound).set('a', text(1, 100)).set('b', [1]);
      const first = cache.stats().memory;
      return [first, cache.set('a', text(1, 900)).stats().memory];
    });
    expect(memories[1]).toEqual(memories[0]);
    expect(memories[0][1] - memories[0][0]).toBe(800);
  });

  it('is estimated from a sample when many entries have never been weighed', () => {
    let weighings = 0;
    const cache = new Cache<number, number>({
      maxEntries: 1e6,
      sizeOf: (value) => (weighings++, value),
    });
    for (let key = 0; key < 50_000; key++) cache.set(key, key % 2 ? 1000 : 10);
    const { memory } = cache.stats();
    expect(weighings).toBeLessThanOrEqual(4096);
    cache.configure({ maxMemory: '1gb' });
    expect(memory / cache.stats().memory).toBeCloseTo(1, 1);
  });

  it('becomes exact as statistics are taken, and then counts one huge value once', () => {
    const cache = new Cache<number, number>({ maxEntries: 1e6, sizeOf: (value) => value });
    for (let key = 0; key < 20_000; key++) cache.set(key, 1);
    const before = many(10, () => cache.stats().memory).at(-1)!;
    expect(cache.set(7, 1e7 + 1).stats().memory).toBe(before + 1e7);
  });

  it('charges for an instance whose fields are all hidden', () => {
    const cache = new Cache({ maxMemory: '100kb' });
    for (let id = 0; id < 1000; id++) cache.set(id, new URL(`https://example.com/${id}`));
    expect(cache.size).toBeLessThan(200);
  });

  it('is estimated for cycles and for any depth', () => {
    const first: { next?: object } = {};
    first.next = many(100_000, () => 0).reduce<object>((next) => ({ next }), first);
    expect(new Cache({ maxMemory: '1gb' }).set('a', first).stats().memory).toBeGreaterThan(3e6);
  });

  it('is estimated without calling getters, or walking the holes of an array', () => {
    const endless = (): object => ({
      get next() {
        return endless();
      },
    });
    const holes = Object.assign([], { 4e9: 1 });
    expect(new Cache({ maxMemory: '1kb' }).set(1, endless()).set(2, holes).size).toBe(2);
  });

  it('counts a large buffer once, however many views share it', () => {
    const buffer = new Uint8Array(1e6);
    const cache = new Cache({ maxMemory: '4mb' });
    for (let at = 0; at < 1000; at++) cache.set(at, buffer.subarray(at, at + 10));
    expect(cache.stats().memory / 1e6).toBeCloseTo(1.3, 1);
  });

  it('stays near the bound when small entries give way to larger ones', () => {
    const before = liveBytes();
    const cache = new Cache({ maxMemory: '6mb', policy: 'allkeys-lru' });
    for (let id = 0; id < 90_000; id++) cache.set(id, id);
    for (let id = 0; id < 40_000; id++) cache.set(-id, text(id, 350));
    expect((liveBytes() - before) / cache.stats().memory).toBeLessThan(1.25);
  });

  it('is summed correctly when sizeOf removes entries', () => {
    const sizeOf = (value: number, key: number) => (cache.delete(key + 1), value);
    const cache: Cache<number, number> = new Cache({ maxEntries: 10, sizeOf });
    for (const key of [2, 5, 1, 4, 7]) cache.set(key, key * 1000);
    expect(Math.floor(cache.stats().memory / 1000)).toBe(1 + 4 + 7);
  });

  it('is not taken up front, and is given back', () => {
    const before = liveBytes();
    const cache = new Cache({ maxEntries: 1e7 });
    expect(liveBytes() - before).toBeLessThan(5e5);
    for (let key = 0; key < 200_000; key++) cache.set(key, key);
    expect(liveBytes() - before).toBeGreaterThan(5e6);
    for (let key = 10; key < 200_000; key++) cache.delete(key);
    expect(liveBytes() - before).toBeLessThan(5e5);
    expect(cache.size).toBe(10);
  });

  it('is given in the units that Redis uses', () => {
    const sizes = ['100', '100b', '1k', '1kb', '1.5 MB', '2g', '1GB', 7, 'mb', '-1', '1e3'];
    expect(sizes.map(parseMemorySize)).toEqual([
      100,
      100,
      1e3,
      1024,
      1.5 * 2 ** 20,
      2e9,
      2 ** 30,
      7,
      NaN,
      NaN,
      NaN,
    ]);
  });
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BloomFilter, type BloomFilterOptions } from '../../../lib/types/bloom/bloom-filter.js';
import { decodeFilter, encodeFilter } from '../../../lib/types/bloom/bloom-format.js';

function filled(options: BloomFilterOptions, size: number) {
  const filter = new BloomFilter(options);
  for (let i = 0; filter.size < size; i++) filter.add(`user:${i}`);
  return filter;
}

function falsePositiveRate(filter: BloomFilter, trials: number) {
  let found = 0;
  for (let i = 1; i <= trials; i++) if (filter.has(`user:${-i}`)) found++;
  return found / trials;
}

describe('BloomFilter', () => {
  it('never loses an item, through growth, cloning and storage', () => {
    const items = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.double(), fc.bigInt()), {
      size: 'medium',
    });
    const options = fc.record({
      capacity: fc.integer({ min: 1, max: 20 }),
      errorRate: fc.double({ min: 1e-12, max: 0.999, noNaN: true }),
      expansion: fc.integer({ min: 1, max: 4 }),
      seed: fc.integer(),
    });
    fc.assert(
      fc.property(options, items, (options, items) => {
        const filter = new BloomFilter(options);
        let added = 0;
        for (const item of items) {
          const absent = !filter.has(item);
          expect(filter.add(item)).toBe(absent);
          added += Number(absent);
        }
        for (const copy of [filter, filter.clone(), BloomFilter.fromBytes(filter.toBytes())]) {
          expect(items.filter((item) => !copy.has(item))).toEqual([]);
          expect([copy.size, copy.capacity, copy.bytes]).toEqual([
            added,
            filter.capacity,
            filter.bytes,
          ]);
        }
      }),
    );
  });

  it.each([
    { capacity: 50_000, errorRate: 0.01, expansion: 0, size: 50_000 },
    { capacity: 50_000, errorRate: 0.001, expansion: 0, size: 50_000 },
    { capacity: 10_000, errorRate: 0.5, expansion: 0, size: 10_000 },
    { capacity: 10_000, errorRate: 0.2, expansion: 0, size: 10_000 },
    { capacity: 100, errorRate: 0.01, expansion: 2, size: 51_100 },
    { capacity: 500, errorRate: 0.01, expansion: 1, size: 10_000 },
    { capacity: 10, errorRate: 0.0001, expansion: 0, size: 10 },
  ])('keeps its promise when full: %o', ({ size, ...options }) => {
    expect(falsePositiveRate(filled(options, size), 300_000)).toBeLessThanOrEqual(
      options.errorRate,
    );
  });

  it('keeps its promise in each small filter, not only on average', () => {
    for (let seed = 0; seed < 60; seed++) {
      const capacity = 1 + seed * 3;
      const filter = filled({ capacity, errorRate: 0.05, expansion: 0, seed }, capacity);
      expect(falsePositiveRate(filter, 10_000)).toBeLessThanOrEqual(0.05);
    }
  });

  it('takes a number for its decimal text, and for nothing else', () => {
    fc.assert(
      fc.property(fc.oneof(fc.integer(), fc.nat(1000), fc.maxSafeInteger()), (number) => {
        const filter = new BloomFilter({ capacity: 1, errorRate: 1e-9 });
        filter.add(number);
        const items = [`${number}`, BigInt(number), `0${number}`, `\uffff${number}`, number + 1];
        expect(items.map((item) => filter.has(item))).toEqual([true, true, false, false, false]);
      }),
    );
  });

  it('takes close to the least space that its error rate allows', () => {
    const { bytes } = new BloomFilter({ capacity: 1e6, errorRate: 0.01, expansion: 0 });
    expect((bytes * 8) / 1e6).toBeLessThan(10.5);
  });

  it('grows by its expansion', () => {
    const filter = filled({ capacity: 10, expansion: 3 }, 41);
    expect([filter.layers, filter.capacity]).toEqual([3, 130]);
  });

  it('refuses a new item once full, if it may not grow', () => {
    const filter = filled({ capacity: 10, errorRate: 1e-6, expansion: 0 }, 10);
    const before = filter.toBytes();
    expect(() => filter.add('one more')).toThrow(new RangeError('The Bloom filter is full'));
    expect(filter.add('user:0')).toBe(false);
    expect(filter.toBytes()).toEqual(before);
  });

  it('shares nothing with its clone', () => {
    const filter = new BloomFilter({ capacity: 10 });
    filter.clone().add('a');
    expect(filter.has('a')).toBe(false);
  });

  it('names a bad option or item', () => {
    expect(() => new BloomFilter({} as never)).toThrow(/^capacity must be/);
    expect(() => new BloomFilter({ capacity: 1, errorRate: 1 })).toThrow(/^errorRate must be/);
    expect(() => new BloomFilter({ capacity: 1, expansion: 0.5 })).toThrow(/^expansion must be/);
    expect(() => new BloomFilter({ capacity: 1e12 })).toThrow(/exceeds 512 MB/);
    expect(() => new BloomFilter({ capacity: 1 }).add({} as never)).toThrow(/^item must be/);
  });

  it.each([10, 1000])('estimates its memory at a capacity of %i', (capacity) => {
    const used = () => (gc!(), gc!(), process.memoryUsage());
    const before = used();
    const filters = Array.from({ length: 5000 }, () => new BloomFilter({ capacity }));
    const after = used();
    const measured = after.heapUsed + after.arrayBuffers - before.heapUsed - before.arrayBuffers;
    expect(Math.abs((filters[0].bytes * filters.length) / measured - 1)).toBeLessThan(0.25);
  });
});

describe('the stored form', () => {
  const stored = filled({ capacity: 2, seed: 7 }, 3).toBytes();

  it('stays as version 1 wrote it', async () => {
    await expect(`${Buffer.from(stored).toString('hex')}\n`).toMatchFileSnapshot('bloom-v1.hex');
  });

  it('is read from any offset in a buffer', () => {
    expect(BloomFilter.fromBytes(Uint8Array.of(0, ...stored).subarray(1)).has('user:2')).toBe(true);
  });

  it('is refused if any bit is flipped or it is cut short', () => {
    for (let bit = 0; bit < stored.length * 8; bit++) {
      const damaged = stored.slice();
      damaged[bit >> 3] ^= 1 << (bit & 7);
      expect(() => BloomFilter.fromBytes(damaged)).toThrow(/^Invalid Bloom filter data/);
    }
    for (let length = 0; length < stored.length; length++) {
      expect(() => BloomFilter.fromBytes(stored.slice(0, length))).toThrow(/^Invalid Bloom/);
    }
    expect(() => BloomFilter.fromBytes(stored.with(4, 2))).toThrow(/unknown version 2/);
  });

  it('is refused if it lies under a valid checksum', () => {
    const state = decodeFilter(stored);
    const read = (lie: object) => () => BloomFilter.fromBytes(encodeFilter({ ...state, ...lie }));
    expect(read({ size: 1000 })).toThrow(/bad size/);
    expect(read({ layers: [] })).toThrow(/bad layer/);
    expect(read({ layers: [{ ...state.layers[0], probes: 1e9 }] })).toThrow(/bad layer/);
    expect(read({ layers: [{ ...state.layers[0], capacity: 1e9 }] })).toThrow(/bad layer/);
    expect(read({ errorRate: NaN })).toThrow(/^errorRate must be/);
  });
});

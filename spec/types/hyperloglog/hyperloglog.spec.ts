import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { toBytes } from '../../../lib/encoding/bytes.js';
import {
  forEachRun,
  raiseSparse,
  REGISTERS,
} from '../../../lib/types/hyperloglog/hyperloglog-sparse.js';
import {
  addElement,
  countElements,
  countRegisters,
  createHyperLogLog,
  createRegisters,
  gatherRegisters,
  invalidateCount,
  isDense,
  isHyperLogLog,
  makeDense,
  raiseAll,
  rankAt,
} from '../../../lib/types/hyperloglog/hyperloglog.js';
import { murmurHash64 } from '../../../lib/types/hyperloglog/murmur-hash.js';
import type { StringBuffer } from '../../../lib/types/string/string-buffer.js';

function naiveHash(text: string, seed = 0xadc8_3b19): bigint {
  const bytes = [...toBytes(text)];
  const times = (value: bigint) => BigInt.asUintN(64, value * 0xc6a4_a793_5bd1_e995n);
  const fold = (value: bigint) => value ^ (value >> 47n);
  let hash = BigInt(seed) ^ times(BigInt(bytes.length));
  while (bytes.length > 0) {
    const block = bytes.splice(0, 8);
    const value = block.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
    hash = times(hash ^ (block.length === 8 ? times(fold(times(value))) : value));
  }
  return fold(times(fold(hash)));
}

function naiveRanks(elements: string[]): Uint8Array {
  const ranks = new Uint8Array(REGISTERS);
  for (const hash of elements.map((element) => naiveHash(element))) {
    const digits = ((hash >> 14n) | (1n << 50n)).toString(2);
    const index = Number(hash % 16_384n);
    ranks[index] = Math.max(ranks[index], digits.length - digits.lastIndexOf('1'));
  }
  return ranks;
}

function ranksOf(hll: StringBuffer): string {
  const registers = createRegisters();
  expect(isHyperLogLog(hll) && gatherRegisters(registers, hll)).toBe(true);
  return new Uint8Array(REGISTERS).map((_, i) => rankAt(registers, i)).join();
}

function hllOf(elements: string[], sparseMaxBytes = 3000): StringBuffer {
  const hll = createHyperLogLog();
  for (const element of elements) addElement(hll, element, sparseMaxBytes);
  return hll;
}

const series = (first: number, length: number) =>
  Array.from({ length }, (_, i) => `user:${first + i}`);

describe('murmurHash64', () => {
  it('agrees with 64-bit arithmetic on any bytes', () => {
    const text = fc.oneof(
      fc.string({ maxLength: 40, size: 'max' }),
      fc.string({ unit: 'binary' }),
      fc.constant('\udcff'.repeat(17)),
    );
    fc.assert(
      fc.property(text, fc.nat(), (text, seed) => {
        const [low, high] = murmurHash64(text, seed);
        expect((BigInt(high >>> 0) << 32n) | BigInt(low >>> 0)).toBe(naiveHash(text, seed));
      }),
      { numRuns: 1000 },
    );
  });
});

describe('a HyperLogLog', () => {
  it('has the bytes that Redis gave for the same elements', () => {
    const hll = hllOf(['a', 'b', 'c', 'd']);
    expect(countElements(hll)).toBe(4);
    expect(Buffer.from(hll.view()).toString('hex')).toBe(
      '48594c4c010000000400000000000000' + '5c7b8044768050b1844bfb80425a',
    );
  });

  it('keeps the registers of a naive model through either encoding, and through a union', () => {
    const elements = fc
      .tuple(fc.nat(2000), fc.nat(1200))
      .map(([first, length]) => series(first, length));
    const limit = fc.constantFrom(0, 500, 3000);
    fc.assert(
      fc.property(elements, elements, limit, limit, (left, right, leftLimit, rightLimit) => {
        const [a, b] = [hllOf(left, leftLimit), hllOf(right, rightLimit)];
        expect(ranksOf(a)).toBe(naiveRanks(left).join());
        expect(a.size).toBeLessThanOrEqual(isDense(a) ? 12_304 : Math.max(leftLimit, 18));

        const union = createRegisters();
        for (const hll of [a, b]) gatherRegisters(union, hll);
        raiseAll(a, union, leftLimit);
        expect(ranksOf(a)).toBe(naiveRanks([...left, ...right]).join());
        expect(countElements(a)).toBe(countRegisters(union));
      }),
      { numRuns: 20 },
    );
  });

  it('splits and joins sparse runs wherever registers crowd together', () => {
    const index = fc.oneof(
      fc.nat(12),
      fc.integer({ min: 505, max: 520 }),
      fc.integer({ min: 16_375, max: 16_383 }),
      fc.nat(16_383),
    );
    fc.assert(
      fc.property(
        fc.array(fc.tuple(index, fc.constantFrom(1, 1, 2, 32)), { maxLength: 200, size: 'max' }),
        (raises) => {
          const hll = createHyperLogLog();
          const model = new Uint8Array(REGISTERS);
          for (const [at, rank] of raises) {
            expect(raiseSparse(hll, at, rank, 3000)).toBe(
              rank > model[at] ? 'raised' : 'unchanged',
            );
            model[at] = Math.max(model[at], rank);
          }
          const decoded = new Uint8Array(REGISTERS);
          expect(
            forEachRun(hll, (rank, first, length) => decoded.fill(rank, first, first + length)),
          ).toBe(true);
          expect(Buffer.compare(decoded, model)).toBe(0);
        },
      ),
    );
  });

  it('leaves a rank above 32 to the dense encoding', () => {
    expect(raiseSparse(createHyperLogLog(), 0, 33, 3000)).toBe('outgrown');
  });

  it('stays within three standard errors, and 12 KB', () => {
    const hll = createHyperLogLog();
    for (let size = 10, added = 0; size <= 1_000_000; size *= 10) {
      while (added < size) addElement(hll, `user:${added++}`, 3000);
      invalidateCount(hll);
      expect(Math.abs(Number(countElements(hll)) / size - 1)).toBeLessThan(0.0243);
    }
    expect(hll.size).toBe(12_304);
    expect(hll.bytes).toBeLessThan(12_600);
  });

  it('never grows past the dense size or throws, whatever its runs hold', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 40 }), fc.string(), (runs, element) => {
        const hll = createHyperLogLog();
        hll.resize(16 + runs.length);
        hll.data.set(runs, 16);
        const isIntact = forEachRun(hll, () => {});
        addElement(hll, element, 3000);
        expect(countElements(hll) !== undefined).toBe(isIntact);
        expect(makeDense(hll)).toBe(isIntact);
        expect(hll.size).toBeLessThanOrEqual(12_304);
      }),
    );
  });
});

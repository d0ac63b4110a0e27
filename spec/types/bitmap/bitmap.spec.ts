import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { narrow } from '../../../lib/encoding/int64.js';
import { BitfieldType } from '../../../lib/types/bitmap/bitfield.js';
import {
  combineBits,
  countBits,
  findBit,
  flipBit,
  getBit,
} from '../../../lib/types/bitmap/bitmap.js';
import { StringBuffer } from '../../../lib/types/string/string-buffer.js';

/** Long runs reach the code that works in words, and noise the edges around it. */
const run = fc
  .tuple(fc.constantFrom(0, 0xff, 0x5a), fc.nat(260))
  .map(([byte, length]) => new Array<number>(length).fill(byte));
const noise = fc.array(fc.nat(255), { minLength: 1, maxLength: 150, size: 'max' });
const contents = fc.array(fc.oneof(run, run, noise), { maxLength: 3 }).map((parts) => parts.flat());

/** A buffer with spare room, as one that has grown has. */
function bufferOf(bytes: number[]): StringBuffer {
  const buffer = new StringBuffer(Uint8Array.from([...bytes, 0, 0, 0]));
  buffer.resize(bytes.length);
  return buffer;
}

const bitsOf = (bytes: Iterable<number>) =>
  [...bytes].map((byte) => byte.toString(2).padStart(8, '0')).join('');

describe('bit operations', () => {
  it('read, flip, count and find as a string of digits does', () => {
    fc.assert(
      fc.property(contents, fc.nat(), fc.nat(), (bytes, a, b) => {
        fc.pre(bytes.length > 0);
        const bitmap = bufferOf(bytes);
        const [first, last] = [a % (8 * bytes.length), b % (8 * bytes.length)].sort(
          (x, y) => x - y,
        );
        const bits = bitsOf(bytes);
        const slice = bits.slice(first, last + 1);
        expect(countBits(bitmap, first, last)).toBe(slice.replaceAll('0', '').length);
        for (const bit of [0, 1] as const) {
          const found = slice.indexOf(String(bit));
          expect(findBit(bitmap, bit, first, last)).toBe(found < 0 ? -1 : first + found);
        }
        expect([getBit(bitmap, first), getBit(bitmap, bits.length + a)]).toEqual([+bits[first], 0]);
        flipBit(bitmap, first);
        expect(bitsOf(bitmap.view())).toBe(
          bits.slice(0, first) + (1 - +bits[first]) + bits.slice(first + 1),
        );
      }),
      { numRuns: 500 },
    );
  });

  it('combine as bytes padded with zeros do', () => {
    const operators = {
      and: (a: number, b: number) => a & b,
      or: (a: number, b: number) => a | b,
      xor: (a: number, b: number) => a ^ b,
    };
    fc.assert(
      fc.property(fc.array(contents, { minLength: 1, maxLength: 3 }), (sources) => {
        const length = Math.max(...sources.map((bytes) => bytes.length));
        for (const operation of ['and', 'or', 'xor'] as const) {
          const expected = Array.from({ length }, (_, i) =>
            sources.map((bytes) => bytes[i] ?? 0).reduce(operators[operation]),
          );
          expect(combineBits(operation, sources.map(bufferOf)).view().join()).toBe(expected.join());
        }
        expect(
          combineBits('not', [bufferOf(sources[0])])
            .view()
            .join(),
        ).toBe(sources[0].map((byte) => 255 - byte).join());
      }),
    );
  });
});

describe('BitfieldType', () => {
  const type = fc
    .tuple(fc.boolean(), fc.integer({ min: 1, max: 64 }))
    .filter(([signed, width]) => signed || width < 64);
  const int64 = fc.oneof(
    fc.bigInt(-300n, 300n),
    fc.bigInt(-(2n ** 54n), 2n ** 54n),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  );

  it('reads, adds and writes as bigints and a string of digits do', () => {
    const overflows = fc.constantFrom('wrap', 'sat', 'fail');
    fc.assert(
      fc.property(
        type,
        fc.uint8Array({ minLength: 12, maxLength: 12 }),
        fc.nat(32),
        int64,
        overflows,
        ([signed, width], bytes, offset, increment, overflow) => {
          const field = new BitfieldType(signed, width);
          const bitmap = bufferOf([...bytes]);
          const bits = bitsOf(bytes);
          const wrap = (value: bigint) =>
            signed ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value);
          const old = wrap(BigInt(`0b${bits.slice(offset, offset + width)}`));
          expect(field.read(bitmap, offset)).toBe(narrow(old));

          const sum = old + increment;
          const max = 2n ** BigInt(signed ? width - 1 : width) - 1n;
          const saturated = sum > 0 ? max : signed ? -max - 1n : 0n;
          const expected =
            wrap(sum) === sum ? sum : { wrap: wrap(sum), sat: saturated, fail: null }[overflow];
          const value = field.add(narrow(old), narrow(increment), overflow);
          expect(value).toBe(expected === null ? null : narrow(expected));
          if (value === null) return;

          field.write(bitmap, offset, value);
          const digits = BigInt.asUintN(width, BigInt(value)).toString(2).padStart(width, '0');
          expect(bitsOf(bitmap.view())).toBe(
            bits.slice(0, offset) + digits + bits.slice(offset + width),
          );
        },
      ),
      { numRuns: 2000 },
    );
  });
});

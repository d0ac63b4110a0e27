import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  byteLength,
  canonical,
  fromBytes,
  fromByteString,
  toBytes,
  toByteString,
  upToNul,
} from '../../lib/encoding/bytes.js';
import { compareBytes } from '../../lib/encoding/order.js';

/** Bytes that are mostly the pieces of UTF-8, at the edges of what is valid. */
const edges = [
  0, 0x61, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbb, 0xbd, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef,
  0xf0, 0xf4, 0xf5, 0xff,
];
const bytesUpTo = (maxLength: number) =>
  fc
    .array(fc.constantFrom(...edges), { maxLength, size: 'max' })
    .map((all) => Uint8Array.from(all));
const anyText = fc.string({ unit: 'binary', maxLength: 150, size: 'max' });
const many = { numRuns: 3000 };

describe('strings as bytes', () => {
  it('round-trips any bytes', () => {
    fc.assert(
      fc.property(bytesUpTo(60), (bytes) => {
        const text = fromBytes(bytes);
        expect(toBytes(text)).toEqual(bytes);
        expect(byteLength(text)).toBe(bytes.length);
        expect(text.isWellFormed()).toBe(isUtf8(bytes));
        expect(toByteString(text)).toBe(Buffer.from(bytes).toString('latin1'));
        expect(fromByteString(toByteString(bytes))).toBe(text);
      }),
      many,
    );
  });

  it('is UTF-8 for ordinary text', () => {
    fc.assert(
      fc.property(anyText, (text) => {
        expect(toBytes(text)).toEqual(new TextEncoder().encode(text));
        expect(fromBytes(toBytes(text))).toBe(text);
      }),
    );
  });

  it('encodes long text alike, with or without escapes', () => {
    const text = 'aé日😀'.repeat(1000);
    expect(Buffer.from(text).equals(toBytes(text))).toBe(true);
    expect(
      Buffer.concat([Buffer.from(text), Buffer.of(0xff)]).equals(toBytes(`${text}\udcff`)),
    ).toBe(true);
  });

  it('handles long binary input', () => {
    const bytes = Uint8Array.from({ length: 300_000 }, (_, i) => Math.imul(i, i) >> 3);
    expect(Buffer.compare(toBytes(fromByteString(toByteString(bytes))), bytes)).toBe(0);
  });

  it('reads only the given range', () => {
    expect(fromBytes(toBytes('aéb'), 1, 3)).toBe('é');
    expect(fromBytes(toBytes('aéb'), 0, 2)).toBe('a\udcc3');
  });

  it.each([1, 100])('keeps a leading byte order mark before %i letters', (count) => {
    const text = `\ufeff${'a'.repeat(count)}`;
    expect(fromBytes(toBytes(text))).toBe(text);
  });

  it.each([
    ['\udcc3\udca9', 'é'],
    ['a\udcff', 'a\udcff'],
    ['\ud800', '\ufffd'],
    ['\udc00a', '\ufffda'],
    ['\ud83d\udc80', '💀'],
    [Uint8Array.of(0xc3, 0xa9), 'é'],
  ])('makes %j canonical', (given, expected) => {
    expect(canonical(given)).toBe(expected);
  });

  it('makes any mixture of escapes and surrogates canonical', () => {
    const escapes = edges.map((byte) => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte));
    const unit = fc.constantFrom(...escapes, 'é', '\ud83d', '\udc00', '\uffff');
    fc.assert(
      fc.property(fc.string({ unit }), (text) => canonical(text) === fromBytes(toBytes(text))),
      { numRuns: 20_000 },
    );
  });

  it('finds binary after a long beginning of text, and characters across its chunks', () => {
    const text = `${'a'.repeat(201)}${'😀é日'.repeat(9_000)}\udcff`;
    expect(fromBytes(toBytes(text))).toBe(text);
    expect(toByteString(toBytes(text))).toBe(Buffer.from(toBytes(text)).toString('latin1'));
  });

  it('cuts at a NUL', () => {
    expect(['a\0b\0', 'ab', '\0'].map(upToNul)).toEqual(['a', 'ab', '']);
  });
});

describe('compareBytes', () => {
  it('orders as the bytes do', () => {
    const tail = fc.oneof(bytesUpTo(5), fc.string({ unit: 'binary', maxLength: 2 }).map(toBytes));
    fc.assert(
      fc.property(bytesUpTo(3), tail, tail, (shared, ...tails) => {
        const [a, b] = tails.map((rest) => Buffer.concat([shared, rest]));
        expect(Math.sign(compareBytes(fromBytes(a), fromBytes(b)))).toBe(Buffer.compare(a, b));
      }),
      many,
    );
  });

  it.each([
    ['\uffff', '😀'],
    ['\udcf0\udc9f\udc98', '😀'],
    ['😀', '\udcf0\udc9f\udc98\udcff'],
    ['\udc80', 'é'],
  ])('puts %j before %j', (a, b) => {
    expect(compareBytes(a, b)).toBeLessThan(0);
    expect(compareBytes(b, a)).toBeGreaterThan(0);
  });
});

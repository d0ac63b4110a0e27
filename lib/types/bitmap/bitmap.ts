// A bitmap is a string. Bit 0 is the most significant bit of its first byte.

import { StringBuffer } from '../string/string-buffer.js';

/**
 * A way to combine bitmaps. `diff` keeps the bits that only the first has, `diff1` those that only
 * the others have, `andor` those in the first and any other, and `one` those in exactly one.
 */
export type BitOperation = 'and' | 'or' | 'xor' | 'not' | 'diff' | 'diff1' | 'andor' | 'one';

/** Over fewer bytes than this, making a view of words costs more than it saves. */
const WORDS_PAY = 96;

/** The bit at `offset`, which is 0 past the end. */
export function getBit({ data, size }: StringBuffer, offset: number): 0 | 1 {
  const index = byteOf(offset);
  return index < size ? (((data[index] >> (~offset & 7)) & 1) as 0 | 1) : 0;
}

/** Inverts the bit at `offset`, which must be within the bitmap. */
export function flipBit(bitmap: StringBuffer, offset: number): void {
  bitmap.landmarks = undefined;
  const at = byteOf(offset);
  bitmap.data[at] ^= 0x80 >> (offset & 7);
  bitmap.wrote(at, at + 1);
}

/** The index of the byte that holds the bit at `offset`. */
export function byteOf(offset: number): number {
  return Math.floor(offset / 8);
}

/** The number of ones from bit `first` to bit `last` inclusive, both within the bitmap. */
export function countBits({ data }: StringBuffer, first: number, last: number): number {
  let index = byteOf(first);
  const end = byteOf(last) + 1;
  let count = -ones(data[index] & ~fromBit(first)) - ones(data[end - 1] & ~upToBit(last));
  if (end - index >= WORDS_PAY) {
    for (; index % 4 !== 0; index++) count += ones(data[index]);
    const words = new Int32Array(data.buffer, index, Math.floor((end - index) / 32) * 8);
    count += countWords(words);
    index += words.byteLength;
  }
  for (; index < end; index++) count += ones(data[index]);
  return count;
}

/** The offset of the first `bit` from `first` to `last` inclusive, both within the bitmap, or -1. */
export function findBit({ data }: StringBuffer, bit: 0 | 1, first: number, last: number): number {
  // Inverting the data turns a search for 0 into a search for 1.
  const invert = bit - 1;
  const end = byteOf(last);
  let index = byteOf(first);
  let byte = (data[index] ^ invert) & fromBit(first);
  while (byte === 0 && index < end) {
    if (++index % 4 === 0 && end - index >= WORDS_PAY) {
      const words = new Int32Array(data.buffer, index, Math.floor((end - index) / 4));
      index += 4 * countLeading(words, invert);
    }
    byte = (data[index] ^ invert) & 0xff;
  }
  const offset = 8 * index + Math.clz32(byte) - 24;
  return byte === 0 || offset > last ? -1 : offset;
}

/** A new bitmap as long as the longest of `sources`. Shorter ones count as padded with zeros. */
export function combineBits(
  operation: BitOperation,
  sources: readonly StringBuffer[],
): StringBuffer {
  if (setsFirstApart(operation)) {
    const [first, others] = [sources[0], combineBits('or', sources.slice(1))];
    const shared = combineBits('and', [first, others]);
    return operation === 'andor'
      ? shared
      : combineBits('xor', [operation === 'diff' ? first : others, shared]);
  }
  const size = sources.reduce((longest, source) => Math.max(longest, source.size), 0);
  const result = new Uint8Array(size);
  if (operation === 'one') return new StringBuffer(keepLoneBits(result, sources));
  if (operation === 'not') result.fill(0xff);
  else result.set(sources[0].data.length === size ? sources[0].data : sources[0].view());

  const both = operation === 'and' || operation === 'or' ? -1 : 0;
  const either = operation === 'and' ? 0 : -1;
  for (const { data, size: length } of operation === 'not' ? sources : sources.slice(1)) {
    const words = length < WORDS_PAY ? 0 : 4 * Math.floor(length / 16);
    if (words > 0) {
      mixWords(
        new Int32Array(result.buffer, 0, words),
        new Int32Array(data.buffer, 0, words),
        both,
        either,
      );
    }
    for (let i = 4 * words; i < length; i++) result[i] = mix(result[i], data[i], both, either);
    if (operation === 'and' && length < size) result.fill(0, length);
  }
  return new StringBuffer(result);
}

/** Whether `operation` compares the first bitmap with the others, and so needs some. */
export function setsFirstApart(operation: BitOperation): boolean {
  return operation === 'diff' || operation === 'diff1' || operation === 'andor';
}

function keepLoneBits<Bytes extends Uint8Array>(
  lone: Bytes,
  sources: readonly StringBuffer[],
): Bytes {
  const seen = new Uint8Array(lone.length);
  for (const { data, size } of sources) {
    for (let i = 0; i < size; i++) {
      lone[i] = (lone[i] & ~data[i]) | (data[i] & ~seen[i]);
      seen[i] |= data[i];
    }
  }
  return lone;
}

/** AND, OR and XOR as one formula: the masks keep the bits set in `both` words, or in `either` alone. */
function mix(a: number, b: number, both: number, either: number): number {
  return (a & b & both) | ((a ^ b) & either);
}

/** Mixes a multiple of four words into `target`. Four to a step share the loop's checks. */
function mixWords(target: Int32Array, source: Int32Array, both: number, either: number): void {
  for (let i = source.length - 4; i >= 0; i -= 4) {
    const j = i | 1;
    const k = i | 2;
    const l = i | 3;
    target[l] = mix(target[l], source[l], both, either);
    target[k] = mix(target[k], source[k], both, either);
    target[j] = mix(target[j], source[j], both, either);
    target[i] = mix(target[i], source[i], both, either);
  }
}

/** How many words at the start equal `word`. */
function countLeading(words: Int32Array, word: number): number {
  let i = 0;
  for (; i + 4 <= words.length; i += 4) {
    const first = (words[i] ^ word) | (words[i + 1] ^ word);
    if ((first | (words[i + 2] ^ word) | (words[i + 3] ^ word)) !== 0) break;
  }
  while (i < words.length && words[i] === word) i++;
  return i;
}

/** A mask of the bit at `offset` and the later ones in its byte. */
function fromBit(offset: number): number {
  return 0xff >> (offset & 7);
}

/** A mask of the bit at `offset` and the earlier ones in its byte. */
function upToBit(offset: number): number {
  return 0xff80 >> (offset & 7);
}

/** The number of ones in a word: summed in pairs of bits, then in nibbles, then in bytes. */
function ones(word: number): number {
  word = (word - ((word >>> 1) & 0x5555_5555)) | 0;
  word = (word & 0x3333_3333) + ((word >>> 2) & 0x3333_3333);
  return Math.imul((word + (word >>> 4)) & 0x0f0f_0f0f, 0x0101_0101) >>> 24;
}

/**
 * The number of ones in a multiple of eight words, by Harley and Seal's method. Each bit position
 * has a binary counter, whose digits are spread over `units`, `twos` and `fours`. Words are added
 * to all 32 counters at once, and only the carries into the eights need counting.
 */
function countWords(words: Int32Array): number {
  let units = 0;
  let twos = 0;
  let fours = 0;
  let eights = 0;
  // Each word is read once, and `|` spares its index the check for overflow that `+` would need.
  for (let i = words.length - 8; i >= 0; i -= 8) {
    let x = words[i | 7];
    let y = words[i | 6];
    const a = carry(units, x, y);
    units ^= x ^ y;
    const b = carry(units, (x = words[i | 5]), (y = words[i | 4]));
    units ^= x ^ y;
    const c = carry(units, (x = words[i | 3]), (y = words[i | 2]));
    units ^= x ^ y;
    const d = carry(units, (x = words[i | 1]), (y = words[i]));
    units ^= x ^ y;
    const ab = carry(twos, a, b);
    twos ^= a ^ b;
    const cd = carry(twos, c, d);
    twos ^= c ^ d;
    eights += ones(carry(fours, ab, cd));
    fours ^= ab ^ cd;
  }
  return 8 * eights + 4 * ones(fours) + 2 * ones(twos) + ones(units);
}

/** The bits that carry when three words are added, position by position. */
function carry(sum: number, a: number, b: number): number {
  return (a & b) | (sum & (a ^ b));
}

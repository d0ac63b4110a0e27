// Austin Appleby's MurmurHash64A, on pairs of 32-bit words because `bigint` is many times slower.

import { toBytes, writeBytes } from '../../encoding/bytes.js';

const M_HIGH = 0xc6a4_a793 | 0;
const M_LOW = 0x5bd1_e995;

/** The algorithm shifts right by 47, which moves the high word's top 17 bits into the low word. */
const SHIFT = 47 - 32;

const result = /* @__PURE__ */ new Int32Array(2);
/** Room for the bytes of a short string, which is quicker than allocating an array for it. */
const scratch = /* @__PURE__ */ new Uint8Array(1536);

/** The hash of the bytes of `text` as `[low, high]`, in an array that the next call reuses. */
export function murmurHash64(text: string, seed: number): Int32Array {
  const bytes = 3 * text.length <= scratch.length ? scratch : toBytes(text);
  const length = bytes === scratch ? writeBytes(text, scratch, 0) : bytes.length;
  let low = seed ^ Math.imul(length, M_LOW);
  let high = productHigh(length, 0);
  for (let start = 0; start < length; start += 8) {
    let blockLow = 0;
    let blockHigh = 0;
    for (let at = Math.min(start + 8, length) - 1; at >= start; at--) {
      blockHigh = (blockHigh << 8) | (blockLow >>> 24);
      blockLow = (blockLow << 8) | bytes[at];
    }
    // A whole block is scrambled first, and the last few bytes are not.
    if (start + 8 <= length) {
      blockHigh = productHigh(blockLow, blockHigh);
      blockLow = Math.imul(blockLow, M_LOW) ^ (blockHigh >>> SHIFT);
      blockHigh = productHigh(blockLow, blockHigh);
      blockLow = Math.imul(blockLow, M_LOW);
    }
    high = productHigh(low ^ blockLow, high ^ blockHigh);
    low = Math.imul(low ^ blockLow, M_LOW);
  }
  low ^= high >>> SHIFT;
  high = productHigh(low, high);
  result[0] = Math.imul(low, M_LOW) ^ (high >>> SHIFT);
  result[1] = high;
  return result;
}

/** The high word of a 64-bit value times the constant M. The low words multiply in 16-bit halves. */
function productHigh(low: number, high: number): number {
  const upper = low >>> 16;
  const lower = low & 0xffff;
  const first = Math.imul(upper, M_LOW & 0xffff) + (Math.imul(lower, M_LOW & 0xffff) >>> 16);
  const second = Math.imul(lower, M_LOW >>> 16) + (first & 0xffff);
  const carry = Math.imul(upper, M_LOW >>> 16) + (first >>> 16) + (second >>> 16);
  return (carry + Math.imul(low, M_HIGH) + Math.imul(high, M_LOW)) | 0;
}

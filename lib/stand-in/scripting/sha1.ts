import { padMessage, wordsInHex } from '../../encoding/sha256.js';

/** The SHA-1 digest (FIPS 180-4) of a byte string, in hex. Web Crypto's is only asynchronous. */
export function sha1(bytes: string): string {
  const message = padMessage(bytes);
  const hash = Int32Array.of(0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0);
  const schedule = new Int32Array(80);
  for (let block = 0; block < message.length; block += 16) {
    for (let t = 0; t < 16; t++) schedule[t] = message[block + t];
    compress(hash, schedule);
  }
  return wordsInHex(hash);
}

/** Folds the block in the first 16 words of `w` into `hash`. */
function compress(hash: Int32Array, w: Int32Array): void {
  let a = hash[0];
  let b = hash[1];
  let c = hash[2];
  let d = hash[3];
  let e = hash[4];
  for (let t = 0; t < 80; t++) {
    if (t >= 16) w[t] = rotate(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
    const sum = (rotate(a, 5) + mix(t, b, c, d) + e + w[t]) | 0;
    e = d;
    d = c;
    c = rotate(b, 30);
    b = a;
    a = sum;
  }
  hash[0] += a;
  hash[1] += b;
  hash[2] += c;
  hash[3] += d;
  hash[4] += e;
}

/** Round `t`'s function of three words, plus its constant. */
function mix(t: number, b: number, c: number, d: number): number {
  if (t < 20) return (((b & c) | (~b & d)) + 0x5a827999) | 0;
  if (t < 40) return ((b ^ c ^ d) + 0x6ed9eba1) | 0;
  if (t < 60) return (((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc) | 0;
  return ((b ^ c ^ d) + 0xca62c1d6) | 0;
}

function rotate(word: number, by: number): number {
  return (word << by) | (word >>> (32 - by));
}

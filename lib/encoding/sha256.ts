/** The first 32 bits of the fractions of the square roots, and of the cube roots, of the primes. */
let constants: { initial: Int32Array; rounds: Int32Array } | undefined;

/** The SHA-256 digest (FIPS 180-4) of a byte string, in hex. Web Crypto's is only asynchronous. */
export function sha256(bytes: string): string {
  constants ??= { initial: fractionsOf(Math.sqrt, 8), rounds: fractionsOf(Math.cbrt, 64) };
  const hash = constants.initial.slice();
  const message = padMessage(bytes);
  const schedule = new Int32Array(64);
  for (let block = 0; block < message.length; block += 16) {
    schedule.set(message.subarray(block, block + 16));
    compress(hash, schedule, constants.rounds);
  }
  return wordsInHex(hash);
}

/** A byte string as the blocks of 16 words that SHA-1 and SHA-256 work on. */
export function padMessage(bytes: string): Int32Array {
  const { length } = bytes;
  const message = new Int32Array((((length + 8) >> 6) + 1) * 16);
  for (let i = 0; i <= length; i++) {
    message[i >> 2] |= (i < length ? bytes.charCodeAt(i) : 0x80) << (24 - 8 * (i & 3));
  }
  message[message.length - 2] = length >>> 29;
  message[message.length - 1] = length << 3;
  return message;
}

/** Eight hexadecimal digits for each word. */
export function wordsInHex(words: Int32Array): string {
  return Array.from(words, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
}

/** Folds the block in the first 16 words of `w` into `hash`. */
function compress(hash: Int32Array, w: Int32Array, rounds: Int32Array): void {
  let [a, b, c, d, e, f, g, h] = hash;
  for (let t = 0; t < 64; t++) {
    if (t >= 16) {
      const [x, y] = [w[t - 15], w[t - 2]];
      w[t] =
        w[t - 16] +
        (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) +
        w[t - 7] +
        (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
    }
    const first =
      h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + rounds[t] + w[t];
    const second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [h, g, f, e, d, c, b, a] = [g, f, e, (d + first) | 0, c, b, a, (first + second) | 0];
  }
  [a, b, c, d, e, f, g, h].forEach((word, i) => (hash[i] += word));
}

function rotate(word: number, by: number): number {
  return (word >>> by) | (word << (32 - by));
}

function fractionsOf(root: (prime: number) => number, count: number): Int32Array {
  const primes: number[] = [];
  for (let n = 2; primes.length < count; n++) if (primes.every((p) => n % p !== 0)) primes.push(n);
  return Int32Array.from(primes, (prime) => (root(prime) % 1) * 2 ** 32);
}

import { expect, it } from 'vitest';
import { xxh3 } from '../../lib/encoding/xxh3.js';

const data = Uint8Array.from({ length: 3000 }, (_, i) => (7 * i * i + i + 200) & 255);

// These are what libxxhash 0.8.1 gives, on each side of every change of formula.
it.each([
  [0, '2d06800538d394c2'],
  [1, 'f0f28117d57ca107'],
  [3, '33c031faf27dc299'],
  [4, 'b5364ed97c95c1b2'],
  [8, 'a65e91c8bd40ee27'],
  [9, '5227df8783cd931e'],
  [16, '97f547f64af64ca0'],
  [17, 'c5f10f5d8fec2aee'],
  [128, '084c754c19937629'],
  [129, 'cd32fa7e05710b86'],
  [240, '2ae69e77084101e1'],
  [241, '32d869936c40a9ba'],
  [1024, 'eb89a233b193ad49'],
  [1025, '991a2c55a21367ab'],
  [3000, 'b4ab641105a3ec84'],
])('hashes %i bytes', (length, hash) => {
  expect(xxh3(data.subarray(0, length))).toBe(hash);
});

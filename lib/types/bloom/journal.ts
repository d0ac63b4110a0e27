// A filter is copied as it was at the start, since adding an item that the copy already shows would
// not count it. Only the last layer changes, so the first add during a copy sets that layer aside.

import { LONGEST_STRING } from '../../encoding/bytes.js';
import { corrupt } from '../../persistence/errors.js';
import {
  type JournalCodec,
  PIECE,
  type ShapesOf,
  type StepsFor,
} from '../../persistence/journal/codec.js';
import { bytes, count, number, text } from '../../persistence/journal/shapes.js';
import { BloomFilter } from './bloom-filter.js';
import type { Layer } from './bloom-format.js';
import { type BloomChange, StoredBloomFilter } from './stored-bloom-filter.js';

const steps = {
  shape(
    stored: StoredBloomFilter,
    [errorRate, expansion, seed, size]: number[],
    sizes: number[][],
  ): void {
    const layers = sizes.map(([capacity, probes, length]) => {
      if (4 * length > LONGEST_STRING) corrupt('a Bloom filter is too large');
      return { capacity, probes, words: new Int32Array(length) };
    });
    const filter = BloomFilter.fromState({ errorRate, expansion, seed, size, layers });
    Object.assign(stored, { filter });
  },
  put: ({ filter }: StoredBloomFilter, layer: number, offset: number, piece: Uint8Array) =>
    bytesOf(filter.state.layers[layer]).set(piece, offset),
  add: ({ filter }: StoredBloomFilter, item: string) => filter.add(item),
} satisfies StepsFor<StoredBloomFilter, BloomChange>;

const shapes: ShapesOf<typeof steps> = {
  shape: [
    (item) => areNumbers(item, 4),
    (item): item is number[][] => Array.isArray(item) && item.every((size) => areNumbers(size, 3)),
  ],
  put: [count, count, bytes],
  add: [text],
};

export const bloomJournal: JournalCodec<StoredBloomFilter> = {
  create: () => new StoredBloomFilter(new BloomFilter({ capacity: 1 })),
  steps,
  shapes,
  *copy(stored) {
    const { errorRate, expansion, seed, size, layers } = stored.filter.state;
    const contents = layers.map(bytesOf);
    const sizes = layers.map(({ capacity, probes, words }) => [capacity, probes, words.length]);
    stored.willChange = () => {
      contents.push(contents.pop()!.slice());
      stored.willChange = undefined;
    };
    try {
      yield ['shape', [errorRate, expansion, seed, size], sizes];
      for (let layer = 0; layer < contents.length; layer++) {
        for (let at = 0; at < contents[layer].length; at += PIECE) {
          yield ['put', layer, at, contents[layer].subarray(at, at + PIECE)];
        }
      }
    } finally {
      stored.willChange = undefined;
    }
  },
};

function areNumbers(item: unknown, length: number): item is number[] {
  return Array.isArray(item) && item.length === length && item.every(number);
}

function bytesOf({ words }: Layer): Uint8Array {
  return new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
}

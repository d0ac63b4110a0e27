// The stored form of a Bloom filter, version 1. Every number is little-endian.
//
//   "KLBF", version (u32)
//   error rate, expansion, seed, size (f64 each)
//   for each layer: capacity, probes, word count (f64 each), then the words (32 bits each)
//   checksum (32 bits) of all the above, because a lost bit would hide an item

import { check } from '../../core/options.js';
import { scramble } from '../../core/random.js';

/** A layer is a whole number of blocks of this many words. */
export const BLOCK_WORDS = 8;

/** One fixed-size filter, in which each item sets `probes` bits. */
export interface Layer {
  readonly capacity: number;
  readonly probes: number;
  readonly words: Int32Array;
}

/** Everything that is stored. */
export interface FilterState {
  errorRate: number;
  expansion: number;
  seed: number;
  size: number;
  layers: Layer[];
}

const MAGIC = 0x46424c4b;
const VERSION = 1;
const HEADER_BYTES = 40;
const LAYER_HEADER_BYTES = 24;

/** What the smallest error rate that a double can hold would need. */
const MOST_PROBES = 1075;

/** Writes a filter. */
export function encodeFilter({
  errorRate,
  expansion,
  seed,
  size,
  layers,
}: FilterState): Uint8Array {
  let end = HEADER_BYTES;
  for (const { words } of layers) end += LAYER_HEADER_BYTES + words.byteLength;
  const view = new DataView(new ArrayBuffer(end + 4));
  let offset = 8;
  const write = (...numbers: number[]): void => {
    for (const number of numbers) view.setFloat64((offset += 8) - 8, number, true);
  };
  view.setUint32(0, MAGIC, true);
  view.setUint32(4, VERSION, true);
  write(errorRate, expansion, seed, size);
  for (const { capacity, probes, words } of layers) {
    write(capacity, probes, words.length);
    for (let i = 0; i < words.length; i++, offset += 4) view.setInt32(offset, words[i], true);
  }
  view.setInt32(end, checksum(view, end), true);
  return new Uint8Array(view.buffer);
}

/** Reads a filter for `checkLayers` to judge, and never allocates more than the input's own length. */
export function decodeFilter(bytes: Uint8Array): FilterState {
  check('bytes', bytes, ['a Uint8Array', (value) => ArrayBuffer.isView(value)]);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const end = view.byteLength - 4;
  demand(end >= HEADER_BYTES && view.getUint32(0, true) === MAGIC, 'bad header');
  const version = view.getUint32(4, true);
  demand(version === VERSION, `unknown version ${version}`);
  demand(end % 4 === 0 && view.getInt32(end, true) === checksum(view, end), 'bad checksum');

  let offset = 8;
  const read = (): number => view.getFloat64((offset += 8) - 8, true);
  const [errorRate, expansion, seed, size] = [read(), read(), read(), read()];
  const layers: Layer[] = [];
  while (offset < end) {
    demand(offset + LAYER_HEADER_BYTES <= end, 'bad layer');
    const [capacity, probes, length] = [read(), read(), read()];
    demand(within(length, 0, (end - offset) / 4), 'bad layer');
    const words = new Int32Array(length);
    for (let i = 0; i < length; i++, offset += 4) words[i] = view.getInt32(offset, true);
    layers.push({ capacity, probes, words });
  }
  return { errorRate, expansion, seed, size, layers };
}

/** Throws a `TypeError` unless a filter could have these layers, with this many items in them. */
export function checkLayers(layers: readonly Layer[], size: number): void {
  demand(layers.length > 0, 'bad layer');
  let total = 0;
  for (const { capacity, probes, words } of layers) {
    demand(
      words.length % BLOCK_WORDS === 0 &&
        within(capacity, 1, words.length * 32) &&
        within(probes, 1, MOST_PROBES),
      'bad layer',
    );
    total += capacity;
  }
  demand(within(size, total - layers[layers.length - 1].capacity, total), 'bad size');
}

function checksum(view: DataView, end: number): number {
  let sum = end;
  for (let offset = 0; offset < end; offset += 4) sum = scramble(sum ^ view.getInt32(offset, true));
  return sum;
}

function within(value: number, least: number, most: number): boolean {
  return Number.isInteger(value) && value >= least && value <= most;
}

function demand(condition: boolean, problem: string): void {
  if (!condition) throw new TypeError(`Invalid Bloom filter data: ${problem}`);
}

// A module's data is its type's 64-bit ID, then items that are each led by their kind, and an end
// mark. So it can be passed over without the module. A Bloom filter is stored as a module type of
// our own, which lets Redis and RDB tools refuse or skip it by name.

import { BloomFilter } from '../../types/bloom/bloom-filter.js';
import { StoredBloomFilter } from '../../types/bloom/stored-bloom-filter.js';
import { corrupt, malformed } from '../errors.js';
import type { Reader } from '../reader.js';
import type { Writer } from '../writer.js';

/** An ID is nine of these, six bits each, and then ten bits of version. */
const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

/** `keyloftBF`, version 1. */
const BLOOM_ID = 0x91eca5a1fb411401n;

// The kinds of item. Those below `FLOAT` are integers.
const END = 0;
const FLOAT = 3;
const DOUBLE = 4;
const STRING = 5;

export function writeBloomFilter(out: Writer, { filter }: StoredBloomFilter): void {
  out.length(BLOOM_ID);
  out.length(STRING);
  out.string(filter.toBytes());
  out.length(END);
}

/** Reads a module's value. Unless it is a Bloom filter of ours, the result only says what it was. */
export function readModule(input: Reader): StoredBloomFilter | string {
  const id = BigInt.asUintN(64, BigInt(input.counter()));
  if (id !== BLOOM_ID) {
    skipItems(input);
    let name = '';
    for (let shift = 58n; shift >= 10n; shift -= 6n) name += ALPHABET[Number((id >> shift) & 63n)];
    return `data of the module type ${name}, version ${id & 1023n}`;
  }
  const [before, bytes, after] = [input.byte(), input.blob(), input.byte()];
  if (before !== STRING || after !== END) malformed();
  try {
    return new StoredBloomFilter(BloomFilter.fromBytes(bytes));
  } catch (error) {
    corrupt((error as Error).message);
  }
}

function skipItems(input: Reader): void {
  for (let kind; (kind = input.byte()) !== END;) {
    if (kind < FLOAT) input.counter();
    else if (kind === STRING) input.blob();
    else input.skip(kind === FLOAT ? 4 : kind === DOUBLE ? 8 : malformed());
  }
}

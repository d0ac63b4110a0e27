// Before Redis 7.0, small values were ziplists. A ziplist is its size and the offset of its last
// cell (32 bits each), its number of cells (16 bits), the cells, and 0xff. A cell is the size of the
// one before it, a tag that may hold a length or a small integer, and then any text or integer.

import { malformed } from '../errors.js';
import { Reader } from '../reader.js';
import { type Cell, readCells } from './listpack.js';

/** In place of a size of one byte, this says that one of four bytes follows. */
const LONG_SIZE = 0xfe;
const END = 0xff;

/** The width of the integer that follows each tag. */
const WIDTHS: Record<number, number | undefined> = { 0xfe: 1, 0xc0: 2, 0xf0: 3, 0xd0: 4, 0xe0: 8 };

/** Reads a ziplist from inside a string. */
export function readZiplist(input: Reader): Cell[] {
  return readCells(input, 4, (pack, sizeBefore) => {
    if (sizeBefore === LONG_SIZE) pack.skip(4);
    const tag = pack.byte();
    // The length of a text is written as in the file around it.
    if (tag <= 0x80) return pack.rawText(pack.length(tag));
    return tag > 0xf0 && tag < 0xfe ? tag - 0xf1 : pack.integer(WIDTHS[tag] ?? malformed());
  });
}

/**
 * Reads the fields and values of a zipmap, which held a small hash before Redis 2.6. It is a count,
 * the pairs, and 0xff. Each text follows its length, and a value may have spare bytes after it.
 */
export function readZipmap(input: Reader): string[] {
  const map = new Reader(input.blob());
  const readSize = (first: number): number => (first < LONG_SIZE ? first : Number(map.integer(4)));
  const count = map.byte();
  const pairs: string[] = [];
  for (let first; (first = map.byte()) !== END;) {
    const field = map.rawText(readSize(first));
    const [size, spare] = [readSize(map.byte()), map.byte()];
    pairs.push(field, map.rawText(size));
    map.skip(spare);
  }
  map.end();
  return count >= LONG_SIZE || pairs.length === 2 * count ? pairs : malformed();
}

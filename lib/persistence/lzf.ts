// LZF is a series of runs, each led by a control byte. Below 32, that is one less than the number
// of literal bytes that follow. Otherwise its top three bits are the length of a copy of earlier
// output, less 2 (7 means "add the next byte"), and the rest with one more byte is how far back the
// copy starts, less 1.

import { corrupt } from './errors.js';

const LONGEST_LITERAL = 32;
const LONGEST_COPY = 264;
const FURTHEST_COPY = 8192;

// Where each hash was last seen. The table costs more to clear than a short string does to
// compress, so places count on from one input to the next, and earlier inputs' come out negative.
let places: Float64Array | undefined;
let bytesSeen = 0;

/** Expands `packed`, once a dry run has shown that it does come to `length` bytes. */
export function decompress(packed: Uint8Array, length: number): Uint8Array {
  if (length < 0 || expand(packed) !== length) corrupt('a compressed string has the wrong length');
  const bytes = new Uint8Array(length);
  expand(packed, bytes);
  return bytes;
}

/** Returns the expanded length, or -1 if the runs make no sense. */
function expand(packed: Uint8Array, target?: Uint8Array): number {
  let at = 0;
  let size = 0;
  while (at < packed.length) {
    const control = packed[at++];
    let length = control + 1;
    let source = target;
    let from = at;
    if (control < LONGEST_LITERAL) {
      source = packed;
      at += length;
    } else {
      length = (control >> 5) + (control >= 0xe0 ? packed[at++] : 0) + 2;
      from = size - ((control & 0x1f) << 8) - packed[at++] - 1;
      if (from < 0) return -1;
    }
    for (let i = 0; target && i < length; i++) target[size + i] = source![from + i];
    size += length;
  }
  return at === packed.length ? size : -1;
}

/**
 * Compresses greedily, finding earlier text by a hash of three bytes. Returns `undefined` unless
 * that saves a few bytes. The hash, and the treatment of the last bytes, are those that give the
 * same output as Redis.
 */
export function compress(bytes: Uint8Array): Uint8Array | undefined {
  const { length } = bytes;
  // Writes past the end of a typed array are ignored, so overflow is checked once, at the end.
  const packed = new Uint8Array(length);
  const latest = (places ??= new Float64Array(1 << 16));
  const base = (bytesSeen += length) - length;
  let size = 0;
  let done = 0;
  const remember = (at: number): number => {
    const three = (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2];
    const hash = ((three >> 8) - three * 5) & 0xffff;
    const earlier = Math.max(latest[hash] - base, 0) | 0;
    latest[hash] = base + at;
    return earlier;
  };
  const putLiterals = (end: number): void => {
    for (let count = 0; done < end; count++) {
      if (count % LONGEST_LITERAL === 0) packed[size++] = Math.min(end - done, LONGEST_LITERAL) - 1;
      packed[size++] = bytes[done++];
    }
  };
  for (let at = 0; at < length - 2; at++) {
    const from = remember(at);
    const room = length - at - 2;
    const most = room > 16 ? Math.min(Math.max(room, 19), LONGEST_COPY) : Math.max(room, 3);
    let run = 0;
    while (from > 0 && run < most && bytes[from + run] === bytes[at + run]) run++;
    if (run < 3 || at - from > FURTHEST_COPY) continue;
    putLiterals(at);
    packed[size++] = (Math.min(run - 2, 7) << 5) | ((at - from - 1) >> 8);
    if (run >= 9) packed[size++] = run - 9;
    packed[size++] = at - from - 1;
    done += run;
    remember(done - 2);
    remember((at = done - 1));
  }
  const tail = length - done;
  const leastSaving = [8, 6][tail] ?? (tail % LONGEST_LITERAL === 1 ? 4 : 5);
  putLiterals(length);
  return size + leastSaving <= length ? packed.subarray(0, size) : undefined;
}

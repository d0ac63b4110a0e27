// Each step says what some bytes now are, so it does no harm to a copy that already shows it.

import { LONGEST_STRING } from '../../encoding/bytes.js';
import { corrupt } from '../../persistence/errors.js';
import {
  type JournalCodec,
  PIECE,
  type ShapesOf,
  type Step,
  type StepsFor,
} from '../../persistence/journal/codec.js';
import { bytes, count, text } from '../../persistence/journal/shapes.js';
import { type BufferChange, StringBuffer } from './string-buffer.js';

/** Text up to this long is copied in one piece. */
const LONG_TEXT = 16 * PIECE;

const steps = {
  size(buffer: StringBuffer, size: number): void {
    // A bit field that starts at the last bit allowed runs a few bytes further.
    if (size > LONGEST_STRING + 8) corrupt('a string is too long');
    buffer.resize(size);
  },
  put: (buffer: StringBuffer, offset: number, piece: Uint8Array) =>
    buffer.view().set(piece, offset),
  append: (buffer: StringBuffer, more: string) => buffer.write(buffer.size, more),
} satisfies StepsFor<StringBuffer, BufferChange>;

const shapes: ShapesOf<typeof steps> = { size: [count], put: [count, bytes], append: [text] };

export const stringJournal: JournalCodec<StringBuffer> = {
  create: () => new StringBuffer(),
  steps,
  shapes,
  copy,
  // A long string is text, or a read has turned it into a buffer.
  split(value) {
    if (typeof value === 'string') return value.length > LONG_TEXT ? copyText(value) : undefined;
    return value.size > LONG_TEXT ? copy(value) : undefined;
  },
};

function* copy(buffer: StringBuffer): Generator<Step> {
  const { size } = buffer;
  yield ['size', size];
  for (let at = 0; at < size; at += PIECE) {
    yield ['put', at, buffer.view().subarray(at, Math.min(at + PIECE, size))];
  }
}

/** The steps that make a buffer of `text`. */
function* copyText(text: string): Generator<Step> {
  for (let start = 0, end = PIECE; start < text.length; start = end, end += PIECE) {
    // A surrogate pair must stay together.
    if (text.codePointAt(end - 1)! > 0xffff) end++;
    yield ['append', text.slice(start, end)];
  }
}

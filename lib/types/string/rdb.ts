import { fromBytes } from '../../encoding/bytes.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import * as Type from '../../persistence/rdb/types.js';
import type { Reader } from '../../persistence/reader.js';
import { StringBuffer } from './string-buffer.js';

/** A string up to this long is always loaded as text, and one beyond the second never is. */
const SHORT_STRING = 64;
const LONGEST_TEXT = 1 << 24;

/** The longest text of a 32-bit integer. */
const LONGEST_INTEGER = 11;

export const stringRdb: RdbCodec<string | StringBuffer> = {
  reads: [Type.STRING],
  recordTypeOf: () => Type.STRING,
  write(out, value) {
    if (typeof value === 'string') out.string(value);
    else out.string(value.size > LONGEST_INTEGER ? value.view() : value.toString());
  },
  read: readString,
};

/** Binary data, which nearly always has a zero byte, is smaller and quicker to use as bytes. */
function readString(input: Reader): string | StringBuffer {
  if (input.peek() < SHORT_STRING) return input.text();
  const bytes = input.blob();
  const isText =
    bytes.length <= SHORT_STRING || (bytes.length <= LONGEST_TEXT && !bytes.includes(0));
  return isText ? fromBytes(bytes) : new StringBuffer(bytes.slice());
}

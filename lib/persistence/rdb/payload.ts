// What DUMP and FUNCTION DUMP return: records, the RDB version in 16 bits, and a checksum.

import { KeyloftError } from '../../core/error.js';
import { crc64 } from '../crc64.js';
import { Reader } from '../reader.js';
import { Writer } from '../writer.js';
import { DEFAULT_VERSION, NEWEST_VERSION, type RdbVersion, VALKEY_VERSION } from './versions.js';

const TRAILER_BYTES = 10;

/** A payload of what `write` writes. */
export function writePayload(
  write: (out: Writer) => void,
  version: RdbVersion = DEFAULT_VERSION,
): Uint8Array {
  const out = new Writer(true);
  write(out);
  out.integer(version, 2);
  return out.seal();
}

/** What `read` makes of the records in `payload`, if the reader `loads` its version. Errors are in Redis's words. */
export function readPayload<Result>(
  payload: Uint8Array,
  read: (input: Reader, version: number) => Result,
  loads = (version: number): boolean => version <= NEWEST_VERSION || version === VALKEY_VERSION,
): Result {
  const trailer = new Reader(payload.subarray(-TRAILER_BYTES));
  const version = payload.length < TRAILER_BYTES ? Infinity : Number(trailer.integer(2)) & 0xffff;
  if (!loads(version) || BigInt(trailer.integer(8)) !== crc64(payload.subarray(0, -8))) {
    throw new KeyloftError('ERR DUMP payload version or checksum are wrong');
  }
  try {
    return read(new Reader(payload.subarray(0, -TRAILER_BYTES)), version);
  } catch (error) {
    const isDamage = error instanceof KeyloftError && error.code === 'CORRUPT';
    throw isDamage ? new KeyloftError('ERR Bad data format') : error;
  }
}

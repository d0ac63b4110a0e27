import type { EncodingRules } from '../../engine/encodings.js';
import { malformed } from '../errors.js';
import type { Reader } from '../reader.js';
import type { Writer } from '../writer.js';
import type { RdbVersion } from './versions.js';

/** How a value is to be read. */
export interface Manner {
  readonly rules: EncodingRules;
  /** Whether it must come back just as it was written, rather than as Redis would load it. */
  readonly isExact: boolean;
}

/** How the values of one type are written in an RDB file or a payload, and read back. */
export interface RdbCodec<Value> {
  /** The record types that it reads. For a module's type, the IDs, with their versions. */
  readonly reads: readonly (number | bigint)[];
  /** The record type or module ID for `value`. Throws if this version has none that holds it. */
  recordTypeOf(value: Value, version: RdbVersion): number | bigint;
  /** Writes `value` as the `type` that `recordTypeOf` chose. */
  write(out: Writer, value: Value, type: number | bigint): void;
  /** Reads a record whose type is one of `reads`. */
  read(input: Reader, type: number | bigint, manner: Manner): Value;
}

/** Refuses a collection that had a member twice. */
export function whole<Collection extends { size: number }>(
  value: Collection,
  count: number,
): Collection {
  return value.size === count ? value : malformed();
}

import { defaultRules, type EncodingRules } from '../../engine/encodings.js';
import {
  isSpent,
  type Stored,
  type StructureNamed,
  type TypeName,
  typeOf,
} from '../../engine/stored.js';
import { malformed, unsupported } from '../errors.js';
import type { Reader } from '../reader.js';
import type { Writer } from '../writer.js';
import type { Manner, RdbCodec } from './codec.js';
import { describeModule, END_OF_ITEMS, endItems, readModuleId, skipItems } from './module.js';
import { byteOf, MODULE, readType, refuseType } from './types.js';
import { DEFAULT_VERSION, type RdbVersion } from './versions.js';

/** A codec for every type. */
export type RdbCodecs = {
  readonly [Name in TypeName]: RdbCodec<
    StructureNamed<Name> | (Name extends 'string' ? string : never)
  >;
};

/** Writes and reads a value of any type, through that type's codec. */
export class RdbValues {
  readonly #codecs: Readonly<Record<TypeName, RdbCodec<Stored>>>;
  #readers: Map<number | bigint, RdbCodec<Stored>> | undefined;

  constructor(codecs: RdbCodecs) {
    this.#codecs = codecs;
  }

  /** Writes the record type of `value`, then `key` if it is given, then `value`. */
  write(out: Writer, value: Stored, version: RdbVersion = DEFAULT_VERSION, key?: string): void {
    const codec = this.#codecs[typeOf(value)];
    const type = codec.recordTypeOf(value, version);
    out.byte(typeof type === 'number' ? byteOf(type) : MODULE);
    if (key !== undefined) out.string(key);
    if (typeof type === 'number') return codec.write(out, value, type);
    out.length(type);
    codec.write(out, value, type);
    out.length(END_OF_ITEMS);
  }

  /** Reads a record type and a value as Redis loads it, which can reorder a hash or lose a zero's sign. */
  load(input: Reader, rules: EncodingRules, version: number): Stored {
    return this.#readAlone(input, version, { rules, isExact: false });
  }

  /** Reads a record type and a value that must come back just as it was written. */
  read(input: Reader): Stored {
    return this.#readAlone(input, DEFAULT_VERSION, { rules: defaultRules, isExact: true });
  }

  /** Whether a record of this type is a key and a value that `readBody` takes. */
  knows(type: number): boolean {
    return type === MODULE || this.#readerOf(type) !== undefined;
  }

  /** Reads a value of this record type. One of an unknown module is described to `passOver`. */
  readBody(
    input: Reader,
    type: number,
    manner: Manner,
    passOver: (what: string) => void = unsupported,
  ): Stored | undefined {
    if (type !== MODULE)
      return (this.#readerOf(type) ?? refuseType(type)).read(input, type, manner);
    const id = readModuleId(input);
    const value = this.#readerOf(id)?.read(input, id, manner);
    if (value !== undefined) endItems(input);
    else {
      skipItems(input);
      passOver(describeModule(id));
    }
    return value;
  }

  #readAlone(input: Reader, version: number, manner: Manner): Stored {
    const value = this.readBody(input, readType(input, version), manner)!;
    return isSpent(value) ? malformed() : value;
  }

  #readerOf(type: number | bigint): RdbCodec<Stored> | undefined {
    this.#readers ??= new Map(
      Object.values(this.#codecs).flatMap((codec) => codec.reads.map((read) => [read, codec])),
    );
    return this.#readers.get(type);
  }
}

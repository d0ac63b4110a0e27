import { isUint8Array } from 'node:util/types';
import { parse, stringify } from 'devalue';
import { check, type Rule } from '../../core/options.js';

/** How values are stored in Redis. Every process with one `name` must use the same. */
export interface Codec {
  /** Gives well-formed text or bytes, or throws if the value can't be stored. */
  encode(value: unknown): string | Uint8Array;
  /** Is given what `encode` gave. If it throws, the entry counts as a miss. */
  decode(encoded: string | Uint8Array): unknown;
}

// devalue gives a Buffer back as a Uint8Array, whose `toString` does something else.
const reducers = { Buffer: (value: unknown) => Buffer.isBuffer(value) && [toBase64(value)] };
const revivers = { Buffer: ([text]: [string]) => Buffer.from(text, 'base64') };

/** Round-trips plain data and the built-in types. It refuses functions and classes' instances. */
export const defaultCodec: Codec = {
  encode(value) {
    try {
      return stringify(value, reducers);
    } catch (cause) {
      const { message, path = '' } = cause as Error & { path?: string };
      throw new TypeError(`The tier can't store value${path}: ${message}. Give it a codec`, {
        cause,
      });
    }
  },
  decode: (text) => parse(text as string, revivers),
};

/** The first character of a stored value says what follows it. */
const ABSENT = '-';
const TEXT = 't';
const BYTES = 'b';

/** A lone surrogate would not survive UTF-8. */
const encoding: Rule = [
  'a well-formed string or a Uint8Array',
  (value) => (typeof value === 'string' ? value.isWellFormed() : isUint8Array(value)),
];

/** What Redis holds for a value, or for "does not exist". */
export function pack(codec: Codec, value: unknown): string {
  if (value === undefined) return ABSENT;
  const encoded = codec.encode(value);
  check("encode's result", encoded, encoding);
  return typeof encoded === 'string' ? TEXT + encoded : BYTES + toBase64(encoded);
}

/** The inverse of `pack`. It throws for anything that `pack` did not make. */
export function unpack(codec: Codec, packed: string): unknown {
  if (packed === ABSENT) return undefined;
  const [kind] = packed;
  if (kind !== TEXT && kind !== BYTES) throw new TypeError('A tier did not write it');
  const body = packed.slice(1);
  const value = codec.decode(kind === TEXT ? body : Buffer.from(body, 'base64'));
  if (value === undefined) throw new TypeError('decode gave undefined');
  return value;
}

function toBase64({ buffer, byteOffset, length }: Uint8Array): string {
  return Buffer.from(buffer, byteOffset, length).toString('base64');
}

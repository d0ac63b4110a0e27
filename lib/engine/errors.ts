import { KeyloftError } from '../core/error.js';

// The texts that several families share. A text that one family alone uses stays in its file.

export const WRONG_TYPE = 'WRONGTYPE Operation against a key holding the wrong kind of value';
export const SYNTAX = 'ERR syntax error';
export const NO_SUCH_KEY = 'ERR no such key';
export const NOT_INTEGER = 'ERR value is not an integer or out of range';
export const NOT_POSITIVE = 'ERR value is out of range, must be positive';
export const NOT_FLOAT = 'ERR value is not a valid float';
export const OVERFLOW = 'ERR increment or decrement would overflow';
export const NOT_FINITE = 'ERR increment would produce NaN or Infinity';
export const TOO_LONG = 'ERR string exceeds maximum allowed size (proto-max-bulk-len)';

/** Throws a `KeyloftError`. It fits in an expression: `parse(text) ?? fail(NOT_INTEGER)`. */
export function fail(message: string): never {
  throw new KeyloftError(message);
}

/** Redis's text for a call to `command` with too few or too many arguments. */
export function wrongArity(command: string): string {
  return `ERR wrong number of arguments for '${command}' command`;
}

/** Redis's text for a time to live or deadline that `command` cannot take. */
export function invalidExpiry(command: string): string {
  return `ERR invalid expire time in '${command}' command`;
}

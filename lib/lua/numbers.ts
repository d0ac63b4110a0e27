import { parseLaxDouble } from '../encoding/float.js';
import { formatGeneral } from '../encoding/printf.js';

const PLAIN_DECIMAL = /^-?\d+(?:\.\d+)?$/;
const PADDED_WORD = /^[ \t-\r]*([!-~]+)[ \t-\r]*(?:$|\0)/; // oxlint-disable-line no-control-regex

/** A number as `tostring` and `..` write it: C's `%.14g`. */
export function numberToString(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e-4 && magnitude < 1e14) {
    const shortest = String(value);
    if (shortest.length <= 14) return shortest;
  }
  return formatGeneral(value, 14);
}

/** The number that `text` spells for C's `strtod`, with any space around it. */
export function parseNumber(text: string): number | undefined {
  if (PLAIN_DECIMAL.test(text)) return Number(text);
  const numeral = PADDED_WORD.exec(text)?.[1];
  if (numeral === undefined) return undefined;
  return /^[+-]?nan$/i.test(numeral) ? NaN : parseLaxDouble(numeral);
}

/** C's cast to a 64-bit integer, which on Arm saturates and takes NaN to 0. */
export function castToInt64(value: number): bigint {
  if (value >= 2 ** 63) return 2n ** 63n - 1n;
  return BigInt(Math.max(Math.trunc(value), -(2 ** 63)) || 0);
}

/** The same for an unsigned integer, except that a negative number wraps around. */
export function castToUint64(value: number): bigint {
  if (value >= 2 ** 64) return 2n ** 64n - 1n;
  return value > 0 ? BigInt(Math.trunc(value)) : BigInt.asUintN(64, castToInt64(value));
}

/** Lua's `%`, whose result has the sign of `b`. */
export function modulo(a: number, b: number): number {
  // Dividing integers is much quicker, and gives the same for positive ones.
  if ((a | 0) === a && (b | 0) === b && a > 0 && b > 0) return (a | 0) % (b | 0);
  return a - Math.floor(a / b) * b;
}

/** C's `pow`, which unlike JS's takes 1 to any power, and -1 to an infinite one, to be 1. */
export function power(base: number, exponent: number): number {
  return base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;
}

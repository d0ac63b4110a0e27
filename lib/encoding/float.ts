import { upToNul } from './bytes.js';
import { DECIMAL, parseRatio, roundToFloat } from './exact.js';
import { grisu } from './grisu.js';

const INFINITY = /^[+-]?inf(?:inity)?$/i;
const HEXADECIMAL = /^[+-]?0x/i;

/** Redis prints a whole double in full up to this size. */
const LARGEST_PLAIN_INTEGER = 2 ** 62;

/** Those that a double holds exactly. */
const POWERS_OF_TEN = /* @__PURE__ */ Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));

/**
 * Reads a score or a like argument as Redis does: decimal, hexadecimal or `inf`, with no space.
 * Returns `undefined` for anything else, and for a number too large or too small for a double.
 */
export function parseDouble(text: string): number | undefined {
  const value = readNumeral(text);
  if (value === undefined) return parseInfinity(text);
  const underflowed = value === 0 && text !== '0' && parseRatio(text)![0] !== 0n;
  return underflowed || !Number.isFinite(value) ? undefined : value;
}

/**
 * Reads a double laxly: the text ends at its first NUL, the empty string is 0, and a number out of
 * range becomes 0 or an infinity.
 */
export function parseLaxDouble(text: string): number | undefined {
  const numeral = upToNul(text);
  return numeral === '' ? 0 : (readNumeral(numeral) ?? parseInfinity(numeral));
}

/** `parseLaxDouble` without hexadecimal, as Redis reads a bound of a range or a weight of SORT. */
export function parseLaxDecimal(text: string): number | undefined {
  return HEXADECIMAL.test(text) ? undefined : parseLaxDouble(text);
}

/** The infinity that `text` spells, if any. */
export function parseInfinity(text: string): number | undefined {
  if (!INFINITY.test(text)) return undefined;
  return text[0] === '-' ? -Infinity : Infinity;
}

function readNumeral(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text);
  const exact = parseRatio(text);
  if (!exact) return undefined;
  const [significand, exponent] = roundToFloat(exact, 53, -1074);
  return significand === 0n ? 0 : Number(significand) * 2 ** exponent;
}

/** Prints a double as Redis prints a score. */
export function formatDouble(value: number): string {
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  if (Number.isSafeInteger(value)) return String(value);
  if (Number.isNaN(value)) return 'nan';
  if (value < 0) return `-${formatDouble(-value)}`;
  if (value === Infinity) return 'inf';
  if (Number.isInteger(value) && value <= LARGEST_PLAIN_INTEGER) return String(BigInt(value));
  const text = String(value);
  const point = text.indexOf('.');
  const places = text.length - 1 - point;
  const isPlain = point > 0 && value >= 1e-6 && value < 1e21;
  if (!isPlain || !isClearChoice(value, places)) return layOut(...grisu(value));
  if (places < 7 || (value >= 1e-3 && value < 1e4)) return text;
  return layOut(text.replace('.', '').replace(/^0+/, ''), -places);
}

/**
 * Whether Redis is sure to print `value` with the `places` decimals that JS does. Its algorithm is
 * inexact only in the last bits of 64, so it agrees unless those decimals lie at the very edge of
 * what reads back as `value`, or are nearly tied with the next ones.
 */
function isClearChoice(value: number, places: number): boolean {
  if (places >= POWERS_OF_TEN.length) return false;
  const power = POWERS_OF_TEN[places];
  const scaled = value * power;
  const offset = scaled - Math.round(scaled) + errorOfProduct(value, power);
  const excess = offset - Math.round(offset);
  return value - (1.02 * excess) / power === value && Math.abs(excess) + scaled * 1e-18 < 0.5;
}

/** What rounding takes from `a * b`. Halves of 26 bits have exact products. */
function errorOfProduct(a: number, b: number): number {
  const highA = upperHalf(a);
  const highB = upperHalf(b);
  const lowA = a - highA;
  const lowB = b - highB;
  return highA * highB - a * b + highA * lowB + lowA * highB + lowA * lowB;
}

function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/** Chooses between plain and scientific notation for `digits`, the last worth 10^`lastPlace`. */
function layOut(digits: string, lastPlace: number): string {
  const places = -lastPlace;
  const exponent = digits.length - 1 + lastPlace;
  if (places <= 0 && places > -8) return digits + '0'.repeat(-places);
  if (places > 0 && (places < 7 || Math.abs(exponent) < 4)) {
    const padded = digits.padStart(places + 1, '0');
    return `${padded.slice(0, -places)}.${padded.slice(-places)}`;
  }
  const fraction = digits.length > 1 ? `.${digits.slice(1)}` : '';
  return `${digits[0]}${fraction}e${exponent < 0 ? '' : '+'}${exponent}`;
}

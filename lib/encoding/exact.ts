// Exact arithmetic for the conversions between text and binary floating point that JS lacks.

/** A rational number. The denominator is positive. */
export type Ratio = readonly [numerator: bigint, denominator: bigint];

/** The decimal numbers that C's `strtod` reads. */
export const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;

/** Exponents are clamped to this, which is far outside the range of any float. */
const WILDEST_EXPONENT = 50_000;

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The exact value of a decimal or hexadecimal numeral, or `undefined` if `text` is neither. */
export function parseRatio(text: string): Ratio | undefined {
  const hexadecimal = HEXADECIMAL.exec(text);
  const match = hexadecimal ?? DECIMAL.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = '', written = '0'] = match;
  const digits = BigInt((hexadecimal ? '0x' : '') + whole + fraction);
  const exponent = Number(written) - fraction.length * (hexadecimal ? 4 : 1);
  const clamped = Math.max(-WILDEST_EXPONENT, Math.min(exponent, WILDEST_EXPONENT));
  return scale([sign === '-' ? -digits : digits, 1n], hexadecimal ? 2n : 10n, clamped);
}

/** Splits the magnitude of a finite double into an integer and a power of two. */
export function decompose(value: number): [significand: bigint, exponent: number] {
  scratch.setFloat64(0, Math.abs(value));
  const bits = scratch.getBigUint64(0);
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  return biased === 0 ? [fraction, -1074] : [fraction | (1n << 52n), biased - 1075];
}

/** Multiplies by `base` to the power of `exponent`. */
export function scale([numerator, denominator]: Ratio, base: bigint, exponent: number): Ratio {
  const power = BigInt(Math.abs(exponent));
  const factor = base === 2n ? 1n << power : base ** power;
  return exponent < 0 ? [numerator, denominator * factor] : [numerator * factor, denominator];
}

/** The nearest integer, and the even one on a tie. */
export function round([numerator, denominator]: Ratio): bigint {
  if (numerator < 0n) return -round([-numerator, denominator]);
  const quotient = numerator / denominator;
  const excess = 2n * (numerator % denominator) - denominator;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The integer part of the base-2 logarithm of a non-zero ratio's magnitude. */
export function log2([numerator, denominator]: Ratio): number {
  const magnitude = numerator < 0n ? -numerator : numerator;
  const estimate = bitLength(magnitude) - bitLength(denominator);
  const [top, bottom] = scale([magnitude, denominator], 2n, -estimate);
  return top < bottom ? estimate - 1 : estimate;
}

function bitLength(positive: bigint): number {
  const digits = positive.toString(16);
  return 4 * digits.length + 28 - Math.clz32(parseInt(digits[0], 16));
}

/** The nearest binary float of `precision` bits whose last bit is worth at least 2^`lowest`. */
export function roundToFloat(
  value: Ratio,
  precision: number,
  lowest: number,
): [significand: bigint, exponent: number] {
  const exponent = Math.max(log2(value) - precision + 1, lowest);
  return [round(scale(value, 2n, -exponent)), exponent];
}

/** `value` with exactly `places` decimals. */
export function toDecimals(value: Ratio, places: number): string {
  const scaled = round(scale(value, 10n, places));
  const digits = String(scaled < 0n ? -scaled : scaled).padStart(places + 1, '0');
  const point = digits.length - places;
  const fraction = places > 0 ? `.${digits.slice(point)}` : '';
  return (scaled < 0n ? '-' : '') + digits.slice(0, point) + fraction;
}

/** Drops the zeros that end a numeral's fraction, and the point if nothing is left after it. */
export function trimFraction(numeral: string): string {
  if (!numeral.includes('.')) return numeral;
  let end = numeral.length;
  while (numeral[end - 1] === '0') end--;
  return numeral.slice(0, numeral[end - 1] === '.' ? end - 1 : end);
}

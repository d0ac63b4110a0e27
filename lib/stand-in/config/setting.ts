import { parseMemorySize } from '../../core/settings.js';
import { upToNul } from '../../encoding/bytes.js';
import { INT64_MAX, parseInt64, type Int64 } from '../../encoding/int64.js';

/** The largest value of C's `int`, which bounds many settings. */
export const INT_MAX = 0x7fff_ffff;

/** The most bytes that a few settings take. */
export const UINT64_MAX = 0xffff_ffff_ffff_ffffn;

/** Fails with Redis's reason why a value will not do. */
export type Refuse = (reason: string) => never;

/** A setting's first value, and how to read a new one. */
export interface Setting {
  readonly initial: string;
  /** Returns the value as CONFIG GET will show it, or calls `refuse`. */
  readonly parse: (value: string, refuse: Refuse, current: string) => string;
}

/** Any text, as far as a NUL. */
export function text(initial: string): Setting {
  return { initial, parse: upToNul };
}

/** One of some names, which `choices` separates by commas. */
export function choice(
  initial: string,
  choices: string,
  reason = `argument(s) must be one of the following: ${choices}`,
): Setting {
  return {
    initial,
    parse: (value, refuse) =>
      choices.split(', ').find((name) => name === value.toLowerCase()) ?? refuse(reason),
  };
}

/** `yes` or `no`. */
export function yesOrNo(initial: string): Setting {
  return choice(initial, 'yes, no', "argument must be 'yes' or 'no'");
}

/** An integer from `min` to `max`. */
export function integer(initial: number, min: Int64 = 0, max: Int64 = INT_MAX): Setting {
  return {
    initial: String(initial),
    parse(value, refuse) {
      const number = parseInt64(value) ?? refuse("argument couldn't be parsed into an integer");
      return within(number, min, max, refuse);
    },
  };
}

/** A number of bytes from `min` to `max`, perhaps with a unit. */
export function memory(initial: number, min = 0, max: Int64 = INT64_MAX): Setting {
  return {
    initial: String(initial),
    parse: (value, refuse) =>
      within(parseBytes(value) ?? refuse('argument must be a memory value'), min, max, refuse),
  };
}

/** The exact number of bytes in such as `64mb`. Like C, it reads too many digits as the most. */
export function parseBytes(value: string): bigint | undefined {
  const [, digits, unit] = /^(\d{0,127})([kmg]?b?)$/i.exec(upToNul(value)) ?? [];
  if (digits === undefined) return undefined;
  const amount = BigInt(digits) < UINT64_MAX ? BigInt(digits) : UINT64_MAX;
  return BigInt.asUintN(64, amount * BigInt(parseMemorySize(`1${unit}`)));
}

function within(number: Int64, min: Int64, max: Int64, refuse: Refuse): string {
  if (number < min || number > max) refuse(`argument must be between ${min} and ${max} inclusive`);
  return String(number);
}

import { isAscii, upToNul } from '../encoding/bytes.js';
import { parseDouble } from '../encoding/float.js';
import { parseInt64, type Int64 } from '../encoding/int64.js';
import { fail, NOT_FLOAT, NOT_INTEGER, NOT_POSITIVE, SYNTAX } from '../engine/errors.js';

const INT64_LIMIT = 2 ** 63;
const FIRST_LETTER = 0x41;

/** The conditions on a new deadline, for keys and for fields. */
export const CONDITIONS = ['NX', 'XX', 'GT', 'LT'];

/** A word in upper case, to compare with a flag. Like Redis, it folds ASCII and ends at a NUL. */
export function keyword(text: string): string {
  const word = upToNul(text);
  return isAscii(word) ? word.toUpperCase() : word;
}

/** An exact 64-bit integer. */
export function int64(text: string, message = NOT_INTEGER): Int64 {
  return parseInt64(text) ?? fail(message);
}

/** A 64-bit index, offset or count. It is rounded beyond 2^53. */
export function integer(text: string, message = NOT_INTEGER): number {
  return Number(int64(text, message));
}

/** The two ends of a range of bytes, kept in reverse order even if they round to one number. */
export function indexPair(start: string, end: string): [start: number, end: number] {
  const first = integer(start);
  const last = integer(end);
  return [first === last && first < 0 && int64(start) > int64(end) ? first / 2 : first, last];
}

/** An {@link integer} from `min` to `max`. A `message` replaces both of Redis's usual ones. */
export function integerIn(text: string, min: Int64, max: Int64, message?: string): number {
  const value = int64(text, message);
  if (value < min || value > max) {
    fail(message ?? `ERR value is out of range, value must between ${min} and ${max}`);
  }
  return Number(value);
}

/** An {@link integer} that fits C's `int`, as a database's index must. */
export function int32(text: string, message?: string): number {
  return integerIn(text, -(2 ** 31), 2 ** 31 - 1, message);
}

/** An {@link integer} that is 0 or more. */
export function nonNegative(text: string, message = NOT_POSITIVE): number {
  return integerIn(text, 0, Infinity, message);
}

/** A double, which may be infinite. */
export function float(text: string, message = NOT_FLOAT): number {
  return parseDouble(text) ?? fail(message);
}

/** A double, or NaN for the typed method to refuse when its turn comes among the errors. */
export function floatOrNaN(text: string): number {
  return Number(parseInt64(text) ?? parseDouble(text));
}

/** A timeout given in seconds with a fraction, as milliseconds. `now` is the clock's time. */
export function timeoutInSeconds(text: string, now: number): number {
  const seconds = float(text, 'ERR timeout is not a float or out of range');
  return checkTimeout(Math.ceil(seconds * 1000), now);
}

/** A timeout given in whole milliseconds. `now` is the clock's time. */
export function timeoutInMilliseconds(text: string, now: number): number {
  return checkTimeout(integer(text, 'ERR timeout is not an integer or out of range'), now);
}

function checkTimeout(timeout: number, now: number): number {
  if (timeout < 0) fail('ERR timeout is negative');
  if (timeout + now >= INT64_LIMIT) fail('ERR timeout is out of range');
  return timeout;
}

/** Reads a command's options from left to right. Running out of them is a syntax error. */
export class Arguments {
  readonly #args: readonly string[];
  #at: number;

  /** Starts at `args[start]`. */
  constructor(args: readonly string[], start = 0) {
    this.#args = args;
    this.#at = start;
  }

  /** How many arguments are left. */
  get remaining(): number {
    return this.#args.length - this.#at;
  }

  /** The next argument, which must exist, and stays to be taken. */
  peek(): string {
    return this.#args[this.#at];
  }

  /** Takes the next argument. */
  next(): string {
    return this.remaining > 0 ? this.#args[this.#at++] : fail(SYNTAX);
  }

  /** Takes the next argument, as a {@link keyword}. */
  keyword(): string {
    return keyword(this.next());
  }

  /** Takes the next argument if it is `flag`, in any case, and `values` more arguments follow it. */
  accept(flag: string, values = 0): boolean {
    const found = this.remaining > values && keyword(this.#args[this.#at]) === flag;
    if (found) this.#at++;
    return found;
  }

  /** Takes the next `count` arguments, or else all that are left. */
  take(count = this.remaining): string[] {
    if (count > this.remaining) fail(SYNTAX);
    return this.#args.slice(this.#at, (this.#at += count));
  }

  /**
   * Reads arguments with `read`. Redis often looks at a command's keys first, so if the arguments
   * are bad, `earlier` is run for the error that it may throw instead.
   */
  parse<Parsed>(read: (args: this) => Parsed, earlier: () => unknown): Parsed {
    try {
      return read(this);
    } catch (error) {
      earlier();
      throw error;
    }
  }

  /** Fails unless every argument has been taken. */
  end(): void {
    if (this.remaining > 0) fail(SYNTAX);
  }
}

/** Which of `flags`, given in upper case, `text` is. */
export function oneOf<Flag extends string>(
  text: string,
  flags: readonly Flag[],
  message = SYNTAX,
): Flag {
  const word = keyword(text) as Flag;
  return flags.includes(word) ? word : fail(message);
}

/** Fails as Redis does when a subcommand gets more arguments than it has a use for. */
export function tooManyFor(container: string, caller: { commandAsTyped: string }): never {
  fail(
    `ERR unknown subcommand or wrong number of arguments for '${caller.commandAsTyped}'. Try ${container} HELP.`,
  );
}

/** The names and values that alternate in `args` from `start` on, as pairs. */
export function fieldPairs(args: string[], start: number): [string, string][] {
  const entries: [string, string][] = [];
  for (let i = start; i < args.length; i += 2) entries.push([args[i], args[i + 1]]);
  return entries;
}

/** The flags that follow the key, as options if there are any, and where the other arguments start. */
export function leadingFlags<Options>(
  args: string[],
  flags: string[],
): [Options | undefined, number] {
  let options: Record<string, true> | undefined;
  let at = 1;
  for (let flag; at < args.length && (flag = flagIn(flags, args[at])); at++) {
    (options ??= {})[flag.toLowerCase()] = true;
  }
  return [options as Options | undefined, at];
}

/** Which of `flags` an argument is. It is usually a number, which its first character shows. */
export function flagIn(flags: string[], text: string): string | undefined {
  if (text.charCodeAt(0) < FIRST_LETTER) return undefined;
  const word = keyword(text);
  return flags.includes(word) ? word : undefined;
}

/** What follows the last `name` among `args`, for a look at them that is not their parsing. */
export function optionOf(args: readonly string[], name: string): string | undefined {
  return args.findLast((_, at) => at > 0 && keyword(args[at - 1]) === name);
}

import { upToNul } from '../encoding/bytes.js';
import { parseInt64 } from '../encoding/int64.js';
import { fail, SYNTAX } from '../engine/errors.js';
import { Arguments, integer } from './arguments.js';

/** Every option of any scan. A command gets only those that it takes. */
interface AnyScanOptions {
  match?: string;
  count?: number;
  noValues?: boolean;
  noScores?: boolean;
  type?: string;
}

/** The option that only one scan has. It is `none` for HSCAN on a server from before NOVALUES. */
type Extra = 'NOVALUES' | 'NOSCORES' | 'TYPE' | 'none';

/**
 * A cursor. What is not a strict integer is left to C's `strtoull`, which wraps a negative number.
 * Any cursor beyond 2^53 is past the end of every collection, so rounding it does no harm.
 */
export function scanCursor(argument: string): number {
  const text = upToNul(argument);
  const strict = parseInt64(text);
  const [, sign, digits] = /^[ \t-\r]*([+-]?)0*(\d{1,20})$/.exec(text) ?? [];
  const invalid = strict === undefined ? !digits || BigInt(digits) >= 2n ** 64n : strict < 0;
  return invalid ? fail('ERR invalid cursor') : Number(BigInt.asUintN(64, BigInt(sign + digits)));
}

/** Reads MATCH and COUNT, and the `extra` option that the command has, if any. */
export function scanOptions(args: Arguments, extra?: Extra): AnyScanOptions {
  const options: AnyScanOptions = {};
  while (args.remaining > 0) {
    if (args.accept('COUNT', 1)) {
      options.count = integer(args.next());
      if (options.count < 1) fail(SYNTAX);
    } else if (args.accept('MATCH', 1)) {
      options.match = args.next();
    } else if (extra === 'TYPE' && args.accept('TYPE', 1)) {
      options.type = args.next();
    } else if (extra === 'NOSCORES' && args.accept('NOSCORES')) {
      options.noScores = true;
    } else if (args.accept('NOVALUES')) {
      if (extra !== 'NOVALUES')
        fail(extra === 'none' ? SYNTAX : 'ERR NOVALUES option can only be used in HSCAN');
      options.noValues = true;
    } else {
      fail(SYNTAX);
    }
  }
  return options;
}

/**
 * HSCAN, SSCAN or ZSCAN. Redis looks at the key before the options, so when they are bad, it is
 * scanned without them: that may throw WRONGTYPE, and a missing key excuses them.
 */
export function scanKey(
  args: string[],
  scan: (cursor: number, options: AnyScanOptions) => [cursor: number, items: string[]],
  extra?: Extra,
): [cursor: string, items: string[]] {
  const start = scanCursor(args[1]);
  let options: AnyScanOptions;
  try {
    options = scanOptions(new Arguments(args, 2), extra);
  } catch (error) {
    if (scan(0, {})[1].length > 0) throw error;
    return ['0', []];
  }
  const [cursor, items] = scan(start, options);
  return [String(cursor), items];
}

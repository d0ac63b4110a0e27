// The counts that several families of commands read alike.

import { INT64_MAX } from '../encoding/int64.js';
import { fail } from '../engine/errors.js';
import { Arguments, integerIn } from './arguments.js';

/** A count whose sign has a meaning, and which must therefore be possible to negate. */
export function signedCount(text: string): number {
  return integerIn(text, -INT64_MAX, INT64_MAX);
}

/** How many keys follow. */
export function keyCount(text: string): number {
  return integerIn(text, 1, Infinity, 'ERR numkeys should be greater than 0');
}

/** The `count [flag]` that follows the key of HRANDFIELD or ZRANDMEMBER. */
export function sampleArguments(args: string[], flag: string): [count: number, flagged: boolean] {
  const count = signedCount(args[1]);
  const rest = new Arguments(args, 2);
  const flagged = rest.accept(flag);
  rest.end();
  // With the flag the reply has twice as many elements, which Redis must still be able to count.
  if (flagged && BigInt(args[1].replace('-', '')) > INT64_MAX / 2n)
    fail('ERR value is out of range');
  return [count, flagged];
}

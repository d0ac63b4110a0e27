import assert from 'node:assert/strict';
import { KeyloftError } from 'keyloft';
import type { Dice } from '../support/dice.js';
import { type Part, scaled } from '../support/part.js';

/** Enough for each outcome to come up by any seed. */
const FEWEST_CASES = 300;

/** The engine's words for a mistake in our code, which no error of ours should pass on. */
const ENGINE_ERROR =
  /Cannot (read|convert|mix|destructure)|(?<!given type) is not (a function|iterable|defined)|(?<!engine \(Maximum )call stack|Invalid (typed )?(array|string) length|outside the bounds|allocation failed|(Type|Range|Syntax)Error/;

export type Verdict = 'accepted' | 'refused';

/** A part that makes `count` inputs, and has `judge` try each. Both verdicts must come up. */
export function fuzzer<Input>(
  count: number,
  make: (dice: Dice) => Input | Promise<Input>,
  judge: (input: Input, dice: Dice) => Verdict | Promise<Verdict>,
): Part {
  const check = async (dice: Dice) => {
    const input = await make(dice);
    try {
      return await judge(input, dice);
    } catch (error) {
      throw Object.assign(error as Error, { input });
    }
  };
  return {
    megabytes: 1024,
    seconds: 60,
    outcomes: ['accepted', 'refused'],
    *cases(scale) {
      for (let left = scaled(count, scale, FEWEST_CASES); left > 0; left--) yield ['fuzz', check];
    },
  };
}

export function assertOurWords(message: string): void {
  assert(!ENGINE_ERROR.test(message), `The engine's error came through: ${message}`);
}

/** Throws `error` again, unless it is a deliberate refusal with one of `codes`. */
export function refusal(error: unknown, ...codes: string[]): 'refused' {
  if (!(error instanceof KeyloftError && codes.includes(error.code))) throw error;
  assertOurWords(error.message);
  return 'refused';
}

/** For `onError`, which must have nothing to hear. */
export function rethrow(error: unknown): never {
  throw error;
}

/** `make`'s result, which is made when it is first asked for. */
export function lazily<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

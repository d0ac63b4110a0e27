// What a command costs a script. Every command pays for its arguments and its reply. One that may
// walk far more than it returns also pays beforehand for the most that it could walk, so that
// neither a loop of them nor one huge call can run for long.

import { optionOf } from './arguments.js';

/** What a call costs beyond its arguments and its reply. */
export interface Cost {
  /** The steps that it may take, given the bytes under each key that it names. */
  readonly estimate?: (sizes: number[], args: readonly string[], keysInDatabase: number) => number;
  /** Whether its keys must be weighed before and after, to see how they grew. */
  readonly amplifies?: boolean;
  /** The steps for each thing that an integer reply counts, where the count shows the work done. */
  readonly stepsPerCount?: number;
}

/** How many bytes of stored data one step reads through. */
export const SKIMMED = 256;

/** How many one step sorts, copies or looks up elsewhere. */
export const REWORKED = 16;

/** Its work is in proportion to its arguments and its reply. */
export const LINEAR: Cost = {};

/** It can store far more than its arguments hold. */
export const AMPLIFIES: Cost = { amplifies: true };

/** It reads through its keys. */
export const SKIMS: Cost = { estimate: (sizes) => sum(sizes) / SKIMMED };

/** It sorts or copies its keys. */
export const REWORKS: Cost = { estimate: (sizes) => sum(sizes) / REWORKED };

/** Each member of the smallest key is looked up in the others. */
export const INTERSECTS: Cost = {
  estimate: (sizes) => (sizes.reduce((a, b) => Math.min(a, b), Infinity) * sizes.length) / REWORKED,
};

/** Each member of the first key is looked up in the others. */
export const SUBTRACTS: Cost = { estimate: (sizes) => (sizes[0] * sizes.length) / REWORKED };

/** It takes one step of a scan of its key. */
export const SCANS: Cost = { estimate: ([size], args) => scanning(size / REWORKED, args) };

/** It reports on the whole server. */
export const SURVEYS: Cost = { estimate: () => 2000 };

/** `cost`, for a command that also stores its result under the first key that it names. */
export function storing({ estimate }: Cost): Cost {
  return {
    amplifies: true,
    estimate: estimate && ((sizes, ...rest) => estimate(sizes.slice(1), ...rest)),
  };
}

/** The steps for a scan with the COUNT and MATCH among `args`, of no more than `most` items. */
export function scanning(most: number, args: readonly string[]): number {
  const count = Math.max(Number(optionOf(args, 'COUNT')) || 0, 10);
  return matching(Math.min(count, most), optionOf(args, 'MATCH'));
}

/** The steps for matching `count` names with `pattern`. */
export function matching(count: number, pattern = ''): number {
  return count * (1 + (pattern.length >> 4));
}

/** The total of `sizes`. */
export function sum(sizes: number[]): number {
  return sizes.reduce((total, size) => total + size, 0);
}

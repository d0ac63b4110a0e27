// A sequence can use several connections. It starts on number 0.

import type { Arbitrary } from 'fast-check';
import type { Argv } from '../support/resp.js';
import { exactly, sequence } from './arbitraries.js';
import type { Step } from './family.js';

export const CONNECTIONS = 7;

/** In place of a command: what follows goes over connection `number`. */
export const on = (number: number): Argv => ['@', number];

/** `steps` as one turn of connection `number`, after which the first connection goes on. */
export const from = (number: number, ...steps: Arbitrary<Step>[]): Arbitrary<Step> =>
  sequence(...steps).map((commands) => [on(number), ...commands, on(0)]);

/** In place of an argument: the client id that each server has given connection `number`. */
export const idOf = (number: number): string => `@id${number}`;

/** The connections on which the generators leave commands blocked. */
export const BLOCKERS = [5, 6];

/** A SWAPDB with one blocked client at most, because Redis would wake several in no fixed order. */
export const swapping = (step: Arbitrary<Step>): Arbitrary<Step> =>
  sequence(exactly('CLIENT', 'UNBLOCK', idOf(BLOCKERS[0])), step);

/** The connection that `argv` switches to, if it was made by {@link on}. */
export function switchIn(argv: Argv): number | undefined {
  return argv[0] === '@' ? Number(argv[1]) : undefined;
}

const isId = (argument: string | number) =>
  typeof argument === 'string' && argument.startsWith('@id');

/** Whether `argv` needs the connections beyond the first, which are opened only then. */
export const needsOthers = (argv: Argv): boolean => argv[0] === '@' || argv.some(isId);

/** `argv` for a server that has given the connections these `ids`. */
export const withIds = (argv: Argv, ids: readonly number[]): Argv =>
  argv.map((argument) => (isId(argument) ? ids[Number(`${argument}`.slice(3))] : argument));

import type { Dice } from './dice.js';

/** One check. It throws if it fails, and may return a word for its outcome, to be counted. */
export type Check = (dice: Dice, scale: number) => string | void | Promise<string | void>;

/** A numbered series of checks that share a process. Each has dice of its own, so can run alone. */
export interface Part {
  /** The cap on the process's resident memory. */
  readonly megabytes: number;
  /** The cap on its CPU time at full scale. */
  readonly seconds: number;
  /** An environment variable without which it is skipped. */
  readonly needs?: string;
  /** Outcomes that must each come up, or else the part has not reached what it is meant to test. */
  readonly outcomes?: readonly string[];
  cases(scale: number): Iterable<readonly [title: string, check: Check]>;
}

/** What a process is told to run. */
export interface Order {
  readonly name: string;
  readonly seed: number;
  readonly scale: number;
  /** The number of the one case to run. */
  readonly only?: number;
}

/** A part made of named checks. */
export function partOf(caps: Omit<Part, 'cases'>, checks: Record<string, Check>): Part {
  return { ...caps, cases: () => Object.entries(checks) };
}

/** `count` at this scale, but no less than `least`. */
export function scaled(count: number, scale: number, least = 1): number {
  return Math.max(least, Math.round(count * scale));
}

/** Some costs don't shrink with the scale, so nor does a third of the cap. */
export function secondsAllowed({ seconds }: Part, scale: number): number {
  return (seconds * (1 + 2 * scale)) / 3;
}

export function repeatCommand({ name, seed, scale, only }: Order): string {
  const command = `npm run soak -- ${name} --seed ${seed} --scale ${scale}`;
  return only === undefined ? command : `${command} --case ${only}`;
}

/** The CPU time that this process has used. Unlike the wall's, other processes don't add to it. */
export function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

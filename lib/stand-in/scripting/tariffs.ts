// What a command costs a script. Most commands do work in proportion to their arguments and reply,
// and pay for those. The others may walk far more than they return, and pay beforehand for the
// most that they could walk, so that neither a loop of them nor one huge call can run for long.

import type { Store } from '../../engine/store.js';
import { bytesOf } from '../../engine/stored.js';
import { keyword } from '../arguments.js';
import type { Command } from '../table/command.js';

/** The steps that a call may take, given the bytes under each of its keys. */
type Estimate = (sizes: number[], args: readonly string[], store: Store) => number;

/** What matters about a command when a script calls it. */
export interface Tariff {
  readonly forbidden: boolean;
  /** Whether it can store far more than its arguments hold. */
  readonly amplifies: boolean;
  /** The steps for each thing that an integer reply counts, where the count shows the work done. */
  readonly stepsPerCount: number;
  readonly estimate: Estimate | undefined;
}

/** How many bytes of stored data one step reads through. */
const SKIMMED = 256;

/** How many one step sorts, copies or looks up elsewhere. */
const REWORKED = 16;

const AMPLIFIERS = /^(?:setrange|setbit|bit|copy|restore|sort|georadius|pf|bf\.)|store$/;

/** The first pattern that a command's name matches decides. */
const ESTIMATES: [RegExp, Estimate][] = [
  [/^(?:lpos|lrem|linsert|bitcount|bitpos)$/, (sizes) => sum(sizes) / SKIMMED],
  [/^xpending$/, (sizes, args) => (optionOf(args, 'IDLE') ? sum(sizes) / SKIMMED : 0)],
  [/^[sz]inter(?:card)?$/, intersection],
  [/^[sz]interstore$/, (sizes) => intersection(sizes.slice(1))],
  [/^[sz]diff$/, (sizes) => (sizes[0] * sizes.length) / REWORKED],
  [/^[sz]diffstore$/, (sizes) => (sizes[1] * sizes.length) / REWORKED],
  [/^(?:[sz]union|sort|copy|dump|bitop|pfcount|pfmerge)/, (sizes) => sum(sizes) / REWORKED],
  [/^geo(?:search|radius)/, searching],
  [/^lcs$/, ([a, b]) => (a * b) / 16],
  [/^keys$/, (_, [pattern], store) => matching(store.keyspace.size, pattern)],
  [/^scan$/, (_, args, store) => scanning(store.keyspace.size, args)],
  [/^[hsz]scan$/, ([size], args) => scanning(size / REWORKED, args)],
  [/^xautoclaim$/, ([size], args) => 10 * scanning(size / SKIMMED, args)],
  [/^incrbyfloat$/, ([size]) => 20 + size / SKIMMED],
  [/^(?:info|command|memory\|stats)/, () => 2000],
  [/^pfselftest$/, () => 100_000],
];

const STEPS_PER_COUNT: Record<string, number | undefined> = {
  zrangestore: 10,
  geosearchstore: 10,
  georadius: 10,
  georadiusbymember: 10,
  hstrlen: 0.0625,
};

/** By command id, as each is first called. */
const tariffs: Tariff[] = [];

/** The tariff for `command`. */
export function tariffOf(command: Command): Tariff {
  return tariffs[command.id] ?? (tariffs[command.id] = createTariff(command));
}

/** The bytes under each key that a call names. Looking leaves no trace. */
export function sizesOfKeys(store: Store, command: Command, args: readonly string[]): number[] {
  return (command.keysIn(args) ?? []).map((key) => {
    const value = store.peek(key);
    return value === undefined ? 0 : bytesOf(value);
  });
}

/** The total of `sizes`. */
export function sum(sizes: number[]): number {
  return sizes.reduce((total, size) => total + size, 0);
}

function createTariff(command: Command): Tariff {
  const { name } = command;
  return {
    forbidden: command.has('noscript'),
    amplifies: command.grows && AMPLIFIERS.test(name),
    stepsPerCount: STEPS_PER_COUNT[name] ?? 0,
    estimate: ESTIMATES.find(([pattern]) => pattern.test(name))?.[1],
  };
}

/** Each member of the smallest is looked up in the others. */
function intersection(sizes: number[]): number {
  return (sizes.reduce((a, b) => Math.min(a, b), Infinity) * sizes.length) / REWORKED;
}

/** A search of a circle, with no COUNT, returns much of what it looks at. A thin box need not. */
function searching(sizes: number[], args: readonly string[]): number {
  return optionOf(args, 'COUNT') || optionOf(args, 'BYBOX') ? sum(sizes) / (4 * REWORKED) : 0;
}

function scanning(most: number, args: readonly string[]): number {
  const count = Math.max(Number(optionOf(args, 'COUNT')) || 0, 10);
  return matching(Math.min(count, most), optionOf(args, 'MATCH'));
}

function matching(count: number, pattern = ''): number {
  return count * (1 + (pattern.length >> 4));
}

function optionOf(args: readonly string[], name: string): string | undefined {
  return args.findLast((_, at) => at > 0 && keyword(args[at - 1]) === name);
}

// What a call asks of its user's permissions, besides the command itself.

import { optionOf } from '../../protocol/arguments.js';
import type { Command } from '../../protocol/command.js';

/** Access to a key, as bits. A command that only looks, such as EXISTS, needs either. */
export const READ = 1;
export const WRITE = 2;

/** Each key of a call, with the access that it needs. */
export function keysNeeded(
  command: Command,
  args: readonly string[],
): [key: string, access: number][] {
  return command
    .keyUsesIn(args)
    .filter(([, flags]) => !flags.includes('not_key'))
    .map(([key, flags]) => {
      const writes = flags.some((flag) => /^(?:insert|update|delete)$/.test(flag));
      return [key, (flags.includes('access') ? READ : 0) | (writes ? WRITE : 0)];
    });
}

/** The channels, or for PSUBSCRIBE the patterns, that a call uses. Anyone may unsubscribe. */
export function channelsNeeded({ name }: Command, args: readonly string[]): readonly string[] {
  if (/^s?publish$/.test(name)) return args.slice(0, 1);
  return /^[ps]?subscribe$/.test(name) ? args : [];
}

/** The databases that a call uses, each with the word that a denial blames. */
export function databasesNeeded(
  { name, categories, takesKeys }: Command,
  args: readonly string[],
  selected: number,
): [index: number, blamed: string][] {
  if (name === 'flushall') return Array.from({ length: 16 }, (_, index) => [index, name]);
  const named = databasesNamed(name, args).filter((text) => /^(?:\d|1[0-5])$/.test(text));
  const needed = named.map((text): [number, string] => [Number(text), text]);
  const usesData = takesKeys || categories.some((each) => /^(?:keyspace|read|write)$/.test(each));
  return usesData && name !== 'swapdb' ? [...needed, [selected, name]] : needed;
}

function databasesNamed(name: string, args: readonly string[]): readonly string[] {
  if (name === 'select' || name === 'swapdb') return args;
  if (name === 'move') return args.slice(1);
  return name === 'copy' ? [optionOf(args.slice(2), 'DB') ?? ''] : [];
}

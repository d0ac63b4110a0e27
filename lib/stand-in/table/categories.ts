import type { Command } from './command.js';

/** The ACL categories of a Redis with no modules. */
export const CATEGORIES: readonly string[] = [
  'keyspace',
  'read',
  'write',
  'set',
  'sortedset',
  'list',
  'hash',
  'string',
  'bitmap',
  'hyperloglog',
  'geo',
  'stream',
  'pubsub',
  'admin',
  'fast',
  'slow',
  'blocking',
  'dangerous',
  'connection',
  'transaction',
  'scripting',
];

/** The categories that Redis lists after a command's speed, rather than before it. */
const LISTED_LAST = ['connection', 'transaction', 'scripting'];

/** The category of each group that goes by another name. */
const RENAMED: Record<string, string> = {
  generic: 'keyspace',
  'sorted-set': 'sortedset',
  transactions: 'transaction',
};

/** The commands whose group says the wrong thing, with the categories that they have instead. */
const REGROUPED: [RegExp, ...string[]][] = [
  [/^sort/, 'set', 'sortedset', 'list'],
  [/^(?:dbsize|flush|swapdb)/, 'keyspace'],
  [/^(?:wait|command)/, 'connection'],
  [/^pubsub\|help/],
];

const ADMINISTRATIVE = /^(?:lastsave|role)$/;
const DANGEROUS = /^(?:keys|restore|sort|sort_ro|flushall|flushdb|swapdb|info)$/;

/** The ACL categories of `command`, in the order that COMMAND gives them. */
export function categoriesOf(command: Command): string[] {
  const subjects = subjectsOf(command);
  const admin = command.has('admin') || ADMINISTRATIVE.test(command.name);
  return [
    subjects.includes('keyspace') && 'keyspace',
    command.has('readonly') && command.group !== 'scripting' && 'read',
    command.writes && 'write',
    ...subjects.filter((subject) => subject !== 'keyspace' && !LISTED_LAST.includes(subject)),
    admin && 'admin',
    command.has('fast') ? 'fast' : 'slow',
    command.has('blocking') && 'blocking',
    (admin || DANGEROUS.test(command.name)) && 'dangerous',
    ...subjects.filter((subject) => LISTED_LAST.includes(subject)),
  ].filter((category) => category !== false);
}

function subjectsOf({ name, group, subcommands }: Command): string[] {
  const [regrouped, ...subjects] = REGROUPED.find(([names]) => names.test(name)) ?? [];
  if (regrouped) return subjects;
  return group === 'server' || subcommands.size > 0 ? [] : [RENAMED[group] ?? group];
}

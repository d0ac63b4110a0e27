// The console's HELP. It asks the stand-in which commands there are, so it lists no others.
import type { StandIn } from 'keyloft/stand-in';
import { USAGES } from './usages.js';

const INTRODUCTION = `HELP SET       how to call a command
HELP @hash     the commands of a group
CLEAR          clears this screen
Enter runs each line, and Shift+Enter adds one.
↑ and ↓ recall commands. Esc stops a wait.
Quote a value that has spaces: SET a "b c"`;

/** Help on a command, a subcommand or a group. With no words, it introduces the console. */
export function help(redis: StandIn, words: string[]): string {
  const groups = commandsByGroup(redis);
  if (words.length === 0) {
    const names = [...groups.keys()].sort().map((group) => `@${group}`);
    return `${INTRODUCTION}\n\nGroups: ${names.join(' ')}`;
  }
  const topic = words.join(' ').toLowerCase();
  const [name, subcommand] = topic.split(' ');
  return (
    describe(redis, `${name}|${subcommand}`) ??
    describe(redis, name) ??
    groups.get(topic.replace(/^@/, ''))?.sort().map(spell).join(', ') ??
    `There is no command or group named ${topic}. HELP lists the groups.`
  );
}

function commandsByGroup(redis: StandIn): Map<string, string[]> {
  const docs = redis.call('COMMAND', 'DOCS') as (string | string[])[];
  const groups = new Map<string, string[]>();
  for (let at = 0; at < docs.length; at += 2) {
    const [name, fields] = docs.slice(at, at + 2) as [string, string[]];
    const group = fields[fields.indexOf('group') + 1].toLowerCase();
    groups.set(group, [...(groups.get(group) ?? []), name]);
  }
  return groups;
}

function describe(redis: StandIn, name: string): string | undefined {
  const [info] = redis.call('COMMAND', 'INFO', name) as ([string, number, ...unknown[]] | null)[];
  if (!info) return undefined;
  const subcommands = (info.at(-1) as string[][]).map(([each]) => spell(each)).sort();
  const [syntax, purpose] = USAGES.get(spell(name)) ?? [];
  const summary = purpose
    ? `${spell(name)} ${syntax}`.trim() + `\n${purpose}`
    : subcommands.join(', ') || `${spell(name)} takes ${countArguments(name, info[1])}.`;
  return `${summary}\nIn full: https://redis.io/commands/${name.replace('|', '-')}`;
}

/** An arity counts the command's own words, and is negative if it is only the least. */
function countArguments(name: string, arity: number): string {
  const least = Math.abs(arity) - name.split('|').length;
  if (arity < 0) return `${least} or more arguments`;
  return least === 1 ? '1 argument' : `${least || 'no'} arguments`;
}

function spell(name: string): string {
  return name.toUpperCase().replace('|', ' ');
}

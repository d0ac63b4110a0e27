import { compileGlob } from '../../encoding/glob.js';
import { keyword } from '../../protocol/arguments.js';
import type { CommandTable } from '../../protocol/command-table.js';
import type { Command } from '../../protocol/command.js';
import { REDIS_7_0, since } from '../../protocol/versions.js';
import { categoriesOf } from './categories.js';
import { channelsNeeded, databasesNeeded, keysNeeded, READ, WRITE } from './needs.js';

/** The reasons for a denial. Of two selectors' reasons, Redis reports the later in this list. */
export const REASONS = ['database', 'command', 'key', 'channel'] as const;

/** Why a call is not allowed, and the command, key, channel or database to blame. */
export interface Denial {
  readonly reason: (typeof REASONS)[number];
  readonly object: string;
  /** How many things of that kind were allowed before it. */
  readonly position: number;
}

/** What applying a rule needs to know. */
export interface RuleContext {
  readonly commands: CommandTable;
  /** Whether a new selector has every channel: the setting `acl-pubsub-default`. */
  readonly allChannels: boolean;
  /** Fails with the reason why the rule will not do. */
  refuse(this: void, reason: string): never;
}

/** `+get`, `-@admin` or `+config|get`. */
interface CommandRule {
  readonly allows: boolean;
  /** What follows the sign, in lower case. */
  readonly subject: string;
}

interface Pattern {
  readonly text: string;
  readonly matches: (name: string) => boolean;
  readonly access: number;
}

export const DATABASE_RULES = since('valkey@9.1');

export const BAD_SYNTAX = 'Syntax error';
const UNKNOWN_NAME = 'Unknown command or category name in ACL';

const ALIASES = new Map([
  ['ALLKEYS', '~*'],
  ['ALLCHANNELS', '&*'],
  ['ALLCOMMANDS', '+@all'],
  ['NOCOMMANDS', '-@all'],
]);

/** One set of permissions. A call is allowed if any one of its user's selectors allows all of it. */
export class Selector {
  allCommands = false;
  allKeys = false;
  // The lists are replaced and never changed, so a copy may share them.
  /** The exceptions to `allCommands`. The last that applies to a command decides. */
  commandRules: readonly CommandRule[] = [];
  keys: readonly Pattern[] = [];
  channels: readonly Pattern[] = [];
  /** `undefined` is all of them. */
  databases: readonly number[] | undefined;

  constructor(public allChannels: boolean) {}

  /** Whether it allows every call. */
  get isUnrestricted(): boolean {
    return (
      this.allCommands &&
      this.commandRules.length === 0 &&
      this.allKeys &&
      this.allChannels &&
      !this.databases
    );
  }

  /** Whether it may read every key that starts with `prefix`, as SORT and a search index do. */
  readsPrefix(prefix: string): boolean {
    return (
      this.allKeys ||
      this.keys.some(
        ({ text, access, matches }) => access & READ && text.endsWith('*') && matches(prefix),
      )
    );
  }

  clone(): Selector {
    return Object.assign(new Selector(false), this);
  }

  /** Applies one rule about commands, keys, channels or databases. */
  apply(given: string, context: RuleContext): void {
    const word = keyword(given);
    const rule = ALIASES.get(word) ?? given;
    const { version } = context.commands;
    if (rule === '~*' || word === 'RESETKEYS') [this.allKeys, this.keys] = [rule === '~*', []];
    else if (rule === '&*' || word === 'RESETCHANNELS')
      [this.allChannels, this.channels] = [rule === '&*', []];
    else if (rule[0] === '~' || (rule[0] === '%' && version.has(REDIS_7_0)))
      this.#addKeys(rule, context);
    else if (rule[0] === '&') this.#addChannels(rule.slice(1), context);
    else if (rule[0] === '+' || rule[0] === '-') this.#addCommands(rule, context);
    else if (!version.has(DATABASE_RULES)) context.refuse(BAD_SYNTAX);
    else if (word === 'ALLDBS') this.databases = undefined;
    else if (word === 'RESETDBS') this.databases = [];
    else if (!/^DB=\d{1,9}(?:,\d{1,9})*$/.test(word)) context.refuse(BAD_SYNTAX);
    else this.databases = [...new Set(word.slice(3).split(',').map(Number))].sort((a, b) => a - b);
  }

  /** Why it does not allow a call from a client that has `selected` a database. */
  denial(command: Command, args: readonly string[], selected: number): Denial | undefined {
    const { databases } = this;
    if (databases) {
      const needed = databasesNeeded(command, args, selected);
      const position = needed.findIndex(([index]) => !databases.includes(index));
      if (position >= 0) return { reason: 'database', object: needed[position][1], position };
    }
    if (!this.#allowsCommand(command, args[0]))
      return { reason: 'command', object: command.name, position: 0 };

    const keys = this.allKeys ? [] : keysNeeded(command, args);
    let position = keys.findIndex(
      ([key, needed]) =>
        !this.keys.some(({ access, matches }) => (access & needed) === needed && matches(key)),
    );
    if (position >= 0) return { reason: 'key', object: keys[position][0], position };

    const channels = channelsNeeded(command, args);
    position = channels.findIndex(
      (name) => !this.allowsChannel(name, command.name === 'psubscribe'),
    );
    return position < 0 ? undefined : { reason: 'channel', object: channels[position], position };
  }

  /** A pattern is allowed only if the selector has that very pattern. */
  allowsChannel(name: string, isPattern: boolean): boolean {
    return (
      this.allChannels ||
      this.channels.some(({ text, matches }) => (isPattern ? text === name : matches(name)))
    );
  }

  /** The rules that would make it, by kind. */
  describe(): Record<'commands' | 'keys' | 'channels' | 'databases', string> {
    const commands = [{ allows: this.allCommands, subject: '@all' }, ...this.commandRules];
    const keys = this.keys.map(({ text, access }) => `${['', '%R', '%W', ''][access]}~${text}`);
    const { databases } = this;
    return {
      commands: commands.map(({ allows, subject }) => (allows ? '+' : '-') + subject).join(' '),
      keys: this.allKeys ? '~*' : keys.join(' '),
      channels: this.allChannels ? '&*' : this.channels.map(({ text }) => `&${text}`).join(' '),
      databases: !databases ? 'alldbs' : databases.length > 0 ? `db=${databases.join()}` : '',
    };
  }

  /** The rules that would make it, as ACL LIST shows them. */
  toString(): string {
    const { commands, keys, channels, databases } = this.describe();
    const rules = [
      keys,
      !this.allChannels && 'resetchannels',
      channels,
      this.databases && (databases || 'resetdbs'),
      commands,
    ];
    return rules.filter(Boolean).join(' ');
  }

  #allowsCommand(command: Command, first = ''): boolean {
    if (command.has('no_auth')) return true;
    const [name] = command.name.split('|');
    const subjects = [
      name,
      `${name}|${first.toLowerCase()}`,
      ...command.categories.map((each) => `@${each}`),
    ];
    return (
      this.commandRules.findLast(({ subject }) => subjects.includes(subject))?.allows ??
      this.allCommands
    );
  }

  #addKeys(rule: string, { refuse }: RuleContext): void {
    if (this.allKeys) refuse(afterStar('keys', 'patterns'));
    const [, kinds = 'RW', text = ''] =
      /^(?:%([RW]+))?(?:~([^\0\t-\r ]*))?$/i.exec(rule) ?? refuse(BAD_SYNTAX);
    const access = (/r/i.test(kinds) ? READ : 0) | (/w/i.test(kinds) ? WRITE : 0);
    this.keys = withPattern(this.keys, text, access);
  }

  #addChannels(text: string, { refuse }: RuleContext): void {
    if (this.allChannels) refuse(afterStar('channels', 'channels'));
    if (hasSpace(text)) refuse(BAD_SYNTAX);
    this.channels = withPattern(this.channels, text, 0);
  }

  #addCommands(rule: string, context: RuleContext): void {
    const allows = rule[0] === '+';
    const subject = rule.slice(1).toLowerCase();
    if (subject === '@all') {
      [this.allCommands, this.commandRules] = [allows, []];
      return;
    }
    checkSubject(subject, allows, context);
    const remains = (old: CommandRule): boolean =>
      old.subject !== subject && !old.subject.startsWith(`${subject}|`);
    this.commandRules = [...this.commandRules.filter(remains), { allows, subject }];
  }
}

/** Whether `text` has what Redis allows in no name or pattern. */
export function hasSpace(text: string): boolean {
  return /[\0\t-\r ]/.test(text);
}

/** A subject is a category, a command, a subcommand, or a command with its first argument. */
function checkSubject(subject: string, allows: boolean, { commands, refuse }: RuleContext): void {
  if (subject[0] === '@') {
    if (!categoriesOf(commands).includes(subject.slice(1))) refuse(UNKNOWN_NAME);
    return;
  }
  const [name, first, ...more] = subject.split('|');
  const command = commands.find(name) ?? refuse(UNKNOWN_NAME);
  if (first === undefined) return;
  // Redis 6.2 took a subcommand to be any first argument.
  const isListed = command.subcommands.has('help') && commands.version.has(REDIS_7_0);
  if (more.length > 0) {
    refuse(
      allows && command.subcommands.has(first)
        ? 'Allowing first-arg of a subcommand is not supported'
        : UNKNOWN_NAME,
    );
  }
  if (allows && first === '') refuse(BAD_SYNTAX);
  if (isListed && !command.subcommands.has(first)) refuse(UNKNOWN_NAME);
  // Only a subcommand can be taken away. A refused command, such as CLUSTER, does not list its own.
  const isSubcommand = isListed || command.handler === undefined;
  if (!allows && !(isSubcommand && commands.version.has(REDIS_7_0))) refuse(UNKNOWN_NAME);
}

function withPattern(patterns: readonly Pattern[], text: string, access: number): Pattern[] {
  if (!patterns.some((old) => old.text === text))
    return [...patterns, { text, access, matches: compileGlob(text) }];
  return patterns.map((old) => (old.text === text ? { ...old, access: old.access | access } : old));
}

function afterStar(kind: string, items: string): string {
  return (
    `Adding a pattern after the * pattern (or the 'all${kind}' flag) is not valid and does not ` +
    `have any effect. Try 'reset${kind}' to start with an empty list of ${items}`
  );
}

import { fail } from '../../engine/errors.js';
import { compileGlob } from '../../encoding/glob.js';
import { Arguments, oneOf } from '../arguments.js';
import type { Handlers } from '../handler.js';
import { map, record, set, status, type Reply } from '../reply.js';
import { categoriesOf } from '../table/categories.js';
import type { Command } from '../table/command.js';
import {
  findCommand,
  isSupported,
  supportedCommands,
  supportedSubcommands,
} from '../table/commands.js';
import { keyFlags, keySpecsOf, type KeySpec } from '../table/key-specs.js';
import { tipsOf } from '../table/tips.js';

export const commandHandlers: Handlers = {
  command: () => topLevel().map(describe),

  'command|count': () => topLevel().length,

  'command|info': (_, names) => named(names).map((command) => (command ? describe(command) : null)),

  'command|docs': (_, names) =>
    map(
      named(names).flatMap((found) => (found ? [found.name, record({ group: found.group })] : [])),
    ),

  'command|list'(_, args) {
    const options = new Arguments(args);
    let listed = supportedCommands();
    if (options.accept('FILTERBY', 2))
      listed = listed.filter(filter(options.next(), options.next()));
    options.end();
    return listed.map(({ name }) => name);
  },

  'command|getkeys': (_, [name, ...args]) => keysOfCall(name, args).keys,

  'command|getkeysandflags'(_, [name, ...args]) {
    const { command, keys } = keysOfCall(name, args);
    return keys.map((key, position) => [key, statuses(keyFlags(command, args, position))]);
  },
};

function keysOfCall(name: string, args: string[]): { command: Command; keys: string[] } {
  const command = findCommand(name, args);
  if (!command || !isSupported(command)) fail('ERR Invalid command specified');
  if (!command.takesKeys) fail('ERR The command has no key arguments');
  if (!command.accepts(args.length)) fail('ERR Invalid number of arguments specified for command');
  const keys = command.keysIn(args) ?? fail('ERR Invalid arguments specified for command');
  return { command, keys };
}

function topLevel(): Command[] {
  return supportedCommands().filter((command) => !command.isSubcommand);
}

function named(names: readonly string[]): (Command | undefined)[] {
  if (names.length === 0) return topLevel();
  return names.map((name) => {
    const [container, ...subcommand] = name.split('|');
    const command = findCommand(container, subcommand);
    return command?.name === name.toLowerCase() && isSupported(command) ? command : undefined;
  });
}

function filter(kind: string, value: string): (command: Command) => boolean {
  const wanted = value.toLowerCase();
  const matches = compileGlob(wanted);
  const by = oneOf(kind, ['MODULE', 'ACLCAT', 'PATTERN']);
  return (command) =>
    by === 'PATTERN'
      ? matches(command.name)
      : by === 'ACLCAT' && categoriesOf(command).includes(wanted);
}

function describe(command: Command): Reply {
  const subcommands = supportedSubcommands(command).map(describe);
  return [
    command.name,
    command.arity,
    statuses(command.flags),
    command.firstKey,
    command.lastKey,
    command.keyStep,
    statuses(categoriesOf(command).map((category) => `@${category}`)),
    set(tipsOf(command)),
    set(keySpecsOf(command).map(describeKeys)),
    subcommands.length > 0 ? subcommands : set([]),
  ];
}

function describeKeys({ flags, begin, find }: KeySpec): Reply {
  const step = (type: string, spec?: Record<string, Reply>): Reply =>
    record({ type: spec ? type : 'unknown', spec: record(spec ?? {}) });
  return record({
    flags: statuses(flags),
    begin_search: step(begin && 'index' in begin ? 'index' : 'keyword', begin),
    find_keys: step(find && 'lastkey' in find ? 'range' : 'keynum', find),
  });
}

function statuses(words: readonly string[]): Reply {
  return set(words.map(status));
}

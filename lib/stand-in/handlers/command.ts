import { compileGlob } from '../../encoding/glob.js';
import { fail } from '../../engine/errors.js';
import { Arguments, oneOf } from '../../protocol/arguments.js';
import type { CommandTable } from '../../protocol/command-table.js';
import type { Command } from '../../protocol/command.js';
import { SURVEYS } from '../../protocol/costs.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS, type KeySpec } from '../../protocol/keys.js';
import { arityBefore, ORDER_VARIES } from '../../protocol/notes.js';
import { map, record, set, status, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0, REDIS_7_2 } from '../../protocol/versions.js';
import { CATEGORIES } from '../acl/categories.js';
import type { ServerGroup } from '../session.js';

export const commandHandlers: ServerGroup = group('server', ['connection'], {
  command: command(-1, 'loading stale', NO_KEYS, SURVEYS, ORDER_VARIES, (_, _args, { server }) =>
    topLevel(server.commands).map(describe),
  ),

  'command|count': command(
    2,
    'loading stale',
    NO_KEYS,
    SURVEYS,
    (_, _args, { server }) => topLevel(server.commands).length,
  ),

  'command|info': command(
    -2,
    'loading stale',
    NO_KEYS,
    SURVEYS,
    ORDER_VARIES,
    (_, names, { server }) =>
      named(server.commands, names).map((found) => (found ? describe(found) : null)),
  ),

  'command|docs': command(
    -2,
    'loading stale',
    NO_KEYS,
    SURVEYS,
    ORDER_VARIES,
    REDIS_7_0,
    (_, names, { server }) =>
      map(
        named(server.commands, names).flatMap((found) =>
          found ? [found.name, record({ group: found.group })] : [],
        ),
      ),
  ),

  'command|list': command(
    -2,
    'loading stale',
    NO_KEYS,
    SURVEYS,
    ORDER_VARIES,
    REDIS_7_0,
    (_, args, { server }) => {
      const options = new Arguments(args);
      let listed = server.commands.supported();
      if (options.accept('FILTERBY', 2))
        listed = listed.filter(filter(options.next(), options.next()));
      options.end();
      return listed.map(({ name }) => name);
    },
  ),

  'command|getkeys': command(
    -3,
    'loading stale',
    NO_KEYS,
    SURVEYS,
    arityBefore(REDIS_7_2, -4),
    (_, [name, ...args], { server }) => withKeys(server.commands, name, args).keysIn(args)!,
  ),

  'command|getkeysandflags': command(
    -3,
    'loading stale',
    NO_KEYS,
    SURVEYS,
    REDIS_7_0,
    arityBefore(REDIS_7_2, -4),
    (_, [name, ...args], { server }) =>
      withKeys(server.commands, name, args)
        .keyUsesIn(args)
        .map(([key, flags]) => [key, statuses(flags)]),
  ),
});

/** The command of a call whose keys can be told. */
function withKeys(commands: CommandTable, name: string, args: string[]): Command {
  const found = commands.find(name, args);
  if (!found?.isSupported) fail('ERR Invalid command specified');
  if (!found.takesKeys) fail('ERR The command has no key arguments');
  if (!found.accepts(args.length)) fail('ERR Invalid number of arguments specified for command');
  return found.keysIn(args) ? found : fail('ERR Invalid arguments specified for command');
}

function topLevel(commands: CommandTable): Command[] {
  return commands.supported().filter(({ isSubcommand }) => !isSubcommand);
}

function named(commands: CommandTable, names: readonly string[]): (Command | undefined)[] {
  if (names.length === 0) return topLevel(commands);
  return names.map((name) => {
    const [container, ...subcommand] = name.split('|');
    const found = commands.find(container, subcommand);
    return found?.name === name.toLowerCase() && found.isSupported ? found : undefined;
  });
}

function filter(kind: string, value: string): (command: Command) => boolean {
  const wanted = value.toLowerCase();
  const matches = compileGlob(wanted);
  const by = oneOf(kind, ['MODULE', 'ACLCAT', 'PATTERN']);
  return ({ name, categories }) =>
    by === 'PATTERN' ? matches(name) : by === 'ACLCAT' && categories.includes(wanted);
}

function describe(described: Command): Reply {
  const { name, arity, flags, keyPositions, categories, tips, keySpecs } = described;
  const subcommands = described.supportedSubcommands.map(describe);
  // A module's category comes last.
  const ordered = new Set([
    ...CATEGORIES.filter((each) => categories.includes(each)),
    ...categories,
  ]);
  return [
    name,
    arity,
    statuses(flags),
    ...keyPositions,
    statuses([...ordered].map((category) => `@${category}`)),
    set(tips),
    set(keySpecs.map(describeKeys)),
    subcommands.length > 0 ? subcommands : set([]),
  ];
}

function describeKeys({ flags, place: { begin, find } }: KeySpec): Reply {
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

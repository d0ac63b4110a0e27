import { isAscii } from '../../encoding/bytes.js';
import type { CommandName, Handler, Handlers } from '../handler.js';
import { status } from '../reply.js';
import { Command } from './command.js';
import { dataSignatures } from './data-signatures.js';
import { serverSignatures } from './server-signatures.js';
import type { Signatures } from './signature.js';

// The table is the same for every stand-in. A test uses few of its commands, so each is built when
// it is first asked for.
const byName = /* @__PURE__ */ new Map<string, Command>();
let families: readonly Handlers[] = [];
let lastId = -1;

/** Supplies the handlers, which this module cannot import because some of them import it. */
export function useHandlers(all: readonly Handlers[]): void {
  families = all;
}

/** Every command and subcommand that Redis has. */
export function allCommands(): Command[] {
  return groups()
    .flatMap(([, signatures]) => Object.keys(signatures))
    .map((name) => name.split('|'))
    .map(([name, ...subcommand]) => findCommand(name, subcommand)!);
}

/** The commands and subcommands that the stand-in runs. */
export function supportedCommands(): Command[] {
  return allCommands().filter(isSupported);
}

/** The command called `name`; for a container, the subcommand that `args` begins with, if any. */
export function findCommand(name: string, args: readonly string[]): Command | undefined {
  const command = lookUp(byName, name) ?? load(name);
  if (command === undefined || command.subcommands.size === 0 || args.length === 0) return command;
  // A container with no HELP is listed only in part, and the rest is refused in its name.
  const unlisted = command.subcommands.has('help') ? undefined : command;
  return lookUp(command.subcommands, args[0]) ?? unlisted;
}

/** The subcommands of `container` that have a handler. */
export function supportedSubcommands(container: Command): Command[] {
  return [...new Set(container.subcommands.values())].filter(({ handler }) => handler);
}

/** Whether the stand-in runs `command`, or any of its subcommands. */
export function isSupported(command: Command): boolean {
  return command.handler !== undefined || supportedSubcommands(command).length > 0;
}

function lookUp(commands: ReadonlyMap<string, Command>, name: string): Command | undefined {
  return commands.get(name) ?? (isAscii(name) ? commands.get(name.toLowerCase()) : undefined);
}

function groups(): [string, Signatures[string]][] {
  return [...Object.entries(dataSignatures), ...Object.entries(serverSignatures)];
}

/** Builds a command with its subcommands, if Redis has it. */
function load(typed: string): Command | undefined {
  if (!/^[\w.]+$/.test(typed)) return undefined;
  const name = typed.toLowerCase();
  const [group, signatures] = groups().find(([, each]) => Object.hasOwn(each, name)) ?? [];
  if (!group || !signatures) return undefined;

  const add = (to: Map<string, Command>, word: string, full: string, help?: Handler): Command => {
    const key = full as CommandName;
    const handler = help ?? families.find((family) => key in family)?.[key];
    const command = new Command(full, group, ++lastId, signatures[full], handler);
    to.set(word, command).set(word.toUpperCase(), command);
    return command;
  };
  const command = add(byName, name, name);
  for (const full of Object.keys(signatures).filter((each) => each.startsWith(`${name}|`))) {
    const word = full.slice(name.length + 1);
    add(command.subcommands, word, full, word === 'help' ? helpFor(command) : undefined);
  }
  return command;
}

function helpFor(container: Command): Handler {
  return () =>
    [
      `${container.name.toUpperCase()} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`,
      ...supportedSubcommands(container).map(({ name }) => name.split('|')[1].toUpperCase()),
    ].map(status);
}

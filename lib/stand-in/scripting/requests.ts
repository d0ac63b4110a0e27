// The arguments of `redis.call`, as a command and its arguments.

import { isAscii } from '../../encoding/bytes.js';
import { formatDouble } from '../../encoding/float.js';
import { intern } from '../../lua/hashing.js';
import type { Value } from '../../lua/values.js';
import type { Server } from '../server/server.js';
import type { ServerCommand, Session } from '../session.js';
import type { Transcoder } from './transcoder.js';

const MOST_USUAL_WORDS = 32;
const LONGEST_USUAL_WORD = 64;

/** A call of a command. */
export interface ScriptRequest {
  readonly name: string;
  readonly args: string[];
  readonly command: ServerCommand | undefined;
}

/**
 * The first call that was made from one place in the source. Later ones mostly repeat its command,
 * its keywords and even its keys, and those need not be looked up or examined again.
 */
interface Precedent {
  /** Those of its values that were short ASCII strings. */
  readonly words: readonly (string | undefined)[];
  /** Its command, unless that depends on more than the name. */
  readonly command: ServerCommand | undefined;
  /** The table that it came from, which a test's own command replaces. */
  readonly table?: object;
}

const NO_PRECEDENT: Precedent = { words: [], command: undefined };

/** The request that the running library function has been given, or what is wrong with `values`. */
export function readRequest(
  strings: Transcoder,
  { commands }: Server<Session>,
  values: Value[],
): ScriptRequest | string {
  if (values.length === 0) {
    return 'ERR Please specify at least one argument for this redis lib call';
  }
  const { vm } = strings;
  const site = vm.caller(1);
  const { words, command, table } = site
    ? ((site.note ??= precedentOf(commands, values)) as Precedent)
    : NO_PRECEDENT;
  const args: string[] = [];
  let name = '';
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    let word = i < words.length ? words[i] : undefined;
    if (typeof value === 'number') word = formatDouble(value + 0);
    else if (typeof value !== 'string') {
      return 'ERR Lua redis lib command arguments must be strings or integers';
    } else if (word === undefined || word !== value) word = strings.fromLua(value);
    if (i === 0) name = word;
    else args.push(word);
  }
  if (command !== undefined && name === words[0] && table === commands)
    return { name, args, command };
  vm.spend(name.length);
  return { name, args, command: commands.find(name, args) };
}

function precedentOf(commands: Server<Session>['commands'], values: Value[]): Precedent {
  const words = values.slice(0, MOST_USUAL_WORDS).map((value) => {
    const usual = typeof value === 'string' && value.length <= LONGEST_USUAL_WORD && isAscii(value);
    // Interning also copies a word out of any larger string that it was cut from.
    return usual ? intern(value) : undefined;
  });
  const command = commands.find(words[0] ?? '');
  return { words, command: command?.subcommands.size === 0 ? command : undefined, table: commands };
}

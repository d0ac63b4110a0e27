// The commands and replies that a test supplies.

import { KeyloftError } from '../core/error.js';
import { check, flag, numberRule, type Rules } from '../core/options.js';
import { viewOf, type Database } from '../database/database.js';
import { isBytes, toText } from '../engine/arguments.js';
import { LINEAR } from '../protocol/costs.js';
import { command, group, type Handler } from '../protocol/descriptor.js';
import { NO_KEYS, READS, READS_AND_UPDATES } from '../protocol/keys.js';
import {
  bigNumber,
  boolean,
  double,
  map,
  NULL_ARRAY,
  OK,
  type Reply,
  set,
} from '../protocol/reply.js';
import type { ServerGroup, Session } from './session.js';

/**
 * A reply that a test supplies. `'OK'` is Redis's status, and any other string is a bulk string. A
 * number is an integer or else a double, and an object or a `Map` is a map. An `Error` is an error
 * reply, with the code `ERR` unless its message begins with another.
 */
export type CustomReply =
  | string
  | number
  | bigint
  | boolean
  | null
  | undefined
  | Uint8Array
  | Error
  | readonly CustomReply[]
  | ReadonlySet<CustomReply>
  | ReadonlyMap<string, CustomReply>
  | { readonly [name: string]: CustomReply };

/**
 * Works out a reply, at once, from the arguments after the command's or subcommand's name, and from the caller's
 * selected database. What it does there is atomic. It may throw an error reply.
 */
export type CustomHandler = (args: string[], db: Database) => CustomReply | void;

/** The options of {@link StandIn.define}. */
export interface DefineOptions {
  /** How many of the first arguments are keys, for ACLs and slots. `Infinity` is all. The default is 0. */
  keys?: number;
  /** As in Redis, it counts the name, and is negative for "at least". The default asks for the keys. */
  arity?: number;
  /** Says that it writes nothing, so that replicas, read-only scripts and `+@read` allow it. */
  readOnly?: boolean;
}

export const defineRules: Rules<DefineOptions> = {
  keys: numberRule('a count or Infinity', (keys) => keys >= 0 && Math.floor(keys) === keys),
  arity: numberRule('an integer that is not 0', (arity) => Number.isInteger(arity) && arity !== 0),
  readOnly: flag,
};

const DEEPEST_REPLY = 100;
const ERROR_CODE = /^[A-Z]{2,}(?: |$)/;

/** A group with a test's one command. */
export function customGroup(
  name: string,
  handler: CustomHandler,
  options: DefineOptions,
): ServerGroup {
  const { keys = 0, readOnly = false } = options;
  const fewest = 1 + (keys < Infinity ? keys : 1);
  const { arity = -fewest } = options;
  check('arity', arity, [
    'large enough for the name and the keys',
    () => Math.abs(arity) >= fewest,
  ]);
  const use = readOnly ? READS : READS_AND_UPDATES;
  const specs = keys === 0 ? NO_KEYS : use.from(1, keys < Infinity ? keys : -1);
  const run: Handler<unknown, Session> = (_, args, session) => answer(handler, args, session);
  const descriptor = readOnly
    ? command(arity, 'readonly', specs, LINEAR, run)
    : command(arity, 'write denyoom', specs, LINEAR, run);
  return group('module', [], { [name.toLowerCase()]: descriptor });
}

/** A handler that gives a stub's reply in place of a command's. */
export function stubHandler(reply: CustomReply | CustomHandler): Handler<unknown, Session> {
  const fixed = typeof reply === 'function' ? null : toReply(reply);
  return (_, args, session) => {
    // However EXEC is answered, the client takes the transaction to be over.
    const isExec = !session.inScript && session.lastCommand?.name === 'exec' && session.transaction;
    if (isExec) session.discardTransaction();
    const result = typeof reply === 'function' ? answer(reply, args, session) : fixed;
    return result ?? (isExec ? NULL_ARRAY : null);
  };
}

/** An error with no code is a fault in the test, so it goes on to be reported. */
function answer(handler: CustomHandler, args: string[], { server, index }: Session): Reply {
  try {
    return toReply(handler([...args], viewOf(server.engine.store(index))));
  } catch (error) {
    if (error instanceof Error && ERROR_CODE.test(error.message)) return toReply(error);
    throw error;
  }
}

function toReply(value: unknown, depth = 0): Reply {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string') return value === 'OK' ? OK : toText(value);
  if (typeof value === 'number') return Number.isSafeInteger(value) ? value : double(value);
  if (typeof value === 'boolean') return boolean(value);
  if (typeof value === 'bigint')
    return value === BigInt.asIntN(64, value) ? value : bigNumber(String(value));
  if (isBytes(value)) return toText(value);
  if (value instanceof Error)
    return new KeyloftError(
      toText(ERROR_CODE.test(value.message) ? value.message : `ERR ${value.message}`),
    );

  check('A reply', value, [
    'data, given at once',
    () => typeof value === 'object' && !('then' in value),
  ]);
  check('A reply', value, [
    `no more than ${DEEPEST_REPLY} levels deep`,
    () => depth < DEEPEST_REPLY,
  ]);
  const each = (items: Iterable<unknown>): Reply[] =>
    Array.from(items, (item) => toReply(item, depth + 1));
  if (Array.isArray(value)) return each(value);
  if (value instanceof Set) return set(each(value));
  return map(each((value instanceof Map ? [...value] : Object.entries(value)).flat()));
}

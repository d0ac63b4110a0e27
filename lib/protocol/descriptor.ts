// A command is described once, around its handler:
//
//   hget: command(3, 'readonly fast', READS, (db, [key, field]) => db.hget(key, field)),

import type { Wait } from '../engine/audience/waiters.js';
import type { Cost } from './costs.js';
import { NO_KEYS, type KeySpec } from './keys.js';
import type { Note } from './notes.js';
import type { Protocol, Reply } from './reply.js';
import type { Availability, Since, Version } from './versions.js';

/** The mode of the database that handlers work on: 64-bit integers are exact. */
export interface Exact {
  integers: 'bigint';
  strings: 'text';
}

/** What the handler of a data command may know of whoever sent it. */
export interface Caller {
  /** The time, which stands still during a command. */
  readonly now: number;
  readonly protocol: Protocol;
  /** The number of the selected database. */
  readonly index: number;
  readonly inScript: boolean;
  /** The server's, which decides the options that a command takes. */
  readonly version: Version;
  /** The running command's name, or its subcommand's, as it was spelled. Some errors quote it. */
  readonly commandAsTyped: string;
  /** The server's settings, by the names that CONFIG has for them. */
  readonly config: {
    lookUp(name: string): string;
    set(changes: [name: string, value: string][]): void;
  };
  /** The server's one instance of `State`, for what outlasts a command and is not data. */
  state<State extends { reset(): void }>(State: new () => State): State;
  /** Whether the user may have this call read keys that it does not name. */
  mayReadAnyKey(command: string, args: readonly string[]): boolean;
  /** Whether the user may read every key that starts with `prefix`. */
  mayReadPrefix(prefix: string): boolean;
  /** Reads the number of a database, which must exist. */
  databaseIndex(text: string): number;
  /**
   * Attempts `wait`, and then blocks for up to `timeout` milliseconds, or for ever if that is 0.
   * Where nothing may block, it replies `otherwise` at once, which by default is a null array.
   */
  block(wait: Wait<Reply>, timeout: number, otherwise?: Reply): Reply | undefined;
}

/**
 * Parses a command's arguments, calls the typed method and shapes its result. `args` leaves out the
 * command's name and its subcommand's, and has a length that the arity allows. A handler fails by
 * throwing a `KeyloftError`, and returns `undefined` if it replies later or by other means.
 */
export type Handler<Db, Who = Caller> = (db: Db, args: string[], caller: Who) => Reply | undefined;

/** Redis's flags, in the order that COMMAND lists them. It hides `may_replicate`. */
export const FLAGS = [
  'write',
  'readonly',
  'denyoom',
  'admin',
  'pubsub',
  'noscript',
  'blocking',
  'loading',
  'stale',
  'skip_monitor',
  'skip_slowlog',
  'fast',
  'no_auth',
  'may_replicate',
  'no_mandatory_keys',
  'no_async_loading',
  'no_multi',
  'movablekeys',
  'allow_busy',
] as const;

export type Flag = (typeof FLAGS)[number];

/** `Text`, if it is flags with a space between each two. */
type Flags<Text extends string> = Text extends `${infer First extends Flag} ${infer Rest}`
  ? `${First} ${Flags<Rest>}`
  : Text & (Flag | '');

/** The flags of a command that cannot hold a script up. Any other must say what it costs. */
type Harmless = `${string}${'fast' | 'noscript'}${string}`;

type Keys = KeySpec | readonly KeySpec[];

/** All that is known of a command but its name. */
export interface Descriptor<Db, Who = Caller> {
  readonly arity: number;
  readonly flags: string;
  readonly keys: Keys;
  readonly notes: readonly Note[];
  readonly handler: Handler<Db, Who> | undefined;
}

/** Descriptors by name, in lower case. A subcommand's name is `container|name`. */
export type Descriptors<Db, Who = Caller> = Readonly<Record<string, Descriptor<Db, Who>>>;

/** Commands that Redis documents together. */
export interface CommandGroup<Db, Who = Caller> {
  readonly name: string;
  /** The ACL categories that its commands have, unless they say otherwise. */
  readonly categories: readonly string[];
  readonly descriptors: Descriptors<Db, Who>;
  /** The servers that have any of its commands, if not all do. */
  readonly since?: Availability;
}

/**
 * Describes a command. The `arity` counts its name, and is negative for "at least".
 *
 * Two flags are worked out. `movablekeys` follows from `keys`. `denyoom` comes from the typed method
 * of the same name, so a command states it only if it has no such method, as with SETEX, or if that
 * needs memory only at times, as with SORT.
 */
export function command<Text extends string, Db, Who>(
  arity: number,
  flags: Text & Flags<Text> & Harmless,
  keys: Keys,
  ...rest: [...notes: Note[], handler: Handler<Db, Who>]
): Descriptor<Db, Who>;
export function command<Text extends string, Db, Who>(
  arity: number,
  flags: Text & Flags<Text>,
  keys: Keys,
  cost: Cost,
  ...rest: [...notes: Note[], handler: Handler<Db, Who>]
): Descriptor<Db, Who>;
export function command<Db, Who>(
  arity: number,
  flags: string,
  keys: Keys,
  ...notes: (Note | Handler<Db, Who>)[]
): Descriptor<Db, Who> {
  const handler = notes.pop() as Handler<Db, Who>;
  return { arity, flags, keys, notes: notes as Note[], handler };
}

/** Describes a command that Redis has, and that is refused as unsupported rather than unknown. */
export function refused<Text extends string>(
  arity: number,
  flags: Text & Flags<Text>,
  ...notes: Note[]
): Descriptor<unknown, unknown> {
  return { arity, flags, keys: NO_KEYS, notes, handler: undefined };
}

/** Names a group of commands, the ACL categories that they share, and any version that all need. */
export function group<Db, Who = Caller>(
  name: string,
  categories: readonly string[],
  descriptors: Descriptors<Db, Who>,
  versions?: Since,
): CommandGroup<Db, Who> {
  return { name, categories, descriptors, ...versions };
}

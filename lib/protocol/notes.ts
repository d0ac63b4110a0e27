// What only some commands have to say. Each note is an argument of `command`, before the handler.

import type { Cost } from './costs.js';
import { REDIS_7_0, REDIS_7_2, type Since, type Version } from './versions.js';

/** One fact about a command. */
export interface Note extends Cost, Partial<Since> {
  /** What COMMAND tells cluster clients about sending it and reading its replies. */
  readonly tips?: readonly string[];
  readonly categories?: readonly string[];
  /** It replaces the descriptor's. */
  readonly arity?: number;
  /** One more than the descriptor has. */
  readonly flag?: string;
  /** Whether the note holds on a server, if it does not on all. */
  readonly holds?: (version: Version) => boolean;
  /** The servers that no longer have the command. */
  readonly dropped?: Since;
}

/** The same data may give another reply. */
export const VARIES = { tips: ['nondeterministic_output'] };

/** The same data may come in another order. */
export const ORDER_VARIES = { tips: ['nondeterministic_output_order'] };

/** Where a cluster client sends it, and how the client joins the replies. */
export function route(
  request: 'all_nodes' | 'all_shards' | 'multi_shard' | 'special',
  response?: `${'all' | 'one'}_succeeded` | `agg_${'logical_and' | 'min' | 'sum'}` | 'special',
): Pick<Note, 'tips'> {
  const tips = [`request_policy:${request}`];
  return { tips: response ? [...tips, `response_policy:${response}`] : tips };
}

/** Its ACL categories, in place of its group's. Those that its flags imply are added. */
export function inCategories(...categories: string[]): Pick<Note, 'categories'> {
  return { categories };
}

/** Its arity on the servers from before a `change`. */
export function arityBefore(change: Since, arity: number): Note {
  return before(change, { arity });
}

/** `note`, on the servers from before a `change`. */
export function before(change: Since, note: Note): Note {
  return { ...note, holds: (version) => !version.has(change) };
}

/** `note`, on the servers from a `change` on: the cost of a new option, say. */
export function after(change: Since, note: Note): Note {
  return { ...note, holds: (version) => version.has(change) };
}

/** Only the servers from before a `change` have it. */
export function until(change: Since): Pick<Note, 'dropped'> {
  return { dropped: change };
}

/** Scripts could not call a command that blocks, even though it would not have blocked there. */
export const ONCE_UNSCRIPTABLE = before(REDIS_7_2, { flag: 'noscript' });

/** Redis 6.2 counted it among the commands on the keyspace, and not those on the connection. */
export const ONCE_IN_KEYSPACE = before(REDIS_7_0, inCategories('keyspace'));

/** It must succeed on every node. */
export const ON_ALL_NODES = route('all_nodes', 'all_succeeded');

/** It must succeed on every primary. */
export const ON_ALL_SHARDS = route('all_shards', 'all_succeeded');

/** Its keys are shared out among their shards, and the counts are added up. */
export const SUMMED = route('multi_shard', 'agg_sum');

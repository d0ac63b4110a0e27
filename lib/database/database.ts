import { TRAITS } from '../core/eviction/policies.js';
import { addCommands, type CommandSet, type DefaultMode, type Mode } from '../engine/family.js';
import type { DatabaseOptions } from '../engine/options.js';
import type { Store } from '../engine/store.js';
import { TYPE_COMMANDS } from '../types/commands.js';
import { BaseDatabase, basics, type Changed } from './base.js';
import type { CommandSetName, MethodsOf } from './define.js';
import {
  adaptiveEviction,
  diffing,
  fromSnapshot,
  pubSub,
  snapshots,
  sorting,
  watching,
} from './features.js';
import type { SnapshotOptions } from './snapshot.js';

export const EVERY_SET: CommandSet[] = /* @__PURE__ */ Object.values({
  basics,
  ...TYPE_COMMANDS,
  pubSub,
  watching,
  sorting,
  diffing,
  snapshots,
  adaptiveEviction,
} satisfies { [Name in CommandSetName]: CommandSet<Name> } & { basics: CommandSet });

/* oxlint-disable typescript/no-unsafe-declaration-merging -- `addCommands` makes it true. */
export interface Database<M extends Mode = DefaultMode> extends MethodsOf<CommandSetName, M> {}

/**
 * Redis's data types and commands, in process, synchronous and typed.
 *
 * Methods have the names of Redis's commands. A missing value is `null`, a yes or no is a boolean,
 * flags are an options object, and a refusal is a `KeyloftError` with Redis's text.
 */
export class Database<M extends Mode = DefaultMode> extends BaseDatabase<M> {
  static {
    addCommands(this, EVERY_SET);
  }

  /** Creates an empty database. */
  constructor(options?: DatabaseOptions);
  /** @internal */
  constructor(store: Store, mode?: Mode);
  constructor(source?: DatabaseOptions | Store, mode?: Mode) {
    super(TRAITS, source, mode);
  }

  /**
   * Creates a database from an RDB file: the output of `snapshot`, or a dump of Redis or Valkey.
   * Throws if the file is damaged, or holds anything that would be left out.
   */
  static fromSnapshot(snapshot: Uint8Array, options?: SnapshotOptions): Database {
    return fromSnapshot<Database>(Database, EVERY_SET, snapshot, options);
  }

  /** A view of the same data that returns exact integers, or bytes, or both. */
  with<const Changes extends Mode>(changes: Changes): Database<Changed<M, Changes>> {
    return new Database(this.store, this.modeWith(changes));
  }
}

/** The typed API over one of an engine's databases. */
export function viewOf<const M extends Mode = DefaultMode>(store: Store, mode?: M): Database<M> {
  return new Database(store, mode);
}

/** Whether the command with this name is refused while there is no room. */
export function needsMemory(method: string): boolean {
  return EVERY_SET.some(({ families }) =>
    families.some((family) => family.needsMemory.includes(method)),
  );
}

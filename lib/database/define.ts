import { SIMPLE_TRAITS } from '../core/eviction/policies.js';
import { check, type Rule } from '../core/options.js';
import {
  addCommands,
  type AllOf,
  type CommandSet,
  type DefaultMode,
  type Mode,
} from '../engine/family.js';
import type { DatabaseOptions } from '../engine/options.js';
import type { Store } from '../engine/store.js';
import type { TypeMethods } from '../types/commands.js';
import { BaseDatabase, basics, type Changed } from './base.js';
import type { FeatureMethods } from './features.js';
import type { SnapshotOptions } from './snapshot.js';

interface Methods<M extends Mode> extends TypeMethods<M>, FeatureMethods<M> {}

/** The name of a set of commands, such as `'strings'`. */
export type CommandSetName = keyof Methods<Mode>;

/** The methods that the sets with these names add between them. */
export type MethodsOf<Name extends CommandSetName, M extends Mode> = AllOf<Methods<M>[Name]>;

interface Views<Name extends CommandSetName, M extends Mode> {
  /** A view of the same data that returns exact integers, or bytes, or both. */
  with<const Changes extends Mode>(changes: Changes): DatabaseWith<Name, Changed<M, Changes>>;
}

/** A database that has at least these sets of commands, such as `DatabaseWith<'strings' | 'hashes'>`. */
export type DatabaseWith<
  Name extends CommandSetName,
  M extends Mode = DefaultMode,
> = BaseDatabase<M> & MethodsOf<Name, M> & Views<Name, M>;

interface SnapshotLoader<Db> {
  /** Creates a database from an RDB file, as `Database.fromSnapshot` does. */
  fromSnapshot(snapshot: Uint8Array, options?: SnapshotOptions): Db;
}

/** A class that `defineDatabase` has made. It takes the options of `Database`. */
export type DatabaseClass<Name extends CommandSetName> = (new (
  options?: DatabaseOptions,
) => DatabaseWith<Name>) &
  ('snapshots' extends Name ? SnapshotLoader<DatabaseWith<Name>> : unknown);

const setRule: Rule = [
  "a set of commands from 'keyloft/database', such as strings",
  (set) => Array.isArray(Object(set).families),
];

/**
 * A class like `Database` with only the commands of `sets`, so that a bundle carries no others.
 * Every such class has the commands on keys and their lifetimes, transactions, `stats` and `close`.
 */
export function defineDatabase<Name extends CommandSetName = never>(
  ...sets: CommandSet<Name>[]
): DatabaseClass<Name>;
export function defineDatabase(...sets: CommandSet[]): object {
  for (const set of sets) check('Each argument of defineDatabase', set, setRule);
  const policies = sets.find((set) => set.policies)?.policies ?? SIMPLE_TRAITS;
  class Database extends BaseDatabase<Mode> {
    constructor(source?: DatabaseOptions | Store, mode?: Mode) {
      super(policies, source, mode);
    }

    with(changes: Mode): Database {
      return new Database(this.store, this.modeWith(changes));
    }
  }
  addCommands(Database, [basics, ...new Set(sets)]);
  for (const set of sets) Object.assign(Database, set.statics?.(Database, sets));
  return Database;
}

// What a database may lack, besides a whole type.

import { TRAITS } from '../core/eviction/policies.js';
import { checkOptions, flag, nonNegativeNumber } from '../core/options.js';
import { fail } from '../engine/errors.js';
import { type CommandSet, commandSet, type Mode } from '../engine/family.js';
import { type DatabaseOptions, databaseRules } from '../engine/options.js';
import { DumpCommands } from '../types/key/dump-commands.js';
import { SortCommands } from '../types/key/sort-commands.js';
import { LcsCommands } from '../types/string/lcs-commands.js';
import { type BaseDatabase, storeOf } from './base.js';
import { PubSubCommands } from './commands/pub-sub.js';
import { SnapshotCommands } from './commands/snapshot.js';
import { TransactionWatchCommands } from './commands/watch.js';
import { loaderFor, readSnapshot, revived, type SnapshotOptions } from './snapshot.js';

/** The methods that each feature adds to a database in mode `M`. */
export interface FeatureMethods<M extends Mode> {
  pubSub: PubSubCommands<M>;
  watching: TransactionWatchCommands<M>;
  sorting: SortCommands<M>;
  diffing: LcsCommands<M>;
  snapshots: DumpCommands<M> & SnapshotCommands<M>;
  adaptiveEviction: object;
}

/** `publish`, `subscribe` and their kin, through which keyspace events arrive too. */
export const pubSub: CommandSet<'pubSub'> = /* @__PURE__ */ commandSet('pubSub', PubSubCommands);

/** The `watch` command, for a transaction that spans an await. */
export const watching: CommandSet<'watching'> = /* @__PURE__ */ commandSet(
  'watching',
  TransactionWatchCommands,
);

/** The `sort` command. */
export const sorting: CommandSet<'sorting'> = /* @__PURE__ */ commandSet('sorting', SortCommands);

/** The `lcs` command, which finds what two strings have in common. */
export const diffing: CommandSet<'diffing'> = /* @__PURE__ */ commandSet('diffing', LcsCommands);

/** `snapshot`, `dump`, `restore` and the static `fromSnapshot`. They work on values of every type. */
export const snapshots: CommandSet<'snapshots'> = {
  name: 'snapshots',
  families: [DumpCommands, SnapshotCommands],
  statics: (Class: new () => BaseDatabase, sets) => ({
    fromSnapshot: fromSnapshot.bind(undefined, Class, sets),
  }),
};

/** The policy `allkeys-adaptive`. Every database has the others. */
export const adaptiveEviction: CommandSet<'adaptiveEviction'> = {
  name: 'adaptiveEviction',
  families: [],
  policies: TRAITS,
};

/** A new instance of `Class`, which has `sets`, that holds one database of an RDB file. */
export function fromSnapshot<Db extends BaseDatabase>(
  Class: new (options: DatabaseOptions) => Db,
  sets: readonly CommandSet[],
  snapshot: Uint8Array,
  options: SnapshotOptions = {},
): Db {
  checkOptions(options, {
    ...databaseRules,
    database: nonNegativeNumber,
    ignoreRest: flag,
    ignoreModules: flag,
  });
  const { database = 0, ignoreRest, ignoreModules, ...rest } = options;
  const db = new Class(rest);
  const store = storeOf(db);
  const leaveOut = (what: string) => (): void => {
    if (!ignoreRest) fail(`ERR the snapshot has ${what}; set ignoreRest, or use a StandIn`);
  };
  store.engine.atomically(() =>
    readSnapshot(snapshot, {
      database: (index, size) =>
        index === database ? loaderFor(store, size) : leaveOut(`keys in database ${index}`),
      attach: (index, attachment) =>
        index === database
          ? store.attach(revived(attachment, sets))
          : leaveOut(`data in database ${index}`)(),
      encodings: store.encodings,
      ignoreModules,
      library: leaveOut('function libraries'),
    }),
  );
  return db;
}

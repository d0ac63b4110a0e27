import { checkOptions, flag, nonNegativeNumber, oneOf, type Rules } from '../core/options.js';
import { AdminCommands } from './commands/admin.js';
import { DumpCommands } from './commands/dump.js';
import { GeoCommands } from '../types/geo/commands.js';
import { HashExpiryCommands } from '../types/hash/expiry-commands.js';
import { HashCommands } from '../types/hash/commands.js';
import { ListCommands } from '../types/list/commands.js';
import { SetCommands } from '../types/set/commands.js';
import { SortedSetAlgebraCommands } from '../types/sorted-set/commands/algebra.js';
import { SortedSetPopCommands } from '../types/sorted-set/commands/pop.js';
import { SortedSetRangeCommands } from '../types/sorted-set/commands/range.js';
import { SortedSetCommands } from '../types/sorted-set/commands/members.js';
import { ExpiryCommands } from '../types/key/expiry-commands.js';
import { KeyCommands } from '../types/key/commands.js';
import { LcsCommands } from '../types/string/lcs-commands.js';
import { PubSubCommands } from './commands/pub-sub.js';
import { SortCommands } from '../types/key/sort-commands.js';
import { StringCommands } from '../types/string/commands.js';
import { TransactionCommands } from './commands/transaction.js';
import { BitmapCommands } from '../types/bitmap/commands.js';
import { BloomCommands } from '../types/bloom/commands.js';
import { HyperLogLogCommands } from '../types/hyperloglog/commands.js';
import { StreamCommands } from '../types/stream/commands/entries.js';
import { StreamClaimCommands } from '../types/stream/commands/claim.js';
import { StreamGroupCommands } from '../types/stream/commands/group.js';
import { StreamInfoCommands } from '../types/stream/commands/info.js';
import { StreamReadCommands } from '../types/stream/commands/read.js';
import { Engine } from '../engine/engine.js';
import { fail } from '../engine/errors.js';
import { type Commands, type DefaultMode, mergeFamilies, type Mode } from '../engine/family.js';
import { type DatabaseOptions, databaseRules } from '../engine/options.js';
import { loaderFor, readSnapshot, type SnapshotOptions } from './snapshot.js';
import { Store } from '../engine/store.js';

const AllCommands: typeof Commands = /* @__PURE__ */ mergeFamilies([
  AdminCommands,
  DumpCommands,
  ExpiryCommands,
  KeyCommands,
  LcsCommands,
  PubSubCommands,
  SortCommands,
  StringCommands,
  TransactionCommands,
  GeoCommands,
  HashCommands,
  HashExpiryCommands,
  ListCommands,
  SetCommands,
  BitmapCommands,
  BloomCommands,
  HyperLogLogCommands,
  StreamCommands,
  StreamClaimCommands,
  StreamGroupCommands,
  StreamInfoCommands,
  StreamReadCommands,
  SortedSetAlgebraCommands,
  SortedSetPopCommands,
  SortedSetRangeCommands,
  SortedSetCommands,
]);

const modeRules: Rules<Mode> = {
  integers: /* @__PURE__ */ oneOf(['number', 'bigint']),
  strings: /* @__PURE__ */ oneOf(['text', 'bytes']),
};

/** Mode `M`, with the choices that `Changes` makes. */
type Changed<M extends Mode, Changes extends Mode> = {
  [Name in keyof Mode]-?: Changes[Name] extends string ? Changes[Name] : M[Name];
};

/* oxlint-disable typescript/no-unsafe-declaration-merging -- `mergeFamilies` makes it true. */
export interface Database<M extends Mode = DefaultMode>
  extends
    AdminCommands<M>,
    DumpCommands<M>,
    ExpiryCommands<M>,
    KeyCommands<M>,
    LcsCommands<M>,
    PubSubCommands<M>,
    SortCommands<M>,
    StringCommands<M>,
    TransactionCommands<M>,
    GeoCommands<M>,
    HashCommands<M>,
    HashExpiryCommands<M>,
    ListCommands<M>,
    BitmapCommands<M>,
    BloomCommands<M>,
    HyperLogLogCommands<M>,
    StreamCommands<M>,
    StreamClaimCommands<M>,
    StreamGroupCommands<M>,
    StreamInfoCommands<M>,
    StreamReadCommands<M>,
    SetCommands<M>,
    SortedSetAlgebraCommands<M>,
    SortedSetPopCommands<M>,
    SortedSetRangeCommands<M>,
    SortedSetCommands<M> {}

/**
 * Redis's data types and commands, in process, synchronous and typed.
 *
 * Methods have the names of Redis's commands. A missing value is `null`, a yes or no is a boolean,
 * flags are an options object, and a refusal is a `KeyloftError` with Redis's text.
 */
export class Database<M extends Mode = DefaultMode> extends AllCommands<M> {
  /** Creates an empty database. */
  constructor(options?: DatabaseOptions);
  constructor(source?: DatabaseOptions | Store, mode: Mode = {}) {
    super(source instanceof Store ? source : new Engine(source).store(0), mode);
  }

  /**
   * Creates a database from an RDB file: the output of `snapshot`, or a dump of Redis 7.0 to 8.0.
   * Throws if the file is damaged, or holds anything that would be left out.
   */
  static fromSnapshot(snapshot: Uint8Array, options: SnapshotOptions = {}): Database {
    checkOptions(options, {
      ...databaseRules,
      database: nonNegativeNumber,
      ignoreRest: flag,
      ignoreModules: flag,
    });
    const { database = 0, ignoreRest, ignoreModules, ...rest } = options;
    const db = new Database(rest);
    const leaveOut = (what: string) => (): void => {
      if (!ignoreRest) fail(`ERR the snapshot has ${what}; set ignoreRest, or use a StandIn`);
    };
    db.transaction(() =>
      readSnapshot(snapshot, {
        database: (index, size) =>
          index === database ? loaderFor(db.store, size) : leaveOut(`keys in database ${index}`),
        encodings: db.store.encodings,
        ignoreModules,
        library: leaveOut('function libraries'),
      }),
    );
    return db;
  }

  /** A view of the same data that returns exact integers, or bytes, or both. */
  with<const Changes extends Mode>(changes: Changes): Database<Changed<M, Changes>> {
    checkOptions<Mode>(changes, modeRules);
    return viewOf(this.store, {
      integers: changes.integers ?? (this.returnsBigints ? 'bigint' : 'number'),
      strings: changes.strings ?? (this.returnsBytes ? 'bytes' : 'text'),
    } as Changed<M, Changes>);
  }

  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }
}

/** The store behind `db`, for the layers that are built on it. */
export function storeOf(db: Database<Mode>): Store {
  return db['store'];
}

/** The typed API over one of an engine's databases. */
export function viewOf<const M extends Mode = DefaultMode>(store: Store, mode?: M): Database<M> {
  return Reflect.construct(Database, [store, mode]) as Database<M>;
}

import type { PolicyTable } from '../core/eviction/policies.js';
import { INTERNALS } from '../core/internals.js';
import { checkOptions, oneOf, type Rules } from '../core/options.js';
import { Engine } from '../engine/engine.js';
import {
  Commands,
  type CommandSet,
  commandSet,
  type DefaultMode,
  type Mode,
} from '../engine/family.js';
import type { DatabaseOptions } from '../engine/options.js';
import { Store } from '../engine/store.js';
import { KeyCommands } from '../types/key/commands.js';
import { ExpiryCommands } from '../types/key/expiry-commands.js';
import { AdminCommands } from './commands/admin.js';
import { TransactionCommands } from './commands/transaction.js';

const modeRules: Rules<Mode> = {
  integers: /* @__PURE__ */ oneOf(['number', 'bigint']),
  strings: /* @__PURE__ */ oneOf(['text', 'bytes']),
};

/**
 * Mode `M`, with the choices that `Changes` makes. The condition has the compiler spell out the result,
 * which a user's own declarations can then name.
 */
export type Changed<M extends Mode, Changes extends Mode> = M extends unknown
  ? {
      [Name in keyof Mode]-?: Changes[Name] extends string ? Changes[Name] : M[Name];
    }
  : never;

/* oxlint-disable typescript/no-unsafe-declaration-merging -- each subclass adds `basics`. */
export interface BaseDatabase<M extends Mode = DefaultMode>
  extends AdminCommands<M>, KeyCommands<M>, ExpiryCommands<M>, TransactionCommands<M> {}

/** What every database has: the commands on keys of any type, transactions, and its settings. */
export abstract class BaseDatabase<M extends Mode = DefaultMode> extends Commands<M> {
  /** @internal Creates an empty database, or a view of a store. */
  constructor(policies: PolicyTable, source?: DatabaseOptions | Store, mode: Mode = {}) {
    super(source instanceof Store ? source : new Engine(policies, source).store(0), mode);
  }

  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  get [INTERNALS](): Store {
    return this.store;
  }

  /** @internal The mode for a view that makes these changes. */
  protected modeWith(changes: Mode): Mode {
    checkOptions(changes, modeRules);
    return {
      integers: changes.integers ?? (this.returnsBigints ? 'bigint' : 'number'),
      strings: changes.strings ?? (this.returnsBytes ? 'bytes' : 'text'),
    };
  }
}

/** The commands that every subclass must add. */
export const basics: CommandSet = /* @__PURE__ */ commandSet(
  'basics',
  AdminCommands,
  KeyCommands,
  ExpiryCommands,
  TransactionCommands,
);

/** The store behind `db`, for the layers that are built on it. */
export function storeOf(db: BaseDatabase<Mode>): Store {
  return db[INTERNALS];
}

import type { RemovalReason } from '../core/keyspace.js';
import { callback, flag, numberRule, positiveInteger, type Rules } from '../core/options.js';
import {
  type EvictionOptions,
  evictionRules,
  type KeyspaceOptions,
  keyspaceRules,
} from '../core/settings.js';
import { LONGEST_STRING } from '../encoding/bytes.js';
import { areEventFlags } from './audience/notifications.js';
import type { TypeName } from './stored.js';

/** Settings that Redis also has, under the same names. */
export interface Tuning {
  /** The keyspace events to publish, in Redis's letters, such as `'KEA'`. Defaults to none. */
  notifyKeyspaceEvents: string;
  /** The most bytes that a string may grow to. Defaults to 512 MB, which is also the most. */
  protoMaxBulkLen: number;
  /** The most entries in a stream's block, the unit of approximate trimming. Defaults to 100. */
  streamNodeMaxEntries: number;
  /** The most bytes in a stream's block. Defaults to 4,096. */
  streamNodeMaxBytes: number;
  /** The size at which a sparse HyperLogLog becomes dense. Defaults to 3,000 bytes. */
  hllSparseMaxBytes: number;
}

/** The options that `configure` can change at run time. */
export interface DatabaseSettings extends EvictionOptions, Partial<Tuning> {}

/** The options of a `Database`. It is unbounded by default, and its policy is `noeviction`. */
export interface DatabaseOptions extends KeyspaceOptions, DatabaseSettings {
  /** Called for each key that has left or been overwritten, once the command has ended. */
  onRemove?: (key: string, type: TypeName, reason: RemovalReason) => void;
  /** Reads the clock at every access, so that `objectIdletime` can answer. */
  trackIdleTime?: boolean;
}

export const defaultTuning: Readonly<Tuning> = {
  notifyKeyspaceEvents: '',
  protoMaxBulkLen: LONGEST_STRING,
  streamNodeMaxEntries: 100,
  streamNodeMaxBytes: 4096,
  hllSparseMaxBytes: 3000,
};

const count = /* @__PURE__ */ numberRule(
  'an integer, 0 or more',
  (value) => Number.isInteger(value) && value >= 0,
);

export const settingsRules: Rules<DatabaseSettings> = /* @__PURE__ */ (() => ({
  ...evictionRules,
  notifyKeyspaceEvents: ['letters from Ag$lshzxetdnKEm', areEventFlags],
  protoMaxBulkLen: positiveInteger,
  streamNodeMaxEntries: count,
  streamNodeMaxBytes: count,
  hllSparseMaxBytes: count,
}))();

export const databaseRules: Rules<DatabaseOptions> = /* @__PURE__ */ (() => ({
  ...keyspaceRules,
  ...settingsRules,
  onRemove: callback,
  trackIdleTime: flag,
}))();

// The versions of the RDB format. Valkey left Redis's line after 11, and numbers its own from 80.

import { checkOptions, type Rules } from '../../core/options.js';

/** A version that can be written. */
export type RdbVersion = 10 | 11 | 12;

/** The options of `snapshot` and `dump`. */
export interface RdbOptions {
  /**
   * The version of the format. Redis loads 12, the default, from 7.4 on. Valkey and Redis 7.2 need
   * 11 or 10, and Redis 7.0 needs 10. Only 12 can hold the deadlines of a hash's fields.
   */
  rdbVersion?: RdbVersion;
}

export const DEFAULT_VERSION = 12;
export const NEWEST_VERSION = 14;
export const VALKEY_VERSION = 80;
export const FIRST_WITH_CHECKSUM = 5;

const rdbRules: Rules<RdbOptions> = {
  rdbVersion: ['10, 11 or 12', (value) => value === 10 || value === 11 || value === 12],
};

/** The version that `options` ask for, once they are checked. */
export function versionIn(options: RdbOptions = {}): RdbVersion {
  checkOptions(options, rdbRules);
  return options.rdbVersion ?? DEFAULT_VERSION;
}

// The versions of the RDB format. Valkey left Redis's line after 11, and numbers its own from 80.

import { KeyloftError } from '../../core/error.js';
import { checkOptions, type Rules } from '../../core/options.js';

/** A version that can be written. */
export type RdbVersion = 9 | 10 | 11 | 12 | 80;

/** The options of `snapshot` and `dump`. */
export interface RdbOptions {
  /**
   * The version of the format. Redis loads 12, the default, from 7.4 on. Redis 7.2 and Valkey
   * load up to 11, Redis 7.0 up to 10, and Redis 6.2 up to 9. Valkey 9 also loads its own, 80. Only
   * 12 and 80 can hold the deadlines of a hash's fields, and 9 leaves out a stream's counts of
   * entries added and read.
   */
  rdbVersion?: RdbVersion;
}

export const DEFAULT_VERSION = 12;
export const NEWEST_VERSION = 14;
export const VALKEY_VERSION = 80;
export const FIRST_WITH_CHECKSUM = 5;
/** Redis 7.0's. It brought functions too, and listpacks for types other than the stream. */
export const FIRST_WITH_LISTPACKS = 10;

const rdbRules: Rules<RdbOptions> = {
  rdbVersion: ['9, 10, 11, 12 or 80', (value) => [9, 10, 11, 12, 80].includes(value as number)],
};

/** The version that `options` ask for, once they are checked. */
export function versionIn(
  options: RdbOptions = {},
  otherwise: RdbVersion = DEFAULT_VERSION,
): RdbVersion {
  checkOptions(options, rdbRules);
  return options.rdbVersion ?? otherwise;
}

/** Refuses to write `what`, rather than leave it out. */
export function cannotHold(what: string, version: RdbVersion): never {
  throw new KeyloftError(`UNSUPPORTED cannot write ${what} in RDB version ${version}`);
}

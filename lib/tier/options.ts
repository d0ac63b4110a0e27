import { callback, duration, numberRule, type Rules } from '../core/options.js';

/** The options that every tier takes. Durations are milliseconds. */
export interface TierOptions {
  /** What the caches that share entries have in common. Different names never meet. */
  name: string;
  /** The longest that an entry is kept, in the tier or in memory, whatever its TTL. Defaults to a day. */
  maxTtl?: number;
  /** As the cache's option of this name, which comes first. It is also called on each connection. */
  rebuildGuard?: () => unknown;
  /** As the cache's option of this name, which comes first. */
  guardTtl?: number;
}

export const DEFAULT_MAX_TTL = 86_400_000;

/** A time that a tier can store as an expiry. */
export const wholeMilliseconds = /* @__PURE__ */ numberRule(
  'a whole number of milliseconds above 0',
  (ms) => Number.isSafeInteger(ms) && ms > 0,
);

export const commonRules: Rules<TierOptions> = {
  name: [
    'a well-formed string that is not empty',
    (name) => typeof name === 'string' && name !== '' && name.isWellFormed(),
  ],
  maxTtl: wholeMilliseconds,
  rebuildGuard: callback,
  guardTtl: duration,
};

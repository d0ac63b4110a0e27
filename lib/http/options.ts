import type { Clock } from '../core/clock.js';
import { callback, duration, flag, type Rules } from '../core/options.js';
import { keyspaceRules, type MemorySize } from '../core/settings.js';

/** Options for `cachedFetch`. */
export interface CachedFetchOptions {
  /** The most memory for stored responses: bytes, `'32mb'` or `'5%'`. */
  maxMemory: MemorySize;
  /** A larger body is passed on and not stored. Defaults to an eighth of `maxMemory`. */
  maxBodySize?: MemorySize;
  /** `false` also stores private and authorised responses, for a program with one user. */
  shared?: boolean;
  /** How long a call waits for another's request before it makes its own. Defaults to 5 seconds. */
  maxWait?: number;
  /** Makes the requests. Defaults to the global `fetch`, as it is when the cache is made. */
  fetch?: typeof fetch;
  /** Is given a promise for each request, so that an edge runtime keeps it alive. It never rejects. */
  waitUntil?: (work: Promise<void>) => void;
  /** Is told of a failure that a stale response hid from the caller. Defaults to logging. */
  onError?: (error: unknown) => void;
  /** The source of time and timers. */
  clock?: Clock;
}

export const cachedFetchRules: Rules<CachedFetchOptions> = {
  maxMemory: keyspaceRules.maxMemory,
  maxBodySize: keyspaceRules.maxMemory,
  shared: flag,
  maxWait: duration,
  fetch: callback,
  waitUntil: callback,
  onError: callback,
  clock: keyspaceRules.clock,
};

import type { Rules } from '../../core/options.js';
import { type MemorySize, parseMemorySize } from '../../core/settings.js';
import { commonRules, DEFAULT_MAX_TTL, type TierOptions, wholeMilliseconds } from '../options.js';

/** The options of `browserTier`. Durations are milliseconds. */
export interface BrowserTierOptions extends TierOptions {
  /** The most that the stored entries may come to, in bytes or as text. Defaults to `'50mb'`. */
  maxStorage?: MemorySize;
  /** How long IndexedDB may be silent before the cache goes on without it. Defaults to 2,000. */
  deadline?: number;
  /** How long a tab that is loading may be silent before another takes over. Defaults to 2,000. */
  lease?: number;
}

/** The options, with the defaults filled in. */
export interface Config extends TierOptions {
  readonly maxTtl: number;
  readonly maxBytes: number;
  readonly deadline: number;
  readonly lease: number;
  /** The name of the database and of the channel, and the start of each lock's. */
  readonly address: string;
}

export const tierRules: Rules<BrowserTierOptions> = {
  ...commonRules,
  maxStorage: [
    "a finite number of bytes above 0, or such as '50mb'",
    (size) => {
      const bytes = typeof size === 'string' && size.endsWith('%') ? NaN : parseMemorySize(size);
      return bytes > 0 && bytes < Infinity;
    },
  ],
  deadline: wholeMilliseconds,
  lease: wholeMilliseconds,
};

export function withDefaults({
  maxStorage = '50mb',
  deadline = 2000,
  lease = 2000,
  maxTtl = DEFAULT_MAX_TTL,
  ...rest
}: BrowserTierOptions): Config {
  const address = `keyloft-tier:${encodeURIComponent(rest.name)}`;
  return { ...rest, maxBytes: parseMemorySize(maxStorage), deadline, lease, maxTtl, address };
}

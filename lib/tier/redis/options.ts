import {
  callback,
  checkOptions,
  duration,
  numberRule,
  object,
  type Rules,
} from '../../core/options.js';
import { type Rate, rate } from '../../core/rate-limiter.js';
import { type BreakerOptions, breakerRules } from '../../loading/origin/breaker.js';
import { hasMethod } from '../../loading/options.js';
import { type Codec, defaultCodec } from './codec.js';

/** The options of `redisTier`. Durations are milliseconds. */
export interface RedisTierOptions {
  /** What the caches that share entries have in common. Different names never meet. */
  name: string;
  /** Turns values into what Redis stores, and back. Defaults to devalue's format. */
  codec?: Codec;
  /** How long to wait for Redis before going on without it. Defaults to 250. */
  deadline?: number;
  /** When to stop asking Redis, and how often to try it again. Defaults to 5 failures and 1,000. */
  breaker?: BreakerOptions;
  /** How long a dead process's load keeps others waiting. A live one renews it. Defaults to 5,000. */
  lease?: number;
  /** How often to check that no invalidation has been missed. Defaults to 2,000. */
  heartbeat?: number;
  /** The longest that an entry is kept, in Redis or in memory, whatever its TTL. Defaults to a day. */
  maxTtl?: number;
  /** As `rateLimit`, for all the processes together. */
  rate?: Rate;
  /** As `keyRateLimit`, for all the processes together. */
  ratePerKey?: Rate;
  /** Rebuilds the cache's guard. It is called on each connection, and before `guardTtl` is up. */
  rebuildGuard?: () => unknown;
  /** How long the cache's guard rules keys out, from the start of a rebuild. Defaults to 10 minutes. */
  guardTtl?: number;
}

/** What a tier counts. */
export interface TierCounts {
  /** Loads that Redis answered. */
  hits: number;
  /** Loads that this process did for the fleet, under a lease. */
  misses: number;
  /** Loads that waited for another process's lease. */
  waits: number;
  /** Loads that went to the origin without Redis. */
  bypassed: number;
  /** Requests to Redis that failed or passed the deadline. */
  failures: number;
}

/** The options, with the defaults filled in. */
export type Config = Omit<RedisTierOptions, 'breaker'> &
  Required<
    Pick<RedisTierOptions, 'codec' | 'deadline' | 'lease' | 'heartbeat' | 'maxTtl' | 'guardTtl'>
  > &
  Required<BreakerOptions>;

/** A time that Redis can take as an expiry. */
export const wholeMilliseconds = /* @__PURE__ */ numberRule(
  'a whole number of milliseconds above 0',
  (ms) => Number.isSafeInteger(ms) && ms > 0,
);

export const tierRules: Rules<RedisTierOptions> = {
  name: [
    'a well-formed string that is not empty',
    (name) => typeof name === 'string' && name !== '' && name.isWellFormed(),
  ],
  codec: [
    'an object with encode() and decode()',
    (codec) => hasMethod(codec, 'encode') && hasMethod(codec, 'decode'),
  ],
  deadline: wholeMilliseconds,
  breaker: object,
  lease: wholeMilliseconds,
  heartbeat: wholeMilliseconds,
  maxTtl: wholeMilliseconds,
  rate,
  ratePerKey: rate,
  rebuildGuard: callback,
  guardTtl: duration,
};

export function withDefaults({
  codec = defaultCodec,
  deadline = 250,
  breaker = {},
  lease = 5000,
  heartbeat = 2000,
  maxTtl = 86_400_000,
  guardTtl = 600_000,
  ...rest
}: RedisTierOptions): Config {
  checkOptions(breaker, breakerRules);
  const { failures = 5, cooldown = 1000 } = breaker;
  return { ...rest, codec, deadline, failures, cooldown, lease, heartbeat, maxTtl, guardTtl };
}

/** What the lock and the limiter both take. */
export interface RequestOptions {
  /** The milliseconds to wait for each of Redis's replies. Defaults to 5 seconds. */
  deadline?: number;
}

/** It is longer than a tier's, since a lock or a limiter has nothing to fall back on. */
export const REQUEST_DEADLINE = 5000;

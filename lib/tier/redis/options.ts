import { type BreakerOptions, breakerRules } from '../../core/circuit-breaker.js';
import { checkOptions, hasMethod, object, type Rules } from '../../core/options.js';
import { type Rate, rate } from '../../core/rate-limiter.js';
import { commonRules, DEFAULT_MAX_TTL, type TierOptions, wholeMilliseconds } from '../options.js';
import { type Codec, defaultCodec } from './codec.js';

/** The options of `redisTier`. Durations are milliseconds. */
export interface RedisTierOptions extends TierOptions {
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
  /** As `rateLimit`, for all the processes together. */
  rate?: Rate;
  /** As `keyRateLimit`, for all the processes together. */
  ratePerKey?: Rate;
}

/** The options, with the defaults filled in. */
export type Config = Omit<RedisTierOptions, 'breaker'> &
  Required<Pick<RedisTierOptions, 'codec' | 'deadline' | 'lease' | 'heartbeat' | 'maxTtl'>> &
  Required<BreakerOptions>;

export const tierRules: Rules<RedisTierOptions> = {
  ...commonRules,
  codec: [
    'an object with encode() and decode()',
    (codec) => hasMethod(codec, 'encode') && hasMethod(codec, 'decode'),
  ],
  deadline: wholeMilliseconds,
  breaker: object,
  lease: wholeMilliseconds,
  heartbeat: wholeMilliseconds,
  rate,
  ratePerKey: rate,
};

export function withDefaults({
  codec = defaultCodec,
  deadline = 250,
  breaker = {},
  lease = 5000,
  heartbeat = 2000,
  maxTtl = DEFAULT_MAX_TTL,
  ...rest
}: RedisTierOptions): Config {
  checkOptions(breaker, breakerRules);
  const { failures = 5, cooldown = 1000 } = breaker;
  return { ...rest, codec, deadline, failures, cooldown, lease, heartbeat, maxTtl };
}

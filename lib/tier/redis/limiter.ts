import { systemClock } from '../../core/clock.js';
import { check, checkOptions, duration, positiveInteger } from '../../core/options.js';
import type { Rate, RateDecision } from '../../core/rate-limiter.js';
import type { Value } from '../../database/arguments.js';
import { quotaKey } from '../../database/limiter.js';
import { within } from './deadline.js';
import { type Driver, driverFor, type RedisClient, Script } from './driver.js';
import { toId } from './ids.js';
import { REQUEST_DEADLINE, type RequestOptions, tierRules, wholeMilliseconds } from './options.js';
import { UNLINK } from './scripts.js';

/** The options of a `RedisRateLimiter`. */
export interface RedisRateLimiterOptions extends Rate, RequestOptions {
  /** What the limiters that share their quotas have in common. */
  name: string;
}

/**
 * The sliding-window log of `RateLimiter`, on Redis's clock. The key is a list: the units in use,
 * and then each grant as its time and its count, oldest first. The arguments are the limit, the
 * window, the cost and whether to take it. The reply is whether the units fit, how many are free,
 * and the age of the grant whose end would make them fit.
 */
const TAKE = /* @__PURE__ */ new Script<[allowed: number, free: number, age: number]>(`
local log, limit, window, cost = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local function number(index) return tonumber(redis.call('LINDEX', log, index)) end
local time, latest = redis.call('TIME'), number(-2)
-- A clock that is set back counts as standing still.
local now = math.max(time[1] * 1000 + math.floor(time[2] / 1000), latest or 0)

local used, head = number(0) or 0, 1
while used > 0 and number(head) + window <= now do
  used, head = used - number(head + 1), head + 2
end
if head > 1 then
  redis.call('LTRIM', log, head - 1, -1)
  redis.call('LSET', log, 0, used)
end

local free = limit - used
if cost > limit then return { 0, free, 0 } end
if cost > free then
  local freed, last = free + number(2), 1
  while freed < cost do
    last = last + 2
    freed = freed + number(last + 1)
  end
  return { 0, free, now - number(last) }
end
if ARGV[4] == 'peek' then return { 1, free, 0 } end

if latest == now then
  redis.call('LSET', log, -1, number(-1) + cost)
elseif number(0) then
  redis.call('RPUSH', log, now, cost)
else
  redis.call('RPUSH', log, 0, now, cost)
end
redis.call('LSET', log, 0, used + cost)
redis.call('PEXPIREAT', log, now + math.ceil(window))
return { 1, free - cost, 0 }
`);

/** Over a thousand years. It stands in for an endless window, which Redis can't count to. */
const LONGEST_WINDOW = 2 ** 45;

/** Takes `cost` units of the quota at `key`, if they all fit. With `dryRun`, it only asks. */
export async function takeFromWindow(
  driver: Driver,
  key: string,
  { limit, window }: Rate,
  cost: number,
  dryRun: boolean,
): Promise<RateDecision> {
  const args = [limit, Math.min(window, LONGEST_WINDOW), cost, dryRun ? 'peek' : 'take'];
  const [allowed, free, age] = (await TAKE.run(driver, [key], args.map(String))).map(Number);
  const retryAfter = allowed ? 0 : cost > limit ? Infinity : window - age;
  // Another process may have a higher limit, as during a deployment.
  return { allowed: allowed === 1, remaining: Math.max(free, 0), retryAfter };
}

/**
 * A `RateLimiter` whose quotas are kept in Redis, for all the processes that use its `name`. Its
 * methods reject with the code `UNREACHABLE` if Redis does not answer.
 */
export class RedisRateLimiter {
  readonly #driver: Driver;
  readonly #rate: Rate;
  readonly #prefix: string;
  readonly #deadline: number;

  constructor(client: RedisClient, options: RedisRateLimiterOptions) {
    const required = { name: tierRules.name, limit: positiveInteger, window: duration };
    this.#driver = driverFor(client);
    checkOptions(options, { ...required, deadline: wholeMilliseconds });
    for (const name of ['name', 'limit', 'window'] as const) {
      check(name, options[name], required[name]);
    }
    this.#rate = { limit: options.limit, window: options.window };
    this.#prefix = `keyloft:limiter:${encodeURIComponent(options.name)}:`;
    this.#deadline = options.deadline ?? REQUEST_DEADLINE;
  }

  /** Takes `cost` units of the quota of `key` if they all fit. A refusal takes nothing. */
  take(key: Value, cost = 1): Promise<RateDecision> {
    return this.#take(key, cost, false);
  }

  /** Says whether `take` would be allowed, and takes nothing. */
  peek(key: Value, cost = 1): Promise<RateDecision> {
    return this.#take(key, cost, true);
  }

  /** Gives `key` its whole quota back. */
  async reset(key: Value): Promise<void> {
    const log = this.#logOf(key);
    await within(systemClock, this.#deadline, UNLINK.run(this.#driver, [log], []));
  }

  async #take(key: Value, cost: number, dryRun: boolean): Promise<RateDecision> {
    check('cost', cost, positiveInteger);
    const request = takeFromWindow(this.#driver, this.#logOf(key), this.#rate, cost, dryRun);
    return within(systemClock, this.#deadline, request);
  }

  #logOf(key: Value): string {
    return this.#prefix + toId(quotaKey(key));
  }
}

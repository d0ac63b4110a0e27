import { randomUUID } from 'node:crypto';
import { systemClock } from '../../core/clock.js';
import { check, checkOptions, duration, positiveInteger } from '../../core/options.js';
import type { Rate, RateDecision } from '../../core/rate-limiter.js';
import { quotaKey, type Value } from '../../core/text.js';
import { commonRules, wholeMilliseconds } from '../options.js';
import { type Answer, keeperOf, keptScript, unsafe } from './coordination/keeper.js';
import { REQUEST_DEADLINE, type RequestOptions } from './coordination/options.js';
import { within } from './deadline.js';
import { type Driver, driverFor, type RedisClient } from './driver.js';
import { toId } from './ids.js';

/** The options of a `RedisRateLimiter`. */
export interface RedisRateLimiterOptions extends Rate, RequestOptions {
  /** What the limiters that share their quotas have in common. */
  name: string;
}

/** How long a copy of a request is known for one, if the window is no shorter. */
const RECEIPT_LIFE = 60_000;

/**
 * The sliding-window log of `RateLimiter`, on Redis's clock. The first key is a list: the units in
 * use, and then each grant as its time and its count, oldest first. The second is the request's
 * receipt, which answers a copy that the client resends. The arguments are an action, the limit, the
 * window, the cost and whether to refuse an unsafe policy. The reply is whether the units fit, how
 * many are free, and the age of the grant whose end would make them fit.
 */
const TAKE = /* @__PURE__ */ keptScript(`
local log, receipt, action = KEYS[1], KEYS[2], ARGV[1]
local limit, window, cost = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local function number(at) return tonumber(redis.call('LINDEX', log, at)) end

local function served(free)
  redis.call('SET', receipt, free)
  keep(receipt, now + math.min(math.ceil(window), ${RECEIPT_LIFE}))
  return { 1, free, 0 }
end

local noted = tonumber(redis.call('GET', receipt))
if noted then return { 1, noted, 0 } end
if action == 'reset' then
  drop(log)
  return served(limit)
end
local threat = ARGV[5] == 'true' and threatTo(log)
if threat then return threat end

-- If the clock has been set back, the grants go back with it, or they would outlast the window.
local latest = number(-2)
if latest and latest > now then
  local items = redis.call('LRANGE', log, 0, -1)
  redis.call('DEL', log)
  for i, item in ipairs(items) do
    redis.call('RPUSH', log, i % 2 == 0 and item - (latest - now) or item)
  end
  latest = now
  keep(log, now + math.ceil(window))
end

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
if action == 'peek' then return { 1, free, 0 } end

if latest == now then
  redis.call('LSET', log, -1, number(-1) + cost)
elseif number(0) then
  redis.call('RPUSH', log, now, cost)
else
  redis.call('RPUSH', log, 0, now, cost)
end
redis.call('LSET', log, 0, used + cost)
keep(log, now + math.ceil(window))
return served(free - cost)
`);

/** Over a thousand years. It stands in for an endless window, which Redis can't count to. */
const LONGEST_WINDOW = 2 ** 45;

type Action = 'take' | 'peek' | 'reset';

/** With `strict`, the answer is a policy if that could evict the quota. */
function ask(
  driver: Driver,
  key: string,
  rate: Rate,
  action: Action,
  cost: number,
  strict: boolean,
): Promise<Answer> {
  const window = Math.min(rate.window, LONGEST_WINDOW);
  const args = [action, rate.limit, window, cost, strict].map(String);
  return keeperOf(driver).run(TAKE, { keys: [key], id: randomUUID(), args, life: window });
}

function decide(answer: Answer, { limit, window }: Rate, cost: number): RateDecision {
  if (typeof answer === 'string') throw unsafe(answer);
  const [allowed, free, age] = answer;
  const retryAfter = allowed ? 0 : cost > limit ? Infinity : window - age;
  // Another process may have a higher limit, as during a deployment.
  return { allowed: allowed === 1, remaining: Math.max(free, 0), retryAfter };
}

/**
 * Takes `cost` units of the quota at `key`, if they all fit. With `dryRun`, it only asks. It is for
 * a tier, which must work under any eviction policy, so it does its best under all of them.
 */
export async function takeFromWindow(
  driver: Driver,
  key: string,
  rate: Rate,
  cost: number,
  dryRun: boolean,
): Promise<RateDecision> {
  return decide(await ask(driver, key, rate, dryRun ? 'peek' : 'take', cost, false), rate, cost);
}

/**
 * A `RateLimiter` whose quotas are kept in Redis, for all the processes that use its `name`. Its
 * methods reject with the code `UNREACHABLE` if Redis does not answer, and with `UNSAFE_EVICTION` if
 * Redis's policy could evict the quotas.
 */
export class RedisRateLimiter {
  readonly #driver: Driver;
  readonly #rate: Rate;
  readonly #prefix: string;
  readonly #deadline: number;

  constructor(client: RedisClient, options: RedisRateLimiterOptions) {
    const required = { name: commonRules.name, limit: positiveInteger, window: duration };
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
    return this.#take('take', key, cost);
  }

  /** Says whether `take` would be allowed, and takes nothing. */
  peek(key: Value, cost = 1): Promise<RateDecision> {
    return this.#take('peek', key, cost);
  }

  /** Gives `key` its whole quota back. */
  async reset(key: Value): Promise<void> {
    await this.#ask('reset', key, 0);
  }

  async #take(action: Action, key: Value, cost: number): Promise<RateDecision> {
    check('cost', cost, positiveInteger);
    return decide(await this.#ask(action, key, cost), this.#rate, cost);
  }

  #ask(action: Action, key: Value, cost: number): Promise<Answer> {
    const log = this.#prefix + toId(quotaKey(key));
    const request = ask(this.#driver, log, this.#rate, action, cost, true);
    return within(systemClock, this.#deadline, request);
  }
}

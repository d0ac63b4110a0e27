import { randomUUID } from 'node:crypto';
import type { Rate, RateDecision } from '../../../core/rate-limiter.js';
import { type Keeper, keptScript, unsafe } from './keeper.js';

/** Over a thousand years. It stands in for an endless window, which Redis can't count to. */
const LONGEST_WINDOW = 2 ** 45;

/** How long a copy of a request is known for one, if the window is no shorter. */
const RECEIPT_LIFE = 60_000;

/** What is asked about one quota. */
export interface Question {
  readonly key: string;
  readonly action: 'take' | 'peek' | 'reset';
  readonly cost: number;
}

/**
 * The sliding-window log of `RateLimiter`, on Redis's clock. Each key but the last is a list: the
 * units in use, and then each grant as its time and its count, oldest first. The last is the
 * receipt, which answers a copy of the request that the client resends.
 *
 * The arguments are the limit, the window, whether to refuse an unsafe policy, and then an action
 * and a cost for each list. The reply has three items for each: 1 if the units fit, 0 if they don't
 * or else a threat; how many are free; and the age of the grant whose end would make them fit.
 */
const WINDOWS = /* @__PURE__ */ keptScript(`
local receipt = table.remove(KEYS)
local noted = redis.call('GET', receipt)
if noted then return cjson.decode(noted) end

local limit, window, strict = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3] == 'true'
local ending, changed = now + math.ceil(window), false

-- If the clock has been set back, the grants go back with it, or they would outlast the window.
local function moveBack(log, by)
  local items = redis.call('LRANGE', log, 0, -1)
  redis.call('DEL', log)
  for i, item in ipairs(items) do redis.call('RPUSH', log, i % 2 == 0 and item - by or item) end
  keep(log, ending)
end

local function answer(log, action, cost)
  local function number(at) return tonumber(redis.call('LINDEX', log, at)) end
  if action == 'reset' then
    drop(log)
    changed = true
    return 1, 0, 0
  end
  local threat = strict and threatTo(log)
  if threat then return threat, 0, 0 end

  local latest = number(-2)
  if latest and latest > now then
    moveBack(log, latest - now)
    latest = now
  end
  local stored = number(0)
  local used, head = stored or 0, 1
  while used > 0 and number(head) + window <= now do
    used, head = used - number(head + 1), head + 2
  end
  if head > 1 then
    redis.call('LTRIM', log, head - 1, -1)
    redis.call('LSET', log, 0, used)
  end

  local free = limit - used
  if cost > limit then return 0, free, 0 end
  if cost > free then
    local freed, last = free + number(2), 1
    while freed < cost do
      last = last + 2
      freed = freed + number(last + 1)
    end
    return 0, free, now - number(last)
  end
  if action == 'peek' then return 1, free, 0 end

  if latest == now then
    redis.call('LSET', log, -1, number(-1) + cost)
  elseif stored then
    redis.call('RPUSH', log, now, cost)
  else
    redis.call('RPUSH', log, 0, now, cost)
  end
  redis.call('LSET', log, 0, used + cost)
  keep(log, ending)
  changed = true
  return 1, free - cost, 0
end

local reply = {}
for i, log in ipairs(KEYS) do
  local fits, free, age = answer(log, ARGV[2 * i + 2], tonumber(ARGV[2 * i + 3]))
  -- JSON would round a number of over 14 digits.
  if free > 1e13 then free = string.format('%d', free) end
  reply[3 * i - 2], reply[3 * i - 1], reply[3 * i] = fits, free, age
end
if changed then
  redis.call('SET', receipt, cjson.encode(reply))
  keep(receipt, math.min(ending, now + ${RECEIPT_LIFE}))
end
return reply
`);

/**
 * Puts questions whose keys have one index to Redis. With `strict`, the answer is an error where
 * Redis's policy could evict the quota.
 */
export async function askWindows(
  keeper: Keeper,
  { limit, window }: Rate,
  questions: readonly Question[],
  strict: boolean,
): Promise<(RateDecision | Error)[]> {
  const life = Math.min(window, LONGEST_WINDOW);
  const args = [limit, life, strict].map(String);
  for (const { action, cost } of questions) args.push(action, String(cost));
  const keys = questions.map(({ key }) => key);
  const reply = await keeper.run(WINDOWS, { keys, id: randomUUID(), args, life });
  return questions.map(({ cost }, i) => {
    const [fits, free, age] = reply.slice(3 * i, 3 * i + 3).map(Number);
    if (Number.isNaN(fits)) return unsafe(String(reply[3 * i]));
    const retryAfter = fits ? 0 : cost > limit ? Infinity : window - age;
    // Another process may have a higher limit, as during a deployment.
    return { allowed: fits === 1, remaining: Math.max(free, 0), retryAfter };
  });
}

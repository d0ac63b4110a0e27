import { randomUUID } from 'node:crypto';
import { abortable, throwIfAborted } from '../../core/abort.js';
import { type BlockOptions, blockRules } from '../../core/blocking.js';
import { elapsed, systemClock } from '../../core/clock.js';
import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import {
  DEFAULT_LEASE_TTL,
  type Grant,
  type Lease,
  type LockOptions,
  toLease,
} from '../../core/lease.js';
import { checkOptions, positiveInteger } from '../../core/options.js';
import { type LockedWork, runLeased } from '../../core/renewal.js';
import { type Key, toText } from '../../core/text.js';
import { wholeMilliseconds } from '../options.js';
import { type Keeper, keeperOf, keptScript, unsafe } from './coordination/keeper.js';
import { REQUEST_DEADLINE, type RequestOptions } from './coordination/options.js';
import { within } from './deadline.js';
import { driverFor, ignore, type RedisClient } from './driver.js';
import { toId } from '../ids.js';

/** The options of a `RedisLock`. */
export interface RedisLockOptions extends LockOptions, RequestOptions {}

/** A waiter asks again after this many milliseconds for each place in line, up to the longest. */
const PAUSE_PER_PLACE = 5;
const LONGEST_PAUSE = 250;

/** How long Redis remembers a token that has left, and a waiter that is silent and so has died. */
const MEMORY = 3000;

type Action = 'try' | 'wait' | 'extend' | 'leave';

/**
 * The keys are a hash for the lease, a sorted set of the waiters in order of arrival, a hash of when
 * each of them last asked, and the token's receipt. The arguments are an action, a token and a TTL.
 * `try` and `wait` give the fence, or else minus the place in line. `extend` and `leave` give 1 if
 * the token held. The receipt keeps what `leave` gave, for a copy of it that the client resends, and
 * stops a request that it overtook from taking a lock that nobody would release.
 *
 * A fence is the time in microseconds, or one more than the last if that is later. So fences go on
 * rising when the keys have expired or been lost, and a lock that is out of use leaves nothing.
 */
const LOCK = /* @__PURE__ */ keptScript(`
local lock, line, seen, receipt = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local action, token = ARGV[1], ARGV[2]
local state = redis.call('HMGET', lock, 'token', 'end', 'fence')
local holder = (tonumber(state[2]) or 0) > now and state[1]
local fence = tonumber(state[3]) or 0

local function hold(ttl)
  redis.call('HSET', lock, 'token', token, 'end', ttl == 0 and 0 or now + ttl, 'fence', fence)
  keep(lock, now + ttl + ${MEMORY})
end

-- A full Redis allows this, and then every later write of the script.
local function leaveLine(waiter)
  redis.call('ZREM', line, waiter)
  redis.call('HDEL', seen, waiter)
end

local left = tonumber(redis.call('GET', receipt))
if left then return { action == 'leave' and left or 0 } end
if action == 'extend' or action == 'leave' then
  local held = holder == token and 1 or 0
  leaveLine(token)
  if held == 1 then hold(action == 'extend' and ARGV[3] or 0) end
  if action == 'leave' then
    redis.call('SET', receipt, held)
    keep(receipt, now + ${MEMORY})
  end
  return { held }
end
if holder == token then return { fence } end
local threat = threatTo(lock)
if threat then return { threat } end

local first = redis.call('ZRANGE', line, 0, 0)[1]
while first and first ~= token and (tonumber(redis.call('HGET', seen, first)) or 0) + ${MEMORY} < now do
  leaveLine(first)
  first = redis.call('ZRANGE', line, 0, 0)[1]
end
if not holder and (not first or first == token) then
  leaveLine(token)
  fence = math.max(fence + 1, micros)
  hold(ARGV[3])
  return { fence }
end
if action == 'try' then return { -1 } end

local last = redis.call('ZRANGE', line, -1, -1, 'WITHSCORES')[2] or 0
redis.call('ZADD', line, 'NX', last + 1, token)
redis.call('HSET', seen, token, now)
keep(line, now + ${MEMORY})
keep(seen, now + ${MEMORY})
return { -1 - redis.call('ZRANK', line, token) }
`);

/**
 * A `Lock` that is kept in Redis, for all the processes that use its `key`. Waiters get it in order
 * of arrival. Its methods reject with the code `UNREACHABLE` if Redis does not answer, and with
 * `UNSAFE_EVICTION` if Redis's policy could evict the lock.
 */
export class RedisLock extends Inspectable {
  readonly #keeper: Keeper;
  readonly #name: string;
  readonly #keys: string[];
  readonly #ttl: number;
  readonly #deadline: number;

  constructor(client: RedisClient, key: Key, options: RedisLockOptions = {}) {
    super();
    this.#keeper = keeperOf(driverFor(client));
    checkOptions(options, { ttl: positiveInteger, deadline: wholeMilliseconds });
    this.#name = toText(key);
    // An id begins with a quote, so the hash tag is never empty whatever braces it holds.
    const lock = `keyloft:lock:{${toId(this.#name)}}`;
    this.#keys = [lock, `${lock}:line`, `${lock}:seen`];
    this.#ttl = options.ttl ?? DEFAULT_LEASE_TTL;
    this.#deadline = options.deadline ?? REQUEST_DEADLINE;
  }

  /** Takes the lock if it is free, and otherwise resolves to `null`. */
  async tryAcquire(): Promise<Lease | null> {
    const grant = await this.#obtain('try', -Infinity);
    return grant && toLease(grant);
  }

  /** Takes the lock, once it is free. Resolves to `null` if `timeout` passes first. */
  async acquire(options?: BlockOptions): Promise<Lease | null> {
    const grant = await this.#wait(options);
    return grant && toLease(grant);
  }

  /**
   * Runs `work` with the lock, renews the lease meanwhile, and then releases it. Rejects with the
   * code `TIMEOUT` if `timeout` passes first, and with `LEASE_LOST` if the work outlived its lease.
   */
  run<Result>(work: LockedWork<Result>, options?: BlockOptions): Promise<Result> {
    return runLeased(this.#name, systemClock, () => this.#wait(options), work);
  }

  /** @internal */
  [SUMMARY](): object {
    return { key: this.#name, ttl: this.#ttl };
  }

  #wait(options: BlockOptions = {}): Promise<Grant | null> {
    checkOptions(options, blockRules);
    const { timeout, signal } = options;
    throwIfAborted(signal);
    return this.#obtain('wait', elapsed(systemClock) + (timeout || Infinity), signal);
  }

  /** However it fails, its token is left neither in line nor, unknown to us, holding. */
  async #obtain(action: Action, giveUpAt: number, signal?: AbortSignal): Promise<Grant | null> {
    const token = randomUUID();
    let reply = 0;
    try {
      for (;;) {
        const askedAt = elapsed(systemClock);
        reply = await abortable(this.#send(action, token), signal);
        if (reply > 0) return this.#grant(token, reply, askedAt);
        const left = giveUpAt - elapsed(systemClock);
        if (left <= 0) return null;
        const pause = Math.min(-reply * PAUSE_PER_PLACE, LONGEST_PAUSE, left);
        const paused = new Promise<void>((resume) => systemClock.setTimer(resume, pause, true));
        await abortable(paused, signal);
      }
    } finally {
      const wasTurnedAway = action === 'try' && reply < 0;
      if (reply <= 0 && !wasTurnedAway) this.#send('leave', token).catch(ignore);
    }
  }

  #grant(token: string, fence: number, askedAt: number): Grant {
    let endsAt = askedAt + this.#ttl;
    let isReleased = false;
    return {
      token,
      fence,
      askedAt,
      ttl: this.#ttl,
      extend: async (ttl) => {
        const sentAt = elapsed(systemClock);
        const held = (await this.#send('extend', token, ttl)) === 1;
        endsAt = held ? sentAt + ttl : -Infinity;
        return held;
      },
      release: async () => {
        const sentAt = elapsed(systemClock);
        const held = (await this.#send('leave', token)) === 1;
        // So late an answer may be to a copy that was resent after the receipt had gone.
        const isInDoubt = elapsed(systemClock) - sentAt >= MEMORY;
        const isFirst = !isReleased;
        isReleased = true;
        return isFirst && (held || (isInDoubt && sentAt < endsAt));
      },
    };
  }

  async #send(action: Action, token: string, ttl = this.#ttl): Promise<number> {
    const life = action === 'leave' ? MEMORY : ttl + MEMORY;
    const request = { keys: this.#keys, id: token, args: [action, token, String(ttl)], life };
    const [reply] = await within(systemClock, this.#deadline, this.#keeper.run(LOCK, request));
    if (Number.isNaN(Number(reply))) throw unsafe(String(reply));
    return Number(reply);
  }
}

import { randomUUID } from 'node:crypto';
import { systemClock } from '../../core/clock.js';
import { checkOptions, positiveInteger } from '../../core/options.js';
import { type Key, toText } from '../../database/arguments.js';
import { createLease, type Lease, type LockOptions, runLeased } from '../../database/lease.js';
import { type BlockOptions, blockRules } from '../../database/waiters.js';
import { abortable } from '../../core/abort.js';
import { within } from './deadline.js';
import { type Driver, driverFor, ignore, type RedisClient, Script } from './driver.js';
import { toId } from './ids.js';
import { REQUEST_DEADLINE, type RequestOptions, wholeMilliseconds } from './options.js';

/** The options of a `RedisLock`. */
export interface RedisLockOptions extends LockOptions, RequestOptions {}

/** A waiter asks again after this many milliseconds for each place in line, up to the longest. */
const PAUSE_PER_PLACE = 5;
const LONGEST_PAUSE = 250;

/**
 * The keys are a hash for the lease, a sorted set of the waiters in order of arrival, and a hash of
 * when each of them last asked. The arguments are an action, a token and a TTL. `try` and `wait`
 * give the fence, or else minus the place in line. `extend` and `leave` give 1 if the token held.
 *
 * A fence is the time in microseconds, or one more than the last if that is later. So fences go on
 * rising when the keys have expired or been lost, and a lock that is out of use leaves nothing.
 */
const LOCK = /* @__PURE__ */ new Script<number>(`
local lock, line, seen = KEYS[1], KEYS[2], KEYS[3]
local action, token = ARGV[1], ARGV[2]
-- A waiter that has been silent for this long has died, and loses its place.
local SILENCE = 3000
local time = redis.call('TIME')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)
local state = redis.call('HMGET', lock, 'token', 'end', 'fence')
local holder = (tonumber(state[2]) or 0) > now and state[1]
local fence = tonumber(state[3]) or 0

local function hold(ttl)
  redis.call('HSET', lock, 'token', token, 'end', now + ttl, 'fence', fence)
  redis.call('PEXPIRE', lock, ttl + SILENCE)
end

local function leaveLine(waiter)
  redis.call('ZREM', line, waiter)
  redis.call('HDEL', seen, waiter)
end

if action == 'extend' or action == 'leave' then
  leaveLine(token)
  if holder ~= token then return 0 end
  hold(action == 'extend' and ARGV[3] or 0)
  return 1
end
if holder == token then return fence end

local first = redis.call('ZRANGE', line, 0, 0)[1]
while first and first ~= token and (tonumber(redis.call('HGET', seen, first)) or 0) + SILENCE < now do
  leaveLine(first)
  first = redis.call('ZRANGE', line, 0, 0)[1]
end
if not holder and (not first or first == token) then
  leaveLine(token)
  fence = math.max(fence + 1, micros)
  hold(ARGV[3])
  return fence
end
if action == 'try' then return -1 end

local last = redis.call('ZRANGE', line, -1, -1, 'WITHSCORES')[2] or 0
redis.call('ZADD', line, 'NX', last + 1, token)
redis.call('HSET', seen, token, now)
redis.call('PEXPIRE', line, SILENCE)
redis.call('PEXPIRE', seen, SILENCE)
return -1 - redis.call('ZRANK', line, token)
`);

/**
 * A `Lock` that is kept in Redis, for all the processes that use its `key`. Waiters get it in order
 * of arrival. Its methods reject with the code `UNREACHABLE` if Redis does not answer.
 */
export class RedisLock {
  readonly #driver: Driver;
  readonly #name: string;
  readonly #keys: string[];
  readonly #ttl: number;
  readonly #deadline: number;

  constructor(client: RedisClient, key: Key, options: RedisLockOptions = {}) {
    this.#driver = driverFor(client);
    checkOptions(options, { ttl: positiveInteger, deadline: wholeMilliseconds });
    this.#name = toText(key);
    // An id begins with a quote, so the hash tag is never empty whatever braces it holds.
    const lock = `keyloft:lock:{${toId(this.#name)}}`;
    this.#keys = [lock, `${lock}:line`, `${lock}:seen`];
    this.#ttl = options.ttl ?? 30_000;
    this.#deadline = options.deadline ?? REQUEST_DEADLINE;
  }

  /** Takes the lock if it is free, and otherwise resolves to `null`. */
  tryAcquire(): Promise<Lease | null> {
    return this.#obtain((token) => this.#send('try', token));
  }

  /** Takes the lock, once it is free. Resolves to `null` if `timeout` passes first. */
  async acquire(options: BlockOptions = {}): Promise<Lease | null> {
    checkOptions(options, blockRules);
    const { timeout, signal } = options;
    signal?.throwIfAborted();
    const giveUpAt = systemClock.now() + (timeout || Infinity);
    return this.#obtain(async (token) => {
      for (;;) {
        const reply = await abortable(this.#send('wait', token), signal);
        const left = giveUpAt - systemClock.now();
        if (reply > 0 || left <= 0) return reply;
        const pause = Math.min(-reply * PAUSE_PER_PLACE, LONGEST_PAUSE, left);
        const paused = new Promise<void>((resume) => systemClock.setTimer(resume, pause, true));
        await abortable(paused, signal);
      }
    });
  }

  /** Runs `work` with the lock, and then releases it. Rejects if `timeout` passes first. */
  run<Result>(
    work: (lease: Lease) => Result | PromiseLike<Result>,
    options?: BlockOptions,
  ): Promise<Result> {
    return runLeased(this, this.#name, work, options);
  }

  /** However `attempt` fails, its token is left neither in line nor, unknown to us, holding. */
  async #obtain(attempt: (token: string) => Promise<number>): Promise<Lease | null> {
    const token = randomUUID();
    let fence = 0;
    try {
      fence = await attempt(token);
      return fence > 0 ? this.#lease(token, fence) : null;
    } finally {
      if (fence <= 0) this.#send('leave', token).catch(ignore);
    }
  }

  #lease(token: string, fence: number): Lease {
    const release = async (): Promise<boolean> => (await this.#send('leave', token)) === 1;
    const extend = async (ttl: number): Promise<boolean> =>
      (await this.#send('extend', token, ttl)) === 1;
    return createLease({ token, fence, release, extend }, this.#ttl);
  }

  async #send(action: string, token: string, ttl = this.#ttl): Promise<number> {
    const reply = LOCK.run(this.#driver, this.#keys, [action, token, String(ttl)]);
    return Number(await within(systemClock, this.#deadline, reply));
  }
}

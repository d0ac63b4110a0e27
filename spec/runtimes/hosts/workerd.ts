// A Worker whose caches are made at global scope, where timers and random bytes are refused.
// The path of a request is the name of an action and its arguments.
// @ts-expect-error -- Only workerd has this module.
import { waitUntil } from 'cloudflare:workers';
import {
  Cache,
  circuitBreaker,
  Database,
  type LoadContext,
  LoadingCache,
  memoize,
  rateLimit,
} from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { runChecks, sleep } from '../checks/check.js';
import { portableChecks } from '../checks/portable.js';

const LOAD_TIME = 300;

const cache = new Cache({ maxEntries: 9, ttl: 60_000 }).set('visits', 0, { ttl: Infinity });
cache.set('early', true);
const timed = new Cache({ maxEntries: 9 });
const db = new Database();
db.set('early', 'yes', { px: 60_000 });
const standIn = new StandIn();
standIn.call('EVAL', "redis.call('set', 'visits', math.random(1) - 1)", 0);

async function load(key: string, { signal }: LoadContext<string, string>) {
  signal.throwIfAborted();
  await sleep(LOAD_TIME);
  return key.toUpperCase();
}

const options = { maxEntries: 9, ttl: 60_000, timeout: 5 * LOAD_TIME, load };
const limits = [rateLimit({ limit: 1, window: 1.5 * LOAD_TIME })];
const loaders: Record<string, LoadingCache<string, string>> = {
  kept: new LoadingCache({ ...options, waitUntil }),
  bare: new LoadingCache(options),
  wary: new LoadingCache({
    ...options,
    fallback: () => 'fallback',
    origin: { limits: [circuitBreaker({ failures: 1 })] },
  }),
  concurrency: new LoadingCache({ ...options, origin: { concurrency: 1 } }),
  rate: new LoadingCache({ ...options, origin: { limits } }),
  both: new LoadingCache({ ...options, timeout: 60_000, origin: { limits, concurrency: 1 } }),
};
let shouts = 0;
async function shoutSlowly(key: string) {
  shouts++;
  await sleep(LOAD_TIME);
  if (key === 'bad') throw new Error('hoarse');
  return key.toUpperCase();
}
const shout = memoize(shoutSlowly);
const computed = new Cache<string, Promise<string>>({ maxEntries: 9 });

const actions: Record<string, (...args: string[]) => unknown> = {
  checks: () => runChecks(portableChecks),
  visit: () => [
    cache.set('visits', Number(cache.get('visits')) + 1).get('visits'),
    db.incr('visits'),
    standIn.call('EVAL', "return redis.call('incr', 'visits')", 0),
  ],
  shout: (key) => shout(key),
  compute: (key) => computed.getOrCompute(key, shoutSlowly),
  shouts: () => shouts,
  get: (name, key) => loaders[name].get(key),
  /** Starts another action, and answers without waiting for it. */
  leave: (name, ...args) => void actions[name](...args),
  /** The same, but it answers only when a load is halfway through. */
  linger: (name, ...args) => (void actions[name](...args), sleep(LOAD_TIME / 2)),
  loads: (name) => loaders[name].stats().loads,
  /** Moves the cache's timer forward, while this request has timers of its own. */
  async rearm(ttl) {
    const timers = Promise.all([sleep(10), sleep(10), sleep(10)]);
    timed.set('brief', true, { ttl: Number(ttl) });
    return (await timers).length;
  },
  arm: (ttl) => void timed.set('brief', true, { ttl: Number(ttl) }),
};

export default {
  async fetch({ url }: Request) {
    const [, name, ...args] = new URL(url).pathname.split('/');
    try {
      return Response.json((await actions[name](...args)) ?? null);
    } catch (error) {
      return Response.json({ threw: String(error) });
    }
  },
};

// Locks and limiters share a Redis with cache traffic, and live through steps of the clock.

import { Redis } from 'ioredis';
import { describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import { createIoredis } from '../../lib/adapters/ioredis.js';
import { RedisLock, RedisRateLimiter } from '../../lib/adapters/redis-tier.js';
import { ManualClock, RateLimiter } from '../../lib/index.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { slotOf, tagIn } from '../../lib/tier/redis/coordination/slots.js';
import { adoptIoredis } from '../clients/versions.js';
import { startRedis } from '../support/redis-server.js';
import { eventually } from './support/fleet.js';
import { clusterFlags } from './support/servers.js';

const ports = inject('redisPorts');
const HOURLY = { name: 'logins', limit: 3, window: 3_600_000 };

async function start(policy: string, ...flags: string[]) {
  const server = ports && (await startRedis(...flags));
  if (server) onTestFinished(() => server.stop());
  const client = adoptIoredis(
    server ? new Redis(server.port, server.host) : createIoredis(new StandIn()),
  );
  await client.config('SET', 'maxmemory', '4mb', 'maxmemory-policy', policy);
  let pages = 0;
  const traffic = async () => {
    const page = 'x'.repeat(50_000);
    for (let i = 0; i < 400; i++) await client.set(`page:${pages++}`, page, 'EX', 86_400);
  };
  return { client, traffic };
}

async function expectToHold(policy: string, ...flags: string[]) {
  const { client, traffic } = await start(policy, ...flags);
  const logins = new RedisRateLimiter(client, HOURLY);
  const lock = new RedisLock(client, 'payout');
  for (let i = 0; i < 3; i++) await logins.take('ada');
  await lock.run(async () => {
    await traffic();
    expect(await lock.tryAcquire()).toBe(null);
  });
  expect((await logins.take('ada')).allowed).toBe(false);
  expect((await client.keys('page:*')).length).toBeLessThan(200);
}

it.each(['volatile-lru', 'volatile-lfu', 'volatile-ttl', 'volatile-random'])(
  'hold under %s',
  (policy) => expectToHold(policy),
);

it.each(['allkeys-lru', 'allkeys-lfu', 'allkeys-random'])('refuse %s', async (policy) => {
  const { client } = await start('noeviction');
  const lock = new RedisLock(client, 'k');
  const logins = new RedisRateLimiter(client, HOURLY);
  const lease = (await lock.acquire())!;
  await client.config('SET', 'maxmemory-policy', policy);
  const refusal = { code: 'UNSAFE_EVICTION', message: expect.stringContaining(policy) };
  await expect(lock.run(() => {})).rejects.toMatchObject(refusal);
  await expect(logins.take('k')).rejects.toMatchObject(refusal);
  expect(await lease.release()).toBe(true);
  await client.config('SET', 'maxmemory', '0');
  expect((await logins.take('k')).remaining).toBe(2);
});

it('sweep up after themselves when no request follows', async () => {
  const { client } = await start('volatile-lru');
  const limiter = new RedisRateLimiter(client, { ...HOURLY, window: 300 });
  await Promise.all(Array.from({ length: 250 }, (_, key) => limiter.take(key)));
  await eventually(async () => expect(await client.keys('*')).toEqual([]));
});

describe.runIf(ports)('with INFO withheld', () => {
  const acl = ['--user', 'default', 'on', 'nopass', '~*', '&*', '+@all', '-info'];

  it('hold under a volatile policy', () => expectToHold('volatile-ttl', ...acl));

  it('refuse, even through a new client, once eviction has taken every key', async () => {
    const { client } = await start('allkeys-lru', ...acl);
    await new RedisLock(client, 'payout').acquire();
    await new RedisRateLimiter(client, HOURLY).take('ada', 3);
    await client.config('SET', 'maxmemory', '1');
    await eventually(async () => expect(await client.dbsize()).toBe(0));
    await client.config('SET', 'maxmemory', '4mb');

    const other = adoptIoredis(client.duplicate());
    const refusal = { code: 'UNSAFE_EVICTION', message: expect.stringContaining('allkeys-') };
    await expect(new RedisLock(other, 'payout').tryAcquire()).rejects.toMatchObject(refusal);
    await expect(new RedisRateLimiter(other, HOURLY).take('ada')).rejects.toMatchObject(refusal);
    // Whatever this one lost would have ended by then.
    const brief = new RedisRateLimiter(other, { ...HOURLY, name: 'brief', window: 50 });
    await eventually(() => brief.take('ada'));
  });

  it('take no first use for a loss, in any database or under any prefix', async () => {
    const { client } = await start('allkeys-lru', ...acl);
    const places = [{}, {}, {}, { db: 1 }, { keyPrefix: 'app:' }];
    const clients = places.map((options) => adoptIoredis(client.duplicate(options)));
    const takes = clients.map((one) => new RedisRateLimiter(one, HOURLY).take('ada'));
    expect(
      (await Promise.all(takes)).map(({ remaining }) => remaining).sort((a, b) => a - b),
    ).toEqual([0, 1, 2, 2, 2]);
  });

  it('refuse once a key has gone early', async () => {
    const { client } = await start('allkeys-lru', ...acl);
    const logins = new RedisRateLimiter(client, HOURLY);
    await logins.take('ada');
    await logins.reset('ada');
    await logins.take('ada');
    await client.del('keyloft:limiter:logins:"ada"');
    await expect(logins.take('ada')).rejects.toMatchObject({ code: 'UNSAFE_EVICTION' });
  });
});

it.runIf(ports)('work through a plain client of a server that has slots', async () => {
  const { client } = await start('volatile-lru', ...(await clusterFlags()));
  await client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
  await eventually(async () => expect(await client.cluster('INFO')).toContain('state:ok'));
  const burst = new RedisRateLimiter(client, { ...HOURLY, name: 'burst' });
  const decisions = await Promise.all([1, 2, 1].map((key) => burst.take(key)));
  expect(decisions.map(({ remaining }) => remaining)).toEqual([2, 2, 1]);
  for (const key of ['a', 'é{x}', '{}{y}', '}{', '{{z}}']) {
    expect(slotOf(key)).toBe(await client.cluster('KEYSLOT', key));
    expect((await new RedisRateLimiter(client, HOURLY).take(key)).remaining).toBe(2);
    expect(await new RedisLock(client, key).run(() => 'done')).toBe('done');
  }
});

it('find a tag for any slot', () => {
  for (const slot of [0, 8191, 16_383]) expect(slotOf(`a{${tagIn(slot)}}b`)).toBe(slot);
});

describe('on a manual clock', () => {
  function create() {
    const clock = new ManualClock(1e12);
    const redis = new StandIn({ clock });
    redis.call('CONFIG', 'SET', 'maxmemory-policy', 'volatile-lru');
    return { clock, redis, client: adoptIoredis(createIoredis(redis)) };
  }

  it('delete what others abandoned, and nothing that still counts', async () => {
    const { clock, redis, client } = create();
    const logins = new RedisRateLimiter(client, HOURLY);
    for (const key of ['a', 'b']) await new RedisLock(client, key).acquire();
    await logins.take('idle');
    await logins.take('busy');
    redis.call('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');
    clock.advance(HOURLY.window - 1);
    await logins.take('busy');
    clock.advance(60_001);
    expect((await logins.peek('busy')).remaining).toBe(2);
    expect(redis.db.keys('*')).toEqual(['keyloft:limiter:logins:"busy"']);
  });

  it("give quota back a window after Redis's clock is set back", async () => {
    const { clock, client } = create();
    const limiter = new RedisRateLimiter(client, { ...HOURLY, window: 1000 });
    await limiter.take('k', 2);
    clock.advance(400);
    await limiter.take('k');
    clock.set(clock.now() - 3_600_000);
    expect(await limiter.take('k')).toMatchObject({ allowed: false, retryAfter: 600 });
    clock.advance(600);
    expect(await limiter.take('k')).toMatchObject({ allowed: true, remaining: 1 });
  });
});

it.each([3_600_000, -3_600_000])('outlast a step of the system clock by %i', async (step) => {
  const client = adoptIoredis(createIoredis(new StandIn({ clock: new ManualClock(1e12) })));
  const limiter = new RateLimiter({ limit: 1, window: 20 });
  const lock = new RedisLock(client, 'k');
  const lease = (await lock.acquire())!;
  const [patient, brief] = [lock.acquire({ timeout: 60_000 }), lock.acquire({ timeout: 50 })];
  limiter.take('k');
  const now = Date.now.bind(Date);
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => now() + step);
  onTestFinished(() => spy.mockRestore());
  expect(await brief).toBe(null);
  expect(limiter.take('k').allowed).toBe(true);
  await lease.release();
  expect(await patient).not.toBe(null);
});

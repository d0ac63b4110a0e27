// What needs the stand-in's controls, or no server at all.

import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createIoredis } from '../../lib/adapters/ioredis.js';
import { RedisLock, RedisRateLimiter, redisTier } from '../../lib/adapters/redis-tier.js';
import { Changes } from '../../lib/tier/redis/changes.js';
import { fromId, toId } from '../../lib/tier/ids.js';
import { LoadingCache, ManualClock, RateLimiter, TieredCache } from '../../lib/index.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { adoptIoredis, ioredisVersions, nodeRedisVersions } from '../clients/versions.js';
import { settle } from '../loading/support.js';
import { createFleet, eventually } from './support/fleet.js';
import { standInTargets } from './support/targets.js';

const connect = (redis = new StandIn()) => adoptIoredis(createIoredis(redis));

describe.each([0, 1])('library %i', (library) => {
  it('reads on while the server is down, and recovers when it is back', async () => {
    const redis = new StandIn();
    const { join, rows } = await createFleet(standInTargets(redis)[library]);
    const [a, b] = [await join({}, { deadline: 100 }), await join({}, { deadline: 100 })];
    rows.set('k', 'old').set('cold', 'v');
    for (const { cache } of [a, b]) await cache.get('k');

    redis.goDown();
    await eventually(() => expect(b.tier.stats().connected).toBe(false));
    rows.set('k', 'new');
    await expect(a.cache.delete('k')).rejects.toMatchObject({ code: 'UNREACHABLE' });
    expect([await a.cache.get('k'), await b.cache.get('cold')]).toEqual(['new', 'v']);

    redis.goUp();
    await Promise.all([a.connected(), b.connected()]);
    await eventually(async () => expect(await b.cache.get('k')).toBe('new'));
  });
});

describe('a client that never settles what it is sent during an outage', () => {
  async function startOutage() {
    const redis = new StandIn();
    const clock = new ManualClock();
    const { join } = await createFleet(standInTargets(redis)[0]);
    const { tap, tier, cache, client } = await join(
      { clock },
      { deadline: 250, breaker: { cooldown: 1000 } },
    );
    const pass = async (seconds: number) => {
      for (let step = 0; step < seconds; step++) {
        clock.advance(1000);
        await settle();
        await settle();
      }
    };
    tap.commands.length = 0;
    tap.intercept = () => new Promise(() => {});
    void cache.delete('k');
    const recover = async (seconds: number) => {
      tap.intercept = (send) => send();
      for (let step = 0; step < 10 * seconds && !tier.stats().connected; step++) {
        clock.advance(100);
        for (let turn = 0; turn < 4; turn++) await settle();
      }
      return tier.stats().connected;
    };
    return { redis, client, tap, pass, recover };
  }

  it('is given few probes, and one more as soon as the server takes connections', async () => {
    const { redis, client, tap, pass, recover } = await startOutage();
    redis.goDown();
    await pass(150);
    expect(tap.commands.length).toBeLessThan(12);
    redis.goUp();
    // The client reconnects in real time, which the manual clock must not outrun.
    await eventually(() => expect(client).toHaveProperty('status', 'ready'));
    expect(await recover(8)).toBe(true);
  });

  it('is given few probes while the server is up, and still recovers', async () => {
    const { tap, pass, recover } = await startOutage();
    await pass(100);
    expect(tap.commands.length).toBeLessThan(12);
    expect(await recover(100)).toBe(true);
  });
});

const versions = [
  ...ioredisVersions().map(({ name, open }) => ({
    name,
    open: async (redis: StandIn) => open(redis, { keyPrefix: 'app:', stringNumbers: true }),
  })),
  ...nodeRedisVersions().map(({ name, open }) => ({
    name,
    open: (redis: StandIn) => open(redis, { keyPrefix: 'app:' }),
  })),
];

it.each(versions)('works through $name', async ({ open }) => {
  const redis = new StandIn();
  const { join, rows, loads } = await createFleet({
    ...standInTargets(redis)[0],
    connect: () => open(redis),
  });
  const [a, b] = [await join(), await join()];
  rows.set('k', 'v');
  expect([await a.cache.get('k'), await b.cache.get('k'), loads]).toEqual(['v', 'v', ['k']]);
  await a.cache.deleteTag('all');
  await eventually(() => expect(b.cache.size).toBe(0));
  expect(redis.db.keys('*').filter((key) => !key.startsWith('app:keyloft:'))).toEqual([]);
  for (const { cache } of [a, b]) cache.close();
  await eventually(() => expect(redis.call('PUBSUB', 'CHANNELS')).toEqual([]));
  expect([a.errors, b.errors]).toEqual([[], []]);
});

describe.each([...ioredisVersions(), ...nodeRedisVersions()])('$name', ({ open }) => {
  it.each([{ keyPrefix: 'app:' }, { db: 1, database: 1 }])(
    'keeps a name under %o apart from the same name without',
    async (options) => {
      const redis = new StandIn();
      const apart = [options, options, {}];
      const { join } = await createFleet({
        ...standInTargets(redis)[0],
        connect: async () => open(redis, apart.shift()!),
      });
      const [a, b, stranger] = [await join(), await join(), await join()];
      await b.cache.set('k', 'old');
      await stranger.cache.set('k', 'theirs');
      await a.cache.set('k', 'ours');
      await eventually(async () => expect(await b.cache.get('k')).toBe('ours'));
      expect([await stranger.cache.get('k'), stranger.errors, b.errors]).toEqual([
        'theirs',
        [],
        [],
      ]);
    },
  );
});

it("runs a subclass's writes for its own callers, and gives them the tier's promise", async () => {
  const outcomes: unknown[] = [];
  class Logged extends TieredCache<string, number> {
    override delete(key: string) {
      const outcome = super.delete(key);
      outcomes.push(outcome);
      return outcome;
    }
  }
  const client = connect();
  const [a, b] = [0, 1].map(() => {
    const tier = redisTier(client, { name: 'n', deadline: 30_000 });
    return new Logged({ maxEntries: 1, load: () => 1, tier });
  });
  onTestFinished(() => [a, b].forEach((cache) => cache.close()));
  await b.get('k');
  await a.delete('k');
  await eventually(() => expect(b.size).toBe(0));
  expect(outcomes).toEqual([expect.any(Promise)]);
});

it("serves the calls behind a refresh that is revoked while it waits for the fleet's rate", async () => {
  const clock = new ManualClock(1e12);
  const { join, rows, leaseEnded } = await createFleet(standInTargets(new StandIn({ clock }))[0]);
  const { cache } = await join(
    { clock, staleWhileRevalidate: 60_000 },
    { rate: { limit: 1, window: 1000 } },
  );
  rows.set('refreshed', 1).set('behind', 2);
  await cache.get('refreshed');
  await leaseEnded('refreshed');
  await cache.markStale('refreshed');
  await cache.get('refreshed');
  await eventually(() => expect(cache.stats().queued).toBe(1));
  const read = cache.get('behind');
  await eventually(() => expect(cache.stats().queued).toBe(2));
  await cache.delete('refreshed');
  await settle();
  clock.advance(1000);
  expect(await read).toBe(2);
});

it('clears the name in place of a backlog that has grown too long', async () => {
  const { join } = await createFleet(standInTargets()[0]);
  const { cache, tap, connected } = await join();
  await cache.set('untouched', 1);
  const mend = tap.cut();
  for (let key = 0; key < 100_000; key++) void cache.delete(key);
  await expect(cache.delete('one more')).rejects.toThrow('UNREACHABLE');
  mend();
  await connected();
  expect(await (await join()).cache.get('untouched')).toBeUndefined();
});

it('refuses a load that more tag deletions have overtaken than it remembers', async () => {
  const { join, rows, loads, pause, leaseEnded, admin, keyOf } = await createFleet(
    standInTargets()[0],
  );
  const [a, b] = [await join(), await join()];
  rows.set('k', 'old');
  const load = pause();
  const read = b.cache.get('k');
  await eventually(() => expect(loads).toHaveLength(1));
  await Promise.all(['all', ...Array(1100).keys()].map((tag) => a.cache.deleteTag(String(tag))));
  load.resolve();
  await read;
  await leaseEnded('k');
  expect(await admin.exists(keyOf('k'))).toBe(0);
  expect(await admin.hlen(keyOf('k').replace(':"k"', ''))).toBe(5 + 2 * 1024);
});

it('decides exactly as the in-process limiter does', async () => {
  const clock = new ManualClock(1e12);
  const client = connect(new StandIn({ clock }));
  const step = fc.tuple(
    fc.nat(60),
    fc.constantFrom('take', 'take', 'peek'),
    fc.integer({ min: 1, max: 6 }),
  );
  let runs = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 20 }), async (steps) => {
    const rate = { limit: 5, window: 100 };
    const local = new RateLimiter({ ...rate, clock });
    const remote = new RedisRateLimiter(client, { ...rate, name: String(runs++) });
    for (const [pause, method, cost] of steps) {
      clock.advance(pause);
      expect(await remote[method]('k', cost)).toEqual(local[method]('k', cost));
    }
  });
  await fc.assert(property, { numRuns: 20 });
});

it('skips a waiter that has died, leaves no keys, and keeps its fences rising', async () => {
  const clock = new ManualClock(1e12);
  const redis = new StandIn({ clock });
  const doomed = connect(redis);
  const lock = new RedisLock(connect(redis), 'k');
  const first = (await lock.acquire())!;
  const waiting = new RedisLock(doomed, 'k').acquire();
  await eventually(() => expect(redis.db.dbsize()).toBe(3));
  doomed.disconnect();
  await expect(waiting).rejects.toMatchObject({ code: 'UNREACHABLE' });
  await first.release();
  expect(await lock.tryAcquire()).toBe(null);
  clock.advance(2000);
  const second = lock.acquire();
  await eventually(() => expect(redis.db.zcard('keyloft:lock:{"k"}:line')).toBe(2));
  clock.advance(1001);
  await (await second)!.release();
  clock.advance(3001);
  expect(redis.db.keys('*')).toEqual([]);
  expect((await lock.acquire())!.fence).toBeGreaterThan((await second)!.fence);
});

it('gives each key an id of its own, from which it can be recovered', () => {
  const text = fc.string({ unit: fc.nat(0xffff).map((code) => String.fromCharCode(code)) });
  const key = fc.oneof(
    text,
    fc.double(),
    fc.bigInt(),
    fc.constantFrom(true, false, null, undefined),
  );
  fc.assert(
    fc.property(key, (key) => {
      const id = toId(key);
      expect([new Set([key]).has(fromId(id) as never), id.isWellFormed()]).toEqual([true, true]);
    }),
    { numRuns: 500 },
  );
});

it('deletes a key that is set and marked stale in one round', () => {
  const changes = new Changes();
  changes.write({ id: '1', action: 'store', tags: [] });
  for (const id of ['1', '2', '2']) changes.write({ id, action: 'stale' });
  expect(changes.toNews()).toEqual({ deleted: ['1'], stale: ['2'] });
});

it('names a bad argument', () => {
  const client = connect();
  const create = (tier: object, options?: object) => () => {
    const all = { maxEntries: 1, load() {}, tier: redisTier(client, { name: 'n', ...tier }) };
    const cache = new LoadingCache({ ...all, ...options });
    onTestFinished(() => cache.close());
    return cache;
  };
  expect(() => redisTier({} as never, { name: 'n' })).toThrow('client must be');
  expect(create({ name: undefined })).toThrow('name must be');
  expect(create({ deadline: 0 })).toThrow('deadline must be');
  expect(create({ breaker: { failure: 1 } })).toThrow('Unknown option failure');
  expect(create({}, { tier: client })).toThrow('tier must be');
  expect(() => new TieredCache({ maxEntries: 1, load() {} } as never)).toThrow('tier must be');
  expect(create({}, { guard: new Set() })).toThrow('guard must be a BloomGuard');
  expect(create({ rate: { limit: 1, window: 1 } }, { origin: { maxQueue: 0 } })).toThrow(
    'maxQueue',
  );
  expect(() => create({})().deleteTag(1 as never)).toThrow('tag must be');
  expect(() => create({})().set(1, 1 as never, { ttl: NaN })).toThrow('ttl must be');
});

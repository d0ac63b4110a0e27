// Apollo is in spec/runtimes, where its large dependencies are installed.
import 'reflect-metadata';
import { CACHE_MANAGER, CacheModule } from '@nestjs/cache-manager';
import { NestFactory } from '@nestjs/core';
import { type Cache, createCache } from 'cache-manager';
import { LoadingCache, ManualClock } from 'keyloft';
import { createIoredis } from 'keyloft/ioredis';
import { keyvStore } from 'keyloft/keyv';
import { redisTier } from 'keyloft/redis-tier';
import { StandIn } from 'keyloft/stand-in';
import { Keyv } from 'keyv';
import { Keyv as Keyv6 } from 'keyv6';
import { expect, it, onTestFinished, vi } from 'vitest';

const until = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

function processOn(redis: StandIn) {
  const client = createIoredis(redis);
  const cache = new LoadingCache({
    maxEntries: 100,
    tier: redisTier(client, { name: 'keyv', deadline: 20_000 }),
  });
  onTestFinished(() => {
    cache.close();
    client.disconnect();
  });
  return cache;
}

it.each([Keyv, Keyv6 as never])(
  'shares entries, and clears one namespace everywhere: %#',
  async (Version) => {
    const redis = new StandIn();
    const [here, there] = [processOn(redis), processOn(redis)];
    const open = (cache: typeof here, namespace: string) =>
      new Version({ store: keyvStore(cache), namespace });
    expect(await open(here, 'users').set('a', { name: 'Ada' })).toBe(true);
    await open(here, 'posts').set('a', 'kept');
    expect(await open(there, 'users').has('a')).toBe(true);
    expect(await open(there, 'users').get('a')).toEqual({ name: 'Ada' });

    await open(processOn(redis), 'users').clear();
    await until(async () => expect(await open(there, 'users').get('a')).toBeUndefined());
    expect(await open(there, 'posts').get('a')).toBe('kept');
  },
);

const managers = {
  'cache-manager': async (store: Keyv) => createCache({ stores: [store] }),
  async NestJS(store: Keyv) {
    const app = await NestFactory.createApplicationContext(
      CacheModule.register({ stores: [store] }),
      { logger: false },
    );
    onTestFinished(() => app.close());
    return app.get<Cache>(CACHE_MANAGER);
  },
};

it.each(Object.entries(managers))('gives %s the tier', async (_, open) => {
  const redis = new StandIn();
  const start = () => open(new Keyv({ store: keyvStore(processOn(redis)) }));
  const [here, there] = [await start(), await start()];
  expect(await here.wrap('a', () => 'first', 60_000)).toBe('first');
  expect(await there.wrap('a', () => 'second', 60_000)).toBe('first');
  await here.del('a');
  await until(async () => expect(await there.get('a')).toBeUndefined());
});

it('works on a LoadingCache with no tier', async () => {
  const clock = new ManualClock();
  const cache = new LoadingCache({ maxEntries: 100, clock, jitter: 0 });
  const keyv = new Keyv({ store: keyvStore(cache) });
  await keyv.set('brief', 1, 5000);
  await keyv.set('lasting', 2);
  expect(await keyv.set('passed', 3, -1)).toBe(false);
  clock.advance(5000);
  const entries = [];
  for await (const entry of keyv.iterator!(undefined)) entries.push(entry);
  expect(entries).toEqual([['lasting', 2]]);
  expect([await keyv.delete('lasting'), await keyv.has('lasting')]).toEqual([true, false]);
});

it("refuses a cache with a loader, which would be given Keyv's keys", () => {
  expect(() => keyvStore(new LoadingCache({ maxEntries: 1, load: String }) as never)).toThrow(
    /no loader/,
  );
});

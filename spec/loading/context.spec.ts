// A load runs in the async context of the call that started it. Work that serves several callers, or
// none, runs in the context in which the cache was made. Timers are real, since they carry contexts.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { RedisTierOptions } from '../../lib/adapters/redis-tier.js';
import {
  BloomGuard,
  circuitBreaker,
  HotKeys,
  keepFresh,
  LoadingCache,
  type LoadingCacheOptions,
  rateLimit,
  scheduleWarmUp,
} from '../../lib/loading/index.js';
import { createFleet, eventually } from '../tier/support/fleet.js';
import { standInTargets } from '../tier/support/targets.js';
import { deferred, settle } from './support.js';

type Options = Partial<LoadingCacheOptions<string, string>>;

const requests = new AsyncLocalStorage<{ name: string }>();
const here = () => requests.getStore()?.name ?? 'nowhere';
const as = <T>(name: string, work: () => T) => requests.run({ name }, work);
const users = ['ada', 'bob', 'cy', 'dee'];
const slowly = async () => {
  const start = here();
  await sleep(2);
  return start;
};

async function plain(options: Options) {
  const cache = as('home', () => new LoadingCache({ maxEntries: 100, load: here, ...options }));
  onTestFinished(() => cache.close());
  return cache;
}

async function tiered(options: Options, tierOptions?: Partial<RedisTierOptions>) {
  const fleet = await createFleet(standInTargets()[0]);
  const { cache } = await as('home', () => fleet.join({ load: here, ...options }, tierOptions));
  return cache as unknown as LoadingCache<string, string>;
}

/** Each user reads the key of their own name, all in one tick. */
const readAll = (cache: { get(key: string): Promise<unknown> }) =>
  Promise.all(users.map((user) => as(user, () => cache.get(user))));

describe.each([
  ['without a tier', plain],
  ['with a tier', tiered],
])('%s', (_, create) => {
  it.each<[string, Options]>([
    ['that starts at once', {}],
    ['that waits for a slot', { origin: { concurrency: 1 } }],
    ['that waits for a rate', { origin: { limits: [rateLimit({ limit: 1, window: 5 })] } }],
    ['behind a breaker', { origin: { concurrency: 1, limits: [circuitBreaker()] } }],
  ])("runs a load %s in its caller's context", async (_, options) => {
    expect(await readAll(await create({ load: slowly, ...options }))).toEqual(users);
  });

  it('gives each getMany a batch of its own', async () => {
    const cache = await create({
      loadMany: (keys) => new Map(keys.map((key) => [key, here()])),
      origin: { concurrency: 1 },
    });
    const read = async (user: string) => (await cache.getMany([`${user}1`, `${user}2`])).values();
    const rows = await Promise.all(users.map((user) => as(user, () => read(user))));
    expect(rows.map((values) => [...values])).toEqual(users.map((user) => [user, user]));
  });

  it('keeps the context through nested reads', async () => {
    const cache = await create({
      load: async (key, { get }) =>
        key.endsWith('!') ? slowly() : `${await get(`${key}!`)} ${here()}`,
      origin: { concurrency: 1 },
    });
    expect(await readAll(cache)).toEqual(users.map((user) => `${user} ${user}`));
  });

  it("runs the fallback in each reader's context", async () => {
    const cache = await create({
      load: () => Promise.reject(new Error()),
      fallback: here,
      onError() {},
    });
    expect(await Promise.all(users.map((user) => as(user, () => cache.get('k'))))).toEqual(users);
  });

  it('loads again in the context of the reader that has to ask again', async () => {
    let started = false;
    const joined = deferred<void>();
    const cache = await create({
      async load(_, context) {
        started = true;
        const name = await slowly();
        await joined.promise;
        context.tags = ['tag'];
        return name;
      },
    });
    const first = as('ada', () => cache.get('k'));
    await eventually(() => expect(started).toBe(true));
    cache.deleteTag('tag');
    const second = as('bob', () => cache.get('k'));
    joined.resolve();
    expect(await Promise.all([first, second])).toEqual(['ada', 'bob']);
  });

  it("warms in the caller's context", async () => {
    const cache = await create({ load: slowly, origin: { concurrency: 1 } });
    await Promise.all(users.map((user) => as(user, () => cache.warm([user]))));
    expect(users.map((user) => cache.peek(user))).toEqual(users);
  });

  it.each<Options>([
    { ttl: 60_000, refreshAhead: 0.9999 },
    { ttl: 1, staleWhileRevalidate: 60_000 },
  ])('refreshes at home with %j, and calls waitUntil for the reader', async (options) => {
    const kept: string[] = [];
    const loads: string[] = [];
    const load = () => (loads.push(here()), here());
    const cache = await create({ ...options, load, waitUntil: () => kept.push(here()) });
    await as('ada', () => cache.get('k'));
    await sleep(20);
    expect(await as('bob', () => cache.get('k'))).toBe('ada');
    await eventually(() => expect(loads).toEqual(['ada', 'home']));
    expect(kept).toEqual(['ada', 'bob']);
  });

  it("refreshes a wrap in its caller's context, where its function may look for a tenant", async () => {
    const cache = await create({ ttl: 1, staleWhileRevalidate: 60_000 });
    const loads: string[] = [];
    const read = () => cache.wrap('k', () => (loads.push(here()), here()));
    await as('ada', read);
    await sleep(20);
    expect(await as('bob', read)).toBe('ada');
    await eventually(() => expect(loads).toEqual(['ada', 'bob']));
  });

  it('reports a failed refresh at home', async () => {
    const told: string[] = [];
    const cache = await create({
      load: () => Promise.reject(new Error()),
      staleWhileRevalidate: 60_000,
      onError: () => told.push(here()),
    });
    await Promise.resolve(cache.set('k', 'old', { ttl: 1 }));
    await sleep(5);
    await as('ada', () => cache.get('k'));
    await eventually(() => expect(told).toEqual(['home']));
  });

  it.each<[string, (cache: LoadingCache<string, string>, note: () => string) => unknown]>([
    ['keepFresh', (cache) => keepFresh(cache, 'k')],
    ['HotKeys', (cache) => (new HotKeys(cache, { minReads: 1, keepFresh: true }), cache.get('k'))],
    ['a schedule', (cache, note) => scheduleWarmUp(cache, () => (note(), ['k']), { every: 5 })],
  ])('does the work of %s at home', async (name, start) => {
    const seen: string[] = [];
    const note = () => (seen.push(here()), 'value');
    const cache = await create({ ttl: 10, load: note });
    as('home', () => cache.set('k', 'first', { ttl: name === 'HotKeys' ? 500 : 10 }));
    as('ada', () => start(cache, note));
    await eventually(() => expect(seen.length).toBeGreaterThan(2));
    expect(new Set(seen)).toEqual(new Set(['home']));
  });

  it('aborts loaders that time out at home', async () => {
    const seen: string[] = [];
    const cache = await create({
      timeout: 5,
      load: (_, { signal }) =>
        new Promise(() => signal.addEventListener('abort', () => seen.push(here()))),
    });
    await Promise.allSettled(users.map((user) => as(user, () => cache.get(user))));
    expect(seen).toEqual(users.map(() => 'home'));
  });

  it('rebuilds its guard at home, whoever rebuilt it last', async () => {
    const guard = new BloomGuard<string>({ capacity: 10 });
    const seen: string[] = [];
    await create({ guard, guardTtl: 50, rebuildGuard: () => seen.push(here()) });
    await as('ada', () => guard.rebuild([]));
    await eventually(() => expect(seen.length).toBeGreaterThan(2));
    expect(new Set(seen)).toEqual(new Set(['home']));
  });

  it('tells of an expiry at home', async () => {
    const seen: string[] = [];
    const cache = await create({ ttl: 50, onRemove: () => void seen.push(here()) });
    await as('ada', () => cache.get('k'));
    await eventually(() => expect(seen).toEqual(['home']));
  });

  it('keeps no finished request alive', async () => {
    const guard = new BloomGuard<string>({ capacity: 10 });
    const cache = await create({
      ttl: 60_000,
      refreshAhead: 0.9999,
      guard,
      load: (key) => (key === 'missing' ? undefined : slowly()),
      origin: { concurrency: 1, limits: [rateLimit({ limit: 1, window: 2 })] },
    });
    const work: Record<string, () => unknown> = {
      load: () => cache.getMany(['a', 'b']),
      absence: () => cache.get('missing'),
      refresh: () => sleep(20).then(() => cache.get('a')),
      write: () => cache.set('c', 'value', { ttl: 30_000 }),
      keepFresh: () => keepFresh(cache, 'c'),
      schedule: () => scheduleWarmUp(cache, () => ['d'], { every: 60_000 }),
      rebuild: () => guard.rebuild(['a']),
    };
    const finished: WeakRef<{ name: string }>[] = [];
    for (const name in work) {
      await as(name, async () => {
        finished.push(new WeakRef(requests.getStore()!));
        await work[name]();
      });
    }
    // The client holds its latest promises until it has others.
    await as('home', () => Promise.resolve(cache.delete('other')));
    await eventually(async () => {
      await settle();
      gc!();
      expect(finished.flatMap((request) => request.deref()?.name ?? [])).toEqual([]);
    });
  });
});

describe('a tier', () => {
  it("keeps the caller's context while it waits for the fleet's rate", async () => {
    const cache = await tiered({}, { rate: { limit: 1, window: 5 } });
    expect(await readAll(cache)).toEqual(users);
  });

  it("keeps it when a load takes over another process's lease", async () => {
    const fleet = await createFleet(standInTargets()[0]);
    const holder = await fleet.join();
    const { cache, tier } = await as('home', () => fleet.join({ load: here }));
    const pause = fleet.pause();
    const held = Promise.allSettled(users.map((user) => holder.cache.get(user)));
    await eventually(() => expect(fleet.loads).toHaveLength(users.length));
    const read = readAll(cache);
    await eventually(() => expect(tier.stats().waits).toBe(users.length));
    pause.reject(new Error('down'));
    expect(await read).toEqual(users);
    await held;
  });

  it('keeps it when Redis does not answer', async () => {
    const fleet = await createFleet(standInTargets()[0]);
    const { cache, tier, client } = await as('home', () => fleet.join({ load: here }));
    (client as unknown as { disconnect(): void }).disconnect();
    expect(await readAll(cache)).toEqual(users);
    expect(tier.stats().bypassed).toBe(users.length);
  });
});

import { inspect } from 'node:util';
import * as keyloft from 'keyloft';
import { fileStore } from 'keyloft/file-store';
import { indexedDbStore } from 'keyloft/indexeddb-store';
import { createIoredis } from 'keyloft/ioredis';
import * as tier from 'keyloft/redis-tier';
import * as standIns from 'keyloft/stand-in';
import { describe, expect, it } from 'vitest';
import { reactive, readonly, ref } from 'vue';
import { Inspectable } from '../../lib/core/inspectable.js';

const {
  BloomFilter,
  BloomGuard,
  Cache,
  CoarseClock,
  Database,
  HotKeys,
  LoadingCache,
  Lock,
  ManualClock,
  RateLimiter,
} = keyloft;

const loading = () => new LoadingCache({ maxEntries: 9, load: (key: number) => key });
const client = () => createIoredis(new standIns.StandIn());

it('makes every exported class inspectable, errors aside', () => {
  const classes = Object.values({ ...keyloft, ...standIns, ...tier }).filter(
    (it) => typeof it === 'function' && /^class\b/.test(String(it)),
  ) as { name: string; prototype: object }[];
  const others = classes.filter(
    ({ prototype }) => !(prototype instanceof Inspectable || prototype instanceof Error),
  );
  expect(classes.length).toBeGreaterThan(12);
  expect(others.map(({ name }) => name)).toEqual([]);
});

describe.each<[string, () => object]>([
  ['Cache { size: 1, maxEntries: 9', () => new Cache({ maxEntries: 9 }).set('secret', 'secret')],
  ['LoadingCache { size: 0, maxEntries: 9', loading],
  ['Database { size: 0', () => new Database().with({ strings: 'bytes' })],
  ['StandIn { down: false, db: Database {', () => new standIns.StandIn({ password: 'secret' })],
  ['BloomFilter { size: 0, capacity: 9', () => new BloomFilter({ capacity: 9 })],
  ['BloomGuard { built: false', () => new BloomGuard({ capacity: 9 })],
  ['HotKeys { hot: 0', () => new HotKeys(loading())],
  ["Lock { key: 'job'", () => new Lock(new Database(), 'job')],
  ["RedisLock { key: 'job'", () => new tier.RedisLock(client(), 'job')],
  ['RateLimiter { limit: 3, window: 9', () => new RateLimiter({ limit: 3, window: 9 })],
  ['ManualClock { now: 5', () => new ManualClock(5)],
  ['CoarseClock { resolution: 1', () => new CoarseClock()],
  ['Subscription { active: true', () => new Database().subscribe('news', () => {})],
  ['Watch { ended: false', () => new Database().watch('key')],
])('%s', (text, create) => {
  it('is how it prints', () => {
    const printed = inspect(create(), { breakLength: Infinity });
    expect(printed).toContain(text);
    expect(printed).not.toContain('secret');
  });

  it('is not wrapped by Vue, whose proxies would lack its private fields', () => {
    const instance = create();
    const held = [reactive({ instance }).instance, ref(instance).value, readonly([instance])[0]];
    expect(held.map((it) => it === instance)).toEqual([true, true, true]);
  });
});

it.each([fileStore, indexedDbStore])('Vue does not wrap the store from %o', (storeAt) => {
  const store = storeAt('unopened');
  expect(reactive({ store }).store).toBe(store);
});

it("works within Vue's state, with reactive options", async () => {
  const options = reactive({ maxEntries: 9, ttl: 50, clock: new ManualClock() });
  const state = reactive({ cache: new Cache(options), users: loading(), db: new Database() });
  state.cache.set(options, 1);
  options.clock.advance(50);
  state.db.hset('user', reactive({ name: 'Ada' }));
  expect([
    state.cache.get(options),
    await state.users.get(7),
    state.db.hget('user', 'name'),
  ]).toEqual([undefined, 7, 'Ada']);
});

// A driver that gives unstorage, and so Nitro and Nuxt, a store with a bound. Its TTLs are seconds.
import assert from 'node:assert/strict';
import { Cache, ManualClock } from 'keyloft';
import { createStorage, type Driver } from 'unstorage';

const clock = new ManualClock();
const cache = new Cache<string, string>({ maxMemory: '64mb', clock });
const keysUnder = (base: string) => [...cache.keys()].filter((key) => key.startsWith(base));

const driver: Driver = {
  name: 'keyloft',
  flags: { ttl: true },
  hasItem: (key) => cache.has(key),
  getItem: (key) => cache.get(key) ?? null,
  setItem: (key, value, { ttl }) =>
    void cache.set(key, value, { ttl: ttl ? 1000 * ttl : undefined }),
  removeItem: (key) => void cache.delete(key),
  getKeys: keysUnder,
  clear: (base) => keysUnder(base).forEach((key) => cache.delete(key)),
};

const storage = createStorage({ driver });
await storage.setItem('users:ada', { name: 'Ada' }, { ttl: 60 });
assert.deepEqual(await storage.getItem('users:ada'), { name: 'Ada' });
assert.deepEqual(await storage.getKeys('users'), ['users:ada']);
clock.advance(60_000);
assert.equal(await storage.hasItem('users:ada'), false);

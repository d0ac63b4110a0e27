import assert from 'node:assert/strict';
import { Cache, LoadingCache, ManualClock, memoize, restoreCache, saveCache } from 'keyloft';
import { POLICIES } from '../../../lib/core/settings.js';
import { times } from '../support/dice.js';
import { type Job, linear } from './growth.js';

const ids = (n: number) => times(n, (id) => id);
const loading = (maxEntries: number) =>
  new LoadingCache({ maxEntries, load: async (id: number) => id });

/** Nine entries in ten may not be evicted, so the search for a victim must not pass over them. */
const evictions = POLICIES.filter((policy) => policy !== 'noeviction').map((policy) => {
  const job: Job = (n) => {
    const cache = new Cache({ maxEntries: n, policy });
    for (let id = 0; id < 2 * n; id++) cache.set(id, id, { pinned: id < 0.9 * n, ttl: 1e6 });
    assert.equal(cache.stats().evictions, n);
  };
  return [`evictions among pins, under ${policy}`, [200_000, job]] as const;
});

export const caches = linear({
  ...Object.fromEntries(evictions),
  'a long key and value': [
    32e6,
    (n) =>
      assert(new Cache({ maxMemory: '1gb' }).set('k'.repeat(n), 'é'.repeat(n)).has('k'.repeat(n))),
  ],
  'a wide value': [
    300_000,
    (n) =>
      new Cache({ maxMemory: '1gb' }).set(
        1,
        times(n, (id) => ({ id, tags: [id] })),
      ),
  ],
  'a deep value': [
    300_000,
    (n) =>
      new Cache({ maxMemory: '1gb' }).set(
        1,
        ids(n).reduce<object>((next) => ({ next }), {}),
      ),
  ],
  'one write that evicts everything': [
    300_000,
    (n) => {
      const cache = new Cache<number, number>({ maxMemory: 200 * n, sizeOf: (bytes) => bytes });
      for (let id = 0; id < n; id++) cache.set(id, 1);
      assert(cache.set(-1, 199 * n).size < n / 10);
    },
  ],
  'distinct deadlines, with a listener': [
    300_000,
    (n) => {
      const clock = new ManualClock();
      let removed = 0;
      const cache = new Cache({ maxEntries: n, clock, onRemove: () => removed++ });
      for (let id = 0; id < n; id++) cache.set(id, id, { ttl: 1 + ((id * 7919) % n) });
      clock.advance(n + 1000);
      assert.equal(removed, n);
    },
  ],
  'a chain of listeners that delete': [
    200_000,
    (n) => {
      const cache = new Cache<number, number>({
        maxEntries: n,
        onRemove: (id) => void cache.delete(id + 1),
      });
      for (let id = 0; id < n; id++) cache.set(id, id);
      cache.delete(0);
      assert.equal(cache.size, 0);
    },
  ],
  'a saved cache': [
    100_000,
    (n) => {
      const cache = new Cache({ maxEntries: n, ttl: 1e6 });
      for (let id = 0; id < n; id++) cache.set(`key:${id}`, id);
      assert.equal(restoreCache(new Cache({ maxMemory: '1gb' }), saveCache(cache)), n);
    },
  ],
  'arguments to memoize': [
    32_000,
    (n) => {
      const count = memoize((...args: number[]) => args.length);
      for (let round = 0; round < 10; round++) assert.equal(count(...ids(n), round), n + 1);
      assert(count.invalidate(...ids(n), 0));
    },
  ],
  'a structure to memoize': [
    100_000,
    (n) =>
      memoize((_query: object) => 1, { structural: true })([
        new Set(ids(n)),
        Object.fromEntries(ids(n).entries()),
      ]),
  ],
  'pending calls to memoize': [
    100_000,
    (n) =>
      Promise.all(
        ids(n).map(memoize(async (id: number) => id, { maxEntries: 100, key: (id) => id })),
      ),
  ],
  'readers of one key, who give up': [
    32_000,
    async (n) => {
      const cache = loading(1);
      const readers = times(n, () => new AbortController());
      const reads = readers.map(({ signal }) => cache.get(1, { signal }));
      for (const reader of readers) reader.abort('enough');
      await Promise.allSettled(reads);
    },
  ],
  'readers who share a signal': [
    32_000,
    (n) => {
      const cache = loading(n);
      const { signal } = new AbortController();
      return Promise.all(times(n, (id) => cache.get(id, { signal })));
    },
  ],
  'a queue for the origin': [
    50_000,
    async (n) => {
      const origin = { concurrency: 2, maxQueue: n };
      const cache = new LoadingCache({ maxEntries: n, origin, load: async (id: number) => id });
      assert.equal((await Promise.all(times(n, (id) => cache.get(id)))).length, n);
    },
  ],
  'a batch of keys': [
    100_000,
    async (n) => {
      const loadMany = async (keys: readonly number[]) => new Map(keys.map((id) => [id, id]));
      assert.equal((await new LoadingCache({ maxEntries: n, loadMany }).getMany(ids(n))).size, n);
    },
  ],
  'keys to warm': [50_000, (n) => loading(n).warm(ids(n))],
  'entries with one tag': [
    200_000,
    (n) => {
      const cache = loading(n >> 1);
      for (let id = 0; id < n; id++) cache.set(id, id, { tags: ['all'] });
      assert.equal(cache.deleteTag('all'), n >> 1);
    },
  ],
  'tags on one entry': [
    100_000,
    (n) => {
      const cache = loading(1);
      cache.set(1, 1, { tags: times(n, String) });
      assert.equal(cache.deleteTag('0'), 1);
    },
  ],
  'tags deleted during loads': [
    32_000,
    (n) => {
      const cache = loading(n);
      const reads = times(n, (id) => cache.get(id));
      for (let id = 0; id < n; id++) cache.deleteTag(String(id));
      return Promise.all(reads);
    },
  ],
});

import assert from 'node:assert/strict';
import { Cache, Database, LoadingCache, ManualClock, memoize } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { type Check, partOf, scaled } from '../support/part.js';
import { settledBytes } from './steady.js';

/** Something that holds numbered entries. */
interface Holder {
  add(id: number): unknown;
  has(id: number): boolean;
  empty(): unknown;
}

/** What an emptied holder may keep, with the code compiled for it: the larger of these. */
const KEPT_BYTES = 2 ** 20;
const KEPT_SHARE = 0.01;

/** Fills a holder, reads it back, and empties it, after which its memory must have been returned. */
function fillAndEmpty(count: number, create: (count: number) => Holder): Check {
  return async (dice, scale) => {
    const size = scaled(count, scale, 100_000);
    const holder = create(size);
    const before = await settledBytes();
    for (let id = 0; id < size; id++) holder.add(id);
    for (let id = size - 1; id >= 0; id -= 1 + dice.below(20))
      assert(holder.has(id), 'An entry is lost');
    assert(!holder.has(size), 'An entry came from nowhere');
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    holder.empty();
    const kept = (await settledBytes()) - before;
    assert(
      kept < Math.max(KEPT_BYTES, KEPT_SHARE * (heapUsed + arrayBuffers)),
      `${kept} bytes were kept`,
    );
    assert(!holder.has(0), 'An entry was left');
  };
}

function cacheOf(maxEntries: number, keyOf: (id: number) => unknown, options = {}) {
  const cache = new Cache<unknown, number>({ maxEntries, ...options });
  return {
    cache,
    add: (id: number) => cache.set(keyOf(id), id),
    has: (id: number) => cache.get(keyOf(id)) === id,
    empty: () => cache.clear(),
  };
}

function keysOf(db: Database, options?: { px: number }): Holder {
  return {
    add: (id) => db.set(`k${id}`, 'value', options),
    has: (id) => db.get(`k${id}`) === 'value',
    empty: () => db.flushdb(),
  };
}

/** More than the 2 ** 24 entries that the engine allows a `Map`. */
const HUGE = 20e6;

export const huge = partOf(
  { megabytes: 4096, seconds: 400 },
  {
    'a cache of integers': fillAndEmpty(HUGE, (size) => cacheOf(size, (id) => id, { ttl: 1e9 })),
    'a cache of keys that have no hash': fillAndEmpty(HUGE, (size) =>
      cacheOf(size, (id) => id + 0.5),
    ),
    'a database': fillAndEmpty(HUGE, () => keysOf(new Database())),
  },
);

const MANY = 500_000;
const textKey = (id: number) => `key:${id}`;

/** A collection from which all but one member is removed, so that its key stays. */
function shrunk(
  add: (db: Database, id: number) => unknown,
  has: (db: Database, id: number) => boolean,
  remove: (db: Database, id: number) => unknown,
): Check {
  return fillAndEmpty(MANY, (size) => {
    const db = new Database();
    return {
      add: (id) => add(db, id),
      has: (id) => has(db, id),
      empty() {
        for (let id = 0; id < size - 1; id++) remove(db, id);
      },
    };
  });
}

export const release = partOf(
  { megabytes: 1024, seconds: 100 },
  {
    'Cache.clear': fillAndEmpty(MANY, (size) =>
      cacheOf(size, textKey, { maxMemory: '1gb', ttl: 1e9, sliding: true, onRemove() {} }),
    ),
    'Cache.clear, under LFU': fillAndEmpty(MANY, (size) =>
      cacheOf(size, textKey, { policy: 'allkeys-lfu' }),
    ),
    'Cache.delete, under FIFO': fillAndEmpty(MANY, (size) => {
      const holder = cacheOf(size, textKey, { policy: 'allkeys-fifo' });
      return { ...holder, empty: () => holder.cache.forEach((_, key) => holder.cache.delete(key)) };
    }),
    'LoadingCache.clear': fillAndEmpty(MANY, (maxEntries) => {
      const cache = new LoadingCache({ maxEntries, ttl: 1e9, load: (id: number) => id });
      return {
        add: (id) => cache.set(id, id, { tags: ['all', textKey(id)] }),
        has: (id) => cache.peek(id) === id,
        empty: () => cache.clear(),
      };
    }),
    'memoize.clear': fillAndEmpty(MANY, (size) => {
      let calls = 0;
      const memoized = memoize((_key: string, _id: number) => calls++, { maxEntries: size + 1 });
      return {
        add: (id) => memoized(textKey(id), id),
        has: (id) => calls > memoized(textKey(id), id),
        empty: () => memoized.clear(),
      };
    }),
    FLUSHALL: fillAndEmpty(MANY, () => {
      const redis = new StandIn({ maxMemory: '1gb', clock: new ManualClock() });
      return { ...keysOf(redis.database(3), { px: 1000 }), empty: () => redis.call('FLUSHALL') };
    }),
    'a drained list': shrunk(
      (db, id) => db.rpush('k', id),
      (db, id) => db.lindex('k', id) === String(id),
      (db) => db.lpop('k'),
    ),
    'a drained hash': shrunk(
      (db, id) => db.hset('k', textKey(id), id),
      (db, id) => db.hexists('k', textKey(id)),
      (db, id) => db.hdel('k', textKey(id)),
    ),
    'a drained sorted set': shrunk(
      (db, id) => db.zadd('k', id, textKey(id)),
      (db, id) => db.zscore('k', textKey(id)) === id,
      (db) => db.zpopmin('k'),
    ),
    'a drained stream': shrunk(
      (db, id) => db.xadd('k', `${id}-1`, { id }),
      (db, id) => db.xrange('k', `${id}-1`, `${id}-1`).length === 1,
      (db, id) => db.xdel('k', `${id}-1`),
    ),
  },
);

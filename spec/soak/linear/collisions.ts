// Each family of keys is put through each table that takes keys from users.

import assert from 'node:assert/strict';
import { Cache, Database, LoadingCache, memoize, RateLimiter } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { KeyIndex } from '../../../lib/core/keys/key-index.js';
import { times } from '../support/dice.js';
import { type Job, linear } from './growth.js';

/** A string with one of two blocks for each bit of `id`. */
const blocks = (id: number, zero: string, one: string, bits = 16) =>
  times(bits, (bit) => ((id >> bit) & 1 ? one : zero)).join('');

/** The most keys of each family, and the key with each number. */
const families: Record<string, readonly [size: number, keyOf: (id: number) => string]> = {
  // V8 hashes a string this long by its length alone.
  'long keys of one length': [1600, (id) => [id + 1e6].join('').padStart(16_400, 'k')],
  'keys that differ in ever new places': [
    3200,
    (id) => 'b'.padStart(1 + (id >> 3), 'a').padEnd(401, 'a') + (id & 7),
  ],
  'keys that differ at both ends': [
    16_000,
    (id) => `${100 + (id % 128)}${'-'.repeat(200)}${1000 + (id >> 7)}`,
  ],
  'keys that differ in high bits alone': [16_000, (id) => blocks(id, '\u0141', '\u8141')],
  'keys with one polynomial hash': [16_000, (id) => blocks(id, 'Aa', 'BB')],
  'integers with the same low bits': [16_000, (id) => String(id * 2 ** 17)],
};

const tables: Record<string, (keys: string[]) => number | Promise<number>> = {
  Cache(keys) {
    const cache = new Cache({ maxEntries: keys.length });
    for (const key of keys) cache.set(key, 1);
    for (const key of keys) cache.get(key);
    return [...cache.keys()].filter((key) => cache.delete(key)).length;
  },
  async LoadingCache(keys) {
    const cache = new LoadingCache({ maxEntries: keys.length, load: async (_key: string) => 1 });
    // Not `getMany`, whose result is the engine's own `Map`.
    await Promise.all(keys.map((key) => cache.get(key)));
    return cache.size;
  },
  tags(keys) {
    const cache = new LoadingCache({ maxEntries: keys.length, load: (id: number) => id });
    keys.forEach((tag, id) => cache.set(id, id, { tags: [tag] }));
    return keys.filter((tag) => cache.deleteTag(tag)).length;
  },
  memoize: (keys) => countCalls(keys, {}, (key) => [key]),
  'memoize, as a second argument': (keys) => countCalls(keys, {}, (key) => [1, key, 2]),
  'memoize, by structure': (keys) => countCalls(keys, { structural: true }, (key) => [{ key }]),
  RateLimiter(keys) {
    const limiter = new RateLimiter({ limit: 1, window: 1e6 });
    return keys.filter((key) => limiter.take(key).allowed).length;
  },
  'Database keys'(keys) {
    const db = new Database();
    for (const key of keys) db.set(key, 1, { ex: 1000 });
    return Database.fromSnapshot(db.snapshot()).del(keys);
  },
  'hash fields'(keys) {
    const db = new Database();
    for (const field of keys) db.hset('hash', field, 1);
    db.hexpire('hash', 1000, keys);
    return db.hdel('hash', keys);
  },
  'set members'(keys) {
    const db = new Database();
    db.sadd('set', keys);
    db.sinterstore('set', ['set', 'set']);
    return db.sunion(['set', 'set']).length;
  },
  'sorted-set members'(keys) {
    const db = new Database();
    keys.forEach((member, score) => db.zadd('zset', score, member));
    db.zunionstore('zset', ['zset', 'zset']);
    return db.zrem('zset', keys);
  },
  'stream consumers'(keys) {
    const db = new Database();
    db.xgroupCreate('stream', 'group', '$', { mkStream: true });
    return keys.filter((name) => db.xgroupCreateconsumer('stream', 'group', name)).length;
  },
  'channels and watched keys'(keys) {
    const db = new Database();
    db.subscribe(keys, () => {});
    db.watch(keys).unwatch();
    return keys.filter((channel) => db.publish(channel, 'message')).length;
  },
  'Lua tables': (keys) =>
    new StandIn().call('EVAL', COUNT_DISTINCT, 0, JSON.stringify(keys)) as number,
};

const COUNT_DISTINCT = `
  local seen, count = {}, 0
  for _, key in ipairs(cjson.decode(ARGV[1])) do seen[tonumber(key) or key] = true end
  for _ in pairs(seen) do count = count + 1 end
  return count`;

function countCalls(keys: string[], options: object, argumentsOf: (key: string) => unknown[]) {
  let calls = 0;
  const memoized = memoize((..._args: unknown[]) => ++calls, {
    maxEntries: keys.length,
    ...options,
  });
  for (const key of [...keys, ...keys]) memoized(...argumentsOf(key));
  return calls;
}

const jobs: Record<string, readonly [number, Job]> = {};
for (const [family, [size, keyOf]] of Object.entries(families)) {
  for (const [table, count] of Object.entries(tables)) {
    const job = (n: number) => {
      const keys = times(n, keyOf);
      return async () => assert.equal(await count(keys), n);
    };
    jobs[`${family}, in ${table}`] = [size, job];
  }
}

/** Someone who has learnt an index's seed can find keys that share a bucket by trying them. */
const crowded = [0];
jobs['keys found with the seed'] = [
  1600,
  (n) => {
    const probe = new KeyIndex<number>(1);
    probe.push(0);
    // The top bits of a 30-bit hash choose the bucket, and an index of this size uses up to 13.
    const bucket = probe.hashAt(0) >>> 17;
    for (let key = crowded.at(-1)! + 1; crowded.length < n; key++) {
      probe.replace(0, key);
      if (probe.hashAt(0) >>> 17 === bucket) crowded.push(key);
    }
    return () => {
      const index = new KeyIndex<number>(1);
      for (const key of crowded.slice(0, n)) index.push(key);
      for (let read = 0; read < 2000 * n; read++)
        assert(index.find(crowded[read % n]) === read % n);
      assert(n < 64 || index.hashAt(0) === 0, 'The keys did not crowd one bucket');
    };
  },
];

/** Lua's hashes are fixed, for the sake of Redis's order. Its budget of steps is what bounds them. */
jobs['numbers with one Lua hash'] = [
  64_000,
  (n) => {
    const redis = new StandIn({ scriptLimits: { steps: 200 * n } });
    const script = `
      local seen = {}
      for n = 1, ARGV[1] do seen[struct.unpack('>d', struct.pack('>I4I4', 2^30 + n, 2^30 - n))] = true end`;
    try {
      redis.call('EVAL', script, 0, n);
    } catch (error) {
      assert.match(String(error), /exceeded its budget/);
    }
  },
];

export const collisions = linear(jobs);

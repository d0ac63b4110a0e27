import { Cache, type CacheOptions, Database, LoadingCache, ManualClock, memoize } from 'keyloft';
import { describe, expect, it } from 'vitest';
import {
  exactLru,
  HISTORIES,
  hitRatio,
  type Pattern,
  RECENCY,
  repeat,
  type Subject,
} from './traffic.js';

function onCache(
  options: CacheOptions<unknown, number>,
  keyOf = (key: number): unknown => key,
): Subject {
  const cache = new Cache<unknown, number>({ seed: 1, ...options });
  return {
    read: (key) => cache.get(keyOf(key)) !== undefined,
    write: (key) => void cache.set(keyOf(key), key),
    delete: (key) => void cache.delete(keyOf(key)),
  };
}

function onDatabase(maxEntries: number): Subject {
  const db = new Database({ maxEntries, policy: 'allkeys-adaptive', seed: 1 });
  return {
    read: (key) => db.hget(`k${key}`, 'field') !== undefined && db.exists(`k${key}`) === 1,
    write: (key) => void db.hset(`k${key}`, 'field', 'value'),
    delete: (key) => void db.del(`k${key}`),
  };
}

/** The patterns on which a subject is more than `points` under an exact LRU. */
function losses(create: () => Subject, capacity: number, history: Pattern, points = 1.5) {
  return Object.entries(RECENCY).flatMap(([name, pattern]) => {
    const [ours, lru] = [create(), exactLru(capacity)].map((it) =>
      hitRatio(it, capacity, history, pattern),
    );
    return ours >= lru - points ? [] : [`${name}: ${ours} against ${lru}`];
  });
}

const afterScan: Pattern = (client) => repeat(client.share(0.5), (key) => client.readThrough(key));
const loop: Pattern = (client) =>
  repeat(20 * client.capacity, (at) => client.readThrough(at % client.share(2)));

describe('where recency is what counts', () => {
  describe.each(Object.entries(HISTORIES))('after %s', (_, history) => {
    it.each([
      [10, 2.5],
      [40, 2.5],
      [300, 1.5],
      [2500, 1.5],
    ])('%i entries stay within %d points of an exact LRU', (maxEntries, points) => {
      expect(losses(() => onCache({ maxEntries }), maxEntries, history, points)).toEqual([]);
    });
  });

  it('so does a Database', () => {
    expect(losses(() => onDatabase(400), 400, HISTORIES['popular pages'])).toEqual([]);
  });

  it('so do entries with TTLs and unequal sizes, beside pinned ones', () => {
    const create = (policy?: 'allkeys-lru'): Subject => {
      const clock = new ManualClock();
      const sizeOf = (key: number) => 2000 * (1 + (key % 7));
      const cache = new Cache<number, number>({
        maxMemory: 4e6,
        sizeOf,
        clock,
        ttl: 9000,
        policy,
        samples: policy && 64,
        seed: 1,
      });
      repeat(20, (key) => cache.set(-1 - key, key, { pinned: true, ttl: Infinity }));
      return {
        read: (key) => (clock.advance(1), cache.get(key) !== undefined),
        write: (key) => void cache.set(key, key),
        delete: (key) => void cache.delete(key),
      };
    };
    for (const [name, pattern] of Object.entries(RECENCY)) {
      const [ours, lru] = [create(), create('allkeys-lru')].map((it) =>
        hitRatio(it, 450, HISTORIES['popular pages'], pattern),
      );
      expect(ours, name).toBeGreaterThan(lru - 1.5);
    }
  });

  it('a sweep back and forth, which looks like a loop, soon stops fooling it', () => {
    const sweeps: Pattern = (client) =>
      repeat(180 * client.capacity, (at) => client.readThrough(Math.abs((at % 3000) - 1500)));
    const [ours, lru] = [onCache({ maxEntries: 1000 }), exactLru(1000)].map((it) =>
      hitRatio(it, 1000, sweeps),
    );
    expect(ours).toBeGreaterThan(lru - 2.5);
  });

  it('a tiny cache starts as an exact LRU', () => {
    const cache = new Cache<string, number>({ maxEntries: 3 }).set('a', 1).set('b', 1).set('c', 1);
    for (const key of 'cba') cache.get(key);
    expect([...cache.set('d', 1).set('e', 1).keys()].sort()).toEqual(['a', 'd', 'e']);
  });
});

describe('where LRU does badly', () => {
  const objects = new Map<number, object>();
  const symbols = new Map<number, symbol>();

  describe.each<[string, (key: number) => unknown]>([
    ['integer', (key) => key],
    ['string', (key) => `key:${key}`],
    [
      'long',
      (key) => `/* shop ${key % 9} */ SELECT ${'some_column, '.repeat(20)} WHERE id = ${key}`,
    ],
    ['fractional', (key) => key + 0.5],
    ['bigint', BigInt],
    ['symbol', (key) => symbols.get(key) ?? symbols.set(key, Symbol()).get(key)],
    ['object', (key) => objects.get(key) ?? objects.set(key, {}).get(key)],
  ])('with %s keys', (_, keyOf) => {
    it('a working set survives scans', () => {
      expect(
        hitRatio(onCache({ maxEntries: 600 }, keyOf), 600, HISTORIES.scans, afterScan),
      ).toBeGreaterThan(90);
    });

    it('a loop of twice the capacity hits', () => {
      expect(hitRatio(onCache({ maxEntries: 600 }, keyOf), 600, loop)).toBeGreaterThan(35);
    });
  });

  it('popular pages survive the first scan that comes', () => {
    const scan: Pattern = (client) =>
      repeat(2 * client.capacity, () => client.load(client.freshKeys(1)));
    const top: Pattern = (client) => repeat(client.share(0.2), (key) => client.read(key));
    expect(
      hitRatio(onCache({ maxEntries: 1000 }), 1000, HISTORIES['popular pages'], scan, top),
    ).toBeGreaterThan(90);
  });

  it('a loop hits in a Database, under maxMemory, and through memoize', () => {
    expect(hitRatio(onDatabase(600), 600, loop)).toBeGreaterThan(35);
    expect(hitRatio(onCache({ maxMemory: 6e6, sizeOf: () => 10_000 }), 600, loop)).toBeGreaterThan(
      35,
    );
    const sum = memoize((a: number, b: number) => a + b, { maxEntries: 600, seed: 1 });
    repeat(12_000, (at) => sum(at % 1200, 1));
    expect(sum.stats().hits / 12_000).toBeGreaterThan(0.35);
  });

  it('memoized calls whose arguments hash alike keep their own results', async () => {
    const describe = (...parts: unknown[]) =>
      parts.map((part) => typeof part + String(part)).join();
    const [now, later] = [describe, async (...parts: unknown[]) => describe(...parts)].map((it) =>
      memoize(it, { maxEntries: 20, seed: 1 }),
    );
    const calls = Array.from(
      { length: 3000 },
      (_, at) =>
        [
          [at % 7, '1.5'],
          [at % 7, 1.5],
          [at % 7, 1.5, at % 3],
        ][at % 3],
    ).map((parts, at) => (at % 5 === 0 ? [at, at] : parts));
    const expected = calls.map((parts) => describe(...parts));
    expect(calls.map((parts) => now(...parts))).toEqual(expected);
    for (let at = 0; at < calls.length; at += 10) {
      const results = await Promise.all(
        calls.slice(at, at + 10).map(async (parts) => later(...parts)),
      );
      expect(results).toEqual(expected.slice(at, at + 10));
    }
  });

  it('a loop hits in a LoadingCache with many loads at once', async () => {
    const cache = new LoadingCache({ maxEntries: 600, seed: 1, load: async (key: number) => key });
    for (let at = 0; at < 12_000; at += 50) {
      await Promise.all(Array.from({ length: 50 }, (_, n) => cache.get((at + n) % 1200)));
    }
    expect(cache.stats().hits / 12_000).toBeGreaterThan(0.35);
  });
});

it('keeps to recency and pins while a large cache takes its first marks in steps', () => {
  const size = 150_000;
  const cache = new Cache<number, number>({ maxEntries: size, seed: 1 });
  repeat(size, (key) => cache.set(key, key));
  const [pinned, used] = [0, 5025].map((first) =>
    Array.from({ length: 200 }, (_, at) => first + 50 * at),
  );
  pinned.forEach((key) => cache.pin(key));
  cache.set(size, 0);
  // These come before the pass has reached their slots.
  [...pinned.slice(0, 20), ...used].forEach((key) => cache.get(key));
  cache.delete(2);
  repeat(size / 2, (at) => cache.set(size + 1 + at, 0));
  const newest = Array.from({ length: size / 5 }, (_, at) => size - 1 - at);
  expect([...pinned, ...used, ...newest].filter((key) => !cache.has(key))).toEqual([]);
  expect(cache.size).toBe(size);
});

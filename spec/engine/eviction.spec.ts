import { describe, expect, it } from 'vitest';
import { POLICIES } from '../../lib/core/settings.js';
import { Database } from '../../lib/index.js';

function fill(db: Database, count: number, options?: { ex: number }): void {
  for (let i = 0; i < count; i++) db.set(`key:${i}`, 'x'.repeat(100), options);
}

describe.each(POLICIES.filter((policy) => policy !== 'noeviction'))('%s', (policy) => {
  it('evicts as much as a growing collection needs', () => {
    const db = new Database({ policy, maxMemory: '50kb' });
    fill(db, 1000, { ex: 100 });
    const before = db.dbsize();
    db.transaction(() => db.rpush('list', 'a') && db.pin('list'));
    db.rpush('list', 'x'.repeat(25_000));
    expect(db.stats().memory).toBeLessThanOrEqual(50 * 1024);
    expect(db.dbsize() / before).toBeCloseTo(0.5, 1);
  });

  it('loses no other key to a value that is larger than the budget', () => {
    const db = new Database({ policy, maxMemory: '50kb' });
    fill(db, 20, { ex: 100 });
    db.set('huge', 'x'.repeat(60_000), { ex: 1000 });
    expect([db.exists('huge'), db.dbsize()]).toEqual([0, 20]);
    db.transaction(() => db.set('huge', 'x'.repeat(60_000)) && db.pin('huge'));
    expect(() => db.set('more', '')).toThrow('OOM');
    expect(db.dbsize()).toBe(21);
    db.unpin('huge');
    db.expire('huge', 1000);
    expect([db.exists('huge'), db.dbsize()]).toEqual([0, 20]);
  });
});

it.each(['noeviction', 'volatile-lru'] as const)(
  '%s with nothing to evict refuses growth, while reads and deletes work',
  (policy) => {
    const db = new Database({ policy, maxMemory: '10kb' });
    expect(() => fill(db, 1000)).toThrow("OOM command not allowed when used memory > 'maxmemory'.");
    const before = db.stats();
    expect(() => db.append('key:0', 'x')).toThrow('OOM');
    expect(db.stats()).toEqual(before);
    expect([db.strlen('key:0'), db.del('key:1', 'key:2')]).toEqual([100, 2]);
    expect(db.set('fits', '')).toBe(true);
  },
);

it('drops expired keys rather than refuse a write', () => {
  let time = 0;
  const db = new Database({ maxEntries: 2, clock: { now: () => time, setTimer: () => () => {} } });
  fill(db, 3, { ex: 1 });
  time = 1000;
  expect(db.set('k', 'v')).toBe(true);
});

it('holds maxEntries as SET adds keys, and reports each eviction once', () => {
  const evicted: string[] = [];
  const onRemove = (key: string, _: string, reason: string) => evicted.push(`${key} ${reason}`);
  const db = new Database({ maxEntries: 2, policy: 'allkeys-fifo', onRemove });
  fill(db, 4);
  expect(evicted).toEqual(['key:0 evicted', 'key:1 evicted']);
  expect(db.keys().sort()).toEqual(['key:2', 'key:3']);
});

it('follows bounds and policies that change', () => {
  const db = new Database();
  fill(db, 100);
  db.configure({ maxEntries: 10 });
  expect(() => db.set('k', 'v')).toThrow('OOM');
  db.configure({ policy: 'allkeys-lru' });
  expect(db.stats()).toMatchObject({ size: 10, evictions: 90 });
  db.configure({ maxEntries: Infinity });
  fill(db, 100);
  expect(db.dbsize()).toBe(100);
});

it('finds a bound crossed by any kind of insert, and lets a deadline make room', () => {
  const db = new Database({ maxEntries: 2, policy: 'volatile-lru' });
  db.set('a', 1);
  db.rpush('b', 1);
  db.copy('a', 'c');
  expect(() => db.set('d', 1)).toThrow('OOM');
  db.expire('b', 1000);
  expect(db.keys().toSorted()).toEqual(['a', 'c']);
});

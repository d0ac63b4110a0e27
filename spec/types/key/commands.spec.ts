import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Database, ManualClock } from '../../../lib/index.js';

describe('scan', () => {
  it('returns every key that stays, while the keyspace grows and shrinks', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -150, max: 100 })), (changes) => {
        const db = new Database();
        const passing: string[] = [];
        const unseen = new Set<string>();
        let serial = 0;
        const add = () => db.set((passing[passing.length] = `passing${serial++}`), '');
        for (let i = 0; i < 300; i++) {
          if (i % 10 > 0) add();
          else unseen.add(db.set(`stays${i}`, '') ? `stays${i}` : '');
        }
        let cursor = 0;
        do {
          const page = db.scan(cursor, { count: 20 });
          for (const key of page.keys) unseen.delete(key);
          cursor = page.cursor;
          const change = changes.pop() ?? 0;
          for (let i = 0; i < change; i++) add();
          for (const key of passing.splice(0, -change)) db.del(key);
        } while (cursor !== 0);
        expect([...unseen]).toEqual([]);
      }),
      { numRuns: 40 },
    );
  });

  it('filters by pattern and type', () => {
    const db = new Database();
    db.mset({ a1: '', b1: '' });
    db.sadd('a2', 'x');
    expect(db.scan(0, { match: 'a*', type: 'string' })).toEqual({ cursor: 0, keys: ['a1'] });
    expect(() => db.scan(-1)).toThrow('invalid cursor');
  });
});

it('renames a key with its deadline and pin', () => {
  const db = new Database({ clock: new ManualClock(), policy: 'allkeys-lru' });
  db.mset({ a: 'first', b: 'second', c: 'third' });
  db.expire('a', 5);
  db.pin('a');
  expect(db.renamenx('a', 'b')).toBe(false);
  db.rename('a', 'b');
  db.touch('c');
  db.configure({ maxEntries: 1 });
  expect([db.keys(), db.get('b'), db.ttl('b')]).toEqual([['b'], 'first', 5]);
  expect(() => db.rename('a', 'b')).toThrow('no such key');
});

it('copies a value so that the two part ways', () => {
  const db = new Database();
  db.rpush('list', 'a');
  db.setrange('buffer', 0, 'a');
  expect([db.copy('list', 'list2'), db.copy('buffer', 'list2')]).toEqual([true, false]);
  db.copy('buffer', 'buffer2');
  db.rpush('list', 'b');
  db.setrange('buffer', 0, 'b');
  expect([db.lrange('list2', 0, -1), db.get('buffer2')]).toEqual([['a'], 'a']);
  expect(db.copy('buffer', 'list2', { replace: true })).toBe(true);
  expect(db.type('list2')).toBe('string');
});

it('picks random keys, repeatably with a seed', () => {
  const picks = () => {
    const db = new Database({ seed: 7 });
    db.mset({ a: '', b: '', c: '' });
    return Array.from({ length: 50 }, () => db.randomkey());
  };
  expect(picks()).toEqual(picks());
  expect(new Set(picks())).toEqual(new Set(['a', 'b', 'c']));
});

it('reports idle time, which only a use resets', () => {
  const clock = new ManualClock();
  const db = new Database({ clock, trackIdleTime: true });
  db.set('k', 'v');
  clock.advance(5500);
  expect([db.exists('k'), db.type('k'), db.ttl('k'), db.objectIdletime('k')].at(-1)).toBe(5);
  db.get('k');
  expect(db.objectIdletime('k')).toBe(0);

  const plain = new Database();
  plain.set('k', 'v');
  expect(() => plain.objectIdletime('k')).toThrow('trackIdleTime');
});

it('reports frequency under an LFU policy', () => {
  const db = new Database({ policy: 'allkeys-lfu', lfuLogFactor: 0, clock: new ManualClock() });
  db.set('k', 'v');
  for (let i = 0; i < 10; i++) db.get('k');
  expect(db.objectFreq('k')).toBe(15);
});

describe('the access counter', () => {
  // The counts are those of Redis 8.0.
  it('starts anew for a renamed or copied value, and rises once for getex', () => {
    const db = new Database({ policy: 'allkeys-lfu', lfuLogFactor: 0, lfuDecayTime: 0 });
    db.mset({ hot: 'a', other: 'b' });
    for (let i = 0; i < 10; i++) db.mget('hot', 'other');
    db.rename('hot', 'renamed');
    expect(db.objectFreq('renamed')).toBe(5);
    db.copy('renamed', 'other', { replace: true });
    expect(db.objectFreq('other')).toBe(5);
    db.getex('other', { ex: 60 });
    expect(db.objectFreq('other')).toBe(6);
  });
});

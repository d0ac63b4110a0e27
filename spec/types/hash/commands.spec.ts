import { describe, expect, it } from 'vitest';
import { liveBytes } from '../../../benchmarks/support/measure.js';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

describe('hash commands', () => {
  it('set fields from arguments, objects and maps', () => {
    const db = new Database();
    expect(db.hset('hash', 'a', 1, 'b', 2)).toBe(2);
    expect(db.hset('hash', { b: 'two', c: 3n })).toBe(1);
    expect(db.hset('hash', new Map([[Uint8Array.of(0xc3, 0xa9), '€']]))).toBe(1);
    expect([db.hsetnx('hash', 'a', 'no'), db.hsetnx('hash', 'd', '')]).toEqual([false, true]);
    expect(db.hgetall('hash')).toStrictEqual({ a: '1', b: 'two', c: '3', é: '€', d: '' });
    expect(db.hmget('hash', 'd', 'z')).toEqual(['', null]);
    expect([db.hlen('hash'), db.hstrlen('hash', 'é'), db.hexists('hash', 'd')]).toEqual([
      5,
      3,
      true,
    ]);
  });

  it('treat __proto__ as an ordinary field', () => {
    const db = new Database();
    db.hset('hash', '__proto__', 'x');
    for (const all of [db.hgetall('hash'), db.with({ strings: 'bytes' }).hgetall('hash')]) {
      expect(Object.keys(all)).toEqual(['__proto__']);
      expect(Object.getPrototypeOf(all)).toBe(Object.prototype);
    }
  });

  it('list fields in the order of their creation', () => {
    const db = new Database();
    db.hset('hash', 2, 'x', 'gone', 'x', 1, 'y', 2, 'z');
    db.hdel('hash', 'gone');
    expect([db.hkeys('hash'), db.hvals('hash')]).toEqual([
      ['2', '1'],
      ['z', 'y'],
    ]);
    expect(db.hgetall('hash', { entries: true })).toEqual([
      { field: '2', value: 'z' },
      { field: '1', value: 'y' },
    ]);
  });

  it('count with 64 bits, and never return a rounded sum', () => {
    const db = new Database();
    expect(db.hincrby('hash', 'n', Number.MAX_SAFE_INTEGER)).toBe(Number.MAX_SAFE_INTEGER);
    expect(() => db.hincrby('hash', 'n', 2)).toThrow('not a safe integer');
    expect(db.with({ integers: 'bigint' }).hincrby('hash', 'n', 2)).toBe(2n ** 53n + 1n);
    expect(() => db.hincrby('hash', 'n', 2n ** 63n - 1n)).toThrow('would overflow');
    expect(db.hincrbyfloat('hash', 'x', 0.1)).toBe(0.1);
    expect(db.hincrbyfloat('hash', 'x', '0.2')).toBe('0.3');
  });

  it('sample fields', () => {
    const db = new Database({ seed: 1 });
    expect([db.hrandfield('hash'), db.hrandfield('hash', -3)]).toEqual([null, []]);
    db.hset('hash', { a: 'A', b: 'B', c: 'C' });
    expect(new Set(Array.from({ length: 50 }, () => db.hrandfield('hash')))).toEqual(
      new Set('abc'),
    );
    const sample = db.hrandfield('hash', -20, { withValues: true });
    expect(sample.filter(({ field, value }) => value === field.toUpperCase())).toHaveLength(20);
    expect(() => db.hrandfield('hash', -1e12)).toThrow('out of range');
  });

  it('scan a compact hash at once, and a large one in steps', () => {
    const db = new Database();
    db.hset('small', { a: 1, ab: 2, b: 3 });
    expect(db.hscan('small', 0, { count: 1, match: 'a*', noValues: true })).toEqual({
      cursor: 0,
      fields: ['a', 'ab'],
    });

    db.hset(
      'large',
      Array.from({ length: 600 }, (_, i) => [`f${i}`, i] as const),
    );
    const seen: Record<string, string> = {};
    let cursor = 0;
    do {
      const step = db.hscan('large', cursor, { count: 100 });
      expect(step.entries).toHaveLength(100);
      for (const { field, value } of step.entries) seen[field] = value;
      cursor = step.cursor;
    } while (cursor !== 0);
    expect(seen).toEqual(db.hgetall('large'));
  });

  it.each<[string, (db: Database) => unknown]>([
    ['wrong number of arguments', (db) => db.hset('hash', 'a', 1, 'b')],
    ['wrong number of arguments', (db) => db.hset('hash', {})],
    ['entries must be', (db) => db.hset('hash', 'a' as never)],
    ['A key or value must be', (db) => db.hset('hash', { a: 1, b: undefined as never })],
    ['not an integer', (db) => db.hincrby('hash', 'a', 0.5)],
    ['not a valid float', (db) => db.hincrbyfloat('hash', 'a', NaN)],
    ['NaN or Infinity', (db) => db.hincrbyfloat('hash', 'a', Infinity)],
  ])('refuse with "%s" and create nothing', (message, call) => {
    const db = new Database();
    expect(() => call(db)).toThrow(message);
    expect(db.dbsize()).toBe(0);
  });

  it("publish Redis's events", () => {
    const db = new Database();
    const events = recordKeyEvents(db);
    db.hset('h', { a: 1, b: 2 });
    db.hsetnx('h', 'a', 1);
    db.hdel('h', 'absent');
    db.hincrby('h', 'a', 1);
    db.hincrbyfloat('h', 'a', 1);
    db.hdel('h', 'a');
    expect(db.hgetdel('h', 'b', 'b')).toEqual(['2', null]);
    expect(events().join()).toBe('hset h,hincrby h,hincrbyfloat h,hdel h,hdel h,del h');
  });
});

describe('collections under maxMemory', () => {
  it('keep no large string alive through a slice of it', () => {
    const db = new Database({ maxMemory: '64mb' });
    const before = liveBytes();
    for (let i = 0; i < 60; i++) {
      const slice = String(i).padEnd(200_000, 'x').slice(0, 300);
      db.hset('hash', slice, slice);
      db.hexpire('hash', 100, slice);
      db.sadd('set', slice);
      db.rpush('list', slice);
    }
    expect(liveBytes() - before).toBeLessThan(3e6);
    expect(db.llen('list')).toBe(60);
  });

  it('refuse to grow when full, but still shrink', () => {
    const db = new Database({ maxMemory: 10_000 });
    db.hset('hash', { a: 1, b: 2 });
    db.sadd('set', 'a', 'b');
    db.rpush('list', 'a', 'x'.repeat(20_000));
    expect(() => db.hset('hash', 'c', 3)).toThrow('OOM');
    expect(() => db.sadd('set', 'c')).toThrow('OOM');
    expect(() => db.lpush('list', 'c')).toThrow('OOM');
    expect([db.hdel('hash', 'a'), db.srem('set', 'a'), db.rpop('list')?.length]).toEqual([
      1, 1, 20_000,
    ]);
    expect(db.hset('hash', 'c', 3)).toBe(1);
  });
});

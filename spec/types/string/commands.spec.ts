import { describe, expect, it } from 'vitest';
import { Database, ManualClock } from '../../../lib/index.js';

const create = () => new Database({ clock: new ManualClock(1_000_000) });

describe('set', () => {
  it('obeys nx and xx, and returns the old value with get', () => {
    const db = create();
    expect(db.set('k', 'a', { xx: true })).toBe(false);
    expect(db.set('k', 'a', { nx: true, get: true })).toBe(null);
    expect(db.set('k', 'b', { nx: true })).toBe(false);
    expect(db.set('k', 2, { xx: true, get: true })).toBe('a');
    expect(db.get('k')).toBe('2');
  });

  it.each([{ ex: 5 }, { px: 5000n }, { exAt: 1005 }, { pxAt: 1_005_000 }])('takes %o', (option) => {
    const db = create();
    db.set('k', 'v', option);
    expect(db.pttl('k')).toBe(5000);
  });

  it('drops a deadline, which keepTtl and the editing commands keep', () => {
    const db = create();
    db.set('k', '1', { ex: 5 });
    db.set('k', '2', { keepTtl: true });
    db.incr('k');
    db.append('k', '0');
    db.setrange('k', 0, '4');
    expect([db.incrbyfloat('k', 0.5), db.ttl('k')]).toEqual([40.5, 5]);
    db.set('k', 'v');
    expect(db.ttl('k')).toBe(-1);
  });

  it.each([
    [{ nx: true, xx: true }, 'ERR syntax error'],
    [{ ex: 1, px: 1 }, 'ERR syntax error'],
    [{ ex: 1, keepTtl: true }, 'ERR syntax error'],
    [{ ex: 0 }, "ERR invalid expire time in 'set' command"],
    [{ px: 1.5 }, 'ERR value is not an integer'],
    [{ ttl: 1 }, 'Unknown option ttl'],
    [{ ex: '1' }, 'ex must be a number'],
  ])('refuses %o and changes nothing', (options, message) => {
    const db = create();
    expect(() => db.set('k', 'v', options as never)).toThrow(message);
    expect(db.dbsize()).toBe(0);
  });

  it.each([undefined, null, {}, true, new Float64Array(1)])('refuses %o as a value', (value) => {
    expect(() => create().set('k', value as never)).toThrow(TypeError);
    expect(() => create().mset({ k: value as never })).toThrow(TypeError);
  });

  it('overwrites any type, unless it must return the old value', () => {
    const db = create();
    db.rpush('k', 'a');
    expect(() => db.set('k', 'v', { get: true })).toThrow('WRONGTYPE');
    expect(db.mget('k')).toEqual([null]);
    db.set('k', 'v');
    expect(db.get('k')).toBe('v');
  });
});

describe('several keys', () => {
  it('come as an object, pairs, or an array too long to spread', () => {
    const db = create();
    const keys = Array.from({ length: 200_000 }, (_, i) => `k${i}`);
    db.mset(keys.map((key) => [key, key]));
    db.mset(JSON.parse('{"__proto__": "plain"}'));
    expect(db.mget(keys).at(-1)).toBe('k199999');
    expect(db.del(keys)).toBe(200_000);
    expect(db.msetnx({ a: 1, ['__proto__']: 2 })).toBe(false);
    expect(db.mget('a', '__proto__')).toEqual([null, 'plain']);
  });
});

describe('bytes', () => {
  it('are what lengths and offsets count', () => {
    const db = create();
    db.set('k', 'é😀');
    expect([db.strlen('k'), db.getrange('k', 2, -1), db.getrange('k', 0, 0)]).toEqual([
      6,
      '😀',
      '\udcc3',
    ]);
    expect(db.setrange('k', 8, 'x')).toBe(9);
    expect(db.get('k')).toBe('é😀\0\0x');
  });

  it('name the same key as the text that they spell', () => {
    const db = create();
    db.set(Uint8Array.of(0xc3, 0xa9), 'v');
    db.append('\udcc3\udca9', '\ud800');
    expect([db.keys(), db.get('é')]).toEqual([['é'], 'v\ufffd']);
  });

  it.each([3, 5000])('are copied on the way in and out: %i of them', (length) => {
    const db = create().with({ strings: 'bytes' });
    const expected = Uint8Array.from({ length }, (_, i) => 255 - i);
    const given = Buffer.from(expected);
    db.set('k', given);
    given.fill(0);
    db.get('k')!.fill(0);
    expect(db.get('k')).toEqual(expected);
  });

  it('survive the conversion of long text to a buffer', () => {
    const db = create();
    const text = 'é'.repeat(20_000);
    db.set('k', text, { ex: 9 });
    expect([db.strlen('k'), db.getrange('k', -2, -1), db.ttl('k')]).toEqual([40_000, 'é', 9]);
    expect(db.get('k')).toBe(text);
  });

  it('are limited before anything is allocated', () => {
    const db = create();
    expect(() => db.setrange('k', 2 ** 29, 'x')).toThrow('exceeds maximum allowed size');
    db.configure({ protoMaxBulkLen: 20_000 });
    expect(() => db.set('k', 'é'.repeat(17_000))).toThrow('exceeds maximum allowed size');
    expect(() => db.append('k', 'x'.repeat(20_001))).toThrow('exceeds maximum allowed size');
    expect(db.exists('k')).toBe(0);
  });
});

describe('counters', () => {
  it('refuse a result that a number cannot hold, which the bigint view can', () => {
    const db = create();
    db.set('n', Number.MAX_SAFE_INTEGER);
    expect(() => db.incr('n')).toThrow('not a safe integer');
    expect(db.with({ integers: 'bigint' }).incrby('n', 2)).toBe(2n ** 53n + 1n);
    expect(() => db.incrby('n', 2n ** 63n - 1n)).toThrow('would overflow');
    expect(db.decrby('n', 2n ** 53n)).toBe(1);
    expect(db.decrby('n', 0)).toBe(1);
  });

  it.each([' 1', '01', '1.0', '', 'x'.repeat(30)])('refuse %o', (text) => {
    const db = create();
    db.set('n', text);
    expect(() => db.decr('n')).toThrow('ERR value is not an integer');
  });

  it('add decimals as Redis does', () => {
    const db = create();
    db.incrbyfloat('n', 0.1);
    expect(db.incrbyfloat('n', '0.2')).toBe('0.3');
    expect(() => db.incrbyfloat('n', Infinity)).toThrow('NaN or Infinity');
  });
});

it('getex changes a lifetime, and getdel deletes', () => {
  const db = create();
  db.set('k', 'v');
  expect([db.getex('k', { ex: 3 }), db.ttl('k')]).toEqual(['v', 3]);
  expect([db.getex('k', { persist: true }), db.ttl('k')]).toEqual(['v', -1]);
  expect([db.getdel('k'), db.getdel('k')]).toEqual(['v', null]);
});

it('does not take a condition that is undefined as leave to delete', () => {
  const db = new Database();
  db.set('lock', 'theirs');
  expect(() => db.delex('lock', { ifEq: undefined })).toThrow('syntax error');
  expect([db.delex('lock', { ifEq: 'mine' }), db.delifeq('lock', 'theirs')]).toEqual([false, true]);
});

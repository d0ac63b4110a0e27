import { expect, it } from 'vitest';
import { Database } from '../../../lib/index.js';

it('sorts by number, or by bytes with alpha', () => {
  const db = new Database();
  db.rpush('numbers', '10', '9', '-inf', '1e0');
  db.sadd('words', '😀', '\uffff', 'a');
  expect(db.sort('numbers')).toEqual(['-inf', '1e0', '9', '10']);
  expect(db.sort('numbers', { desc: true, limit: { offset: 1, count: 2 } })).toEqual(['9', '1e0']);
  expect(db.sort('words', { alpha: true })).toEqual(['a', '\uffff', '😀']);
  expect(() => db.sort('words')).toThrow("can't be converted into double");
});

it('sorts by other keys, fetches from them, and stores the result', () => {
  const db = new Database();
  db.rpush('ids', 1, 2);
  db.mset({ 'age:1': 50, 'age:2': 30 });
  db.hset('user:1', 'name', 'Ada');
  const options = { by: 'age:*', get: ['#', 'user:*->name'] };
  expect(db.sort('ids', options)).toEqual(['2', null, '1', 'Ada']);
  expect(db.sort('ids', { ...options, store: 'out' })).toBe(4);
  expect(db.lrange('out', 0, -1)).toEqual(['2', '', '1', 'Ada']);
  expect([db.sort('missing', { store: 'out' }), db.exists('out')]).toEqual([0, 0]);
});

it('needs memory only to store', () => {
  const db = new Database({ maxMemory: 1 });
  db.rpush('ids', 2, 1);
  expect(db.sort('ids')).toEqual(['1', '2']);
  expect(() => db.sort('ids', { store: 'out' })).toThrow('OOM');
});

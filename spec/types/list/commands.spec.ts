import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../../lib/core/manual-clock.js';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

function withList(elements: string): Database {
  const db = new Database();
  db.rpush('list', elements.split(''));
  return db;
}

const contents = (db: Database, key = 'list') => db.lrange(key, 0, -1).join('');

describe('list commands', () => {
  it('push and pop at both ends, and drop an emptied list', () => {
    const db = new Database();
    expect([db.lpushx('list', 'a'), db.rpushx('list', 'a')]).toEqual([0, 0]);
    expect([db.lpush('list', 'b', 'a'), db.rpush('list', ['c', 4]), db.rpushx('list', 5n)]).toEqual(
      [2, 4, 5],
    );
    expect([db.lpop('list'), db.rpop('list'), db.lpop('list', 0)]).toEqual(['a', '5', []]);
    expect(db.rpop('list', 9)).toEqual(['4', 'c', 'b']);
    expect([db.dbsize(), db.lpop('list'), db.lpop('list', 1)]).toEqual([0, null, null]);
  });

  it('take an array too long to spread', () => {
    expect(new Database().rpush('list', new Array(200_000).fill('x'))).toBe(200_000);
  });

  it.each([
    [1, 2, 'bc'],
    [-2, 99, 'cd'],
    [-99, 0, 'a'],
    [2, 1, ''],
    [0, -99, ''],
    [4, 9, ''],
  ])('read and trim from %i to %i', (start, stop, expected) => {
    const db = withList('abcd');
    expect(db.lrange('list', start, stop).join('')).toBe(expected);
    db.ltrim('list', start, stop);
    expect([contents(db), db.dbsize()]).toEqual([expected, expected ? 1 : 0]);
  });

  it('index, replace, insert and remove', () => {
    const db = withList('abaca');
    expect([db.lindex('list', -2), db.lindex('list', 5), db.lindex('list', -6)]).toEqual([
      'c',
      null,
      null,
    ]);
    db.lset('list', -2, 'C');
    expect(db.linsert('list', 'after', 'b', 'x')).toBe(6);
    expect([db.linsert('list', 'before', 'z', 'x'), db.linsert('no', 'before', 'a', 'x')]).toEqual([
      -1, 0,
    ]);
    expect(db.lrem('list', -2, 'a')).toBe(2);
    expect(contents(db)).toBe('abxC');
    expect(() => db.lset('list', 4, 'x')).toThrow('ERR index out of range');
    expect(() => db.lset('no', 0, 'x')).toThrow('ERR no such key');
  });

  it('find positions', () => {
    const db = withList('abaca');
    expect([
      db.lpos('list', 'a'),
      db.lpos('list', 'a', { rank: -2 }),
      db.lpos('list', 'z'),
    ]).toEqual([0, 2, null]);
    expect(db.lpos('list', 'a', { count: 0, rank: 2 })).toEqual([2, 4]);
    expect(db.lpos('list', 'a', { count: 0, maxLen: 4 })).toEqual([0, 2]);
  });

  it('rotate a list of one without losing its deadline', () => {
    const db = withList('a');
    db.expire('list', 100);
    expect(db.lmove('list', 'list', 'left', 'right')).toBe('a');
    expect(db.ttl('list')).toBe(100);
  });

  it('pop from the first list that exists, as bytes if asked', () => {
    const db = withList('abc');
    expect(db.lmpop(['no', 'list'], 'right', { count: 2 })).toEqual({
      key: 'list',
      elements: ['c', 'b'],
    });
    expect(db.with({ strings: 'bytes' }).lpop('list')).toEqual(Uint8Array.of(97));
  });

  it.each<[string, (db: Database) => unknown]>([
    ['WRONGTYPE', (db) => db.lmove('list', 'text', 'left', 'left')],
    ['to must be one of left, right', (db) => db.lmove('list', 'new', 'left', 'up' as never)],
    ['A key or value must be', (db) => db.lmove('list', undefined as never, 'left', 'left')],
    ['A key or value must be', (db) => db.rpush('list', 'x', null as never)],
    ['wrong number of arguments', (db) => db.rpush('new', [])],
    ['must be positive', (db) => db.lpop('list', -1)],
    ['not an integer', (db) => db.ltrim('list', NaN, 1)],
    ["RANK can't be zero", (db) => db.lpos('list', 'a', { rank: 0 })],
    ['Unknown option maxlen', (db) => db.lpos('list', 'a', { maxlen: 1 } as never)],
    ['count should be greater than 0', (db) => db.lmpop('list', 'left', { count: 0 })],
  ])('refuse with "%s" and change nothing', (message, call) => {
    const db = withList('abc');
    db.set('text', 'x');
    expect(() => call(db)).toThrow(message);
    expect([contents(db), db.dbsize()]).toEqual(['abc', 2]);
  });

  it("publish Redis's events", () => {
    const db = withList('abc');
    const events = recordKeyEvents(db);
    db.lrem('list', 0, 'absent');
    db.lpop('list', 0);
    db.lset('list', 0, 'x');
    db.linsert('list', 'before', 'x', 'y');
    db.lrem('list', 0, 'y');
    db.ltrim('list', 0, 0);
    db.lmove('list', 'other', 'right', 'left');
    expect(events().join()).toBe(
      'lset list,linsert list,lrem list,ltrim list,lpush other,rpop list,del list',
    );
  });
});

describe('blocking list commands', () => {
  it('answer at once when they can', async () => {
    const db = withList('abcd');
    expect(await db.blpop(['no', 'list'])).toEqual({ key: 'list', element: 'a' });
    expect(await db.brpop('list')).toEqual({ key: 'list', element: 'd' });
    expect(await db.blmpop('list', 'left', { count: 5, timeout: 1 })).toEqual({
      key: 'list',
      elements: ['b', 'c'],
    });
  });

  it('serve waiters in order of arrival, once the push has ended', async () => {
    const db = new Database();
    const waits = [
      db.blpop('list'),
      db.brpop(['other', 'list']),
      db.blmpop('list', 'left', { count: 2 }),
    ];
    expect(db.rpush('list', 'a', 'b', 'c', 'd', 'e')).toBe(5);
    expect(contents(db)).toBe('d');
    expect(await Promise.all(waits)).toEqual([
      { key: 'list', element: 'a' },
      { key: 'list', element: 'e' },
      { key: 'list', elements: ['b', 'c'] },
    ]);
  });

  it('pass an element along a chain of moves', async () => {
    const db = new Database();
    const waits = [
      db.blpop('c'),
      db.blmove('b', 'c', 'left', 'left'),
      db.blmove('a', 'b', 'left', 'left'),
    ];
    db.rpush('a', 'job');
    expect(await Promise.all(waits)).toEqual([{ key: 'c', element: 'job' }, 'job', 'job']);
    expect(db.dbsize()).toBe(0);
  });

  it('never swallow an element after a timeout, an abort or a failure', async () => {
    const clock = new ManualClock();
    const db = new Database({ clock });
    const controller = new AbortController();
    const timedOut = db.blpop('list', { timeout: 50 });
    const aborted = db.brpop('list', { signal: controller.signal });
    const failed = db.blmove('list', 'text', 'left', 'left');
    clock.advance(50);
    controller.abort(new Error('stop'));
    db.set('text', 'x');
    db.rpush('list', 'a');
    await expect(aborted).rejects.toThrow('stop');
    await expect(failed).rejects.toThrow('WRONGTYPE');
    expect([await timedOut, contents(db)]).toEqual([null, 'a']);
  });

  it('reject bad arguments without waiting', async () => {
    const db = new Database();
    await expect(db.blpop([])).rejects.toThrow('wrong number of arguments');
    await expect(db.blmpop('list', 'left', { count: 0 })).rejects.toThrow('greater than 0');
    await expect(db.blmove('a', 'b', 'up' as never, 'left')).rejects.toThrow('from must be');
  });
});

it('refuses blmove when out of memory, and does not wait', async () => {
  const db = withList('ab');
  db.configure({ maxMemory: 1 });
  for (const source of ['list', 'absent'])
    await expect(db.blmove(source, 'other', 'left', 'left')).rejects.toThrow('OOM');
  expect(contents(db)).toBe('ab');
});

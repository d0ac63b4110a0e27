import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../../lib/core/manual-clock.js';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

function setUp() {
  const clock = new ManualClock(1_000_000);
  const db = new Database({ clock });
  db.hset('h', { a: 1, b: 2 });
  return { clock, db, events: recordKeyEvents(db) };
}

describe('field expiry', () => {
  it('sets, reads and drops deadlines', () => {
    const { db } = setUp();
    expect(db.hpexpire('h', 1_100, ['a', 'z'])).toEqual([1, -2]);
    expect(db.httl('h', 'a', 'b', 'z')).toEqual([2, -1, -2]);
    expect([db.hpttl('h', 'a'), db.hexpiretime('h', 'a'), db.hpexpiretime('h', 'a')]).toEqual([
      [1_100],
      [1_002],
      [1_001_100],
    ]);
    expect(db.hpersist('h', 'a', 'b', 'z')).toEqual([1, -1, -2]);
    expect([db.hexpireat('h', 1_000, 'a'), db.hkeys('h')]).toEqual([[2], ['b']]);
  });

  it.each([
    ['nx', 20, [0, 1]],
    ['xx', 20, [1, 0]],
    ['gt', 20, [1, 0]],
    ['gt', 10, [0, 0]],
    ['lt', 10, [0, 1]],
    ['lt', 5, [1, 1]],
  ])(
    'with %s and %i s, for fields with 10 s and with no deadline',
    (condition, seconds, results) => {
      const { db } = setUp();
      db.hexpire('h', 10, 'a');
      expect(db.hexpire('h', seconds, ['a', 'b'], { [condition]: true })).toEqual(results);
    },
  );

  it('keeps a deadline through increments and keepTtl, but not through a plain write', () => {
    const { db } = setUp();
    db.hexpire('h', 10, ['a', 'b']);
    db.hincrby('h', 'a', 1);
    db.hincrbyfloat('h', 'a', 1);
    db.hsetex('h', { a: 9 }, { keepTtl: true });
    db.hset('h', 'b', 9);
    expect(db.httl('h', 'a', 'b')).toEqual([10, -1]);
  });

  it.each<[(db: Database) => unknown, unknown]>([
    [(db) => db.hget('h', 'a'), null],
    [(db) => db.hlen('h'), 1],
    [(db) => db.hgetall('h'), { b: '2' }],
    [(db) => db.hrandfield('h', -2), ['b', 'b']],
    [(db) => db.hscan('h', 0, { noValues: true }).fields, ['b']],
    [(db) => db.hincrby('h', 'a', 5), 5],
    [(db) => db.hpersist('h', 'a'), [-2]],
    [(db) => db.type('lone'), 'none'],
    [(db) => db.keys('*'), ['h']],
    [(db) => db.scan(0).keys, ['h']],
    [(db) => db.dbsize(), 1],
  ])('hides expired fields even if timers never fire: %s', (read, expected) => {
    let now = 0;
    const db = new Database({ clock: { now: () => now, setTimer: () => () => {} } });
    db.hset('h', { a: 1, b: 2 });
    db.hpexpire('h', 10, 'a');
    db.hsetex('lone', { a: 1 }, { px: 10 });
    now = 10;
    expect(read(db)).toEqual(expected);
  });

  it('reclaims unread fields, and the key with the last of them', () => {
    const { clock, db, events } = setUp();
    db.hexpire('h', 1, 'a');
    db.hexpire('h', 5, 'b');
    db.copy('h', 'copy');
    db.rename('h', 'moved');
    events();
    clock.advance(2_000);
    expect(events().sort()).toEqual(['hexpired copy', 'hexpired moved']);
    clock.advance(4_000);
    expect(events().sort()).toEqual(['del copy', 'del moved', 'hexpired copy', 'hexpired moved']);
  });

  it('reclaims a large hash over several cycles', () => {
    const { clock, db, events } = setUp();
    db.hsetex(
      'big',
      Array.from({ length: 25_000 }, (_, i) => [i, i] as const),
      { px: 50 },
    );
    events();
    clock.advance(5_000);
    expect(events().join()).toMatch(/^(hexpired big,){2,}del big$/);
  });

  it('gets and sets values along with their deadlines', () => {
    const { db, events } = setUp();
    expect(db.hsetex('h', { a: 0, c: 0 }, { fnx: true })).toBe(false);
    expect(db.hsetex('h', { a: 0, c: 0 }, { fxx: true })).toBe(false);
    expect(db.hsetex('new', { a: 0 }, { fxx: true })).toBe(false);
    expect(events()).toEqual([]);
    expect(db.hsetex('h', { c: 3 }, { fnx: true, ex: 7 })).toBe(true);
    expect(db.hgetex('h', ['a', 'z'], { pxAt: 1_005_000 })).toEqual(['1', null]);
    expect(db.httl('h', 'a', 'b', 'c')).toEqual([5, -1, 7]);
    db.hgetex('h', 'a', { persist: true });
    expect(db.hgetex('h', ['a', 'b', 'c'], { ex: 0 })).toEqual(['1', '2', '3']);
    expect(events().join()).toBe('hset h,hexpire h,hexpire h,hpersist h,hdel h,del h');
  });

  it.each<[string, (db: Database) => unknown]>([
    ['must be >= 0', (db) => db.hexpire('h', -1, 'a')],
    ["invalid expire time in 'hpexpireat'", (db) => db.hpexpireat('h', 2 ** 46, 'a')],
    ['not an integer', (db) => db.hexpire('h', 1.5, 'a')],
    ['wrong number of arguments', (db) => db.hexpire('h', 1, [])],
    ['Only one of NX', (db) => db.hexpire('h', 1, 'a', { xx: true, gt: true })],
    ['Only one of EX', (db) => db.hgetex('h', 'a', { ex: 1, persist: true })],
    ['Only one of EX', (db) => db.hsetex('h', { a: 9 }, { ex: 1, px: 1 })],
    ['Only one of FXX', (db) => db.hsetex('h', { a: 9 }, { fnx: true, fxx: true })],
  ])('refuses with "%s" and changes nothing', (message, call) => {
    const { db } = setUp();
    expect(() => call(db)).toThrow(message);
    expect([db.hget('h', 'a'), db.httl('h', 'a')]).toEqual(['1', [-1]]);
  });
});

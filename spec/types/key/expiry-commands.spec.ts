import { afterEach, expect, it, vi } from 'vitest';
import { type Clock, Database, ManualClock } from '../../../lib/index.js';

const DAY = 86_400_000;

afterEach(() => vi.useRealTimers());

it('expires a key at its deadline, from clock 0 and after 90 days', () => {
  const clock = new ManualClock();
  const db = new Database({ clock });
  db.set('k', 'v', { px: 90 * DAY });
  clock.advance(90 * DAY - 1);
  expect([db.get('k'), db.pttl('k'), db.ttl('k')]).toEqual(['v', 1, 0]);
  clock.advance(1);
  expect([db.get('k'), db.ttl('k')]).toEqual([null, -2]);
});

it('follows fake timers', () => {
  const db = new Database();
  vi.useFakeTimers();
  db.set('k', 'v', { ex: 1 });
  vi.advanceTimersByTime(1000);
  expect(db.get('k')).toBe(null);
});

it.each<[string, (db: Database) => unknown, unknown]>([
  ['get', (db) => db.get('k'), null],
  ['dbsize', (db) => db.dbsize(), 0],
  ['keys', (db) => db.keys(), []],
  ['scan', (db) => db.scan(0).keys, []],
  ['randomkey', (db) => db.randomkey(), null],
  ['del', (db) => db.del('k'), 0],
  ['incr', (db) => [db.incr('k'), db.ttl('k')], [1, -1]],
  ['stats', (db) => db.stats().size, 0],
])('hides an expired key from %s where timers never fire', (_, look, expected) => {
  let time = 0;
  const clock: Clock = { now: () => time, setTimer: () => () => {} };
  const db = new Database({ clock });
  db.set('k', '7', { px: 10 });
  time = 10;
  expect(look(db)).toEqual(expected);
});

it('reclaims keys and hash fields that nobody reads', () => {
  const clock = new ManualClock();
  const onRemove = vi.fn();
  const db = new Database({ clock, onRemove });
  db.set('k', 'v', { px: 500 });
  db.hset('old name', 'f', 'v');
  db.hpexpire('old name', 700, 'f');
  db.rename('old name', 'h');
  onRemove.mockClear();
  clock.advance(1000);
  expect(onRemove.mock.calls).toEqual([
    ['k', 'string', 'expired'],
    ['h', 'hash', 'deleted'],
  ]);
});

it('applies conditions, with no deadline as the latest', () => {
  const db = new Database({ clock: new ManualClock() });
  db.set('k', 'v');
  expect([db.expire('k', 9, { xx: true }), db.expire('k', 9, { gt: true })]).toEqual([
    false,
    false,
  ]);
  expect([db.expire('k', 9, { lt: true }), db.expire('k', 5, { nx: true })]).toEqual([true, false]);
  expect([db.expireat('k', 9, { gt: true }), db.expiretime('k')]).toEqual([false, 9]);
  expect(() => db.expire('k', 1, { gt: true, lt: true })).toThrow('not compatible');
  expect([db.persist('k'), db.persist('k')]).toEqual([true, false]);
  expect([db.pexpire('k', 0), db.exists('k')]).toEqual([true, 0]);
});

it('shortens relative lifetimes by the jitter, and leaves absolute ones alone', () => {
  const db = new Database({ clock: new ManualClock(), jitter: 0.5, seed: 1 });
  const left = (options: object) => db.set('k', 'v', options) && db.pttl('k');
  const lifetimes = Array.from({ length: 200 }, () => Number(left({ px: 1000 })));
  expect(Math.min(...lifetimes)).toSatisfy((least: number) => least >= 500 && least < 550);
  expect(Math.max(...lifetimes)).toSatisfy((most: number) => most > 950 && most <= 1000);
  expect(left({ pxAt: 1000 })).toBe(1000);
});

it('asks the clock once in a command, and never without a deadline', () => {
  const now = vi.fn(() => 0.5);
  const db = new Database({ clock: { now, setTimer: () => () => {} } });
  db.set('k', 'v');
  db.get('k');
  expect(now).toHaveBeenCalledTimes(0);
  db.set('k', 'v', { px: 10, get: true });
  expect(now).toHaveBeenCalledTimes(1);
  expect(db.pttl('k')).toBe(10);
});

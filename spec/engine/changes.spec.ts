import { expect, it } from 'vitest';
import { Database, ManualClock } from '../../lib/index.js';
import { storeOf } from '../../lib/database/base.js';

// Each count is what Redis 8.0 adds to `rdb_changes_since_last_save`.
const steps: [number, (db: Database) => unknown][] = [
  [1, (db) => db.set('string', 1, { ex: 1000 })],
  [1, (db) => db.rename('string', 'renamed')],
  [6, (db) => db.rpush('list', 1, 2, 3, 4, 5, 6)],
  [1, (db) => db.lmove('list', 'other', 'left', 'left')],
  [3, (db) => db.ltrim('list', 0, 1)],
  [0, (db) => db.ltrim('list', 0, -1)],
  [2, (db) => db.sort('list', { alpha: true, store: 'other' })],
  [2, (db) => db.lpop('list', 5)],
  [3, (db) => db.hset('hash', { a: 1, b: 2, c: 3 })],
  [2, (db) => db.hexpire('hash', 1000, ['a', 'b', 'missing'])],
  [2, (db) => db.hdel('hash', 'a', 'b', 'missing')],
  [2, (db) => db.sadd('set', 'a', 'b', 'a')],
  [4, (db) => db.pfadd('visitors', 'a', 'b', 'c')],
  [5, (db) => db.flushdb()],
  [0, (db) => db.flushdb()],
];

it('counts changes by element, as Redis does', () => {
  const db = new Database();
  const { engine } = storeOf(db);
  const counts = steps.map(([, step]) => {
    engine.changes = 0;
    step(db);
    return engine.changes;
  });
  expect(counts).toEqual(steps.map(([count]) => count));
});

it('counts the fields that expire', () => {
  const clock = new ManualClock();
  const db = new Database({ clock });
  db.hsetex('hash', { a: 1, b: 2 }, { px: 500 });
  clock.advance(1000);
  expect(storeOf(db).engine.expiredFields).toBe(2);
});

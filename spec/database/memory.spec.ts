import { expect, it } from 'vitest';
import { Database } from '../../lib/index.js';
import { liveBytes } from '../support/heap.js';

let serial = 0;
const text = (width: number, fill = '.') => String(serial++).padStart(width, fill);
const five = () => Array.from({ length: 5 }, () => text(10));

function addExpiringFields(db: Database, key: string, count: number, width: number): void {
  for (let i = 0; i < count; i++) db.hsetex(key, [[text(width), text(10)]], { ex: 1000 });
}

function addPendingEntries(db: Database, key: string): void {
  db.xgroupCreate(key, 'group', 0, { mkStream: true });
  for (const name of five()) {
    db.xadd(key, '*', { name });
    db.xreadgroup('group', name, [[key, '>']]);
  }
}

/** The list must not keep alive the hashes that its elements were read from. */
function storeSortedFields(db: Database, key: string): void {
  const names = [...five(), ...five()];
  for (const name of names) db.hset(name, { wanted: text(100), other: text(250) });
  db.sadd(key, names);
  db.sort(key, { alpha: true, get: ['*->wanted'], store: key });
  db.del(names);
}

it.each<[string, number, (db: Database, key: string) => unknown]>([
  ['short strings', 30_000, (db, key) => db.set(key, text(10))],
  ['strings with deadlines', 20_000, (db, key) => db.set(key, text(100), { ex: 1000 })],
  ['wide strings', 5000, (db, key) => db.set(key, text(300, '語'))],
  ['slices of long strings', 20_000, (db, key) => db.set(key, text(1000).slice(-50))],
  ['counters', 30_000, (db, key) => db.incrby(key, 1e9 + serial++)],
  ['buffers', 10_000, (db, key) => db.setrange(key, 100, 'x')],
  ['lists', 10_000, (db, key) => db.rpush(key, five())],
  ['sets', 10_000, (db, key) => db.sadd(key, five())],
  ['hashes', 10_000, (db, key) => db.hset(key, new Map(five().map((field) => [field, text(10)])))],
  ['sorted sets', 10_000, (db, key) => five().map((member, i) => db.zadd(key, i, member))],
  ['hashes with one deadline', 3000, (db, key) => addExpiringFields(db, key, 1, 8)],
  [
    'small hashes of long fields with deadlines',
    1000,
    (db, key) => addExpiringFields(db, key, 4, 200),
  ],
  [
    'large hashes of long fields with deadlines',
    10,
    (db, key) => addExpiringFields(db, key, 1000, 200),
  ],
  ['streams', 3000, (db, key) => five().map((name) => db.xadd(key, '*', { name }))],
  ['streams with pending entries', 1000, addPendingEntries],
  ['Bloom filters', 4000, (db, key) => db.bfMadd(key, five())],
  [
    'JSON documents',
    5000,
    (db, key) => db.jsonSet(key, '$', { [text(10)]: five(), at: [0.5, text(50)] }),
  ],
  ['lists sorted out of hashes', 1000, storeSortedFields],
])('counts %s to within a quarter of the heap', (_, count, write) => {
  const db = new Database({ maxMemory: '1gb' });
  const before = liveBytes();
  for (let i = 0; i < count; i++) write(db, `some:key:${serial++}`);
  const measured = liveBytes() - before;
  expect(Math.abs(db.stats().memory / measured - 1)).toBeLessThan(0.25);
  db.close();
});

import assert from 'node:assert/strict';
import { Database, DurableDatabase } from 'keyloft';
import { MemoryStore } from '../../persistence/support.js';
import { times } from '../support/dice.js';
import { type Job, linear } from './growth.js';

/** The most writes of each kind, and the write with each number. */
const writes: Record<
  string,
  readonly [size: number, write: (db: Database, id: number) => unknown]
> = {
  keys: [50_000, (db, id) => db.set(`key:${id}`, id, { ex: 1000 })],
  'a string': [50_000, (db, id) => db.append('k', String(id).padEnd(100))],
  'a list': [100_000, (db, id) => db.lpush('k', id)],
  'a hash with deadlines': [
    32_000,
    (db, id) => [db.hset('k', id, id), db.hexpire('k', 1000 + id, [id])],
  ],
  'a set': [50_000, (db, id) => db.sadd('k', id)],
  'a sorted set': [50_000, (db, id) => db.zadd('k', -id, id)],
  'a stream with consumers': [
    16_000,
    (db, id) => {
      db.xadd('k', '*', { id });
      if (id === 0) db.xgroupCreate('k', 'group', '0');
      db.xreadgroup('group', `consumer:${id}`, { k: '>' });
    },
  ],
  'a Bloom filter': [50_000, (db, id) => db.bfAdd('k', id)],
  'a JSON document': [32_000, (db, id) => db.jsonMerge('k', '$', { [`member:${id}`]: [id] })],
};

const jobs: Record<string, readonly [number, Job]> = {};
for (const [title, [size, write]] of Object.entries(writes)) {
  const filled = (n: number) => {
    const db = new Database();
    times(n, (id) => write(db, id));
    return db;
  };
  jobs[`a snapshot of ${title}`] = [
    size,
    (n) => {
      const db = filled(n);
      return () => [db.snapshot(), db.dump('k')];
    },
  ];
  jobs[`loading ${title}`] = [
    size,
    (n) => {
      const db = filled(n);
      const [snapshot, payload] = [db.snapshot(), db.dump('k')];
      return () => {
        assert.equal(Database.fromSnapshot(snapshot).dbsize(), db.dbsize());
        if (payload) db.restore('copy', 0, payload);
      };
    },
  ];
  jobs[`a journal of ${title}`] = [
    size,
    async (n) => {
      const store = new MemoryStore();
      const db = await DurableDatabase.open(store);
      for (let id = 0; id < n; id++) {
        write(db, id);
        if (id % 20 === 0) await db.flush();
      }
      const count = db.dbsize();
      await db.close();
      const reopened = await DurableDatabase.open(store);
      await reopened.compact();
      assert.equal(reopened.dbsize(), count);
      await reopened.close();
    },
  ];
}

export const storage = linear(jobs);

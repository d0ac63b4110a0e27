// A type that the engine and the stored formats have never heard of: an index of the keys that begin
// with a prefix. With no command set to revive it, what it saves is only kept.

import { describe, expect, it } from 'vitest';
import { storeOf } from '../../lib/database/base.js';
import { viewOf } from '../../lib/database/database.js';
import { Database, DurableDatabase, ManualClock } from '../../lib/index.js';
import { MemoryStore } from '../persistence/support.js';

class Index {
  readonly type = 'index' as never;
  readonly isEmpty = false;
  readonly keys = new Set<string>();
  /** It saves its prefix. */
  constructor(readonly saved: string) {}
  get bytes() {
    return 1000 * this.keys.size;
  }
  follow(key: string, value: unknown) {
    if (value === undefined) this.keys.delete(key);
    else if (key.startsWith(this.saved)) this.keys.add(key);
  }
}

const KEPT = [{ type: 'index', saved: 'user:' }];

const attach = (db: Database) => db.transaction(() => storeOf(db).attach(new Index('user:')));
const indexed = (db: Database) => [...(storeOf(db).attachments[0] as Index).keys].sort();

describe('an attachment', () => {
  it('follows writes, renames, restores, deletions and expiry, and goes with a flush', () => {
    const clock = new ManualClock();
    const db = new Database({ clock });
    db.mset({ 'user:1': 'a', other: 'b' });
    attach(db);
    db.set('user:2', 'c', { px: 5 });
    db.rename('other', 'user:3');
    db.restore('user:4', 0, db.dump('user:1')!);
    expect(indexed(db)).toEqual(['user:1', 'user:2', 'user:3', 'user:4']);
    db.del('user:1');
    db.rename('user:3', 'other');
    clock.advance(1000);
    expect(indexed(db)).toEqual(['user:4']);
    db.flushdb();
    expect(storeOf(db).attachments).toEqual([]);
  });

  it('counts toward the memory bound, and follows evictions', () => {
    const db = new Database({ maxMemory: 20_000, policy: 'allkeys-lru' });
    attach(db);
    for (let i = 0; i < 100; i++) db.set(`user:${i}`, 'v');
    expect(db.keys().sort()).toEqual(indexed(db));
    expect(db.dbsize()).toBeLessThan(20);
    expect(db.stats().memory).toBeGreaterThan(1000 * db.dbsize());
  });

  it('moves with the keys when two databases are swapped', () => {
    const db = new Database();
    attach(db);
    const other = storeOf(db).engine.store(1);
    db.transaction(() => storeOf(db).swap(other));
    viewOf(other).set('user:1', 'a');
    expect([storeOf(db).attachments, indexed(viewOf(other))]).toEqual([[], ['user:1']]);
  });

  it('comes back from a snapshot, even of no keys', () => {
    const db = new Database();
    attach(db);
    expect(storeOf(Database.fromSnapshot(db.snapshot())).attachments).toMatchObject(KEPT);
  });

  it.each([false, true])('comes back from a journal (compacted: %s)', async (compacts) => {
    const storage = new MemoryStore();
    const db = await DurableDatabase.open(storage);
    attach(db);
    db.mset({ 'user:1': 'a', other: 'b' });
    if (compacts) await db.compact();
    await db.close();
    await using reopened = await DurableDatabase.open(storage);
    expect(storeOf(reopened).attachments).toMatchObject(KEPT);
  });
});

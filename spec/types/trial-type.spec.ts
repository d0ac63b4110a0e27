// A type that the engine and the stored formats have never heard of: an index of the keys that begin
// with a prefix. It needs only its structure and a line in the table of codecs.

import { describe, expect, it, vi } from 'vitest';
import { storeOf } from '../../lib/database/base.js';
import { viewOf } from '../../lib/database/database.js';
import { Database, DurableDatabase, ManualClock } from '../../lib/index.js';
import type { Reader } from '../../lib/persistence/reader.js';
import type { Writer } from '../../lib/persistence/writer.js';
import { MemoryStore } from '../persistence/support.js';

const { Index } = vi.hoisted(() => ({
  Index: class {
    readonly type = 'index' as never;
    readonly isEmpty = false;
    readonly saved = '';
    readonly keys = new Set<string>();
    constructor(readonly prefix: string) {}
    get size() {
      return this.keys.size;
    }
    get bytes() {
      return 1000 * this.size;
    }
    follow(key: string, value: unknown) {
      if (value === undefined) this.keys.delete(key);
      else if (key.startsWith(this.prefix)) this.keys.add(key);
    }
  },
}));
type Index = InstanceType<typeof Index>;

vi.mock('../../lib/types/codecs.js', async () => {
  const { RdbValues } = await import('../../lib/persistence/rdb/values.js');
  const { readStringItem, writeStringItem } = await import('../../lib/persistence/rdb/module.js');
  const { stringRdb } = await import('../../lib/types/string/rdb.js');
  const { stringJournal } = await import('../../lib/types/string/journal.js');
  const index = {
    reads: [1025n],
    recordTypeOf: () => 1025n,
    write: (out: Writer, { prefix }: Index) => writeStringItem(out, prefix),
    read: (input: Reader) => new Index(new TextDecoder().decode(readStringItem(input))),
  };
  const values = new RdbValues({ string: stringRdb } as never, { index } as never);
  return { RDB_VALUES: values, JOURNAL_FORMAT: { values, codecs: { string: stringJournal } } };
});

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
    expect(indexed(Database.fromSnapshot(db.snapshot()))).toEqual([]);
    db.mset({ 'user:1': 'a', other: 'b' });
    expect(indexed(Database.fromSnapshot(db.snapshot()))).toEqual(['user:1']);
  });

  it.each([false, true])('comes back from a journal (compacted: %s)', async (compacts) => {
    const storage = new MemoryStore();
    const db = await DurableDatabase.open(storage);
    attach(db);
    db.mset({ 'user:1': 'a', other: 'b' });
    if (compacts) await db.compact();
    await db.close();
    await using reopened = await DurableDatabase.open(storage);
    expect(indexed(reopened)).toEqual(['user:1']);
  });
});

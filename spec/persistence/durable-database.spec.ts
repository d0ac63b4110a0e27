import { type DatabaseOptions, DurableDatabase, ManualClock } from 'keyloft';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { writeFrame } from '../../lib/persistence/journal/frames.js';
import { contents, MemoryStore } from './support.js';

const open = (storage: MemoryStore, options?: DatabaseOptions) =>
  DurableDatabase.open(storage, { onError: () => {}, ...options });

const members = (count: number) => Array.from({ length: count }, (_, i) => `m${i}`);

/** The keys that a restart would find after a crash at this moment. */
async function survivors(storage: MemoryStore, options?: DatabaseOptions): Promise<string[]> {
  await using db = await open(storage.crash(), options);
  return db.keys().sort();
}

/** A journal in which `a` and then `b` have a frame each, and where those frames start. */
async function twoFrames() {
  const storage = new MemoryStore();
  await using db = await open(storage);
  const starts: number[] = [];
  for (const key of ['a', 'b']) {
    starts.push(storage.bytes.length);
    db.set(key, 'value');
    await db.flush();
  }
  return { bytes: storage.bytes, starts };
}

afterEach(() => vi.useRealTimers());

describe('a crash', () => {
  it('keeps what the commands of newer servers did, to large values too', async () => {
    const storage = new MemoryStore();
    const clock = new ManualClock(1000);
    await using db = await open(storage, { clock });
    for (let ms = 1; ms <= 2000; ms++) db.xadd('s', ms, { ms });
    db.xgroupCreate('s', 'g', 0);
    db.xreadgroup('g', 'c', { s: '>' }, { count: 20 });
    const changes = [
      () => db.msetex({ a: 1, b: 2, c: 3 }, { ex: 60 }),
      () => db.set('a', 5, { ifDeq: db.digest('a')! }),
      () => db.bitop('one', 'bits', 'a', 'b'),
      () => [db.delex('b', { ifNe: 0 }), db.delifeq('c', 3)],
      () => db.xackdel('s', 'g', [1, 2]),
      () => db.xdelex('s', 3, { delRef: true }),
      () => db.xdel('s', 4, 5),
      () => db.xdelex('s', 4, { delRef: true }),
      () => db.xackdel('s', 'g', 5),
      () => db.xreadgroup('g', 'd', { s: '>' }, { claim: 0, count: 2 }),
      () => [db.xack('s', 'g', 6, 9), db.xtrim('s', { maxLen: 0, acked: true })],
      () => db.xtrim('s', { minId: 15, delRef: true }),
    ];
    for (const change of changes) {
      change();
      await db.flush();
      await using reopened = await open(storage.crash(), { clock });
      expect(contents(reopened), String(change)).toEqual(contents(db));
    }
  });

  it('loses nothing that is a second old', async () => {
    vi.useFakeTimers();
    const storage = new MemoryStore();
    await using db = await open(storage, { clock: new ManualClock() });
    db.set('k', 'v');
    expect(await survivors(storage)).toEqual([]);
    await vi.advanceTimersByTimeAsync(200);
    expect(await survivors(storage)).toEqual(['k']);
  });

  it('loses no more when writes keep the event loop from turning', async () => {
    vi.useFakeTimers();
    const storage = new MemoryStore();
    await using db = await open(storage);
    db.set('a', 'v');
    vi.setSystemTime(Date.now() + 200);
    db.set('b', 'v');
    expect(await survivors(storage)).toEqual(['a', 'b']);
  });

  it('keeps all of a transaction or none', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage);
    const before = storage.written;
    await db.transaction(() => {
      db.set('large', 'x'.repeat(500_000));
      const flushed = [db.flush()];
      db.set('small', 'v');
      expect(storage.written).toBe(before);
      return flushed;
    })[0];
    expect(await survivors(storage)).toEqual(['large', 'small']);
    expect(await survivors(new MemoryStore(storage.bytes.subarray(0, -1)))).toEqual([]);
  });

  it('that gives warning loses nothing, unless it comes in mid-transaction', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage);
    db.rpush('list', members(1000));
    storage.lastCall();
    expect(await survivors(storage)).toEqual(['list']);
    const before = storage.written;
    db.transaction(() => {
      db.lpop('list');
      storage.lastCall();
      expect(storage.written).toBe(before);
    });
  });

  it('brings back nothing that was evicted, expired, popped or flushed', async () => {
    const storage = new MemoryStore();
    const clock = new ManualClock(0);
    await using db = await open(storage, { clock, maxEntries: 4, policy: 'allkeys-fifo' });
    db.set('flushed', 'v');
    db.flushdb();
    const popped = db.blpop('list');
    db.rpush('list', 'job');
    await popped;
    for (const key of ['evicted', 'a', 'b']) db.set(key, 'v');
    db.set('expired', 'v', { px: 10 });
    db.hsetex('fields', { gone: 1 }, { px: 10 });
    db.get('a');
    clock.advance(1000);
    await db.flush();
    // Not even without the bound, and with the clock set back.
    expect(await survivors(storage, { clock: new ManualClock(0) })).toEqual(['a', 'b']);
  });

  it('keeps a key whose first deadline has passed, if it was lifted in time', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage, { clock: new ManualClock(0) });
    db.set('saved', 'v', { px: 10 });
    db.set('expired', 'v', { px: 10 });
    db.persist('saved');
    await db.flush();
    expect(await survivors(storage, { clock: new ManualClock(99) })).toEqual(['saved']);
  });
});

describe('opening', () => {
  it('drops and reports a torn tail, wherever it was torn, and carries on', async () => {
    const { bytes, starts } = await twoFrames();
    for (let length = starts[1] + 1; length < bytes.length; length++) {
      const storage = new MemoryStore(bytes.subarray(0, length));
      const onError = vi.fn();
      await using db = await open(storage, { onError });
      expect(db.droppedBytes).toBe(length - starts[1]);
      expect(onError.mock.calls).toMatchObject([[{ code: 'TORN' }]]);
      db.set('c', 'v');
      await db.flush();
      expect(await survivors(storage)).toEqual(['a', 'c']);
    }
  });

  it('takes a tail of zeros for a torn one', async () => {
    const { bytes, starts } = await twoFrames();
    for (const start of [starts[1], starts[1] + 2, starts[1] + 12]) {
      const zeroed = Buffer.concat([bytes.subarray(0, start)], bytes.length + 100);
      expect(await survivors(new MemoryStore(zeroed))).toEqual(['a']);
    }
  });

  it('takes zeros from a sector that begins inside the checksum for a torn tail', async () => {
    const storage = new MemoryStore();
    await (await open(storage)).close();
    const { bytes } = storage;
    const frame = writeFrame(new Uint8Array(509 - 8 - bytes.length).fill(1), bytes.length);
    const torn = Buffer.concat([bytes, frame]).fill(0, 512);
    await using db = await open(new MemoryStore(torn));
    expect(db.droppedBytes).toBe(frame.length);
  });

  it('leaves even a torn tail alone if it refuses the journal', async () => {
    const { bytes } = await twoFrames();
    const bindToNothing = Uint8Array.of(7, 4, 18, 0, 1, 0x6b, 3, 17);
    const frame = writeFrame(bindToNothing, bytes.length);
    const damaged = Buffer.concat([bytes, frame, Buffer.from('torn')]);
    const storage = new MemoryStore(damaged);
    await expect(open(storage)).rejects.toThrow('a value is missing');
    expect(storage.bytes).toEqual(damaged);
  });

  it('under a smaller bound evicts the oldest keys, even after a compaction', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage);
    db.mset({ a: 1, b: 1, c: 1 });
    await db.compact();
    db.set('d', 1);
    await db.flush();
    expect(await survivors(storage, { maxEntries: 2, policy: 'allkeys-fifo' })).toEqual(['c', 'd']);
    expect(await survivors(storage, { maxMemory: 1 })).toEqual(['a', 'b', 'c', 'd']);
  });

  it('refuses a change to any byte, and leaves the journal as it is', async () => {
    const { bytes } = await twoFrames();
    for (let at = 0; at < bytes.length; at++) {
      const damaged = Buffer.from(bytes);
      damaged[at] ^= 0x40;
      const storage = new MemoryStore(Buffer.from(damaged));
      await expect(open(storage)).rejects.toThrow(/^(CORRUPT|UNSUPPORTED)/);
      expect([storage.bytes, storage.isOpen]).toEqual([damaged, false]);
    }
  });

  it('names the cause of a refusal', async () => {
    const { bytes, starts } = await twoFrames();
    const refusal = (...parts: Uint8Array[]) =>
      expect(open(new MemoryStore(Buffer.concat(parts)))).rejects;
    await refusal(Buffer.from(bytes).fill(2, 4, 5)).toThrow('journal version 2');
    await refusal(Buffer.from(bytes).fill(0x7f, starts[1] + 3, starts[1] + 4)).toThrow(
      `the frame at byte ${starts[1]} has the wrong length`,
    );
    await refusal(bytes.subarray(0, starts[0]), bytes.subarray(starts[1])).toThrow('wrong length');
    await refusal(bytes.subarray(0, starts[0] - 1)).toThrow('cut short');
    await refusal().toThrow('not a journal');
    await refusal(bytes, writeFrame(Uint8Array.of(7, 1, 99), bytes.length)).toThrow('unknown kind');
  });

  it('checks its arguments before it touches the store', async () => {
    const storage = new MemoryStore();
    await expect(DurableDatabase.open('./data' as never)).rejects.toThrow('must be a JournalStore');
    await expect(open(storage, { size: 1 } as never)).rejects.toThrow('Unknown option size');
    expect(storage.current).toBeUndefined();
  });
});

describe('a full disk', () => {
  it('is reported, stops growth, and is recovered from once there is room', async () => {
    const storage = new MemoryStore();
    const onError = vi.fn();
    await using db = await open(storage, { onError });
    db.mset({ stored: 1, deleted: 1 });
    await db.flush();
    storage.room = 5;
    db.set('late', 'v');
    await expect(db.flush()).rejects.toThrow(/^MISCONF .*ENOSPC/);
    await expect(db.flush()).rejects.toThrow('ENOSPC');
    expect(onError.mock.calls).toMatchObject([[{ code: 'MISCONF' }]]);
    expect(() => db.set('refused', 'v')).toThrow('ENOSPC');
    expect([db.get('late'), db.del('deleted')]).toEqual(['v', 1]);
    expect(await survivors(storage)).toEqual(['deleted', 'stored']);

    storage.room = Infinity;
    await db.flush();
    expect(db.set('accepted', 'v')).toBe(true);
    expect(await survivors(storage)).toEqual(['late', 'stored']);
  });

  it('is tried again with no call from the user', async () => {
    vi.useFakeTimers();
    const storage = new MemoryStore();
    await using db = await open(storage);
    storage.room = 0;
    db.set('k', 'v');
    await vi.advanceTimersByTimeAsync(5000);
    storage.room = Infinity;
    await vi.advanceTimersByTimeAsync(5000);
    expect(await survivors(storage)).toEqual(['k']);
  });

  it('is tried again if it comes while a compaction is deleting the old journal', async () => {
    vi.useFakeTimers();
    const storage = new MemoryStore();
    await using db = await open(storage);
    storage.closing = new Promise((resolve) => setTimeout(resolve, 2000));
    void db.compact();
    await vi.advanceTimersByTimeAsync(10);
    storage.room = 0;
    db.set('k', 'v');
    await vi.advanceTimersByTimeAsync(500);
    storage.room = Infinity;
    await vi.advanceTimersByTimeAsync(9000);
    expect(await survivors(storage)).toEqual(['k']);
  });

  it('fails a compaction and not the journal', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage);
    db.rpush('list', Array(50_000).fill('element'));
    await db.flush();
    storage.room = 200_000;
    await expect(db.compact()).rejects.toThrow('ENOSPC');
    storage.room = Infinity;
    db.lpop('list');
    await db.flush();
    await using copy = await open(storage.crash());
    expect(copy.llen('list')).toBe(49_999);
  });

  it('makes close reject, after it has let go of the store', async () => {
    const storage = new MemoryStore();
    const db = await open(storage);
    storage.room = 0;
    db.set('k', 'v');
    await expect(db.close()).rejects.toThrow('ENOSPC');
    expect(storage.isOpen).toBe(false);
  });
});

describe('the journal', () => {
  it.each<
    [string, (db: DurableDatabase, size: number) => unknown, (db: DurableDatabase) => unknown]
  >([
    ['LPUSH', (db, size) => db.rpush('k', members(size)), (db) => db.lpush('k', 'x')],
    ['RENAME', (db, size) => db.rpush('k', members(size)), (db) => db.rename('k', 'j')],
    ['SPOP', (db, size) => db.sadd('k', members(size)), (db) => db.spop('k')],
    [
      'HINCRBY',
      (db, size) =>
        db.hset(
          'k',
          members(size).map((name) => [name, 1] as const),
        ),
      (db) => db.hincrby('k', 'm1', 1),
    ],
    [
      'ZADD',
      (db, size) =>
        db.zadd(
          'k',
          members(size).map((member, score) => ({ member, score })),
        ),
      (db) => db.zadd('k', 0.5, 'x'),
    ],
    [
      'XADD',
      (db, size) => members(size).map((n) => db.xadd('k', '*', { n })),
      (db) => db.xadd('k', '*', { n: 1 }, { maxLen: 10 }),
    ],
    ['SETBIT', (db, size) => db.setbit('k', 8 * size, 1), (db) => db.setbit('k', 5, 1)],
    ['PFADD', (db, size) => db.pfadd('k', members(size)), (db) => db.pfadd('k', 'new', 'newer')],
    ['BF.ADD', (db, size) => db.bfMadd('k', members(size)), (db) => db.bfAdd('k', 'x')],
    ['EXPIRE', (db, size) => db.set('k', 'x'.repeat(size)), (db) => db.expire('k', 99)],
  ])('takes a few bytes for %s on a large value, even after a restart', async (_, fill, write) => {
    const storage = new MemoryStore();
    const first = await open(storage);
    fill(first, 10_000);
    await first.close();
    await using db = await open(storage);
    const before = storage.written;
    write(db);
    await db.flush();
    expect(storage.written - before).toBeGreaterThan(0);
    expect(storage.written - before).toBeLessThan(120);
  });

  it('takes a key once, however often a transaction writes it', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage);
    db.transaction(() => {
      for (let i = 0; i < 100; i++) db.incr('k');
      db.set('k', 'x'.repeat(10_000));
    });
    await db.flush();
    expect(storage.written).toBeLessThan(11_000);
  });

  it('is not written by reads', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage);
    db.sadd('set', members(1000));
    await db.flush();
    const before = storage.written;
    expect([db.scard('set'), db.get('missing'), db.sadd('set', 'm1')]).toEqual([1000, null, 0]);
    await db.flush();
    expect(storage.written).toBe(before);
  });

  it('compacts itself', async () => {
    const storage = new MemoryStore();
    await using db = await open(storage);
    for (let i = 0; i < 200; i++) {
      db.set('k', 'x'.repeat(100_000));
      await db.flush();
    }
    expect(storage.bytes.length).toBeLessThan(5_000_000);
  });
});

describe('closing', () => {
  it.each([
    ['the database', (db: DurableDatabase) => db.close()],
    ['a view', async (db: DurableDatabase) => db.with({ integers: 'bigint' }).close()],
  ])('%s keeps the data, and refuses later commands', async (_, close) => {
    const storage = new MemoryStore();
    const db = await open(storage);
    db.mset(members(30_000).map((key) => [key, 1] as const));
    const compaction = db.compact().catch(() => {});
    await Promise.resolve();
    await close(db);
    expect(() => db.set('late', 'v')).toThrow('CLOSED');
    await db.close();
    await compaction;
    await expect(db.compact()).rejects.toThrow('CLOSED');
    expect([(await survivors(storage)).length, storage.isOpen]).toEqual([30_000, false]);
  });
});

it('cannot be made in a way that would not be durable', () => {
  expect(() => Reflect.construct(DurableDatabase, [])).toThrow('DurableDatabase.open');
  expect(() => DurableDatabase.fromSnapshot()).toThrow('DurableDatabase.open');
});

it('records a key once, however often a large transaction writes it', async () => {
  const storage = new MemoryStore();
  await using db = await open(storage);
  const keys = members(100);
  db.transaction(() => [...keys, ...keys].forEach((key) => db.set(key, 'v')));
  await db.flush();
  expect(storage.bytes.toString().split('m99')).toHaveLength(2);
  expect(await survivors(storage)).toEqual(keys.sort());
});

// How much disk and memory a journal takes, and what happens when the disk runs out.

import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as turn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DurableDatabase, type JournalFile, type JournalStore } from 'keyloft';
import { fileStore } from 'keyloft/file-store';
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest';
import { contents, MemoryStore } from './support.js';

const disk = vi.hoisted(() => ({ capacity: Infinity, used: () => 0, peak: 0, tellsRoom: true }));

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return {
    ...real,
    writeSync(fd: number, bytes: Uint8Array, start: number, count: number, position: number) {
      const fitting = Math.min(count, disk.capacity - disk.used());
      if (fitting <= 0) throw new Error('ENOSPC: no space left on device, write');
      const written = real.writeSync(fd, bytes, start, fitting, position);
      disk.peak = Math.max(disk.peak, disk.used());
      return written;
    },
    statfsSync() {
      const free = disk.capacity - disk.used();
      return { blocks: Number(disk.tellsRoom), bsize: 1, bfree: free, bavail: free };
    },
  };
});

const MB = 2 ** 20;
const root = fs.mkdtempSync(join(tmpdir(), 'keyloft-space-'));
const open = (storage: JournalStore) => DurableDatabase.open(storage, { onError: () => {} });
const text = (i: number, length: number) => String(i).padEnd(length, '.');

/** A directory that has the pretend disk to itself. */
function newDisk(capacity = Infinity): string {
  const path = fs.mkdtempSync(join(root, 'disk-'));
  const sizeOf = (name: string) => fs.statSync(join(path, name), { throwIfNoEntry: false })?.size;
  const used = () => fs.readdirSync(path).reduce((sum, name) => sum + (sizeOf(name) ?? 0), 0);
  Object.assign(disk, { capacity, used, peak: 0, tellsRoom: true });
  return path;
}

/** A store that cannot block, and takes a turn of the event loop over each append. */
class SlowStore extends MemoryStore {
  used = 0;
  peak = 0;

  override async create(): Promise<JournalFile> {
    const file = await super.create();
    let size = 0;
    return {
      ...file,
      append: (bytes) => {
        size += bytes.length;
        this.peak = Math.max(this.peak, (this.used += bytes.length));
        return file.append(bytes).then(() => turn());
      },
      close: async () => void (this.used -= size),
    };
  }
}

type Write = (db: DurableDatabase, i: number) => unknown;

/** Each fills the database with about 1.5 MB in so many writes, and from then on overwrites. */
const workloads: [name: string, count: number, write: Write][] = [
  ['small keys', 50_000, (db, i) => db.set(`key:${i % 50_000}`, text(i, 12))],
  ['one long string', 1, (db, i) => db.set('k', text(i, 1_500_000))],
  ['a hash', 3000, (db, i) => db.hset('k', `${i % 3000}`, text(i, 500))],
  ['a queue', 3000, (db, i) => db.rpush('k', text(i, 500)) > 3000 && db.lpop('k')],
];

afterEach(() => vi.restoreAllMocks());
afterAll(() => fs.rmSync(root, { recursive: true }));

describe.each(workloads)('overwriting %s', (_, count, write) => {
  it.each([
    ['in bursts', Math.ceil(count / 7)],
    ['without yielding', Infinity],
  ])('%s keeps every store within four times the data', async (_, burst) => {
    const path = newDisk();
    const slow = new SlowStore();
    for (const storage of [fileStore(path), slow]) {
      await using db = await open(storage);
      for (let i = 0; i < 6 * count; i++) {
        write(db, i);
        if (i % burst === burst - 1) await turn();
      }
      await db.flush();
      const [journal] = fs
        .readdirSync(path)
        .filter((name) => /^journal\.\d/.test(name))
        .sort()
        .reverse();
      const crashed =
        storage === slow ? slow.crash() : new MemoryStore(fs.readFileSync(join(path, journal)));
      const peak = storage === slow ? slow.peak : disk.peak;
      await using copy = await open(crashed);
      expect(copy.snapshot().length).toBe(db.snapshot().length);
      if (count < 10_000) expect(contents(copy)).toEqual(contents(db));
      await copy.compact();
      expect(peak / crashed.bytes.length).toBeLessThan(4.01);
    }
  });
});

describe('a journal', () => {
  it('is not compacted while it only grows, but is once its data has gone', async () => {
    const path = newDisk();
    await using db = await open(fileStore(path));
    for (let i = 0; i < 8000; i++) db.set(`k${i}`, text(i, 1000));
    await db.flush();
    expect(fs.readdirSync(path)).toContain('journal.1');
    for (let i = 0; i < 7900; i++) db.del(`k${i}`);
    await vi.waitFor(() => expect(disk.used()).toBeLessThan(1.5 * MB), 10_000);
  });

  it('holds no frames in a loop that never yields, and has them in its file', async () => {
    setFlagsFromString('--expose-gc');
    const held = (): number => {
      for (let i = 0; i < 2; i++) runInNewContext('gc')();
      return process.memoryUsage().arrayBuffers;
    };
    const path = newDisk();
    const storage = fileStore(path);
    await using db = await open(storage);
    const before = held();
    for (let i = 0; i < 4000; i++) db.set(`k${i % 10}`, text(i, 10_000));
    expect(held() - before).toBeLessThan(8 * MB);
    const journal = fs.readdirSync(path).find((name) => /^journal\.\d/.test(name))!;
    await using copy = await open(new MemoryStore(fs.readFileSync(join(path, journal))));
    expect(parseInt(copy.get('k0')!)).toBeGreaterThan(3950);
  });

  it('that has fallen behind is made whole when a view closes the database', async () => {
    const storage = new SlowStore();
    const db = await open(storage);
    for (let i = 0; i < 1000; i++) db.set('k', text(i, 10_000));
    db.with({ integers: 'bigint' }).close();
    await db.close();
    await using again = await open(storage.crash());
    expect(again.get('k')).toBe(text(999, 10_000));
  });

  it('that has fallen behind catches up with no call from the user', async () => {
    const storage = new SlowStore();
    await using db = await open(storage);
    for (let i = 0; i < 1000; i++) db.set('k', text(i, 10_000));
    await vi.waitFor(async () => {
      await using copy = await open(storage.crash());
      expect(copy.get('k')).toBe(text(999, 10_000));
    }, 10_000);
  });
});

describe('a disk that the journal fills', () => {
  /** Writes until it is refused, and returns how many writes were taken. */
  async function fill(db: DurableDatabase, keys: number): Promise<number> {
    for (let i = 0; i < 10_000; i++) {
      try {
        db.set(`k${i % keys}`, text(i, 1000));
        if (i % 100 === 0) await db.flush();
      } catch (error) {
        expect(error).toMatchObject({ code: 'MISCONF' });
        return i;
      }
    }
    return Infinity;
  }

  it.each([
    ['garbage', 2200],
    ['data', Infinity],
  ])('with %s stores removals, and takes writes again after them', async (_, keys) => {
    const path = newDisk(4 * MB);
    const db = await open(fileStore(path));
    const size = Math.min(keys, await fill(db, keys));
    db.del('k0');
    await db.flush();
    await using crashed = await open(new MemoryStore(fs.readFileSync(join(path, 'journal.1'))));
    expect(crashed.dbsize()).toBe(size - 1);

    for (let i = 0; i < size / 2; i++) db.del(`k${i}`);
    await db.flush();
    db.set('accepted', 'v');
    const expected = contents(db);
    await vi.waitFor(() => expect(disk.used()).toBeLessThan(2 * MB), 10_000);
    await db.close();
    await using again = await open(fileStore(path));
    expect(contents(again)).toEqual(expected);
  });

  it('is compacted early, so that data that fits twice is never refused', async () => {
    await using db = await open(fileStore(newDisk(4 * MB)));
    expect(await fill(db, 1600)).toBe(Infinity);
  });

  it('to its last byte recovers once the database is empty', async () => {
    const path = newDisk(MB);
    disk.tellsRoom = false;
    const db = await open(fileStore(path));
    await fill(db, Infinity);
    disk.capacity = fs.statSync(join(path, 'journal.1')).size;
    db.del('k0');
    await expect(db.flush()).rejects.toThrow('ENOSPC');
    db.flushdb();
    await db.flush();
    db.set('accepted', 'v');
    await db.close();
    await using again = await open(fileStore(path));
    expect(again.keys()).toEqual(['accepted']);
  });

  it('takes writes again when something else frees room', async () => {
    await using db = await open(fileStore(newDisk(MB)));
    await fill(db, Infinity);
    disk.capacity = 9 * MB;
    await db.flush();
    expect(db.set('accepted', 'v')).toBe(true);
  });
});

import 'fake-indexeddb/auto';
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { buildSync } from 'esbuild';
import { DurableDatabase, type JournalStore } from 'keyloft';
import { fileStore } from 'keyloft/file-store';
import { indexedDbStore } from 'keyloft/indexeddb-store';
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from 'vitest';

vi.mock('node:fs', { spy: true });

const root = fs.mkdtempSync(join(tmpdir(), 'keyloft-stores-'));
const open = (storage: JournalStore) => DurableDatabase.open(storage, { onError: () => {} });
const newPath = () => join(root, randomUUID(), 'data');
const claimsIn = (path: string) => fs.readdirSync(path).filter((name) => name.startsWith('lock.'));

/** Web Locks, as far as the store uses them. A lock that is held times its rivals out at once. */
function stubLocks(): void {
  const held = new Set<string>();
  const request = async (name: string, { signal }: LockOptions, hold: () => Promise<void>) => {
    if (held.has(name)) {
      vi.spyOn(signal!, 'aborted', 'get').mockReturnValue(true);
      throw new DOMException('Timed out', 'TimeoutError');
    }
    held.add(name);
    await hold().finally(() => held.delete(name));
  };
  vi.stubGlobal('navigator', { locks: { request } });
}

/** Makes the next `put` abort its transaction, as a full quota does. */
function fillQuota(): void {
  vi.spyOn(IDBTransaction.prototype, 'commit').mockImplementationOnce(function (
    this: IDBTransaction,
  ) {
    this.abort();
  });
}

function fillDisk(): void {
  const { writeSync } = fs;
  vi.mocked(writeSync)
    .mockImplementationOnce(() => 3)
    .mockImplementationOnce(() => {
      throw new Error('ENOSPC: no space left on device, write');
    });
}

beforeEach(stubLocks);
afterEach(() => vi.restoreAllMocks());
afterAll(() => fs.rmSync(root, { recursive: true }));

describe.each([
  ['fileStore', fileStore, fillDisk],
  ['indexedDbStore', indexedDbStore, fillQuota],
])('%s', (_, storeAt, failNextWrite) => {
  it('keeps the data through restarts and compactions', async () => {
    const path = newPath();
    for (let round = 1; round <= 4; round++) {
      await using db = await open(storeAt(path));
      const compaction = round % 2 === 0 && db.compact();
      for (let i = 0; i < 70; i++) {
        db.rpush('list', 'x'.repeat(5000));
        await db.flush();
      }
      await compaction;
      expect([db.llen('list'), db.droppedBytes]).toEqual([70 * round, 0]);
    }
  });

  it('refuses a second writer until the first has closed', async () => {
    const path = newPath();
    const first = await open(storeAt(path));
    await expect(open(storeAt(path))).rejects.toMatchObject({ code: 'LOCKED' });
    first.set('k', 'v');
    await first.close();
    await using second = await open(storeAt(path));
    expect(second.get('k')).toBe('v');
  });

  it('fails every append after one that has failed', async () => {
    const storage = storeAt(newPath());
    await storage.open(() => {});
    const file = await storage.create();
    failNextWrite();
    const outcomes = await Promise.allSettled([1, 2].map(() => file.append(new Uint8Array(9))));
    expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    await file.close();
    await storage.close();
  });

  it('reports a failed write, and recovers', async () => {
    const path = newPath();
    const db = await open(storeAt(path));
    failNextWrite();
    db.set('k', 'v');
    await expect(db.flush()).rejects.toMatchObject({ code: 'MISCONF' });
    await db.close();
    await using again = await open(storeAt(path));
    expect(again.get('k')).toBe('v');
  });

  it('ignores a draft that a crash left behind', async () => {
    const path = newPath();
    await (await open(storeAt(path))).close();
    const storage = storeAt(path);
    const current = await storage.open(() => {});
    const draft = await storage.create();
    await draft.append(new Uint8Array(500_000).fill(1));
    await current!.close();
    await storage.close();

    const db = await open(storeAt(path));
    db.set('k', 'v');
    await db.compact();
    await db.close();
    await using again = await open(storeAt(path));
    expect([again.get('k'), again.droppedBytes]).toEqual(['v', 0]);
    await draft.close().catch(() => {});
  });

  it('checks its argument', () => {
    expect(() => storeAt(undefined as never)).toThrow(TypeError);
  });
});

describe('a directory', () => {
  it('holds one private file once it is closed', async () => {
    const path = newPath();
    const db = await open(fileStore(path));
    await db.compact();
    await db.close();
    expect(fs.readdirSync(path)).toEqual(['journal.2']);
    expect(fs.statSync(join(path, 'journal.2')).mode & 0o077).toBe(0);
  });

  it('takes the latest of two journals that a crash left, and clears them up later', async () => {
    const path = newPath();
    const db = await open(fileStore(path));
    db.set('k', 'v');
    await db.close();
    fs.renameSync(join(path, 'journal.1'), join(path, 'journal.10'));
    fs.writeFileSync(join(path, 'journal.9'), 'replaced');
    const again = await open(fileStore(path));
    expect(again.get('k')).toBe('v');
    await again.compact();
    await again.close();
    expect(fs.readdirSync(path)).toEqual(['journal.11']);
  });

  it('has a torn tail cut off, and a damaged journal left alone', async () => {
    const path = newPath();
    const journal = join(path, 'journal.1');
    await (await open(fileStore(path))).close();
    const whole = fs.readFileSync(journal);
    fs.appendFileSync(journal, 'torn');
    await (await open(fileStore(path))).close();
    expect(fs.readFileSync(journal)).toEqual(whole);

    fs.writeFileSync(journal, whole.fill(9, 17, 18));
    await expect(open(fileStore(path))).rejects.toMatchObject({ code: 'CORRUPT' });
    expect([fs.readFileSync(journal), fs.readdirSync(path)]).toEqual([whole, ['journal.1']]);
  });

  it('goes to at most one of many that race for it', async () => {
    const path = newPath();
    const outcomes = await Promise.allSettled([1, 2, 3, 4].map(() => open(fileStore(path))));
    const winners = outcomes.filter((outcome) => outcome.status === 'fulfilled');
    expect(winners.length).toBeLessThanOrEqual(1);
    await winners[0]?.value.close();
    expect(claimsIn(path)).toEqual([]);
  });

  it.runIf(process.platform === 'linux')(
    'is taken from a process whose ID has been reused',
    async () => {
      const path = newPath();
      const first = await open(fileStore(path));
      const [, scope, pid] = claimsIn(path)[0].split('.');
      await first.close();
      fs.writeFileSync(join(path, `lock.${scope}.${pid}.1.earlier`), '');
      await (await open(fileStore(path))).close();
      expect(claimsIn(path)).toEqual([]);
    },
  );

  it('is not taken from another machine that keeps touching its claim', async () => {
    const path = newPath();
    const claim = join(path, 'lock.elsewhere.1.1.unique');
    fs.mkdirSync(path, { recursive: true });
    const timer = setInterval(() => fs.writeFileSync(claim, ''), 20);
    fs.writeFileSync(claim, '');
    await expect(open(fileStore(path)).finally(() => clearInterval(timer))).rejects.toThrow(
      'LOCKED',
    );
  });

  it('is written no more by an owner whose claim has gone', async () => {
    const path = newPath();
    const stalled = await open(fileStore(path));
    fs.rmSync(join(path, claimsIn(path)[0]));
    const before = fs.readFileSync(join(path, 'journal.1'));
    stalled.set('k', 'v');
    await expect(stalled.close()).rejects.toThrow('has been lost');
    expect(fs.readFileSync(join(path, 'journal.1'))).toEqual(before);
  });
});

describe('a program that ends without closing', () => {
  /** The source of a program that writes the key `k` to `path`, and then runs `ending`. */
  function program(path: string, ending: string): string {
    const contents = `
      import { DurableDatabase } from '../../lib/database/durable/durable-database.js';
      import { fileStore } from '../../lib/adapters/file-store.js';
      DurableDatabase.open(fileStore(${JSON.stringify(path)})).then(async (db) => {
        db.set('k', 'v');
        ${ending};
      });`;
    const stdin = { contents, resolveDir: import.meta.dirname };
    return buildSync({ stdin, bundle: true, platform: 'node', write: false }).outputFiles[0].text;
  }

  it.each(['', 'process.exit()', 'throw new Error()'])(
    'keeps its last write, and leaves no claim: %s',
    async (ending) => {
      const path = newPath();
      spawnSync(process.execPath, { input: program(path, ending) });
      expect(claimsIn(path)).toEqual([]);
      await using db = await open(fileStore(path));
      expect(db.get('k')).toBe('v');
    },
  );

  it.runIf(process.platform === 'linux')('holds no lock as a terminated worker', async () => {
    const path = newPath();
    const ending = `await db.flush();
      setInterval(() => {}, 1000);
      require('node:worker_threads').parentPort.postMessage('stored')`;
    const worker = new Worker(program(path, ending), { eval: true });
    await once(worker, 'message');
    await expect(open(fileStore(path))).rejects.toMatchObject({ code: 'LOCKED' });
    await worker.terminate();
    await using db = await open(fileStore(path));
    expect(db.get('k')).toBe('v');
  });
});

describe('a browser', () => {
  it('is told to write when its page is hidden, until the store is closed', async () => {
    const page = new EventTarget();
    vi.stubGlobal('addEventListener', page.addEventListener.bind(page));
    vi.stubGlobal('removeEventListener', page.removeEventListener.bind(page));
    const storage = indexedDbStore('hidden');
    const lastCall = vi.fn();
    await storage.open(lastCall);
    page.dispatchEvent(new Event('pagehide'));
    await storage.close();
    page.dispatchEvent(new Event('pagehide'));
    expect(lastCall).toHaveBeenCalledOnce();
  });

  it.each([1, 2])("refuses another program's database of version %i by name", async (version) => {
    const name = `foreign ${version}`;
    const request = indexedDB.open(name, version);
    await new Promise((resolve) => (request.onsuccess = resolve));
    request.result.close();
    await expect(open(indexedDbStore(name))).rejects.toThrow(/^UNSUPPORTED .*foreign/);
  });

  it('keeps no rows of a journal that has been replaced', async () => {
    await using db = await open(indexedDbStore('rows'));
    db.set('k', 'v');
    await db.flush();
    await db.compact();
    const settled = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await settled(indexedDB.open('rows'));
    const keys = await settled(database.transaction('chunks').objectStore('chunks').getAllKeys());
    database.close();
    expect(keys).toEqual([[2, 0]]);
  });

  describe('that closes the connection', () => {
    /** Has `interrupt` called on the next transaction, in place of its commit. */
    function duringNextWrite(interrupt: (transaction: IDBTransaction) => void): void {
      vi.spyOn(IDBTransaction.prototype, 'commit').mockImplementationOnce(function (
        this: IDBTransaction,
      ) {
        interrupt(this);
      });
    }

    function cutOff(transaction: IDBTransaction): void {
      transaction.abort();
      transaction.db.close();
    }

    it.each<[string, (db: DurableDatabase) => unknown]>([
      ['between writes', (db) => (duringNextWrite(({ db }) => db.close()), db.flush())],
      ['during a write', () => duringNextWrite(cutOff)],
      ['during a compaction', (db) => (duringNextWrite(cutOff), db.compact())],
    ])('%s costs no write, and no error', async (name, lose) => {
      const onError = vi.fn();
      const db = await DurableDatabase.open(indexedDbStore(name), { onError });
      db.set('before', 'v');
      await lose(db);
      db.set('after', 'v');
      await db.close();
      await using again = await open(indexedDbStore(name));
      expect([again.keys().sort(), onError.mock.calls]).toEqual([['after', 'before'], []]);
    });

    it('and clears the data has it all written again', async () => {
      const db = await open(indexedDbStore('cleared'));
      db.set('before', 'v');
      await db.flush();
      duringNextWrite((transaction) => {
        cutOff(transaction);
        indexedDB.deleteDatabase('cleared');
      });
      db.set('after', 'v');
      await expect(db.flush()).rejects.toThrow('has been cleared');
      await db.close();
      await using again = await open(indexedDbStore('cleared'));
      expect(again.keys().sort()).toEqual(['after', 'before']);
    });
  });

  it('whose quota is full has the journal of an emptied database erased', async () => {
    const db = await open(indexedDbStore('quota'));
    db.set('k', 'v');
    await db.flush();
    const put = vi.spyOn(IDBObjectStore.prototype, 'put').mockImplementation(() => {
      throw new DOMException('Full', 'QuotaExceededError');
    });
    db.flushdb();
    await expect(db.flush()).rejects.toThrow('QuotaExceededError');
    await expect(db.close()).rejects.toThrow('QuotaExceededError');
    put.mockRestore();
    await using again = await open(indexedDbStore('quota'));
    expect(again.keys()).toEqual([]);
  });

  it('without Web Locks is refused', async () => {
    vi.stubGlobal('navigator', {});
    await expect(open(indexedDbStore('name'))).rejects.toThrow('needs Web Locks');
  });
});

// The current file is the `journal.N` with the highest number. A draft takes the next number rather
// than the same name, because Windows cannot replace a file that is open.

import * as fs from 'node:fs';
import { mkdir, open, readdir, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { check } from '../core/options.js';
import type { JournalFile, JournalStore } from '../persistence/journal/storage.js';
import { DirectoryLock } from './stores/directory-lock.js';
import { onExit } from './stores/exit.js';

const JOURNAL = /^journal\.([1-9]\d*)$/;
const DRAFT = 'draft';
const READ_BYTES = 1 << 20;
const LARGEST_WRITE = 1 << 30;

/** The data may be private, so only its owner may read it. */
const FILE_MODE = 0o600;

type FileName = number | typeof DRAFT;

/** A store for a `DurableDatabase` in `directory`, which is created if need be. */
export function fileStore(directory: string): JournalStore {
  check('directory', directory, ['a path', (path) => typeof path === 'string' && path !== '']);
  return new FileStore(resolve(directory));
}

class FileStore implements JournalStore {
  /** Vue's `reactive` leaves an object with a tag unproxied, as private fields need. */
  readonly [Symbol.toStringTag] = 'FileStore';
  readonly directory: string;
  lock: DirectoryLock | undefined;
  /** The number of the current file, or 0 if there is none. */
  current = 0;
  /** The files that are open, and have been the current one. */
  readonly installed = new Set<DiskFile>();
  /** Syncs take turns, so that a loop that never yields keeps at most one old file open. */
  syncs: Promise<unknown> = Promise.resolve();
  #ignoreExit: (() => void) | undefined;

  constructor(directory: string) {
    this.directory = directory;
  }

  async open(lastCall: () => void): Promise<JournalFile | undefined> {
    const { directory } = this;
    const created = await mkdir(directory, { recursive: true });
    for (let path = directory; created && path.length >= created.length; path = dirname(path)) {
      await syncDirectory(dirname(path));
    }
    const lock = (this.lock = await DirectoryLock.acquire(directory));
    this.#ignoreExit = onExit(() => {
      lastCall();
      lock.withdraw();
    });
    try {
      this.current = Math.max(0, ...numbersAmong(await readdir(directory)));
      if (this.current === 0) return undefined;
      const path = this.pathOf(this.current);
      // A writer that was killed may have left data that can be read, yet is not on the disk.
      await Promise.all([syncPath(path, 'r+'), syncDirectory(directory)]);
      return new DiskFile(this, this.current, 'r+');
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async create(): Promise<JournalFile> {
    return this.createSync();
  }

  createSync(): JournalFile {
    this.lock!.check();
    return new DiskFile(this, DRAFT, 'w+');
  }

  freeBytes(): number {
    try {
      const { blocks, bsize, bfree, bavail } = fs.statfsSync(this.directory);
      // Some network file systems report no size. Root may use the blocks that are kept for it.
      return blocks > 0 ? bsize * (process.getuid?.() === 0 ? bfree : bavail) : Infinity;
    } catch {
      return Infinity;
    }
  }

  async erase(): Promise<void> {
    this.lock!.check();
    this.removeEarlierSync();
    fs.rmSync(this.pathOf(this.current), { force: true });
    syncDirectorySync(this.directory);
    for (const file of this.installed) file.discard();
  }

  async close(): Promise<void> {
    this.#ignoreExit?.();
    await this.lock?.release();
  }

  pathOf(name: FileName): string {
    return join(this.directory, `journal.${name}`);
  }

  /** Deletes the files that came before the current one, once its name is safely on disk. */
  async removeEarlier(): Promise<void> {
    const paths = this.#earlierAmong(await readdir(this.directory));
    await syncDirectory(this.directory);
    for (const path of paths) await rm(path, { force: true });
  }

  removeEarlierSync(): void {
    syncDirectorySync(this.directory);
    for (const path of this.#earlierAmong(fs.readdirSync(this.directory))) {
      fs.rmSync(path, { force: true });
    }
  }

  #earlierAmong(names: string[]): string[] {
    const earlier = numbersAmong(names).filter((number) => number < this.current);
    return earlier.map((number) => this.pathOf(number));
  }
}

class DiskFile implements JournalFile {
  readonly #store: FileStore;
  readonly #lock: DirectoryLock;
  readonly #fd: number;
  #name: FileName;
  #size: number;
  #isOpen = true;
  #failure: Error | undefined;
  /** A sync that succeeds after one that has failed proves nothing. */
  #syncFailure: Error | undefined;
  /** Whether the directory is known to name this file on disk. */
  #isListed = false;
  /** The latest sync, and whether it has yet to begin, so that another write can share it. */
  #sync = Promise.resolve();
  #isSyncWaiting = false;
  #isSyncing = false;

  constructor(store: FileStore, name: FileName, flags: string) {
    this.#store = store;
    this.#lock = store.lock!;
    this.#fd = fs.openSync(store.pathOf(name), flags, FILE_MODE);
    this.#name = name;
    this.#size = fs.fstatSync(this.#fd).size;
    if (name !== DRAFT) store.installed.add(this);
  }

  async *read(): AsyncIterable<Uint8Array> {
    for (let position = 0; ;) {
      const buffer = new Uint8Array(READ_BYTES);
      const { bytesRead } = await promisify(fs.read)(this.#fd, buffer, 0, READ_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  /**
   * The write is synchronous, so it outlives the process even if the event loop never turns. This
   * is no async function, since one that waits would keep `bytes` alive.
   */
  append(bytes: Uint8Array): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    try {
      this.#lock.check();
      this.#write(bytes);
      return this.#requestSync();
    } catch (error) {
      return Promise.reject((this.#failure = error as Error));
    }
  }

  async truncate(length: number): Promise<void> {
    await promisify(fs.ftruncate)(this.#fd, (this.#size = length));
    await promisify(fs.fsync)(this.#fd);
  }

  async install(): Promise<void> {
    this.#rename();
    // Should this fail, the next append fails with it.
    await this.#requestSync().catch(() => {});
  }

  installSync(): void {
    const store = this.#store;
    if (this.#failure) throw this.#failure;
    fs.fdatasyncSync(this.#fd);
    if (this.#name === DRAFT) this.#rename();
    try {
      store.removeEarlierSync();
      this.#isListed = true;
      for (const file of store.installed) if (file !== this) file.discard();
    } catch (error) {
      // It is the current file now, so the failure belongs to the next append.
      this.#failure = error as Error;
    }
  }

  /** Frees the room of a file that has been deleted. */
  discard(): void {
    this.#failure ??= new Error('The file has been deleted');
    if (this.#isSyncing) fs.ftruncateSync(this.#fd);
    else if (this.#markClosed()) fs.closeSync(this.#fd);
    if (this.#store.installed.delete(this)) void this.#closeAfterSync().catch(() => {});
  }

  async close(): Promise<void> {
    const store = this.#store;
    await this.#closeAfterSync();
    if (this.#name === store.current || !this.#lock.isHeld) return;
    await (this.#name === DRAFT ? rm(store.pathOf(DRAFT)) : store.removeEarlier());
  }

  async #closeAfterSync(): Promise<void> {
    await this.#sync.catch(() => {});
    if (this.#markClosed()) await promisify(fs.close)(this.#fd);
  }

  /** Says whether the descriptor is the caller's to close. Its number may then go to another file. */
  #markClosed(): boolean {
    const wasOpen = this.#isOpen;
    this.#isOpen = false;
    this.#failure ??= new Error('The file has been closed');
    this.#store.installed.delete(this);
    return wasOpen;
  }

  #write(bytes: Uint8Array): void {
    try {
      for (let done = 0; done < bytes.length;) {
        const count = Math.min(bytes.length - done, LARGEST_WRITE);
        done += fs.writeSync(this.#fd, bytes, done, count, this.#size + done);
      }
      this.#size += bytes.length;
    } catch (error) {
      // Part of a frame is of no use, and may have taken the last of the disk.
      fs.ftruncateSync(this.#fd, this.#size);
      throw error;
    }
  }

  #rename(): void {
    const store = this.#store;
    this.#lock.check();
    // Were this to wait its turn in the thread pool, the lock might have gone by then.
    fs.renameSync(store.pathOf(DRAFT), store.pathOf(store.current + 1));
    this.#name = ++store.current;
    store.installed.add(this);
  }

  #requestSync(): Promise<void> {
    if (this.#isSyncWaiting) return this.#sync;
    this.#isSyncWaiting = true;
    this.#sync = this.#store.syncs.then(() => this.#syncNow());
    this.#store.syncs = this.#sync.catch(() => {});
    return this.#sync;
  }

  async #syncNow(): Promise<void> {
    this.#isSyncWaiting = false;
    if (this.#syncFailure) throw this.#syncFailure;
    if (!this.#isOpen) return;
    try {
      this.#isSyncing = true;
      await promisify(fs.fdatasync)(this.#fd);
      if (this.#isListed || this.#name === DRAFT) return;
      await syncDirectory(this.#store.directory);
      this.#isListed = true;
    } catch (error) {
      throw (this.#failure = this.#syncFailure = error as Error);
    } finally {
      this.#isSyncing = false;
    }
  }
}

function numbersAmong(names: string[]): number[] {
  return names.map((name) => Number(JOURNAL.exec(name)?.[1])).filter(Boolean);
}

/** Windows cannot sync a directory. */
const canSyncDirectories = (): boolean => process.platform !== 'win32';

async function syncDirectory(path: string): Promise<void> {
  if (canSyncDirectories()) await syncPath(path, 'r');
}

function syncDirectorySync(path: string): void {
  if (!canSyncDirectories()) return;
  const fd = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

async function syncPath(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}

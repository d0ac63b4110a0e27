// Each append is one row of the `chunks` store, under the key [file number, offset]. The row of the
// `state` store says which file is the current one.
//
// A browser may close the connection at any time, as Safari does to a page in the background. What
// was under way is then done again on a new one. If the site's data was cleared, the files fail
// instead, and the journal is written afresh from memory.

import { KeyloftError } from '../core/error.js';
import { check } from '../core/options.js';
import { unsupported } from '../persistence/errors.js';
import type { JournalFile, JournalStore } from '../persistence/journal/storage.js';

const SCHEMA_VERSION = 1;
const CHUNKS = 'chunks';
const STATE = 'state';
const CURRENT = 'current';

/** A page that is hidden may be discarded with no further event. */
const LAST_EVENTS = ['visibilitychange', 'pagehide'];

/** How many rows are read at a time. */
const BATCH = 64;

/** How many new connections a transaction is tried on. */
const RECONNECTIONS = 2;

/** How long to wait for the lock, which a page that is being reloaded may not have let go of yet. */
const LOCK_WAIT = 1000;

/**
 * A store for a `DurableDatabase` in the IndexedDB database called `name`. It works in pages and
 * workers, and needs a secure context (HTTPS or localhost) for its lock.
 */
export function indexedDbStore(name: string): JournalStore {
  check('name', name, ['a string', (value) => typeof value === 'string']);
  return new IndexedDbStore(name);
}

/** Makes requests, and returns the last. It may be called again, so they must bear repeating. */
type Requests<Result> = (chunks: IDBObjectStore, state: IDBObjectStore) => IDBRequest<Result>;

class IndexedDbStore implements JournalStore {
  /** Vue's `reactive` leaves an object with a tag unproxied, as private fields need. */
  readonly [Symbol.toStringTag] = 'IndexedDbStore';
  /** The number of the current file, or 0 if there is none. */
  current = 0;
  /** How many times the rows have all gone, and with them every file that was made before. */
  wipes = 0;
  readonly #name: string;
  #database: IDBDatabase | undefined;
  #reconnection: Promise<void> | undefined;
  #isOpen = false;
  #lastCall = (): void => {};
  #unlock: (() => Promise<unknown>) | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  async open(lastCall: () => void): Promise<JournalFile | undefined> {
    this.#unlock = await lock(this.#name);
    this.#lastCall = lastCall;
    for (const event of LAST_EVENTS) globalThis.addEventListener?.(event, lastCall);
    try {
      this.#isOpen = true;
      this.#database = await connect(this.#name);
      this.current = (await this.run((_, state) => state.get(CURRENT), 'readonly')) ?? 0;
      return this.current > 0 ? new StoredFile(this, this.current) : undefined;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async create(): Promise<JournalFile> {
    await this.run((chunks) => {
      chunks.delete(IDBKeyRange.upperBound([this.current]));
      return chunks.delete(IDBKeyRange.lowerBound([this.current + 1]));
    });
    return new StoredFile(this, this.current + 1);
  }

  async erase(): Promise<void> {
    await this.run((chunks, state) => {
      chunks.clear();
      return state.delete(CURRENT);
    });
    this.wipes++;
  }

  async close(): Promise<void> {
    this.#isOpen = false;
    for (const event of LAST_EVENTS) globalThis.removeEventListener?.(event, this.#lastCall);
    await this.#reconnection?.catch(() => {});
    this.#database?.close();
    await this.#unlock?.();
  }

  /** Makes requests in one transaction, and returns the last one's result once it is on disk. */
  async run<Result>(requests: Requests<Result>, mode?: IDBTransactionMode): Promise<Result> {
    for (let attempt = 0; ; attempt++) {
      if (this.#reconnection) await this.#reconnection;
      const database = this.#database!;
      try {
        return await transact(database, requests, mode);
      } catch (error) {
        if (!this.#isOpen || attempt === RECONNECTIONS || !isLost(database, error)) throw error;
        if (database !== this.#database) continue;
        this.#reconnection ??= this.#reconnect().finally(() => (this.#reconnection = undefined));
      }
    }
  }

  async #reconnect(): Promise<void> {
    this.#database!.close();
    this.#database = await connect(this.#name, () => this.wipes++);
  }
}

class StoredFile implements JournalFile {
  readonly #store: IndexedDbStore;
  readonly #number: number;
  readonly #wipes: number;
  /** Known once the file has been read, which comes before any append to one that is not new. */
  #size = 0;
  /** Each write waits for the last, so that a failed one leaves no gap. */
  #written = Promise.resolve();

  constructor(store: IndexedDbStore, number: number) {
    this.#store = store;
    this.#number = number;
    this.#wipes = store.wipes;
  }

  async *read(): AsyncIterable<Uint8Array> {
    let offset = 0;
    for (let batch: Uint8Array[] | undefined; batch?.length !== 0;) {
      batch = await this.#run((all) => all.getAll(this.#from(offset), BATCH), 'readonly');
      for (const chunk of batch) {
        this.#size = offset += chunk.length;
        yield chunk;
      }
    }
  }

  append(bytes: Uint8Array): Promise<void> {
    const key = [this.#number, this.#size];
    this.#size += bytes.length;
    // A view would be stored with the whole of its buffer.
    const put = (chunks: IDBObjectStore): IDBRequest => chunks.put(bytes.slice(), key);
    return (this.#written = this.#written.then(() => this.#run(put)).then(() => {}));
  }

  /** An append is stored whole or not at all, so a torn tail starts where a row does. */
  async truncate(length: number): Promise<void> {
    await this.#store.run((chunks) => chunks.delete(this.#from((this.#size = length))));
  }

  async install(): Promise<void> {
    await this.#run((_, state) => state.put(this.#number, CURRENT));
    this.#store.current = this.#number;
  }

  async close(): Promise<void> {
    await this.#written.catch(() => {});
    if (this.#number !== this.#store.current) await this.truncate(0);
  }

  #run<Result>(requests: Requests<Result>, mode?: IDBTransactionMode): Promise<Result> {
    return this.#store.run((chunks, state) => {
      if (this.#wipes !== this.#store.wipes) throw new Error('The stored data has been cleared');
      return requests(chunks, state);
    }, mode);
  }

  #from(offset: number): IDBKeyRange {
    return IDBKeyRange.bound([this.#number, offset], [this.#number, Infinity]);
  }
}

/** Opens or creates a database. */
async function connect(name: string, created?: () => void): Promise<IDBDatabase> {
  const request = indexedDB.open(name, SCHEMA_VERSION);
  request.onupgradeneeded = () => {
    for (const store of [CHUNKS, STATE]) request.result.createObjectStore(store);
    created?.();
  };
  const database = await new Promise<IDBDatabase | undefined>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () =>
      request.error?.name === 'VersionError' ? resolve(undefined) : reject(request.error);
  });
  if (database?.objectStoreNames.contains(CHUNKS)) return database;
  database?.close();
  return unsupported(`the IndexedDB database ${name}: another program or version made it`);
}

function transact<Result>(
  database: IDBDatabase,
  requests: Requests<Result>,
  mode: IDBTransactionMode = 'readwrite',
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction([CHUNKS, STATE], mode, { durability: 'strict' });
    const request = requests(transaction.objectStore(CHUNKS), transaction.objectStore(STATE));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error ?? new Error('The write was aborted'));
    transaction.commit();
  });
}

/** Whether `error` came of a connection that is of no more use. */
function isLost(database: IDBDatabase, error: unknown): boolean {
  // Safari reports the loss of its storage process so, and may leave the connection open.
  if ((error as Error).name === 'UnknownError') return true;
  try {
    database.transaction(STATE);
    return false;
  } catch {
    return true;
  }
}

/** Takes a Web Lock, which ends with its tab or worker. Returns a function that releases it. */
function lock(name: string): Promise<() => Promise<unknown>> {
  if (!globalThis.navigator?.locks) {
    throw new TypeError('indexedDbStore needs Web Locks, which need HTTPS or localhost');
  }
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(LOCK_WAIT);
    const hold = (): Promise<void> =>
      new Promise<void>((release) =>
        resolve(() => {
          release();
          return held;
        }),
      );
    const held = navigator.locks.request(`keyloft:${name}`, { signal }, hold).catch((error) => {
      const locked = new KeyloftError(`LOCKED another tab or worker has the database ${name} open`);
      reject(signal.aborted ? locked : error);
    });
  });
}

// The stored format, which docs/stored-formats.md describes. Every later release must read it.
import type { Invalidation } from '../../loading/tier.js';

const VERSION = 1;

export const STORES = ['state', 'heads', 'values', 'inbox', 'log'] as const;

export type Stores = Record<(typeof STORES)[number], IDBObjectStore>;

/** The key of the only row in `state`. */
export const STATE = 'state';

/** Where the database's history stood at some moment. */
export interface Position {
  /** Changes when the database is emptied or made anew, and its history is lost. */
  readonly epoch: string;
  /** Counts what has happened: each notice that is applied, and each write or read of an entry. */
  readonly serial: number;
}

export interface State extends Position {
  serial: number;
  /** The serial of the latest row that has been cut from the log. */
  horizon: number;
  entryBytes: number;
  logBytes: number;
  /** The database's time at the latest write. It is the wall clock's plus `lead`. */
  time: number;
  /** How far the wall clock has been set back. */
  lead: number;
}

/** All of an entry but its value, which `values` holds in an array of one. Times are the database's. */
export interface Head {
  readonly id: string;
  readonly tags: readonly string[] | undefined;
  readonly bytes: number;
  /** The serials of its write and of its latest use. */
  readonly written: number;
  readonly used: number;
  readonly refreshAt: number;
  readonly staleAt: number;
  readonly expiresAt: number;
}

/** The invalidations that one tab made in one turn. It waits in `inbox` until it is applied. */
export interface Notice {
  readonly id: string;
  /** When it was made, by the wall clock. */
  readonly madeAt: number;
  readonly invalidations: Invalidation[];
}

/** A row of `log`: a notice that has been applied. */
export interface Applied extends Notice {
  readonly serial: number;
  readonly bytes: number;
}

/** Opens or creates the database. */
export async function connect(name: string): Promise<IDBDatabase> {
  const request = indexedDB.open(name, VERSION);
  request.onupgradeneeded = () => {
    const database = request.result;
    database.createObjectStore('state');
    database.createObjectStore('values');
    database.createObjectStore('inbox', { autoIncrement: true });
    database.createObjectStore('log', { keyPath: 'serial' }).createIndex('id', 'id');
    const heads = database.createObjectStore('heads', { keyPath: 'id' });
    heads.createIndex('tags', 'tags', { multiEntry: true });
    heads.createIndex('used', 'used');
    heads.createIndex('expiresAt', 'expiresAt');
  };
  return resultOf(request);
}

/** Awaiting it resumes within the request's event, while the transaction is still active. */
export function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** An id that no other tab will make. `crypto.randomUUID` needs a secure context. */
export function uniqueId(): string {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
}

// For a page or a Web Worker, which Playwright then calls into.
import { DurableDatabase } from 'keyloft';
import { indexedDbStore } from 'keyloft/indexeddb-store';
import { failureOf, runChecks } from '../checks/check.js';
import { durableChecks } from '../checks/durable.js';
import { portableChecks } from '../checks/portable.js';

/** Every connection to IndexedDB that has been used, so that it can be closed under its store. */
const connections = new Set<IDBDatabase>();
const transaction = Reflect.get(IDBDatabase.prototype, 'transaction');
IDBDatabase.prototype.transaction = function (...args) {
  connections.add(this);
  return transaction.apply(this, args);
};

let notes: DurableDatabase;

const host = {
  runChecks: () => runChecks([...portableChecks, ...durableChecks(indexedDbStore)]),
  /** Counts a visit in a database that it never closes. */
  async visit() {
    const db = await DurableDatabase.open(indexedDbStore('visits'));
    const visits = db.incr('visits');
    await db.flush();
    return visits;
  },
  failureOfVisit: (): Promise<string> => failureOf(() => host.visit()),
  /** Adds a note to a database that stays open, and says how storing it failed. */
  async note(text: string) {
    notes ??= await DurableDatabase.open(indexedDbStore('notes'), { onError() {} });
    notes.rpush('notes', text);
    return failureOf(() => notes.flush());
  },
  closeConnections: () => connections.forEach((connection) => connection.close()),
  failureOfFlush: () => failureOf(() => notes.flush()),
  storedNotes: async () =>
    (await DurableDatabase.open(indexedDbStore('notes'))).lrange('notes', 0, -1),
};

Object.assign(globalThis, { host });
if (typeof document === 'undefined') postMessage('ready');

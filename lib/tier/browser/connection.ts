import { connect, type Notice, STORES, type Stores } from './schema.js';

/** A tab's connection to the database. The browser may close it, and it is then opened again. */
export class Connection {
  /** Whether it has ever been open. If not, the browser most likely denies this site storage. */
  hasOpened = false;
  /** Counts the browser's answers, which tell a long transaction from one that is stuck. */
  answers = 0;
  readonly #name: string;
  #database: IDBDatabase | undefined;
  #transaction: IDBTransaction | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  async open(): Promise<void> {
    if (this.#database) return;
    const database = (this.#database = await connect(this.#name));
    this.hasOpened = true;
    this.answers++;
    // An open connection would block whoever deletes or upgrades the database.
    database.onversionchange = database.onclose = () => database === this.#database && this.close();
  }

  /** Runs `work` in a transaction on the open connection, and gives its result after the commit. */
  transact<Result>(
    durability: IDBTransactionDurability,
    work: (stores: Stores) => Promise<Result>,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      const transaction = this.#database!.transaction(STORES, 'readwrite', { durability });
      this.#transaction = transaction;
      transaction.addEventListener('success', () => this.answers++, { capture: true });
      const stores = STORES.map((name) => [name, transaction.objectStore(name)]);
      let thrown: unknown;
      const result = work(Object.fromEntries(stores) as Stores);
      result.catch((error: unknown) => {
        thrown = error;
        abort(transaction);
      });
      transaction.oncomplete = () => resolve(result);
      transaction.onabort = () => reject(transaction.error ?? thrown ?? new Error('Aborted'));
    });
  }

  /**
   * Leaves a notice for the next transaction of any tab. This one needs no further turn of the
   * event loop, so it goes through even if the tab is closed or frozen straight away.
   */
  deposit(notice: Notice): void {
    try {
      const transaction = this.#database?.transaction('inbox', 'readwrite', {
        durability: 'relaxed',
      });
      transaction?.objectStore('inbox').add(notice);
      transaction?.commit();
    } catch {
      // The tab's own next transaction has the notice too, and reports what is wrong.
    }
  }

  /** Gives up the transaction in progress. */
  interrupt(): void {
    if (this.#transaction) abort(this.#transaction);
  }

  close(): void {
    this.#database?.close();
    this.#database = undefined;
  }
}

function abort(transaction: IDBTransaction): void {
  try {
    transaction.abort();
  } catch {
    // It has ended already.
  }
}

import { KeyloftError } from '../../core/error.js';
import { check, type Rule } from '../../core/options.js';
import type { DatabaseOptions } from '../../engine/options.js';
import { readFrames } from '../../persistence/journal/frames.js';
import { Log } from '../../persistence/journal/log.js';
import { COMPLETE } from '../../persistence/journal/records.js';
import { Replay } from '../../persistence/journal/replay.js';
import type { JournalFile, JournalStore } from '../../persistence/journal/storage.js';
import { JOURNAL_FORMAT } from '../../types/codecs.js';
import { Database } from '../database.js';
import { DurableEngine } from './engine.js';
import { unwritable } from './errors.js';
import { Journal } from './journal.js';

const storeRule: Rule = [
  'a JournalStore, such as fileStore(directory)',
  (store) => ['open', 'create', 'close'].every((name) => typeof Object(store)[name] === 'function'),
];

const USE_OPEN = 'A DurableDatabase comes only from await DurableDatabase.open(store)';

/**
 * A `Database` that outlives its process. Commands are as synchronous as ever, and their changes go
 * to a journal in the background. A crash loses at most the last second of them.
 */
export class DurableDatabase extends Database {
  /** How many bytes of a half-written last change were dropped on opening. */
  readonly droppedBytes: number;
  readonly #journal: Journal;
  #closing: Promise<void> | undefined;

  private constructor(engine: DurableEngine, journal: Journal, droppedBytes: number) {
    if (!(engine instanceof DurableEngine)) throw new TypeError(USE_OPEN);
    super(engine.store(0));
    this.#journal = journal;
    this.droppedBytes = droppedBytes;
  }

  /**
   * Opens the database that `storage` holds, or a new one. It rejects, and changes nothing, if the
   * journal is damaged or of an unknown version, or if another writer has it open.
   */
  static async open(
    storage: JournalStore,
    options: DatabaseOptions = {},
  ): Promise<DurableDatabase> {
    check('storage', storage, storeRule);
    const engine = new DurableEngine(options);
    let journal: Journal | undefined;
    let file = await storage.open(() => journal?.hurry());
    try {
      if (!file) await start((file = await storage.create()));
      const replay = new Replay(JOURNAL_FORMAT);
      const { size, droppedBytes } = await readFrames(file.read(), (records) =>
        replay.apply(records),
      );
      replay.end();
      if (droppedBytes > 0) {
        await file.truncate(size);
        const message = `TORN dropped the last ${droppedBytes} bytes of the journal, a half-written change`;
        engine.settings.onError(new KeyloftError(message));
      }
      journal = new Journal(engine, storage, new Log(file, size), replay);
      return new DurableDatabase(engine, journal, droppedBytes);
    } catch (error) {
      await file?.close().catch(() => {});
      await storage.close();
      throw error;
    }
  }

  /** Throws, since the result would not be durable. Copy keys in with `dump` and `restore`. */
  static override fromSnapshot(): never {
    throw new TypeError(`${USE_OPEN}; copy a snapshot's keys into it with dump and restore`);
  }

  /** Resolves once every change so far would survive a crash. Rejects if they cannot be stored. */
  flush(): Promise<void> {
    return this.#journal.flush();
  }

  /** Rewrites the journal in the background, as happens by itself at about twice the data. */
  compact(): Promise<void> {
    return this.#journal.compact();
  }

  /**
   * Flushes, closes the database and lets go of its store. Later commands throw. If the last changes
   * cannot be stored, it closes all the same, and rejects.
   */
  // oxlint-disable-next-line typescript/no-misused-promises -- closing has to wait for the store.
  override close(): Promise<void> {
    return (this.#closing ??= this.flush().finally(() => {
      if (this.#journal.isRecording) super.close();
      return this.#journal.close();
    }));
  }

  /** The same as `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** Makes `file` the journal of an empty database. */
async function start(file: JournalFile): Promise<void> {
  const log = new Log(file);
  log.add([COMPLETE]);
  await log.commit();
  if (log.failure) throw unwritable(log.failure.cause);
  await file.install();
}

import { DATABASE_COUNT } from '../engine/engine.js';
import { EVERY_SET } from '../database/database.js';
import { loaderFor, readSnapshot, revived, writeSnapshot } from '../database/snapshot.js';
import type { Store } from '../engine/store.js';
import { unsupported } from '../persistence/errors.js';
import { type RdbOptions, versionIn } from '../persistence/rdb/versions.js';
import { Libraries } from './scripting/libraries.js';
import type { Server } from './server/server.js';
import type { Session } from './session.js';

/** A server's RDB files. What SAVE would write to disk is kept here. */
export class Snapshots {
  /** What the last SAVE or BGSAVE wrote. */
  saved: Uint8Array | undefined;
  /** When that was, or else when the server started. */
  savedAt: number;
  readonly #server: Server<Session>;

  constructor(server: Server<Session>) {
    this.#server = server;
    this.savedAt = server.startedAt;
  }

  /** Every database and function library. */
  take(options?: RdbOptions): Uint8Array {
    const { engine, version } = this.#server;
    const rdbVersion = versionIn(options, version.rdbVersion);
    const stores = [...engine.stores].sort((a, b) => a.index - b.index);
    return engine.atomically(() =>
      writeSnapshot(
        stores.map((store) => [store.index, store]),
        this.#server.state(Libraries).sources(),
        { rdbVersion },
      ),
    );
  }

  save(): void {
    const { engine } = this.#server;
    this.saved = this.take();
    this.savedAt = engine.clock.now();
    this.#server.stats.saves++;
    engine.changes = 0;
  }

  /** Fills a new server. */
  load(snapshot: Uint8Array, ignoreModules?: boolean): void {
    const { engine } = this.#server;
    const storeAt = (index: number): Store =>
      index >= 0 && index < DATABASE_COUNT
        ? engine.store(index)
        : unsupported(`database ${index}; a stand-in has 0 to ${DATABASE_COUNT - 1}`);
    engine.atomically(() =>
      readSnapshot(snapshot, {
        database: (index, size) => loaderFor(storeAt(index), size),
        attach: (index, attachment) => storeAt(index).attach(revived(attachment, EVERY_SET)),
        library: (source) => this.#server.state(Libraries).load(source, false),
        encodings: engine.encodings,
        ignoreModules,
      }),
    );
    engine.changes = 0;
  }

  reset(): void {
    this.saved = undefined;
    this.savedAt = this.#server.startedAt;
  }
}

import { Commands, type Mode } from '../../engine/family.js';
import type { RdbOptions } from '../../persistence/rdb/versions.js';
import { writeSnapshot } from '../snapshot.js';

/** A whole database as bytes, in Redis's RDB format. */
export class SnapshotCommands<M extends Mode> extends Commands<M> {
  /** Every key with its deadline, as database 0 of an RDB file. See `Database.fromSnapshot`. */
  snapshot(options?: RdbOptions): Uint8Array {
    return writeSnapshot([[0, this.store]], [], options);
  }
}

// Moves data between an engine's databases and an RDB file.

import { check, type Rule } from '../core/options.js';
import type { Int64 } from '../encoding/int64.js';
import { isBytes } from '../engine/arguments.js';
import type { CommandSet } from '../engine/family.js';
import type { DatabaseOptions } from '../engine/options.js';
import type { Store } from '../engine/store.js';
import type { Attachment } from '../engine/stored.js';
import { corrupt } from '../persistence/errors.js';
import {
  type FileSink,
  type KeyLoader,
  type KeyVisitor,
  readFile,
  writeFile,
} from '../persistence/rdb/file.js';
import { type RdbOptions, versionIn } from '../persistence/rdb/versions.js';
import { RDB_VALUES } from '../types/codecs.js';

/** The options of `Database.fromSnapshot`. */
export interface SnapshotOptions extends DatabaseOptions {
  /** The number of the database to load. Defaults to 0. */
  database?: number;
  /** Leaves out the keys of other databases, and function libraries. By default they are an error. */
  ignoreRest?: boolean;
  /** Leaves out keys of other modules' types, such as time series. By default they are an error. */
  ignoreModules?: boolean;
}

const bytesRule: Rule = ['a Uint8Array', isBytes];

/** An RDB file in which each of `stores` has the number that it is paired with. */
export function writeSnapshot(
  stores: [number, Store][],
  libraries: string[],
  options?: RdbOptions,
): Uint8Array {
  const version = versionIn(options);
  const databases = stores.map(([index, store]) => {
    store.purge();
    const { keyspace } = store;
    const { size, expiringCount } = keyspace;
    const forEach = (visit: KeyVisitor): void => {
      for (let slot = 0; slot < size; slot++) {
        visit(keyspace.keyAt(slot), keyspace.valueAt(slot), deadlineAt(store, slot));
      }
    };
    return { index, size, expiringCount, attachments: store.attachments, forEach };
  });
  return writeFile(RDB_VALUES, databases, libraries, version);
}

/** Reads an RDB file into `sink`. */
export function readSnapshot(snapshot: Uint8Array, sink: FileSink): void {
  check('snapshot', snapshot, bytesRule);
  readFile(RDB_VALUES, snapshot, sink);
}

/**
 * Adds each key that it is given to `store`, unless it has expired. Use it inside a boundary.
 * `expected` may be a lie, so room is made for it in steps, each earned by the keys so far.
 */
export function loaderFor(store: Store, expected: number): KeyLoader {
  let room = 0;
  return (key, value, deadline, use) => {
    if (deadline < Infinity && deadline <= store.now()) return;
    const { size } = store.keyspace;
    if (size === room) store.keyspace.reserve((room = Math.min(expected, 8 * size + 256)));
    store.put(key, value);
    if (store.keyspace.size === size) corrupt('a key is there twice');
    if (use) store.keyspace.usage.restore(size, 1000 * use.idleTime, use.frequency);
    if (deadline < Infinity) store.setDeadline(key, deadline);
    // This sets the reminder for a hash's deadlines.
    if (typeof value !== 'string') store.changed(key);
  };
}

/** An attachment that has been read, put to work by its set. With no such set, it is only kept. */
export function revived(attachment: Attachment, sets: readonly CommandSet[]): Attachment {
  const { type, saved } = attachment;
  try {
    return sets.find(({ name }) => name === type)?.revive!(saved) ?? attachment;
  } catch {
    corrupt(`the data of ${type} is malformed`);
  }
}

/** The exact deadline of the key in `slot`. Unlike `deadlineOf`, it seldom needs a lookup. */
export function deadlineAt(store: Store, slot: number): Int64 {
  const deadline = store.keyspace.deadlineAt(slot);
  const isExact = deadline === Infinity || Number.isSafeInteger(deadline);
  return isExact ? deadline : store.deadlineOf(store.keyspace.keyAt(slot));
}

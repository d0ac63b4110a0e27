import { callback, checkOptions, flag, type Rules } from '../../core/options.js';
import { toBytes } from '../../encoding/bytes.js';
import { addInt64, INT64_MAX } from '../../encoding/int64.js';
import {
  isBytes,
  type Key,
  numericRule,
  toExactInteger,
  toInteger,
  toText,
} from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../engine/family.js';
import { readPayload, writePayload } from '../../persistence/rdb/payload.js';
import { type RdbOptions, versionIn } from '../../persistence/rdb/versions.js';
import { RDB_VALUES } from '../codecs.js';

/** The options of `restore`. */
export interface RestoreOptions {
  /** Overwrites the key if it exists. By default that is an error. */
  replace?: boolean;
  /** Takes `ttl` as a Unix time in milliseconds. */
  absTtl?: boolean;
  /** The seconds that the key is to have been idle, if idle time is tracked. */
  idleTime?: number;
  /** The key's access counter, from 0 to 255, under an LFU policy. */
  freq?: number;
  /** @internal Which versions of the format to take, if not all that can be read. */
  loads?: (version: number) => boolean;
}

export const BAD_IDLE_TIME = 'ERR Invalid IDLETIME value, must be >= 0';
export const BAD_FREQUENCY = 'ERR Invalid FREQ value, must be >= 0 and <= 255';
const BUSY_KEY = 'BUSYKEY Target key name already exists.';

const restoreRules: Rules<RestoreOptions> = {
  replace: flag,
  absTtl: flag,
  idleTime: numericRule,
  freq: numericRule,
  loads: callback,
};

/** Single values as bytes, in Redis's RDB format. */
export class DumpCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<DumpCommands<Mode>> = ['restore'];

  /** The value of `key`, without its deadline, as `restore` or Redis's RESTORE takes it. */
  dump(key: Key, options?: RdbOptions): Uint8Array | null {
    const { store } = this;
    const version = versionIn(options);
    const slot = store.findToRead(key);
    if (slot < 0) return null;
    return writePayload(
      (out) => RDB_VALUES.write(out, store.keyspace.valueAt(slot), version),
      version,
    );
  }

  /** Creates `key` from the output of `dump`. It lives for `ttl` milliseconds, or with 0 for ever. */
  restore(key: Key, ttl: number | bigint, payload: Key, options: RestoreOptions = {}): void {
    const { store } = this;
    checkOptions(options, restoreRules);
    const { replace, absTtl, idleTime = 0, freq } = options;
    if (freq !== undefined && options.idleTime !== undefined) fail(SYNTAX);
    if (toInteger(idleTime) < 0) fail(BAD_IDLE_TIME);
    if (freq !== undefined && (toInteger(freq) < 0 || freq > 255)) fail(BAD_FREQUENCY);
    if (!replace && store.editAny(key) !== undefined) fail(BUSY_KEY);
    const span = toExactInteger(ttl);
    if (span < 0) fail('ERR Invalid TTL value, must be >= 0');
    const bytes = isBytes(payload) ? payload : toBytes(toText(payload));
    const value = readPayload(
      bytes,
      (input, version) => RDB_VALUES.load(input, store.encodings, version),
      options.loads,
    );

    const now = store.now();
    const deadline = span === 0 ? Infinity : (addInt64(absTtl ? 0 : now, span) ?? INT64_MAX);
    if (deadline <= now) return void store.delete(key);
    if (store.find(key) >= 0) store.notify(key, 'new', 'n');
    store.overwrite(key, value);
    // The store's own `find` would remove a hash whose fields have all expired.
    const slot = store.keyspace.find(toText(key));
    store.keyspace.usage.restore(slot, 1000 * Number(idleTime), freq && Number(freq));
    store.setDeadline(key, deadline);
    store.changed(key, 'restore', 'g');
  }
}

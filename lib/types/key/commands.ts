import { checkOptions, flag, type Rules } from '../../core/options.js';
import { byteLength } from '../../encoding/bytes.js';
import { compileGlob } from '../../encoding/glob.js';
import { parseInt64 } from '../../encoding/int64.js';
import { type Key, type Many, toText, toTexts, valueRule } from '../../engine/arguments.js';
import { fail, NO_SUCH_KEY, WRONG_TYPE } from '../../engine/errors.js';
import { Commands, type Mode, type Names, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { bytesOf, type Stored, type TypeName, typeOf } from '../../engine/stored.js';
import { randomPosition } from '../shared/positions.js';
import { Scan, type ScanOptions, scanRules } from '../shared/scan.js';

/** The options of `scan`. */
export interface KeyScanOptions extends ScanOptions {
  /** Returns only keys of this type. */
  type?: TypeName;
}

const keyScanRules: Rules<KeyScanOptions> = /* @__PURE__ */ Object.assign(
  { type: valueRule },
  scanRules,
);

const SAME_OBJECT = 'ERR source and destination objects are the same';
const POLICY_NOTE =
  'Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.';

/** The longest string that Redis reports as `embstr`. */
const LONGEST_EMBEDDED = 44;

/** Commands on keys of any type. */
export class KeyCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<KeyCommands<Mode>> = ['copy'];

  /** Deletes keys, and counts those that existed. */
  del(...keys: Many<Key>): number {
    return count(toTexts(keys, 'del'), (key) => this.store.delete(key));
  }

  /** The same as `del`: the garbage collector already frees memory in the background. */
  unlink(...keys: Many<Key>): number {
    return this.del(toTexts(keys, 'unlink'));
  }

  /** How many of the keys exist. A key that is named twice counts twice. */
  exists(...keys: Many<Key>): number {
    return count(toTexts(keys, 'exists'), (key) => this.store.findToRead(key) >= 0);
  }

  /** `exists`, but it also counts as a use of each key, which puts off its eviction. */
  touch(...keys: Many<Key>): number {
    const { store } = this;
    return count(toTexts(keys, 'touch'), (key) => {
      const slot = store.findToRead(key);
      if (slot >= 0) store.keyspace.touch(slot);
      return slot >= 0;
    });
  }

  /** The type of the value of `key`. */
  type(key: Key): TypeName | 'none' {
    const value = inspect(this.store, key);
    return value === undefined ? 'none' : typeOf(value);
  }

  /** Every key that matches the glob `pattern`, in no particular order. */
  keys(pattern: Key = '*'): StringOf<M>[] {
    const { store } = this;
    const { keyspace } = store;
    const matches = compileGlob(toText(pattern));
    const keys: string[] = [];
    for (let slot = 0; slot < keyspace.size; slot++) {
      if (matches(keyspace.keyAt(slot))) keys.push(keyspace.keyAt(slot));
    }
    return this.asStrings(keys.filter((key) => store.find(key) >= 0));
  }

  /**
   * One step of a walk over the keys. Start at cursor 0, and go on until 0 comes back. A key that
   * exists throughout is returned at least once, whatever else changes.
   */
  scan(cursor: number, options: KeyScanOptions = {}): { cursor: number; keys: StringOf<M>[] } {
    const { store } = this;
    const scan = new Scan(cursor, options, keyScanRules);
    const type = options.type === undefined ? undefined : toText(options.type).toLowerCase();
    const seen: string[] = [];
    cursor = scan.step(store.keyspace.size, 0, (slot) => seen.push(store.keyspace.keyAt(slot)));
    const keys = seen.filter((key) => {
      const value = scan.matches(key) ? store.peek(key) : undefined;
      if (value === undefined || type === undefined) return value !== undefined;
      // As in Redis, looking at a key's type counts as a hit.
      store.engine.hits++;
      return typeOf(value).toLowerCase() === type;
    });
    return { cursor, keys: this.asStrings(keys) };
  }

  /** A key chosen at random, or `null` if there is none. */
  randomkey(): StringOf<M> | null {
    const { store } = this;
    while (store.keyspace.size > 0) {
      const key = store.keyspace.keyAt(randomPosition(store.keyspace.size, store.random));
      if (store.find(key) >= 0) return this.asString(key);
    }
    return null;
  }

  /** Moves a value and its deadline to `newKey`, overwriting it. Throws if `key` is missing. */
  rename(key: Key, newKey: Key): void {
    rename(this.store, toText(key), toText(newKey), true);
  }

  /** `rename`, unless `newKey` exists. Says whether it renamed. */
  renamenx(key: Key, newKey: Key): boolean {
    return rename(this.store, toText(key), toText(newKey), false);
  }

  /** Copies a value and its deadline, and says whether it did. Only `replace` overwrites. */
  copy(source: Key, destination: Key, options: { replace?: boolean } = {}): boolean {
    checkOptions(options, { replace: flag });
    return copyKey(this.store, toText(source), this.store, toText(destination), options.replace);
  }

  /** The name that Redis would give to the way the value is held, or `null` if `key` is missing. */
  objectEncoding(key: Key): string | null {
    const value = inspect(this.store, key, false);
    if (value === undefined) return null;
    if (typeof value !== 'string') {
      return value.encoding ?? value.encodingUnder?.(this.store.encodings.limits) ?? 'raw';
    }
    if (parseInt64(value) !== undefined) return 'int';
    return byteLength(value.slice(0, LONGEST_EMBEDDED + 1)) <= LONGEST_EMBEDDED ? 'embstr' : 'raw';
  }

  /** The logarithmic access counter of `key`, or `null`. It needs an LFU policy. */
  objectFreq(key: Key): number | null {
    const { store } = this;
    const slot = store.findToRead(key, false);
    if (slot < 0) return null;
    if (!countsUses(store)) {
      fail(
        `ERR An LFU maxmemory policy is not selected, access frequency not tracked. ${POLICY_NOTE}`,
      );
    }
    return store.keyspace.usage.frequency(slot);
  }

  /** The whole seconds since `key` was used, or `null`. It needs the `trackIdleTime` option. */
  objectIdletime(key: Key): number | null {
    const { store } = this;
    const slot = store.findToRead(key, false);
    if (slot < 0) return null;
    if (countsUses(store)) {
      fail(`ERR An LFU maxmemory policy is selected, idle time not tracked. ${POLICY_NOTE}`);
    }
    if (!store.engine.settings.tracksIdleTime)
      fail('ERR idle time is not tracked; set the trackIdleTime option');
    return Math.floor(store.keyspace.usage.idleTime(slot) / 1000);
  }

  /** 1, since values are never shared, or `null` if `key` is missing. */
  objectRefcount(key: Key): number | null {
    return this.store.findToRead(key, false) < 0 ? null : 1;
  }

  /** @internal What `key` holds, if it exists. The look is no hit, miss or use, and has no event. */
  peek(key: Key): { type: TypeName; encoding: string | undefined; bytes: number } | undefined {
    const value = this.store.peek(key);
    if (value === undefined) return undefined;
    const encoding = typeof value === 'string' ? undefined : value.encoding;
    return { type: typeOf(value), encoding, bytes: bytesOf(value) };
  }

  /** @internal Looks `key` up as a write to `type` does: says whether it exists, or throws WRONGTYPE. */
  checkType(key: Key, type: TypeName): boolean {
    const value = this.store.editAny(key);
    return value !== undefined && (typeOf(value) === type || fail(WRONG_TYPE));
  }

  /** @internal `copy`, to the database numbered `index`. */
  copyTo(index: number, source: Key, destination: Key, replace: boolean): boolean {
    const { store } = this;
    return copyKey(store, toText(source), store.engine.store(index), toText(destination), replace);
  }

  /** @internal Moves `key` to the database numbered `index`, unless it exists there. */
  moveTo(index: number, key: Key): boolean {
    return moveKey(this.store, this.store.engine.store(index), toText(key));
  }
}

/** COPY, between any two databases of an engine. The keys are canonical. */
function copyKey(
  from: Store,
  source: string,
  to: Store,
  destination: string,
  replace = false,
): boolean {
  if (from === to && source === destination) fail(SAME_OBJECT);
  const value = from.readAny(source);
  if (value === undefined || (!replace && to.editAny(destination) !== undefined)) return false;
  place(from, source, to, destination, typeof value === 'string' ? value : value.clone());
  to.changed(destination, 'copy_to', 'g');
  return true;
}

/** MOVE. The key is canonical. */
function moveKey(from: Store, to: Store, key: string): boolean {
  if (from === to) fail(SAME_OBJECT);
  const value = from.editAny(key);
  if (value === undefined || to.editAny(key) !== undefined) return false;
  transfer(from, key, to, key, value, 'move');
  return true;
}

function rename(store: Store, key: string, newKey: string, replace: boolean): boolean {
  const value = store.editAny(key) ?? fail(NO_SUCH_KEY);
  if (key === newKey || (!replace && store.editAny(newKey) !== undefined)) return false;
  transfer(store, key, store, newKey, value, 'rename');
  return true;
}

function transfer(
  from: Store,
  source: string,
  to: Store,
  destination: string,
  value: Stored,
  verb: 'move' | 'rename',
): void {
  place(from, source, to, destination, value);
  if (from.keyspace.isPinned(from.find(source))) to.keyspace.setPinned(to.find(destination), true);
  from.delete(source, `${verb}_from`);
  to.changed(destination, `${verb}_to`, 'g');
  to.engine.countAs(0);
}

/** Puts `value` at the destination, as a new key that has only the source's deadline. */
function place(from: Store, source: string, to: Store, destination: string, value: Stored): void {
  const deadline = from.deadlineOf(source);
  if (to.find(destination) >= 0) to.notify(destination, 'new', 'n');
  to.overwrite(destination, value);
  to.setDeadline(destination, deadline);
  to.keyspace.usage.restore(to.find(destination), 0);
}

function countsUses({ engine }: Store): boolean {
  return engine.settings.traits.countsFrequency;
}

/** A read that does not count as a use of the key. */
function inspect(store: Store, key: Key, publishesMiss = true): Stored | undefined {
  const slot = store.findToRead(key, publishesMiss);
  return slot < 0 ? undefined : store.keyspace.valueAt(slot);
}

function count(keys: readonly string[], test: (key: string) => boolean): number {
  return keys.reduce((sum, key) => sum + Number(test(key)), 0);
}

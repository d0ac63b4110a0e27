import { checkOptions, flag, type Rules } from '../../core/options.js';
import { byteLength } from '../../encoding/bytes.js';
import { addInt64, parseInt64 } from '../../encoding/int64.js';
import { addLongDoubles, isInfinite, parseLongDouble } from '../../encoding/long-double.js';
import {
  type Entries,
  type EntriesLike,
  type Key,
  type Many,
  toExactInteger,
  toInteger,
  toPairs,
  toText,
  toTexts,
  type Value,
} from '../../engine/arguments.js';
import { fail, NOT_FINITE, NOT_FLOAT, OVERFLOW, wrongArity } from '../../engine/errors.js';
import {
  Commands,
  type IntegerOf,
  type Mode,
  type Names,
  type StringOf,
} from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { deleteMembers, keepAll, sampleMembers, scanMembers } from '../shared/members.js';
import { randomPosition } from '../shared/positions.js';
import { setOwn } from '../shared/records.js';
import { Scan, type ScanOptions, scanRules } from '../shared/scan.js';
import { Hash } from './hash.js';

/** A field of a hash, with its value. */
export interface HashEntry<Text = string> {
  field: Text;
  value: Text;
}

/** The options of `hscan`. */
export interface HscanOptions extends ScanOptions {
  /** Returns the fields alone. */
  noValues?: boolean;
}

const hgetallRules: Rules<{ entries?: boolean }> = { entries: flag };
const hrandfieldRules: Rules<{ withValues?: boolean }> = { withValues: flag };
const hscanRules: Rules<HscanOptions> = /* @__PURE__ */ Object.assign(
  { noValues: flag },
  scanRules,
);

/** Hashes. A missing key is an empty hash. */
export class HashCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<HashCommands<Mode>> = [
    'hset',
    'hsetnx',
    'hincrby',
    'hincrbyfloat',
  ];

  /** Sets a field, and any more that follow with their values. Counts the fields that are new. */
  hset(key: Key, field: Value, value: Value, ...more: Value[]): number;
  /** Sets fields, and counts those that are new. */
  hset<Given>(key: Key, entries: EntriesLike<Given>): number;
  hset(key: Key, ...args: Value[] | [Entries]): number {
    const { store } = this;
    const pairs =
      args.length === 1 ? toPairs(args[0] as Entries, 'hset') : toTexts(args as Value[], 'hset');
    if (pairs.length % 2 !== 0) fail(wrongArity('hset'));
    const hash = store.edit(key, Hash) ?? store.put(key, new Hash(store.encodings));
    const added = hash.setAll(keepAll(store, pairs));
    store.changedElements(key, 'hset', pairs.length / 2);
    return added;
  }

  /** Sets a field unless it exists, and tells whether it did. */
  hsetnx(key: Key, field: Value, value: Value): boolean {
    const name = toText(field);
    const text = toText(value);
    const hash = this.store.edit(key, Hash);
    if (hash?.has(name)) return false;
    updateField(this.store, key, hash, name, text, 'hset');
    return true;
  }

  /** The value of a field. */
  hget(key: Key, field: Value): StringOf<M> | null {
    const name = toText(field);
    return this.asStringOrNull(this.store.read(key, Hash)?.get(name));
  }

  /** The value of each field. */
  hmget(key: Key, ...fields: Many<Value>): (StringOf<M> | null)[] {
    const names = toTexts(fields, 'hmget');
    const hash = this.store.read(key, Hash);
    return names.map((name) => this.asStringOrNull(hash?.get(name)));
  }

  /** Every field with its value, as a plain object. */
  hgetall(key: Key, options?: { entries?: false }): Record<string, StringOf<M>>;
  /** Every field with its value. Unlike an object, this keeps numeric fields in Redis's order. */
  hgetall(key: Key, options: { entries: true }): HashEntry<StringOf<M>>[];
  hgetall(
    key: Key,
    options?: { entries?: boolean },
  ): Record<string, StringOf<M>> | HashEntry<StringOf<M>>[] {
    if (options !== undefined) checkOptions(options, hgetallRules);
    const hash = this.store.read(key, Hash);
    const fields = hash?.members() ?? [];
    const values = this.asStrings(hash?.values() ?? []);
    return options?.entries ? toEntries(this.asStrings(fields), values) : toRecord(fields, values);
  }

  /** Every field. */
  hkeys(key: Key): StringOf<M>[] {
    return this.asStrings(this.store.read(key, Hash)?.members() ?? []);
  }

  /** Every value, in the order of `hkeys`. */
  hvals(key: Key): StringOf<M>[] {
    return this.asStrings(this.store.read(key, Hash)?.values() ?? []);
  }

  /** The number of fields. */
  hlen(key: Key): number {
    return this.store.read(key, Hash)?.size ?? 0;
  }

  /** Whether a field exists. */
  hexists(key: Key, field: Value): boolean {
    const name = toText(field);
    return this.store.read(key, Hash)?.has(name) ?? false;
  }

  /** The length in bytes of a field's value, or 0 if there is none. */
  hstrlen(key: Key, field: Value): number {
    const name = toText(field);
    return byteLength(this.store.read(key, Hash)?.get(name) ?? '');
  }

  /** Deletes fields, and counts those that existed. */
  hdel(key: Key, ...fields: Many<Value>): number {
    const names = toTexts(fields, 'hdel');
    return deleteMembers(this.store, key, this.store.edit(key, Hash), names, 'hdel');
  }

  /** Deletes fields, and returns the value that each had. */
  hgetdel(key: Key, ...fields: Many<Value>): (StringOf<M> | null)[] {
    const names = toTexts(fields, 'hgetdel');
    const hash = this.store.edit(key, Hash);
    const values = names.map((name) => {
      const value = hash?.get(name);
      hash?.delete(name);
      return this.asStringOrNull(value);
    });
    this.store.changedElements(key, 'hdel', values.filter((value) => value !== null).length);
    return values;
  }

  /** Adds to the 64-bit integer in a field, which starts at 0, and returns the sum. */
  hincrby(key: Key, field: Value, increment: number | bigint): IntegerOf<M> {
    const name = toText(field);
    const step = toExactInteger(increment);
    const hash = this.store.edit(key, Hash);
    const old = parseInt64(hash?.get(name) ?? '0') ?? fail('ERR hash value is not an integer');
    const sum = addInt64(old, step) ?? fail(OVERFLOW);
    const result = this.asInteger(sum);
    updateField(this.store, key, hash, name, String(sum), 'hincrby');
    return result;
  }

  /** Adds to the decimal number in a field, which starts at 0, and returns the sum. */
  hincrbyfloat(key: Key, field: Value, increment: number): number;
  /** Adds to a decimal number, with all of Redis's precision: text goes in and comes out. */
  hincrbyfloat(key: Key, field: Value, increment: string): string;
  hincrbyfloat(key: Key, field: Value, increment: number | string): number | string {
    const name = toText(field);
    const step = parseLongDouble(toText(increment)) ?? fail(NOT_FLOAT);
    if (isInfinite(step)) fail('ERR value is NaN or Infinity');
    const hash = this.store.edit(key, Hash);
    const old = parseLongDouble(hash?.get(name) ?? '0') ?? fail('ERR hash value is not a float');
    const sum = addLongDoubles(old, step) ?? fail(NOT_FINITE);
    updateField(this.store, key, hash, name, sum, 'hincrbyfloat');
    return typeof increment === 'string' ? sum : Number(sum);
  }

  /** A random field. */
  hrandfield(key: Key): StringOf<M> | null;
  /** Up to `count` different random fields, or for a negative count that many with repeats. */
  hrandfield(key: Key, count: number, options?: { withValues?: false }): StringOf<M>[];
  /** Random fields, chosen as without `withValues`, and their values. */
  hrandfield(key: Key, count: number, options: { withValues: true }): HashEntry<StringOf<M>>[];
  hrandfield(
    key: Key,
    count?: number,
    options: { withValues?: boolean } = {},
  ): StringOf<M> | StringOf<M>[] | HashEntry<StringOf<M>>[] | null {
    const { store } = this;
    checkOptions(options, hrandfieldRules);
    if (count === undefined) {
      const hash = store.read(key, Hash);
      return this.asStringOrNull(hash?.memberAt(randomPosition(hash.size, store.random)));
    }
    count = toInteger(count);
    const hash = store.read(key, Hash);
    const names = hash ? sampleMembers(hash, count, store.random) : [];
    const fields = this.asStrings(names);
    return options.withValues ? toEntries(fields, this.asStrings(valuesOf(hash, names))) : fields;
  }

  /**
   * One step of a scan. Start at cursor 0, and go on until the cursor is 0 again. A field that is
   * there throughout is returned at least once.
   */
  hscan(
    key: Key,
    cursor: number,
    options?: HscanOptions & { noValues?: false },
  ): { cursor: number; entries: HashEntry<StringOf<M>>[] };
  /** One step of a scan of the fields alone. */
  hscan(
    key: Key,
    cursor: number,
    options: HscanOptions & { noValues: true },
  ): { cursor: number; fields: StringOf<M>[] };
  hscan(key: Key, cursor: number, options: HscanOptions = {}): object {
    const scan = new Scan(cursor, options, hscanRules);
    const hash = this.store.read(key, Hash);
    const [next, names] = scanMembers(hash, scan);
    const fields = this.asStrings(names);
    if (options.noValues) return { cursor: next, fields };
    return { cursor: next, entries: toEntries(fields, this.asStrings(valuesOf(hash, names))) };
  }
}

/** Writes one field, keeping its deadline. `hash` is what `key` holds now. */
function updateField(
  store: Store,
  key: Key,
  hash: Hash | undefined,
  field: string,
  value: string,
  event: string,
): void {
  (hash ?? store.put(key, new Hash(store.encodings))).update(store.keep(field), store.keep(value));
  store.changed(key, event);
}

function valuesOf(hash: Hash | undefined, fields: string[]): string[] {
  return fields.map((field) => hash!.get(field)!);
}

function toEntries<Text>(fields: Text[], values: Text[]): HashEntry<Text>[] {
  return fields.map((field, i) => ({ field, value: values[i] }));
}

function toRecord<Text>(fields: string[], values: Text[]): Record<string, Text> {
  const record: Record<string, Text> = {};
  for (let i = 0; i < fields.length; i++) setOwn(record, fields[i], values[i]);
  return record;
}

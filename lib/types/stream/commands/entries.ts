import { checkOptions, flag, type Rules } from '../../../core/options.js';
import {
  type EntriesLike,
  type Key,
  type Many,
  numericRule,
  toExactInteger,
  toInteger,
  toItems,
  toPairs,
} from '../../../engine/arguments.js';
import { fail, NO_SUCH_KEY } from '../../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { keepAll } from '../../shared/members.js';
import { formatId, MAX_ID, MIN_ID, nextId, precedes, sameId, type StreamId } from '../stream-id.js';
import type { StoredEntry } from '../stream-node.js';
import { Stream, type Trim } from '../stream.js';
import {
  asEntries,
  type EntryId,
  type EntryOf,
  type StreamEntryOptions,
  idRule,
  INVALID_ID,
  toEnd,
  toId,
  toStart,
} from './arguments.js';
import {
  checkReferences,
  referenceRules,
  trimStream,
  type ReferenceOptions,
} from './references.js';

/** Which entries to drop from the start of a stream. Give `maxLen` or `minId`. */
export interface XtrimOptions extends ReferenceOptions {
  /** Keeps this many entries. */
  maxLen?: number;
  /** Keeps the entries from this ID on. */
  minId?: EntryId;
  /** Drops whole blocks of entries only, which is cheaper and may keep more: Redis's `~`. */
  approximate?: boolean;
  /** The most entries that approximate trimming drops, or 0 for any number. Default: 100 blocks. */
  limit?: number;
}

/** The options of `xadd`. */
export interface XaddOptions extends XtrimOptions {
  /** Returns `null` instead of creating the stream. */
  noMkStream?: boolean;
}

/** The options of `xrange` and `xrevrange`. */
export interface XrangeOptions extends StreamEntryOptions {
  /** The most entries to return. */
  count?: number;
}

/** The options of `xsetid`. */
export interface XsetidOptions {
  /** How many entries have ever been added. */
  entriesAdded?: number | bigint;
  /** The highest ID that has been deleted. */
  maxDeletedId?: EntryId;
}

export const BOTH_THRESHOLDS =
  'ERR syntax error, MAXLEN and MINID options at the same time are not compatible';
export const NEGATIVE_ENTRIES_ADDED = 'ERR entries_added must be positive';

const EXACT_LIMIT = 'ERR syntax error, LIMIT cannot be used without the special ~ option';
const TOO_SMALL =
  'ERR The ID specified in XADD is equal or smaller than the target stream top item';

const trimRules: Rules<XtrimOptions> = /* @__PURE__ */ (() => ({
  ...referenceRules,
  maxLen: numericRule,
  minId: idRule,
  approximate: flag,
  limit: numericRule,
}))();
const addRules: Rules<XaddOptions> = /* @__PURE__ */ (() => ({ ...trimRules, noMkStream: flag }))();
const rangeRules: Rules<XrangeOptions> = { count: numericRule, flat: flag };
const setIdRules: Rules<XsetidOptions> = { entriesAdded: numericRule, maxDeletedId: idRule };

/** Streams: append-only logs of entries, each with an ID and some fields. */
export class StreamCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<StreamCommands<Mode>> = ['xadd', 'xsetid'];

  /**
   * Appends an entry and returns its ID, which must be above all earlier ones. An `id` of `*` is
   * made from the clock, and one like `'5-*'` gets the next sequence number.
   */
  xadd<Given>(
    key: Key,
    id: EntryId,
    fields: EntriesLike<Given>,
    options?: XaddOptions & { noMkStream?: false },
  ): string;
  xadd<Given>(
    key: Key,
    id: EntryId,
    fields: EntriesLike<Given>,
    options: XaddOptions,
  ): string | null;
  xadd<Given>(
    key: Key,
    id: EntryId,
    fields: EntriesLike<Given>,
    options?: XaddOptions,
  ): string | null {
    const { store } = this;
    if (options !== undefined) checkOptions(options, addRules);
    const wanted = id === '*' ? undefined : toNewId(id);
    const trim = options && toTrim(store, options);
    if (!trim && options?.limit !== undefined) fail(EXACT_LIMIT);
    const texts = toPairs(fields, 'xadd');
    if (wanted?.seq === 0 && wanted.ms === 0) {
      fail('ERR The ID specified in XADD must be greater than 0-0');
    }
    let stream = store.edit(key, Stream);
    if (!stream && options?.noMkStream) return null;
    const newId = chooseId(store, wanted, stream?.lastId ?? MIN_ID);

    stream ??= store.put(key, new Stream());
    stream.append(newId, keepAll(store, texts), store.engine.tuning);
    const trimmed = trim !== undefined && trimStream(stream, trim, options!) > 0;
    store.changed(key, 'xadd');
    if (trimmed) store.notify(key, 'xtrim', 't');
    return formatId(newId);
  }

  /** The number of entries. */
  xlen(key: Key): number {
    return this.store.read(key, Stream)?.size ?? 0;
  }

  /** The entries from `start` to `end`. `-` and `+` are the extremes, and `(` leaves an ID out. */
  xrange<const Options extends XrangeOptions = {}>(
    key: Key,
    start: EntryId = '-',
    end: EntryId = '+',
    options?: Options & XrangeOptions,
  ): EntryOf<M, Options>[] {
    return asEntries(
      readRange(this.store, key, start, end, options, false),
      this.returnsBytes,
      options,
    );
  }

  /** `xrange` from the newest entry to the oldest, with `end` before `start`. */
  xrevrange<const Options extends XrangeOptions = {}>(
    key: Key,
    end: EntryId = '+',
    start: EntryId = '-',
    options?: Options & XrangeOptions,
  ): EntryOf<M, Options>[] {
    return asEntries(
      readRange(this.store, key, start, end, options, true),
      this.returnsBytes,
      options,
    );
  }

  /** Deletes entries, and returns how many there were. An emptied stream stays. */
  xdel(key: Key, ...ids: Many<EntryId>): number {
    const items = toItems(ids, 'xdel');
    const stream = this.store.edit(key, Stream);
    if (!stream) return 0;
    const deleted = items.map((id) => toId(id)).filter((id) => stream.delete(id)).length;
    return this.store.changedElements(key, 'xdel', deleted);
  }

  /** Drops the oldest entries, and returns how many. */
  xtrim(key: Key, options: XtrimOptions): number {
    const { store } = this;
    checkOptions(options, trimRules);
    const trim =
      toTrim(store, options) ??
      fail('ERR syntax error, XTRIM must be called with a trimming strategy');
    const stream = store.edit(key, Stream);
    return store.changedElements(key, 'xtrim', stream ? trimStream(stream, trim, options) : 0);
  }

  /** Sets the last ID of a stream, and optionally its counters, as when restoring one. */
  xsetid(key: Key, lastId: EntryId, options: XsetidOptions = {}): void {
    const { store } = this;
    checkOptions(options, setIdRules);
    const id = toId(lastId);
    const added =
      options.entriesAdded === undefined ? undefined : toExactInteger(options.entriesAdded);
    if (added !== undefined && added < 0) fail(NEGATIVE_ENTRIES_ADDED);
    const maxDeletedId = toMaxDeletedId(options.maxDeletedId ?? 0, id);

    const stream = store.edit(key, Stream) ?? fail(NO_SUCH_KEY);
    if (precedes(id, stream.maxDeletedId)) {
      fail('ERR The ID specified in XSETID is smaller than current max_deleted_entry_id');
    }
    if (precedes(id, stream.lastEntry() ?? MIN_ID)) {
      fail('ERR The ID specified in XSETID is smaller than the target stream top item');
    }
    if (added !== undefined && added < stream.size) {
      fail('ERR The entries_added specified in XSETID is smaller than the target stream length');
    }
    stream.setLastId(id);
    stream.setCounters(
      added ?? stream.entriesAdded,
      sameId(maxDeletedId, MIN_ID) ? stream.maxDeletedId : maxDeletedId,
    );
    store.changedQuietly(key);
    store.notify(key, 'xsetid', 't');
  }
}

/** The ID asked of `xadd`, without `seq` if that is to be chosen. */
type NewId = Pick<StreamId, 'ms'> & Partial<StreamId>;

/** Reads any `id` of `xadd` but `*`. */
function toNewId(id: EntryId): NewId {
  if (typeof id !== 'string' || !id.endsWith('-*')) return toId(id);
  const ms = id.slice(0, -2);
  return ms.includes('-') ? fail(INVALID_ID) : { ms: toId(ms).ms, seq: undefined };
}

/** Checks the `maxLen` or `limit` of a trim, which Redis calls `name`. */
export function toTrimCount(count: number, name: 'MAXLEN' | 'LIMIT'): number {
  return toInteger(count) < 0 ? fail(`ERR The ${name} argument must be >= 0.`) : Number(count);
}

/** Checks the `maxDeletedId` of `xsetid` against the new last ID. */
export function toMaxDeletedId(id: EntryId, lastId: StreamId): StreamId {
  const maxDeletedId = toId(id);
  if (precedes(lastId, maxDeletedId)) {
    fail('ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id');
  }
  return maxDeletedId;
}

function chooseId(store: Store, wanted: NewId | undefined, last: StreamId): StreamId {
  if (sameId(last, MAX_ID)) {
    fail('ERR The stream has exhausted the last possible ID, unable to add more items');
  }
  if (!wanted) {
    const ms = store.now();
    return ms > last.ms ? { ms, seq: 0 } : nextId(last)!;
  }
  const { ms, seq = ms === last.ms ? nextId(last)!.seq : 0 } = wanted;
  const id = { ms, seq };
  return precedes(last, id) ? id : fail(TOO_SMALL);
}

function toTrim(store: Store, options: XtrimOptions): Trim | undefined {
  const { maxLen, minId, approximate = false, limit } = options;
  checkReferences(options);
  if (maxLen !== undefined && minId !== undefined) fail(BOTH_THRESHOLDS);
  const threshold =
    maxLen !== undefined
      ? toTrimCount(maxLen, 'MAXLEN')
      : minId !== undefined
        ? toId(minId)
        : undefined;
  if (limit !== undefined) toTrimCount(limit, 'LIMIT');
  if (threshold === undefined && limit) {
    fail('ERR syntax error, LIMIT cannot be used without specifying a trimming strategy');
  }
  if (threshold === undefined) return undefined;
  if (!approximate) {
    if (limit !== undefined) fail(EXACT_LIMIT);
    return { threshold, approximate, limit: Infinity };
  }
  const blocks = Math.min(100 * store.engine.tuning.streamNodeMaxEntries || 10_000, 1_000_000);
  return { threshold, approximate, limit: Number(limit ?? blocks) || Infinity };
}

function readRange(
  store: Store,
  key: Key,
  start: EntryId,
  end: EntryId,
  options: XrangeOptions | undefined,
  reverse: boolean,
): StoredEntry[] {
  if (options !== undefined) checkOptions(options, rangeRules);
  const first = toStart(start);
  const last = toEnd(end);
  const count = options?.count === undefined ? Infinity : toInteger(options.count);
  return store.read(key, Stream)?.range(first, last, count, reverse) ?? [];
}

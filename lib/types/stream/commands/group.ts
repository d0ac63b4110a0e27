import { checkOptions, flag, type Rules } from '../../../core/options.js';
import { upToNul } from '../../../encoding/bytes.js';
import type { Int64 } from '../../../encoding/int64.js';
import {
  type Key,
  type Many,
  numericRule,
  toExactInteger,
  toInteger,
  toItems,
  toText,
  type Value,
  valueRule,
} from '../../../engine/arguments.js';
import { waitersOf } from '../../../engine/audience/waiters.js';
import { fail } from '../../../engine/errors.js';
import {
  Commands,
  type IntegerOf,
  type Mode,
  type Names,
  type StringOf,
} from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import type { Consumer, ConsumerGroup } from '../stream-group.js';
import { formatId, MIN_ID } from '../stream-id.js';
import { Stream } from '../stream.js';
import { type EntryId, idRule, toBound, toEnd, toId, toStart } from './arguments.js';

/** The options of `xgroupSetid`. */
export interface XgroupSetidOptions {
  /** How many entries the stream has had up to the ID, so that the group's lag can be told. */
  entriesRead?: number | bigint;
}

/** The options of `xgroupCreate`. */
export interface XgroupCreateOptions extends XgroupSetidOptions {
  /** Creates an empty stream if the key is missing. */
  mkStream?: boolean;
}

/** Which pending entries `xpending` lists. */
export interface XpendingOptions {
  /** The first ID, as for `xrange`. The default is `-`. */
  start?: EntryId;
  /** The last ID. The default is `+`. */
  end?: EntryId;
  /** The most entries to list. */
  count?: number;
  /** Lists this consumer's entries alone. */
  consumer?: Value;
  /** Lists only the entries that were last delivered at least this many milliseconds ago. */
  idle?: number;
}

/** A group's pending entries in brief. */
export interface PendingSummary<Text = string> {
  count: number;
  firstId: string | null;
  lastId: string | null;
  /** The consumers that have any, in order of name. */
  consumers: { name: Text; count: number }[];
}

/** An entry that has been delivered, and not yet acknowledged. */
export interface PendingEntry<Text = string, Integer = number> {
  id: string;
  consumer: Text;
  /** Milliseconds since it was last delivered. */
  idle: number;
  /** How many times it has been delivered. */
  deliveries: Integer;
}

const NEEDS_KEY =
  'ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.';

const setIdRules: Rules<XgroupSetidOptions> = { entriesRead: numericRule };
const createRules: Rules<XgroupCreateOptions> = { entriesRead: numericRule, mkStream: flag };
const pendingRules: Rules<XpendingOptions> = {
  start: idRule,
  end: idRule,
  count: numericRule,
  consumer: valueRule,
  idle: numericRule,
};

/** Consumer groups, which share out a stream's entries and remember those not yet acknowledged. */
export class StreamGroupCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<StreamGroupCommands<Mode>> = [
    'xgroupCreate',
    'xgroupCreateconsumer',
  ];

  /**
   * Creates a group that will deliver the entries after `id`. `$` is the stream's last ID. Throws
   * `BUSYGROUP` if the group exists.
   */
  xgroupCreate(key: Key, group: Value, id: EntryId, options: XgroupCreateOptions = {}): void {
    const { store } = this;
    checkOptions(options, createRules);
    const name = toText(group);
    const entriesRead = toEntriesRead(options.entriesRead);
    const existing = options.mkStream ? store.edit(key, Stream) : editStream(store, key);
    const lastId = id === '$' ? (existing?.lastId ?? MIN_ID) : toId(id);
    if (existing?.groups?.get(name)) fail('BUSYGROUP Consumer Group name already exists');
    (existing ?? store.put(key, new Stream()))
      .openGroups()
      .create(store.keep(name), lastId, entriesRead);
    if (existing) reportQuietly(store, key, 'xgroup-create');
    else store.changed(key, 'xgroup-create');
  }

  /** Moves a group's cursor, so that it delivers the entries after `id`. */
  xgroupSetid(key: Key, group: Value, id: EntryId, options: XgroupSetidOptions = {}): void {
    checkOptions(options, setIdRules);
    const entriesRead = toEntriesRead(options.entriesRead);
    const found = editGroup(this.store, key, group);
    found.moveTo(id === '$' ? found.stream.lastId : toBound(id), entriesRead);
    reportQuietly(this.store, key, 'xgroup-setid');
  }

  /** Removes a group with its pending entries, and says whether it existed. */
  xgroupDestroy(key: Key, group: Value): boolean {
    const { store } = this;
    if (!editStream(store, key).groups?.delete(toText(group))) return false;
    reportQuietly(store, key, 'xgroup-destroy');
    // Its blocked readers must hear that it has gone.
    waitersOf(store).signal(toText(key));
    return true;
  }

  /** Adds a consumer, and says whether it is new. Reading or claiming also adds one. */
  xgroupCreateconsumer(key: Key, group: Value, consumer: Value): boolean {
    const found = editGroup(this.store, key, group);
    const name = toText(consumer);
    if (found.consumers.get(name)) return false;
    admit(this.store, key, found, name);
    return true;
  }

  /** Removes a consumer, and returns how many pending entries are forgotten with it. */
  xgroupDelconsumer(key: Key, group: Value, consumer: Value): number {
    const found = editGroup(this.store, key, group);
    const member = found.consumers.get(toText(consumer));
    if (!member) return 0;
    const { size } = member.pending;
    found.deleteConsumer(member);
    reportQuietly(this.store, key, 'xgroup-delconsumer');
    return size;
  }

  /** Acknowledges entries, and returns how many of them were pending. */
  xack(key: Key, group: Value, ...ids: Many<EntryId>): number {
    const items = toItems(ids, 'xack');
    const found = this.store.read(key, Stream)?.groups?.get(toText(group));
    if (!found) return 0;
    let count = 0;
    for (const id of items.map((item) => toId(item))) if (found.acknowledge(id)) count++;
    reportPending(this.store, key, count);
    return count;
  }

  /** A summary of a group's pending entries. */
  xpending(key: Key, group: Value): PendingSummary<StringOf<M>>;
  /** A group's pending entries, in order of ID. */
  xpending(
    key: Key,
    group: Value,
    options: XpendingOptions,
  ): PendingEntry<StringOf<M>, IntegerOf<M>>[];
  xpending(key: Key, group: Value, options?: XpendingOptions): object {
    if (options === undefined) {
      const found = readGroup(this.store, key, group);
      const { size, first, last } = found.pending;
      const consumers = found
        .listConsumers()
        .filter(({ pending }) => pending.size > 0)
        .map(({ name, pending }) => ({ name: this.asString(name), count: pending.size }));
      return {
        count: size,
        firstId: first ? formatId(first) : null,
        lastId: last ? formatId(last) : null,
        consumers,
      };
    }
    checkOptions(options, pendingRules);
    const minIdle = toInteger(options.idle ?? 0);
    const count = options.count === undefined ? Infinity : toInteger(options.count);
    const start = toStart(options.start ?? '-');
    const end = toEnd(options.end ?? '+');
    const found = readGroup(this.store, key, group);
    const owner =
      options.consumer === undefined ? found : found.consumers.get(toText(options.consumer));
    const now = this.store.now();
    const entries = owner?.pending.range(
      start,
      end,
      count,
      (entry) => idleTime(entry.deliveredAt, now) >= minIdle,
    );
    return (entries ?? []).map((entry) => ({
      id: formatId(entry),
      consumer: this.asString(entry.consumer.name),
      idle: idleTime(entry.deliveredAt, now),
      deliveries: this.asInteger(entry.deliveries),
    }));
  }

  /** @internal Throws what an XGROUP command does if `key`, or any `group` of it, is missing. */
  checkGroup(key: Key, group?: Value): void {
    const stream = editStream(this.store, key);
    if (group !== undefined) groupIn(stream, key, group);
  }
}

/** The time from `since` to `now`, which is never negative even if the clock has been put back. */
export function idleTime(since: number, now: number): number {
  return Math.max(now - since, 0);
}

/** Checks `entriesRead`, for which Redis also takes -1 to mean "unknown". */
export function toEntriesRead(entriesRead: number | bigint = -1): Int64 | null {
  const count = toExactInteger(entriesRead);
  if (count < -1) fail('ERR value for ENTRIESREAD must be positive or -1');
  return count < 0 ? null : count;
}

/** The stream for an XGROUP command, which must exist. */
function editStream(store: Store, key: Key): Stream {
  return store.edit(key, Stream) ?? fail(NEEDS_KEY);
}

/** The group for an XGROUP command, which must exist. */
function editGroup(store: Store, key: Key, group: Value): ConsumerGroup {
  return groupIn(editStream(store, key), key, group);
}

/** A group of `stream`, which must exist. */
export function groupIn(stream: Stream, key: Key, group: Value): ConsumerGroup {
  const name = toText(group);
  return (
    stream.groups?.get(name) ??
    fail(`NOGROUP No such consumer group '${quote(name)}' for key name '${quote(key)}'`)
  );
}

/** The group for a command that reads or claims, which must exist. `context` ends the error. */
export function readGroup(store: Store, key: Key, group: Value, context = ''): ConsumerGroup {
  const name = toText(group);
  return (
    store.read(key, Stream)?.groups?.get(name) ??
    fail(`NOGROUP No such key '${quote(key)}' or consumer group '${quote(name)}'${context}`)
  );
}

/** The consumer called `name`, which is added if it is new, and counts as seen now. */
export function admit(store: Store, key: Key, group: ConsumerGroup, name: string): Consumer {
  let consumer = group.consumers.get(name);
  if (consumer) {
    group.setTimes(consumer, store.now(), consumer.activeAt);
  } else {
    consumer = group.addConsumer(store.keep(name), store.now());
    reportQuietly(store, key, 'xgroup-createconsumer');
  }
  return consumer;
}

/** Reports `count` changes to a group's pending entries, unless that is none. */
export function reportPending(store: Store, key: Key, count: number): void {
  if (count === 0) return;
  store.changedQuietly(key);
  store.engine.countAs(count);
}

function reportQuietly(store: Store, key: Key, event: string): void {
  store.changedQuietly(key);
  store.notify(key, event, 't');
}

function quote(name: Key): string {
  return upToNul(toText(name));
}

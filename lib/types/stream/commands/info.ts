import { checkOptions, flag, type Rules } from '../../../core/options.js';
import type { Int64 } from '../../../encoding/int64.js';
import { type Key, numericRule, toInteger, type Value } from '../../../engine/arguments.js';
import { fail, NO_SUCH_KEY } from '../../../engine/errors.js';
import {
  Commands,
  type DefaultMode,
  type IntegerOf,
  type Mode,
  type StringOf,
} from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import type { ConsumerGroup, Pending } from '../stream-group.js';
import type { IdList } from '../stream-id-list.js';
import { formatId, MAX_ID, MIN_ID } from '../stream-id.js';
import { Stream } from '../stream.js';
import { asEntries, type EntryOf, type StreamEntryOptions } from './arguments.js';
import { groupIn, idleTime } from './group.js';

/** The options of `xinfoStream`. */
export interface XinfoStreamOptions extends StreamEntryOptions {
  /** Lists the entries, groups, consumers and pending entries. */
  full?: boolean;
  /** With `full`, the most entries in each list, or 0 for all. The default is 10. */
  count?: number;
}

/** What both forms of `xinfoStream` report. */
export interface StreamCounters<M extends Mode = DefaultMode> {
  length: number;
  /** The number of blocks of entries. */
  radixTreeKeys: number;
  lastGeneratedId: string;
  maxDeletedEntryId: string;
  /** How many entries have ever been added. */
  entriesAdded: IntegerOf<M>;
  recordedFirstEntryId: string;
}

/** A stream in brief. */
export interface StreamInfo<M extends Mode = DefaultMode, Options = {}> extends StreamCounters<M> {
  groups: number;
  firstEntry: EntryOf<M, Options> | null;
  lastEntry: EntryOf<M, Options> | null;
}

/** A stream in full. */
export interface FullStreamInfo<
  M extends Mode = DefaultMode,
  Options = {},
> extends StreamCounters<M> {
  entries: EntryOf<M, Options>[];
  groups: FullGroupInfo<M>[];
}

/** How far a group has read. */
export interface GroupProgress<M extends Mode = DefaultMode> {
  name: StringOf<M>;
  lastDeliveredId: string;
  /** How many entries the stream has had up to that ID, if that is known. */
  entriesRead: IntegerOf<M> | null;
  /** How many entries have yet to be delivered, if that is known. */
  lag: IntegerOf<M> | null;
}

/** A group in brief. */
export interface GroupInfo<M extends Mode = DefaultMode> extends GroupProgress<M> {
  consumers: number;
  pending: number;
}

/** The pending entries of a group or of a consumer. */
export interface PendingList<M extends Mode = DefaultMode> {
  pelCount: number;
  pending: { id: string; consumer: StringOf<M>; deliveredAt: number; deliveries: IntegerOf<M> }[];
}

/** A group in full. A consumer's `activeTime` is `null` until it has been given an entry. */
export interface FullGroupInfo<M extends Mode = DefaultMode>
  extends GroupProgress<M>, PendingList<M> {
  consumers: ({
    name: StringOf<M>;
    seenTime: number;
    activeTime: number | null;
  } & PendingList<M>)[];
}

/** A consumer in brief. */
export interface ConsumerInfo<M extends Mode = DefaultMode> {
  name: StringOf<M>;
  pending: number;
  /** Milliseconds since it last tried to read or claim. */
  idle: number;
  /** Milliseconds since it was last given an entry, or `null` if it never was. */
  inactive: number | null;
}

/** How a view returns strings and integers. */
interface View<M extends Mode> {
  text(text: string): StringOf<M>;
  integer(integer: Int64): IntegerOf<M>;
}

const DEFAULT_COUNT = 10;

const streamRules: Rules<XinfoStreamOptions> = { flat: flag, full: flag, count: numericRule };

/** Reports on a stream, which must exist, and on its groups and consumers. */
export class StreamInfoCommands<M extends Mode> extends Commands<M> {
  /** A stream's counters, with its first and last entries or, with `full`, its contents. */
  xinfoStream<const Options extends XinfoStreamOptions = {}>(
    key: Key,
    options?: Options & XinfoStreamOptions,
  ): Options extends { full: true } ? FullStreamInfo<M, Options> : StreamInfo<M, Options>;
  xinfoStream(key: Key, options: XinfoStreamOptions = {}): object {
    checkOptions(options, streamRules);
    const stream = readStream(this.store, key);
    const entries = (count: number, reverse = false): unknown[] =>
      asEntries(stream.range(MIN_ID, MAX_ID, count, reverse), this.returnsBytes, options);
    const counters: StreamCounters<M> = {
      length: stream.size,
      radixTreeKeys: stream.nodes.size,
      lastGeneratedId: formatId(stream.lastId),
      maxDeletedEntryId: formatId(stream.maxDeletedId),
      entriesAdded: this.asInteger(stream.entriesAdded),
      recordedFirstEntryId: formatId(stream.firstId),
    };
    if (!options.full) {
      const [firstEntry = null] = entries(1);
      const [lastEntry = null] = entries(1, true);
      return Object.assign(counters, { groups: stream.groups?.size ?? 0, firstEntry, lastEntry });
    }
    const asked = toInteger(options.count ?? DEFAULT_COUNT);
    const count = asked < 0 ? DEFAULT_COUNT : asked || Infinity;
    const view = { text: this.asString.bind(this), integer: this.asInteger.bind(this) };
    const groups = (stream.groups?.list() ?? []).map((group) =>
      describeFully<M>(group, count, view),
    );
    return { ...counters, entries: entries(count), groups };
  }

  /** A stream's groups, in order of name. */
  xinfoGroups(key: Key): GroupInfo<M>[] {
    const view = { text: this.asString.bind(this), integer: this.asInteger.bind(this) };
    return (readStream(this.store, key).groups?.list() ?? []).map((group) => ({
      ...progressOf<M>(group, view),
      consumers: group.consumers.values.length,
      pending: group.pending.size,
    }));
  }

  /** A group's consumers, in order of name. */
  xinfoConsumers(key: Key, group: Value): ConsumerInfo<M>[] {
    const now = this.store.now();
    return groupIn(readStream(this.store, key), key, group)
      .listConsumers()
      .map(({ name, pending, seenAt, activeAt }) => ({
        name: this.asString(name),
        pending: pending.size,
        idle: idleTime(seenAt, now),
        inactive: activeAt === null ? null : idleTime(activeAt, now),
      }));
  }
}

/** The stream for an XINFO command, which must exist. */
function readStream(store: Store, key: Key): Stream {
  return store.read(key, Stream) ?? fail(NO_SUCH_KEY);
}

function progressOf<M extends Mode>(
  { name, lastId, entriesRead, lag }: ConsumerGroup,
  view: View<M>,
): GroupProgress<M> {
  return {
    name: view.text(name),
    lastDeliveredId: formatId(lastId),
    entriesRead: entriesRead === null ? null : view.integer(entriesRead),
    lag: lag === null ? null : view.integer(lag),
  };
}

function describeFully<M extends Mode>(
  group: ConsumerGroup,
  count: number,
  view: View<M>,
): FullGroupInfo<M> {
  const list = (pending: IdList<Pending>): PendingList<M> => ({
    pelCount: pending.size,
    pending: pending.range(MIN_ID, MAX_ID, count).map((entry) => ({
      id: formatId(entry),
      consumer: view.text(entry.consumer.name),
      deliveredAt: entry.deliveredAt,
      deliveries: view.integer(entry.deliveries),
    })),
  });
  const consumers = group.listConsumers().map(({ name, seenAt, activeAt, pending }) => ({
    name: view.text(name),
    seenTime: seenAt,
    activeTime: activeAt,
    ...list(pending),
  }));
  return { ...progressOf(group, view), ...list(group.pending), consumers };
}

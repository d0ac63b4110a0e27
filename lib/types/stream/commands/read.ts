import { blockRules, signalRule } from '../../../core/blocking.js';
import { checkOptions, flag, type Rules } from '../../../core/options.js';
import { toBytes } from '../../../encoding/bytes.js';
import {
  type Key,
  numericRule,
  toInteger,
  toPairs,
  toText,
  type Value,
} from '../../../engine/arguments.js';
import { type Wait, waitersOf } from '../../../engine/audience/waiters.js';
import { fail } from '../../../engine/errors.js';
import { Commands, type Mode, type StringOf } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { addCount } from '../stream-counter.js';
import type { Consumer, ConsumerGroup } from '../stream-group.js';
import { MAX_ID, MIN_ID, nextId, sameId, type StreamId } from '../stream-id.js';
import type { StoredEntry } from '../stream-node.js';
import { Stream } from '../stream.js';
import {
  asEntries,
  type EntryId,
  type StreamEntryOptions,
  type FieldsOf,
  type StreamEntry,
  toId,
} from './arguments.js';
import { admit, idleTime, readGroup } from './group.js';

/** Streams, each with the ID to read after: a plain object, or a `Map` or other iterable of pairs. */
export type StreamPositions = Readonly<Record<string, EntryId>> | Iterable<readonly [Key, EntryId]>;

/** The options of `xread`. */
export interface XreadOptions extends StreamEntryOptions {
  /** The most entries to return from each stream. */
  count?: number;
  /** Returns a promise, which waits this many milliseconds for an entry; 0 is no limit. */
  block?: number;
  /** Stops the wait, which then rejects with the signal's reason and takes nothing. */
  signal?: AbortSignal;
}

/** The options of `xreadgroup`. */
export interface XreadgroupOptions extends XreadOptions {
  /** Counts the entries as acknowledged at once. */
  noAck?: boolean;
  /** With the ID `>`, first takes over the entries that have been pending this many milliseconds. */
  claim?: number;
}

/** What the `claim` option adds to each entry that `>` delivers. Both are 0 for a new one. */
export interface Redelivery {
  /** The milliseconds since it was last delivered. */
  idle: number;
  /** How many times it had been delivered. */
  deliveries: number;
}

/** What was read from one stream. */
export interface StreamBatch<Text = string, Fields = Record<string, string>> {
  key: Text;
  entries: (StreamEntry<Fields> & Partial<Redelivery>)[];
}

/** `Result`, or with the `block` option a promise of it. */
export type Blocking<Options, Result> = Options extends { block: number }
  ? Promise<Result>
  : Options extends { block?: undefined } & object
    ? Result
    : 'block' extends keyof Options
      ? Result | Promise<Result>
      : Result;

/** Who is reading for a group. */
export interface GroupReader {
  readonly group: string;
  readonly consumer: string;
}

/** A stream's key with what was found in it. A pending entry that has been deleted is an ID alone. */
export type Found = readonly [
  key: string,
  entries: (StoredEntry | StreamId)[],
  redeliveries?: Redelivery[],
];

const readRules: Rules<XreadOptions> = /* @__PURE__ */ (() => ({
  flat: flag,
  count: numericRule,
  block: blockRules.timeout,
  signal: signalRule,
}))();
const groupRules: Rules<XreadgroupOptions> = /* @__PURE__ */ (() => ({
  ...readRules,
  noAck: flag,
  claim: numericRule,
}))();

/** Reading from several streams at once, and waiting for their entries. */
export class StreamReadCommands<M extends Mode> extends Commands<M> {
  /**
   * The entries after the given ID of each stream that has any, or `null` if none has. The ID `$`
   * is the stream's last, and `+` asks for the last entry itself.
   */
  xread<const Options extends XreadOptions = {}>(
    streams: StreamPositions,
    options?: Options & XreadOptions,
  ): Blocking<Options, StreamBatch<StringOf<M>, FieldsOf<M, Options>>[] | null> {
    return read(this.store, this.returnsBytes, streams, options ?? {}) as never;
  }

  /**
   * Reads for a member of a group. The ID `>` delivers entries that no member has had, and they
   * stay pending until `xack`. Any other ID delivers the consumer's pending entries after it again,
   * with `null` for the fields of those that have been deleted, and never waits.
   */
  xreadgroup<const Options extends XreadgroupOptions = {}>(
    group: Value,
    consumer: Value,
    streams: StreamPositions,
    options?: Options & XreadgroupOptions,
  ): Blocking<Options, StreamBatch<StringOf<M>, FieldsOf<M, Options> | null>[] | null> {
    return read(this.store, this.returnsBytes, streams, options ?? {}, [group, consumer]) as never;
  }

  /** @internal `xread`, or with a `reader` `xreadgroup`, for a caller that does its own waiting. */
  waitForEntries<Result>(
    keys: readonly string[],
    ids: readonly string[],
    options: XreadgroupOptions,
    reader: GroupReader | undefined,
    shape: (found: Found[]) => Result,
  ): Wait<Result> {
    return waitForEntries(this.store, keys, ids, options, reader, shape);
  }
}

/**
 * A read of `keys` after `ids`, which can be attempted until it finds something. `shape` makes the
 * result. Each attempt checks every key and ID before it delivers anything.
 */
function waitForEntries<Result>(
  store: Store,
  keys: readonly string[],
  ids: readonly string[],
  { count = 0, noAck = false, claim }: XreadgroupOptions,
  reader: GroupReader | undefined,
  shape: (found: Found[]) => Result,
): Wait<Result> {
  const most = toInteger(count) > 0 ? Number(count) : Infinity;
  const minIdle = claim === undefined ? undefined : toInteger(claim);
  if (minIdle !== undefined && minIdle < 0) fail('ERR min-idle-time must be a positive integer');
  // `$` stays the ID that it stood for at the first attempt.
  const positions: (StreamId | '+')[] = [];

  const attempt = (): Result | null => {
    keys.forEach((key, i) => {
      if (reader) {
        readGroup(store, key, reader.group, ' in XREADGROUP with GROUP option');
        positions[i] ??= toGroupPosition(ids[i]);
      } else {
        const stream = store.read(key, Stream);
        positions[i] ??= toPosition(ids[i], stream);
      }
    });
    const found: Found[] = [];
    keys.forEach((key, i) => {
      const stream = store.read(key, Stream);
      const after = positions[i];
      if (reader && minIdle !== undefined && sameId(after as StreamId, MAX_ID)) {
        const group = stream!.groups!.get(reader.group)!;
        const wasClaimedFrom = group.isClaimedFrom;
        const batch = claimAndDeliver(
          group,
          admit(store, key, group, reader.consumer),
          minIdle,
          most,
          noAck,
        );
        // A group's first claim puts its entries in order, which takes memory.
        if (!wasClaimedFrom) reweigh(store, key);
        if (batch[0].length === 0) return;
        store.changedQuietly(key);
        found.push([key, ...batch]);
        return;
      }
      const entries = reader
        ? deliver(
            store,
            key,
            stream!.groups!.get(reader.group)!,
            reader.consumer,
            after as StreamId,
            most,
            noAck,
          )
        : entriesAfter(stream, after, most);
      if (entries) found.push([key, entries]);
    });
    return found.length > 0 ? shape(found) : null;
  };
  if (!reader) return { keys, type: 'stream', wakesOnRemoval: false, attempt };
  const wait = {
    keys,
    type: 'stream',
    wakesOnRemoval: true,
    line: `group ${reader.group}`,
    attempt,
  } as const;
  if (minIdle === undefined) return wait;
  const ripensIn = (key: string): number => {
    const group = (store.peek(key) as Stream).groups!.get(reader.group)!;
    const oldest = group.idlest(Infinity, 1)[0];
    return oldest ? oldest.deliveredAt + minIdle - store.now() : Infinity;
  };
  return { ...wait, line: `claim ${reader.group}`, ripensIn };
}

function read(
  store: Store,
  asBytes: boolean,
  streams: StreamPositions,
  options: XreadgroupOptions,
  member?: [group: Value, consumer: Value],
): unknown {
  const prepare = (): Wait<unknown> => {
    const reader = member && { group: toText(member[0]), consumer: toText(member[1]) };
    checkOptions(options, reader ? groupRules : (readRules as typeof groupRules));
    const pairs = toPairs(streams, reader ? 'xreadgroup' : 'xread');
    const keys = pairs.filter((_, i) => i % 2 === 0);
    const ids = pairs.filter((_, i) => i % 2 === 1);
    return waitForEntries(store, keys, ids, options, reader, (found) =>
      found.map(([key, stored, redeliveries]) => {
        const entries = asEntries<object>(stored, asBytes, options);
        redeliveries?.forEach((redelivery, i) => Object.assign(entries[i], redelivery));
        return { key: asBytes ? toBytes(key) : key, entries };
      }),
    );
  };
  const { block: timeout, signal } = options;
  if (timeout === undefined) return prepare().attempt();
  // Redis retries every blocked member of a group at each entry, and counts them all as seen. So does
  // the stand-in; here an entry costs the same however many wait.
  const exclusive = member !== undefined && options.claim === undefined;
  // Inside an async function, a bad argument rejects the promise instead of throwing.
  return (async () => waitersOf(store).block({ ...prepare(), exclusive }, { timeout, signal }))();
}

function toPosition(id: string, stream: Stream | undefined): StreamId | '+' {
  if (id === '>') {
    fail(
      'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
    );
  }
  return id === '+' ? id : id === '$' ? (stream?.lastId ?? MIN_ID) : toId(id);
}

/** As in Redis, the highest ID is another way to write `>`. */
function toGroupPosition(id: string): StreamId {
  if (id === '$' || id === '+') {
    fail(
      `ERR The ${id} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${id} ID would just return an empty result set.`,
    );
  }
  return id === '>' ? MAX_ID : toId(id);
}

function entriesAfter(
  stream: Stream | undefined,
  after: StreamId | '+',
  count: number,
): StoredEntry[] | undefined {
  if (!stream || stream.size === 0) return undefined;
  if (after === '+') return [stream.lastEntry()!];
  const entries = stream.after(after, count);
  return entries.length > 0 ? entries : undefined;
}

function deliver(
  store: Store,
  key: string,
  group: ConsumerGroup,
  name: string,
  after: StreamId,
  count: number,
  noAck: boolean,
): Found[1] | undefined {
  const consumer = admit(store, key, group, name);
  const isHistory = !sameId(after, MAX_ID);
  const entries = isHistory
    ? redeliver(group, consumer, after, count)
    : deliverNew(group, consumer, count, noAck);
  if (entries.length > 0) store.changedQuietly(key);
  return isHistory || entries.length > 0 ? entries : undefined;
}

/** Takes note of growth that is no write. */
function reweigh(store: Store, key: string): void {
  store.keyspace.reweigh(store.find(key));
  store.engine.grew();
}

/** Takes over the entries that have been idle longest, and fills the rest of `count` with new ones. */
function claimAndDeliver(
  group: ConsumerGroup,
  consumer: Consumer,
  minIdle: number,
  count: number,
  noAck: boolean,
): [StoredEntry[], Redelivery[]] {
  const now = consumer.seenAt;
  const claimed = group.idlest(minIdle > 0 ? now - minIdle : Infinity, count);
  const redeliveries = claimed.map(({ deliveredAt, deliveries }) => ({
    idle: idleTime(deliveredAt, now),
    deliveries: Number(deliveries),
  }));
  for (const entry of claimed) group.assign(entry, consumer, now, addCount(entry.deliveries, 1));
  if (claimed.length > 0) group.setTimes(consumer, now, now);
  const fresh = deliverNew(group, consumer, count - claimed.length, noAck);
  return [
    [...claimed.map((id) => group.stream.get(id)!), ...fresh],
    [...redeliveries, ...fresh.map(() => ({ idle: 0, deliveries: 0 }))],
  ];
}

function deliverNew(
  group: ConsumerGroup,
  consumer: Consumer,
  count: number,
  noAck: boolean,
): StoredEntry[] {
  const entries = group.advance(count);
  if (noAck || entries.length === 0) return entries;
  for (const entry of entries) group.assign(entry, consumer, consumer.seenAt, 1);
  group.setTimes(consumer, consumer.seenAt, consumer.seenAt);
  return entries;
}

function redeliver(
  group: ConsumerGroup,
  consumer: Consumer,
  after: StreamId,
  count: number,
): Found[1] {
  return consumer.pending.range(nextId(after)!, MAX_ID, count).map((pending) => {
    const entry = group.stream.get(pending);
    if (entry) group.assign(pending, consumer, consumer.seenAt, addCount(pending.deliveries, 1));
    return entry ?? pending;
  });
}

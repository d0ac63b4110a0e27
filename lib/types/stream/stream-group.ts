import { KeyMap } from '../../core/key-map.js';
import {
  ARRAY_BYTES,
  BOXED_NUMBER_BYTES,
  MAP_ENTRY_BYTES,
  OBJECT_BYTES,
  POINTER_BYTES,
  stringBytes,
} from '../../encoding/heap.js';
import type { Int64 } from '../../encoding/int64.js';
import { compareBytes } from '../../encoding/order.js';
import type { Trail } from '../../engine/trail.js';
import { DeliveryOrder } from './delivery-order.js';
import { addCount } from './stream-counter.js';
import { IdList } from './stream-id-list.js';
import { type IdPart, MAX_ID, MIN_ID, precedes, type StreamId } from './stream-id.js';
import type { StoredEntry } from './stream-node.js';

/** An entry that was delivered to a consumer, and has not been acknowledged. */
export interface Pending extends StreamId {
  consumer: Consumer;
  deliveredAt: number;
  deliveries: Int64;
}

/** A member of a consumer group, which alone sets its times. */
export interface Consumer {
  readonly name: string;
  readonly pending: IdList<Pending>;
  /** When it last tried to read or claim. */
  readonly seenAt: number;
  /** When it last got an entry, if it ever has. */
  readonly activeAt: number | null;
}

/** What has become of a group, a consumer or a pending entry. */
export type GroupChange =
  | [name: 'group', group: string, ms: IdPart, seq: IdPart, entriesRead: Int64 | null]
  | [name: 'delGroup', group: string]
  | [name: 'consumer', group: string, consumer: string, seenAt: number, activeAt: number | null]
  | [name: 'delConsumer', group: string, consumer: string]
  | [
      name: 'assign',
      group: string,
      ms: IdPart,
      seq: IdPart,
      consumer: string,
      at: number,
      deliveries: Int64,
    ]
  | [name: 'ack', group: string, ms: IdPart, seq: IdPart];

/** A `Stream`, as its groups and their readers see it. */
export interface GroupedStream {
  readonly size: number;
  readonly firstId: StreamId;
  readonly lastId: StreamId;
  readonly maxDeletedId: StreamId;
  readonly entriesAdded: Int64;
  readonly trail?: Trail<GroupChange>;
  has(id: StreamId): boolean;
  get(id: StreamId): StoredEntry | undefined;
  after(id: StreamId, count: number): StoredEntry[];
  hasGapFrom(id: StreamId): boolean;
  countUpTo(id: StreamId): Int64 | null;
}

/** A `KeyMap` with its first few slots. */
const KEY_MAP_BYTES = 1200;
const ID_LIST_BYTES = 2 * (OBJECT_BYTES + ARRAY_BYTES) + 8 * POINTER_BYTES;
const PENDING_BYTES = OBJECT_BYTES + 7 * POINTER_BYTES + 2 * BOXED_NUMBER_BYTES;
/** A pending entry's place in a `DeliveryOrder`, which has a time and a bigint of two words. */
const PLACE_BYTES = 2 * OBJECT_BYTES + 6 * POINTER_BYTES + BOXED_NUMBER_BYTES;
const CONSUMER_BYTES = MAP_ENTRY_BYTES + OBJECT_BYTES + 6 * POINTER_BYTES + ID_LIST_BYTES;
const GROUP_BYTES =
  MAP_ENTRY_BYTES + OBJECT_BYTES + 20 * POINTER_BYTES + KEY_MAP_BYTES + ID_LIST_BYTES;

/** The consumer groups of one stream. */
export class ConsumerGroups {
  /** An estimate of the heap that the groups hold, which each of them keeps up to date. */
  bytes = OBJECT_BYTES + KEY_MAP_BYTES;
  readonly stream: GroupedStream;
  readonly #groups = new KeyMap<string, ConsumerGroup>();

  constructor(stream: GroupedStream) {
    this.stream = stream;
  }

  /** The number of groups. */
  get size(): number {
    return this.#groups.values.length;
  }

  /** The group called `name`. */
  get(name: string): ConsumerGroup | undefined {
    return this.#groups.get(name);
  }

  /** Every group, in order of name. */
  list(): ConsumerGroup[] {
    return sortedByName(this.#groups);
  }

  /** Adds a group, whose name must be new. */
  create(name: string, lastId: StreamId, entriesRead: Int64 | null): ConsumerGroup {
    const group = new ConsumerGroup(this, name, lastId, entriesRead);
    this.#groups.set(name, group);
    this.bytes += GROUP_BYTES + stringBytes(name);
    this.stream.trail?.add(cursorOf(group));
    return group;
  }

  /** Removes a group with its consumers, and says whether it was there. */
  delete(name: string): boolean {
    const group = this.#groups.get(name);
    if (!group) return false;
    this.stream.trail?.add(['delGroup', name]);
    this.bytes -= GROUP_BYTES + stringBytes(name) + group.pending.size * group.bytesPerPending;
    for (const other of group.consumers.values)
      this.bytes -= CONSUMER_BYTES + stringBytes(other.name);
    return this.#groups.delete(name);
  }

  /** Adds a copy of each group to `target`. */
  copyTo(target: ConsumerGroups): void {
    for (const { name, lastId, entriesRead, consumers, pending } of this.#groups.values) {
      const group = target.create(name, lastId, entriesRead);
      for (const consumer of consumers.values) {
        const { name, seenAt, activeAt } = consumer;
        group.setTimes(group.addConsumer(name, seenAt), seenAt, activeAt);
      }
      for (const entry of pending.range(MIN_ID, MAX_ID, Infinity)) {
        const consumer = group.consumers.get(entry.consumer.name)!;
        group.assign(entry, consumer, entry.deliveredAt, entry.deliveries);
      }
    }
  }
}

/** A cursor in a stream that consumers share, with the entries that they have yet to acknowledge. */
export class ConsumerGroup {
  readonly name: string;
  /** Every consumer's pending entries. Change it through `assign` and `acknowledge`. */
  readonly pending = new IdList<Pending>();
  /** Change it through `addConsumer` and `deleteConsumer`. */
  readonly consumers = new KeyMap<string, Consumer>();
  readonly #owner: ConsumerGroups;
  #lastId: StreamId;
  #entriesRead: Int64 | null;
  /** It is kept only once the group has been asked for its idlest entries. */
  #byDelivery: DeliveryOrder<Pending> | undefined;

  constructor(owner: ConsumerGroups, name: string, lastId: StreamId, entriesRead: Int64 | null) {
    this.#owner = owner;
    this.name = name;
    this.#lastId = lastId;
    this.#entriesRead = entriesRead;
  }

  /** The highest ID delivered. */
  get lastId(): StreamId {
    return this.#lastId;
  }

  /** How many entries the stream has had up to `lastId`, or `null` while that is unknown. */
  get entriesRead(): Int64 | null {
    return this.#entriesRead;
  }

  /** The stream that the group reads. */
  get stream(): GroupedStream {
    return this.#owner.stream;
  }

  /** How many entries have yet to be delivered, or `null` if the counters cannot tell. */
  get lag(): Int64 | null {
    const { stream, lastId } = this;
    if (stream.entriesAdded === 0 || stream.size === 0) return 0;
    const { firstId } = stream;
    if (precedes(lastId, firstId) && precedes(stream.maxDeletedId, firstId)) return stream.size;
    const read = (stream.hasGapFrom(lastId) ? null : this.entriesRead) ?? stream.countUpTo(lastId);
    return read === null ? null : addCount(stream.entriesAdded, -read);
  }

  /** Every consumer, in order of name. */
  listConsumers(): Consumer[] {
    return sortedByName(this.consumers);
  }

  /** Adds a consumer, whose name must be new. */
  addConsumer(name: string, now: number): Consumer {
    const consumer: Consumer = { name, pending: new IdList(), seenAt: now, activeAt: null };
    this.consumers.set(name, consumer);
    this.#owner.bytes += CONSUMER_BYTES + stringBytes(name);
    this.stream.trail?.add(timesOf(this, consumer));
    return consumer;
  }

  /** Sets a consumer's times. */
  setTimes(consumer: Consumer, seenAt: number, activeAt: number | null): void {
    if (seenAt === consumer.seenAt && activeAt === consumer.activeAt) return;
    const times: { seenAt: number; activeAt: number | null } = consumer;
    times.seenAt = seenAt;
    times.activeAt = activeAt;
    this.stream.trail?.add(timesOf(this, consumer));
  }

  /** Puts the cursor at `lastId`. */
  moveTo(lastId: StreamId, entriesRead: Int64 | null): void {
    this.#lastId = lastId;
    this.#entriesRead = entriesRead;
    this.stream.trail?.add(cursorOf(this));
  }

  /** Removes a consumer, and forgets its pending entries. */
  deleteConsumer({ name, pending }: Consumer): void {
    for (const entry of pending.range(MIN_ID, MAX_ID, Infinity)) this.acknowledge(entry);
    this.consumers.delete(name);
    this.stream.trail?.add(['delConsumer', this.name, name]);
    this.#owner.bytes -= CONSUMER_BYTES + stringBytes(name);
  }

  /** Moves the cursor past up to `count` new entries, and returns them. */
  advance(count: number): StoredEntry[] {
    const { stream } = this;
    const entries = stream.after(this.lastId, count);
    const { firstId } = stream;
    for (const { ms, seq } of entries) {
      const id = { ms, seq };
      const { entriesRead, lastId } = this;
      // Counting on from the last entry holds only if none can have vanished in between.
      if (entriesRead !== null && !precedes(lastId, firstId) && !stream.hasGapFrom(lastId)) {
        this.#entriesRead = addCount(entriesRead, 1);
      } else if (stream.entriesAdded !== 0) {
        this.#entriesRead = stream.countUpTo(id);
      }
      this.#lastId = id;
    }
    if (entries.length > 0) stream.trail?.add(cursorOf(this));
    return entries;
  }

  /** Whether any read has asked for its idlest entries, as one that waits with CLAIM has. */
  get isClaimedFrom(): boolean {
    return this.#byDelivery !== undefined;
  }

  /** What each pending entry takes. */
  get bytesPerPending(): number {
    return PENDING_BYTES + (this.#byDelivery ? PLACE_BYTES : 0);
  }

  /** The `count` idlest pending entries that were delivered by `time` and are still in the stream. */
  idlest(time: number, count: number): Pending[] {
    if (!this.#byDelivery) this.#owner.bytes += this.pending.size * PLACE_BYTES;
    this.#byDelivery ??= new DeliveryOrder(this.pending.range(MIN_ID, MAX_ID, Infinity));
    return this.#byDelivery.upTo(time, count, (entry) => this.stream.has(entry));
  }

  /** Makes `id` pending for `consumer`, taking it from any other. */
  assign(id: StreamId, consumer: Consumer, deliveredAt: number, deliveries: Int64): void {
    this.stream.trail?.add([
      'assign',
      this.name,
      id.ms,
      id.seq,
      consumer.name,
      deliveredAt,
      deliveries,
    ]);
    let entry = this.pending.get(id);
    if (!entry) {
      entry = { ms: id.ms, seq: id.seq, consumer, deliveredAt, deliveries };
      this.pending.add(entry);
      consumer.pending.add(entry);
      this.#byDelivery?.add(entry);
      this.#owner.bytes += this.bytesPerPending;
      return;
    }
    if (entry.consumer !== consumer) {
      entry.consumer.pending.delete(id);
      entry.consumer = consumer;
      consumer.pending.add(entry);
    }
    this.#byDelivery?.delete(entry);
    entry.deliveredAt = deliveredAt;
    entry.deliveries = deliveries;
    this.#byDelivery?.add(entry);
  }

  /** Removes `id` from the pending entries, and says whether it was one. */
  acknowledge(id: StreamId): boolean {
    const entry = this.pending.delete(id);
    if (!entry) return false;
    this.stream.trail?.add(['ack', this.name, id.ms, id.seq]);
    entry.consumer.pending.delete(id);
    this.#byDelivery?.delete(entry);
    this.#owner.bytes -= this.bytesPerPending;
    return true;
  }
}

/** The change that adds a group, or puts its cursor where it is. */
export function cursorOf({ name, lastId, entriesRead }: ConsumerGroup): GroupChange {
  return ['group', name, lastId.ms, lastId.seq, entriesRead];
}

/** The change that adds a consumer, or gives it the times that it has. */
export function timesOf(group: ConsumerGroup, { name, seenAt, activeAt }: Consumer): GroupChange {
  return ['consumer', group.name, name, seenAt, activeAt];
}

function sortedByName<Item extends { name: string }>(items: KeyMap<string, Item>): Item[] {
  return [...items.values].sort((a, b) => compareBytes(a.name, b.name));
}

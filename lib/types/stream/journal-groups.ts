import type { Int64 } from '../../encoding/int64.js';
import { type ShapesOf, type StepsFor } from '../../persistence/journal/codec.js';
import { count, int64, text, time } from '../../persistence/journal/shapes.js';
import {
  type Consumer,
  type ConsumerGroup,
  cursorOf,
  type GroupChange,
  timesOf,
} from './stream-group.js';
import { type IdPart, MAX_ID, MIN_ID, nextId, partFromBigInt, type StreamId } from './stream-id.js';
import type { Stream } from './stream.js';

/** How many pending entries a copy looks up at a time. */
const BATCH = 256;

export const idPart = (item: unknown): item is IdPart =>
  typeof item === 'bigint'
    ? partFromBigInt(BigInt.asUintN(64, item)) === item
    : item === Infinity || count(item);

/** A step may name a consumer that the copy came too early or too late to see. */
export const groupSteps = {
  group(stream: Stream, name: string, ms: IdPart, seq: IdPart, entriesRead: Int64 | null): void {
    const groups = stream.openGroups();
    const group = groups.get(name) ?? groups.create(name, MIN_ID, null);
    group.moveTo({ ms, seq }, entriesRead);
  },
  delGroup: (stream: Stream, name: string) => stream.groups!.delete(name),
  consumer(stream: Stream, group: string, name: string, seenAt: number, activeAt: number | null) {
    groupIn(stream, group).setTimes(consumerIn(stream, group, name), seenAt, activeAt);
  },
  delConsumer: (stream: Stream, group: string, name: string) =>
    groupIn(stream, group).deleteConsumer(consumerIn(stream, group, name)),
  assign: (
    stream: Stream,
    group: string,
    ms: IdPart,
    seq: IdPart,
    consumer: string,
    at: number,
    deliveries: Int64,
  ) =>
    groupIn(stream, group).assign({ ms, seq }, consumerIn(stream, group, consumer), at, deliveries),
  ack: (stream: Stream, group: string, ms: IdPart, seq: IdPart) =>
    groupIn(stream, group).acknowledge({ ms, seq }),
} satisfies StepsFor<Stream, GroupChange>;

export const groupShapes: ShapesOf<typeof groupSteps> = {
  group: [text, idPart, idPart, (item) => item === null || int64(item)],
  delGroup: [text],
  consumer: [text, text, time, (item) => item === null || time(item)],
  delConsumer: [text, text],
  assign: [text, idPart, idPart, text, time, int64],
  ack: [text, idPart, idPart],
};

/** The steps that rebuild `groups`. */
export function* copyGroups(groups: ConsumerGroup[]): Generator<GroupChange> {
  for (const group of groups) {
    yield cursorOf(group);
    for (const consumer of group.listConsumers()) yield timesOf(group, consumer);
    // Entries that become pending from now on have steps of their own.
    const end = group.pending.last ?? MAX_ID;
    for (let start: StreamId | undefined = MIN_ID; start;) {
      const batch = group.pending.range(start, end, BATCH);
      for (const { ms, seq, consumer, deliveredAt, deliveries } of batch) {
        yield ['assign', group.name, ms, seq, consumer.name, deliveredAt, deliveries];
      }
      start = batch.length === BATCH ? nextId(batch[BATCH - 1]) : undefined;
    }
  }
}

function groupIn(stream: Stream, name: string): ConsumerGroup {
  return stream.groups!.get(name)!;
}

function consumerIn(stream: Stream, groupName: string, name: string): Consumer {
  const group = groupIn(stream, groupName);
  return group.consumers.get(name) ?? group.addConsumer(name, 0);
}

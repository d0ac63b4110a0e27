import type { Int64 } from '../../../encoding/int64.js';
import { type Consumer, ConsumerGroup, ConsumerGroups } from '../../../structures/stream-group.js';
import {
  type IdPart,
  MAX_ID,
  MIN_ID,
  nextId,
  type StreamId,
} from '../../../structures/stream-id.js';
import type { Stream } from '../../../structures/stream.js';
import { idPart, int64, text, time } from '../shapes.js';
import { adopt, type ShapesOf, type StepOf, type Trail, watchFields } from './kind.js';

/** How many pending entries a copy looks up at a time. */
const BATCH = 256;

/** A step may name a consumer that the copy came too early or too late to see. */
export const groupSteps = {
  group(stream: Stream, name: string, ms: IdPart, seq: IdPart, entriesRead: Int64 | null): void {
    const groups = stream.openGroups();
    const group = groups.get(name) ?? groups.create(name, MIN_ID, null);
    group.lastId = { ms, seq };
    group.entriesRead = entriesRead;
  },
  delGroup: (stream: Stream, name: string) => stream.groups!.delete(name),
  consumer(stream: Stream, group: string, name: string, seenAt: number, activeAt: number | null) {
    Object.assign(consumerIn(stream, group, name), { seenAt, activeAt });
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
    count: Int64,
  ) => groupIn(stream, group).assign({ ms, seq }, consumerIn(stream, group, consumer), at, count),
  ack: (stream: Stream, group: string, ms: IdPart, seq: IdPart) =>
    groupIn(stream, group).acknowledge({ ms, seq }),
};

export const groupShapes: ShapesOf<typeof groupSteps> = {
  group: [text, idPart, idPart, (item) => item === null || int64(item)],
  delGroup: [text],
  consumer: [text, text, time, (item) => item === null || time(item)],
  delConsumer: [text, text],
  assign: [text, idPart, idPart, text, time, int64],
  ack: [text, idPart, idPart],
};

type Change = StepOf<typeof groupSteps>;

class RecordedGroups extends ConsumerGroups {
  declare trail: Trail<Change>;

  override create(name: string, lastId: StreamId, entriesRead: Int64 | null): ConsumerGroup {
    const group = super.create(name, lastId, entriesRead);
    trackGroup(group, this.trail);
    this.trail.add(cursorOf(group));
    return group;
  }

  override delete(name: string): boolean {
    if (this.get(name)) this.trail.add(['delGroup', name]);
    return super.delete(name);
  }
}

class RecordedGroup extends ConsumerGroup {
  declare trail: Trail<Change>;

  override addConsumer(name: string, now: number): Consumer {
    const consumer = super.addConsumer(name, now);
    trackConsumer(this, consumer, this.trail);
    this.trail.add(timesOf(this, consumer));
    return consumer;
  }

  override deleteConsumer(consumer: Consumer): void {
    super.deleteConsumer(consumer);
    this.trail.add(['delConsumer', this.name, consumer.name]);
  }

  override assign(id: StreamId, consumer: Consumer, deliveredAt: number, deliveries: Int64): void {
    this.trail.add(['assign', this.name, id.ms, id.seq, consumer.name, deliveredAt, deliveries]);
    super.assign(id, consumer, deliveredAt, deliveries);
  }

  override acknowledge(id: StreamId): boolean {
    const wasPending = super.acknowledge(id);
    if (wasPending) this.trail.add(['ack', this.name, id.ms, id.seq]);
    return wasPending;
  }
}

/** Makes `groups`, and all that is in them, report each change. */
export function trackGroups(groups: ConsumerGroups, trail: Trail<Change>): void {
  adopt(groups, RecordedGroups, { trail });
  for (const group of groups.list()) trackGroup(group, trail);
}

/** The steps that rebuild `groups`. */
export function* copyGroups(groups: ConsumerGroup[]): Generator<Change> {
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

function trackGroup(group: ConsumerGroup, trail: Trail<Change>): void {
  adopt(group, RecordedGroup, { trail });
  watchFields(group, ['lastId', 'entriesRead'], () => trail.add(cursorOf(group)));
  for (const consumer of group.listConsumers()) trackConsumer(group, consumer, trail);
}

function trackConsumer(group: ConsumerGroup, consumer: Consumer, trail: Trail<Change>): void {
  watchFields(consumer, ['seenAt', 'activeAt'], () => trail.add(timesOf(group, consumer)));
}

function cursorOf({ name, lastId, entriesRead }: ConsumerGroup): Change {
  return ['group', name, lastId.ms, lastId.seq, entriesRead];
}

function timesOf(group: ConsumerGroup, { name, seenAt, activeAt }: Consumer): Change {
  return ['consumer', group.name, name, seenAt, activeAt];
}

function groupIn(stream: Stream, name: string): ConsumerGroup {
  return stream.groups!.get(name)!;
}

function consumerIn(stream: Stream, groupName: string, name: string): Consumer {
  const group = groupIn(stream, groupName);
  return group.consumers.get(name) ?? group.addConsumer(name, 0);
}

// The entries and counters are copied as they were at the start: a node that is about to change is
// cloned first. The groups are copied as they are, and their steps say what things have become.

import type { Int64 } from '../../../encoding/int64.js';
import {
  type IdPart,
  MAX_ID,
  MIN_ID,
  precedes,
  type StreamId,
} from '../../../structures/stream-id.js';
import type { NodeLimits, StreamNode } from '../../../structures/stream-node.js';
import { Stream, type Trim } from '../../../structures/stream.js';
import type { ConsumerGroups } from '../../../structures/stream-group.js';
import { limitsFor, readNode, writeNode } from '../../rdb/stream.js';
import { Reader } from '../../reader.js';
import { Writer } from '../../writer.js';
import { bytes, count, demand, idPart, int64, text } from '../shapes.js';
import { adopt, type Kind, type ShapesOf, type StepOf, type Trail, watchFields } from './kind.js';
import { copyGroups, groupShapes, groupSteps, trackGroups } from './stream-groups.js';

const entrySteps = {
  node: (stream: Stream, node: Uint8Array) => readNode(new Reader(node), stream),
  append(stream: Stream, ms: IdPart, seq: IdPart, fields: readonly string[], starts: number): void {
    demand(precedes(stream.lastId, { ms, seq }));
    stream.append({ ms, seq }, fields, limitsFor(starts === 1));
  },
  del: (stream: Stream, ms: IdPart, seq: IdPart) => stream.delete({ ms, seq }),
  trim: (stream: Stream, dropped: number) =>
    stream.trim({ threshold: stream.size - dropped, approximate: false, limit: Infinity }),
  last(stream: Stream, ms: IdPart, seq: IdPart): void {
    demand(!precedes({ ms, seq }, stream.lastEntry() ?? MIN_ID));
    stream.setLastId({ ms, seq });
  },
  counters(stream: Stream, entriesAdded: Int64, ms: IdPart, seq: IdPart): void {
    stream.entriesAdded = entriesAdded;
    stream.maxDeletedId = { ms, seq };
  },
};

const pairs = (item: unknown): item is string[] =>
  Array.isArray(item) && item.length % 2 === 0 && item.every(text);

const entryShapes: ShapesOf<typeof entrySteps> = {
  node: [bytes],
  append: [idPart, idPart, pairs, count],
  del: [idPart, idPart],
  trim: [count],
  last: [idPart, idPart],
  counters: [int64, idPart, idPart],
};

type Change = StepOf<typeof entrySteps>;

class RecordedStream extends Stream {
  declare trail: Trail;
  /** While a copy is under way, the nodes that have changed, as they were. */
  declare originals: Map<StreamNode, StreamNode> | undefined;
  /** Whether an entry is being added, which accounts for the change to the counters. */
  declare isBusy: boolean;

  override append(id: StreamId, fields: readonly string[], limits: NodeLimits): void {
    const { last } = this.nodes;
    this.preserve(last);
    this.isBusy = true;
    super.append(id, fields, limits);
    this.isBusy = false;
    this.record(['append', id.ms, id.seq, fields, Number(this.nodes.last !== last)]);
  }

  override setLastId(id: StreamId): void {
    this.preserve(this.nodes.last);
    this.record(['last', id.ms, id.seq]);
    super.setLastId(id);
  }

  override delete(id: StreamId): boolean {
    if (!this.has(id)) return false;
    this.preserve(this.nodes.floor(id));
    this.record(['del', id.ms, id.seq]);
    return super.delete(id);
  }

  override trim(trim: Trim): number {
    // Dropping whole nodes changes none of them, and shows which one an exact trim goes on to.
    let dropped = super.trim({ ...trim, approximate: true });
    if (!trim.approximate) {
      this.preserve(this.nodes.first);
      dropped += super.trim(trim);
    }
    if (dropped > 0) this.record(['trim', dropped]);
    return dropped;
  }

  override openGroups(): ConsumerGroups {
    if (!this.groups) trackGroups(super.openGroups(), this.trail);
    return this.groups!;
  }

  preserve(node: StreamNode | undefined): void {
    if (node && this.originals?.has(node) === false) this.originals.set(node, node.clone());
  }

  record(step: Change): void {
    if (!this.isBusy) this.trail.add(step);
  }
}

export const streamKind: Kind<Stream> = {
  create: () => new Stream(),
  steps: /* @__PURE__ */ Object.assign({}, entrySteps, groupSteps),
  shapes: /* @__PURE__ */ Object.assign({}, entryShapes, groupShapes),
  // A node names its fields once, and has only the differences between IDs.
  density: 1 / 4,

  track(stream: RecordedStream, trail) {
    adopt(stream, RecordedStream, { trail, originals: undefined, isBusy: false });
    watchFields(stream, ['entriesAdded', 'maxDeletedId'], () => stream.record(countersOf(stream)));
    if (stream.groups) trackGroups(stream.groups, trail);
  },

  *copy(stream: RecordedStream) {
    const { lastId } = stream;
    const counters = countersOf(stream);
    const groups = stream.groups?.list() ?? [];
    const originals = (stream.originals = new Map<StreamNode, StreamNode>());
    try {
      for (const node of stream.nodes.range(MIN_ID, MAX_ID, Infinity)) {
        const out = new Writer();
        writeNode(out, originals.get(node) ?? node);
        yield ['node', out.view()];
      }
    } finally {
      stream.originals = undefined;
    }
    yield ['last', lastId.ms, lastId.seq];
    yield counters;
    yield* copyGroups(groups);
  },
};

function countersOf({ entriesAdded, maxDeletedId }: Stream): Change {
  return ['counters', entriesAdded, maxDeletedId.ms, maxDeletedId.seq];
}

// The entries and counters are copied as they were at the start: a node that is about to change is
// cloned first. The groups are copied as they are, and their steps say what things have become.

import type { Int64 } from '../../encoding/int64.js';
import {
  type JournalCodec,
  type ShapesOf,
  type StepsFor,
} from '../../persistence/journal/codec.js';
import { bytes, count, demand, int64, text } from '../../persistence/journal/shapes.js';
import { Reader } from '../../persistence/reader.js';
import { Writer } from '../../persistence/writer.js';
import { copyGroups, groupShapes, groupSteps, idPart } from './journal-groups.js';
import { limitsFor, readNode, writeNode } from './rdb.js';
import { type IdPart, MAX_ID, MIN_ID, precedes } from './stream-id.js';
import type { StreamNode } from './stream-node.js';
import { type EntryChange, Stream } from './stream.js';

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
    stream.setCounters(entriesAdded, { ms, seq });
  },
} satisfies StepsFor<Stream, EntryChange>;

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

export const streamJournal: JournalCodec<Stream> = {
  create: () => new Stream(),
  steps: /* @__PURE__ */ Object.assign({}, entrySteps, groupSteps),
  shapes: /* @__PURE__ */ Object.assign({}, entryShapes, groupShapes),
  // A node names its fields once, and has only the differences between IDs.
  density: 1 / 4,
  // A read can change a consumer.
  changesUnreported: (stream) => stream.groups !== undefined,

  *copy(stream) {
    const { lastId } = stream;
    const counters = countersOf(stream);
    const groups = stream.groups?.list() ?? [];
    const originals = new Map<StreamNode, StreamNode>();
    stream.willChange = (node) => {
      if (!originals.has(node)) originals.set(node, node.clone());
    };
    try {
      for (const node of stream.nodes.range(MIN_ID, MAX_ID, Infinity)) {
        const out = new Writer();
        writeNode(out, originals.get(node) ?? node);
        yield ['node', out.view()];
      }
    } finally {
      stream.willChange = undefined;
    }
    yield ['last', lastId.ms, lastId.seq];
    yield counters;
    yield* copyGroups(groups);
  },
};

function countersOf({ entriesAdded, maxDeletedId }: Stream): EntryChange {
  return ['counters', entriesAdded, maxDeletedId.ms, maxDeletedId.seq];
}

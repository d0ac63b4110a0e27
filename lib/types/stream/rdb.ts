// A stream is its nodes, its counters and its groups. A node is the ID of its first entry, then a
// listpack of: the live and deleted counts, the first entry's field names, 0, and the entries. An
// entry is its flags, its ID less the node's, its values or (unless it has the node's names) its
// counted pairs, and the number of its cells.

import { type Int64, narrow, parseInt64 } from '../../encoding/int64.js';
import { malformed, unsupported } from '../../persistence/errors.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import { type Cell, ListpackWriter, readListpack } from '../../persistence/rdb/listpack.js';
import * as Type from '../../persistence/rdb/types.js';
import { Reader } from '../../persistence/reader.js';
import type { Writer } from '../../persistence/writer.js';
import type { ConsumerGroup } from './stream-group.js';
import {
  formatId,
  type IdPart,
  MAX_ID,
  MIN_ID,
  partFromBigInt,
  partToBigInt,
  precedes,
  type StreamId,
} from './stream-id.js';
import type { NodeLimits, StoredEntry, StreamNode } from './stream-node.js';
import { Stream } from './stream.js';

const DELETED = 1;
const SAME_NAMES = 2;

/** An entry, or the place of a deleted one. */
interface Row extends StoredEntry {
  readonly isLive: boolean;
}

/** Limits under which an entry does, or does not, start a new node. */
export function limitsFor(startsNode: boolean): NodeLimits {
  return { streamNodeMaxEntries: Number(startsNode), streamNodeMaxBytes: 0 };
}

export const streamRdb: RdbCodec<Stream> = {
  reads: [Type.STREAM_1, Type.STREAM_2, Type.STREAM_3, Type.STREAM_4, Type.STREAM_5],
  recordTypeOf: (_, version) =>
    version >= 11 ? Type.STREAM_3 : version === 10 ? Type.STREAM_2 : Type.STREAM_1,
  write: writeStream,
  read: readStream,
};

function writeStream(out: Writer, stream: Stream, type: number | bigint): void {
  const writeCounters = (...ids: StreamId[]): void =>
    ids.flatMap(partsOf).forEach((part) => out.length(part));
  writeEach(out, stream.nodes.range(MIN_ID, MAX_ID, Infinity), (node) => writeNode(out, node));
  out.length(stream.size);
  writeCounters(stream.lastId);
  if (type >= Type.STREAM_2) {
    writeCounters(stream.firstId, stream.maxDeletedId);
    out.length(stream.entriesAdded);
  }
  writeEach(out, stream.groups?.list() ?? [], (group) => {
    out.string(group.name);
    writeCounters(group.lastId);
    if (type >= Type.STREAM_2) out.length(group.entriesRead ?? -1);
    writeEach(out, group.pending.range(MIN_ID, MAX_ID, Infinity), (entry) => {
      writeId(out, entry);
      out.integer(entry.deliveredAt, 8);
      out.length(entry.deliveries);
    });
    writeEach(out, group.listConsumers(), ({ name, seenAt, activeAt, pending }) => {
      out.string(name);
      out.integer(seenAt, 8);
      if (type >= Type.STREAM_3) out.integer(activeAt ?? -1, 8);
      writeEach(out, pending.range(MIN_ID, MAX_ID, Infinity), (id) => writeId(out, id));
    });
  });
}

/** Each type of record has all that the one before it has, and more. */
function readStream(input: Reader, type: number | bigint): Stream {
  const stream = new Stream();
  const readCounters = (): StreamId => ({
    ms: sum(0, input.counter()),
    seq: sum(0, input.counter()),
  });
  input.repeat(() => readNode(input, stream));
  // Some versions of Redis miscounted when they trimmed, so the size is that of the entries.
  const length = input.counter();
  if (length < 0 || (length > 0 && stream.entriesAdded === 0)) malformed();
  const lastId = readCounters();
  if (precedes(lastId, stream.lastEntry() ?? MIN_ID)) malformed();
  stream.setLastId(lastId);
  if (type >= Type.STREAM_2) {
    // The first ID follows from the entries.
    readCounters();
    const maxDeletedId = readCounters();
    stream.setCounters(input.counter(), maxDeletedId);
  } else stream.setCounters(length > stream.size ? length : stream.size, MIN_ID);
  input.repeat(() => {
    const [name, lastId] = [input.text(), readCounters()];
    const read = type >= Type.STREAM_2 ? input.counter() : stream.countUpTo(lastId);
    if (stream.groups?.get(name)) malformed();
    readConsumers(input, stream.openGroups().create(name, lastId, read === -1 ? null : read), type);
  });
  if (type >= Type.STREAM_4) skipProducers(input);
  return stream;
}

/** Passes over what XADD's IDMP option remembers: two limits, each producer's IDs, and two totals. */
function skipProducers(input: Reader): void {
  const skipPair = (): unknown => [input.counter(), input.counter()];
  skipPair();
  input.repeat(() => {
    input.blob();
    input.repeat(() => [input.blob(), skipPair()]);
  });
  skipPair();
}

/** Writes a node. A deleted entry keeps its place, without its contents. */
export function writeNode(out: Writer, node: StreamNode): void {
  const { names, size, rowCount } = node;
  out.length(16);
  writeId(out, node);
  const pack = new ListpackWriter(out);
  for (const cell of [size, rowCount - size, names.length, ...names, 0]) pack.add(cell);
  for (let row = 0; row < rowCount; row++) {
    const start = pack.count;
    const { ms, seq } = node.idAt(row);
    const fields = node.isLive(row) ? node.entryAt(row).fields : undefined;
    const same =
      !fields || (fields.length === 2 * names.length && names.every((n, i) => n === fields[2 * i]));
    pack.add((same ? SAME_NAMES : 0) | (fields ? 0 : DELETED));
    pack.add(difference(ms, node.ms));
    pack.add(difference(seq, node.seq));
    if (same) {
      for (let i = 0; i < names.length; i++) pack.add(fields?.[2 * i + 1] ?? '');
    } else {
      pack.add(fields.length / 2);
      for (const text of fields) pack.add(text);
    }
    pack.add(pack.count - start);
  }
  pack.end();
}

/** Reads a node onto the end of `stream`, whose counters are then the caller's to set. */
export function readNode(input: Reader, stream: Stream): void {
  const base = readId(new Reader(input.blob()));
  const cells = readListpack(input);
  let at = 0;
  const next = (): Cell => cells[at++] ?? malformed();
  const integer = (): Int64 => {
    const cell = next();
    return typeof cell === 'string' ? (parseInt64(cell) ?? malformed()) : cell;
  };
  const count = (): number => {
    const value = Number(integer());
    return value >= 0 && value <= cells.length ? value : malformed();
  };
  const rowCount = count() + count();
  const names = Array.from({ length: count() }, () => String(next()));
  const rows: Row[] = [];
  for (at++; rows.length < rowCount; at++) {
    const flags = Number(integer());
    const ms = sum(base.ms, integer());
    const seq = sum(base.seq, integer());
    const same = flags & SAME_NAMES;
    const fields = new Array<string>(2 * (same ? names.length : count()));
    for (let i = 0; i < fields.length; i++) {
      fields[i] = same && i % 2 === 0 ? names[i / 2] : String(next());
    }
    rows.push({ ms, seq, fields, isLive: !(flags & DELETED) });
  }
  if (at !== cells.length) malformed();
  appendNode(stream, rows);
}

/** XSETID can leave deleted rows out of order. Those are dropped, or rewound in an earlier node. */
function appendNode(stream: Stream, rows: Row[]): void {
  const kept: Row[] = [];
  const follows = (row: Row): boolean => precedes(kept.at(-1) ?? stream.lastId, row);
  for (const row of rows) {
    if (!follows(row)) {
      if (!row.isLive) continue;
      while (!follows(row) && kept.at(-1)?.isLive === false) kept.pop();
      if (!follows(row)) stream.setLastId(stream.lastEntry() ?? MIN_ID);
      if (!follows(row)) malformed();
    }
    kept.push(row);
  }
  for (const row of kept) stream.append(row, row.fields, limitsFor(row === kept[0]));
  for (const row of kept) if (!row.isLive) stream.delete(row);
}

/** The group's pending entries come first, and then each consumer names those that it owns. */
function readConsumers(input: Reader, group: ConsumerGroup, type: number | bigint): void {
  const time = (): number => Number(input.integer(8));
  const unowned = new Map<string, [deliveredAt: number, deliveries: Int64]>();
  input.repeat(() => unowned.set(formatId(readId(input)), [time(), input.counter()]));
  input.repeat(() => {
    const name = input.text();
    if (group.consumers.get(name)) malformed();
    const consumer = group.addConsumer(name, time());
    const activeAt = type >= Type.STREAM_3 ? time() : consumer.seenAt;
    if (activeAt !== -1) group.setTimes(consumer, consumer.seenAt, activeAt);
    input.repeat(() => {
      const id = readId(input);
      group.assign(id, consumer, ...(unowned.get(formatId(id)) ?? malformed()));
      unowned.delete(formatId(id));
    });
  });
  if (type >= Type.STREAM_5 && input.length() > 0) {
    unsupported('a stream with pending entries that XNACK has released');
  }
  if (unowned.size > 0) malformed();
}

function writeEach<Item>(out: Writer, items: Item[], write: (item: Item) => void): void {
  out.length(items.length);
  items.forEach(write);
}

function writeId(out: Writer, id: StreamId): void {
  for (const part of partsOf(id)) out.integer(part, 8, true);
}

function readId(input: Reader): StreamId {
  return { ms: sum(0, input.integer(8, true)), seq: sum(0, input.integer(8, true)) };
}

function partsOf({ ms, seq }: StreamId): Int64[] {
  return [difference(ms, 0), difference(seq, 0)];
}

// The parts of an ID are unsigned, but are stored as signed offsets that wrap around 64 bits.

function difference(part: IdPart, base: IdPart): Int64 {
  if (isSmall(part) && isSmall(base)) return part - base;
  return narrow(BigInt.asIntN(64, partToBigInt(part) - partToBigInt(base)));
}

function sum(base: IdPart, offset: Int64): IdPart {
  if (isSmall(base) && isSmall(offset)) return base + offset;
  return partFromBigInt(BigInt.asUintN(64, partToBigInt(base) + BigInt(offset)));
}

/** Whether `value` is such that sums and differences of two are exact. */
function isSmall(value: Int64): value is number {
  return typeof value === 'number' && value >= 0 && value < 2 ** 52;
}

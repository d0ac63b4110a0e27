import { ARRAY_BYTES, OBJECT_BYTES, POINTER_BYTES } from '../../encoding/heap.js';
import type { Int64 } from '../../encoding/int64.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import { addCount } from './stream-counter.js';
import { ConsumerGroups, type GroupChange } from './stream-group.js';
import { IdList } from './stream-id-list.js';
import {
  type IdPart,
  MAX_ID,
  MIN_ID,
  nextId,
  precedes,
  sameId,
  type StreamId,
} from './stream-id.js';
import { type NodeLimits, type StoredEntry, StreamNode } from './stream-node.js';

const TRAITS: TypeTraits = {
  eventClass: 't',
  vanishesWhenEmpty: false,
  barrenEvents: ['xdel', 'xtrim'],
};

/** What to trim from the start of a stream. */
export interface Trim {
  /** The most entries to keep, or the lowest ID to keep. */
  readonly threshold: number | StreamId;
  /** Whether to drop whole nodes only. */
  readonly approximate: boolean;
  /** The most entries to drop. */
  readonly limit: number;
}

/** A change to the entries or the counters. `starts` is 1 for an entry that begins a node. */
export type EntryChange =
  | [name: 'append', ms: IdPart, seq: IdPart, fields: readonly string[], starts: number]
  | [name: 'del' | 'last', ms: IdPart, seq: IdPart]
  | [name: 'trim', dropped: number]
  | [name: 'counters', entriesAdded: Int64, ms: IdPart, seq: IdPart];

const STREAM_BYTES = OBJECT_BYTES + 9 * POINTER_BYTES + OBJECT_BYTES + ARRAY_BYTES;

/** The last ID, and the room for growth in the list of nodes and in the last node's arrays. */
const GROWTH_BYTES = OBJECT_BYTES + 56 * POINTER_BYTES;

/** An append-only log of entries in order of ID, with its consumer groups. */
export class Stream {
  declare trail?: Trail<EntryChange | GroupChange>;
  /** Called before a node changes. One that is dropped whole does not. */
  declare willChange?: (node: StreamNode) => void;
  /** The number of entries. */
  size = 0;
  /** The highest ID so far, even if its entry has gone. */
  lastId = MIN_ID;
  /** The runs of entries, which are also linked to one another. Only `Stream` changes them. */
  readonly nodes = new IdList<StreamNode>();
  #maxDeletedId = MIN_ID;
  #entriesAdded: Int64 = 0;
  #nodeBytes = 0;
  #groups: ConsumerGroups | undefined;

  /** The name that TYPE reports. */
  get type(): 'stream' {
    return 'stream';
  }

  get traits(): TypeTraits {
    return TRAITS;
  }

  /** The name that OBJECT ENCODING reports. */
  get encoding(): 'stream' {
    return 'stream';
  }

  /** An estimate of the heap that the stream holds. */
  get bytes(): number {
    const entries = this.nodes.size > 0 ? GROWTH_BYTES + this.#nodeBytes : 0;
    return STREAM_BYTES + entries + (this.#groups?.bytes ?? 0);
  }

  /** The highest ID that `delete` has removed. Trimming does not count. */
  get maxDeletedId(): StreamId {
    return this.#maxDeletedId;
  }

  /** How many entries have ever been added. */
  get entriesAdded(): Int64 {
    return this.#entriesAdded;
  }

  /** The consumer groups, if there has ever been one. */
  get groups(): ConsumerGroups | undefined {
    return this.#groups;
  }

  /** The ID of the first entry, or 0-0 if there is none. */
  get firstId(): StreamId {
    // Trimming by ID can leave a node of nothing but deleted rows.
    let node = this.nodes.first;
    while (node?.size === 0) node = node.next;
    return node ? node.idAt(node.head) : MIN_ID;
  }

  /** The consumer groups, ready to be added to. */
  openGroups(): ConsumerGroups {
    return (this.#groups ??= new ConsumerGroups(this));
  }

  /** Adds an entry, whose ID must be above `lastId`. `fields` is name, value, name, value… */
  append(id: StreamId, fields: readonly string[], limits: NodeLimits): void {
    const { last } = this.nodes;
    if (last) this.willChange?.(last);
    let node = last;
    if (!node?.accepts(fields, limits)) {
      node?.seal();
      this.#addNode((node = new StreamNode(id, fields)));
    }
    this.#nodeBytes -= node.bytes;
    node.append(id, fields);
    this.#nodeBytes += node.bytes;
    this.size++;
    this.lastId = id;
    this.#entriesAdded = addCount(this.#entriesAdded, 1);
    this.trail?.add(['append', id.ms, id.seq, fields, Number(node !== last)]);
  }

  /** Sets `entriesAdded` and `maxDeletedId`. */
  setCounters(entriesAdded: Int64, maxDeletedId: StreamId): void {
    this.#entriesAdded = entriesAdded;
    this.#maxDeletedId = maxDeletedId;
    this.trail?.add(['counters', entriesAdded, maxDeletedId.ms, maxDeletedId.seq]);
  }

  /** Sets `lastId`, which may go down as far as the newest entry. */
  setLastId(id: StreamId): void {
    const node = this.nodes.last;
    if (node) this.willChange?.(node);
    if (node && precedes(id, node)) this.#dropNode(node);
    else node?.rewind(id);
    this.lastId = id;
    this.trail?.add(['last', id.ms, id.seq]);
  }

  /** Whether there is an entry with `id`. */
  has(id: StreamId): boolean {
    return (this.nodes.floor(id)?.find(id) ?? -1) >= 0;
  }

  /** A copy of the entry with `id`. */
  get(id: StreamId): StoredEntry | undefined {
    return this.range(id, id, 1)[0];
  }

  /** A copy of the newest entry. */
  lastEntry(): StoredEntry | undefined {
    return this.range(MIN_ID, MAX_ID, 1, true)[0];
  }

  /** Copies of up to `count` entries from `start` to `end` inclusive, from either end. */
  range(start: StreamId, end: StreamId, count: number, reverse = false): StoredEntry[] {
    const entries: StoredEntry[] = [];
    if (this.size === 0 || precedes(end, start)) return entries;
    const first = this.nodes.floor(start)!;
    const last = this.nodes.floor(end)!;
    const beyond = reverse ? first.previous : last.next;
    for (
      let node = reverse ? last : first;
      node !== beyond && entries.length < count;
      node = (reverse ? node.previous : node.next)!
    ) {
      const low = Math.max(node.head, node === first ? node.countBefore(start) : 0);
      const high = node === last ? node.countBefore(end, true) : node.rowCount;
      for (let r = 0; r < high - low && entries.length < count; r++) {
        const row = reverse ? high - 1 - r : low + r;
        if (node.isLive(row)) entries.push(node.entryAt(row));
      }
    }
    return entries;
  }

  /** Copies of the first `count` entries after `id`. */
  after(id: StreamId, count: number): StoredEntry[] {
    const start = nextId(id);
    return start ? this.range(start, MAX_ID, count) : [];
  }

  /** Deletes the entry with `id`, and says whether there was one. */
  delete(id: StreamId): boolean {
    const node = this.nodes.floor(id);
    const row = node?.find(id) ?? -1;
    if (!node || row < 0) return false;
    if (node.size === 1) this.#dropNode(node);
    else this.#deleteRow(node, row);
    if (precedes(this.maxDeletedId, id)) this.#maxDeletedId = id;
    this.trail?.add(['del', id.ms, id.seq]);
    return true;
  }

  /** Drops whole nodes from the start and then, unless approximate, single entries. */
  trim({ threshold, approximate, limit }: Trim): number {
    const before = this.size;
    const byLength = typeof threshold === 'number';
    const floor = byLength ? threshold : -1;
    let node = this.nodes.first;
    for (; node && this.size > floor; node = node.next) {
      const after = this.size - node.size;
      if (after < floor || before - after > limit) break;
      if (!byLength && !precedes(node.idAt(node.rowCount - 1), threshold)) break;
      this.#dropNode(node);
    }

    if (node && !approximate) {
      const end = byLength ? node.rowCount : node.countBefore(threshold);
      while (node.head < end && this.size > floor) this.#deleteRow(node, node.head);
    }
    if (this.size < before) this.trail?.add(['trim', before - this.size]);
    return before - this.size;
  }

  /** Whether an entry at or after `id` may have been deleted, leaving a gap. */
  hasGapFrom(id: StreamId): boolean {
    return this.size > 0 && !sameId(this.maxDeletedId, MIN_ID) && !precedes(this.maxDeletedId, id);
  }

  /**
   * How many entries were ever added up to and including `id`. The counters alone can tell that at
   * the end of the stream, and at its start if it has no gaps; elsewhere the result is `null`.
   */
  countUpTo(id: StreamId): Int64 | null {
    const { entriesAdded, lastId, maxDeletedId, firstId, size } = this;
    if (entriesAdded === 0) return 0;
    if (size === 0 && !precedes(lastId, id)) return entriesAdded;
    if (!sameId(id, MIN_ID) && precedes(id, maxDeletedId)) return null;
    if (sameId(id, lastId)) return entriesAdded;
    if (precedes(lastId, id) || precedes(firstId, id) || this.hasGapFrom(firstId)) return null;
    return addCount(entriesAdded, (sameId(id, firstId) ? 1 : 0) - size);
  }

  /** An independent copy. */
  clone(): Stream {
    const copy = new Stream();
    copy.size = this.size;
    copy.lastId = this.lastId;
    copy.setCounters(this.#entriesAdded, this.#maxDeletedId);
    for (let node = this.nodes.first; node; node = node.next) copy.#addNode(node.clone());
    this.#groups?.copyTo(copy.openGroups());
    return copy;
  }

  #deleteRow(node: StreamNode, row: number): void {
    this.willChange?.(node);
    this.#nodeBytes -= node.bytes;
    node.deleteAt(row);
    this.#nodeBytes += node.bytes;
    this.size--;
  }

  #addNode(node: StreamNode): void {
    node.previous = this.nodes.last;
    if (node.previous) node.previous.next = node;
    this.nodes.add(node);
    this.#nodeBytes += node.bytes;
  }

  #dropNode(node: StreamNode): void {
    if (node.previous) node.previous.next = node.next;
    if (node.next) node.next.previous = node.previous;
    this.nodes.delete(node);
    this.size -= node.size;
    this.#nodeBytes -= node.bytes;
  }
}

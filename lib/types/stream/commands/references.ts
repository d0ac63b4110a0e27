// Deleting entries that consumer groups may still need.

import { checkOptions, flag, type Rules } from '../../../core/options.js';
import {
  type Key,
  type Many,
  type OneOrMany,
  toItems,
  toText,
  type Value,
} from '../../../engine/arguments.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import { Commands, type Mode } from '../../../engine/family.js';
import type { ConsumerGroup } from '../stream-group.js';
import { MAX_ID, MIN_ID, nextId, precedes, type StreamId } from '../stream-id.js';
import { Stream, type Trim } from '../stream.js';
import { type EntryId, toId } from './arguments.js';
import { reportPending } from './group.js';

/** What deleting an entry does about consumer groups. Give one at most. */
export interface ReferenceOptions {
  /** Leaves it pending in any group where it is. This is the default. */
  keepRef?: boolean;
  /** Also removes it from every group's pending entries. */
  delRef?: boolean;
  /** Deletes it only if every group has read and acknowledged it. */
  acked?: boolean;
}

/** -1: no such entry. 1: deleted. 2: kept, since with `acked` a group has yet to read or acknowledge that ID. */
export type XdelexResult = -1 | 1 | 2;

export const referenceRules: Rules<ReferenceOptions> = { keepRef: flag, delRef: flag, acked: flag };

/** How many entries a trim looks up at a time. */
const BATCH = 32;

/** Deleting entries, with a say in what becomes of the groups' references to them. */
export class StreamDeleteCommands<M extends Mode> extends Commands<M> {
  /** `xdel`, with options and a result for each ID. */
  xdelex(key: Key, ids: OneOrMany<EntryId>, options: ReferenceOptions = {}): XdelexResult[] {
    const wanted = checkRequest('xdelex', ids, options);
    const stream = this.store.edit(key, Stream);
    if (!stream) return wanted.map(() => -1);
    const deletion = new Deletion(stream, options);
    const results = wanted.map((id) => deletion.attempt(id));
    reportPending(this.store, key, deletion.released);
    this.store.changedElements(key, 'xdel', deletion.deleted);
    return results;
  }

  /** `xack` and then `xdelex`. The result is -1 for an ID that is not pending in `group`. */
  xackdel(
    key: Key,
    group: Value,
    ids: OneOrMany<EntryId>,
    options: ReferenceOptions = {},
  ): XdelexResult[] {
    const wanted = checkRequest('xackdel', ids, options);
    const stream = this.store.edit(key, Stream);
    const found = stream?.groups?.get(toText(group));
    if (!stream || !found) return wanted.map(() => -1);
    const deletion = new Deletion(stream, options);
    const results = wanted.map((id) => {
      if (!deletion.release(found, id)) return -1;
      return deletion.attempt(id) === 2 ? 2 : 1;
    });
    reportPending(this.store, key, deletion.released);
    this.store.changedElements(key, 'xdel', deletion.deleted);
    return results;
  }
}

/** Fails if there is more than one option. */
export function checkReferences({ keepRef, delRef, acked }: ReferenceOptions): void {
  if (keepRef ? delRef || acked : delRef && acked) fail(SYNTAX);
}

/** `Stream.trim`, as `options` would have it. */
export function trimStream(
  stream: Stream,
  trim: Trim,
  { delRef, acked }: ReferenceOptions,
): number {
  const groups = delRef || acked ? (stream.groups?.list() ?? []) : [];
  if (groups.length === 0) return stream.trim(trim);
  if (acked) return trimAcknowledged(stream, groups, trim);
  const { threshold, limit } = trim;
  const oldest =
    typeof threshold === 'number'
      ? stream.range(MIN_ID, MAX_ID, Math.min(stream.size - threshold, limit))
      : stream.range(MIN_ID, threshold, limit);
  const dropped = stream.trim(trim);
  for (const id of oldest.slice(0, dropped)) for (const group of groups) group.acknowledge(id);
  return dropped;
}

/** It passes over an entry that is pending, and stops where the slowest group has got to. */
function trimAcknowledged(
  stream: Stream,
  groups: ConsumerGroup[],
  { threshold, limit }: Trim,
): number {
  const before = stream.size;
  const byLength = typeof threshold === 'number';
  const floor = Math.max(byLength ? threshold : 0, before - limit);
  const end = groups.reduce(
    (least, { lastId }) => (precedes(lastId, least) ? lastId : least),
    MAX_ID,
  );
  let hasPassedOne = false;
  for (let start: StreamId | undefined = MIN_ID; start && stream.size > floor;) {
    const batch = stream.range(start, end, BATCH);
    for (const { ms, seq } of batch) {
      const id = { ms, seq };
      if (stream.size <= floor || (!byLength && !precedes(id, threshold)))
        return before - stream.size;
      if (isPending(groups, id)) hasPassedOne = true;
      else if (hasPassedOne) stream.delete(id);
      else stream.trim({ threshold: stream.size - 1, approximate: false, limit: Infinity });
    }
    start = batch.length === BATCH ? nextId(batch[BATCH - 1]) : undefined;
  }
  return before - stream.size;
}

/** One command's deletions, and its counts of what it has changed. */
class Deletion {
  deleted = 0;
  released = 0;
  readonly #groups: ConsumerGroup[];

  constructor(
    private readonly stream: Stream,
    private readonly options: ReferenceOptions,
  ) {
    this.#groups = options.delRef || options.acked ? (stream.groups?.list() ?? []) : [];
  }

  /** Acknowledges `id` for `group`, and says whether it was pending there. */
  release(group: ConsumerGroup, id: StreamId): boolean {
    const wasPending = group.acknowledge(id);
    if (wasPending) this.released++;
    return wasPending;
  }

  attempt(id: StreamId): XdelexResult {
    const { stream, options } = this;
    if (options.delRef) for (const group of this.#groups) this.release(group, id);
    const isUnread = this.#groups.some(({ lastId }) => precedes(lastId, id));
    if (options.acked && (isUnread || isPending(this.#groups, id))) return 2;
    if (!stream.delete(id)) return -1;
    this.deleted++;
    return 1;
  }
}

function isPending(groups: ConsumerGroup[], id: StreamId): boolean {
  return groups.some(({ pending }) => pending.get(id));
}

function checkRequest(
  command: string,
  ids: OneOrMany<EntryId>,
  options: ReferenceOptions,
): StreamId[] {
  checkOptions(options, referenceRules);
  checkReferences(options);
  return toItems([ids] as Many<EntryId>, command).map((id) => toId(id));
}

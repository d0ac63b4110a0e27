import { checkOptions, flag, type Rules } from '../../../core/options.js';
import type { Int64 } from '../../../encoding/int64.js';
import {
  type Key,
  type Many,
  numericRule,
  type OneOrMany,
  toExactInteger,
  toInteger,
  toItems,
  toText,
  type Value,
} from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { Commands, type Mode } from '../../../engine/family.js';
import { addCount } from '../stream-counter.js';
import type { Consumer, ConsumerGroup } from '../stream-group.js';
import { formatId, MAX_ID, MIN_ID, precedes, type StreamId } from '../stream-id.js';
import {
  asEntries,
  type EntryId,
  type EntryOf,
  type StreamEntryOptions,
  idRule,
  toId,
  toStart,
} from './arguments.js';
import { admit, idleTime, readGroup, reportPending } from './group.js';

/** The options of both ways to claim. */
export interface ClaimOptions extends StreamEntryOptions {
  /** Returns IDs instead of entries, and does not count as a delivery. */
  justId?: boolean;
}

/** The options of `xclaim`. */
export interface XclaimOptions extends ClaimOptions {
  /** Has the entries count as delivered this many milliseconds ago. */
  idle?: number;
  /** Has the entries count as delivered at this time. It overrides `idle`. */
  time?: number;
  /** Sets how many times the entries have been delivered. */
  retryCount?: number | bigint;
  /** Also claims entries that are not pending. */
  force?: boolean;
  /** Moves the group's cursor up to this ID. */
  lastId?: EntryId;
}

/** The options of `xautoclaim`. */
export interface XautoclaimOptions extends ClaimOptions {
  /** The most entries to claim, looking at no more than ten times as many. The default is 100. */
  count?: number;
}

/** What `xautoclaim` returns. */
export interface AutoclaimResult<Claimed> {
  /** The `start` for the next call, or `0-0` once every pending entry has been looked at. */
  cursor: string;
  /** The entries that were claimed, or with `justId` their IDs. */
  entries: Claimed[];
  /** The pending IDs whose entries had left the stream, and which are now forgotten. */
  deletedIds: string[];
}

/** A claimed entry, or its ID, in mode `M` and for these `Options`. */
export type ClaimedOf<M extends Mode, Options> = Options extends { justId: true }
  ? string
  : EntryOf<M, Options>;

export const BAD_CLAIM_COUNT = 'ERR COUNT must be > 0';

const LOOKS_PER_CLAIM = 10;

const autoclaimRules: Rules<XautoclaimOptions> = { flat: flag, justId: flag, count: numericRule };
const claimRules: Rules<XclaimOptions> = {
  flat: flag,
  justId: flag,
  idle: numericRule,
  time: numericRule,
  retryCount: numericRule,
  force: flag,
  lastId: idRule,
};

/** Taking over the pending entries of a consumer that has failed. */
export class StreamClaimCommands<M extends Mode> extends Commands<M> {
  /**
   * Delivers to `consumer` those pending `ids` that were last delivered `minIdle` milliseconds ago
   * or more. One whose entry has left the stream is forgotten instead.
   */
  xclaim<const Options extends XclaimOptions = {}>(
    key: Key,
    group: Value,
    consumer: Value,
    minIdle: number,
    ids: OneOrMany<EntryId>,
    options?: Options & XclaimOptions,
  ): ClaimedOf<M, Options>[] {
    const { store } = this;
    if (options !== undefined) checkOptions<XclaimOptions>(options, claimRules);
    const found = readGroup(store, key, group);
    const leastIdle = toInteger(minIdle);
    const wanted = toItems([ids] as Many<EntryId>).map((id) => toId(id));
    const now = store.now();
    const time =
      options?.time === undefined ? now - toInteger(options?.idle ?? 0) : toInteger(options.time);
    const deliveredAt = time < 0 || time > now ? now : time;
    const retryCount = toExactInteger(options?.retryCount ?? -1);
    const lastId = toId(options?.lastId ?? 0);

    const owner = admit(store, key, found, toText(consumer));
    const moves = precedes(found.lastId, lastId);
    if (moves) found.moveTo(lastId, found.entriesRead);
    let forgotten = 0;
    const claimed: StreamId[] = [];
    for (const id of wanted) {
      const entry = found.pending.get(id);
      if (!found.stream.has(id)) {
        if (found.acknowledge(id)) forgotten++;
      } else if (entry ? idleTime(entry.deliveredAt, now) >= leastIdle : options?.force) {
        const deliveries =
          retryCount >= 0 ? retryCount : redelivered(entry?.deliveries ?? 1, options);
        found.assign(id, owner, deliveredAt, deliveries);
        claimed.push(id);
      }
    }
    reportPending(store, key, claimed.length + forgotten || Number(moves));
    // A blocked XREADGROUP with CLAIM may now have less long to wait.
    if (found.isClaimedFrom && (deliveredAt < now || options?.force)) {
      store.audience.waiters?.signal(toText(key));
    }
    return handOver(found, owner, claimed, this.returnsBytes, options);
  }

  /** `xclaim` for whichever pending entries, from `start` on, have been idle for long enough. */
  xautoclaim<const Options extends XautoclaimOptions = {}>(
    key: Key,
    group: Value,
    consumer: Value,
    minIdle: number,
    start: EntryId = '-',
    options?: Options & XautoclaimOptions,
  ): AutoclaimResult<ClaimedOf<M, Options>> {
    const { store } = this;
    if (options !== undefined) checkOptions<XautoclaimOptions>(options, autoclaimRules);
    const leastIdle = toInteger(minIdle);
    const first = toStart(start);
    const count = toInteger(options?.count ?? 100, BAD_CLAIM_COUNT);
    if (count < 1) fail(BAD_CLAIM_COUNT);
    const found = readGroup(store, key, group);

    const owner = admit(store, key, found, toText(consumer));
    const now = store.now();
    const claimed: StreamId[] = [];
    const deleted: StreamId[] = [];
    const candidates = found.pending.range(first, MAX_ID, count * LOOKS_PER_CLAIM + 1);
    const most = Math.min(candidates.length, count * LOOKS_PER_CLAIM);
    let looks = 0;
    for (; looks < most && claimed.length + deleted.length < count; looks++) {
      const entry = candidates[looks];
      if (!found.stream.has(entry)) {
        found.acknowledge(entry);
        deleted.push(entry);
      } else if (idleTime(entry.deliveredAt, now) >= leastIdle) {
        found.assign(entry, owner, now, redelivered(entry.deliveries, options));
        claimed.push(entry);
      }
    }
    reportPending(store, key, claimed.length + deleted.length);
    return {
      cursor: formatId(candidates[looks] ?? MIN_ID),
      entries: handOver(found, owner, claimed, this.returnsBytes, options),
      deletedIds: deleted.map(formatId),
    };
  }
}

function redelivered(deliveries: Int64, options: ClaimOptions | undefined): Int64 {
  return options?.justId ? deliveries : addCount(deliveries, 1);
}

function handOver<Claimed>(
  group: ConsumerGroup,
  owner: Consumer,
  ids: StreamId[],
  asBytes: boolean,
  options: ClaimOptions | undefined,
): Claimed[] {
  if (ids.length > 0) group.setTimes(owner, owner.seenAt, owner.seenAt);
  if (options?.justId) return ids.map(formatId) as Claimed[];
  return asEntries(
    ids.map((id) => group.stream.get(id)!),
    asBytes,
    options,
  );
}

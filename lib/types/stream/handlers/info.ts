import { Arguments, integer, tooManyFor } from '../../../protocol/arguments.js';
import { LINEAR } from '../../../protocol/costs.js';
import { command, type Descriptors, type Exact } from '../../../protocol/descriptor.js';
import { READS } from '../../../protocol/keys.js';
import { VARIES } from '../../../protocol/notes.js';
import { record, type Reply } from '../../../protocol/reply.js';
import { REDIS_7_0, REDIS_7_2, type Since, type Version } from '../../../protocol/versions.js';
import type { FullGroupInfo, StreamCounters, StreamInfoCommands } from '../commands/info.js';
import { entryReply } from './entries.js';

type Db = StreamInfoCommands<Exact>;

/** The fields that not every server has. */
const NEWER_FIELDS: Record<string, Since | undefined> = {
  'max-deleted-entry-id': REDIS_7_0,
  'entries-added': REDIS_7_0,
  'recorded-first-entry-id': REDIS_7_0,
  'entries-read': REDIS_7_0,
  lag: REDIS_7_0,
  inactive: REDIS_7_2,
  'active-time': REDIS_7_2,
};

export const streamInfoHandlers: Descriptors<Db> = {
  'xinfo|stream': command(-3, 'readonly', READS.at(2), LINEAR, (db, args, caller) => {
    const [key] = args;
    const { version } = caller;
    if (args.length === 1) {
      const info = db.xinfoStream(key, { flat: true });
      return recordIn(version, {
        ...counterFields(info),
        groups: info.groups,
        'first-entry': info.firstEntry && entryReply(info.firstEntry),
        'last-entry': info.lastEntry && entryReply(info.lastEntry),
      });
    }
    const count = new Arguments(args, 1).parse(
      (rest) => {
        const isFull = rest.accept('FULL');
        if (isFull && rest.remaining === 0) return undefined;
        if (isFull && rest.remaining === 2 && rest.accept('COUNT')) return integer(rest.next());
        return tooManyFor('XINFO', caller);
      },
      () => db.xinfoStream(key),
    );
    const info = db.xinfoStream(key, { full: true, count, flat: true });
    return recordIn(version, {
      ...counterFields(info),
      entries: info.entries.map(entryReply),
      groups: info.groups.map((group) => fullGroupReply(group, version)),
    });
  }),

  'xinfo|groups': command(3, 'readonly', READS.at(2), LINEAR, (db, [key], { version }) =>
    db.xinfoGroups(key).map(({ name, consumers, pending, lastDeliveredId, entriesRead, lag }) =>
      recordIn(version, {
        name,
        consumers,
        pending,
        'last-delivered-id': lastDeliveredId,
        'entries-read': entriesRead,
        lag,
      }),
    ),
  ),

  'xinfo|consumers': command(
    4,
    'readonly',
    READS.at(2),
    LINEAR,
    VARIES,
    (db, [key, group], { version }) =>
      db
        .xinfoConsumers(key, group)
        .map(({ name, pending, idle, inactive }) =>
          recordIn(version, { name, pending, idle, inactive: inactive ?? -1 }),
        ),
  ),
};

function counterFields(info: StreamCounters<Exact>): Record<string, Reply> {
  return {
    length: info.length,
    'radix-tree-keys': info.radixTreeKeys,
    // There is no radix tree here. This is the least that one with so many keys would have.
    'radix-tree-nodes': info.radixTreeKeys + 1,
    'last-generated-id': info.lastGeneratedId,
    'max-deleted-entry-id': info.maxDeletedEntryId,
    'entries-added': info.entriesAdded,
    'recorded-first-entry-id': info.recordedFirstEntryId,
  };
}

function fullGroupReply(group: FullGroupInfo<Exact>, version: Version): Reply {
  const consumers = group.consumers.map((consumer) =>
    recordIn(version, {
      name: consumer.name,
      'seen-time': consumer.seenTime,
      'active-time': consumer.activeTime ?? -1,
      'pel-count': consumer.pelCount,
      pending: consumer.pending.map((entry) => [entry.id, entry.deliveredAt, entry.deliveries]),
    }),
  );
  return recordIn(version, {
    name: group.name,
    'last-delivered-id': group.lastDeliveredId,
    'entries-read': group.entriesRead,
    lag: group.lag,
    'pel-count': group.pelCount,
    pending: group.pending.map((entry) => [
      entry.id,
      entry.consumer,
      entry.deliveredAt,
      entry.deliveries,
    ]),
    consumers,
  });
}

function recordIn(version: Version, fields: Record<string, Reply>): Reply {
  const known = Object.entries(fields).filter(([name]) => version.has(NEWER_FIELDS[name] ?? {}));
  return record(Object.fromEntries(known));
}

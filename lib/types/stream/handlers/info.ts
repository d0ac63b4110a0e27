import { Arguments, integer, tooManyFor } from '../../../protocol/arguments.js';
import { LINEAR } from '../../../protocol/costs.js';
import { command, type Descriptors, type Exact } from '../../../protocol/descriptor.js';
import { READS } from '../../../protocol/keys.js';
import { VARIES } from '../../../protocol/notes.js';
import { record, type Reply } from '../../../protocol/reply.js';
import type { FullGroupInfo, StreamCounters, StreamInfoCommands } from '../commands/info.js';
import { entryReply } from './entries.js';

type Db = StreamInfoCommands<Exact>;

export const streamInfoHandlers: Descriptors<Db> = {
  'xinfo|stream': command(-3, 'readonly', READS.at(2), LINEAR, (db, args, caller) => {
    const [key] = args;
    if (args.length === 1) {
      const info = db.xinfoStream(key, { flat: true });
      return record({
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
    return record({
      ...counterFields(info),
      entries: info.entries.map(entryReply),
      groups: info.groups.map(fullGroupReply),
    });
  }),

  'xinfo|groups': command(3, 'readonly', READS.at(2), LINEAR, (db, [key]) =>
    db.xinfoGroups(key).map(({ name, consumers, pending, lastDeliveredId, entriesRead, lag }) =>
      record({
        name,
        consumers,
        pending,
        'last-delivered-id': lastDeliveredId,
        'entries-read': entriesRead,
        lag,
      }),
    ),
  ),

  'xinfo|consumers': command(4, 'readonly', READS.at(2), LINEAR, VARIES, (db, [key, group]) =>
    db
      .xinfoConsumers(key, group)
      .map(({ name, pending, idle, inactive }) =>
        record({ name, pending, idle, inactive: inactive ?? -1 }),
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

function fullGroupReply(group: FullGroupInfo<Exact>): Reply {
  const consumers = group.consumers.map((consumer) =>
    record({
      name: consumer.name,
      'seen-time': consumer.seenTime,
      'active-time': consumer.activeTime ?? -1,
      'pel-count': consumer.pelCount,
      pending: consumer.pending.map((entry) => [entry.id, entry.deliveredAt, entry.deliveries]),
    }),
  );
  return record({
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

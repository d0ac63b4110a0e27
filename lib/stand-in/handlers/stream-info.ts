import {
  type FullGroupInfo,
  readStream,
  type StreamCounters,
} from '../../types/stream/commands/info.js';
import type { Stream } from '../../types/stream/stream.js';
import { Arguments, integer, tooManyFor } from '../arguments.js';
import type { Handlers } from '../handler.js';
import { radixNodesOf } from '../radix-nodes.js';
import { record, type Reply } from '../reply.js';
import { entryReply, parseAfter } from './stream.js';

type Exact = { integers: 'bigint'; strings: 'text' };

export const streamInfoHandlers: Handlers = {
  'xinfo|stream'(db, args, session) {
    const [key] = args;
    if (args.length === 1) {
      const info = db.xinfoStream(key, { flat: true });
      return record({
        ...counterFields(info, session.store.peek(key) as Stream),
        groups: info.groups,
        'first-entry': info.firstEntry && entryReply(info.firstEntry),
        'last-entry': info.lastEntry && entryReply(info.lastEntry),
      });
    }
    const count = parseAfter(
      () => readStream(session.store, key),
      () => {
        const rest = new Arguments(args, 1);
        const isFull = rest.accept('FULL');
        if (isFull && rest.remaining === 0) return undefined;
        if (isFull && rest.remaining === 2 && rest.accept('COUNT')) return integer(rest.next());
        return tooManyFor('XINFO', session);
      },
    );
    const info = db.xinfoStream(key, { full: true, count, flat: true });
    return record({
      ...counterFields(info, session.store.peek(key) as Stream),
      entries: info.entries.map(entryReply),
      groups: info.groups.map(fullGroupReply),
    });
  },

  'xinfo|groups': (db, [key]) =>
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

  'xinfo|consumers': (db, [key, group]) =>
    db
      .xinfoConsumers(key, group)
      .map(({ name, pending, idle, inactive }) =>
        record({ name, pending, idle, inactive: inactive ?? -1 }),
      ),
};

function counterFields(info: StreamCounters<Exact>, stream: Stream): Record<string, Reply> {
  return {
    length: info.length,
    'radix-tree-keys': info.radixTreeKeys,
    'radix-tree-nodes': radixNodesOf(stream),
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

import { fail } from '../../engine/errors.js';
import type { PubSub, TopicKind } from '../../engine/audience/pub-sub.js';
import { tooManyFor } from '../../protocol/arguments.js';
import { LINEAR } from '../../protocol/costs.js';
import { command, group } from '../../protocol/descriptor.js';
import { KeySpec, NO_KEYS } from '../../protocol/keys.js';
import { push, several, type Reply, type Shape } from '../../protocol/reply.js';
import type { ServerGroup, Session } from '../session.js';

const PREFIXES = { channel: '', pattern: 'p', shard: 's' };

/** Shard channels are placed like keys, so that cluster clients route by them. */
const SHARD_CHANNELS = new KeySpec(['not_key']);

export const pubSubHandlers: ServerGroup = group('pubsub', [], {
  subscribe: command(-2, 'pubsub noscript loading stale', NO_KEYS, (_, topics, session) =>
    subscribe(session, 'channel', topics),
  ),
  psubscribe: command(-2, 'pubsub noscript loading stale', NO_KEYS, (_, topics, session) =>
    subscribe(session, 'pattern', topics),
  ),
  ssubscribe: command(
    -2,
    'pubsub noscript loading stale',
    SHARD_CHANNELS.from(1),
    (_, topics, session) => subscribe(session, 'shard', topics),
  ),

  unsubscribe: command(-1, 'pubsub noscript loading stale', NO_KEYS, (_, topics, session) =>
    unsubscribe(session, 'channel', topics),
  ),
  punsubscribe: command(-1, 'pubsub noscript loading stale', NO_KEYS, (_, topics, session) =>
    unsubscribe(session, 'pattern', topics),
  ),
  sunsubscribe: command(
    -1,
    'pubsub noscript loading stale',
    SHARD_CHANNELS.from(1),
    (_, topics, session) => unsubscribe(session, 'shard', topics),
  ),

  publish: command(
    3,
    'pubsub loading stale fast may_replicate',
    NO_KEYS,
    (_, [channel, message], session) => hub(session).publish('channel', channel, message),
  ),
  spublish: command(
    3,
    'pubsub loading stale fast may_replicate',
    SHARD_CHANNELS,
    (_, [channel, message], session) => hub(session).publish('shard', channel, message),
  ),

  'pubsub|channels': command(-2, 'pubsub loading stale', NO_KEYS, LINEAR, (_, args, session) =>
    listChannels(session, 'channel', args),
  ),
  'pubsub|shardchannels': command(-2, 'pubsub loading stale', NO_KEYS, LINEAR, (_, args, session) =>
    listChannels(session, 'shard', args),
  ),
  'pubsub|numsub': command(-2, 'pubsub loading stale', NO_KEYS, LINEAR, (_, channels, session) =>
    countSubscribers(session, 'channel', channels),
  ),
  'pubsub|shardnumsub': command(
    -2,
    'pubsub loading stale',
    NO_KEYS,
    LINEAR,
    (_, channels, session) => countSubscribers(session, 'shard', channels),
  ),
  'pubsub|numpat': command(
    2,
    'pubsub loading stale',
    NO_KEYS,
    LINEAR,
    (_, _args, session) => hub(session).topics('pattern').length,
  ),
});

function hub(session: Session): PubSub {
  return session.server.engine.pubSub;
}

function subscribe(session: Session, kind: TopicKind, topics: readonly string[]): Reply {
  if (!session.outlet) fail('ERR only a connection can subscribe; use connect() or db.subscribe()');
  if (kind === 'shard' && !session.canBlock) {
    fail("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
  }
  return several(
    topics.map((topic) => {
      session.subscriptions.add(kind, topic);
      return confirm(session, kind, 'subscribe', topic);
    }),
  );
}

function unsubscribe(session: Session, kind: TopicKind, named: readonly string[]): Reply {
  const topics = named.length > 0 ? named : session.subscriptions.topics(kind);
  if (topics.length === 0) return confirm(session, kind, 'unsubscribe', null);
  return several(
    topics.map((topic) => {
      session.subscriptions.remove(kind, topic);
      return confirm(session, kind, 'unsubscribe', topic);
    }),
  );
}

function confirm(session: Session, kind: TopicKind, verb: string, topic: string | null): Shape {
  const { subscriptions } = session;
  const shards = subscriptions.count('shard');
  const count = kind === 'shard' ? shards : subscriptions.size - shards;
  return push([PREFIXES[kind] + verb, topic, count]);
}

function listChannels(session: Session, kind: TopicKind, args: readonly string[]): Reply {
  if (args.length > 1) tooManyFor('PUBSUB', session);
  return hub(session).topics(kind, args[0]);
}

function countSubscribers(session: Session, kind: TopicKind, channels: readonly string[]): Reply {
  return channels.flatMap((channel) => [channel, hub(session).subscribers(kind, channel)]);
}

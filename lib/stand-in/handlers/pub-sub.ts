import { fail } from '../../engine/errors.js';
import type { PubSub, TopicKind } from '../../engine/audience/pub-sub.js';
import { tooManyFor } from '../arguments.js';
import type { Handlers } from '../handler.js';
import { push, several, type Reply, type Shape } from '../reply.js';
import type { Session } from '../session.js';

const PREFIXES = { channel: '', pattern: 'p', shard: 's' };

export const pubSubHandlers: Handlers = {
  subscribe: (_, topics, session) => subscribe(session, 'channel', topics),
  psubscribe: (_, topics, session) => subscribe(session, 'pattern', topics),
  ssubscribe: (_, topics, session) => subscribe(session, 'shard', topics),

  unsubscribe: (_, topics, session) => unsubscribe(session, 'channel', topics),
  punsubscribe: (_, topics, session) => unsubscribe(session, 'pattern', topics),
  sunsubscribe: (_, topics, session) => unsubscribe(session, 'shard', topics),

  publish: (_, [channel, message], session) => hub(session).publish('channel', channel, message),
  spublish: (_, [channel, message], session) => hub(session).publish('shard', channel, message),

  'pubsub|channels': (_, args, session) => listChannels(session, 'channel', args),
  'pubsub|shardchannels': (_, args, session) => listChannels(session, 'shard', args),
  'pubsub|numsub': (_, channels, session) => countSubscribers(session, 'channel', channels),
  'pubsub|shardnumsub': (_, channels, session) => countSubscribers(session, 'shard', channels),
  'pubsub|numpat': (_, _args, session) => hub(session).topics('pattern').length,
};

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

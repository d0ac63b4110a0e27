import type { PubSub, TopicKind } from '../../engine/audience/pub-sub.js';
import { fail } from '../../engine/errors.js';
import { tooManyFor } from '../../protocol/arguments.js';
import { LINEAR } from '../../protocol/costs.js';
import { command, group } from '../../protocol/descriptor.js';
import { KeySpec, NO_KEYS } from '../../protocol/keys.js';
import { push, several, type Shape } from '../../protocol/reply.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import type { ServerGroup, ServerHandler, Session } from '../session.js';
import { SUBSCRIBES } from './flags.js';

const PREFIXES = { channel: '', pattern: 'p', shard: 's' };

/** Shard channels are placed like keys, so that cluster clients route by them. */
const SHARD_CHANNELS = new KeySpec(['not_key']);

export const pubSubHandlers: ServerGroup = group('pubsub', [], {
  subscribe: command(-2, SUBSCRIBES, NO_KEYS, subscribe('channel')),
  psubscribe: command(-2, SUBSCRIBES, NO_KEYS, subscribe('pattern')),
  ssubscribe: command(-2, SUBSCRIBES, SHARD_CHANNELS.from(1), REDIS_7_0, subscribe('shard')),

  unsubscribe: command(-1, SUBSCRIBES, NO_KEYS, unsubscribe('channel')),
  punsubscribe: command(-1, SUBSCRIBES, NO_KEYS, unsubscribe('pattern')),
  sunsubscribe: command(-1, SUBSCRIBES, SHARD_CHANNELS.from(1), REDIS_7_0, unsubscribe('shard')),

  publish: command(3, 'pubsub loading stale fast may_replicate', NO_KEYS, publish('channel')),
  spublish: command(
    3,
    'pubsub loading stale fast may_replicate',
    SHARD_CHANNELS,
    REDIS_7_0,
    publish('shard'),
  ),

  'pubsub|channels': command(-2, 'pubsub loading stale', NO_KEYS, LINEAR, listChannels('channel')),
  'pubsub|shardchannels': command(
    -2,
    'pubsub loading stale',
    NO_KEYS,
    LINEAR,
    REDIS_7_0,
    listChannels('shard'),
  ),
  'pubsub|numsub': command(
    -2,
    'pubsub loading stale',
    NO_KEYS,
    LINEAR,
    countSubscribers('channel'),
  ),
  'pubsub|shardnumsub': command(
    -2,
    'pubsub loading stale',
    NO_KEYS,
    LINEAR,
    REDIS_7_0,
    countSubscribers('shard'),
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
  return session.server.pubSub;
}

function publish(kind: 'channel' | 'shard'): ServerHandler {
  return (_, [channel, message], session) => hub(session).publish(kind, channel, message);
}

function subscribe(kind: TopicKind): ServerHandler {
  return (_, topics, session) => {
    if (!session.outlet)
      fail('ERR only a connection can subscribe; use connect() or db.subscribe()');
    if (kind === 'shard' && !session.canBlock) {
      fail("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
    }
    return several(
      topics.map((topic) => {
        session.subscriptions.add(kind, topic);
        return confirm(session, kind, 'subscribe', topic);
      }),
    );
  };
}

function unsubscribe(kind: TopicKind): ServerHandler {
  return (_, named, session) => {
    const topics = named.length > 0 ? named : session.subscriptions.topics(kind);
    if (topics.length === 0) return confirm(session, kind, 'unsubscribe', null);
    return several(
      topics.map((topic) => {
        session.subscriptions.remove(kind, topic);
        return confirm(session, kind, 'unsubscribe', topic);
      }),
    );
  };
}

function confirm(session: Session, kind: TopicKind, verb: string, topic: string | null): Shape {
  const { subscriptions } = session;
  const shards = subscriptions.count('shard');
  const count = kind === 'shard' ? shards : subscriptions.size - shards;
  return push([PREFIXES[kind] + verb, topic, count]);
}

function listChannels(kind: TopicKind): ServerHandler {
  return (_, args, session) => {
    if (args.length > 1) tooManyFor('PUBSUB', session);
    return hub(session).topics(kind, args[0]);
  };
}

function countSubscribers(kind: TopicKind): ServerHandler {
  return (_, channels, session) =>
    channels.flatMap((channel) => [channel, hub(session).subscribers(kind, channel)]);
}

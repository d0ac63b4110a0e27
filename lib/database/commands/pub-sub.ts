import { checkOptions } from '../../core/options.js';
import {
  type Key,
  type Many,
  type OneOrMany,
  toText,
  toTextList,
  toTexts,
  type Value,
} from '../../engine/arguments.js';
import { pubSubOf, type TopicKind } from '../../engine/audience/pub-sub.js';
import { Commands, type Mode, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import {
  MessageStream,
  type SubscribeOptions,
  subscribeRules,
  Subscription,
} from '../subscription.js';

/** Takes each message, just after the command or transaction that published it. */
export type MessageListener<Text = string> = (message: Text, channel: Text) => void;

type Topics = OneOrMany<Key>;
type Reader<Text> = MessageListener<Text> | SubscribeOptions;

/** Publishing and subscribing. A message reaches only those who are subscribed when it is sent. */
export class PubSubCommands<M extends Mode> extends Commands<M> {
  /** Sends `message` to `channel`, and counts the subscriptions that it reaches. */
  publish(channel: Key, message: Value): number {
    return pubSubOf(this.store.engine).publish('channel', toText(channel), toText(message));
  }

  /** `publish`, to a shard channel. */
  spublish(channel: Key, message: Value): number {
    return pubSubOf(this.store.engine).publish('shard', toText(channel), toText(message));
  }

  /** Subscribes to one channel or several, with a listener or else as an async iterator. */
  subscribe(channels: Topics, listener: MessageListener<StringOf<M>>): Subscription;
  subscribe(channels: Topics, options?: SubscribeOptions): MessageStream<StringOf<M>>;
  subscribe(channels: Topics, reader?: Reader<StringOf<M>>): Subscription {
    return subscribe(this.store, 'channel', channels, this.returnsBytes, reader);
  }

  /** `subscribe`, to every channel that matches a glob. */
  psubscribe(patterns: Topics, listener: MessageListener<StringOf<M>>): Subscription;
  psubscribe(patterns: Topics, options?: SubscribeOptions): MessageStream<StringOf<M>>;
  psubscribe(patterns: Topics, reader?: Reader<StringOf<M>>): Subscription {
    return subscribe(this.store, 'pattern', patterns, this.returnsBytes, reader);
  }

  /** `subscribe`, to shard channels, which are apart from the others. */
  ssubscribe(channels: Topics, listener: MessageListener<StringOf<M>>): Subscription;
  ssubscribe(channels: Topics, options?: SubscribeOptions): MessageStream<StringOf<M>>;
  ssubscribe(channels: Topics, reader?: Reader<StringOf<M>>): Subscription {
    return subscribe(this.store, 'shard', channels, this.returnsBytes, reader);
  }

  /** The channels that have a subscriber and match `pattern`, if it is given. */
  pubsubChannels(pattern?: Key): StringOf<M>[] {
    return this.asStrings(topicsOf(this.store, 'channel', pattern));
  }

  /** `pubsubChannels`, for shard channels. */
  pubsubShardchannels(pattern?: Key): StringOf<M>[] {
    return this.asStrings(topicsOf(this.store, 'shard', pattern));
  }

  /** The number of subscribers to each channel, not counting patterns. */
  pubsubNumsub(...channels: Many<Key>): number[] {
    return toTexts(channels).map((name) =>
      pubSubOf(this.store.engine).subscribers('channel', name),
    );
  }

  /** `pubsubNumsub`, for shard channels. */
  pubsubShardnumsub(...channels: Many<Key>): number[] {
    return toTexts(channels).map((name) => pubSubOf(this.store.engine).subscribers('shard', name));
  }

  /** The number of different patterns that have a subscriber. */
  pubsubNumpat(): number {
    return pubSubOf(this.store.engine).topics('pattern').length;
  }
}

function topicsOf({ engine }: Store, kind: TopicKind, pattern: Key | undefined): string[] {
  return pubSubOf(engine).topics(kind, pattern === undefined ? undefined : toText(pattern));
}

function subscribe<Text>(
  { engine }: Store,
  kind: TopicKind,
  topics: Topics,
  asBytes: boolean,
  reader: Reader<Text> = {},
): Subscription {
  const names = toTextList(topics, 'subscribe');
  if (typeof reader === 'function') {
    return new Subscription(engine, kind, names, reader, asBytes);
  }
  checkOptions(reader, subscribeRules);
  return new MessageStream(engine, kind, names, reader, asBytes);
}

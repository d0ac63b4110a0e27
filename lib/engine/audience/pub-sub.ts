import { KeyMap } from '../../core/key-map.js';
import { compileChannelGlob } from '../../encoding/glob.js';
import type { CommandBoundary } from '../boundary.js';
import { Multimap } from './multimap.js';

/** What a subscription names. Shard channels are apart from the rest, and no pattern sees them. */
export type TopicKind = 'channel' | 'pattern' | 'shard';

/** Takes a message. `topic` is the name subscribed to: the channel, or the pattern that matched. */
export type Receiver = (message: string, channel: string, topic: string) => unknown;

/** The pub/sub of `engine`. It is made on demand, so a bundle that has none leaves it out. */
export function pubSubOf(engine: CommandBoundary & { pubSub: PubSub | undefined }): PubSub {
  return (engine.pubSub ??= new PubSub(engine));
}

/** Routes messages to subscribers. All names are canonical strings. */
export class PubSub {
  readonly #boundary: CommandBoundary;
  readonly #topics: Record<TopicKind, Multimap<Receiver>> = {
    channel: new Multimap(),
    pattern: new Multimap(),
    shard: new Multimap(),
  };
  #patterns: KeyMap<string, { pattern: string; matches: (channel: string) => boolean }> | undefined;

  /** Messages are delivered, in order, once the current command has ended. */
  constructor(boundary: CommandBoundary) {
    this.#boundary = boundary;
  }

  /** Adds a subscription, and says whether it is new. */
  subscribe(kind: TopicKind, topic: string, receiver: Receiver): boolean {
    if (kind === 'pattern' && this.subscribers(kind, topic) === 0) {
      const matcher = { pattern: topic, matches: compileChannelGlob(topic) };
      (this.#patterns ??= new KeyMap()).set(topic, matcher);
    }
    return this.#topics[kind].add(topic, receiver);
  }

  /** Removes a subscription, if it exists. */
  unsubscribe(kind: TopicKind, topic: string, receiver: Receiver): void {
    this.#topics[kind].remove(topic, receiver);
    if (kind === 'pattern' && this.subscribers(kind, topic) === 0) this.#patterns?.delete(topic);
  }

  /** Sends `message`, and counts the subscriptions that it reaches. */
  publish(kind: 'channel' | 'shard', channel: string, message: string): number {
    let reached = this.#deliver(kind, channel, channel, message);
    if (kind === 'shard' || this.#patterns === undefined) return reached;
    for (const { pattern, matches } of this.#patterns.values) {
      if (matches(channel)) reached += this.#deliver('pattern', pattern, channel, message);
    }
    return reached;
  }

  /** Publishes a keyspace event, on the channels that `flags` ask for. */
  publishEvent(flags: string, database: number, key: string, event: string): void {
    if (flags.includes('K')) this.publish('channel', `__keyspace@${database}__:${key}`, event);
    if (flags.includes('E')) this.publish('channel', `__keyevent@${database}__:${event}`, key);
  }

  /** The topics that have a subscriber and match `pattern`, if it is given. */
  topics(kind: TopicKind, pattern?: string): string[] {
    const topics = this.#topics[kind].names();
    return pattern === undefined ? topics : topics.filter(compileChannelGlob(pattern));
  }

  /** The number of subscribers to `topic`. */
  subscribers(kind: TopicKind, topic: string): number {
    return this.#topics[kind].count(topic);
  }

  #deliver(kind: TopicKind, topic: string, channel: string, message: string): number {
    const receivers = this.#topics[kind].get(topic);
    for (const receiver of receivers)
      this.#boundary.afterLeaving(receiver, message, channel, topic);
    return receivers.length;
  }
}

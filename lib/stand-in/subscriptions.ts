import { KeyMap } from '../core/key-map.js';
import type { PubSub, Receiver, TopicKind } from '../engine/audience/pub-sub.js';
import { push } from '../protocol/reply.js';
import type { Client } from './server/client.js';

/** What one session has subscribed to. */
export class Subscriptions {
  /** The number of subscriptions of all kinds. */
  size = 0;
  readonly #hub: PubSub;
  readonly #client: Client;
  readonly #kinds: {
    [Kind in TopicKind]?: { topics: KeyMap<string, string>; receiver: Receiver };
  } = {};

  constructor(hub: PubSub, client: Client) {
    this.#hub = hub;
    this.#client = client;
  }

  /** The topics of one kind. */
  topics(kind: TopicKind): string[] {
    return [...(this.#kinds[kind]?.topics.values ?? [])];
  }

  /** The number of subscriptions of one kind. */
  count(kind: TopicKind): number {
    return this.#kinds[kind]?.topics.values.length ?? 0;
  }

  /** Subscribes, unless that has been done. */
  add(kind: TopicKind, topic: string): void {
    const ofKind = (this.#kinds[kind] ??= { topics: new KeyMap(), receiver: this.#receiver(kind) });
    if (!this.#hub.subscribe(kind, topic, ofKind.receiver)) return;
    ofKind.topics.set(topic, topic);
    this.size++;
  }

  /** Unsubscribes, if subscribed. */
  remove(kind: TopicKind, topic: string): void {
    const ofKind = this.#kinds[kind];
    if (!ofKind?.topics.delete(topic)) return;
    this.#hub.unsubscribe(kind, topic, ofKind.receiver);
    this.size--;
  }

  /** Unsubscribes from everything. */
  clear(): void {
    for (const kind of Object.keys(this.#kinds) as TopicKind[]) {
      for (const topic of this.topics(kind)) this.remove(kind, topic);
    }
  }

  #receiver(kind: TopicKind): Receiver {
    return (message, channel, topic) => {
      const heading =
        kind === 'pattern' ? ['pmessage', topic] : [kind === 'shard' ? 'smessage' : 'message'];
      this.#client.send(push([...heading, channel, message]));
    };
  }
}

import { PubSub } from '../../engine/audience/pub-sub.js';
import type { Engine } from '../../engine/engine.js';

/** What a message is published to. */
export type ChannelKind = 'channel' | 'shard';

/** The other hubs that a message goes on to. They may include the hub that it started from. */
export type Reach = (kind: ChannelKind, channel: string) => readonly Hub[];

/** One node's subscriptions. What is published here reaches those of other nodes too. */
export class Hub extends PubSub {
  readonly #engine: Engine;
  readonly #reach: Reach;

  constructor(engine: Engine, reach: Reach) {
    super(engine);
    this.#engine = engine;
    this.#reach = reach;
  }

  /** As in Redis, it counts only its own subscribers. */
  override publish(kind: ChannelKind, channel: string, message: string): number {
    for (const hub of this.#reach(kind, channel)) {
      if (hub === this || hub.#deliver(kind, channel, message) === 0) continue;
      // Another engine is in no command, at whose end it would hand the message over.
      if (hub.#engine !== this.#engine) this.#engine.afterLeaving(() => hub.#engine.catchUp());
    }
    return this.#deliver(kind, channel, message);
  }

  #deliver(kind: ChannelKind, channel: string, message: string): number {
    return super.publish(kind, channel, message);
  }
}

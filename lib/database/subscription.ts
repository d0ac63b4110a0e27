import Denque from 'denque';
import { onAbort } from '../core/abort.js';
import { signalRule } from '../core/blocking.js';
import { KeyloftError } from '../core/error.js';
import { Inspectable, SUMMARY } from '../core/inspectable.js';
import { limit, oneOf, type Rules } from '../core/options.js';
import { toBytes } from '../encoding/bytes.js';
import { pubSubOf, type Receiver, type TopicKind } from '../engine/audience/pub-sub.js';
import type { Store } from '../engine/store.js';

/** A published message. */
export interface Message<Text = string> {
  message: Text;
  /** The channel that it was sent to. */
  channel: Text;
}

/** The options of a subscription that is read as an async iterator. */
export interface SubscribeOptions {
  /** The most unread messages to hold. Defaults to 10,000. */
  capacity?: number;
  /**
   * What one message too many does. With `'error'`, the default, the subscription ends, and the
   * reader gets an error after the messages that were held.
   */
  overflow?: 'error' | 'drop-oldest';
  /** Ends the subscription. */
  signal?: AbortSignal;
}

export const subscribeRules: Rules<SubscribeOptions> = {
  capacity: limit,
  overflow: /* @__PURE__ */ oneOf(['error', 'drop-oldest']),
  signal: signalRule,
};

/** A live subscription. `using` ends it. */
export class Subscription extends Inspectable {
  #leave: (() => void) | undefined;

  /** @internal Subscriptions come from `subscribe`, `psubscribe` and `ssubscribe`. */
  constructor(
    engine: Store['engine'],
    kind: TopicKind,
    topics: readonly string[],
    listener: (message: never, channel: never) => unknown,
    asBytes: boolean,
  ) {
    super();
    const pubSub = pubSubOf(engine);
    const { onClose } = engine;
    // A message may already be on its way when the subscription ends. The flag is kept here, so
    // that a delivery reads nothing but this scope on its way to the listener.
    let isActive = true;
    const receiver: Receiver = (message, channel) => {
      if (!isActive) return undefined;
      if (asBytes) return listener(toBytes(message) as never, toBytes(channel) as never);
      return listener(message as never, channel as never);
    };
    const end = (): void => this.unsubscribe();
    for (const topic of topics) pubSub.subscribe(kind, topic, receiver);
    onClose.add(end);
    this.#leave = () => {
      isActive = false;
      for (const topic of topics) pubSub.unsubscribe(kind, topic, receiver);
      onClose.delete(end);
    };
  }

  /** Whether messages still arrive. */
  get active(): boolean {
    return this.#leave !== undefined;
  }

  /** Ends the subscription. */
  unsubscribe(): void {
    this.#leave?.();
    this.#leave = undefined;
  }

  [Symbol.dispose](): void {
    this.unsubscribe();
  }

  /** @internal */
  [SUMMARY](): object {
    return { active: this.active };
  }
}

type Read<Text> = IteratorResult<Message<Text>, undefined>;

/** A subscription to read with `for await`. Leaving the loop ends it. */
export class MessageStream<Text = string>
  extends Subscription
  implements AsyncIterableIterator<Message<Text>>
{
  readonly #unread = new Denque<Message<Text>>();
  readonly #readers = new Denque<(read: Read<Text>) => void>();
  readonly #options: SubscribeOptions;
  #stopListening: (() => void) | undefined;
  #failure: KeyloftError | undefined;
  #dropped = 0;

  /** @internal Streams come from `subscribe`, `psubscribe` and `ssubscribe`. */
  constructor(
    engine: Store['engine'],
    kind: TopicKind,
    topics: readonly string[],
    options: SubscribeOptions,
    asBytes: boolean,
  ) {
    super(engine, kind, topics, (message, channel) => this.#receive({ message, channel }), asBytes);
    this.#options = { ...options };
    if (options.signal?.aborted) this.unsubscribe();
    else this.#stopListening = options.signal && onAbort(options.signal, () => this.unsubscribe());
  }

  /** How many messages `'drop-oldest'` has dropped. */
  get dropped(): number {
    return this.#dropped;
  }

  /** Ends the subscription. The messages that have arrived can still be read. */
  override unsubscribe(): void {
    super.unsubscribe();
    this.#stopListening?.();
    while (this.#readers.length > 0) this.#readers.shift()!({ done: true, value: undefined });
  }

  /** The next message, once there is one. */
  async next(): Promise<Read<Text>> {
    const value = this.#unread.shift();
    if (value) return { done: false, value };
    if (this.active) return new Promise((resolve) => this.#readers.push(resolve));
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
    return { done: true, value: undefined };
  }

  /** Ends the subscription, and drops any unread messages. */
  async return(): Promise<Read<Text>> {
    this.unsubscribe();
    this.#unread.clear();
    this.#failure = undefined;
    return this.next();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  /** @internal */
  override [SUMMARY](): object {
    return { active: this.active, unread: this.#unread.length, dropped: this.#dropped };
  }

  #receive(value: Message<Text>): void {
    const { capacity = 10_000, overflow } = this.#options;
    if (this.#readers.length > 0) return this.#readers.shift()!({ done: false, value });
    if (this.#unread.length < capacity) {
      this.#unread.push(value);
    } else if (overflow === 'drop-oldest') {
      this.#unread.shift();
      this.#unread.push(value);
      this.#dropped++;
    } else {
      this.#failure = new KeyloftError(`OVERFLOW the subscriber fell ${capacity} messages behind`);
      this.unsubscribe();
    }
  }
}

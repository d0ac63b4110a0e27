import type { EventEmitter } from 'node:events';
import type { RedisClient } from '../../../lib/adapters/redis-tier.js';

type Methods = Record<string, Function>;
type Interceptor = (send: () => Promise<unknown>, command: string) => Promise<unknown>;

/** Stands between a tier and its client, to watch and spoil one process's traffic on any server. */
export class Tap {
  /** For the tier. */
  readonly client: RedisClient;
  /** Each command so far, as text. */
  readonly commands: string[] = [];
  intercept: Interceptor = (send) => send();
  /** Whether messages vanish, with no sign of a broken connection. */
  deaf = false;
  /** Picks single messages to vanish. */
  loses = (_text: string) => false;
  /** The number of held commands that have run. */
  held = 0;
  #cut = false;
  readonly #subscribers: EventEmitter[] = [];

  constructor(client: RedisClient) {
    const real = client as unknown as Methods;
    const method = real.defineCommand ? 'call' : 'sendCommand';
    const replacements: Record<string, unknown> = {
      [method]: (...args: unknown[]) => {
        const command = args.flat().join(' ');
        this.commands.push(command);
        if (this.#cut) return Promise.reject(new Error('The network is down'));
        return this.intercept(() => real[method](...args), command);
      },
      duplicate: (...args: unknown[]) => this.#watch(real.duplicate(...args)),
    };
    this.client = new Proxy(client, { get: (_, name: string) => replacements[name] ?? real[name] });
  }

  /** Fails every command, breaks the subscription and lets no new one hear, until the returned function is called. */
  cut(): () => void {
    this.#cut = true;
    for (const subscriber of this.#subscribers) subscriber.emit('error', new Error('Cut off'));
    return () => (this.#cut = false);
  }

  /** Holds each command `before` or `after` it runs, until the returned function is called. */
  hold(when: 'before' | 'after', matches = (_command: string) => true): () => void {
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    this.intercept = async (send, command) => {
      if (!matches(command)) return send();
      if (when === 'before') await released;
      const reply = await send();
      this.held++;
      await released;
      return reply;
    };
    return release;
  }

  #watch(subscriber: Methods) {
    const { on, subscribe } = subscriber;
    const unlessDeaf =
      (listener: Function) =>
      (...args: unknown[]) =>
        this.#cut || this.deaf || this.loses(args.join()) || listener(...args);
    subscriber.on = (event: string, listener: Function) =>
      on.call(subscriber, event, event === 'message' ? unlessDeaf(listener) : listener);
    subscriber.subscribe = (channel: string, listener?: Function) =>
      subscribe.call(subscriber, channel, ...(listener ? [unlessDeaf(listener)] : []));
    this.#subscribers.push(subscriber as unknown as EventEmitter);
    return subscriber;
  }
}

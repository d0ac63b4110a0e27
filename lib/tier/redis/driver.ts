import { createHash } from 'node:crypto';
import { check } from '../../core/options.js';
import { hasMethod } from '../../loading/options.js';

/** A client or a cluster client, from ioredis, iovalkey or node-redis. */
export interface RedisClient {
  duplicate(...args: never[]): unknown;
  sendCommand(...args: never[]): unknown;
}

/** Is told what happens to a subscription. */
interface Listener {
  message(text: string): void;
  /** Messages may have been lost. */
  broken(cause?: unknown): void;
}

/** A connection of our own, on one channel. */
export interface Subscription {
  /** Resolves once Redis has confirmed it. */
  readonly ready: Promise<unknown>;
  close(): void;
}

/** The little that is needed of a client, whichever library it is from. */
export interface Driver {
  readonly isCluster: boolean;
  /** The client's `keyPrefix`, or nothing. */
  readonly prefix: string;
  readonly database: number;
  /** Runs a script or its digest on the node that has the `keys`, which are given the prefix. */
  send(
    command: 'eval' | 'evalsha',
    script: string,
    keys: string[],
    args: string[],
  ): Promise<unknown>;
  subscribe(channel: string, listener: Listener): Subscription;
}

interface Emitter {
  on(event: string, listener: (...args: never[]) => void): unknown;
  connect(): Promise<unknown>;
}

interface Ioredis extends Emitter {
  readonly isCluster: boolean;
  readonly options?: { keyPrefix?: string; db?: number };
  call(command: string, args: string[]): Promise<unknown>;
  duplicate(...args: object[]): Ioredis;
  subscribe(channel: string): Promise<unknown>;
  disconnect(): void;
}

interface NodeRedis extends Emitter {
  readonly options?: { keyPrefix?: string | Buffer; database?: number };
  /** A cluster client's. */
  readonly _options?: NodeRedis['options'];
  sendCommand(...args: unknown[]): Promise<unknown>;
  duplicate(): NodeRedis;
  subscribe(channel: string, listener: (text: string) => void): Promise<unknown>;
  /** Since version 5. */
  destroy?(): unknown;
  disconnect(): unknown;
}

export const ignore = (): void => {};

/** Throws a `TypeError` unless `client` is from one of the libraries. */
export function driverFor(client: RedisClient): Driver {
  const has = (method: string): boolean => hasMethod(client, method);
  check('client', client, [
    'an ioredis or node-redis client',
    () => has('duplicate') && has('sendCommand'),
  ]);
  return has('defineCommand')
    ? ioredisDriver(client as unknown as Ioredis)
    : nodeRedisDriver(client as unknown as NodeRedis, has('nodeClient'));
}

function ioredisDriver(client: Ioredis): Driver {
  const { isCluster } = client;
  return {
    isCluster,
    prefix: client.options?.keyPrefix ?? '',
    database: Number(client.options?.db ?? 0),
    send: (command, script, keys, args) =>
      client.call(command, [script, String(keys.length), ...keys, ...args]),
    subscribe(channel, listener) {
      const options = { lazyConnect: true, enableOfflineQueue: true };
      const own = isCluster ? client.duplicate([], options) : client.duplicate(options);
      own.on('message', (_channel: string, text: string) => listener.message(text));
      for (const event of ['error', 'close']) own.on(event, (cause) => listener.broken(cause));
      return {
        ready: own.connect().then(() => own.subscribe(channel)),
        close: () => own.disconnect(),
      };
    },
  };
}

function nodeRedisDriver(client: NodeRedis, isCluster: boolean): Driver {
  // Replies must have their default types, whatever the user has mapped them to.
  const options = { typeMapping: {} };
  const { keyPrefix = '', database = 0 } = client.options ?? client._options ?? {};
  const prefix = String(keyPrefix);
  return {
    isCluster,
    prefix,
    database,
    send(command, script, bareKeys, args) {
      // Unlike ioredis, it does not prefix the keys of a raw command.
      const keys = bareKeys.map((key) => prefix + key);
      const words = [command, script, String(keys.length), ...keys, ...args];
      return isCluster
        ? client.sendCommand(keys[0], false, words, options)
        : client.sendCommand(words, options);
    },
    subscribe(channel, listener) {
      const own = client.duplicate();
      let closed = false;
      // It throws or rejects if the client is closed already.
      const end = async (): Promise<unknown> => (own.destroy ? own.destroy() : own.disconnect());
      const close = (): void => {
        closed = true;
        end().catch(ignore);
      };
      for (const event of ['error', 'node-error', 'end']) {
        own.on(event, (cause) => listener.broken(cause));
      }
      const ready = own
        .connect()
        .then(() => closed || own.subscribe(channel, (text) => listener.message(text)))
        // A socket that was still being dialled survives being closed.
        .finally(() => closed && close());
      return { ready, close };
    },
  };
}

/** A Lua script, which is sent in full only to a server that does not know it. */
export class Script<Reply> {
  readonly #source: string;
  #digest: string | undefined;

  constructor(source: string) {
    this.#source = source;
  }

  /** All the `keys` must be in one slot. */
  async run(driver: Driver, keys: string[], args: string[]): Promise<Reply> {
    this.#digest ??= createHash('sha1').update(this.#source).digest('hex');
    try {
      return (await driver.send('evalsha', this.#digest, keys, args)) as Reply;
    } catch (error) {
      if (!String((error as Error).message).startsWith('NOSCRIPT')) throw error;
      return (await driver.send('eval', this.#source, keys, args)) as Reply;
    }
  }
}

import { randomBytes } from 'node:crypto';

export const ignore = (): void => {};

/**
 * A pub/sub channel. Clients prefix no channel, and all databases share them, so its full name has
 * the client's prefix and database. A pool knows the database only once it has lent a connection.
 */
export interface Channel {
  readonly name: string;
}

/** An argument of a script. A channel arrives as its full name. */
export type Argument = string | Channel;

/** Is told what happens to a subscription. */
export interface Listener {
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
  /** Where the client was told to connect, for messages. It holds no credentials. */
  readonly address: string;
  /** The client's `keyPrefix`, or nothing. */
  readonly prefix: string;
  /** Calls `work` with a connection, which is its to use until it settles. */
  use<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result>;
  subscribe(channel: Channel, listener: Listener): Subscription;
}

/** A server, as both libraries' options give it. */
export interface Endpoint {
  host?: string;
  port?: number;
  path?: string | null;
}

export function addressOf({ host = 'localhost', port = 6379, path }: Endpoint = {}): string {
  return path || `${host}:${port}`;
}

export const withoutCredentials = (url: string): string => url.replace(/^.*@|\?.*$/g, '');

export type ScriptCommand = 'eval' | 'evalsha';

/**
 * What an older Redis or an ACL answers to the `CLIENT` commands of a handshake. No script sends one,
 * so this is another request's reply, and the only sign of trouble from a client that stays unready.
 */
const HANDSHAKE_ERROR = /CLIENT HELP|'client[|']/;

/** Several copies of this module may share a client, so a count alone would not be unique. */
let series: string | undefined;
let requests = 0;

/**
 * A client's way to Redis, which believes a reply only if it names its request.
 *
 * RESP pairs replies with requests by order alone. A client that loses count, as node-redis 5 can
 * when its socket is reset, gives every later reply to the wrong request until it connects again.
 * So a request ends with an id, which its script echoes, and a wrong echo forces a new connection.
 *
 * An error reply has no room for an id. It may be another request's, so it never shows that a script
 * did not run. Clients also resend commands by themselves: every script must be safe to run twice.
 */
export abstract class Connection {
  readonly #prefix: string;
  readonly #database: number;
  #restarts = 0;

  constructor(prefix: string, database = 0) {
    this.#prefix = prefix;
    this.#database = database;
  }

  /** The full name of a channel. Text is left as it is. */
  textOf(argument: Argument): string {
    if (typeof argument === 'string') return argument;
    return `${this.#prefix}${argument.name}${this.#database || ''}`;
  }

  /** Runs a script that replies with its last argument and its result, and gives the result. */
  async evaluate(
    command: ScriptCommand,
    script: string,
    keys: string[],
    args: Argument[],
  ): Promise<unknown> {
    const id = (series ??= randomBytes(6).toString('base64url')) + (requests++).toString(36);
    const texts = args.map((argument) => this.textOf(argument));
    texts.push(id);
    const restarts = this.#restarts;
    let reply: unknown;
    try {
      reply = await this.send(command, script, keys, texts);
    } catch (error) {
      if (!HANDSHAKE_ERROR.test(String(error))) throw error;
    }
    if (Array.isArray(reply) && reply[0] === id) {
      if (reply[1] instanceof Error) throw reply[1];
      return reply[1] ?? null;
    }
    // One restart serves all the requests that were sent before it.
    if (restarts === this.#restarts) {
      this.#restarts++;
      this.restart(keys[0]);
    }
    throw new Error("the client gave another request's reply, so its connection is being replaced");
  }

  /** Sends a command to the node that has the `keys`, which are given the prefix. */
  protected abstract send(
    command: ScriptCommand,
    script: string,
    keys: string[],
    args: string[],
  ): Promise<unknown>;

  /** Makes the client connect again to the node that has `key`, as it would after a reset. */
  protected abstract restart(key: string): void;
}

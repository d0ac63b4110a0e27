import {
  addressOf,
  Connection,
  type Driver,
  type Endpoint,
  type ScriptCommand,
  withoutCredentials,
} from './connection.js';

/** A client or a cluster client, from ioredis or iovalkey. */
export interface Ioredis {
  readonly isCluster?: boolean;
  readonly status?: string;
  readonly options?: Endpoint & {
    keyPrefix?: string;
    db?: number;
    enableAutoPipelining?: boolean;
    sentinels?: unknown;
    /** The primary's, among the sentinels. */
    name?: string;
  };
  readonly startupNodes?: (Endpoint | string | number)[];
  call(command: string, args: string[]): Promise<unknown>;
  createBuiltinCommand(name: string): { string(this: Ioredis, args: string[]): Promise<unknown> };
  duplicate(...args: object[]): Ioredis;
  on(event: string, listener: (...args: never[]) => void): unknown;
  connect(): Promise<unknown>;
  subscribe(channel: string): Promise<unknown>;
  disconnect(reconnect?: boolean): void;
}

class IoredisConnection extends Connection {
  readonly #client: Ioredis;

  constructor(client: Ioredis, prefix: string) {
    super(prefix, Number(client.options?.db ?? 0));
    this.#client = client;
  }

  protected send(
    command: ScriptCommand,
    script: string,
    keys: string[],
    args: string[],
  ): Promise<unknown> {
    const client = this.#client;
    const words = [script, String(keys.length), ...keys, ...args];
    // Auto-pipelining takes the script for the key, and so mixes nodes in one pipeline, which a
    // cluster client refuses. In ioredis 4 it breaks `call`. A command made like this skips it.
    return client.options?.enableAutoPipelining
      ? client.createBuiltinCommand(command).string.call(client, words)
      : client.call(command, words);
  }

  protected restart(): void {
    // One that is dialling will have a new connection anyway, and this would end it for good.
    if (!this.#client.status?.endsWith('connecting')) this.#client.disconnect(true);
  }
}

function describe({ options, startupNodes: [seed] = [] }: Ioredis): string {
  if (options?.sentinels) return `the sentinels' ${options.name}`;
  if (typeof seed === 'number') return addressOf({ port: seed });
  return typeof seed === 'string' ? withoutCredentials(seed) : addressOf(seed ?? options);
}

export function ioredisDriver(client: Ioredis): Driver {
  const isCluster = client.isCluster === true;
  const prefix = client.options?.keyPrefix ?? '';
  const connection = new IoredisConnection(client, prefix);
  return {
    isCluster,
    address: describe(client),
    prefix,
    use: (work) => work(connection),
    subscribe(channel, listener) {
      const options = { lazyConnect: true, enableOfflineQueue: true };
      const own = isCluster ? client.duplicate([], options) : client.duplicate(options);
      own.on('message', (_channel: string, text: string) => listener.message(text));
      for (const event of ['error', 'close']) own.on(event, (cause) => listener.broken(cause));
      return {
        ready: own.connect().then(() => own.subscribe(connection.textOf(channel))),
        close: () => own.disconnect(),
      };
    },
  };
}

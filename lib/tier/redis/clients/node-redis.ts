import {
  addressOf,
  Connection,
  type Driver,
  type Endpoint,
  ignore,
  type ScriptCommand,
  withoutCredentials,
} from './connection.js';

/** A client or a cluster client. */
export interface NodeRedis {
  readonly options?: { keyPrefix?: string | Buffer; database?: number; socket?: Endpoint };
  /** A cluster client's, since version 5. */
  readonly _options?: { rootNodes: { url?: string; socket?: Endpoint }[] };
  readonly isReady?: boolean;
  /** A cluster client's. */
  readonly masters?: { client?: NodeRedis }[];
  sendCommand(...args: unknown[]): Promise<unknown>;
  duplicate(overrides?: object): NodeRedis;
  on(event: string, listener: (cause?: unknown) => void): unknown;
  connect(): Promise<unknown>;
  subscribe(channel: string, listener: (text: string) => void): Promise<unknown>;
  disconnect(): unknown;
  /** Since version 5. */
  destroy?(): unknown;
  _getQueue?(): { flushWaitingForReply(error: Error): void };
}

/** Calls `work` with a client, or with the cluster client. */
type Lend = <Result>(work: (client: NodeRedis) => Promise<Result>) => Promise<Result>;

/** What `createClientPool` gives. */
export interface Pool {
  readonly execute: Lend;
}

/** What `createSentinel` gives. Its public `use` would make every other command wait. */
export interface Sentinel {
  _execute<Result>(
    isReadonly: false,
    work: (client: NodeRedis) => Promise<Result>,
  ): Promise<Result>;
}

/** Replies must have their default types, whatever the user has mapped them to. */
const DEFAULT_TYPES = { typeMapping: {} };

class NodeRedisConnection extends Connection {
  readonly #client: NodeRedis;
  readonly #prefix: string;
  readonly #isCluster: boolean;

  constructor(client: NodeRedis, prefix: string, isCluster: boolean) {
    super(prefix, client.options?.database);
    this.#client = client;
    this.#prefix = prefix;
    this.#isCluster = isCluster;
  }

  protected send(
    command: ScriptCommand,
    script: string,
    bareKeys: string[],
    args: string[],
  ): Promise<unknown> {
    // Unlike ioredis, it does not prefix the keys of a raw command.
    const keys = bareKeys.map((key) => this.#prefix + key);
    const words = [command, script, String(keys.length), ...keys, ...args];
    return this.#isCluster
      ? this.#client.sendCommand(keys[0], false, words, DEFAULT_TYPES)
      : this.#client.sendCommand(words, DEFAULT_TYPES);
  }

  /** Redis hangs up on a raw QUIT, which needs no permission, and the client then reconnects. */
  protected restart(key: string): void {
    const client = this.#client;
    if (!this.#isCluster) return quit(client);
    client.sendCommand(this.#prefix + key, false, ['QUIT']).catch(ignore);
    for (const node of client.masters!) if (node.client?.isReady === false) quit(node.client);
  }
}

function quit(client: NodeRedis): void {
  // If the replies to its handshake went astray, it waits for them for ever and sends nothing.
  if (!client.isReady) client._getQueue?.().flushWaitingForReply(new Error('Replies out of step'));
  client.sendCommand(['QUIT']).catch(ignore);
}

export const clientDriver = (client: NodeRedis): Driver =>
  driver(client, addressOf(client.options?.socket), (work) => work(client));

export function clusterDriver(cluster: NodeRedis): Driver {
  const { url, socket } = cluster._options?.rootNodes[0] ?? {};
  const address = url ? withoutCredentials(url) : socket ? addressOf(socket) : 'a cluster';
  return driver(cluster, address, (work) => work(cluster), true);
}

export const sentinelDriver = (sentinel: Sentinel): Driver =>
  driver(sentinel, "the sentinels' primary", (work) => sentinel._execute(false, work));

export const poolDriver = (pool: Pool): Driver =>
  driver(pool, "a pool's server", async (work) => {
    // In some versions, a task that rejects also causes an unhandled rejection.
    const [outcome] = await pool.execute((client) => Promise.allSettled([work(client)]));
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });

function driver(source: object, address: string, lend: Lend, isCluster = false): Driver {
  const { _keyPrefix, options } = source as Partial<NodeRedis> & { _keyPrefix?: string | Buffer };
  const prefix = String(_keyPrefix ?? options?.keyPrefix ?? '');
  const connections = new WeakMap<NodeRedis, NodeRedisConnection>();
  const connectionOf = (client: NodeRedis): NodeRedisConnection => {
    if (!connections.has(client)) {
      connections.set(client, new NodeRedisConnection(client, prefix, isCluster));
    }
    return connections.get(client)!;
  };
  return {
    isCluster,
    address,
    prefix,
    use: (work) => lend((client) => work(connectionOf(client))),
    subscribe(channel, listener) {
      let own: NodeRedis | undefined;
      let closed = false;
      // It throws or rejects if the client is closed already.
      const end = async (): Promise<unknown> => (own?.destroy ? own.destroy() : own?.disconnect());
      const close = (): void => {
        closed = true;
        end().catch(ignore);
      };
      const open = async (client: NodeRedis): Promise<void> => {
        if (closed) return;
        // A cluster client then connects to one node, and the others may be down.
        own = isCluster ? client.duplicate({ minimizeConnections: true }) : client.duplicate();
        for (const event of ['error', 'node-error', 'end']) {
          own.on(event, (cause) => listener.broken(cause));
        }
        await own.connect();
        const name = connectionOf(client).textOf(channel);
        if (!closed) await own.subscribe(name, (text) => listener.message(text));
      };
      // The lent client is only a pattern, and goes back at once.
      const ready = lend(async (client) => client)
        .then(open)
        // A socket that was still being dialled survives being closed.
        .finally(() => closed && close());
      return { ready, close };
    },
  };
}

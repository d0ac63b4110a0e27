// The order in which a client's events, statuses and replies come. orders.json holds what a real
// server gives over a socket: with REDIS_SERVER set, it is checked against one, and `-u` records it.

import { readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { StandIn } from 'keyloft/stand-in';
import { format } from 'prettier';
import { describe, expect, it, onTestFinished } from 'vitest';
import { constructOn } from '../../lib/adapters/clients/ioredis-hook.js';
import { createOn } from '../../lib/adapters/clients/node-redis-hook.js';
import {
  adoptIoredis,
  ioredisVersions,
  next,
  type NodeRedisClient,
  nodeRedisVersions,
} from '../clients/versions.js';
import { freePort, startRedis } from '../support/redis-server.js';

/** Where a client is aimed: at a server that is up, or at one that refuses connections. */
interface Server {
  ioredis(library: typeof Redis, options: object, refuses: boolean): Redis;
  nodeRedis(library: Parameters<typeof createOn>[0], options: object, refuses: boolean): object;
}

/** Notes each event, the promise job that follows it, and each outcome, with the status then. */
class Log {
  readonly lines: string[] = [];

  constructor(
    client: NodeJS.EventEmitter,
    readonly status: () => string,
  ) {
    const events = 'wait connecting connect ready reconnecting close end error select message';
    for (const event of events.split(' ')) {
      client.on(event, () => {
        this.note(event);
        queueMicrotask(() => this.note('job'));
      });
    }
  }

  note(what: string) {
    this.lines.push(`${what}@${this.status()}`);
  }

  async outcome(name: string, promise: Promise<unknown>) {
    await promise.then(
      () => this.note(name),
      () => this.note(`${name} failed`),
    );
  }

  /** Work that is already due, all of which a socket's reply would wait for. */
  async busyWork() {
    process.nextTick(() => this.note('tick'));
    for (let job = 0; job < 50; job++) await Promise.resolve();
    this.note('jobs');
  }
}

interface Stage<Client> {
  open: (options?: object, refuses?: boolean) => { client: Client; log: Log };
  /** Sends a command on another connection. */
  other: (...argv: [string, ...string[]]) => Promise<unknown>;
}

type Scenarios<Client> = Record<string, (stage: Stage<Client>) => Promise<Log>>;

/** Blocks until `pending` is due, so that its callback comes before the next immediates. */
function overdue(pending: Promise<unknown>): Promise<unknown> {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  return pending;
}

/** A reply amid other work, for each way in which that work can follow a loop of commands. */
function afterBusyLoop<Client extends { get(key: string): Promise<unknown> }>(
  connect: (stage: Stage<Client>) => Promise<{ client: Client; log: Log }>,
): Scenarios<Client> {
  const after = (pause: () => unknown) => async (stage: Stage<Client>) => {
    const { client, log } = await connect(stage);
    for (let i = 0; i < 100; i++) await client.get('k');
    await pause();
    await Promise.all([log.outcome('get', client.get('k')), log.busyWork()]);
    return log;
  };
  return {
    'a reply amid other work': after(() => {}),
    'a reply amid work from a timer': after(() => overdue(sleep(1))),
    'a reply amid work from I/O': after(() => overdue(stat(new URL(import.meta.url)))),
  };
}

const IOREDIS: Scenarios<Redis> = {
  async connecting({ open }) {
    const { client, log } = open({ db: 1, connectionName: 'app' });
    await log.outcome('get', client.get('k'));
    return log;
  },
  async 'connecting with no handshake'({ open }) {
    const { client, log } = open({ enableReadyCheck: false, disableClientInfo: true });
    await log.outcome('get', client.get('k'));
    return log;
  },
  async 'connecting lazily'({ open }) {
    const { client, log } = open({ lazyConnect: true, disableClientInfo: true });
    await Promise.all([
      log.outcome('connected', client.connect()),
      log.outcome('get', client.get('k')),
    ]);
    return log;
  },
  async 'being refused'({ open }) {
    const { client, log } = open({ retryStrategy: (n: number) => (n < 2 ? 1 : null) }, true);
    await Promise.all([log.outcome('get', client.get('k')), next(client, 'end')]);
    return log;
  },
  ...afterBusyLoop(async ({ open }) => open()),
  async reconnecting({ open, other }) {
    const { client, log } = open();
    await client.get('k');
    void other('CLIENT', 'KILL', 'ID', `${await client.client('ID')}`);
    await next(client, 'close');
    await log.outcome('get', client.get('k'));
    return log;
  },
  async subscribing({ open, other }) {
    const { client, log } = open();
    await client.get('k');
    await log.outcome('subscribe', client.subscribe('a', 'b'));
    await Promise.all([next(client, 'message'), other('PUBLISH', 'a', 'text')]);
    void other('CLIENT', 'KILL', 'TYPE', 'pubsub');
    await next(client, 'ready');
    await log.outcome('unsubscribe', client.unsubscribe('a', 'b'));
    return log;
  },
  async quitting({ open }) {
    const { client, log } = open();
    for (let i = 0; i < 100; i++) await client.get('k');
    const quit = log.outcome('quit', client.quit()).then(() => log.busyWork());
    await Promise.all([quit, next(client, 'end')]);
    return log;
  },
  async disconnecting({ open }) {
    const { client, log } = open();
    for (let i = 0; i < 100; i++) await client.get('k');
    const pending = log.outcome('get', client.get('k'));
    client.disconnect();
    await Promise.all([pending, log.busyWork(), next(client, 'end')]);
    return log;
  },
  async 'disconnecting at once'({ open }) {
    const { client, log } = open();
    const pending = log.outcome('get', client.get('k'));
    client.disconnect();
    await Promise.all([pending, next(client, 'end')]);
    return log;
  },
  async 'disconnecting while the socket opens'({ open }) {
    const { client, log } = open({ disableClientInfo: true });
    await next(client, 'connecting');
    client.disconnect();
    await next(client, 'end');
    return log;
  },
};

const NODE_REDIS: Scenarios<NodeRedisClient> = {
  async connecting({ open }) {
    const { client, log } = open({ database: 1, name: 'app' });
    const connected = log.outcome('connected', client.connect());
    await Promise.all([connected, log.busyWork()]);
    await log.outcome('get', client.get('k'));
    return log;
  },
  async 'being refused'({ open }) {
    const reconnectStrategy = (n: number) => (n < 1 ? 1 : false);
    const { client, log } = open({ socket: { reconnectStrategy } }, true);
    await log.outcome('connected', client.connect());
    return log;
  },
  ...afterBusyLoop(async ({ open }) => {
    const opened = open();
    await opened.client.connect();
    return opened;
  }),
  async reconnecting({ open, other }) {
    const { client, log } = open();
    await client.connect();
    void other('CLIENT', 'KILL', 'ID', `${await client.clientId()}`);
    await next(client, 'ready');
    await log.outcome('get', client.get('k'));
    return log;
  },
  async subscribing({ open, other }) {
    const { client, log } = open();
    await client.connect();
    await log.outcome(
      'subscribe',
      client.subscribe('a', () => client.emit('message')),
    );
    await Promise.all([next(client, 'message'), other('PUBLISH', 'a', 'text')]);
    void other('CLIENT', 'KILL', 'TYPE', 'pubsub');
    await next(client, 'ready');
    await log.outcome('unsubscribe', client.unsubscribe('a'));
    return log;
  },
  async 'a message whose listener asks for a tick'({ open }) {
    const [{ client, log }, { client: publisher }] = [open(), open()];
    await Promise.all([client.connect(), publisher.connect()]);
    for (let i = 0; i < 10; i++) await Promise.all([client.get('k'), publisher.get('k')]);
    await client.subscribe('a', () => {
      client.emit('message');
      process.nextTick(() => log.note('tick'));
    });
    await Promise.all([next(client, 'message'), publisher.publish('a', 'text')]);
    return log;
  },
  async quitting({ open }) {
    const { client, log } = open();
    await client.connect();
    await log.outcome('get', client.get('k'));
    await Promise.all([log.outcome('quit', client.quit()), log.busyWork()]);
    return log;
  },
  async disconnecting({ open }) {
    const { client, log } = open();
    await client.connect();
    await Promise.all([
      log.outcome('get', client.get('k')),
      log.outcome('gone', client.disconnect()),
    ]);
    return log;
  },
};

type Run = (server: Server) => Promise<string>;

function runsOf<Client>(
  name: string,
  scenarios: Scenarios<Client>,
  open: (server: Server, options: object, refuses: boolean) => { client: Client; log: Log },
): [string, Run][] {
  return Object.entries(scenarios).map(([title, scenario]) => [
    `${name}, ${title}`,
    async (server) => {
      const other = adoptIoredis(server.ioredis(ioredisVersions()[0].library.Redis, {}, false));
      await other.ping();
      const log = await scenario({
        open: (options = {}, refuses = false) => open(server, options, refuses),
        other: (...argv) => other.call(...argv),
      });
      // Anything that comes late belongs in the order too.
      await sleep(5);
      return log.lines.join(' ');
    },
  ]);
}

const runs = [
  ...ioredisVersions().flatMap(({ name, library }) =>
    runsOf(name, IOREDIS, (server, options, refuses) => {
      const all = { retryStrategy: () => 1, ...options };
      const client = adoptIoredis(server.ioredis(library.Redis, all, refuses));
      return { client, log: new Log(client, () => client.status) };
    }),
  ),
  ...nodeRedisVersions().flatMap(({ name, library }) =>
    runsOf(name, NODE_REDIS, (server, options, refuses) => {
      const all = { socket: { reconnectStrategy: 1 }, ...options };
      const client = server.nodeRedis(library, all, refuses) as NodeRedisClient;
      onTestFinished(async () => {
        if (client.isOpen) await client.disconnect();
      });
      const status = () => (client.isReady ? 'ready' : client.isOpen ? 'open' : 'closed');
      return { client, log: new Log(client, status) };
    }),
  ),
];

it.runIf(process.env.REDIS_SERVER)('has recorded what Redis gives', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const closedPort = await freePort();
  const at = (refuses: boolean) => ({ host: redis.host, port: refuses ? closedPort : redis.port });
  const server: Server = {
    ioredis: (Client, options, refuses) => new Client({ ...options, ...at(refuses) }),
    nodeRedis: (library, options, refuses) => {
      const socket = { ...Object(options).socket, ...at(refuses) };
      return library.createClient({ ...options, socket } as never);
    },
  };
  const orders: Record<string, string> = {};
  for (const [title, run] of runs) orders[title] = await run(server);
  const text = await format(JSON.stringify(orders, null, 2), { parser: 'json' });
  await expect(text).toMatchFileSnapshot('orders.json');
});

describe('the stand-in gives the order of a socket', () => {
  it.each(runs)('%s', async (title, run) => {
    const [up, down] = [new StandIn(), new StandIn()];
    down.goDown();
    const order = await run({
      ioredis: (Client, options, refuses) => constructOn(Client, refuses ? down : up, [options]),
      nodeRedis: (library, options, refuses) => createOn(library, refuses ? down : up, options),
    });
    const recorded = JSON.parse(readFileSync(new URL('orders.json', import.meta.url), 'utf8'));
    expect(order).toBe(recorded[title]);
  });
});

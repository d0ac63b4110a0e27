import type { Redis } from 'ioredis';
import { StandIn } from 'keyloft/stand-in';
import type { Argv } from './works.js';

/** How many characters of a request tell its command from others. */
const COMMAND_PREFIX = 16;

export interface Contestant {
  send(argv: Argv): unknown;
  /** Its ioredis client, or one that imitates that. */
  client?: Redis;
  pipeline?(commands: Argv[]): Promise<unknown>;
}

/** Calls the client's named methods, as applications do. */
function viaIoredis(client: Redis): Contestant {
  const call = (target: object, [name, ...args]: Argv): unknown => Object(target)[name](...args);
  return {
    client,
    send: (argv) => call(client, argv),
    pipeline(commands) {
      const pipeline = client.pipeline();
      for (const argv of commands) call(pipeline, argv);
      return pipeline.exec();
    },
  };
}

/** Answers from memory a request like one that it has seen, which leaves only the client's own cost. */
function replaying(standIn: StandIn): StandIn {
  const connect = standIn.connect.bind(standIn);
  standIn.connect = (listener) => {
    const replies = new Map<string, Uint8Array>();
    let reply: Uint8Array;
    // As a `Buffer`, which is what the stand-in gives this client, a reply needs no copying.
    const link = connect({ onData: (bytes) => (reply = Buffer.from(bytes)) });
    const write = (request: Uint8Array | string): void => {
      const kind = `${request.length} ${request.slice(0, COMMAND_PREFIX) as string}`;
      if (!replies.has(kind)) {
        link.write(request);
        replies.set(kind, reply);
      }
      listener.onData(replies.get(kind)!);
    };
    return { ...link, write };
  };
  return standIn;
}

export const contestants = {
  async 'keyloft, ioredis'() {
    return viaIoredis((await import('keyloft/ioredis')).createIoredis(new StandIn()));
  },
  async 'js-redis-server, ioredis'() {
    return viaIoredis((await (await import('js-redis-server')).createIoredisMock()) as Redis);
  },
  async 'js-redis-server, own client'() {
    const client = await (await import('js-redis-server')).createInMemoryClient();
    return { send: (argv) => client.command(...argv) };
  },
  async 'ioredis-mock'() {
    const { default: Mock } = await import('ioredis-mock');
    return viaIoredis(new (Mock as unknown as typeof Redis)());
  },
  async 'ioredis, replies replayed'() {
    return viaIoredis((await import('keyloft/ioredis')).createIoredis(replaying(new StandIn())));
  },
  async 'keyloft, node-redis'() {
    const { createNodeRedis } = await import('keyloft/node-redis');
    const client = await createNodeRedis(new StandIn()).connect();
    const send = (argv: Argv): Promise<unknown> => client.sendCommand(argv);
    return { send, pipeline: (commands) => Promise.all(commands.map(send)) };
  },
  async 'keyloft, call()'() {
    const standIn = new StandIn();
    return { send: (argv) => standIn.call(...argv) };
  },
} satisfies Record<string, () => Promise<Contestant>>;

export type Name = keyof typeof contestants;

/** Whether a contestant is another fake. */
export const isPeer = (name: Name): boolean => /^(js-redis-server|ioredis-mock)/.test(name);

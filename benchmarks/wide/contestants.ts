import { Redis } from 'ioredis';
import { createIoredis } from 'keyloft/ioredis';
import { StandIn } from 'keyloft/stand-in';
import { createHash } from 'node:crypto';
import type { RedisServer } from '../../spec/support/redis-server.js';
import type { Step } from './family.js';
import type { Element } from './inputs.js';
import { type Command, encodePipeline, Pipeline } from './pipeline.js';

/** Some elements, and what is done to each. */
export interface Batch {
  readonly e: Element;
  readonly steps: readonly Step[];
  readonly elements: readonly number[];
}

/** Prepares a batch, which is not timed, and returns the function that runs it. */
export type Route = (batch: Batch) => () => unknown;

/** An empty server. */
export interface Contestant {
  readonly routes: Record<string, Route>;
  /** Throws if any of the commands fails. */
  run(commands: readonly Command[]): unknown;
  fill(step: Step, e: Element): unknown;
  close(): unknown;
}

/** Runs the commands in ARGV, each of which follows its length. */
export const SCRIPT = `local at = 1
  while at < #ARGV do
    local last = at + ARGV[at]
    redis.call(unpack(ARGV, at + 1, last))
    at = last + 1
  end`;
const SHA = createHash('sha1').update(SCRIPT).digest('hex');

export function commandsOf({ e, steps, elements }: Batch): Command[] {
  return elements.flatMap((i) => steps.map(({ command }) => command(e.at(i))));
}

function asScript(batch: Batch): Command {
  return ['EVALSHA', SHA, 0, ...commandsOf(batch).flatMap((argv) => [argv.length, ...argv])];
}

function through(client: Redis): Route {
  return (batch) => () => {
    const pipeline = client.pipeline();
    for (const [name, ...args] of commandsOf(batch)) pipeline.call(name, args);
    return pipeline.exec();
  };
}

export function keyloft(): Contestant {
  const standIn = new StandIn();
  const { db } = standIn;
  const client = createIoredis(standIn);
  return {
    routes: {
      typed:
        ({ e, steps, elements }) =>
        () => {
          for (const i of elements) for (const { typed } of steps) typed(db, e.at(i));
        },
      call:
        ({ e, steps, elements }) =>
        () => {
          for (const i of elements)
            for (const { command } of steps) standIn.call(...command(e.at(i)));
        },
      ioredis: through(client),
      Lua(batch) {
        const command = asScript(batch);
        return () => standIn.call(...command);
      },
    },
    run: (commands) => commands.forEach((command) => standIn.call(...command)),
    fill({ typed }, e) {
      for (let i = 0; i < e.size; i++) typed(db, e.at(i));
    },
    close: () => client.disconnect(),
  };
}

export function redis(server: Pick<RedisServer, 'host' | 'port'>): Contestant {
  const bare = new Pipeline(server);
  // A connection of its own, because filling may leave it subscribed.
  const loader = new Pipeline(server);
  const client = new Redis(server.port, server.host);
  const sending = (commands: Command[]) => {
    const request = encodePipeline(commands);
    return () => bare.send(request);
  };
  return {
    routes: {
      bare: (batch) => sending(commandsOf(batch)),
      ioredis: through(client),
      Lua: (batch) => sending([asScript(batch)]),
    },
    run: (commands) => bare.run(commands),
    fill: ({ command }, e) => loader.load(e.size, (i) => command(e.at(i))),
    async close() {
      await loader.close();
      await bare.run([
        ['FLUSHALL'],
        ['CONFIG', 'SET', 'maxmemory', 0, 'maxmemory-policy', 'noeviction'],
      ]);
      await bare.close();
      client.disconnect();
    },
  };
}

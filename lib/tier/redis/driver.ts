import { createHash } from 'node:crypto';
import { check } from '../../core/options.js';
import type { Argument, Driver } from './clients/connection.js';
import { type Ioredis, ioredisDriver } from './clients/ioredis.js';
import {
  clientDriver,
  clusterDriver,
  type NodeRedis,
  type Pool,
  poolDriver,
  type Sentinel,
  sentinelDriver,
} from './clients/node-redis.js';

export {
  type Argument,
  type Channel,
  type Driver,
  ignore,
  type Subscription,
} from './clients/connection.js';

/**
 * A client or a cluster client from ioredis or iovalkey, or a client, a cluster client, a sentinel
 * client or a pool from node-redis.
 */
export type RedisClient = { sendCommand(...args: never[]): unknown } & (
  { duplicate(...args: never[]): unknown } | { execute(...args: never[]): unknown }
);

const ACCEPTED =
  'an ioredis or node-redis client (ioredis 4 to 6, iovalkey, or a client, cluster, sentinel or pool of redis 4 to 6)';

/** All that use one client share a driver, so that they ask it to reconnect only once. */
const drivers = /* @__PURE__ */ new WeakMap<object, Driver>();

/** Throws a `TypeError` that names the kind of `client`, unless it is one that can be driven. */
export function driverFor(client: RedisClient): Driver {
  const driver = drivers.get(client) ?? recognise(client);
  if (typeof driver === 'string') throw new TypeError(`client must be ${ACCEPTED}; got ${driver}`);
  check('client', client, [ACCEPTED, () => driver !== undefined]);
  drivers.set(client, driver!);
  return driver!;
}

/** The driver for a client, or else what it is, if that is known. Bundlers rename classes. */
function recognise(value: unknown): Driver | string | undefined {
  const client = Object(value) as Record<string, unknown>;
  const has = (...methods: string[]): boolean =>
    methods.every((method) => typeof client[method] === 'function');
  const options = Object(client.options) as Record<string, unknown>;

  if (has('then')) return 'a promise, which must be awaited first';
  if (has('createScript', 'evalsha')) return 'an Upstash client, which works over HTTP';
  if (has('exec') && !has('duplicate')) return 'a pipeline or a transaction';
  if (has('internal_send_command')) return 'a client of redis 3 or earlier';
  if (has('defineCommand')) {
    if ('customCommands' in client) return 'an ioredis-mock client';
    if (options.sentinels && options.role === 'slave') return 'a client of a read-only replica';
    return has('call', 'duplicate') ? ioredisDriver(value as Ioredis) : undefined;
  }
  if (!has('sendCommand')) return undefined;
  if (options.legacyMode) return 'a client in legacy mode';
  if (!has('connect')) {
    if (has('release')) return 'a lease from a sentinel client, which does not last';
    return has('evalSha') || has('EVALSHA') ? 'a client in legacy mode' : undefined;
  }
  if (!has('evalSha')) return undefined;
  if (has('getMasterNode', '_execute')) return sentinelDriver(value as Sentinel);
  if (has('execute') && 'totalClients' in client) return poolDriver(value as Pool);
  if (!has('duplicate')) return undefined;
  return (has('nodeClient') ? clusterDriver : clientDriver)(value as NodeRedis);
}

/**
 * A Lua script, which is sent in full only to a server that does not know it. It must be safe to
 * run twice, and when `run` rejects it may still have run: `Connection` says why.
 */
export class Script<Reply> {
  readonly #source: string;
  #digest: string | undefined;

  /** The `body` may begin with a line of flags, such as `#!lua flags=allow-oom`. */
  constructor(body: string) {
    const flags = /^#!.*\n/.exec(body)?.[0] ?? '';
    const work = `local function work()\n${body.slice(flags.length)}\nend`;
    this.#source = `${flags}local id = table.remove(ARGV) ${work} return { id, (work()) }`;
  }

  /** All the `keys` must be in one slot. A server that is new to the script is given `argsIfNew`. */
  run(driver: Driver, keys: string[], args: Argument[], argsIfNew = args): Promise<Reply> {
    const digest = (this.#digest ??= createHash('sha1').update(this.#source).digest('hex'));
    return driver.use(async (connection) => {
      try {
        return (await connection.evaluate('evalsha', digest, keys, args)) as Reply;
      } catch (error) {
        if (!String(Object(error).message).startsWith('NOSCRIPT')) throw error;
        return (await connection.evaluate('eval', this.#source, keys, argsIfNew)) as Reply;
      }
    });
  }
}

import * as ioredis from 'ioredis';
import type { Redis, RedisOptions } from 'ioredis';
import type { StandIn } from '../stand-in/index.js';
import { constructOn, type IoredisArguments } from './clients/ioredis-hook.js';

/**
 * Creates a real ioredis client that talks to `standIn` in memory. The other arguments are those of
 * `new Redis()`. A URL's password and database number apply; no address is ever dialled.
 */
export function createIoredis(standIn: StandIn, ...args: IoredisArguments<RedisOptions>): Redis {
  return constructOn(ioredis.Redis, standIn, args);
}

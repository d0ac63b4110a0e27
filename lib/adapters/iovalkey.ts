import * as iovalkey from 'iovalkey';
import type { Redis as Valkey, RedisOptions } from 'iovalkey';
import type { StandIn } from '../stand-in/index.js';
import { constructOn, type IoredisArguments } from './clients/ioredis-hook.js';

/** Creates a real iovalkey client that talks to `standIn`, as `createIoredis` does for ioredis. */
export function createIovalkey(standIn: StandIn, ...args: IoredisArguments<RedisOptions>): Valkey {
  return constructOn(iovalkey.Redis, standIn, args);
}

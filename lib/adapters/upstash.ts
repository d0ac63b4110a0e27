import * as upstash from '@upstash/redis';
import type { Redis, RedisConfigNodejs, Requester } from '@upstash/redis';
import type { StandIn } from '../stand-in/index.js';
import { NO_ENDPOINT, serve } from './clients/upstash-requester.js';

/** A requester for `new Redis(requester)` that answers from `standIn` and never calls `fetch`. */
export function upstashRequester(standIn: StandIn): Requester {
  return { request: serve(upstash, standIn) as Requester['request'] };
}

/**
 * Creates a real @upstash/redis client that talks to `standIn` in memory. Unlike a client made from
 * a requester, it takes options and pipelines automatically. `url` and `token` are ignored.
 */
export function createUpstash(standIn: StandIn, config?: Partial<RedisConfigNodejs>): Redis {
  const requester = upstashRequester(standIn);
  const client = new upstash.Redis({ ...config, ...NO_ENDPOINT });
  client.use((request) => requester.request(request));
  return client;
}

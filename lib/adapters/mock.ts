import { check } from '../core/options.js';
import { redirectIoredis } from './clients/ioredis-hook.js';
import { redirectNodeRedis } from './clients/node-redis-hook.js';
import { Route, type Destination, type Router } from './clients/route.js';
import { sharedStandIn } from './clients/shared.js';
import { redirectUpstash } from './clients/upstash-requester.js';

export type { ClientKind, Destination, Router } from './clients/route.js';
export { sharedStandIn };

const EXPECTED_LIBRARY =
  "a Redis client's module, as from await import('ioredis') or jest.requireActual('ioredis'), " +
  'and not a mock of it';

/**
 * Makes every client that `library` creates from now on talk to `target`, and dial nothing.
 * `library` is the module ioredis, iovalkey, redis, @redis/client or @upstash/redis. It is changed
 * in place, so dependencies that load the same copy follow, and it is returned, so the call can be
 * the factory of `jest.mock` or `vi.mock`.
 *
 * `target` is a stand-in, a cluster or a set of sentinels, or a function that chooses one for the
 * address of each connection. The default is {@link sharedStandIn}.
 */
export function redirect<Library extends object>(
  library: Library,
  target?: Destination | Router,
): Library {
  const route = target === undefined ? new Route(() => sharedStandIn(), true) : new Route(target);
  const exported = Object(library);
  if ((exported.default ?? exported).prototype?.parseOptions) redirectIoredis(exported, route);
  else if (exported.createClient ?? exported.default?.createClient)
    redirectNodeRedis(exported, route);
  else if (exported.Redis?.fromEnv) redirectUpstash(exported, route);
  else check('library', library, [EXPECTED_LIBRARY, () => false]);
  return library;
}

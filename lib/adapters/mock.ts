import { check } from '../core/options.js';
import { StandIn } from '../stand-in/index.js';
import { standInRule } from './clients/hook.js';
import { redirectIoredis } from './clients/ioredis-hook.js';
import { redirectNodeRedis } from './clients/node-redis-hook.js';
import { redirectUpstash } from './clients/upstash-requester.js';

const SHARED = /* @__PURE__ */ Symbol.for('keyloft.shared');

const EXPECTED_LIBRARY =
  "a Redis client's module, as from await import('ioredis') or jest.requireActual('ioredis'), " +
  'and not a mock of it';

/**
 * The stand-in that {@link redirect} uses by default. There is one for each global scope, so for
 * each test file under vitest and Jest. It outlives a reset of the module registry.
 */
export function sharedStandIn(): StandIn {
  return ((globalThis as { [SHARED]?: StandIn })[SHARED] ??= new StandIn());
}

/**
 * Makes every client that `library` creates from now on talk to `standIn`, whatever address it is
 * given. `library` is the module ioredis, iovalkey, redis, @redis/client or @upstash/redis. It is
 * changed in place, so dependencies that load the same copy follow, and it is returned, so the call
 * can be the factory of `jest.mock` or `vi.mock`.
 */
export function redirect<Library extends object>(
  library: Library,
  standIn: StandIn = sharedStandIn(),
): Library {
  check('standIn', standIn, standInRule);
  const exported = Object(library);
  if ((exported.default ?? exported).prototype?.parseOptions) redirectIoredis(exported, standIn);
  else if (exported.createClient ?? exported.default?.createClient)
    redirectNodeRedis(exported, standIn);
  else if (exported.Redis?.fromEnv) redirectUpstash(exported, standIn);
  else check('library', library, [EXPECTED_LIBRARY, () => false]);
  return library;
}

// Runs in each tab and worker. It fetches functions from the spec's server, and posts their results.
import { TieredCache } from '../../../lib/loading/cache-entry.js';
import type { LoadingCacheOptions } from '../../../lib/index.js';
import { browserTier, type BrowserTierOptions } from '../../../lib/adapters/browser-tier.js';

/** Tabs can't hold requests open: a browser allows six, and one bars the back/forward cache. */
const POLL_INTERVAL = 40;

type Options = Partial<Omit<LoadingCacheOptions<string, unknown>, 'tier'>>;

const agent = {
  cache: undefined as unknown as TieredCache<string>,
  tier: undefined as unknown as ReturnType<typeof browserTier>,
  errors: [] as string[],
  /** What `cache` held for the key `k` in the first moment after the back/forward cache. */
  onReturn: undefined as Promise<unknown> | undefined,
  /** Answers the latest `hang`. */
  finish: (_value: unknown) => {},
  start(tierOptions: BrowserTierOptions, options?: Options) {
    agent.cache?.close();
    agent.errors = [];
    agent.tier = browserTier({ deadline: 30_000, lease: 30_000, ...tierOptions });
    const onError = (error: unknown) => void agent.errors.push(String(error));
    // With no timeout, only a takeover ends the wait for a load that hangs.
    agent.cache = new TieredCache({
      maxEntries: 100,
      timeout: Infinity,
      onError,
      ...options,
      tier: agent.tier,
    });
  },
  /** Begins a load of `k`, and resolves when its loader is called. */
  hang: () =>
    new Promise<void>((called) => {
      void agent.cache.wrap('k', () => {
        called();
        return new Promise<unknown>((resolve) => (agent.finish = resolve));
      });
    }),
  /** Runs `leave` once the result of this command has been posted, and fetches no more. */
  leaveBy(this: void, leave: () => void) {
    departure = leave;
  },
};

export type Agent = typeof agent;

let departure: (() => void) | undefined;
const mailbox = `/mailbox${location.search}`;

async function serve() {
  while (!departure) {
    const source = await (await fetch(mailbox, { method: 'POST' })).text();
    if (!source) await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL));
    else {
      const reply = await import(
        `data:text/javascript,export default ${encodeURIComponent(source)}`
      )
        .then((command) => command.default(agent))
        .then(
          (value: unknown) => ({ value }),
          (error: unknown) => ({ error: String(error) }),
        );
      await (await fetch(mailbox, { method: 'PUT', body: JSON.stringify(reply) })).text();
    }
  }
  const leave = departure;
  departure = undefined;
  setTimeout(leave);
}

addEventListener('unhandledrejection', ({ reason }) => agent.errors.push(String(reason)));
addEventListener('pageshow', ({ persisted }) => {
  if (!persisted) return;
  agent.onReturn = agent.cache.get('k');
  void serve();
});
void serve();

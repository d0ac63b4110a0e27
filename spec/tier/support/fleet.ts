import { randomUUID } from 'node:crypto';
import { onTestFinished, vi } from 'vitest';
import { redisTier, type RedisTierOptions } from '../../../lib/adapters/redis-tier.js';
import { toId } from '../../../lib/tier/ids.js';
import { keyIn, shardOf } from '../../../lib/tier/redis/ids.js';
import { LoadingCache, type LoadingCacheOptions, type Tier } from '../../../lib/index.js';
import { deferred } from '../../loading/support.js';
import { Tap } from './tap.js';
import type { Target } from './targets.js';

/** Waits until `check` stops throwing. No spec depends on how soon that is. */
export const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 20_000, interval: 2 });

/** Each spec's loaders have their own idea of keys and values. */
type CacheOptions = { [Name in keyof LoadingCacheOptions<never, never>]?: unknown };

/** Caches with one name, each on its own client as if in its own process, over one origin. */
export async function createFleet(target: Target) {
  const name = randomUUID();
  const { admin, nodes } = await target.admin();
  const rows = new Map<unknown, unknown>();
  const loads: unknown[] = [];
  let paused: Promise<unknown> | undefined;

  /** The options are such that time plays no part, unless a spec says otherwise. */
  async function join(options: CacheOptions = {}, tierOptions: Partial<RedisTierOptions> = {}) {
    const member = await start(options, tierOptions);
    await member.connected();
    return member;
  }

  async function start(options: CacheOptions = {}, tierOptions: Partial<RedisTierOptions> = {}) {
    const client = await target.connect();
    const tap = new Tap(client);
    const errors: unknown[] = [];
    const patient = { deadline: 30_000, lease: 60_000, heartbeat: 3_600_000 };
    const tier = redisTier(tap.client, {
      name,
      ...patient,
      breaker: { cooldown: 10 },
      ...tierOptions,
    });
    const cache = new LoadingCache<unknown, unknown, Tier>({
      maxEntries: 10_000,
      notFound: { ttl: 60_000 },
      onError: (error) => errors.push(error),
      async load(key, context) {
        const [row, pause] = [rows.get(key), paused];
        loads.push(key);
        await pause;
        context.tags = ['all', `of ${String(key)}`];
        return row;
      },
      ...(options as object),
      tier,
    });
    onTestFinished(() => cache.close());
    const connected = () => eventually(() => assertThat(tier.stats().connected));
    return { cache, tier, client, tap, errors, connected };
  }

  /** The Redis key of an entry, or with `part`, of what goes with it. */
  const keyOf = (key: unknown, part = '') =>
    `${keyIn(name, shardOf(toId(key), admin.isCluster ? 64 : 1))}:${part}${toId(key)}`;

  return {
    name,
    admin,
    nodes,
    rows,
    loads,
    join,
    start,
    keyOf,
    /** Makes the loads that start from now on wait, after they have read their row. */
    pause: () => {
      const { promise, resolve, reject } = deferred<void>();
      paused = promise;
      return { resolve, reject, stop: () => (paused = undefined) };
    },
    /** Waits until nobody holds the key's lease, so that its load has been stored or refused. */
    leaseEnded: (key: unknown) =>
      eventually(async () => assertThat((await admin.exists(keyOf(key, 'lease:'))) === 0)),
    /** The name's keys on each node. */
    keysByNode: () => Promise.all(nodes.map((node) => node.keys(`*${name}*`))),
  };
}

function assertThat(condition: boolean) {
  if (!condition) throw new Error('Not yet');
}

import { Cluster, Redis } from 'ioredis';
import { Valkey } from 'iovalkey';
import {
  HotKeys,
  keepFresh,
  type Lease,
  LoadingCache,
  type LoadingCacheOptions,
  TieredCache,
} from 'keyloft';
import { RedisLock, redisTier } from 'keyloft/redis-tier';
import { createClient, createCluster } from 'redis';
import { expectTypeOf } from 'vitest';

const tier = redisTier(new Redis(), { name: 'users' });
redisTier(new Cluster([]), { name: 'users' });
redisTier(new Valkey(), { name: 'users' });
redisTier(createClient(), { name: 'users' });
redisTier(createCluster({ rootNodes: [] }), { name: 'users' });
// @ts-expect-error A name is required.
redisTier(new Redis(), {});

const options = { maxEntries: 1, load: (id: string) => id.length };

const shared = new LoadingCache({ ...options, tier });
shared satisfies TieredCache<string, number>;
// @ts-expect-error Its writes do not give what a local cache's do.
shared satisfies LoadingCache<string, number>;
expectTypeOf(shared.delete('a')).toEqualTypeOf<Promise<boolean>>();
expectTypeOf(shared.set('a', 1)).toEqualTypeOf<Promise<void>>();
keepFresh(shared, 'a');
expectTypeOf(new HotKeys(shared).list()).toEqualTypeOf<string[]>();

const annotated = new TieredCache<string, number>({
  maxEntries: 1,
  load: (id) => id.length,
  tier,
});
expectTypeOf(annotated.deleteTag('t')).toEqualTypeOf<Promise<number>>();

// @ts-expect-error Its writes would be typed as if they gave no promise.
new LoadingCache<string, number>({ ...options, tier });

// @ts-expect-error Its writes would be typed as promises.
new TieredCache<string, number>(options);

const optional = new LoadingCache({ ...options, tier: process.env.REDIS_URL ? tier : undefined });
expectTypeOf(optional.delete('a')).toEqualTypeOf<boolean | Promise<boolean>>();

class Bare extends LoadingCache {}
expectTypeOf(new Bare({ maxEntries: 1, load() {} }).set(1, 1)).toEqualTypeOf<Bare>();

class Local<V> extends LoadingCache<string, V> {
  constructor(all: LoadingCacheOptions<string, V>) {
    super(all);
  }
  override delete(key: string): boolean {
    return super.delete(key.trim());
  }
}
expectTypeOf(new Local(options).get('a')).toEqualTypeOf<Promise<number | undefined>>();

class Shared extends TieredCache<string, number> {
  override delete(key: string): Promise<boolean> {
    return super.delete(key.trim());
  }
}
new Shared({ ...options, tier }) satisfies TieredCache<string, number>;

expectTypeOf(new LoadingCache(options).delete('a')).toEqualTypeOf<boolean>();
expectTypeOf(new RedisLock(new Redis(), 'k').acquire()).toEqualTypeOf<Promise<Lease | null>>();

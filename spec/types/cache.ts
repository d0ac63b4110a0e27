import { Cache, type CacheStats, type RemovalReason } from 'keyloft';
import { expectTypeOf } from 'vitest';

const cache = new Cache<string, Date>({
  maxMemory: '64mb',
  sizeOf: (value, key) => value.getTime() + key.length,
  onRemove(...event) {
    expectTypeOf(event).toEqualTypeOf<[string, Date, RemovalReason]>();
  },
});

expectTypeOf(cache.get('a')).toEqualTypeOf<Date | undefined>();
expectTypeOf(cache.getOrCompute('a', (key) => new Date(key))).toEqualTypeOf<Date>();
expectTypeOf(cache.set('a', new Date(), { ttl: 5 })).toEqualTypeOf(cache);
expectTypeOf([...cache]).toEqualTypeOf<[string, Date][]>();
expectTypeOf(cache.stats()).toEqualTypeOf<CacheStats>();
expectTypeOf(cache).toExtend<Disposable>();
expectTypeOf(new Cache({ maxEntries: 1 }).get(1)).toBeUnknown();

// @ts-expect-error The key has the wrong type.
cache.get(1);
// @ts-expect-error The value has the wrong type.
cache.set('a', 'today');
// @ts-expect-error There is no such policy.
cache.configure({ policy: 'lru' });
// @ts-expect-error The clock can't change at run time.
cache.configure({ clock: undefined });
// @ts-expect-error There is no bound.
new Cache({ ttl: 5 });

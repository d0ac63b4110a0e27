import {
  BloomGuard,
  Cache,
  HotKeys,
  keepFresh,
  LoadingCache,
  memoize,
  type OverloadError,
  restoreCache,
  saveCache,
  type SavedCache,
  scheduleWarmUp,
  topKeys,
} from 'keyloft';
import { expectTypeOf } from 'vitest';

interface User {
  name: string;
}
declare function findUser(id: string, signal?: AbortSignal): Promise<User | undefined>;

// Key and value types follow from the loader.
const users = new LoadingCache({ maxEntries: 1, load: (id: string) => findUser(id) });
expectTypeOf(users).toEqualTypeOf<LoadingCache<string, User>>();
expectTypeOf(users.get('ada')).toEqualTypeOf<Promise<User | undefined>>();
expectTypeOf(users.getMany(new Set(['ada']))).toEqualTypeOf<Promise<Map<string, User>>>();
expectTypeOf(users.peek('ada')).toEqualTypeOf<User | undefined>();
expectTypeOf(new HotKeys(users).list()).toEqualTypeOf<string[]>();
expectTypeOf((await users.warm(await topKeys(['ada'], 1))).failures[0].key).toBeString();
expectTypeOf<OverloadError['reason']>().toEqualTypeOf<'queue-full' | 'key-rate' | 'breaker-open'>();
// @ts-expect-error: the wrong kind of key
void users.get(1);
// @ts-expect-error: the wrong kind of key
keepFresh(users, 1);
// @ts-expect-error: the wrong kind of key
scheduleWarmUp(users, () => [1], { every: 1 });
// @ts-expect-error: the wrong kind of value
users.set('ada', 'Ada');

const signalled = new LoadingCache({
  maxEntries: 1,
  load: (id: string, { signal }) => findUser(id, signal),
});
signalled satisfies LoadingCache<string, User>;
expectTypeOf(signalled.get('ada')).toEqualTypeOf<Promise<User | undefined>>();
keepFresh(signalled, 'ada');

new LoadingCache<string, User>({
  maxEntries: 1,
  guard: new BloomGuard({ capacity: 1 }),
  load(id, context) {
    expectTypeOf(context.previous).toEqualTypeOf<User | undefined>();
    expectTypeOf(context.get).returns.resolves.toEqualTypeOf<User | undefined>();
    context.ttl = 5;
    // @ts-expect-error: it is the cache's to say
    context.previous = undefined;
    return findUser(id, context.signal);
  },
  // @ts-expect-error: a batch is answered by key, not by position
  loadMany: (ids) => Promise.all(ids.map((id) => findUser(id))),
  // @ts-expect-error: the wrong kind of value
  fallback: () => 'nobody',
});

// A memoized function keeps its generics, overloads and `this`.
declare function parse(text: string): number;
declare function parse(text: string, exact: true): bigint;
const first = memoize(<Item>(items: Item[]): Item => items[0]);
expectTypeOf(first(['a'])).toBeString();
expectTypeOf(memoize(parse)('1')).toBeNumber();
expectTypeOf(memoize(parse)('1', true)).toBeBigInt();
const greet = memoize(function (this: User, greeting: string) {
  return `${greeting}, ${this.name}`;
});
expectTypeOf(greet).thisParameter.toEqualTypeOf<User>();

const find = memoize(findUser, {
  key: (id) => id.toLowerCase(),
  sizeOf: (user) => user?.name.length ?? 0,
});
expectTypeOf(find('ada')).toEqualTypeOf<Promise<User | undefined>>();
// @ts-expect-error: the wrong kind of argument
find.invalidate(1);
// @ts-expect-error: the key function takes the same arguments
memoize(findUser, { key: (id: number) => id });

// A saved cache keeps its types.
expectTypeOf(saveCache(users)).toEqualTypeOf<SavedCache<string, User>>();
expectTypeOf(restoreCache(users, saveCache(users))).toBeNumber();
// @ts-expect-error: the wrong kind of value
restoreCache(users, saveCache(new Cache<string, number>({ maxEntries: 1 })));

// Returning `previous` keeps the type of the values.
declare const unchanged: boolean;
const revalidated = new LoadingCache({
  maxEntries: 1,
  load: async (id: string, { previous }) => (unchanged ? previous : findUser(id)),
});
expectTypeOf(revalidated).toEqualTypeOf<LoadingCache<string, User>>();
const literal = new LoadingCache({
  maxEntries: 1,
  async load(name: string, context) {
    if ((context.previous as User).name === name) return context.previous;
    return { name };
  },
});
expectTypeOf(literal.get('ada')).toEqualTypeOf<Promise<{ name: string } | undefined>>();
const counted = new LoadingCache({
  maxEntries: 1,
  load: (id: string, { previous }) => previous ?? id.length,
});
expectTypeOf(counted).toEqualTypeOf<LoadingCache<string, number>>();

// An Error in a batch is no value.
declare function findOrFail(id: string): User | Error;
const batched = new LoadingCache({
  maxEntries: 1,
  batch: true,
  loadMany: async (ids: string[]) => new Map(ids.map((id) => [id, findOrFail(id)])),
});
expectTypeOf(batched).toEqualTypeOf<LoadingCache<string, User>>();

// `wrap` is typed by its function.
const mixed = new LoadingCache({ maxMemory: '1mb' });
expectTypeOf(mixed.wrap('n', () => Date.now())).toEqualTypeOf<Promise<number>>();
expectTypeOf(mixed.wrap('u', ({ signal }) => findUser('ada', signal))).resolves.toEqualTypeOf<
  User | undefined
>();
expectTypeOf(mixed.wrap('n', async ({ previous }) => previous ?? Date.now())).resolves.toBeNumber();
expectTypeOf(mixed.wrap('n', ({ wrap }) => wrap('m', () => Date.now()))).resolves.toBeNumber();
void mixed.wrap<User>('u', ({ previous }) => ({ name: previous?.name ?? 'Ada' }));
expectTypeOf(
  users.wrap('ada', ({ previous }) => previous ?? { name: 'Ada' }),
).resolves.toEqualTypeOf<User>();
// @ts-expect-error: the wrong kind of value
void users.wrap('ada', () => 1);
// @ts-expect-error: the wrong kind of key
void users.wrap(1, () => findUser('ada'));

// @ts-expect-error: no bound
new LoadingCache({ ttl: 1 });
// @ts-expect-error: no bound
new LoadingCache<string, User>({ load: (id) => findUser(id) });

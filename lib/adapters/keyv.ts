import type * as keyv from 'keyv';
import type { Cache } from '../cache/cache.js';
import { INTERNALS } from '../core/internals.js';
import { check, hasMethod } from '../core/options.js';
import type { AnyLoadingCache } from '../loading/loading-cache.js';
import { withoutLoader } from './without-loader.js';

// The type follows whichever version is installed, and Keyv 4 has none. Only a doc comment carries
// that waiver into the declarations.
/** @ts-ignore */
type KeyvStoreAdapter = keyv.KeyvStoreAdapter;

/**
 * A storage adapter for Keyv 5 and 6, and so for cache-manager, that keeps its entries in `cache`.
 * Give each `Keyv` a store of its own. Stores may share a cache, and then share its bounds.
 * A `LoadingCache`, which must have no loader, shares them with other processes through its tier.
 */
export function keyvStore(cache: Cache | AnyLoadingCache): KeyvStoreAdapter {
  check('cache', cache, [
    `a Cache, or ${withoutLoader[0]}`,
    (value) =>
      (INTERNALS in Object(value) && hasMethod(value, 'getOrCompute')) || withoutLoader[1](value),
  ]);
  return new KeyvStore(cache);
}

class KeyvStore implements KeyvStoreAdapter {
  /** Keyv 5 offers `iterator` only for the dialects that it knows, and has no other use for this. */
  readonly opts = { dialect: 'redis' };
  /** Vue's `reactive` leaves an object with a tag unproxied, as private fields need. */
  readonly [Symbol.toStringTag] = 'KeyvStore';
  readonly #cache: Cache | AnyLoadingCache;
  #namespace: string | undefined;
  /** Keyv's own prefix won't do: it is optional, and that of `a` also begins that of `a:b`. */
  #prefix = '""';
  /** How many instances of Keyv 6 have been given this store. */
  #keyv6Users = 0;

  constructor(cache: Cache | AnyLoadingCache) {
    this.#cache = cache;
  }

  /**
   * Only Keyv 6 reads this, as it takes the store, and it tells a store its namespace only if that
   * has the batch methods. So they appear now. Keyv 5 must not find them: it expects another result
   * from `deleteMany`, and 5.3 would hand `setMany` entries that it has not serialized.
   */
  get capabilities(): undefined {
    this.#keyv6Users++;
    Object.assign(this, {
      hasMany: (keys: string[]) => Promise.all(keys.map((key) => this.has(key))),
      deleteMany: (keys: string[]) => Promise.all(keys.map((key) => this.delete(key))),
      setMany: (entries: keyv.KeyvEntry[]) =>
        Promise.all(entries.map(({ key, value, ttl }) => this.set(key, value, ttl))),
    });
    return undefined;
  }

  get namespace(): string | undefined {
    return this.#namespace;
  }

  set namespace(namespace: string | undefined) {
    // Keyv 6 puts no namespace in its keys, so each instance would read the other's values.
    if (this.#keyv6Users > 1 && namespace !== this.#namespace) {
      throw new TypeError('A store has one namespace: give each Keyv its own keyvStore(cache)');
    }
    this.#namespace = namespace;
    this.#prefix = JSON.stringify(namespace ?? '');
  }

  async get<Value>(key: string): Promise<keyv.StoredData<Value> | undefined> {
    return this.#cache.get(this.#prefix + key) as keyv.StoredData<Value> | undefined;
  }

  async has(key: string): Promise<boolean> {
    return (
      this.#cache.has(this.#prefix + key) || (this.#hasTier && (await this.get(key)) !== undefined)
    );
  }

  /** Resolves to whether the value was kept. To Keyv, a `ttl` of 0 is none, and one below has passed. */
  async set(key: string, value: unknown, ttl?: number): Promise<boolean> {
    const cache = this.#cache;
    const own = this.#prefix + key;
    if ('wrap' in cache) {
      const written = cache.set(own, value, { ttl: ttl || undefined, tags: [this.#tag] });
      if (this.#hasTier) return (written as Promise<void>).then(() => (ttl ?? 0) >= 0);
    } else if (ttl && ttl < 0) cache.delete(own);
    else cache.set(own, value, ttl ? { ttl } : undefined);
    return cache.has(own);
  }

  async delete(key: string): Promise<boolean> {
    return this.#cache.delete(this.#prefix + key);
  }

  async clear(): Promise<void> {
    const cache = this.#cache;
    if ('wrap' in cache) await cache.deleteTag(this.#tag);
    else for (const key of cache.keys()) if (this.#owns(key)) cache.delete(key);
  }

  async *iterator<Value>(): AsyncGenerator<[string, Awaited<Value>], void> {
    for (const [key, value] of this.#cache.entries()) {
      if (this.#owns(key)) yield [key.slice(this.#prefix.length), value as Awaited<Value>];
    }
  }

  /** There is no connection to fail, so there are no events. */
  on(): this {
    return this;
  }

  get #hasTier(): boolean {
    return 'wrap' in this.#cache && this.#cache[INTERNALS].tier !== undefined;
  }

  /** A tier can't list its keys, so a namespace is cleared by its tag. */
  get #tag(): string {
    return `keyv:${this.#prefix}`;
  }

  #owns(key: unknown): key is string {
    return typeof key === 'string' && key.startsWith(this.#prefix);
  }
}

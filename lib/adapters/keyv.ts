import type * as keyv from 'keyv';
import type { Cache } from '../cache/cache.js';
import { INTERNALS } from '../core/internals.js';
import { check } from '../core/options.js';

// The type follows whichever version is installed, and Keyv 4 has none. Only a doc comment carries
// that waiver into the declarations.
/** @ts-ignore */
type KeyvStoreAdapter = keyv.KeyvStoreAdapter;

/**
 * A storage adapter for Keyv 5 and 6, and so for cache-manager, that keeps its entries in `cache`.
 * Give each `Keyv` a store of its own. Stores may share a cache, and then share its bounds.
 */
export function keyvStore(cache: Cache): KeyvStoreAdapter {
  check('cache', cache, [
    'a Cache',
    (value) => INTERNALS in Object(value) && 'pin' in Object(value),
  ]);
  return new KeyvStore(cache);
}

class KeyvStore implements KeyvStoreAdapter {
  /** Keyv 5 offers `iterator` only for the dialects that it knows, and has no other use for this. */
  readonly opts = { dialect: 'redis' };
  readonly #cache: Cache;
  #namespace: string | undefined;
  /** Keyv's own prefix won't do: it is optional, and that of `a` also begins that of `a:b`. */
  #prefix = '""';
  /** How many instances of Keyv 6 have been given this store. */
  #keyv6Users = 0;

  constructor(cache: Cache) {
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
    return this.#cache.has(this.#prefix + key);
  }

  /** Resolves to whether the value was kept. To Keyv, a `ttl` of 0 is none, and one below has passed. */
  async set(key: string, value: unknown, ttl?: number): Promise<boolean> {
    const own = this.#prefix + key;
    if (ttl && ttl < 0) this.#cache.delete(own);
    else this.#cache.set(own, value, ttl ? { ttl } : undefined);
    return this.#cache.has(own);
  }

  async delete(key: string): Promise<boolean> {
    return this.#cache.delete(this.#prefix + key);
  }

  async clear(): Promise<void> {
    for (const key of this.#cache.keys()) if (this.#owns(key)) this.#cache.delete(key);
  }

  async *iterator<Value>(): AsyncGenerator<[string, Awaited<Value>], void> {
    for (const [key, value] of this.#cache) {
      if (this.#owns(key)) yield [key.slice(this.#prefix.length), value as Awaited<Value>];
    }
  }

  /** There is no connection to fail, so there are no events. */
  on(): this {
    return this;
  }

  #owns(key: unknown): key is string {
    return typeof key === 'string' && key.startsWith(this.#prefix);
  }
}

import type { Cache } from '../../cache/cache.js';
import { protectedBy } from '../../cache/values.js';
import { wallTime } from '../../core/clock.js';
import type { KeyloftError } from '../../core/error.js';
import { INTERNALS } from '../../core/internals.js';
import type { Keyspace } from '../../core/keyspace.js';
import { check } from '../../core/options.js';
import type { AnyLoadingCache } from '../loading-cache.js';
import {
  checkSaved,
  guardJson,
  isPortable,
  type SavedCache,
  type SavedEntry,
} from './saved-cache.js';
import type { Entry, EntryStore } from '../store.js';

/** What differs between the two kinds of cache. */
interface Saveable<K, V> {
  readonly format: SavedCache['format'];
  readonly keyspace: Keyspace<K, unknown>;
  /** For how long after its TTL an entry is kept. */
  readonly grace: number;
  read(slot: number): SavedEntry<K, V | undefined>;
  has(key: K): boolean;
  memoryOf(entry: SavedEntry<K, V>): number;
  /** Stores the entry with exactly its own times, which a plain `set` would jitter. */
  write(entry: SavedEntry<K, V>, now: number): void;
  delete(key: K): void;
}

/**
 * The cache's entries with their deadlines, as plain data for `restoreCache`. Values are not copied
 * unless every reader's are, and none counts as used. It leaves out `undefined` values, and keys that a copy would not equal,
 * such as objects. `JSON.stringify` of the result throws at a value that JSON would change.
 */
export function saveCache<K, V>(cache: Cache<K, V> | AnyLoadingCache<K, V>): SavedCache<K, V> {
  const kind = kindOf(cache);
  const { keyspace } = kind;
  const { clock } = keyspace.settings;
  // In this order, a tick between the two readings can only shorten a life.
  const savedAt = wallTime(clock);
  const now = clock.now();
  const entries = Array.from({ length: keyspace.size }, (_, slot) => slot)
    .filter((slot) => !keyspace.isExpired(slot, now))
    .sort((a, b) => keyspace.usage.age(b) - keyspace.usage.age(a))
    .map((slot) => earlier(kind.read(slot), now - savedAt))
    .filter(
      (entry): entry is SavedEntry<K, V> => entry.value !== undefined && isPortable(entry.key),
    );
  return guardJson({ format: kind.format, version: 1, savedAt, entries });
}

/**
 * Adds the saved entries that have not expired meanwhile, and returns how many it added. A key that
 * the cache already knows is left alone. If there is no room for all, the pinned and the most
 * recently used come first. Throws `CORRUPT` or `UNSUPPORTED`, and changes nothing, unless `saved`
 * is an intact result of `saveCache` for this kind of cache.
 */
export function restoreCache<K, V>(
  cache: Cache<K, V> | AnyLoadingCache<K, V>,
  saved: SavedCache<NoInfer<K>, NoInfer<V>>,
): number {
  const kind = kindOf(cache);
  const internals = cache[INTERNALS];
  if ('flights' in internals && internals.tier) {
    throw new TypeError('A cache with a tier cannot be restored: it would miss invalidations');
  }
  checkSaved(saved, kind.format);
  const { clock } = kind.keyspace.settings;
  const now = clock.now();
  // A clock that has been set back must not give any entry more time than it had left.
  const shift = Math.max(saved.savedAt, wallTime(clock)) - now;
  const wanted = saved.entries
    .map((entry) => earlier(entry, shift))
    .filter(({ key, expiresAt }) => now < (expiresAt ?? Infinity) + kind.grace && !kind.has(key));

  const written: K[] = [];
  for (const entry of choose(wanted, kind)) {
    try {
      kind.write(entry, now);
      written.push(entry.key);
    } catch (error) {
      if ((error as KeyloftError | undefined)?.code === 'OOM') continue;
      // The cache's `sizeOf` has thrown, as it may at a value of the wrong shape.
      for (const key of written) kind.delete(key);
      throw error;
    }
  }
  return written.filter((key) => kind.has(key)).length;
}

/** The most deserving of the entries that fit the free room, in the order in which to store them. */
function choose<K, V>(entries: SavedEntry<K, V>[], kind: Saveable<K, V>): SavedEntry<K, V>[] {
  const { keyspace } = kind;
  const { maxEntries, maxMemory } = keyspace.settings;
  keyspace.purge();
  let count = maxEntries - keyspace.size;
  let memory = maxMemory < Infinity ? maxMemory - keyspace.memory : Infinity;
  const takeRoom = (entry: SavedEntry<K, V>): boolean => {
    const needed = count > 0 && memory < Infinity ? kind.memoryOf(entry) : 0;
    if (count <= 0 || needed > memory) return false;
    count--;
    memory -= needed;
    return true;
  };
  const pinned = entries.filter((entry) => entry.pinned && takeRoom(entry));
  const newestFirst = entries.filter((entry) => !entry.pinned).reverse();
  return pinned.concat(newestFirst.filter(takeRoom).reverse());
}

function earlier<K, V>(entry: SavedEntry<K, V>, by: number): SavedEntry<K, V> {
  if (by === 0) return entry;
  const copy = { ...entry };
  for (const time of ['expiresAt', 'slidesUntil', 'refreshAt'] as const) {
    if (typeof copy[time] === 'number') copy[time] -= by;
  }
  return copy;
}

function kindOf<K, V>(cache: Cache<K, V> | AnyLoadingCache<K, V>): Saveable<K, V> {
  check('cache', cache, [
    'a Cache or a LoadingCache',
    (value) => typeof value === 'object' && INTERNALS in Object(value),
  ]);
  const internals = cache[INTERNALS];
  return 'store' in internals ? loadingKind(internals.store) : plainKind(cache as Cache<K, V>);
}

function plainKind<K, V>(cache: Cache<K, V>): Saveable<K, V> {
  const { keyspace, sliding, isolation } = cache[INTERNALS];
  return {
    format: 'keyloft/Cache',
    keyspace,
    grace: 0,
    has: (key) => cache.has(key),
    memoryOf: ({ key, value }) => keyspace.memoryOf(key, value),
    delete: (key) => cache.delete(key),
    read(slot) {
      const entry = toSaved(
        keyspace.keyAt(slot),
        protectedBy(isolation.release, keyspace.valueAt(slot)),
        keyspace.deadlineAt(slot),
      );
      if (keyspace.isPinned(slot)) entry.pinned = true;
      if (sliding?.ttlAt(slot)) {
        entry.slidingTtl = sliding.ttlAt(slot);
        if (sliding.capAt(slot) < Infinity) entry.slidesUntil = sliding.capAt(slot);
      }
      return entry;
    },
    write({ key, value, expiresAt, pinned, slidingTtl = 0, slidesUntil = Infinity }, now) {
      const deadline = expiresAt ?? Infinity;
      const ttl = slidingTtl || deadline - now;
      cache.set(key, value, { ttl, maxAge: Infinity, sliding: slidingTtl > 0, pinned });
      const slot = keyspace.find(key, now);
      if (slot < 0) return;
      cache[INTERNALS].sliding?.set(slot, slidingTtl, slidesUntil);
      keyspace.setDeadline(slot, deadline, now);
    },
  };
}

/** Pins are not saved: they belong to a `HotKeys`, and nobody else would ever take them out. */
function loadingKind<K, V>(store: EntryStore<K, V>): Saveable<K, V> {
  const { keyspace } = store.values[INTERNALS];
  return {
    format: 'keyloft/LoadingCache',
    keyspace,
    grace: store.grace,
    has: (key) => store.values.has(key) || store.peek(key) !== undefined,
    // Of an entry, only its value and its tags are weighed.
    memoryOf: ({ key, value, tags }) => keyspace.memoryOf(key, { value, tags } as Entry<K, V>),
    delete: (key) => store.delete(key),
    read(slot) {
      const { key, value, tags, refreshAt, staleAt } = keyspace.valueAt(slot);
      const entry = toSaved(
        key,
        protectedBy(store.isolation.release, value),
        Math.min(staleAt, keyspace.deadlineAt(slot)),
      );
      if (tags) entry.tags = [...tags];
      if (Number.isFinite(refreshAt)) entry.refreshAt = refreshAt;
      return entry;
    },
    write({ key, value, expiresAt, tags, refreshAt }, now) {
      const staleAt = expiresAt ?? Infinity;
      store.set(key, protectedBy(store.isolation.admit, value), {
        ttl: Math.max(1, staleAt - now),
        tags,
      });
      const slot = keyspace.find(key, now);
      if (slot < 0) return;
      keyspace.setDeadline(slot, staleAt + store.grace, now);
      if (!store.timed) return;
      const entry = keyspace.valueAt(slot);
      entry.staleAt = staleAt;
      entry.refreshAt = Math.min(refreshAt ?? entry.refreshAt, staleAt);
    },
  };
}

function toSaved<K, V>(key: K, value: V, deadline: number): SavedEntry<K, V> {
  return { key, value, expiresAt: deadline < Infinity ? deadline : null };
}

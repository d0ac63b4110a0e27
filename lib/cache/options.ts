import type { RemovalReason } from '../core/keyspace.js';
import { callback, checkOptions, flag, numberRule, oneOf, type Rules } from '../core/options.js';
import { type KeyspaceOptions, keyspaceRules, type MemorySize } from '../core/settings.js';
import type { ValueMode } from './values.js';

/** How long an entry lives. Durations are milliseconds. */
export interface Lifetime {
  /** How long after its write an entry expires. Defaults to `Infinity`, which is never. 0 or less stores nothing. */
  ttl?: number;
  /** Whether each `get` starts the TTL again. */
  sliding?: boolean;
  /** How long after its write an entry expires at the latest, however often it slides. */
  maxAge?: number;
}

/** Options for one entry. Those left unset take the cache's. */
export interface EntryOptions extends Lifetime {
  /** Whether to keep the entry from eviction. Unset, an overwritten key keeps its pin. */
  pinned?: boolean;
}

/** A cache needs at least one of these. */
export type Bound = { maxEntries: number } | { maxMemory: MemorySize };

/** Options for a `Cache`. At least one of `maxEntries` and `maxMemory` is required. */
export type CacheOptions<K, V> = CacheSettings<K, V> & Bound;

/** The options of a `Cache`, none of them required. */
export interface CacheSettings<K, V> extends KeyspaceOptions, Lifetime {
  /** Whether readers share each value, which is the default, or get it frozen or copied. */
  values?: ValueMode;
  /** The bytes that a value holds, in place of the cache's estimate. Key and overhead are added. */
  sizeOf?: (value: V, key: K) => number;
  /** Called for each entry that has left, once the operation is complete. It may use the cache. */
  onRemove?: (key: K, value: V, reason: RemovalReason) => void;
}

const ttl = /* @__PURE__ */ numberRule('a number of milliseconds', (ms) => !Number.isNaN(ms));

const lifetimeRules: Rules<Lifetime> = { ttl, sliding: flag, maxAge: ttl };

const entryRules: Rules<EntryOptions> = { ...lifetimeRules, pinned: flag };

/** Throws a `TypeError` that names an unknown or invalid option. */
export function checkEntryOptions(options: EntryOptions): void {
  // A lone TTL is so common, and a write so quick, that the general check would show.
  let isLoneTtl = typeof options?.ttl === 'number' && options.ttl > 0;
  for (const name in options) isLoneTtl &&= name === 'ttl';
  if (!isLoneTtl) checkOptions(options, entryRules);
}

/** What `CacheOptions` must satisfy. */
export const cacheRules: Rules<CacheSettings<unknown, unknown>> = {
  ...keyspaceRules,
  ...lifetimeRules,
  values: /* @__PURE__ */ oneOf(['shared', 'frozen', 'copied']),
  sizeOf: callback,
  onRemove: callback,
};

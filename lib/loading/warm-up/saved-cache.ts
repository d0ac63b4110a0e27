// The saved form of a cache, version 1. It holds nothing of its own that JSON would change, so
// "never" is `null`. Its fields are described for users in docs/stored-formats.md.
import { KeyloftError } from '../../core/error.js';
import { KeyIndex } from '../../core/keys/key-index.js';
import { finiteNumber, flag, numberRule, object, type Rule } from '../../core/options.js';
import { writeRules } from '../options.js';

/** One entry of a `SavedCache`. Times are milliseconds since the epoch, by the cache's clock. */
export interface SavedEntry<K, V> {
  key: K;
  value: V;
  /** When its TTL ends, or `null` for never. */
  expiresAt: number | null;
  /** In a `Cache`: whether it is kept from eviction. */
  pinned?: boolean;
  /** In a `Cache`: the TTL that each read starts again. */
  slidingTtl?: number;
  /** In a `Cache`: the time that it may not slide past. */
  slidesUntil?: number;
  /** In a `LoadingCache`: its tags. */
  tags?: string[];
  /** In a `LoadingCache`: when it is due to be reloaded ahead of time. */
  refreshAt?: number;
}

/** A cache's entries as plain data, for `JSON.stringify` or a structured clone. */
export interface SavedCache<K = unknown, V = unknown> {
  /** The class that it came from, and can go back to. */
  format: 'keyloft/Cache' | 'keyloft/LoadingCache';
  version: 1;
  /** When it was saved. */
  savedAt: number;
  /** The least recently used first. */
  entries: SavedEntry<K, V>[];
}

/** Whether a copy of the key would be the same key. */
export function isPortable(key: unknown): boolean {
  return key === null || Number.isFinite(key) || /^(string|bigint|boolean)$/.test(typeof key);
}

/**
 * Makes `JSON.stringify(saved)` throw at a value that would come back as something else. The hook is
 * not enumerable, so a structured clone or a spread leaves it behind.
 */
export function guardJson<K, V>(saved: SavedCache<K, V>): SavedCache<K, V> {
  const toJSON = (): SavedCache<K, V> => {
    saved.entries.forEach(checkJson);
    return { ...saved };
  };
  return Object.defineProperty(saved, 'toJSON', { value: toJSON });
}

function checkJson({ key, value }: SavedEntry<unknown, unknown>): void {
  // The replacer is only a way to visit each part. Its holder has the part from before any `toJSON`.
  JSON.stringify(value, function (this: Record<string, unknown>, name: string) {
    const part = this[name];
    if (isJson(part) || (part === undefined && !Array.isArray(this))) return part;
    const what = typeof part === 'number' ? part : (part?.constructor?.name ?? typeof part);
    throw new TypeError(
      `JSON cannot keep the ${what} in the value of ${String(key).slice(0, 80)}; ` +
        'use a structured clone, or stringify { ...saved } with a replacer of your own',
    );
  });
}

function isJson(part: unknown): boolean {
  if (typeof part !== 'object' || part === null)
    return typeof part !== 'bigint' && isPortable(part);
  // Going by depth, rather than by `Object.prototype`, also accepts another realm's plain objects.
  return (
    Array.isArray(part) || !Object.getPrototypeOf(Object.getPrototypeOf(part) ?? Object.prototype)
  );
}

type Fields = Record<string, Rule>;

/** Throws `CORRUPT` or `UNSUPPORTED` unless all of `saved` is well formed, and in this format. */
export function checkSaved(saved: SavedCache, format: SavedCache['format']): void {
  const found: Partial<SavedCache> = Object(saved);
  if (typeof found.format !== 'string' || !Number.isInteger(found.version)) {
    throw corrupt('it is not an object with a format and a version');
  }
  if (found.format !== format || found.version !== 1) {
    const name = `${found.format.slice(0, 80)} version ${found.version}`;
    throw new KeyloftError(`UNSUPPORTED cannot restore ${name}; expected ${format} version 1`);
  }
  if (!Number.isFinite(found.savedAt)) throw corrupt('savedAt must be a finite number');
  if (!Array.isArray(found.entries)) throw corrupt('entries must be an array');

  const required: Fields = {
    key: ['a string, finite number, bigint, boolean or null', isPortable],
    value: ['present', (value) => value !== undefined],
    expiresAt: ['a finite number or null', (time) => time === null || Number.isFinite(time)],
  };
  const optional: Fields =
    format === 'keyloft/Cache'
      ? {
          pinned: flag,
          slidingTtl: numberRule('a finite number above 0', (ms) => ms > 0 && ms < Infinity),
          slidesUntil: finiteNumber,
        }
      : { tags: writeRules.tags, refreshAt: finiteNumber };
  const keys = new KeyIndex<unknown>();
  for (const entry of found.entries) {
    const fault =
      findFault(entry, required, optional) ?? (keys.find(entry.key) >= 0 && 'its key is repeated');
    if (fault) throw corrupt(`in entry ${keys.size}, ${fault}`);
    keys.push(entry.key);
  }
}

function findFault(entry: object, required: Fields, optional: Fields): string | undefined {
  if (!object[1](entry)) return 'there is no object';
  const fields = entry as Record<string, unknown>;
  for (const name in required) {
    if (!required[name][1](fields[name])) return `${name} must be ${required[name][0]}`;
  }
  for (const name in fields) {
    if (Object.hasOwn(required, name)) continue;
    if (!Object.hasOwn(optional, name)) return `${name.slice(0, 80)} is unknown`;
    if (!optional[name][1](fields[name])) return `${name} must be ${optional[name][0]}`;
  }
}

function corrupt(problem: string): KeyloftError {
  return new KeyloftError(`CORRUPT the saved cache is damaged: ${problem}`);
}

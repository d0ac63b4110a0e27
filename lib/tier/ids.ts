import { check, type Rule } from '../core/options.js';

// An id is the text that stands for a key or a tag in a tier: its JavaScript literal. Two keys have
// one id exactly when a Map takes them for one key. An id is well-formed and has no tab or line break.

const shareable: Rule = [
  'a string, number, bigint, boolean, null or undefined, since other processes must know it',
  (key) => Object(key) !== key && typeof key !== 'symbol',
];

/** The id of `key`. Throws a `TypeError` for an object or a symbol, which is only an identity. */
export function toId(key: unknown): string {
  if (typeof key === 'string') return JSON.stringify(key);
  check('A key of a cache with a tier', key, shareable);
  return typeof key === 'bigint' ? `${key}n` : String(key);
}

/** The inverse of `toId`. */
export function fromId(id: string): unknown {
  if (id === 'undefined') return undefined;
  if (id.endsWith('n')) return BigInt(id.slice(0, -1));
  return /^["tfn]/.test(id) ? JSON.parse(id) : Number(id);
}

import { KeyMap } from './key-map.js';

/** Up to this many keys, no choice of them can make the engine's `Map` slow. */
const FEW = 64;

/** A map of keys that users choose. It starts as a `Map`, which is the smaller for a few. */
export type SmallMap<K, V> = Map<K, V> | KeyMap<K, V>;

/** `map` if it can safely take another key, or else a copy that can. */
export function withRoom<K, V>(map: SmallMap<K, V>): SmallMap<K, V> {
  if (!(map instanceof Map) || map.size < FEW) return map;
  const safe = new KeyMap<K, V>();
  map.forEach((value, key) => safe.set(key, value));
  return safe;
}

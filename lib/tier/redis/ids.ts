// Where an id is kept in Redis.

/** Which of `count` shards holds an id, by its FNV-1a hash. Every process must agree on it. */
export function shardOf(id: string, count: number): number {
  if (count === 1) return 0;
  let hash = 0x811c9dc5;
  for (let i = 0; i < id.length; i++) hash = Math.imul(hash ^ id.charCodeAt(i), 0x01000193);
  // The high bits are the better mixed.
  return Math.floor(((hash >>> 0) / 2 ** 32) * count);
}

/** A Redis key in the slot of `name` and `part`. Escaping keeps a name's braces and colons text. */
export function keyIn(name: string, part: string | number): string {
  return `keyloft:{${encodeURIComponent(name)}:${part}}`;
}

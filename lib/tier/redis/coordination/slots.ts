const SLOTS = 16_384;

/** The Cluster slot of a key: the CRC-16 of its hash tag, or of all of it. */
export function slotOf(key: string): number {
  const tag = /^[^{]*\{([^}]+)\}/.exec(key)?.[1] ?? key;
  let crc = 0;
  for (const byte of Buffer.from(tag)) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0);
  }
  return crc & (SLOTS - 1);
}

const tags = /* @__PURE__ */ new Map<number, number>();
let nextTag = 0;

/** The least number that is in `slot` as a hash tag. Every process must agree on it. */
export function tagIn(slot: number): number {
  for (; !tags.has(slot); nextTag++) {
    const found = slotOf(String(nextTag));
    if (!tags.has(found)) tags.set(found, nextTag);
  }
  return tags.get(slot)!;
}

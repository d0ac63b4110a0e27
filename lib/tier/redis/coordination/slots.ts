import { slotOf as slotOfCanonical } from '../../../encoding/slot.js';

/** The Cluster slot of a key, as a client sends it: with U+FFFD for half of a surrogate pair. */
export function slotOf(key: string): number {
  return slotOfCanonical(key.toWellFormed());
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

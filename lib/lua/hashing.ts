// The hashes and sizes that decide where Lua 5.1 puts a key. None of them is seeded.

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** A constant key, hashed once when its source is compiled. */
export interface Field {
  readonly name: string;
  readonly hash: number;
  /** The node in which a table last had it. The next table is likely to be laid out alike. */
  node: number;
}

/** The field called `name`. */
export function fieldOf(name: string): Field {
  return { name: intern(name), hash: hashString(name), node: 0 };
}

/** The engine's one copy of `text`, as it keeps for a property's name. Those compare at once. */
export function intern(text: string): string {
  return Object.keys({ [text]: 0 })[0];
}

/** The hash of a byte string. */
export function hashString(text: string): number {
  let hash = text.length;
  for (let i = hash - 1; i >= 0; i--) hash ^= (hash << 5) + (hash >>> 2) + text.charCodeAt(i);
  return hash;
}

/** The hash of a number: the sum of its two halves. */
export function hashNumber(number: number): number {
  scratch.setFloat64(0, number + 0);
  return (scratch.getInt32(0) + scratch.getInt32(4)) | 0;
}

/** The exponent of the least power of two that is at least `count`, which must be positive. */
export function ceilLog2(count: number): number {
  return 32 - Math.clz32(count - 1);
}

/** The room that a constructor makes for `count` items, rounded up to four significant bits. */
export function roomFor(count: number): number {
  const unit = 2 ** Math.max(28 - Math.clz32(count), 0);
  return Math.ceil(count / unit) * unit;
}

/** The longest list, of 2^k places, that `indexes` would more than half fill, and with how many. */
export function listFor(indexes: readonly number[]): { length: number; listed: number } {
  const counts: number[] = [];
  for (const index of indexes) {
    const rank = ceilLog2(index);
    while (counts.length <= rank) counts.push(0);
    counts[rank]++;
  }
  const best = { length: 0, listed: 0 };
  for (let rank = 0, listed = 0; rank < counts.length; rank++) {
    listed += counts[rank];
    if (2 * listed <= 2 ** rank) continue;
    best.length = 1 << rank;
    best.listed = listed;
  }
  return best;
}

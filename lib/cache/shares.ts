import { KeyMap } from '../core/key-map.js';

/** Memory that several entries may hold: a buffer behind views, or a graph of objects. */
export interface Share {
  readonly bytes: number;
  /** The other shares that it leads to. */
  readonly needs: readonly Share[];
  /** How many entries and held shares lead to it. */
  holders: number;
}

/** Which entries hold which shares. Each counts once, for as long as any entry holds it. */
export class Shares<K> {
  /** The bytes of the shares that are held. */
  bytes = 0;
  readonly #held = new KeyMap<K, readonly Share[]>();

  heldBy(key: K): readonly Share[] | undefined {
    return this.#held.get(key);
  }

  /** Has the entry hold `shares`, in place of those that it did. */
  hold(key: K, shares?: readonly Share[]): void {
    const before = this.#held.get(key);
    if (shares === undefined && before === undefined) return;
    // Deleted either way, so that the table holds the latest of two equal keys.
    this.#held.delete(key);
    if (shares) this.#held.set(key, shares);
    this.#count(shares, 1);
    this.#count(before, -1);
  }

  clear(): void {
    this.#held.forEach((_, key) => this.hold(key));
  }

  #count(shares: readonly Share[] | undefined, change: number): void {
    const pending = [...(shares ?? [])];
    for (const share of pending) {
      const isTurning = share.holders === 0 || share.holders + change === 0;
      share.holders += change;
      if (!isTurning) continue;
      this.bytes += change * share.bytes;
      for (const needed of share.needs) pending.push(needed);
    }
  }
}

/** The bytes of `shares` and of all that they lead to. */
export function bytesBehind(shares: readonly Share[] | undefined): number {
  if (shares === undefined) return 0;
  let bytes = 0;
  const reached = new Set(shares);
  for (const share of reached) {
    bytes += share.bytes;
    for (const needed of share.needs) reached.add(needed);
  }
  return bytes;
}

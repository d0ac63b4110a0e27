import { foldText } from '../../key-folder.js';

/** V8's weak maps slow down badly beyond about this many keys. */
const MOST_IDS = 2 ** 20;
/** An odd number whose multiples spread evenly. */
const STRIDE = 0x278d_de6d;

/**
 * Hashes for the keys to which the index gives none, so that they too can leave ghosts. They are
 * needed only on misses and evictions, and a collision can do no more than mislead the policy.
 */
export class Fingerprints {
  /** Objects are numbered. Two generations bound the memory when evicted keys stay alive. */
  private ids = new WeakMap<object, number>();
  private olderIds = this.ids;
  private latestId = 0;
  private count = 0;

  /** A hash of 30 bits. An object keeps its own while at least `lifetime` others get theirs. */
  of(key: unknown, lifetime: number): number {
    if (typeof key === 'number' && (key | 0) === key) return Math.imul(key, STRIDE) >>> 2;
    if (Object(key) !== key) {
      const text = String(key);
      const bits = foldText(text, 0, text.length, 1);
      return Math.imul(bits ^ (bits >>> 15), STRIDE) >>> 2;
    }
    let id = this.ids.get(key as object);
    if (id !== undefined) return id;
    id = this.olderIds.get(key as object) ?? (this.latestId = (this.latestId + STRIDE) % 2 ** 30);
    if (++this.count > Math.min(lifetime, MOST_IDS)) {
      this.count = 0;
      this.olderIds = this.ids;
      this.ids = new WeakMap();
    }
    this.ids.set(key as object, id);
    return id;
  }
}

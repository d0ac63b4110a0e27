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
  private readonly objects = new Ids(WeakMap);
  /** Not every engine can hold a symbol weakly, but a symbol keeps nothing else alive. */
  private readonly symbols = new Ids(Map);

  /** A hash of 30 bits. An object keeps its own while at least `lifetime` others get theirs. */
  of(key: unknown, lifetime: number): number {
    if (Object(key) === key) return this.objects.of(key as object, lifetime);
    if (typeof key === 'symbol') return this.symbols.of(key, lifetime) ^ STRIDE;
    if (typeof key === 'number' && (key | 0) === key) return Math.imul(key, STRIDE) >>> 2;
    const text = String(key);
    const bits = foldText(text, 0, text.length, 1);
    return Math.imul(bits ^ (bits >>> 15), STRIDE) >>> 2;
  }
}

type Table = Pick<WeakMap<WeakKey, number>, 'get'> & { set(key: WeakKey, id: number): unknown };

/** Numbers the keys that have only an identity. Two generations bound the memory that it takes. */
class Ids {
  private readonly Table: new () => Table;
  private ids: Table;
  private olderIds: Table;
  private latest = 0;
  private count = 0;

  constructor(table: new () => Table) {
    this.Table = table;
    this.ids = this.olderIds = new table();
  }

  of(key: WeakKey, lifetime: number): number {
    let id = this.ids.get(key);
    if (id !== undefined) return id;
    id = this.olderIds.get(key) ?? (this.latest = (this.latest + STRIDE) % 2 ** 30);
    if (++this.count > Math.min(lifetime, MOST_IDS)) {
      this.count = 0;
      this.olderIds = this.ids;
      this.ids = new this.Table();
    }
    this.ids.set(key, id);
    return id;
  }
}

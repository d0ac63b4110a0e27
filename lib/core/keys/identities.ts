/** V8's weak maps slow down badly beyond about this many keys. */
export const MOST_IDS = 2 ** 20;

/** Whether a value is an object or a symbol, and so has no content by which to hash it. */
export function hasIdentity(value: unknown): value is WeakKey {
  if (typeof value === 'object') return value !== null;
  return typeof value === 'function' || typeof value === 'symbol';
}

/** Numbers objects and symbols, without keeping an object alive. */
export class Identities {
  /** How many it has numbered. */
  count = 0;
  private readonly objects = new WeakMap<WeakKey, number>();
  /** Not every engine can hold a symbol weakly, but a symbol keeps nothing else alive. */
  private symbols: Map<WeakKey, number> | undefined;
  declare private latest: number;

  /** Numbers go on from those of a `predecessor`, so that no new key is taken for an old one. */
  constructor(predecessor?: Identities) {
    this.latest = predecessor?.latest ?? 0;
  }

  find(key: WeakKey): number | undefined {
    return typeof key === 'symbol' ? this.symbols?.get(key) : this.objects.get(key);
  }

  /** Gives a number to a key that has none: by default, a new one. */
  add(key: WeakKey, id = (this.latest = (this.latest + 1) & 0x3fff_ffff)): number {
    (typeof key === 'symbol' ? (this.symbols ??= new Map()) : this.objects).set(key, id);
    this.count++;
    return id;
  }
}

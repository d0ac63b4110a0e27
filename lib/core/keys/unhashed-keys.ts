/** V8 refuses to grow a `Map` past 2 ** 24 entries, and under churn half of those are deleted ones. */
const MOST_MAP_KEYS = 2 ** 23;

/** The slots of the keys that an index does not hash: a `Map`, and more of them once it is full. */
export class UnhashedKeys<K> {
  private readonly slots = new Map<K, number>();
  private readonly room: number;
  private overflow: UnhashedKeys<K> | undefined;

  constructor(room = MOST_MAP_KEYS) {
    this.room = room;
  }

  get size(): number {
    return this.slots.size + (this.overflow?.size ?? 0);
  }

  /** The slot of `key`, if it is present. */
  find(key: K): number | undefined {
    return this.slots.get(key) ?? this.overflow?.find(key);
  }

  /** Adds an absent key. */
  add(key: K, slot: number): void {
    if (this.slots.size < this.room) this.slots.set(key, slot);
    else (this.overflow ??= new UnhashedKeys(this.room)).add(key, slot);
  }

  /** Removes a present key. */
  delete(key: K): void {
    if (!this.slots.delete(key)) this.overflow!.delete(key);
  }
}

import { MAP_BYTES, MAP_ENTRY_BYTES, POINTER_BYTES, TYPED_ARRAY_BYTES } from '../encoding/heap.js';
import { resizedArray } from './columns.js';
import { KeyFolder } from './key-folder.js';
import { UnhashedKeys } from './unhashed-keys.js';

// The cells of a slot's row.
const NEXT = 0;
const BACK = 1;
const HASH = 2;
const ROW = 3;

const MOST_KEYS = 2 ** 26;
/** A table that fits the processor's cache waits on collisions, so it gets twice the buckets. */
const SMALL = 8192;
/** A lookup that passes more keys than this has met collisions that are not down to chance. */
const LONGEST_CHAIN = 32;

const { imul } = Math;

/**
 * Keys in dense slots, and the way from a key to its slot. Keys compare as in a `Map`.
 *
 * `Map` is slow at size and under churn, so integers and strings are chained into buckets of our
 * own, at least two for each slot. Other keys have a hash of 0, and do go in a `Map`; so do all keys
 * once some have been chosen to collide.
 *
 * One array holds the buckets, and then a row for each slot. A bucket and a row's NEXT are links:
 * the complement of a slot, so that 0 ends a chain. BACK is the place of the link that leads to the
 * row. A dummy row for slot -1 takes the writes that fall off the end. So unlinking has no branch
 * to mispredict and reads no other row, which at size would be a wait for memory.
 */
export class KeyIndex<K> {
  /** The number of keys. They fill slots 0 to `size - 1`. */
  size = 0;
  /** The number of slots allocated. Columns kept beside the index should be this long. */
  capacity = 0;
  /** The most keys expected, so that growth does not overshoot it. */
  expectedSize = Infinity;
  /** Storage for no more keys than this is not worth shrinking. */
  keptCapacity = 64;
  /** The buckets, then the rows. */
  cells = new Int32Array(2 + ROW);
  /** 1 if each bucket has a spare cell after it, or else 0. */
  spread = 0;
  /** The hash of the key that `find` missed last, or 0 if it has none. */
  missedHash = 0;

  private keys: (K | undefined)[] = [];
  private firstRow = 2 + ROW;
  private shift = 29;
  declare private readonly seed: number;
  declare private readonly folder: KeyFolder;
  /** The last step of hashing. At 0, it leaves every key without a hash. */
  private multiplier = 0x335a2d97;
  private unhashed: UnhashedKeys<K> | undefined;
  // A miss is usually followed by an insert of the same key, which then need not be hashed again.
  private hasMissed = false;
  private missedKey: K | undefined;

  /** `seed` should differ between instances, so that nobody can prepare colliding keys. */
  constructor(seed: number = Math.random() * 2 ** 32) {
    this.seed = seed >> 1;
    this.folder = new KeyFolder(seed >> 1);
  }

  /** The heap bytes of the index, without the keys themselves. */
  get bytes(): number {
    const arrays = TYPED_ARRAY_BYTES + this.cells.byteLength + this.capacity * POINTER_BYTES;
    return 2 * MAP_BYTES + arrays + (this.unhashed?.size ?? 0) * MAP_ENTRY_BYTES;
  }

  get bucketCount(): number {
    return 1 << (30 - this.shift);
  }

  /** The key in `slot`. @inline */
  keyAt(slot: number): K {
    return this.keys[slot] as K;
  }

  /** The hash of the key in `slot`, or 0 if it has none. @inline */
  hashAt(slot: number): number {
    return this.cells[this.rowOf(slot) + HASH];
  }

  /** The place in `cells` of the bucket for `hash`. @inline */
  bucketOf(hash: number): number {
    return (hash >> this.shift) << this.spread;
  }

  /** The slot of `key`, or -1. @flatten */
  find(key: K): number {
    const hash = this.hash(key);
    if (hash === 0) return this.findUnhashed(key);
    const cells = this.cells;
    for (let slot = ~cells[this.bucketOf(hash)], passed = 0; slot >= 0; passed++) {
      const row = this.rowOf(slot);
      const isTwin = cells[row + HASH] === hash;
      if (isTwin === true && this.keys[slot] === key) return slot;
      if ((isTwin === true || passed === LONGEST_CHAIN) && this.rehashFor(key, slot, passed))
        return this.find(key);
      slot = ~cells[row + NEXT];
    }
    return this.miss(key, hash);
  }

  /** Whether `key` is known to be absent, because it was the latest to be missed. @inline */
  justMissed(key: K): boolean {
    return this.hasMissed === true && this.missedKey === key;
  }

  /** Puts an absent key in a new last slot, and returns that slot. */
  push(key: K): number {
    if (this.size === this.capacity) this.grow();
    this.link(this.size, key, this.hashOfAbsent(key));
    return this.size++;
  }

  /** Puts an absent key in `slot`, in place of the key that is there. @inline */
  replace(slot: number, key: K): void {
    const hash = this.hashOfAbsent(key);
    this.unlink(slot);
    this.link(slot, key, hash);
  }

  /**
   * Removes the key in `slot`, and moves the last key into its place. Storage shrinks if less than
   * the share `sparse` of it is left in use.
   */
  remove(slot: number, sparse = 1 / 8): void {
    this.unlink(slot);
    const last = --this.size;
    if (slot !== last) {
      this.unlink(last);
      this.link(slot, this.keyAt(last), this.hashAt(last));
    }
    this.keys[last] = undefined;
    if (last < this.capacity * sparse && this.capacity > this.keptCapacity) {
      this.resize(last + (last >> 2));
    }
  }

  /** Makes room for `count` keys in one step. */
  reserve(count: number): void {
    if (count > this.capacity) this.resize(Math.min(count, MOST_KEYS));
  }

  /** Puts a blank spare cell after each bucket. They are blanked again when the buckets change. */
  addSpareCells(): void {
    const old = this.cells;
    const buckets = this.bucketCount;
    if (this.spread === 1) {
      for (let at = 0; at < buckets; at++) old[2 * at + 1] = 0;
      return;
    }
    const cells = (this.cells = new Int32Array(old.length + buckets));
    this.spread = 1;
    this.firstRow += buckets;
    // Chaining every key again would jump about in memory, and pause four times as long.
    for (let at = 0; at < buckets; at++) cells[2 * at] = old[at];
    cells.set(old.subarray(buckets), 2 * buckets);
    for (let at = this.firstRow + BACK; at < cells.length; at += ROW) {
      cells[at] += Math.min(cells[at], buckets);
    }
  }

  /** @inline */
  private rowOf(slot: number): number {
    return (imul(slot, ROW) + this.firstRow) | 0;
  }

  /** A hash has 30 bits, so that no engine has to box it. @inline */
  private hash(key: K): number {
    const bits =
      typeof key === 'number' && (key | 0) === key ? key ^ this.seed : this.folder.fold(key);
    const mixed = imul(bits ^ (bits >>> 16), 0x21f0aaad);
    return imul(mixed ^ (mixed >>> 15), this.multiplier) >>> 2;
  }

  private findUnhashed(key: K): number {
    const slot = this.unhashed?.find(key);
    if (slot !== undefined) return slot;
    // To remember an object would keep it alive.
    if (typeof key !== 'object' && typeof key !== 'function') return this.miss(key, 0);
    this.hasMissed = false;
    this.missedHash = 0;
    return -1;
  }

  /** @inline */
  private miss(key: K, hash: number): number {
    this.hasMissed = true;
    this.missedKey = key;
    this.missedHash = hash;
    return -1;
  }

  /** @inline */
  private hashOfAbsent(key: K): number {
    if (!this.justMissed(key)) {
      if (typeof key === 'object' || typeof key === 'function') return 0;
      // Going through `find` lets it notice a crowded bucket before the key joins it.
      this.find(key);
    }
    this.hasMissed = false;
    return this.missedHash;
  }

  /** @inline */
  private link(slot: number, key: K, hash: number): void {
    this.keys[slot] = key;
    this.chain(slot, hash);
    if (hash === 0) (this.unhashed ??= new UnhashedKeys()).add(key, slot);
  }

  /** @inline */
  private chain(slot: number, hash: number): void {
    const { cells } = this;
    const row = this.rowOf(slot);
    cells[row + HASH] = hash;
    if (hash === 0) return;
    const bucket = this.bucketOf(hash);
    const next = cells[bucket];
    cells[row + NEXT] = next;
    cells[row + BACK] = bucket;
    cells[this.rowOf(~next) + BACK] = row;
    cells[bucket] = ~slot;
  }

  /** @inline */
  private unlink(slot: number): void {
    const { cells } = this;
    const row = this.rowOf(slot);
    if (cells[row + HASH] === 0) return this.unhashed!.delete(this.keyAt(slot));
    const next = cells[row + NEXT];
    const back = cells[row + BACK];
    cells[back] = next;
    cells[this.rowOf(~next) + BACK] = back;
  }

  private grow(): void {
    const { size, expectedSize } = this;
    if (size === MOST_KEYS) throw new RangeError(`Cannot hold more than ${size} keys`);
    const most = size < expectedSize ? expectedSize : Infinity;
    this.resize(Math.min(size + Math.max(8, size >> 2), most, MOST_KEYS) | 0);
  }

  private resize(capacity: number): void {
    this.capacity = capacity;
    this.keys = resizedArray(this.keys, capacity);
    const { cells: old, firstRow: oldFirstRow, size } = this;
    this.shift = Math.clz32(Math.max(1, (capacity < SMALL ? 4 : 2) * capacity - 1)) - 2;
    this.firstRow = (1 << (30 - this.shift + this.spread)) + ROW;
    this.cells = new Int32Array(this.rowOf(capacity));
    if (this.firstRow === oldFirstRow) return this.cells.set(old.subarray(0, this.rowOf(size)));
    for (let slot = 0; slot < size; slot++) this.chain(slot, old[oldFirstRow + ROW * slot + HASH]);
  }

  /** Hashes every key anew if meeting the one in `slot` calls for it, and says whether it did. */
  private rehashFor(key: K, slot: number, passed: number): boolean {
    if (passed === LONGEST_CHAIN) {
      if (!this.folder.widen(true)) this.multiplier = 0;
    } else if (!this.folder.compare(key, this.keys[slot], this.size)) {
      return false;
    }
    this.rehash();
    return true;
  }

  private rehash(): void {
    this.hasMissed = false;
    this.unhashed = undefined;
    this.cells.fill(0);
    for (let slot = 0; slot < this.size; slot++) {
      this.link(slot, this.keyAt(slot), this.hash(this.keyAt(slot)));
    }
  }
}

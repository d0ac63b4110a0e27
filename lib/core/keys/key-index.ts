import {
  MAP_BYTES,
  MAP_ENTRY_BYTES,
  POINTER_BYTES,
  TYPED_ARRAY_BYTES,
} from '../../encoding/heap.js';
import { Chains } from './chains.js';
import { resizedArray } from '../columns.js';
import { hasIdentity, Identities, MOST_IDS } from './identities.js';
import { KeyFolder } from './key-folder.js';
import { UnhashedKeys } from './unhashed-keys.js';

/** An array can hold little more than this many keys with their values. */
const MOST_KEYS = 67_000_000;
/** A lookup that passes more keys than this has met collisions that are not down to chance. */
const LONGEST_CHAIN = 32;
/** Up to this many keys are chained anew, and eight times as many copied, without a long pause. */
const MOST_AT_ONCE = 32_768;
/** How many keys each miss moves to a new table. */
const MOVED_PER_MISS = 1024;

const { imul, max, min } = Math;

/**
 * Keys in dense slots, and the way from a key to its slot. Keys compare as in a `Map`.
 *
 * `Map` is slow at size and under churn, so integers, strings, objects and symbols are hashed into
 * chains of our own. Other keys have a hash of 0, and do go in a `Map`; so do all keys once some have
 * been chosen to collide. A large index moves to a new table a little at a time.
 */
export class KeyIndex<K, V = never> {
  /** The number of keys. They fill slots 0 to `size - 1`. */
  size = 0;
  /** The number of slots allocated. Columns kept beside the index should be this long. */
  capacity = 0;
  /** The most keys expected, so that growth does not overshoot it. */
  expectedSize = Infinity;
  /** Whether a large index that has a quarter of those should make room for all, and be done. */
  isLikelyToFill = false;
  /** Whether spare cells have yet to be asked for, but will be once it is full. */
  awaitsSpareCells = false;
  /** Storage for no more keys than this is not worth shrinking. */
  keptCapacity = 64;
  /** Objects that have left keep their hashes until there are this many hashes for each that stays. */
  recall = 4;
  chains: Chains = new Chains(0, 0);
  /** The hash of the key that `find` missed last, or 0 if it has none. */
  missedHash = 0;

  /** The keys, each followed by its value if there are values, so that a hit reads both at once. */
  private items: (K | V | undefined)[] = [undefined];
  /** 1 if there are values, or else 0. */
  declare private readonly spread: number;
  /** The table that is being left, which may still chain the slots below `unmoved`. */
  private oldChains: Chains | undefined;
  private unmoved = 0;
  declare private readonly seed: number;
  declare private readonly folder: KeyFolder;
  /** The last step of hashing. At 0, it leaves every key without a hash. */
  private multiplier = 0x335a2d97;
  private ids: Identities | undefined;
  /** How many ids there may be before those of absent keys are dropped. At -1, none are given. */
  private mostIds = 0;
  private unhashed: UnhashedKeys<K> | undefined;
  // A miss is usually followed by an insert of the same key, which then need not be hashed again.
  private hasMissed = false;
  private missedKey: K | undefined;

  /** `seed` should differ between instances, so that nobody can prepare colliding keys. */
  constructor(seed: number = Math.random() * 2 ** 32, hasValues = false) {
    this.spread = +hasValues;
    this.seed = seed >> 1;
    this.folder = new KeyFolder(seed >> 1);
  }

  /** The heap bytes of the index, without the keys themselves. */
  get bytes(): number {
    const arrays = TYPED_ARRAY_BYTES + this.chains.cells.byteLength + this.capacity * POINTER_BYTES;
    return 3 * MAP_BYTES + arrays + (this.unhashed?.size ?? 0) * MAP_ENTRY_BYTES;
  }

  /** The key in `slot`. @inline */
  keyAt(slot: number): K {
    return this.items[slot << this.spread] as K;
  }

  /** The value in `slot`, in an index that has values. @inline */
  valueAt(slot: number): V {
    return this.items[(slot << 1) | 1] as V;
  }

  /** @inline */
  setValue(slot: number, value: V | undefined): void {
    this.items[(slot << 1) | 1] = value;
  }

  /** The hash of the key in `slot`, or 0 if it has none. @inline */
  hashAt(slot: number): number {
    return this.chains.hashAt(slot) || this.moveSlot(slot);
  }

  /** The slot of `key`, or -1. @flatten */
  find(key: K): number {
    return this.probe(key);
  }

  /** `find`, for a caller that is to have its own copy. @inline */
  probe(key: K): number {
    const hash = this.hash(key);
    const { chains } = this;
    const link = chains.first(hash);
    // Most lookups end at the first link. The rest is kept apart, so that engines can inline this.
    if (chains.matches(link, hash)) {
      const slot = chains.slotOf(link);
      if (this.keyAt(slot) === key) return slot;
    } else if (!chains.goesOn(link) && hash !== 0 && this.oldChains === undefined) {
      return this.miss(key, hash);
    }
    return this.search(key, hash);
  }

  /** Whether `key` is known to be absent, because it was the latest to be missed. @inline */
  justMissed(key: K): boolean {
    return this.hasMissed === true && this.missedKey === key;
  }

  /** Puts an absent key in a new last slot, and returns that slot. */
  push(key: K): number {
    if ((this.size + 1) << this.spread > this.items.length) this.fitItems();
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
   * Removes the key in `slot`, and moves the last key and value into its place. Storage shrinks if
   * less than the share `sparse` of it is left in use.
   */
  remove(slot: number, sparse = 1 / 8): void {
    this.unlink(slot);
    const last = --this.size;
    if (slot !== last) {
      this.unlink(last);
      this.link(slot, this.keyAt(last), this.hashAt(last));
    }
    if (this.spread === 1) {
      this.setValue(slot, this.valueAt(last));
      this.setValue(last, undefined);
    }
    this.items[last << this.spread] = undefined;
    if (last < this.capacity * sparse && this.capacity > this.keptCapacity) {
      this.resize(last + (last >> 2));
      this.fitItems();
      if (this.mostIds > 0) this.renewIds();
    }
  }

  /** Makes room for `count` keys in one step. */
  reserve(count: number): void {
    if (count > this.capacity) this.resize(min(count, MOST_KEYS));
  }

  /** Puts a blank spare cell after each bucket. They are blanked again when the buckets change. */
  addSpareCells(): void {
    if (!this.awaitsSpareCells || this.chains.spread === 0)
      this.moveTo(new Chains(this.capacity, 1));
    this.awaitsSpareCells = false;
  }

  /** A hash has 30 bits, so that no engine has to box it. @inline */
  private hash(key: K): number {
    let bits: number;
    if (typeof key === 'number' && (key | 0) === key) bits = key ^ this.seed;
    else bits = typeof key === 'string' ? this.folder.fold(key) : this.foldOther(key);
    const mixed = imul(bits ^ (bits >>> 16), 0x21f0aaad);
    return imul(mixed ^ (mixed >>> 15), this.multiplier) >>> 2;
  }

  private search(key: K, hash: number): number {
    if (hash === 0) return this.unhashed?.find(key) ?? this.miss(key, 0);
    const { chains } = this;
    for (let link = chains.first(hash), passed = 0; ; link = chains.next(link)) {
      if (chains.matches(link, hash)) {
        const slot = chains.slotOf(link);
        if (this.keyAt(slot) === key) return slot;
        if (this.folder.compare(key, this.keyAt(slot), this.size, this.expectedSize)) break;
      }
      if (!chains.goesOn(link)) {
        const isMoved = this.oldChains !== undefined && this.moveChain(hash);
        return isMoved ? this.search(key, hash) : this.miss(key, hash);
      }
      if (passed++ === LONGEST_CHAIN) {
        if (!this.folder.widen(true)) this.multiplier = 0;
        break;
      }
    }
    this.rehash();
    return this.find(key);
  }

  private foldOther(key: K): number {
    if (!hasIdentity(key)) return this.folder.foldInteger(key);
    const id = this.ids?.find(key);
    if (id !== undefined) return id;
    if (this.mostIds >= 0 && (this.ids?.count ?? 0) >= this.mostIds) this.renewIds();
    return this.ids?.add(key) ?? 0;
  }

  /** Drops the ids of absent keys; or all ids for good, if too many keys have one. */
  private renewIds(): void {
    // The latest miss may be one of those, and its hash would then lead nowhere.
    this.hasMissed = false;
    const old = this.ids;
    const ids = (this.ids = new Identities(old));
    for (let slot = 0; old !== undefined && slot < this.size; slot++) {
      const key = this.keyAt(slot);
      if (hasIdentity(key)) ids.add(key, old.find(key));
    }
    // The size counts too, so that looking at every key is paid for.
    this.mostIds = min(this.recall * ids.count + (this.size >> 3) + 256, MOST_IDS);
    if (ids.count <= MOST_IDS / 2) return;
    this.ids = undefined;
    this.mostIds = -1;
    this.rehash();
  }

  /** @inline */
  private miss(key: K, hash: number): number {
    // To remember an object would keep it alive.
    this.hasMissed = typeof key !== 'object' && typeof key !== 'function';
    if (this.hasMissed === true) this.missedKey = key;
    this.missedHash = hash;
    return -1;
  }

  /** @inline */
  private hashOfAbsent(key: K): number {
    // Going through `find` lets it notice a crowded bucket before the key joins it.
    if (!this.justMissed(key)) this.find(key);
    this.hasMissed = false;
    // A copy may be stored in its place, and a slice would keep its source alive.
    this.missedKey = undefined;
    return this.missedHash;
  }

  /** @inline */
  private link(slot: number, key: K, hash: number): void {
    this.items[slot << this.spread] = key;
    this.chains.add(slot, hash);
    if (hash === 0) (this.unhashed ??= new UnhashedKeys()).add(key, slot);
  }

  /** @inline */
  private unlink(slot: number): void {
    if (this.hashAt(slot) === 0) this.unhashed!.delete(this.keyAt(slot));
    else this.chains.delete(slot);
  }

  private grow(): void {
    const { size, expectedSize } = this;
    if (size === MOST_KEYS) throw new RangeError(`Cannot hold more than ${size} keys`);
    const most = size < expectedSize ? expectedSize : Infinity;
    // The last steps are the longest pauses, and their garbage brings on a full collection.
    const isLast = this.isLikelyToFill && size > MOST_AT_ONCE && 4 * size >= most;
    this.resize(min(isLast ? most : size + max(8, size >> 2), most, MOST_KEYS) | 0);
  }

  /** With room for one more, they grow a write after the columns do, which halves the pause. */
  private fitItems(): void {
    this.items = resizedArray(this.items, (this.capacity + 1) << this.spread);
  }

  private resize(capacity: number): void {
    this.capacity = capacity;
    const old = this.chains;
    const isLarge = this.size > 8 * MOST_AT_ONCE;
    // One more table of this size would bring on a full collection at the first eviction.
    const isLast = isLarge && capacity === this.expectedSize;
    const chains = new Chains(capacity, old.spread | +(isLast && this.awaitsSpareCells));
    if (chains.bucketCount !== old.bucketCount || isLarge) return this.moveTo(chains);
    (this.chains = chains).copy(old, this.size);
  }

  private moveTo(chains: Chains): void {
    this.moveSlots(this.unmoved);
    this.oldChains = this.chains;
    this.chains = chains;
    this.unmoved = this.size;
    if (this.size <= MOST_AT_ONCE) this.moveSlots(this.size);
  }

  private moveSlots(count: number): void {
    const { oldChains, chains } = this;
    const end = max(0, this.unmoved - count);
    for (let slot = this.unmoved; slot-- > end;) oldChains!.handOver(slot, chains);
    this.unmoved = end;
    if (end === 0) this.oldChains = undefined;
  }

  /** Moves one slot if it has yet to be, and returns its hash. */
  private moveSlot(slot: number): number {
    if (slot < this.unmoved) this.oldChains!.handOver(slot, this.chains);
    return this.chains.hashAt(slot);
  }

  /** Moves the slots with this hash and some others, and says whether there were any of the first. */
  private moveChain(hash: number): boolean {
    const old = this.oldChains!;
    let isMoved = false;
    for (let link = old.first(hash); ; link = old.next(link)) {
      const slot = old.slotOf(link);
      if (old.matches(link, hash) && slot < this.unmoved && old.hashAt(slot) !== 0) {
        old.handOver(slot, this.chains);
        isMoved = true;
      }
      if (!old.goesOn(link)) break;
    }
    if (!isMoved) this.moveSlots(MOVED_PER_MISS);
    return isMoved;
  }

  private rehash(): void {
    this.hasMissed = false;
    this.unhashed = this.oldChains = undefined;
    this.unmoved = 0;
    this.chains.cells.fill(0);
    for (let slot = 0; slot < this.size; slot++) {
      this.link(slot, this.keyAt(slot), this.hash(this.keyAt(slot)));
    }
  }
}

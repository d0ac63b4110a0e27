// The cells of a slot's row.
const NEXT = 0;
const BACK = 1;
const HASH = 2;
const ROW = 3;

/** A table that fits the processor's cache waits on collisions, so it gets twice the buckets. */
const SMALL = 8192;

/**
 * Slots chained into buckets by a hash of 30 bits, with at least two buckets for each slot.
 *
 * One array holds the buckets, and then a row for each slot. A bucket and a row's NEXT are links, or
 * 0 at the end of a chain. A link holds the complement of a slot, a flag that is set if the chain may
 * go on, and the bits of the slot's hash that did not choose the bucket. So most lookups read no row,
 * which at size would be a wait for memory.
 *
 * BACK is the place of the link that leads to the row. A dummy row for slot -1 takes the writes that
 * fall off the end. So unlinking has no branch to mispredict, and reads no other row.
 */
export class Chains {
  declare readonly cells: Int32Array;
  declare readonly bucketCount: number;
  /** 1 if each bucket has a spare cell after it, or else 0. */
  declare readonly spread: number;
  /** How many bits of a hash go in a link. */
  declare private readonly shift: number;
  /** The flag of a link, just above those bits. */
  declare private readonly flag: number;
  declare private readonly firstRow: number;

  constructor(capacity: number, spread: number) {
    this.spread = spread;
    this.shift = Math.clz32(Math.max(1, (capacity < SMALL ? 4 : 2) * capacity - 1)) - 2;
    this.flag = 1 << this.shift;
    this.bucketCount = 1 << (30 - this.shift);
    this.firstRow = (this.bucketCount << spread) + ROW;
    this.cells = new Int32Array(this.placeOf(capacity, 0));
  }

  /** The place in `cells` of the bucket for `hash`. @inline */
  bucketOf(hash: number): number {
    return (hash >> this.shift) << this.spread;
  }

  /** The first link of the chain for `hash`. @inline */
  first(hash: number): number {
    return this.cells[this.bucketOf(hash)];
  }

  /** The link after one that `goesOn`. */
  next(link: number): number {
    return this.cells[this.placeOf(this.slotOf(link), NEXT)];
  }

  /** @inline */
  goesOn(link: number): boolean {
    return (link & this.flag) !== 0;
  }

  /** Whether a link in the chain for `hash` leads to a slot with that very hash. @inline */
  matches(link: number, hash: number): boolean {
    return ((link ^ hash) & (this.flag - 1)) === 0 && link !== 0;
  }

  /** @inline */
  slotOf(link: number): number {
    return ~((link >> 1) >> this.shift);
  }

  /** The hash of `slot`, or 0 if it is in no chain. @inline */
  hashAt(slot: number): number {
    return this.cells[this.placeOf(slot, HASH)];
  }

  /** Chains a slot, unless `hash` is 0. @inline */
  add(slot: number, hash: number): void {
    const { cells, flag } = this;
    cells[this.placeOf(slot, HASH)] = hash;
    if (hash === 0) return;
    const bucket = this.bucketOf(hash);
    const next = cells[bucket];
    const nextAt = this.placeOf(slot, NEXT);
    cells[nextAt] = next;
    cells[this.placeOf(slot, BACK)] = bucket;
    cells[this.placeOf(this.slotOf(next), BACK)] = nextAt;
    cells[bucket] = ((~slot << 1) << this.shift) | ((next >> 31) & flag) | (hash & (flag - 1));
  }

  /** Unchains a slot that has a hash. @inline */
  delete(slot: number): void {
    const { cells } = this;
    const next = cells[this.placeOf(slot, NEXT)];
    const back = cells[this.placeOf(slot, BACK)];
    cells[back] = next;
    cells[this.placeOf(this.slotOf(next), BACK)] = back;
  }

  /** Has `heir` chain a slot, unless it has done so already. The links here are left as they are. */
  handOver(slot: number, heir: Chains): void {
    const at = this.placeOf(slot, HASH);
    if (this.cells[at] === 0) return;
    heir.add(slot, this.cells[at]);
    this.cells[at] = 0;
  }

  /** Takes the first `size` slots of a table with the same buckets. */
  copy(source: Chains, size: number): void {
    this.cells.set(source.cells.subarray(0, this.placeOf(size, 0)));
  }

  /** @inline */
  private placeOf(slot: number, cell: number): number {
    return (Math.imul(slot, ROW) + this.firstRow + cell) | 0;
  }
}

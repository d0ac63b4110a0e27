import type { KeyIndex } from '../key-index.js';

/** An eviction is recent until its region has evicted this share of the entries after it. */
const RECENT_SHARE = 0.2;

/**
 * The adaptive policy's lossy memory of evicted keys, by hash: a ghost lasts until another lands on
 * it. Ghosts live in the spare cells of the index's buckets, so a miss finds its ghost in the cache
 * line that it has just read. The index gets those cells at the first eviction.
 *
 * A pair of buckets has two cells for one ghost. One has 16 bits of the hash, and 16 bits that say
 * when the key was evicted, counted in its region's evictions and coarsened to fit. The other has
 * the key's last stamp and its region, which is 0 or 1.
 */
export class Ghosts {
  declare private readonly index: KeyIndex<unknown>;
  declare private readonly regret: (region: number) => void;
  private readonly evictions = [0, 0];
  private coarseness = 0;

  /** `regret` is told when a key comes back soon after a region has evicted it. */
  constructor(index: KeyIndex<unknown>, regret: (region: number) => void) {
    this.index = index;
    this.regret = regret;
  }

  resize(capacity: number): void {
    this.coarseness = Math.max(0, 22 - Math.clz32(capacity));
  }

  remember(hash: number, stamp: number, region: number): void {
    const index = this.index;
    if (index.spread === 0) index.addSpareCells();
    const { cells } = index;
    const at = index.bucketOf(hash) | 3;
    const count = (this.evictions[region] = (this.evictions[region] + 1) & 0x3fff_ffff);
    cells[at] = (hash << 16) | ((count >> this.coarseness) & 0xffff);
    cells[at ^ 2] = (stamp << 1) | region;
  }

  /** The last stamp of the key with this hash, which is then forgotten; or -1. */
  recall(hash: number): number {
    const index = this.index;
    if (index.spread === 0) return -1;
    const at = index.bucketOf(hash) | 3;
    return (index.cells[at] ^ (hash << 16)) >> 16 === 0 ? this.take(at) : -1;
  }

  private take(at: number): number {
    const { cells, size } = this.index;
    const region = cells[at ^ 2] & 1;
    const since = ((this.evictions[region] >> this.coarseness) - cells[at]) & 0xffff;
    if (since << this.coarseness <= size * RECENT_SHARE) this.regret(region);
    cells[at] = 0;
    return cells[at ^ 2] >> 1;
  }
}

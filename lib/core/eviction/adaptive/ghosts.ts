import type { KeyIndex } from '../../keys/key-index.js';
import { MARK_BITS, MARK_MASK } from './marks.js';

/**
 * The marks of evicted keys, by hash. A ghost lasts until another lands on it.
 *
 * A ghost is its mark below some bits of its hash. It lives in the spare cell of its bucket in the
 * index, so a miss finds it in the cache line that it has just read.
 */
export class Ghosts {
  declare private readonly index: KeyIndex<unknown, unknown>;

  constructor(index: KeyIndex<unknown, unknown>) {
    this.index = index;
    index.addSpareCells();
  }

  /** The mark of the key with this hash, which is then forgotten; or -1. @inline */
  take(hash: number): number {
    const chains = this.index.chains;
    const at = chains.bucketOf(hash) | 1;
    const mark = chains.cells[at] ^ tagOf(hash);
    if (mark >> MARK_BITS !== 0) return -1;
    chains.cells[at] = 0;
    return mark;
  }

  /** @inline */
  put(hash: number, mark: number): void {
    const chains = this.index.chains;
    chains.cells[chains.bucketOf(hash) | 1] = tagOf(hash) | mark;
  }

  /** The mark that `put` would displace, or -1. */
  occupantOf(hash: number): number {
    const chains = this.index.chains;
    const ghost = chains.cells[chains.bucketOf(hash) | 1];
    return ghost === 0 ? -1 : ghost & MARK_MASK;
  }

  /** Visits the marks in up to `most` cells, with the number of ghosts that each stands for. */
  sample(most: number, visit: (mark: number, weight: number) => void): void {
    const { cells, bucketCount } = this.index.chains;
    const count = Math.min(most, bucketCount);
    for (let at = 1; at < 2 * count; at += 2) {
      if (cells[at] !== 0) visit(cells[at] & MARK_MASK, bucketCount / count);
    }
  }
}

/** The highest bit is set, so that no ghost is taken for an empty cell. @inline */
function tagOf(hash: number): number {
  return (hash | 0x2000) << MARK_BITS;
}

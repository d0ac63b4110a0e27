import { CLASS_MASK, CLASSES, EPOCH_MASK } from './marks.js';

/** Ages fall in buckets, two to an octave. A cell is one class in one bucket. */
const BUCKETS = 21;
const CELLS = 8 * BUCKETS;
/** How many buckets ahead an entry's hits are looked for. */
const LOOKAHEAD = 12;
/** A guess at a chance weighs as much as observing this share of the capacity. */
const GUESS_WEIGHT = 0.03;

/** This rank, or a higher one, keeps an entry from being evicted for its rank. */
export const SAFE = 0x2000_0000;

/** The cell of class 0 for each age, once it is needed. V8 reads a constant array more quickly. */
const cellsByAge = /* @__PURE__ */ new Uint8Array(EPOCH_MASK + 1);

const { min } = Math;

/**
 * Learns how many hits an entry can be expected to earn for the time that it stays, given its class
 * and age. The idea is from LHD (Beckmann, Chen and Cidon, NSDI 2018).
 *
 * The chance of reuse at each age is a life-table estimate: of the keys that were seen to reach the
 * age, the share that were used at it. A key that is deleted or forgotten counts up to that age.
 */
export class HitDensity {
  /** The reuses in each cell. */
  readonly hits = new Float64Array(CELLS);
  /** The keys that were lost from sight in each cell. */
  private readonly lost = new Float64Array(CELLS);
  /** For each cell, an integer that grows with its density, with room below for an age. */
  readonly ranks = new Int32Array(CELLS);

  constructor() {
    if (cellsByAge[EPOCH_MASK] !== 0) return;
    for (let bucket = 0; bucket < BUCKETS; bucket++) cellsByAge.fill(bucket << 3, startOf(bucket));
  }

  /** `count` keys with this mark and age have been lost from sight. */
  lose(mark: number, age: number, count: number): void {
    this.lost[cellOf(mark, age)] += count;
  }

  /**
   * Makes new ranks, and then keeps only the share `kept` of the evidence. `waiting` counts the keys
   * that are still in sight in each cell, and `span` is the capacity in epochs.
   */
  learn(waiting: Float64Array, capacity: number, span: number, kept: number): void {
    const { hits, lost } = this;
    const observed = new Float64Array(BUCKETS);
    const chances = new Float64Array(BUCKETS);
    const weight = GUESS_WEIGHT * capacity;
    for (let kind = 0; kind < CLASSES; kind++) {
      for (let bucket = BUCKETS - 1, reached = 0; bucket >= 0; bucket--) {
        const cell = (bucket << 3) | kind;
        const unseen = lost[cell] + waiting[cell];
        reached += hits[cell] + unseen;
        // At an age that a class has not yet reached, it takes after the class below it.
        observed[bucket] = (hits[cell] + observed[bucket]) / (reached - unseen / 2 + 1);
        const end = startOf(bucket + 1);
        const guess = ((end - startOf(bucket)) / (end + span / 4)) * min(1, span / end);
        chances[bucket] = min(1, observed[bucket] + (guess * weight) / (reached + weight / 3));
        hits[cell] *= kept;
        lost[cell] *= kept;
      }
      for (let bucket = 0; bucket < BUCKETS; bucket++) {
        const rank = ((64 + Math.log2(densityFrom(bucket, chances))) * 256) << 14;
        // Whatever has been learned, an entry that was used a moment ago stays.
        this.ranks[(bucket << 3) | kind] = bucket === 0 ? SAFE : rank;
      }
    }
  }
}

/** The cell of a key with this mark and age. @inline */
export function cellOf(mark: number, age: number): number {
  return cellsByAge[age] | (mark & CLASS_MASK);
}

function startOf(bucket: number): number {
  return ((2 + (bucket & 1)) << (bucket >> 1)) - 2;
}

/** The hits for each epoch of stay, if an entry in `first` is kept for the best length of time. */
function densityFrom(first: number, chances: Float64Array): number {
  let best = 0;
  let unused = 1;
  let hits = 0;
  let stay = 0;
  for (let bucket = first; bucket < min(BUCKETS, first + LOOKAHEAD); bucket++) {
    // On average, the entry is half-way through its own bucket.
    const share = bucket === first ? 0.5 : 1;
    const chance = chances[bucket] * share;
    hits += unused * chance;
    stay += unused * (1 << (bucket >> 1)) * share * (1 - chance / 2);
    unused *= 1 - chance;
    if (hits > best * stay) best = hits / stay;
  }
  return best;
}

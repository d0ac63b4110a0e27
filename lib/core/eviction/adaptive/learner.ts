import type { Columns } from '../../columns.js';
import type { KeyIndex } from '../../keys/key-index.js';
import type { SlotSet } from '../slot-set.js';
import type { Usage } from '../usage.js';
import { Fingerprints } from './fingerprints.js';
import { FirstMarks } from './first-marks.js';
import { Ghosts } from './ghosts.js';
import { cellOf, HitDensity } from './hit-density.js';
import {
  CLASS_MASK,
  EPOCH_MASK,
  EPOCH_SHIFT,
  LOADED,
  markOf,
  NO_MARK,
  UNASKED,
  WRITTEN,
} from './marks.js';
import { ShadowLru } from './shadow-lru.js';

// The next class for each class, as octal digits from the right. The keys of a loop that is too long
// for LRU stay in one class, which therefore learns the loop in a lap or two.
const AFTER_BURST = 0o143211;
const AFTER_REUSE = 0o244322;
const AFTER_LONG_GAP = 0o243222;

/** The credit for a miss that LRU shares, but that a better choice could have spared. */
const OPENING = 0.25;
/** The most credit and debt that count, as shares of the capacity. */
const MOST_CREDIT = 0.05;
const MOST_DEBT = 0.5;
/** The most hits that wait to be counted. */
const BATCH = 64;
/** How many misses may be waiting for their loads. */
const MOST_ASKED = 1024;
/** How many entries, and how many ghosts, a lesson looks at. */
const CENSUS = 1024;
/** Lessons slow down to one in this many epochs, over which a quarter of the evidence fades. */
const LESSON_INTERVAL = 1024;
/** Where epochs are short, they slow down to one in this many misses, to take little of the time. */
const MISSES_PER_LESSON = 4096;

/**
 * Follows each key's uses, through its eviction and back. From them it learns which entries are
 * worth least, and whether acting on that has been doing better than LRU.
 */
export class Learner implements Columns {
  /** The array that holds the marks; see `markOf`. */
  declare marks: Int32Array;
  declare readonly lru: ShadowLru;
  readonly density = new HitDensity();
  /** Exists until every entry has a mark of its own. */
  firstMarks: FirstMarks | undefined;
  /** Hits that LRU would have missed, less misses that it would have hit. V8 takes -0 for a float. */
  credit = -0;
  /** The same over a longer time, and without the openings. */
  private balance = 0;
  /** When `learn` is next due, in `lru.elapsed`. */
  lessonAt = 0;
  private taughtAt = 0;
  /** The slots of the last two epochs' newcomers, which the hand would not reach for a lap. */
  declare private readonly newcomers: Int32Array;
  private nextNewcomer = 0;
  declare private readonly index: KeyIndex<unknown, unknown>;
  declare private readonly usage: Usage;
  declare private readonly ghosts: Ghosts;
  /** The slots that have been hit since the logical time `countedAt`. */
  private readonly uncounted = new Int32Array(BATCH);
  private uncountedLength = 0;
  private countedAt = 0;
  private hauntings = 0;
  private readonly fingerprints = new Fingerprints();
  /** The hash of the latest miss until it is dealt with; its complement, if it was not a read. */
  private missed = 0;
  /** The same for earlier misses, whose loads may still be running. */
  declare private readonly asked: Int32Array;

  /** Starts from the order in which the candidates were last used, in place of any `stale` marks. */
  constructor(
    index: KeyIndex<unknown, unknown>,
    candidates: SlotSet,
    usage: Usage,
    stale: boolean,
  ) {
    const { size } = candidates;
    this.index = index;
    this.usage = usage;
    this.countedAt = usage.tick;
    this.lru = new ShadowLru(size);
    this.newcomers = new Int32Array(2 * this.lru.epochLength);
    this.ghosts = new Ghosts(index);
    this.asked = new Int32Array(Math.min(MOST_ASKED, 4 << (31 - Math.clz32(size))));
    this.marks = usage.stamps;
    const firstMarks = new FirstMarks(candidates, usage, index.size, this.lru);
    if (!firstMarks.advance(index.size, stale)) this.firstMarks = firstMarks;
  }

  /** A slot that was filled about two epochs ago. It may be empty by now. */
  newcomer(): number {
    return this.newcomers[this.nextNewcomer];
  }

  /** The epochs since a key with this mark was used. @inline */
  ageOf(mark: number): number {
    return (this.lru.epoch - (mark >> EPOCH_SHIFT)) & EPOCH_MASK;
  }

  /** Hits are counted in batches, where their waits for memory overlap. @inline */
  hit(slot: number): void {
    this.uncounted[this.uncountedLength] = slot;
    if (++this.uncountedLength === BATCH) this.countHits();
  }

  /** Brings the marks up to date. @flatten */
  countHits(): void {
    const { marks, uncounted, uncountedLength, lru } = this;
    let gains = 0;
    for (let at = 0; at < uncountedLength; at++) {
      const slot = uncounted[at];
      const mark = marks[markOf(slot)];
      if (mark < 0) continue;
      gains += lru.wouldMiss(this.ageOf(mark));
      marks[markOf(slot)] = this.reuse(mark) | (mark & WRITTEN);
    }
    this.credit += gains;
    this.balance += gains;
    this.uncountedLength = 0;
    this.countedAt = this.usage.tick;
    if (this.firstMarks?.advance(this.index.size)) this.firstMarks = undefined;
  }

  /** Whether the entry may have had a hit that its mark does not show yet. */
  isOutdated(slot: number): boolean {
    return this.uncountedLength !== 0 && this.usage.isUsedSince(slot, this.countedAt);
  }

  /** The entry in `slot` has been given a new value. */
  rewrite(slot: number): void {
    this.countHits();
    this.marks[markOf(slot)] |= WRITTEN;
  }

  /**
   * A read has just missed `key` in the index. The insert that usually follows deals with it.
   * @inline
   */
  miss(key: unknown): void {
    if (this.missed !== 0) this.settleMiss();
    this.missed = this.index.missedHash || this.fingerprint(key);
  }

  /** A test of a key's presence is evidence too, but does not make storing it mere caching. */
  missWithoutReading(key: unknown): void {
    this.miss(key);
    this.missed = ~this.missed;
  }

  /** The entry in `slot` has become a candidate. `known` is its hash, if that is at hand. @inline */
  add(slot: number, known: number): void {
    const { newcomers } = this;
    newcomers[this.nextNewcomer] = slot;
    this.nextNewcomer = (this.nextNewcomer + 1) & (newcomers.length - 1);
    const hash = known || this.hashOfKey(slot);
    if (this.missed !== hash) return this.addUnexpected(slot, hash);
    this.missed = 0;
    const ghost = this.ghosts.take(hash);
    this.marks[markOf(slot)] = ghost < 0 ? this.enter(LOADED) : this.missGhost(ghost);
  }

  /** The candidate in `slot` is about to be evicted. @inline */
  evict(slot: number): void {
    const mark = this.marks[markOf(slot)];
    this.marks[markOf(slot)] = NO_MARK;
    this.haunt(this.index.chains.hashAt(slot) || this.hashOfKey(slot), mark);
  }

  /** The candidate in `slot` is being deleted or pinned, or has expired. */
  delete(slot: number): void {
    const mark = this.marks[markOf(slot)];
    this.marks[markOf(slot)] = NO_MARK;
    this.density.lose(mark, this.ageOf(mark), 1);
    this.lru.leave(this.ageOf(mark));
  }

  /** A hash by which to know any value again for a while. */
  fingerprint(value: unknown): number {
    return this.fingerprints.of(value, 8 * this.lru.capacity);
  }

  move(from: number, to: number): void {
    this.marks[markOf(to)] = this.marks[markOf(from)];
    this.marks[markOf(from)] = NO_MARK;
  }

  resize(): void {
    this.marks = this.usage.stamps;
    this.newcomers.fill(0);
  }

  /** Brings the ranks up to date. Lessons come often at first. */
  learn(): void {
    const { lru, index, marks, density } = this;
    const kept = 0.75 ** ((lru.elapsed - this.taughtAt) / LESSON_INTERVAL);
    this.taughtAt = lru.elapsed;
    const longest = Math.max(LESSON_INTERVAL, MISSES_PER_LESSON / lru.epochLength);
    this.lessonAt = lru.elapsed + Math.min(Math.max(32, lru.elapsed >>> 2), longest);
    const waiting = new Float64Array(density.hits.length);
    const count = (mark: number, weight: number): void => {
      waiting[cellOf(mark, this.ageOf(mark))] += weight;
    };
    const step = Math.floor(index.size / CENSUS) | 1;
    for (let slot = 0; slot < index.size; slot += step) {
      if (marks[markOf(slot)] >= 0) count(marks[markOf(slot)], step);
    }
    this.ghosts.sample(CENSUS, count);
    density.learn(waiting, lru.capacity, lru.capacity / lru.epochLength, kept);
  }

  /** Adds an entry that the latest miss did not ask for. */
  private addUnexpected(slot: number, hash: number): void {
    if (this.missed !== 0) this.settleMiss();
    const { asked, marks } = this;
    const at = hash & (asked.length - 1);
    const wasAsked = asked[at] === hash;
    if (wasAsked) asked[at] = 0;
    const ghost = this.ghosts.take(hash);
    if (ghost < 0) {
      marks[markOf(slot)] = this.enter(wasAsked ? LOADED : UNASKED | WRITTEN);
    } else if (wasAsked) {
      // The miss has already counted as the reuse.
      this.lru.use(this.ageOf(ghost));
      marks[markOf(slot)] = (this.lru.epoch << EPOCH_SHIFT) | (ghost & CLASS_MASK);
    } else {
      marks[markOf(slot)] = this.reuse(ghost) | WRITTEN;
    }
  }

  /** A miss is evidence even if the key is not stored, as one that was only ever written won't be. */
  private settleMiss(): void {
    const { missed, asked } = this;
    const hash = missed < 0 ? ~missed : missed;
    this.missed = 0;
    asked[hash & (asked.length - 1)] = missed;
    const ghost = this.ghosts.take(hash);
    if (ghost >= 0) this.haunt(hash, this.missGhost(ghost));
  }

  /** Counts a miss on an evicted key, and returns its new mark. */
  private missGhost(mark: number): number {
    const { horizon, capacity } = this.lru;
    const age = this.ageOf(mark);
    if (age > horizon) {
      // Each attempt that has lost makes the next one wait longer.
      const losses = (4 * Math.min(this.balance, 0)) / capacity;
      this.credit += OPENING / (1 + losses * losses);
    } else if (age < horizon && age > 0) {
      // In the same epoch, it is most likely another reader who waits for the same load.
      this.credit = charged(this.credit, 2 + MOST_CREDIT * capacity, MOST_DEBT * capacity);
      this.balance = charged(this.balance, capacity, capacity);
    }
    return this.reuse(mark);
  }

  /** Counts a reuse, and returns the key's new mark. @inline */
  private reuse(mark: number): number {
    const { lru, density } = this;
    const age = this.ageOf(mark);
    density.hits[cellOf(mark, age)]++;
    const missed = lru.use(age);
    // No processor can predict the gap, so masks choose among the three tables.
    const isApart = (lru.capacity - Math.imul(age << 4, lru.epochLength)) >> 31;
    const afterGap = AFTER_REUSE ^ (-missed & (AFTER_REUSE ^ AFTER_LONG_GAP));
    const classes = AFTER_BURST ^ (isApart & (AFTER_BURST ^ afterGap));
    return (lru.epoch << EPOCH_SHIFT) | ((classes >> (3 * (mark & CLASS_MASK))) & CLASS_MASK);
  }

  /** The mark of a key that is new to the shadow LRU. @inline */
  private enter(kind: number): number {
    const { lru } = this;
    lru.enter();
    return (lru.epoch << EPOCH_SHIFT) | kind;
  }

  /** @inline */
  private haunt(hash: number, mark: number): void {
    if (--this.hauntings <= 0) this.countDisplaced(hash);
    this.ghosts.put(hash, mark);
  }

  /** Looking at the ghost that is lost means a wait for memory, so one stands for several. */
  private countDisplaced(hash: number): void {
    const mark = this.ghosts.occupantOf(hash);
    this.hauntings = Math.min(4 * this.lru.epochLength, 32);
    if (mark >= 0) this.density.lose(mark, this.ageOf(mark), this.hauntings);
  }

  private hashOfKey(slot: number): number {
    return this.index.hashAt(slot) || this.fingerprint(this.index.keyAt(slot));
  }
}

/** An account after one more miss, within its limits. @inline */
function charged(account: number, mostCredit: number, mostDebt: number): number {
  return Math.max(Math.min(account, mostCredit) - 1, -mostDebt);
}

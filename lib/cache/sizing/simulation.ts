import { Fingerprints } from '../../core/eviction/adaptive/fingerprints.js';
import { INTERNALS } from '../../core/internals.js';
import type { Keyspace } from '../../core/keyspace.js';
import type { Cache } from '../cache.js';
import type { Watcher } from '../watcher.js';
import { Miniature, type Write } from './miniature.js';

/** The hit ratio that a cache would have had at a multiple of its size. */
export interface SizeEstimate {
  /** The multiple of both `maxEntries` and `maxMemory`. */
  scale: number;
  /** From 0 to 1. */
  hitRatio: number;
}

/** What a simulation needs to know of any kind of cache. */
export interface Subject<K> {
  /** The `Cache` that holds its values. */
  readonly cache: Cache<K, unknown>;
  /** Its reads, if they are not just that cache's. It then loads whatever it misses. */
  readonly counts?: Readonly<Counts>;
  /** For how long before it leaves an entry is kept but not served. */
  readonly unserved?: number;
}

interface Counts {
  hits: number;
  misses: number;
}

const SCALES = [0.25, 0.5, 1, 2, 4];
const ACTUAL = 2;
const HASHES = 2 ** 30;
/** The entries of the miniature at the cache's own size. Half as many would err by over 3 points on loops. */
const SAMPLE = 512;
/** The share of reads to simulate in the long run. A small cache's sample takes rests to keep to it. */
const EFFORT = 1 / 200;
/** The reads before the first rest. */
const FIRST_READS = 2 ** 20;
/** The sampled reads between rests. */
const BURST = 2 ** 15;
/** Until the sample has had this many misses, its rate is believed over its share of them. */
const FEW_MISSES = 100;
/** How many sampled misses may be waiting for their writes. A power of two. */
const MOST_AWAITED = 256;

const LASTING: Write = { memory: 0, ttl: Infinity, slides: false };

/**
 * Runs a cache's own policy at each scale on the keys whose hash is low, in caches that are smaller
 * by the same share: the miniature simulations of Waldspurger and others (USENIX ATC 2017).
 *
 * One popular key more or less skews a sample's hit ratio, but hardly its misses. So a miniature
 * tells only how many times more it missed than the one at the real size, whose true count is known.
 */
export class Simulation<K> implements Watcher<K> {
  readonly #subject: Subject<K>;
  readonly #keyspace: Keyspace<K, unknown>;
  readonly #fingerprints = new Fingerprints();
  readonly #seen: Counts = { hits: 0, misses: 0 };
  #before: Counts = { hits: 0, misses: 0 };
  readonly #awaited = new Int32Array(MOST_AWAITED).fill(-1);
  /** Sampled misses that a write followed, less those that none did. */
  #refills = 0;
  #miniatures: Miniature[] = [];
  /** Keys with a hash below this are in the sample. It is 0 during a rest. */
  #limit = 0;
  #capacity = 0;
  /** The settings that the miniatures copy. */
  #model: unknown[] = [];
  #isTimed = false;
  #now = 0;
  #rate = 1;
  /** The reads until the next burst or rest begins. */
  #countdown = 0;
  /** How many sampled reads each one stands for, given the rests. */
  #worth = 1;

  constructor(subject: Subject<K>) {
    this.#subject = subject;
    this.#keyspace = subject.cache[INTERNALS].keyspace;
    this.#follow();
  }

  hit(slot: number): void {
    this.#seen.hits++;
    if (!this.#isSampling()) return;
    const id = this.#idAt(slot);
    if (id < this.#limit) this.#sampleHit(id, slot);
  }

  miss(key: K): void {
    this.#seen.misses++;
    if (!this.#isSampling()) return;
    const id = this.#idOfMissed(key);
    if (id < this.#limit) this.#sampleMiss(id);
  }

  wrote(slot: number): void {
    if (this.#limit === 0) return;
    const id = this.#idAt(slot);
    if (id < this.#limit) this.#sampleWrite(id, slot);
  }

  deleting(key: K, slot: number): void {
    const id = slot < 0 ? this.#idOfMissed(key) : this.#idAt(slot);
    if (id >= this.#limit) return;
    for (const miniature of this.#miniatures) miniature.delete(id);
  }

  cleared(): void {
    for (const miniature of this.#miniatures) miniature.clear();
  }

  fingerprint(value: unknown): number {
    return this.#fingerprints.of(value, 8 * this.#capacity);
  }

  /** Forgets the reads so far. */
  reset(): void {
    this.#seen.hits = this.#seen.misses = 0;
    this.#before = { ...(this.#subject.counts ?? this.#seen) };
    for (const miniature of this.#miniatures) miniature.misses = 0;
    this.#startBurst(FIRST_READS, 1);
  }

  curve(): SizeEstimate[] {
    this.#follow();
    const counts = this.#subject.counts ?? this.#seen;
    const hits = counts.hits - this.#before.hits;
    const reads = Math.max(1, hits + counts.misses - this.#before.misses);
    const actual = this.#miniatures[ACTUAL].misses;
    const weight = (this.#seen.misses + FEW_MISSES / this.#rate) / (actual + FEW_MISSES);
    return this.#miniatures.map(({ misses }, at) => ({
      scale: SCALES[at],
      hitRatio: Math.min(1, Math.max(0, (hits + weight * (actual - misses)) / reads)),
    }));
  }

  /** Counts a read toward the end of a burst or a rest. */
  #isSampling(): boolean {
    if (--this.#countdown < 0) this.#alternate();
    return this.#limit > 0;
  }

  #alternate(): void {
    const worth = Math.ceil(this.#rate / EFFORT);
    if (this.#limit === 0 || worth === 1) return this.#startBurst(BURST / this.#rate, worth);
    this.#limit = 0;
    this.#countdown = Math.ceil(((worth - 1) * BURST) / this.#rate);
  }

  #startBurst(reads: number, worth: number): void {
    this.#limit = Math.ceil(this.#rate * HASHES);
    this.#countdown = Math.ceil(reads);
    this.#worth = worth;
  }

  /** The index has hashed most keys already. When it changes its hash, the sample is simply another. */
  #idAt(slot: number): number {
    return this.#keyspace.index.hashAt(slot) || this.fingerprint(this.#keyspace.keyAt(slot));
  }

  #idOfMissed(key: K): number {
    return this.#keyspace.index.missedHash || this.fingerprint(key);
  }

  #readClock(): number {
    if (this.#isTimed) this.#now = this.#keyspace.settings.clock.now();
    return this.#now;
  }

  /** No write will follow, so a miniature that misses makes the one that its cache would have had. */
  #sampleHit(id: number, slot: number): void {
    const now = this.#readClock();
    const refills = this.#subject.counts !== undefined || this.#refills >= 0;
    let write: Write | undefined;
    for (const miniature of this.#miniatures) {
      if (miniature.read(id, now, this.#worth) || !refills) continue;
      write ??= this.#miniatures.at(-1)!.peek(id) ?? this.#describe(slot);
      miniature.write(id, write, now, true);
    }
  }

  #sampleMiss(id: number): void {
    const now = this.#readClock();
    this.#refills--;
    this.#awaited[id & (MOST_AWAITED - 1)] = id;
    for (const miniature of this.#miniatures) miniature.read(id, now, this.#worth);
  }

  #sampleWrite(id: number, slot: number): void {
    if (this.#follow()) return;
    const fills = this.#awaited[id & (MOST_AWAITED - 1)] === id;
    if (fills) {
      this.#awaited[id & (MOST_AWAITED - 1)] = -1;
      this.#refills += 2;
    }
    this.#write(id, slot, fills);
  }

  #write(id: number, slot: number, fills: boolean): void {
    const write = this.#describe(slot);
    const now = this.#readClock();
    for (const miniature of this.#miniatures) miniature.write(id, write, now, fills);
  }

  #describe(slot: number): Write {
    const keyspace = this.#keyspace;
    const { maxMemory, clock } = keyspace.settings;
    const deadline = keyspace.deadlineAt(slot);
    if (maxMemory === Infinity && deadline === Infinity) return LASTING;
    this.#isTimed ||= deadline < Infinity;
    const slidingTtl = this.#subject.cache[INTERNALS].sliding?.ttlAt(slot);
    return {
      memory: maxMemory < Infinity ? keyspace.memoryAt(slot) : 0,
      ttl: slidingTtl || deadline - clock.now() - (this.#subject.unserved ?? 0),
      slides: Boolean(slidingTtl),
    };
  }

  /** Starts afresh, and says so, if the cache has been configured or fits far more or fewer entries. */
  #follow(): boolean {
    const keyspace = this.#keyspace;
    // The larger miniatures hold keys that the cache has long since evicted.
    keyspace.index.recall = 12;
    const { maxEntries, maxMemory, policy } = keyspace.settings;
    const fitting = maxMemory < Infinity ? (maxMemory * keyspace.size) / keyspace.memory : Infinity;
    const capacity = Math.min(maxEntries, fitting || this.#capacity || SAMPLE);
    const model = this.#model;
    const isSame = model[0] === maxEntries && model[1] === maxMemory && model[2] === policy;
    if (isSame && capacity < 3 * this.#capacity && 3 * capacity > this.#capacity) return false;
    this.#model = [maxEntries, maxMemory, policy];
    this.#capacity = capacity;
    const rate = (this.#rate =
      capacity <= 2 * SAMPLE ? 1 : Math.max(SAMPLE / capacity, EFFORT / 2));
    this.#miniatures = SCALES.map((scale) => new Miniature(keyspace.settings, scale * rate));
    this.reset();
    const held: number[] = [];
    for (let slot = 0; slot < keyspace.size; slot++)
      if (this.#idAt(slot) < this.#limit) held.push(slot);
    held.sort((a, b) => keyspace.usage.age(b) - keyspace.usage.age(a));
    for (const slot of held) this.#write(this.#idAt(slot), slot, false);
    return true;
  }
}

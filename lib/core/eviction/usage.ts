import { type Columns, resized } from '../columns.js';
import type { Settings } from '../settings.js';

/** Logical time wraps around here, so that it stays a small integer in every engine. */
const TICK_MASK = 0x3fff_ffff;

/** A new entry's LFU counter, high enough that it outlives entries that have gone cold. */
const INITIAL_FREQUENCY = 5;
const HIGHEST_FREQUENCY = 255;

/**
 * How recently and how often each entry was used.
 *
 * Recency is a stamp of logical time. Ages are taken modulo its range, so after a wrap-around the
 * worst case is an ancient entry that looks young for a while. Frequency is Redis's counter: a hit
 * raises it with a chance that falls as it grows, and idle time lowers it again.
 */
export class Usage implements Columns {
  /** The logical time of each entry's last access, and beside it a mark, if the policy has those. */
  stamps = new Int32Array(0);
  /** 1 if there are marks, or else 0. They are here because a hit changes both. */
  private spread = 0;
  declare private readonly settings: Settings;
  /** The clock's time at each entry's last access. Only LFU and idle times need it. */
  private accessTimes: Float64Array | undefined;
  private frequencies: Uint8Array | undefined;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** Keeps the columns that the settings need, and drops the others. */
  reconfigure(): void {
    const { traits, tracksIdleTime, clock } = this.settings;
    const { stamps, spread } = this;
    const length = stamps.length >> spread;
    this.spread = +traits.hasMarks;
    if (this.spread !== spread) {
      this.stamps = new Int32Array(length << this.spread);
      for (let slot = 0; slot < length; slot++)
        this.stamps[slot << this.spread] = stamps[slot << spread];
    }
    const lfu = traits.countsFrequency;
    this.frequencies = lfu
      ? (this.frequencies ?? new Uint8Array(length).fill(INITIAL_FREQUENCY))
      : undefined;
    this.accessTimes =
      lfu || tracksIdleTime
        ? (this.accessTimes ?? new Float64Array(length).fill(clock.now()))
        : undefined;
  }

  /** Records an access: to a new entry, if `isFirst`. @inline */
  touch(slot: number, isFirst?: boolean): void {
    const { settings } = this;
    this.stamps[slot << this.spread] = settings.tick = (settings.tick + 1) & TICK_MASK;
    if (this.accessTimes !== undefined) this.touchInRealTime(slot, isFirst);
  }

  /** Gives an entry a history, as far as one is tracked. */
  restore(slot: number, idleTime: number, frequency = INITIAL_FREQUENCY): void {
    if (this.accessTimes) this.accessTimes[slot] = this.settings.clock.now() - idleTime;
    if (this.frequencies) this.frequencies[slot] = frequency;
  }

  /** The present logical time. */
  get tick(): number {
    return this.settings.tick;
  }

  /** Whether the entry has been accessed since the logical time `tick`. */
  isUsedSince(slot: number, tick: number): boolean {
    return this.age(slot) < ((this.settings.tick - tick) & TICK_MASK);
  }

  /** The number of accesses, to any entry, since this one's last. */
  age(slot: number): number {
    return (this.settings.tick - this.stamps[slot << this.spread]) & TICK_MASK;
  }

  /** The milliseconds since the entry's last access. Needs LFU or `tracksIdleTime`. */
  idleTime(slot: number, now = this.settings.clock.now()): number {
    return Math.max(0, now - this.accessTimes![slot]);
  }

  /** The entry's logarithmic counter, after decay. Needs an LFU policy. */
  frequency(slot: number, now = this.settings.clock.now()): number {
    const period = this.settings.lfuDecayTime;
    // Counting period boundaries, not whole idle periods, lets a key in steady use decay too.
    const decay = period && Math.floor(now / period) - Math.floor(this.accessTimes![slot] / period);
    return Math.max(0, this.frequencies![slot] - Math.max(0, decay));
  }

  move(from: number, to: number): void {
    this.stamps[to << this.spread] = this.stamps[from << this.spread];
    if (this.accessTimes) this.accessTimes[to] = this.accessTimes[from];
    if (this.frequencies) this.frequencies[to] = this.frequencies[from];
  }

  resize(capacity: number): void {
    this.stamps = resized(this.stamps, capacity << this.spread);
    this.accessTimes &&= resized(this.accessTimes, capacity);
    this.frequencies &&= resized(this.frequencies, capacity);
  }

  private touchInRealTime(slot: number, isFirst?: boolean): void {
    const { clock, random, lfuLogFactor } = this.settings;
    const now = (this.settings.accessedAt = clock.now());
    if (this.frequencies !== undefined) {
      let frequency = isFirst === true ? INITIAL_FREQUENCY : this.frequency(slot, now);
      const odds = Math.max(0, frequency - INITIAL_FREQUENCY) * lfuLogFactor + 1;
      if (isFirst !== true && frequency < HIGHEST_FREQUENCY && random() * odds < 1) frequency++;
      this.frequencies[slot] = frequency;
    }
    this.accessTimes![slot] = now;
  }
}

import { type Columns, resized } from '../columns.js';
import type { Usage } from './usage.js';

const { clz32 } = Math;

/**
 * A set of slots, a bit each, with a hand that goes round them. A second level of bits marks the
 * words that are not empty, so the hand crosses a sparse set 1,024 slots at a step. A word's first
 * slot is its highest bit, since `clz32` is the one way to search for a bit.
 */
export class SlotSet implements Columns {
  size = 0;
  private words = new Int32Array(0);
  private occupied = new Int32Array(0);
  /** The slot that the hand passed last. */
  protected hand = 0;
  /** Where the latest spread began. Taking turns makes each slot a sample equally often. */
  private spreadStart = 0;

  has(slot: number): boolean {
    return this.words[slot >> 5] << slot < 0;
  }

  /** Adds an absent slot. */
  add(slot: number): void {
    const word = slot >> 5;
    this.words[word] |= 1 << ~slot;
    this.occupied[word >> 5] |= 1 << ~word;
    this.size++;
  }

  /** Removes a present slot. */
  delete(slot: number): void {
    const word = slot >> 5;
    if ((this.words[word] ^= 1 << ~slot) === 0) this.occupied[word >> 5] ^= 1 << ~word;
    this.size--;
  }

  /** Moves the hand past the next slot, and returns it. The set must not be empty. */
  next(): number {
    const hand = this.hand;
    const ahead = (this.words[hand >> 5] << hand) << 1;
    return (this.hand = ahead === 0 ? this.firstOfNextWord() : hand + 1 + clz32(ahead));
  }

  /** Moves the hand past `count` slots, and returns the least recently used of them. */
  oldestOfNext(count: number, usage: Usage): number {
    let oldest = 0;
    let oldestAge = -1;
    do {
      let slot = this.next();
      for (let ahead = (this.words[slot >> 5] << slot) << 1; ;) {
        // No processor can predict which sample wins, so this keeps the oldest without a branch.
        const lead = (oldestAge - usage.age(slot)) | 0;
        oldestAge = (oldestAge - (lead & (lead >> 31))) | 0;
        oldest ^= (oldest ^ slot) & (lead >> 31);
        if (--count === 0 || ahead === 0) break;
        const gap = clz32(ahead);
        slot = (slot + gap + 1) | 0;
        ahead = (ahead << gap) << 1;
      }
      this.hand = slot;
    } while (count > 0);
    return oldest;
  }

  /**
   * The least recently used of about `count` slots that are spread evenly below `end`. The hand moves
   * there, since neighbours have often been used together.
   */
  oldestOfSpread(count: number, end: number, usage: Usage): number {
    let oldest = this.next();
    const step = Math.ceil(end / count);
    for (let slot = (this.spreadStart = (this.spreadStart + 1) % step); slot < end; slot += step) {
      if (usage.age(slot) > usage.age(oldest) && this.has(slot)) oldest = slot;
    }
    return (this.hand = oldest);
  }

  move(from: number, to: number): void {
    if (!this.has(from)) return;
    this.delete(from);
    this.add(to);
  }

  resize(capacity: number): void {
    this.words = resized(this.words, (capacity >> 5) + 1);
    this.occupied = resized(this.occupied, (capacity >> 10) + 1);
    if (this.hand > capacity) this.hand = 0;
  }

  private firstOfNextWord(): number {
    const occupied = this.occupied;
    let group = this.hand >> 10;
    let words = occupied[group] & (0x7fff_ffff >> (this.hand >> 5));
    while (words === 0) words = occupied[(group = group + 1 < occupied.length ? group + 1 : 0)];
    const word = (group << 5) | clz32(words);
    return (word << 5) | clz32(this.words[word]);
  }
}

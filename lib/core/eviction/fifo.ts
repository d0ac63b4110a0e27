import { resized } from '../columns.js';
import type { Policy } from './policy.js';

const GAP = -1;

/**
 * Evicts in exact order of arrival: neither a read nor an overwrite changes an entry's place. A
 * removal leaves a gap in the line, and the gaps are closed when the line reaches the end of its
 * array, so each operation is O(1) on average.
 */
export class FifoPolicy implements Policy {
  private line = new Int32Array(0);
  private head = 0;
  private tail = 0;
  /** Each slot's place in the line, plus 1; or 0 if it is not in it. */
  private places = new Int32Array(0);

  admit(slot: number): void {
    if (this.tail === this.line.length) this.closeGaps();
    this.line[this.tail] = slot;
    this.places[slot] = ++this.tail;
  }

  dismiss(slot: number): void {
    this.line[this.places[slot] - 1] = GAP;
    this.places[slot] = 0;
  }

  replace(slot: number): void {
    this.dismiss(slot);
    this.admit(slot);
  }

  victim(): number {
    while (this.line[this.head] === GAP) this.head++;
    return this.line[this.head];
  }

  move(from: number, to: number): void {
    const place = (this.places[to] = this.places[from]);
    this.places[from] = 0;
    if (place !== 0) this.line[place - 1] = to;
  }

  resize(capacity: number): void {
    this.places = resized(this.places, capacity);
    this.closeGaps();
  }

  private closeGaps(): void {
    const old = this.line.subarray(this.head, this.tail);
    this.line = new Int32Array(2 * this.places.length + 64);
    this.head = this.tail = 0;
    for (const slot of old) if (slot !== GAP) this.admit(slot);
  }
}

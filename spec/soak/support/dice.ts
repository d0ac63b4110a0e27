import { createRandom, type Random } from '../../../lib/core/random.js';

/** Seeded choices. */
export class Dice {
  readonly #random: Random;

  constructor(seed: number) {
    this.#random = createRandom(seed);
  }

  /** An integer from 0 up to but excluding `limit`. */
  below(limit: number): number {
    return Math.floor(this.#random() * limit);
  }

  /** As `below`, but each order of magnitude is as likely as the next. */
  skewed(limit: number): number {
    return Math.floor(Math.exp(this.#random() * Math.log(limit + 1))) - 1;
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<T>(choices: ArrayLike<T>): T {
    return choices[this.below(choices.length)];
  }

  /** Up to `most` results of `make`. */
  some<T>(most: number, make: (index: number) => T): T[] {
    return times(this.below(most + 1), make);
  }
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

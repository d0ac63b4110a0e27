/** Where a message stands: the series that its counter began, and its number in that. */
export type Place = readonly [series: string, number: number];

/** A series ends whenever Redis loses a counter, so only this many are remembered. */
const MOST_SERIES = 1024;

/** The furthest place so far in each series. */
export class Places {
  readonly #numbers = new Map<string, number>();

  /** 0 for a series that is unknown. */
  furthestIn(series: string): number {
    return this.#numbers.get(series) ?? 0;
  }

  knows(series: string): boolean {
    return this.#numbers.has(series);
  }

  covers([series, number]: Place): boolean {
    return this.furthestIn(series) >= number;
  }

  note([series, number]: Place): void {
    const numbers = this.#numbers;
    const furthest = Math.max(number, this.furthestIn(series));
    // A Map keeps the order of insertion, so the first is the one that has been idle longest.
    numbers.delete(series);
    numbers.set(series, furthest);
    if (numbers.size > MOST_SERIES) numbers.delete(numbers.keys().next().value!);
  }
}

/** Makes one result from a member and its score. */
export type Convert<T> = (member: string, score: number) => T;

/** The conversion that needs no score, which storage may then spare itself from reading. */
export const memberAlone: Convert<string> = (member) => member;

/**
 * The storage of a sorted set that is not packed. Each member has a slot from 0 to `size - 1`, which
 * any write may change.
 */
export interface Scores {
  readonly size: number;
  readonly bytes: number;
  // As `SortedSet`'s methods of these names.
  countBelow(score: number, isAfterEquals: boolean, member?: string): number;
  range<T>(start: number, end: number, convert: Convert<T>): T[];
  select(min: number, end: number, test: (score: number) => boolean, visit: Convert<boolean>): void;

  /** The slot of `member`, or -1. */
  find(member: string): number;
  memberAt(slot: number): string;
  scoreAt(slot: number): number;
  rankAt(slot: number): number;
  /** Adds a member that is absent. */
  add(member: string, score: number): void;
  setScoreAt(slot: number, score: number): void;
  removeAt(slot: number): void;
  /** Removes the ranks from `start` up to but excluding `end`. */
  removeRange(start: number, end: number): void;
}

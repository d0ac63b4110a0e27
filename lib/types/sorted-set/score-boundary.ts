import { compareBytes } from '../../encoding/order.js';

/**
 * A place in the order of a sorted set. Lower scores lie before it, and higher ones after. Where
 * scores tie, `member` decides, and where that ties too or is missing, `isAfterEquals` does.
 */
export interface Boundary {
  /** NaN ties with every score, which leaves the members' bytes to decide. */
  readonly score: number;
  readonly member: string | undefined;
  readonly isAfterEquals: boolean;
}

/** Makes a `Boundary`. */
export function boundary(score: number, isAfterEquals = false, member?: string): Boundary {
  return { score, member, isAfterEquals };
}

/** Whether `other`, whose score ties with that of a boundary, lies before it. */
export function tieIsBefore(other: string, isAfterEquals: boolean, member?: string): boolean {
  const order = member === undefined ? 0 : compareBytes(other, member);
  return order === 0 ? isAfterEquals : order < 0;
}

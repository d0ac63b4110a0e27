// Picks, sorts and scans for any collection whose members sit at positions 0 to size - 1.

import type { Random } from '../../core/random.js';

/** One position, each as likely as any other. */
export function randomPosition(size: number, random: Random): number {
  return Math.floor(random() * size);
}

/**
 * Positions for SRANDMEMBER and its kin: up to `count` different ones, or for a negative count
 * exactly `-count` that may repeat. A count that covers the collection gives it whole, in order.
 */
export function samplePositions(size: number, count: number, random: Random): number[] {
  const positions: number[] = [];
  if (count < 0) {
    while (positions.length < -count) positions.push(randomPosition(size, random));
  } else if (count >= size) {
    while (positions.length < size) positions.push(positions.length);
  } else {
    // A Fisher-Yates shuffle that records only the positions it disturbs, so it costs O(count).
    const displaced = new Map<number, number>();
    for (let last = size - 1; positions.length < count; last--) {
      const drawn = randomPosition(last + 1, random);
      positions.push(displaced.get(drawn) ?? drawn);
      displaced.set(drawn, displaced.get(last) ?? last);
    }
  }
  return positions;
}

/** Compares the members at two positions, as for `Array.prototype.sort`. */
export type Order = (a: number, b: number) => number;

/**
 * The first `count` positions in `order`, in O(size × log count). Candidates are gathered until
 * there are twice too many, and then cut back; the last survivor bars whatever comes after it.
 */
export function lowestPositions(size: number, count: number, order: Order): number[] {
  let lowest: number[] = [];
  let bar = -1;
  for (let position = 0; position < size && count > 0; position++) {
    if (bar >= 0 && order(position, bar) >= 0) continue;
    if (lowest.push(position) < 2 * count) continue;
    lowest = lowest.sort(order).slice(0, count);
    bar = lowest[count - 1];
  }
  return lowest.sort(order).slice(0, count);
}

/**
 * The positions that one step of a scan visits, from `start` up to but excluding `end`. `start` is
 * also the next cursor.
 *
 * A scan walks downwards, so a cursor means "everything below here is still to come". Provided
 * that members are added at the end, and that a removal fills its gap with the last member, no
 * member ever moves up, and one that is present throughout a scan cannot be missed.
 */
export function scanPositions(
  size: number,
  cursor: number,
  count: number,
): [start: number, end: number] {
  const end = cursor === 0 ? size : Math.min(cursor, size);
  return [Math.max(end - count, 0), end];
}

import type { Random } from '../../core/random.js';
import { fail } from '../../engine/errors.js';
import { samplePositions } from './positions.js';

/** A sample with repeats is as long as the caller says, however small the collection. */
const MOST_REPEATS = 2 ** 24;

/** `samplePositions`, refusing a negative count that would exhaust the heap. */
export function sample(size: number, count: number, random: Random): number[] {
  if (-count > MOST_REPEATS) fail(`ERR value is out of range, must be at least -${MOST_REPEATS}`);
  return samplePositions(size, count, random);
}

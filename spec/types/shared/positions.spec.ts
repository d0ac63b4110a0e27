import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../lib/core/random.js';
import { lowestPositions, samplePositions } from '../../../lib/types/shared/positions.js';

describe('lowestPositions', () => {
  it('gives the start of a stable sort', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(20), { size: 'medium' }), fc.nat(12), (values, count) => {
        const order = (a: number, b: number) => values[a] - values[b];
        const sorted = [...values.keys()].sort(order);
        expect(lowestPositions(values.length, count, order)).toEqual(sorted.slice(0, count));
      }),
    );
  });
});

describe('samplePositions', () => {
  it.each([3, -3])('favours no position with a count of %i', (count) => {
    const random = createRandom(1);
    const tally = new Array<number>(10).fill(0);
    for (let round = 0; round < 10_000; round++) {
      for (const position of samplePositions(10, count, random)) tally[position]++;
    }
    for (const times of tally) expect(Math.abs(times - 3_000)).toBeLessThan(200);
  });

  it('repeats only for a negative count', () => {
    const random = createRandom(1);
    expect(new Set(samplePositions(100, 99, random)).size).toBe(99);
    expect(samplePositions(3, 99, random)).toEqual([0, 1, 2]);
    expect(samplePositions(1, -3, random)).toEqual([0, 0, 0]);
  });
});

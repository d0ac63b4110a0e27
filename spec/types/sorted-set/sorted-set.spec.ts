import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { liveBytes } from '../../../benchmarks/support/measure.js';
import { createRandom } from '../../../lib/core/random.js';
import { toBytes } from '../../../lib/encoding/bytes.js';
import { detach } from '../../../lib/encoding/heap.js';
import { MOST_LISTED } from '../../../lib/types/sorted-set/listed-scores.js';
import { SortedSet } from '../../../lib/types/sorted-set/sorted-set.js';

const pair = (member: string, score: number) => [member, score] as const;
const everything = (set: SortedSet) => set.range(0, set.size, pair);
const byBytes = (a: string, b: string) => Buffer.compare(toBytes(a), toBytes(b));

const member = fc.oneof(
  { weight: 30, arbitrary: fc.nat(250).map((n) => `m${n}`) },
  { weight: 5, arbitrary: fc.constantFrom('', 'é', '\uffff', '😀', '\udc80', '\udcff', '\0') },
);
const score = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.double({ noNaN: true }).map((value) => value + 0),
);

describe('SortedSet', () => {
  const step = fc.oneof(
    { weight: 12, arbitrary: fc.tuple(fc.constant('set' as const), member, score) },
    { weight: 3, arbitrary: fc.tuple(fc.constant('delete' as const), member, score) },
    { weight: 1, arbitrary: fc.tuple(fc.constant('cut' as const), member, score) },
  );

  it.each([20, 500])('agrees with a sorted array over up to %d steps', (maxLength) => {
    fc.assert(
      fc.property(fc.array(step, { maxLength, size: 'max' }), (steps) => {
        const set = new SortedSet();
        let model: (readonly [string, number])[] = [];
        for (const [action, name, value] of steps) {
          const rank = model.findIndex(([other]) => other === name);
          const previous = model[rank]?.[1];
          expect([set.rank(name), set.score(name)]).toEqual([rank, previous]);
          if (action === 'cut' && rank >= 0) {
            set.deleteRange(rank, rank + model.splice(rank, 3).length);
            continue;
          }
          model = model.filter(([other]) => other !== name);
          if (action === 'set') {
            expect(set.set(name, value)).toBe(previous);
            const after = model.findIndex(
              ([other, its]) => its > value || (its === value && byBytes(other, name) > 0),
            );
            model.splice(after < 0 ? model.length : after, 0, [name, value]);
          } else {
            expect(set.delete(name)).toBe(rank >= 0);
          }
        }
        expect(everything(set)).toEqual(model);
        expect(set.range(set.size >> 2, set.size >> 1, pair)).toEqual(
          model.slice(set.size >> 2, set.size >> 1),
        );
        expect(new Map(model.map((_, position) => set.at(position, pair)))).toEqual(new Map(model));
        expect(set.countBelow(1, false)).toBe(model.filter(([, its]) => its < 1).length);
        expect(set.countBelow(1, true)).toBe(model.filter(([, its]) => its <= 1).length);
      }),
      { numRuns: 20 },
    );
  });

  it('counts members by their bytes when scores tie', () => {
    fc.assert(
      fc.property(fc.uniqueArray(member, { maxLength: 150, size: 'max' }), member, (all, limit) => {
        const set = new SortedSet();
        for (const name of all) set.set(name, 0);
        const below = all.filter((name) => byBytes(name, limit) < 0).length;
        expect(set.countBelow(NaN, false, limit)).toBe(below);
        expect(set.countBelow(NaN, true, limit)).toBe(below + Number(all.includes(limit)));
      }),
    );
  });

  it.each([3, 300])('clones a set of %d into one that changes apart', (size) => {
    const set = setOf(size);
    const before = everything(set);
    const copy = set.clone();
    expect([everything(copy), copy.encoding]).toEqual([before, set.encoding]);
    copy.deleteRange(0, 1);
    copy.set(before[1][0], -1);
    expect(everything(set)).toEqual(before);
  });

  it('reads the same while packed as once it has been edited, in less memory', () => {
    const score = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.double({ noNaN: true }));
    const rows = fc.uniqueArray(fc.tuple(fc.string({ unit: 'binary' }), score), {
      selector: ([member]) => member,
      maxLength: 7,
    });
    fc.assert(
      fc.property(rows, score, (rows, min) => {
        const [packed, edited] = [new SortedSet(), new SortedSet()];
        edited.set('gone', 1);
        edited.delete('gone');
        const [first, second] = [packed, edited].map((set) => {
          for (const [member, score] of rows) set.set(member, score);
          const selected: string[] = [];
          set.select(
            min,
            2,
            (score) => score !== 1,
            (member) => selected.push(member) < 3,
          );
          return {
            selected,
            all: set.clone().range(0, set.size, (...row) => row),
            found: rows.map(([member]) => [set.rank(member), set.score(member)]),
            below: [false, true].map((isAfter) => set.countBelow(min, isAfter)),
          };
        });
        expect(first).toEqual(second);
        expect(packed.bytes).toBeLessThan(edited.bytes);
      }),
    );
  });

  it('ties negative zero with zero', () => {
    const set = setOf(1, 65, () => -1);
    set.set('a', 0);
    expect(set.countBelow(-0, true)).toBe(2);
    set.set('b', -0);
    expect([set.rank('a'), set.rank('b'), set.countBelow(0, false)]).toEqual([1, 2, 1]);
  });

  it('keeps its order, and positions as ranks, on outgrowing a list', () => {
    const set = setOf(MOST_LISTED);
    const before = everything(set);
    set.set('lowest', -1);
    const after = [['lowest', -1], ...before];
    expect(everything(set)).toEqual(after);
    expect(after.map((_, position) => set.at(position, pair))).toEqual(after);
  });

  it('does not find a member that left the end of a list', () => {
    const set = setOf(5);
    const [last] = everything(set)[4];
    set.deleteRange(3, 5);
    expect([set.size, set.rank(last), set.score(last)]).toEqual([3, -1, undefined]);
  });

  it('leaves the listpack encoding for good past 128 members or 64 bytes', () => {
    const many = setOf(128);
    many.set(everything(many)[0][0], 5);
    expect(many.encoding).toBe('listpack');
    many.set('one more', 1);
    many.deleteRange(1, 129);
    expect(many.encoding).toBe('skiplist');

    const long = new SortedSet();
    long.set('é'.repeat(32), -0);
    expect([long.encoding, long.score('é'.repeat(32))]).toEqual(['listpack', 0]);
    long.set('é'.repeat(33), -0);
    expect([long.encoding, long.score('é'.repeat(33))]).toEqual(['skiplist', -0]);
  });

  it.each<[string, number, () => SortedSet]>([
    ['sets of 5', 15_000, () => setOf(5)],
    ['sets of 25', 2000, () => setOf(25)],
    ['sets of 40', 400, () => setOf(40)],
    ['sets of one long member', 3000, () => setOf(1, 300)],
    ['sets of 1,000', 20, () => setOf(1000)],
    ['a set of 30k', 1, () => setOf(30_000)],
    ['a set of 30k with rising scores', 1, () => setOf(30_000, 10, () => serial)],
    ['thinned sets', 4, () => thinned(setOf(12_000), 3000)],
  ])('estimates the heap within a quarter for %s', (_, count, create) => {
    const before = liveBytes();
    const sets = Array.from({ length: count }, create);
    const measured = liveBytes() - before;
    const estimated = sets.reduce((sum, { bytes }) => sum + bytes, 0);
    expect(Math.abs(estimated / measured - 1)).toBeLessThan(0.25);
  });
});

let serial = 0;
const random = createRandom(1);

function setOf(size: number, width = 10, nextScore = random): SortedSet {
  const set = new SortedSet();
  while (set.size < size)
    set.set(detach((serial++).toString(36).padStart(width, '.')), nextScore());
  return set;
}

function thinned(set: SortedSet, size: number): SortedSet {
  while (set.size > size) set.delete(set.at(Math.floor(random() * set.size), pair)[0]);
  return set;
}

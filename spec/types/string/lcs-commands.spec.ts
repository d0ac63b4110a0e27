import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Database } from '../../../lib/index.js';

function naiveLength(a: string, b: string): number {
  if (!a || !b) return 0;
  if (a[0] === b[0]) return 1 + naiveLength(a.slice(1), b.slice(1));
  return Math.max(naiveLength(a.slice(1), b), naiveLength(a, b.slice(1)));
}

it('finds a longest common subsequence, and where it lies', () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'b', 'c'), maxLength: 9 });
  fc.assert(
    fc.property(word, word, (a, b) => {
      const db = new Database();
      db.mset({ a, b });
      const runs = db.lcs('a', 'b', { idx: true }).matches.reverse();
      const common = db.lcs('a', 'b');
      expect(common).toHaveLength(naiveLength(a, b));
      expect(db.lcs('a', 'b', { len: true })).toBe(common.length);
      expect(runs.map(({ first }) => a.slice(first[0], first[1] + 1)).join('')).toBe(common);
      expect(runs.map(({ second }) => b.slice(second[0], second[1] + 1)).join('')).toBe(common);
    }),
  );
});

it('refuses strings whose table would pass the limit', () => {
  const db = new Database();
  db.set('a', 'x'.repeat(12_000));
  expect(() => db.lcs('a', 'a')).toThrow('Insufficient memory');
});

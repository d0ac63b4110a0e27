import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../lib/core/random.js';
import { Hash } from '../../../lib/types/hash/hash.js';
import { scanPositions } from '../../../lib/types/shared/positions.js';

const text = fc.oneof(
  { weight: 30, arbitrary: fc.nat(60).map((n) => `f${n}`) },
  { weight: 8, arbitrary: fc.constantFrom('', '\0', '\x02f1', '__proto__', '€', 'x'.repeat(255)) },
  { weight: 1, arbitrary: fc.constant('y'.repeat(256)) },
);
const step = fc.record({
  name: fc.constantFrom('set', 'set', 'set', 'update', 'delete', 'expire', 'persist', 'reap'),
  field: text,
  value: text,
  time: fc.nat(50),
});

function hashOf(size: number): Hash {
  const hash = new Hash();
  for (let i = 0; i < size; i++) hash.set(`f${i}`, `v${i}`);
  return hash;
}

describe('Hash', () => {
  it('behaves like a Map of values and deadlines, order included', () => {
    fc.assert(
      fc.property(fc.array(step, { maxLength: 150, size: 'max' }), (steps) => {
        const hash = new Hash();
        const model = new Map<string, { value: string; deadline: number }>();
        for (const { name, field, value, time } of steps) {
          const old = model.get(field);
          expect(hash.get(field)).toBe(old?.value);
          if (name === 'set' || name === 'update') {
            expect(hash[name](field, value)).toBe(!old);
            model.set(field, {
              value,
              deadline: name === 'update' && old ? old.deadline : Infinity,
            });
          } else if (name === 'delete') {
            expect(hash.delete(field)).toBe(model.delete(field));
          } else if (name === 'expire' && old) {
            hash.setDeadline(field, (old.deadline = time));
          } else if (name === 'persist' && old) {
            expect(hash.persist(field)).toBe(old.deadline < Infinity);
            old.deadline = Infinity;
          } else if (name === 'reap') {
            const due = [...model].filter(([, { deadline }]) => deadline <= time);
            expect(hash.expire(time)).toBe(due.length);
            for (const [each] of due) model.delete(each);
          }
        }
        const deadlines = [...model.values()].map(({ deadline }) => deadline);
        for (const each of [hash.clone(), hash]) {
          expect(each.members()).toEqual([...model.keys()]);
          expect(each.values()).toEqual([...model.values()].map(({ value }) => value));
          expect(each.members().map((field) => each.deadlineOf(field))).toEqual(deadlines);
          expect(each.nextDeadline).toBe(Math.min(...deadlines));
          const byPosition = Array.from({ length: each.size }, (_, i) => each.memberAt(i));
          expect(byPosition.sort()).toEqual([...model.keys()].sort());
          for (const field of model.keys()) each.delete(field);
          expect(each.bytes).toBeLessThan(700);
        }
      }),
    );
  });

  it('is the same whether filled at once or field by field', () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(text, text), { maxLength: 50, size: 'max' }), (pairs) => {
        const [atOnce, inTurn] = [new Hash(), new Hash()];
        for (const [field, value] of pairs) inTurn.set(field, value);
        expect(atOnce.setAll(pairs.flat())).toBe(inTurn.size);
        const shown = (hash: Hash) => [hash.members(), hash.values(), hash.encoding];
        expect(shown(atOnce)).toEqual(shown(inTurn));
      }),
    );
  });

  it('keeps every value while it grows very large and shrinks again', () => {
    const hash = hashOf(20_000);
    expect(hash.values()).toEqual(hash.members().map((field) => field.replace('f', 'v')));
    for (let i = 0; i < 20_000; i++) if (i % 10 !== 0) hash.delete(`f${i}`);
    expect(hash.size).toBe(2_000);
    for (let i = 0; i < 20_000; i += 10) expect(hash.get(`f${i}`)).toBe(`v${i}`);
    expect(hash.bytes).toBeLessThan(1.5 * hash.clone().bytes);
  });

  it.each([
    [20, 3, 1],
    [2_000, 3, 1],
    [16_000, 3, 1],
    [17_000, 0, 40],
  ])(
    'scans all that stay among %i fields, with %i added and %i removed a step',
    (size, adds, removals) => {
      const random = createRandom(size);
      const hash = hashOf(size);
      const missing = new Set(hash.members());
      let cursor = 0;
      do {
        const [start, end] = scanPositions(hash.size, cursor, 7);
        for (let position = start; position < end; position++)
          missing.delete(hash.memberAt(position));
        cursor = start;
        for (let i = 0; i < adds; i++) hash.set(`new${random()}`, '');
        for (let i = 0; i < removals && hash.size > 1_000; i++) {
          const field = hash.memberAt(Math.floor(random() * hash.size));
          hash.delete(field);
          missing.delete(field);
        }
      } while (cursor !== 0);
      expect(missing.size).toBe(0);
    },
  );

  it("reports Redis's encodings, and never goes back to a compact one", () => {
    const hash = hashOf(512);
    expect(hash.encoding).toBe('listpack');
    hash.setDeadline('f0', 5);
    expect(hash.encoding).toBe('listpackex');
    hash.set('one more', '');
    hash.delete('one more');
    expect(hash.encoding).toBe('hashtable');

    const wide = new Hash();
    wide.set('a', 'é'.repeat(32));
    expect(wide.encoding).toBe('listpack');
    wide.set('a', 'é'.repeat(33));
    expect(wide.encoding).toBe('hashtable');
  });
});

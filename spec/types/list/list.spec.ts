import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { defaultEncodingLimits } from '../../../lib/engine/encodings.js';
import { List } from '../../../lib/types/list/list.js';

const element = fc.constantFrom('a', 'bb', 'ccc', '', 'ünïcödé €', 'long'.repeat(64));
const end = fc.constantFrom('left' as const, 'right' as const);
const step = fc.record({
  name: fc.constantFrom('push', 'push', 'pop', 'set', 'insert', 'remove', 'trim'),
  elements: fc.oneof(...[2, 40].map((maxLength) => fc.array(element, { minLength: 1, maxLength }))),
  end,
  first: fc.nat(),
  second: fc.nat(),
});

describe('List', () => {
  it('behaves like an array, and returns to its empty weight', () => {
    fc.assert(
      fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
        const list = new List();
        let model: string[] = [];
        for (const { name, elements, end, first, second } of steps) {
          const [element] = elements;
          const index = first % (model.length + 1);
          if (name === 'push') {
            for (const each of elements) list.push(end, each);
            model = end === 'left' ? [...elements.toReversed(), ...model] : [...model, ...elements];
          } else if (name === 'pop' && model.length > 0) {
            expect(list.pop(end)).toBe(end === 'left' ? model.shift() : model.pop());
          } else if (name === 'set' && index < model.length) {
            list.set(index, element);
            model[index] = element;
          } else if (name === 'insert') {
            list.insert(index, element);
            model.splice(index, 0, element);
          } else if (name === 'remove') {
            const limit = second % 5 || Infinity;
            const all = model.flatMap((each, i) => (each === element ? [i] : []));
            const doomed = (end === 'left' ? all : all.toReversed()).slice(0, limit);
            expect(list.find(element, end, limit)).toEqual(doomed);
            expect(list.remove(element, end, limit)).toBe(doomed.length);
            model = model.filter((_, i) => !doomed.includes(i));
          } else if (name === 'trim') {
            const stop = index + (second % (model.length - index + 1));
            list.trim(index, stop);
            model = model.slice(index, stop);
          }
          expect(list.slice(0, list.size)).toEqual(model);
        }
        expect(list.toArray()).toEqual(model);
        list.trim(0, 0);
        // It is still packed, or has an empty denque with room for 4, 8 or 16.
        expect(list.bytes - new List().bytes).toBeOneOf([0, 112, 144, 208]);
      }),
    );
  });

  it('gives its capacity back after a drain', () => {
    const list = List.from(Array.from({ length: 100_000 }, () => 'x'));
    expect(list.bytes).toBeGreaterThan(800_000);
    while (list.size > 1) list.pop('left');
    expect(list.bytes).toBeLessThan(400);
  });

  it('packs a short list until it is used as a queue', () => {
    const list = List.from(['alpha', 'bravo', 'charlie', 'delta', 'echo']);
    expect(list.bytes).toBeLessThan(150);
    expect([list.at(2), list.pop('left'), list.at(2)]).toEqual(['charlie', 'alpha', 'delta']);
    expect(list.bytes).toBeGreaterThan(300);
  });

  it('clones without sharing', () => {
    const list = List.from(['a', 'b']);
    const clone = list.clone();
    list.set(0, 'changed');
    expect(clone.toArray()).toEqual(['a', 'b']);
  });

  it('reports a listpack up to 8 kB', () => {
    const of = (length: number) => List.from(Array.from({ length }, () => 'x'.repeat(50)));
    expect([of(150), of(170)].map((list) => list.encodingUnder(defaultEncodingLimits))).toEqual([
      'listpack',
      'quicklist',
    ]);
  });
});

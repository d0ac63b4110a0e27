import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PendingMap } from '../../lib/cache/pending-map.js';
import { KeyMap } from '../../lib/core/key-map.js';
import { liveBytes } from '../support/heap.js';

it.each([KeyMap, PendingMap])('$name agrees with a Map', (Table) => {
  const key = fc.constantFrom<unknown>(0, -0, 1, 1.5, NaN, '', '1', 'a', 'b', null, undefined, {});
  const step = fc.tuple(fc.constantFrom('set', 'set', 'delete', 'prune'), key, fc.nat(9));
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const [map, model] = [new Table<unknown, number>(), new Map<unknown, number>()];
      for (const [action, key, value] of steps) {
        if (action === 'delete') expect(map.delete(key)).toBe(model.delete(key));
        for (const each of [map, model]) {
          if (action === 'set') each.set(key, value);
          if (action === 'prune') each.forEach((held, key) => held < value && each.delete(key));
        }
        expect([map.get(key), map.values.length]).toEqual([model.get(key), model.size]);
      }
      const entries = new Map();
      map.forEach((value, key) => entries.set(key, value));
      expect(entries).toEqual(model);
    }),
  );
});

it('gives its memory back as it empties', () => {
  const map = new KeyMap<number, number>();
  const before = liveBytes();
  for (let key = 0; key < 200_000; key++) map.set(key, key);
  for (let key = 0; key < 200_000; key++) map.delete(key);
  expect(liveBytes() - before).toBeLessThan(500_000);
  expect(map.values).toEqual([]);
});

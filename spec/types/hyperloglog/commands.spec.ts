import { describe, expect, it } from 'vitest';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

const series = (first: number, length: number) => Array.from({ length }, (_, i) => first + i);

describe('HyperLogLog commands', () => {
  it('count distinct elements, alone and in unions', () => {
    const db = new Database();
    expect([
      db.pfadd('a'),
      db.pfadd('a'),
      db.pfadd('a', 'x', 'y', 1),
      db.pfadd('a', ['x', '1']),
    ]).toEqual([true, false, true, false]);
    db.pfadd('b', 'y', 'z');
    expect([db.pfcount('a'), db.pfcount('a', 'b', 'missing'), db.pfcount('missing')]).toEqual([
      3, 4, 0,
    ]);
    db.pfmerge('b', 'a');
    expect([db.pfcount('b'), db.type('b')]).toEqual([4, 'string']);
  });

  it.each([100, 5000])('move as a string of %i elements, as text or as bytes', (size) => {
    const db = new Database();
    db.pfadd('a', series(0, size));
    db.set('text', db.get('a')!);
    db.set('bytes', db.with({ strings: 'bytes' }).get('a')!);
    for (const key of ['a', 'text', 'bytes']) db.pfadd(key, series(50, size));
    expect([db.pfcount('text'), db.pfcount('bytes')]).toEqual([db.pfcount('a'), db.pfcount('a')]);
    expect(db.pfcount('a') / (size + 50)).toBeCloseTo(1, 1);
  });

  it.each<[string, (db: Database, other: Uint8Array) => unknown]>([
    ['setrange', (db, other) => db.setrange('a', 0, other)],
    [
      'bitfield',
      (db, other) =>
        db.bitfield(
          'a',
          [...other].map((set, i) => ({ type: 'u8', offset: 8 * i, set })),
        ),
    ],
    [
      'setbit',
      (db, other) =>
        series(0, 8 * other.length).forEach((i) =>
          db.setbit('a', i, ((other[i >> 3] >> (~i & 7)) & 1) as 0 | 1),
        ),
    ],
  ])('follow an edit of the string by %s', (_, overwrite) => {
    const db = new Database();
    db.pfadd('a', series(0, 200));
    // Another HyperLogLog of the same length, so that the edit does not resize the string.
    for (let first = 1000; db.strlen('b') !== db.strlen('a'); first += 200) {
      db.del('b');
      db.pfadd('b', series(first, 200));
    }
    overwrite(db, db.with({ strings: 'bytes' }).get('b')!);
    for (const key of ['a', 'b']) db.pfadd(key, series(0, 100));
    expect(db.get('a')).toBe(db.get('b'));
  });

  it('turn dense at hllSparseMaxBytes', () => {
    const db = new Database({ hllSparseMaxBytes: 20 });
    db.pfadd('a', 'x');
    expect(db.strlen('a')).toBe(20);
    db.pfadd('a', 'y');
    expect([db.strlen('a'), db.pfcount('a')]).toEqual([12_304, 2]);
    expect(db.memoryUsage('a')).toBeGreaterThan(12_304);
  });

  it('refuse other strings, other types and damaged runs', () => {
    const db = new Database();
    db.set('text', 'hello');
    db.rpush('list', 'a');
    db.pfadd('damaged', 'a');
    db.append('damaged', '0');
    expect(() => db.pfadd('text', 'a')).toThrow('WRONGTYPE Key is not a valid HyperLogLog');
    expect(() => db.pfcount('list')).toThrow('WRONGTYPE Operation against');
    expect(() => db.pfcount('damaged')).toThrow('INVALIDOBJ');
    expect(() => db.pfmerge('new', 'damaged')).toThrow('INVALIDOBJ');
    expect(() => db.pfadd('new', 'a', null as never)).toThrow(TypeError);
    expect([db.get('text'), db.dbsize()]).toEqual(['hello', 3]);
  });

  it('publish pfadd for each change', () => {
    const db = new Database();
    const events = recordKeyEvents(db);
    db.pfadd('a', 'x');
    db.pfadd('a', 'x');
    db.pfcount('a');
    db.pfmerge('b', 'a');
    expect(events()).toEqual(['pfadd a', 'pfadd b']);
  });
});

import { describe, expect, it } from 'vitest';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

describe('bitmap commands', () => {
  it('treat a string as bits, most significant first', () => {
    const db = new Database();
    db.set('k', 'a');
    expect([db.setbit('k', 6, 1), db.setbit('k', 7, 0), db.get('k')]).toEqual([0, 1, 'b']);
    expect([db.getbit('k', 6), db.getbit('k', 999), db.getbit('missing', 0)]).toEqual([1, 0, 0]);
    db.setbit('k', 31, 1);
    expect(db.get('k')).toBe('b\0\0\x01');
  });

  it('count and find within ranges of bytes or bits', () => {
    const db = new Database();
    db.set('k', Uint8Array.of(0xff, 0xf0, 0xff));
    expect([
      db.bitcount('k'),
      db.bitcount('k', 1, 1),
      db.bitcount('k', -2),
      db.bitcount('k', 6, 13, { unit: 'bit' }),
    ]).toEqual([20, 4, 12, 6]);
    expect([db.bitpos('k', 0), db.bitpos('k', 1, 12, -1, { unit: 'bit' })]).toEqual([12, 16]);
    expect([db.bitpos('k', 0, 2), db.bitpos('k', 0, 2, -1)]).toEqual([24, -1]);
    expect([db.bitpos('missing', 0), db.bitpos('missing', 1), db.bitcount('missing')]).toEqual([
      0, -1, 0,
    ]);
  });

  it('combine keys, and delete the destination of an empty result', () => {
    const db = new Database();
    db.mset({ a: 'AB', b: ' ' });
    expect([db.bitop('or', 'c', 'a', 'b'), db.get('c')]).toEqual([2, 'aB']);
    expect([db.bitop('and', 'a', ['a', 'missing']), db.get('a')]).toEqual([2, '\0\0']);
    expect([db.bitop('not', 'c', 'missing'), db.get('c')]).toEqual([0, null]);
  });

  it('read and write fields with each kind of overflow', () => {
    const db = new Database();
    const field = { type: 'u8', offset: '#1' } as const;
    expect(
      db.bitfield(
        'k',
        { ...field, set: 250 },
        { ...field, incrby: 10, overflow: 'fail' },
        { ...field, incrby: 10, overflow: 'sat' },
        { ...field, incrby: 10 },
        field,
      ),
    ).toEqual([0, null, 255, 9, 9]);
    expect(db.bitfieldRo('k', [{ type: 'i4', offset: 12 }])).toEqual([-7]);
    expect([db.bitfield('missing', field), db.dbsize()]).toEqual([[0], 1]);
  });

  it('change nothing when a result is too large for the view', () => {
    const db = new Database();
    db.set('k', 'a');
    const steps = [
      { type: 'u8', offset: 0, set: 1 },
      { type: 'i64', offset: 4, incrby: 2n ** 60n },
    ] as const;
    expect(() => db.bitfield('k', steps)).toThrow('not a safe integer');
    expect(() => db.bitfield('new', steps)).toThrow('not a safe integer');
    expect([db.get('k'), db.dbsize()]).toEqual(['a', 1]);
    expect(db.with({ integers: 'bigint' }).bitfield('k', steps)).toEqual([97n, 2n ** 61n]);
  });

  it.each<[string, (db: Database) => unknown]>([
    ['bit offset is not an integer', (db) => db.setbit('k', 2 ** 32, 1)],
    ['bit offset is not an integer', (db) => db.setbit('k', 1.5, 1)],
    [
      'bit offset is not an integer',
      (db) =>
        db.bitfield(
          'k',
          { type: 'u8', offset: 0, set: 1 },
          { type: 'u8', offset: '#536870912', set: 1 },
        ),
    ],
    ['bit is not an integer', (db) => db.setbit('k', 0, 2 as never)],
    ['Invalid bitfield type', (db) => db.bitfield('k', { type: 'u64', offset: 0, set: 1 })],
    ['Unknown option incr', (db) => db.bitfield('k', { type: 'u8', offset: 0, incr: 1 } as never)],
    [
      'syntax error',
      (db) => db.bitfield('k', { type: 'u8', offset: 0, set: 1, incrby: 1 } as never),
    ],
    [
      'only supports the GET',
      (db) => db.bitfieldRo('k', { type: 'u8', offset: 0, set: 1 } as never),
    ],
    ['single source key', (db) => db.bitop('not', 'k', 'a', 'b')],
    ['unit must be one of', (db) => db.bitcount('k', 0, 1, { unit: 'word' as never })],
  ])('refuse with "%s" and create nothing', (message, command) => {
    const db = new Database();
    expect(() => command(db)).toThrow(message);
    expect(db.dbsize()).toBe(0);
  });

  it('keep to protoMaxBulkLen, and count toward memory', () => {
    const db = new Database({ protoMaxBulkLen: 2 ** 20, maxMemory: '512kb' });
    expect(() => db.setbit('k', 2 ** 23, 1)).toThrow('bit offset');
    db.setbit('k', 2 ** 23 - 1, 1);
    expect(() => db.setbit('k', 0, 1)).toThrow('OOM');
    expect(db.bitfieldRo('k', { type: 'u1', offset: 2 ** 23 - 1 })).toEqual([1]);
  });

  it('publish events only for changes', () => {
    const db = new Database();
    const events = recordKeyEvents(db);
    db.setbit('k', 0, 0);
    db.setbit('k', 0, 0);
    db.bitfield('k', { type: 'u8', offset: 0, set: 0 });
    db.bitfield('k', { type: 'u8', offset: 0, incrby: 1 });
    db.bitop('not', 'c', 'k');
    db.bitop('not', 'c', 'missing');
    expect(events()).toEqual(['setbit k', 'setbit k', 'set c', 'del c']);
  });
});

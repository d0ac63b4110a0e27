import { describe, expect, it } from 'vitest';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

const series = (length: number) => Array.from({ length }, (_, i) => `item:${i}`);

describe('Bloom filter commands', () => {
  it('create a default filter at the first addition', () => {
    const db = new Database();
    expect([db.bfAdd('f', 'a'), db.bfAdd('f', 'a'), db.bfMadd('f', 'a', 'b', 1)]).toEqual([
      true,
      false,
      [false, true, true],
    ]);
    expect([db.bfExists('f', '1'), db.bfMexists('f', ['b', 'z']), db.bfCard('f')]).toEqual([
      true,
      [true, false],
      3,
    ]);
    expect(db.bfInfo('f')).toMatchObject({ capacity: 100, filters: 1, items: 3, expansion: 2 });
    expect([db.type('f'), db.bfExists('missing', 'a'), db.bfCard('missing')]).toEqual([
      'MBbloom--',
      false,
      0,
    ]);
  });

  it('grow by the expansion, and count toward memory', () => {
    const db = new Database();
    db.bfReserve('f', 0.0001, 100, { expansion: 4 });
    db.bfInsert('f', series(1000), { capacity: 5 });
    expect(db.bfInfo('f')).toMatchObject({ capacity: 2100, filters: 3 });
    expect(db.bfMexists('f', series(1000))).not.toContain(false);
    expect(db.memoryUsage('f')).toBeGreaterThan(db.bfInfo('f').size);
  });

  it('refuse new items once a non-scaling filter is full', () => {
    const db = new Database();
    expect(
      db.bfInsert('f', ['a', 'b', 'c', 'a'], { capacity: 2, errorRate: 0.001, nonScaling: true }),
    ).toEqual([true, true, null, false]);
    expect(() => db.bfAdd('f', 'c')).toThrow('ERR non scaling filter is full');
    expect(db.bfInfo('f')).toMatchObject({ items: 2, expansion: null });
  });

  it('save, restore and copy a filter', () => {
    const db = new Database();
    db.bfMadd('f', series(300));
    const { iterator, data } = db.bfScandump('f');
    expect(db.bfScandump('f', iterator).iterator).toBe(0);
    db.bfLoadchunk('loaded', iterator, data);
    db.copy('f', 'copied');
    db.bfAdd('f', 'later');
    for (const key of ['loaded', 'copied']) {
      expect(db.bfMexists(key, series(300))).not.toContain(false);
      expect(db.bfCard(key)).toBe(db.bfCard('f') - 1);
    }
  });

  it.each<[string, (db: Database) => unknown]>([
    ['error rate must be in the range', (db) => db.bfReserve('f', 1, 10)],
    ['capacity must be in the range', (db) => db.bfReserve('f', 0.1, 2 ** 30 + 1)],
    ['expansion must be in the range', (db) => db.bfReserve('f', 0.1, 10, { expansion: -1 })],
    ['Bad expansion', (db) => db.bfInsert('f', ['a'], { expansion: -1 })],
    ['Bad error rate', (db) => db.bfInsert('f', 'a', { errorRate: 2 })],
    ['Bad capacity', (db) => db.bfInsert('f', 'a', { capacity: 0 })],
    ['could not create filter', (db) => db.bfReserve('f', 1e-9, 2 ** 30)],
    [
      'Nonscaling filters cannot expand',
      (db) => db.bfReserve('f', 0.1, 10, { nonScaling: true, expansion: 2 }),
    ],
    ['item exists', (db) => db.bfReserve('taken', 0.1, 10)],
    ['not found', (db) => db.bfInsert('f', ['a'], { noCreate: true })],
    ['NOCREATE cannot', (db) => db.bfInsert('taken', ['b'], { noCreate: true, capacity: 5 })],
    ['not found', (db) => db.bfInfo('f')],
    ['received bad data', (db) => db.bfLoadchunk('taken', 1, new Uint8Array(64))],
    ['WRONGTYPE', (db) => db.bfAdd('text', 'a')],
    ['WRONGTYPE', (db) => db.get('taken')],
  ])('refuse with "%s" and change nothing', (message, command) => {
    const db = new Database();
    db.bfAdd('taken', 'a');
    db.set('text', 'a');
    expect(() => command(db)).toThrow(message);
    expect([db.dbsize(), db.bfCard('taken'), db.bfExists('text', 'a')]).toEqual([2, 1, false]);
  });

  it('publish module events for changes', () => {
    const db = new Database();
    const events = recordKeyEvents(db);
    db.bfReserve('f', 0.01, 10);
    db.bfAdd('f', 'a');
    db.bfMadd('f', 'a');
    expect(events()).toEqual(['bf.reserve f', 'bf.add f']);
  });
});

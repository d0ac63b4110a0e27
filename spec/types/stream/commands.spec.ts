import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../../lib/core/manual-clock.js';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

/** A stream `s` with the IDs 1-0 to `length`-0, and a group `g` at its start. */
function withStream(length: number) {
  const clock = new ManualClock(1000);
  const db = new Database({ clock });
  db.xgroupCreate('s', 'g', 0, { mkStream: true });
  for (let n = 1; n <= length; n++) db.xadd('s', n, { n });
  return { db, clock };
}

const ids = (entries: { id: string }[]) => entries.map(({ id }) => id).join(' ');

describe('stream commands', () => {
  it('make IDs from the clock, and never go backwards', () => {
    const { db, clock } = withStream(0);
    const add = (id: string) => db.xadd('s', id, { f: 'v' });
    expect([add('*'), add('*'), add('1000-*'), add('1001-7')]).toEqual([
      '1000-0',
      '1000-1',
      '1000-2',
      '1001-7',
    ]);
    expect(add('*')).toBe('1001-8');
    clock.advance(5);
    expect(add('*')).toBe('1005-0');
    expect(() => add('1005-0')).toThrow('equal or smaller');
    expect([db.xadd('new', '*', { f: 'v' }, { noMkStream: true }), db.dbsize()]).toEqual([null, 1]);
  });

  it('return fields as an object, or flat with their order and repeats', () => {
    const db = new Database();
    db.xadd('s', 1, [
      ['b', 1],
      ['__proto__', 'é'],
      ['b', 2],
    ]);
    expect(Object.entries(db.xrange('s')[0].fields)).toEqual([
      ['b', '2'],
      ['__proto__', 'é'],
    ]);
    expect(db.xrange('s', '-', '+', { flat: true })[0].fields).toEqual([
      'b',
      '1',
      '__proto__',
      'é',
      'b',
      '2',
    ]);
    expect(db.with({ strings: 'bytes' }).xrange('s')[0].fields.b).toEqual(Uint8Array.of(0x32));
  });

  it('lose no value of a repeated field, even in a read that cannot be made again', () => {
    const db = new Database();
    db.xgroupCreate('s', 'g', 0, { mkStream: true });
    db.xadd('s', 1, { tag: 'a', other: 'b' });
    db.xadd(
      's',
      2,
      ['a', 'b'].map((tag) => ['tag', tag] as const),
    );
    expect(db.xreadgroup('g', 'ada', { s: '>' }, { noAck: true })![0].entries).toStrictEqual([
      { id: '1-0', fields: { tag: 'a', other: 'b' } },
      { id: '2-0', fields: { tag: 'b' }, allFields: ['tag', 'a', 'tag', 'b'] },
    ]);
  });

  it('read ranges from either end', () => {
    const { db } = withStream(5);
    expect(ids(db.xrange('s', '(1', 4))).toBe('2-0 3-0 4-0');
    expect(ids(db.xrevrange('s', '(5-0', '-', { count: 2 }))).toBe('4-0 3-0');
    expect([db.xdel('s', 2, '3-0', 9), ids(db.xrange('s')), db.xlen('s')]).toEqual([
      2,
      '1-0 4-0 5-0',
      3,
    ]);
  });

  it('trim exactly or by whole blocks, and keep an emptied stream', () => {
    const { db } = withStream(350);
    expect(db.xtrim('s', { maxLen: 60, approximate: true, limit: 150 })).toBe(100);
    expect(db.xtrim('s', { maxLen: 60, approximate: true })).toBe(100);
    expect(db.xtrim('s', { minId: 341 })).toBe(140);
    db.xadd('s', '*', { f: 'v' }, { maxLen: 0 });
    expect([db.xlen('s'), db.type('s')]).toEqual([0, 'stream']);
  });

  it('report on a stream whose counters were set', () => {
    const { db } = withStream(2);
    db.xsetid('s', '9-9', { entriesAdded: 7, maxDeletedId: 5 });
    expect(db.xinfoStream('s')).toEqual({
      length: 2,
      radixTreeKeys: 1,
      lastGeneratedId: '9-9',
      maxDeletedEntryId: '5-0',
      entriesAdded: 7,
      recordedFirstEntryId: '1-0',
      groups: 1,
      firstEntry: { id: '1-0', fields: { n: '1' } },
      lastEntry: { id: '2-0', fields: { n: '2' } },
    });
  });

  it.each<[string, (db: Database) => unknown]>([
    ['greater than 0-0', (db) => db.xadd('new', 0, { f: 'v' })],
    ['Invalid stream ID', (db) => db.xadd('new', 'soon', { f: 'v' })],
    ['wrong number of arguments', (db) => db.xadd('new', '*', {})],
    ['Unknown option maxlen', (db) => db.xadd('s', '*', { f: 'v' }, { maxlen: 1 } as never)],
    ['not compatible', (db) => db.xtrim('s', { maxLen: 0, minId: 9 })],
    ['special ~ option', (db) => db.xtrim('s', { maxLen: 0, limit: 9 })],
    ['trimming strategy', (db) => db.xtrim('s', {})],
    ['Invalid stream ID', (db) => db.xdel('s', 1, 'x')],
    ['Invalid stream ID', (db) => db.xgroupCreate('new', 'g', 'x', { mkStream: true })],
    ['BUSYGROUP', (db) => db.xgroupCreate('s', 'g', '$')],
    ['NOGROUP', (db) => db.xreadgroup('g', 'ada', { s: '>', new: '>' })],
    ['Invalid stream ID', (db) => db.xclaim('s', 'g', 'ada', 0, [1, 'x'], { force: true })],
  ])('refuse with "%s" and change nothing', (message, command) => {
    const { db } = withStream(2);
    const before = db.xinfoStream('s', { full: true });
    expect(() => command(db)).toThrow(message);
    expect([db.dbsize(), db.xinfoStream('s', { full: true })]).toEqual([1, before]);
  });

  it('publish the events that Redis does', () => {
    const { db } = withStream(1);
    const events = recordKeyEvents(db);
    db.xadd('s', 2, { f: 'v' }, { maxLen: 1 });
    db.xgroupCreate('s', 'h', 0);
    db.xreadgroup('h', 'ada', { s: '>' });
    db.xack('s', 'h', 2);
    db.xgroupSetid('s', 'h', '$');
    db.xgroupDelconsumer('s', 'h', 'ada');
    db.xgroupDestroy('s', 'h');
    db.xsetid('s', 9);
    db.xdel('s', 2);
    db.xtrim('s', { maxLen: 0 });
    expect(events().join().replaceAll(' s', '')).toBe(
      'xadd,xtrim,xgroup-create,xgroup-createconsumer,xgroup-setid,xgroup-delconsumer,xgroup-destroy,xsetid,xdel',
    );
  });
});

describe('consumer groups', () => {
  it('share out entries, which stay pending until acknowledged', () => {
    const { db, clock } = withStream(4);
    expect(ids(db.xreadgroup('g', 'bob', { s: '>' }, { count: 2 })![0].entries)).toBe('1-0 2-0');
    clock.advance(50);
    db.xreadgroup('g', 'ada', { s: '>' }, { count: 1 });
    expect(db.xinfoGroups('s')).toEqual([
      { name: 'g', consumers: 2, pending: 3, lastDeliveredId: '3-0', entriesRead: 3, lag: 1 },
    ]);
    db.xreadgroup('g', 'cy', { s: '>' }, { noAck: true });
    expect([db.xreadgroup('g', 'ada', { s: '>' }), db.xack('s', 'g', 1, 4)]).toEqual([null, 1]);
    expect(db.xpending('s', 'g')).toEqual({
      count: 2,
      firstId: '2-0',
      lastId: '3-0',
      consumers: [
        { name: 'ada', count: 1 },
        { name: 'bob', count: 1 },
      ],
    });
    expect(db.xpending('s', 'g', { idle: 50 })).toEqual([
      { id: '2-0', consumer: 'bob', idle: 50, deliveries: 1 },
    ]);
    expect(db.xinfoConsumers('s', 'g').slice(1)).toEqual([
      { name: 'bob', pending: 1, idle: 50, inactive: 50 },
      { name: 'cy', pending: 0, idle: 0, inactive: null },
    ]);
  });

  it("deliver a consumer's history again, deleted entries included", () => {
    const { db } = withStream(2);
    db.xreadgroup('g', 'ada', { s: '>' });
    db.xdel('s', 1);
    expect(db.xreadgroup('g', 'ada', { s: 0 })).toEqual([
      {
        key: 's',
        entries: [
          { id: '1-0', fields: null },
          { id: '2-0', fields: { n: '2' } },
        ],
      },
    ]);
    expect(db.xpending('s', 'g', {}).map(({ deliveries }) => deliveries)).toEqual([1, 2]);
  });

  it('let entries be claimed once they have been idle for long enough', () => {
    const { db, clock } = withStream(4);
    db.xreadgroup('g', 'ada', { s: '>' });
    clock.advance(99);
    expect(db.xclaim('s', 'g', 'bob', 100, 1)).toEqual([]);
    clock.advance(1);
    expect(db.xclaim('s', 'g', 'bob', 100, [1, 1])).toEqual([{ id: '1-0', fields: { n: '1' } }]);
    db.xdel('s', 2);
    expect(db.xautoclaim('s', 'g', 'cy', 100, '-', { count: 2, justId: true })).toEqual({
      cursor: '4-0',
      entries: ['3-0'],
      deletedIds: ['2-0'],
    });
    expect(db.xinfoStream('s', { full: true }).groups[0].pending).toEqual([
      { id: '1-0', consumer: 'bob', deliveredAt: 1100, deliveries: 2 },
      { id: '3-0', consumer: 'cy', deliveredAt: 1100, deliveries: 1 },
      { id: '4-0', consumer: 'ada', deliveredAt: 1000, deliveries: 1 },
    ]);
  });

  it('look at no more than ten pending entries for each one asked of xautoclaim', () => {
    const { db } = withStream(30);
    db.xreadgroup('g', 'ada', { s: '>' });
    expect(db.xautoclaim('s', 'g', 'bob', 1, '-', { count: 2 }).cursor).toBe('21-0');
  });

  it('count pending entries toward memory, without disturbing a watch', () => {
    const { db } = withStream(1000);
    const before = db.stats().memory;
    const watch = db.watch('s');
    db.xreadgroup('g', 'ada', { s: '>' });
    expect(db.stats().memory - before).toBeGreaterThan(50_000);
    db.xgroupDelconsumer('s', 'g', 'ada');
    expect([db.stats().memory, watch.changed]).toEqual([before, false]);
  });
});

describe('reading streams', () => {
  it('returns the streams that have entries after the given IDs', () => {
    const { db } = withStream(3);
    expect(db.xread({ missing: 0, s: 1 }, { count: 1 })).toEqual([
      { key: 's', entries: [{ id: '2-0', fields: { n: '2' } }] },
    ]);
    expect([db.xread({ s: '$' }), ids(db.xread(new Map([['s', '+']]))![0].entries)]).toEqual([
      null,
      '3-0',
    ]);
  });

  it('wakes every plain reader, and group members in turn, when the transaction ends', async () => {
    const { db } = withStream(0);
    const plain = [
      db.xread({ s: '$' }, { block: 0 }),
      db.xread({ other: 0, s: '$' }, { block: 0 }),
    ];
    const members = ['ada', 'bob', 'cy'].map((name) =>
      db.xreadgroup('g', name, { s: '>' }, { block: 0, count: 1 }),
    );
    db.transaction(() => [1, 2].map((n) => db.xadd('s', n, { n })));
    db.xadd('s', 3, { n: 3 });
    const results = await Promise.all([...plain, ...members]);
    expect(results.map((batches) => ids(batches![0].entries))).toEqual([
      '1-0 2-0',
      '1-0 2-0',
      '1-0',
      '2-0',
      '3-0',
    ]);
  });

  it('takes nothing after a timeout or an abort', async () => {
    const { db, clock } = withStream(0);
    const controller = new AbortController();
    const timed = db.xreadgroup('g', 'ada', { s: '>' }, { block: 100 });
    const aborted = db.xreadgroup('g', 'bob', { s: '>' }, { block: 0, signal: controller.signal });
    clock.advance(100);
    controller.abort(new Error('stop'));
    db.xadd('s', 1, { n: 1 });
    expect(await timed).toBeNull();
    await expect(aborted).rejects.toThrow('stop');
    expect(db.xinfoGroups('s')[0]).toMatchObject({ pending: 0, lag: 1 });
  });

  it.each<[string, string, (db: Database) => unknown]>([
    ['deleted', 'NOGROUP', (db) => db.del('s')],
    ['flushed', 'NOGROUP', (db) => db.flushdb()],
    ['overwritten', 'WRONGTYPE', (db) => db.set('s', 'text')],
    ['left without the group', 'NOGROUP', (db) => db.xgroupDestroy('s', 'g')],
  ])(
    'fails a group member, but not a plain reader, whose stream is %s',
    async (_, code, change) => {
      const { db } = withStream(0);
      const member = db.xreadgroup('g', 'ada', { s: '>' }, { block: 0 });
      const plain = db.xread({ s: '$' }, { block: 0 });
      change(db);
      await expect(member).rejects.toMatchObject({ code });
      db.del('s');
      db.xadd('s', 1, { n: 1 });
      expect(ids((await plain)![0].entries)).toBe('1-0');
    },
  );

  it('rejects, rather than throws, when a blocking read has a bad argument', async () => {
    const { db } = withStream(0);
    await expect(db.xread({ s: 'x' }, { block: 0 })).rejects.toThrow('Invalid stream ID');
    await expect(db.xread({ s: 0 }, { block: -1 })).rejects.toThrow('block must be');
  });
});

it('wakes no plain reader with a claim, even after its group was rewound', () => {
  const database = new Database();
  database.xadd('s', '1-0', { a: 1 });
  database.xgroupCreate('s', 'g', '$');
  void database.xreadgroup('g', 'waiting', { s: '>' }, { block: 0 });
  database.xgroupSetid('s', 'g', 0);
  database.xclaim('s', 'g', 'ada', 0, '1-0', { idle: 1000, force: true });
  expect(database.xinfoGroups('s')[0].lag).toBe(1);
});

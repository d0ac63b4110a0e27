// Version 1's steps, spelt out. Journals on users' disks hold them, so none may change.

import { readFileSync } from 'node:fs';
import { DurableDatabase, ManualClock } from 'keyloft';
import { describe, expect, it } from 'vitest';
import type { Step } from '../../lib/persistence/journal/codec.js';
import { Log } from '../../lib/persistence/journal/log.js';
import type { Item } from '../../lib/persistence/journal/records.js';
import { MemoryStore } from './support.js';
import { codecOf } from '../../lib/persistence/journal/codec.js';
import { JOURNAL_FORMAT } from '../../lib/types/codecs.js';
import type { TypeName } from '../../lib/engine/stored.js';

const hex = (digits: string) => Buffer.from(digits.replaceAll(' ', ''), 'hex');

/** A node whose one entry is 1-0, with the field `f` and the value `v`. */
const NODE = hex(
  '10 0000000000000001 0000000000000000 1d 1d000000 0a00' +
    '0101 0001 0101 816602 0001 0201 0001 0001 817602 0401 ff',
);

const cases: [TypeName, Step[], (db: DurableDatabase) => unknown, unknown][] = [
  [
    'string',
    [
      ['append', 'abc'],
      ['size', 2],
      ['size', 4],
      ['put', 3, hex('7a')],
    ],
    (db) => db.get('k'),
    'ab\0z',
  ],
  [
    'list',
    [
      ...['a', 'x', 'b', 'x', 'c', 'd', 'e'].map((element): Step => ['push', 'right', element]),
      ['push', 'left', 'first'],
      ['pop', 'right'],
      ['remove', 'x', 'right', 1],
      ['set', 1, 'A'],
      ['insert', 3, 'new'],
      ['trim', 1, 6],
    ],
    (db) => db.lrange('k', 0, -1),
    ['A', 'x', 'new', 'b', 'c'],
  ],
  [
    'hash',
    [
      ...['a', 'b', 'c'].flatMap((field): Step[] => [
        ['put', field, 'old'],
        ['expire', field, 99],
      ]),
      ['put', 'a', 'new'],
      ['persist', 'b'],
      ['del', 'c'],
    ],
    (db) => [db.hvals('k'), db.hpexpiretime('k', ['a', 'b', 'c'])],
    [
      ['new', 'old'],
      [99, -1, -2],
    ],
  ],
  [
    'set',
    [
      ['put', 'a'],
      ['put', 'b'],
      ['del', 'a'],
      ['del', 'c'],
    ],
    (db) => db.smembers('k'),
    ['b'],
  ],
  [
    'zset',
    [
      ['put', 'a', 1],
      ['put', 'b', 2],
      ['put', 'b', -0.5],
      ['del', 'a'],
    ],
    (db) => db.zrange('k', 0, -1, { withScores: true }),
    [{ member: 'b', score: -0.5 }],
  ],
  [
    'stream',
    [
      ['node', NODE],
      ['append', 2, 0, ['f', 'v'], 0],
      ['counters', 10, 0, 5],
      ['append', 3, Infinity, ['g', 'w'], 1],
      ['trim', 1],
      ['del', 2, 0],
      ['last', 2n ** 60n, 1],
      ['group', 'gone', 0, 0, null],
      ['group', 'g', 3, 1, 7],
      ['delGroup', 'gone'],
      ['consumer', 'g', 'ada', 20, 10],
      ['assign', 'g', 1, 0, 'ada', 30, 1],
      ['assign', 'g', 2, 0, 'bob', 30, 1],
      ['assign', 'g', 3, Infinity, 'ada', 40, 4],
      ['ack', 'g', 1, 0],
      ['delConsumer', 'g', 'bob'],
    ],
    (db) => db.xinfoStream('k', { full: true, flat: true }),
    expect.objectContaining({
      entries: [{ id: '3-18446744073709551615', fields: ['g', 'w'] }],
      lastGeneratedId: '1152921504606846976-1',
      maxDeletedEntryId: '2-0',
      entriesAdded: 11,
      groups: [
        expect.objectContaining({
          name: 'g',
          lastDeliveredId: '3-1',
          entriesRead: 7,
          pending: [
            { id: '3-18446744073709551615', consumer: 'ada', deliveredAt: 40, deliveries: 4 },
          ],
          consumers: [expect.objectContaining({ name: 'ada', seenTime: 20, activeTime: 10 })],
        }),
      ],
    }),
  ],
  [
    'MBbloom--',
    [
      ['shape', [0.01, 2, 7, 0], [[2, 6, 8]]],
      ['put', 0, 1, hex('0180')],
      ...['a', 'é', '12', 'four', ''].map((item): Step => ['add', item]),
    ],
    (db) => Buffer.from(db.bfScandump('k').data).toString('base64'),
    'S0xCRgEAAAB7FK5H4XqEPwAAAAAAAABAAAAAAAAAHEAAAAAAAAAUQAAAAAAAAABAAAAAAAAA' +
      'GEAAAAAAAAAgQBABgAAEAAIIAABgAAgAAAAAAAAAAAAAAAABAAAACEgAAAAAAAAAEEAAAAAA' +
      'AAAgQAAAAAAAACBAEAAAQAEgAgAAAAUEQAAARAAAyAAACEAARACIIAAAAIKISgy1',
  ],
];

const manual = readFileSync(new URL('../../docs/stored-formats.md', import.meta.url), 'utf8');

/** Opens a journal of these records, with true checksums. */
async function open(records: Item[][]): Promise<DurableDatabase> {
  const storage = new MemoryStore();
  const log = new Log(await storage.create());
  for (const record of [...records, [10]]) log.add(record);
  await log.commit();
  await log.file.install();
  return DurableDatabase.open(storage, { clock: new ManualClock(0) });
}

describe.each(cases)('the steps of a %s', (type, steps, read, expected) => {
  it('mean what they always have', async () => {
    // These are changes that wait for the copy, which is the first step alone.
    const edits = steps.slice(1).map((step) => [9, 1, step]);
    await using db = await open([
      [6, 1, type],
      ...edits,
      [7, 1, steps[0]],
      [8, 1],
      [2, 'k', Infinity, 1],
    ]);
    expect(read(db)).toEqual(expected);
  });

  it('are all here, and in the manual', () => {
    const names = Object.keys(codecOf(JOURNAL_FORMAT, type).steps);
    expect(new Set(steps.map(([name]) => name))).toEqual(new Set(names));
    for (const name of names) expect(manual).toContain(`| \`${name}, `);
  });
});

describe('records that keyloft would not write', () => {
  const large = (type: string, ...steps: Step[]) => [
    [6, 1, type],
    ...steps.map((step) => [7, 1, step]),
    [8, 1],
    [2, 'k', Infinity, 1],
  ];
  const set = large('set', ['put', 'a']);
  const entry: Step = ['append', 5, 0, ['f', 'v'], 1];

  it.each(
    Object.entries({
      'a key that is a list': [...set, [4, ['k']]],
      'a deadline that is text': [...set, [3, 'k', 'soon']],
      'a far deadline that is not exact': [...set, [3, 'k', 2 ** 63]],
      'one value under two keys': [...set, [2, 'other', Infinity, 1]],
      'an empty hash': large('hash'),
      'a score that is NaN': large('zset', ['put', 'a', NaN]),
      'an element that is a number': large('list', ['push', 'right', 5]),
      'an index past the end': large('list', ['push', 'right', 'a'], ['set', 1, 'b']),
      'bytes past the end': large('string', ['size', 2], ['put', 2, hex('7a')]),
      'an ID that does not rise': large('stream', entry, entry),
      'a last ID below an entry': large('stream', entry, ['last', 4, 0]),
    }),
  )('are refused: %s', async (_, records) => {
    await expect(open(records)).rejects.toMatchObject({ code: 'CORRUPT' });
  });
});

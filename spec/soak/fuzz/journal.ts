import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { type Database, DurableDatabase, KeyloftError } from 'keyloft';
import { writeFrame } from '../../../lib/persistence/journal/frames.js';
import { type Item, readItem, SET, writeItem } from '../../../lib/persistence/journal/records.js';
import { Reader } from '../../../lib/persistence/reader.js';
import { Writer } from '../../../lib/persistence/writer.js';
import { contents, MemoryStore } from '../../persistence/support.js';
import { type Dice, times } from '../support/dice.js';
import { fuzzer, lazily, refusal, type Verdict } from './fuzzer.js';
import { EDGE_NUMBERS, garble, mutate, mutateTree, toBytes, toText } from './mutate.js';
import { assertSound, frozen } from './soundness.js';
import { RDB_VALUES } from '../../../lib/types/codecs.js';

const WORD = 8;

/** Enough for a value to be journalled step by step, rather than whole. */
const many = times(140, (n) => `member-${n}`);

/** Each is the history of one journal, a transaction to a line. */
const histories: ((db: Database) => unknown)[][] = [
  [
    (db) => db.mset({ a: 1, b: 2 }),
    (db) => [db.pexpire('a', 5000), db.del('b'), db.hset('h', 'f', 'v')],
    (db) => [db.flushdb(), db.sadd('s', 1, 2)],
  ],
  [
    (db) => db.setrange('k', 9000, 'end'),
    (db) => [db.setbit('k', 77, 1), db.append('k', 'more')],
    (db) => db.setrange('k', 5, 'middle'),
  ],
  [
    (db) => db.rpush('k', many),
    (db) => [db.lpush('k', 'a', 'b'), db.rpop('k', 2), db.lset('k', 3, 'c')],
    (db) => [db.linsert('k', 'before', 'c', 'd'), db.lrem('k', 1, 'a'), db.ltrim('k', 1, -2)],
  ],
  [
    (db) =>
      db.hset(
        'k',
        many.map((field) => [field, 'v'] as const),
      ),
    (db) => [
      db.hset('k', 'a', 'b'),
      db.hdel('k', many[0]),
      db.hpexpire('k', 900, many.slice(1, 3)),
    ],
    (db) => [db.hpersist('k', [many[1]]), db.rename('k', 'moved')],
  ],
  [(db) => db.sadd('k', many), (db) => [db.sadd('k', 'a'), db.srem('k', many[0])]],
  [
    (db) =>
      db.zadd(
        'k',
        many.map((member, score) => ({ member, score })),
      ),
    (db) => [db.zadd('k', 0.5, 'a'), db.zincrby('k', 3, many[1]), db.zpopmin('k')],
  ],
  [
    (db) => [many.map((n) => db.xadd('k', '*', { n })), db.xgroupCreate('k', 'g', '0')],
    (db) => [db.xadd('k', '*', { other: 1 }), db.xreadgroup('g', 'c', { k: '>' }, { count: 3 })],
    (db) =>
      db
        .xrange('k', '-', '+', { count: 2 })
        .map(({ id }) => [db.xack('k', 'g', id), db.xdel('k', id)]),
    (db) => [db.xtrim('k', { maxLen: 130 }), db.xautoclaim('k', 'g', 'd', 0, '0')],
    (db) => [db.xgroupDelconsumer('k', 'g', 'c'), db.xgroupCreate('k', 'h', '$')],
    (db) => db.xgroupDestroy('k', 'h'),
  ],
  [(db) => [db.bfReserve('k', 0.001, 5000), db.bfAdd('k', 'a')], (db) => db.bfAdd('k', 'b')],
];

/** A record, with the value in RDB form that follows some. */
type JournalRecord = readonly [item: Item, value: string];

const journals = lazily(() => Promise.all(histories.map(write)));

async function write(history: (typeof histories)[number]) {
  const store = new MemoryStore();
  const db = await DurableDatabase.open(store, frozen());
  const states = [contents(db)];
  for (const change of history) {
    db.transaction(() => void change(db));
    await db.flush();
    states.push(contents(db));
  }
  await db.close();
  return { text: toText(store.bytes), records: recordsIn(store.bytes), states };
}

function recordsIn(file: Buffer): JournalRecord[] {
  const records: JournalRecord[] = [];
  for (let at = WORD; at < file.length; at += 2 * WORD + file.readUInt32LE(at)) {
    const frame = file.subarray(at + WORD, at + WORD + file.readUInt32LE(at));
    for (const input = new Reader(frame); input.remaining > 0;) {
      const item = readItem(input) as Item[];
      const start = frame.length - input.remaining;
      if (item[0] === SET) RDB_VALUES.read(input);
      records.push([item, toText(frame.subarray(start, frame.length - input.remaining))]);
    }
  }
  return records;
}

function encode([item, value]: JournalRecord): string {
  const out = new Writer();
  writeItem(out, item);
  return toText(out.view()) + value;
}

/** Opens a journal, and gives the database to `inspect`, unless it is cleanly refused. */
async function open(bytes: Uint8Array, inspect: (db: Database) => void): Promise<Verdict> {
  const store = new MemoryStore(bytes);
  const onError = (error: unknown) => void refusal(error, 'TORN');
  let db;
  try {
    db = await DurableDatabase.open(store, { ...frozen(), onError });
  } catch (error) {
    assert(store.bytes.equals(bytes), 'A refused journal was changed');
    assert(!store.isOpen, 'A refused journal was left locked');
    // Replay names whatever stopped a record, in the engine's words if need be.
    if (error instanceof KeyloftError && error.code === 'CORRUPT') return 'refused';
    return refusal(error, 'UNSUPPORTED');
  }
  inspect(db);
  await db.close();
  return 'accepted';
}

/** With its checksums left as they were, a journal opens only as it stood between transactions. */
export const journalFrames = fuzzer(
  8000,
  async (dice) => {
    const history = dice.below(histories.length);
    const { text } = (await journals())[history];
    const torn = text.slice(0, dice.below(text.length)) + '\0'.repeat(dice.skewed(600));
    return { history, text: dice.oneIn(4) ? torn : mutate(dice, text) };
  },
  async ({ history, text }) => {
    const { states } = (await journals())[history];
    return open(toBytes(text), (db) => {
      const found = contents(db);
      assert(
        states.some((state) => isDeepStrictEqual(state, found)),
        'It never held this data',
      );
    });
  },
);

const ODD_ITEMS: Item[] = [
  EDGE_NUMBERS,
  [null, '', 'k', 'g', 'left', 'put', 'del', 'trim', '__proto__', 'constructor', 'list', 'hash'],
  [2n ** 64n, -1n, [], [[]], ['a'], new Uint8Array(0), new Uint8Array(9)],
].flat();
const TAGS = [
  ...'\0\x01\x02\x03\x04\x05\x06\x07\x10\x11\x12\x19\x1a'.split(''),
  '\x07\x01',
  '\x07\x03',
];

function damage(dice: Dice, records: readonly JournalRecord[]): string {
  const encoded = records.map(encode);
  do {
    const at = dice.below(records.length);
    const [item, value] = records[at];
    encoded[at] = dice.pick([
      () => encode([mutateTree(dice, item, ODD_ITEMS) as Item, value]),
      () => encode([mutateTree(dice, item, ODD_ITEMS) as Item, value]),
      () => garble(dice, encoded[at], TAGS),
      () => dice.pick(['', encoded[at]]) + dice.pick(['', dice.pick(encoded)]),
    ])();
  } while (dice.oneIn(4));
  return encoded.join('');
}

/** With its checksums repaired, the damage reaches the records and their steps. */
export const journalRecords = fuzzer(
  6000,
  async (dice) => damage(dice, dice.pick(await journals()).records),
  (records) => open(writeFrame(toBytes(records), 0), assertSound),
);

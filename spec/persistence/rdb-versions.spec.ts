import { Database, ManualClock } from 'keyloft';
import { describe, expect, it } from 'vitest';
import { withRedis } from './real.js';
import {
  bytes,
  EMPTY_RECORDS,
  fileOf,
  ID,
  keyed,
  little,
  NEW_RECORDS,
  OLD_RECORDS,
  payloadOf,
  PRODUCERS,
  STREAM_HEAD,
  string,
} from './records.js';
import { SEED_TIME, seeded } from './seed.js';
import { contents, fixture } from './support.js';

const clock = new ManualClock(SEED_TIME);
const load = (file: Uint8Array) => Database.fromSnapshot(file, { clock, ignoreRest: true });
const TEXT = bytes(0, string('v'));

function restored(payload: Uint8Array) {
  const db = new Database({ clock });
  db.restore('k', 0, payload);
  return db;
}

describe('reading', () => {
  it.each([...OLD_RECORDS, ...NEW_RECORDS])('takes %s', (_, version, record, commands) => {
    const expected = contents(seeded(commands).db);
    expect(contents(load(fileOf(version, keyed(record))))).toEqual(expected);
    expect(contents(restored(payloadOf(record, version)))).toEqual(expected);
  });

  it.each([1, 2, 4, 5, 9, 13, 14, 80])('takes version %i', (version) => {
    expect(load(fileOf(version, keyed(TEXT))).get('k')).toBe('v');
    expect(restored(payloadOf(TEXT, version)).get('k')).toBe('v');
  });

  it('takes a deadline in seconds', () => {
    const expiring = (seconds: number) => load(fileOf(2, 253, little(seconds, 4), keyed(TEXT)));
    expect(expiring(SEED_TIME / 1000 + 5).pttl('k')).toBe(5000);
    expect(expiring(SEED_TIME / 1000 - 5).dbsize()).toBe(0);
  });

  it.each(EMPTY_RECORDS)('passes over an empty collection in a file only (%#)', (record) => {
    const db = load(fileOf(9, 252, little(SEED_TIME + 5, 8), keyed(record), keyed(TEXT)));
    expect([db.get('k'), db.ttl('k')]).toEqual(['v', -1]);
    expect(() => restored(payloadOf(record, 9))).toThrow('Bad data format');
  });

  it('counts the entries of a stream whose stored length is wrong', () => {
    const db = restored(payloadOf([15, STREAM_HEAD.subarray(0, -3), [3, 1, 1], 0], 9));
    expect(db.xinfoStream('k')).toMatchObject({ length: 1, entriesAdded: 3 });
  });

  it("takes a file that ends with a replication stream's mark", () => {
    expect(load(bytes(fileOf(8, keyed(TEXT)), 'c0ffee1234'.repeat(4))).get('k')).toBe('v');
  });
});

describe('refusal', () => {
  const group = [string('g'), 1, 1, 1, [1, ID, little(0, 8), 1], 0, [1, ID]];
  const released = bytes(27, STREAM_HEAD, [1, 1, 0, 0, 1], 1, group, PRODUCERS);

  it.each([
    ['RDB version 0', fileOf(0)],
    ['RDB version 15', fileOf(15)],
    ['RDB version 81', fileOf(81)],
    ['RDB version 80', bytes('REDIS0080', 0xff)],
    ['does not start with REDIS or VALKEY', bytes('KEYDB0009')],
    ['an append-only file', bytes(fileOf(12), '*1\r\n$8\r\nFLUSHALL\r\n')],
    ['type 28 (an array)', fileOf(14, 28, string('k'))],
    ["type 243 (a module's metadata for a key)", fileOf(13, 243, 0x3f)],
    ['type 243 (an unfinished import of slots)', fileOf(80, 243, 0x3f)],
    ['type 24 (unknown)', fileOf(80, 24, string('k'))],
    ['type 200 (unknown)', fileOf(14, 200, 0x3f)],
    ['XNACK', fileOf(14, keyed(released))],
  ])('calls a sound file unsupported: %s', (cause, file) => {
    expect(() => load(file)).toThrow(
      expect.objectContaining({ code: 'UNSUPPORTED', message: expect.stringContaining(cause) }),
    );
  });

  it('names what a payload holds that is unsupported', () => {
    expect(() => restored(payloadOf(released, 14))).toThrow(/^UNSUPPORTED.*XNACK/);
    expect(() => restored(payloadOf(TEXT, 15))).toThrow('version or checksum');
  });

  it.each([
    ['a score that is not a number', bytes(3, 1, string('a'), 253)],
    ['a zipmap with the wrong count', bytes(9, string(2, [1, 'a', 0, 0], 0xff))],
    ['a zipmap with a field twice', bytes(9, string(2, [1, 'a', 0, 0], [1, 'a', 0, 0], 0xff))],
    ['a ziplist with an unknown tag', bytes(10, string(little(13, 8), 1, 0, [0, 0xc1], 0xff))],
    ['a ziplist of the wrong size', bytes(10, string(little(99, 8), 1, 0, [0, 0xf1], 0xff))],
    ['a stream with a length but no nodes', bytes(15, 0, [3, 1, 1], 0)],
  ])('calls %s corrupt', (_, record) => {
    expect(() => load(fileOf(9, keyed(record)))).toThrow(/^CORRUPT/);
  });

  it.each(OLD_RECORDS)('calls %s corrupt wherever it is cut', (_, __, record) => {
    const file = fileOf(4, keyed(record));
    for (let length = 9; length < Math.min(file.length, 400); length++) {
      expect(() => load(file.subarray(0, length))).toThrow(/^CORRUPT/);
    }
  });
});

describe('writing', () => {
  it.each([
    [10, '7.0'],
    [11, '7.2'],
  ] as const)('version %i uses the records of Redis %s', (rdbVersion, release) => {
    const db = load(fixture(`redis-${release}.rdb`));
    const file = db.snapshot({ rdbVersion });
    expect(Buffer.from(file).toString('latin1', 0, 9)).toBe(`REDIS00${rdbVersion}`);
    expect(contents(load(file))).toEqual(contents(db));
    const payloads = ['set:small', 'stream'].map((key) => db.dump(key, { rdbVersion })!);
    expect(payloads.map((payload) => payload[0])).toEqual(rdbVersion === 10 ? [2, 19] : [20, 21]);
    expect(payloads.map((payload) => payload.at(-10))).toEqual([rdbVersion, rdbVersion]);
  });

  it('refuses to drop the deadlines of fields, while there are any', () => {
    const db = new Database();
    db.hsetex('k', { field: 1 }, { ex: 60 });
    expect(() => db.snapshot({ rdbVersion: 11 })).toThrow(/^UNSUPPORTED.*deadlines.*version 11/);
    db.hpersist('k', ['field']);
    const payload = db.dump('k', { rdbVersion: 11 })!;
    expect([payload[0], restored(payload).hget('k', 'field')]).toEqual([16, '1']);
  });

  it('is offered by a stand-in too', () => {
    const file = seeded([['SADD', 'k', 'a']]).snapshot({ rdbVersion: 10 });
    expect(Buffer.from(file).toString('latin1', 0, 9)).toBe('REDIS0010');
    expect(load(file).smembers('k')).toEqual(['a']);
  });

  it('version 9 uses only records that Redis 6.2 has', () => {
    const db = load(fixture('redis-6.2.rdb'));
    const file = db.snapshot({ rdbVersion: 9 });
    expect(Buffer.from(file).toString('latin1', 0, 9)).toBe('REDIS0009');
    expect(contents(load(file))).toEqual(contents(db));
    const types = db.keys('*').map((key) => db.dump(key, { rdbVersion: 9 })![0]);
    expect(new Set(types)).toEqual(new Set([0, 1, 2, 4, 5, 11, 15]));
  });

  it("version 80 has Valkey's record for the deadlines of fields", () => {
    const db = new Database({ clock });
    db.hset('k', { lasting: 1 });
    db.hsetex('k', { due: 2 }, { px: 500 });
    const file = db.snapshot({ rdbVersion: 80 });
    expect(Buffer.from(file).toString('latin1', 0, 9)).toBe('VALKEY080');
    expect(load(file).hpttl('k', ['lasting', 'due'])).toEqual([-1, 500]);
    expect(db.dump('k', { rdbVersion: 80 })![0]).toBe(22);
  });

  it('refuses to drop functions', () => {
    const library = "#!lua name=l\nredis.register_function('f', function() end)";
    expect(() => seeded([['FUNCTION', 'LOAD', library]]).snapshot({ rdbVersion: 9 })).toThrow(
      /^UNSUPPORTED.*functions.*version 9/,
    );
  });

  it('checks the version', () => {
    expect(() => new Database().snapshot({ rdbVersion: 8 as never })).toThrow(
      '9, 10, 11, 12 or 80',
    );
  });
});

describe.runIf(process.env.REDIS_SERVER)('a real Redis', () => {
  it.each(OLD_RECORDS)('makes the same of %s', async (_, version, record) => {
    const file = fileOf(version, keyed(record));
    const saved = await withRedis(file, (_call, save) => save());
    expect(contents(load(file))).toEqual(contents(load(saved)));
  });

  it.each([9, 10, 11] as const)('loads version %i', async (rdbVersion) => {
    const db = load(fixture(rdbVersion === 9 ? 'redis-6.2.rdb' : 'redis-7.0.rdb'));
    const saved = await withRedis(db.snapshot({ rdbVersion }), (_, save) => save());
    expect(contents(load(saved))).toEqual(contents(db));
  });
});

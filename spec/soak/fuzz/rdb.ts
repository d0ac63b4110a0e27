import assert from 'node:assert/strict';
import { Database } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { crc64 } from '../../../lib/persistence/crc64.js';
import { NEW_RECORDS, OLD_RECORDS } from '../../persistence/records.js';
import { bloomSeed, commonSeed, laterSeed, seeded } from '../../persistence/seed.js';
import { contents, fixture } from '../../persistence/support.js';
import type { Dice } from '../support/dice.js';
import { fuzzer, lazily, refusal } from './fuzzer.js';
import { babble, garble, mutate, toBytes, toText } from './mutate.js';
import { assertSound, frozen } from './soundness.js';

const CHECKSUM_BYTES = 8;
const VERSION = '\x0c\0';
const VALKEY_VERSION = '\x50\0';
const HEADERS = ['REDIS0002', 'REDIS0009', 'REDIS0012', 'REDIS0014', 'VALKEY080'];
const FIXTURES = ['redis-6.2', 'redis-7.0', 'redis-8.0', 'redis-8.6', 'valkey-9.1'];

/** Types of record, and the marks of long lengths and of compressed strings. */
const TOKENS = [
  Array.from({ length: 29 }, (_, type) => String.fromCharCode(type)),
  '\xd0\xe0\xf0\xf3\xf4\xf5\xf8\xf9\xfa\xfb\xfc\xfd\xfe\xff\xc0\xc1\xc2\xc3'.split(''),
  ['\x01a', '\x80\x7f\xff\xff\xff', '\x80\x03\xff\xff\xff', `\x81${'\xff'.repeat(8)}`],
].flat();

/** Values in every encoding. The long ones are mostly filler, so small ones are added. */
const samples = lazily(() => {
  const redis = seeded(commonSeed, laterSeed, bloomSeed, [
    ['RPUSH', 'list:short', 'a', 1, 5000, 'abcabcabc'.repeat(5)],
    ...['1-1', '1-2', '3-0'].map((id) => ['XADD', 'stream:short', id, 'f', id, id[0], 'v']),
    ['XGROUP', 'CREATE', 'stream:short', 'g', 0],
    ['XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 2, 'STREAMS', 'stream:short', '>'],
    ['XDEL', 'stream:short', '1-2'],
  ]);
  const { db } = redis;
  const payloads = db.keys().map((key) => db.dump(key)!);
  const records = payloads.map((payload) => toText(payload).slice(0, -CHECKSUM_BYTES - 2));
  return { payloads, records };
});

/** The records of other versions, which we read but never write. */
const FOREIGN = [...OLD_RECORDS, ...NEW_RECORDS].map(([, , record]) => toText(record));

function sealed(text: string): Buffer {
  const bytes = toBytes(text + '\0'.repeat(CHECKSUM_BYTES));
  bytes.writeBigInt64LE(crc64(bytes.subarray(0, text.length)), text.length);
  return bytes;
}

export const dump = fuzzer(
  60_000,
  (dice) => garble(dice, dice.pick(dice.oneIn(2) ? FOREIGN : samples().records), TOKENS),
  (record, dice) => {
    const db = new Database(frozen());
    db.set('key', 'old', { px: 5000 });
    const before = contents(db);
    try {
      db.restore('key', 0, sealed(record + dice.pick([VERSION, VERSION, VALKEY_VERSION])), {
        replace: true,
      });
    } catch (error) {
      assert.deepEqual(contents(db), before, 'A refused RESTORE changed the key');
      return refusal(error, 'ERR', 'UNSUPPORTED');
    }
    assertSound(db);
    assert.equal(db.stats().memory, 0, 'An empty database has weight');
    return 'accepted';
  },
);

/** A file without its checksum: a small one of any version, or now and then one that a server wrote. */
function anyFile(dice: Dice): string {
  if (dice.oneIn(40)) {
    const file = fixture(`${dice.pick(FIXTURES)}.rdb`);
    return toText(file).slice(0, -CHECKSUM_BYTES);
  }
  if (dice.oneIn(2)) {
    const record = dice.pick(FOREIGN);
    const deadline = dice.pick(['', '\xfd\xff\xff\xff\x7f']);
    return `${dice.pick(HEADERS)}${deadline}${record[0]}\x01k${record.slice(1)}\xff`;
  }
  const redis = new StandIn(frozen());
  dice.some(3, (index) => {
    const db = redis.database(dice.pick([0, 0, 5]));
    db.restore(`k${index}`, dice.pick([0, 9000]), dice.pick(samples().payloads));
  });
  return toText(redis.snapshot()).slice(0, -CHECKSUM_BYTES);
}

export const rdb = fuzzer(
  20_000,
  (dice) =>
    dice.oneIn(6)
      ? `${dice.pick(HEADERS)}${babble(dice, TOKENS)}\xff`
      : mutate(dice, anyFile(dice), TOKENS),
  (file) => {
    let redis;
    try {
      redis = StandIn.fromSnapshot(
        /^REDIS000[1-4]/.test(file) ? toBytes(file) : sealed(file),
        frozen(),
      );
    } catch (error) {
      return refusal(error, 'CORRUPT', 'UNSUPPORTED', 'ERR');
    }
    for (const index of [5, 3, 0]) {
      const db = redis.database(index);
      if (db.dbsize() > 0) assertSound(db);
    }
    return 'accepted';
  },
);

const library = (name: string) =>
  `#!lua name=${name}\nredis.register_function('${name}_f', function(keys) return #keys end)`;
const libraryRecord = (name: string) =>
  `\xf5\x40${String.fromCharCode(library(name).length)}${library(name)}`;

export const functionDump = fuzzer(
  3000,
  (dice) => mutate(dice, ['one', 'two'].map(libraryRecord).join(''), TOKENS),
  (records, dice) => {
    const redis = new StandIn({ ...frozen(), scriptLimits: { steps: 100_000 } });
    redis.call('FUNCTION', 'LOAD', library(dice.pick(['old', 'two'])));
    const before = redis.call('FUNCTION', 'LIST', 'WITHCODE');
    try {
      redis.call(
        'FUNCTION',
        'RESTORE',
        sealed(records + VERSION),
        dice.pick(['FLUSH', 'APPEND', 'REPLACE']),
      );
    } catch (error) {
      assert.deepEqual(redis.call('FUNCTION', 'LIST', 'WITHCODE'), before, 'It was half restored');
      return refusal(error, 'ERR');
    }
    return 'accepted';
  },
);

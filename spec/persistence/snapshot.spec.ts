import fc from 'fast-check';
import { Database, KeyloftError, ManualClock } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { describe, expect, it } from 'vitest';
import { crc64 } from '../../lib/persistence/crc64.js';
import { compress, decompress } from '../../lib/persistence/lzf.js';
import { withRedis } from './real.js';
import { bloomSeed, commonSeed, laterSeed, SEED_TIME, seeded } from './seed.js';
import { contents, fixture } from './support.js';

const clock = new ManualClock(SEED_TIME);
const load = (bytes: Uint8Array) => StandIn.fromSnapshot(bytes, { clock });
const dataOf = (redis: StandIn) => [0, 3].map((index) => contents(redis.database(index)));

/** A real server stamps consumers and deliveries with its own time. */
const untimed = (redis: StandIn) =>
  JSON.stringify(
    dataOf(redis).map((data) => [...data]),
    (name, value) =>
      /(Time|At)$/.test(name) ? undefined : typeof value === 'object' ? value : String(value),
  );

/** A file of these records, with no checksum. */
const fileOf = (hex: string, version = '0012') =>
  Buffer.concat([Buffer.from(`REDIS${version}`), Buffer.from(`${hex}ff${'00'.repeat(8)}`, 'hex')]);

describe('loading', () => {
  it.each([
    ['redis-7.0', [commonSeed]],
    ['redis-7.2', [commonSeed]],
    ['redis-7.4', [commonSeed, laterSeed]],
    ['redis-8.0', [commonSeed, laterSeed]],
    ['redis-8.6', [commonSeed, laterSeed]],
    ['valkey-9.1', [commonSeed, laterSeed]],
  ])('reads what %s wrote', (server, seeds) => {
    const redis = load(fixture(`${server}.rdb`));
    expect(untimed(redis)).toBe(untimed(seeded(...seeds)));
    expect(redis.call('FCALL', 'one', 0)).toBe(1);
  });

  it('gives the streams of redis-6.2 the counters that their entries imply', () => {
    const { db } = load(fixture('redis-6.2.rdb'));
    expect(db.xinfoStream('stream')).toMatchObject({ entriesAdded: 119, maxDeletedEntryId: '0-0' });
  });

  it('reads what redis-6.2 wrote, whose streams have no counters', () => {
    const counters = /"(maxDeletedEntryId|entriesAdded|entriesRead|lag)":[^,]+,/g;
    const [loaded, expected] = [load(fixture('redis-6.2.rdb')), seeded(commonSeed)].map(untimed);
    expect(loaded.replace(counters, '')).toBe(expected.replace(counters, ''));
  });

  it('reads a snapshot that an earlier keyloft wrote', () => {
    const expected = seeded(commonSeed, laterSeed, bloomSeed);
    expect(dataOf(load(fixture('keyloft-12.rdb')))).toEqual(dataOf(expected));
  });

  it('reads its own snapshot, with the same encodings', () => {
    const redis = seeded(commonSeed, laterSeed, bloomSeed);
    const copy = load(redis.snapshot());
    expect(dataOf(copy)).toEqual(dataOf(redis));
    for (const key of redis.db.keys('[lshz]*[th]:*')) {
      expect(copy.db.objectEncoding(key), key).toBe(redis.db.objectEncoding(key));
    }
  });

  it('keeps the sign of a zero score only in a set that stays large, as Redis does', () => {
    const db = new Database();
    db.zadd('z', 1, 'x'.repeat(65));
    db.zadd('z', -0, 'zero');
    expect(Database.fromSnapshot(db.snapshot()).zscore('z', 'zero')).toBe(-0);
    db.zrem('z', 'x'.repeat(65));
    expect(Database.fromSnapshot(db.snapshot()).zscore('z', 'zero')).toBe(0);
  });

  it('leaves out what has expired since, and expires the rest in time', () => {
    const time = new ManualClock(0);
    const db = new Database({ clock: time });
    db.set('soon', 'v', { px: 10 });
    db.set('later', 'v', { px: 30 });
    db.hsetex('hash', { soon: 1 }, { px: 10 });
    db.hsetex('hash', { later: 1 }, { px: 30 });
    const snapshot = db.snapshot();
    time.advance(20);
    const copy = Database.fromSnapshot(snapshot, { clock: time });
    expect([copy.keys().sort(), copy.hkeys('hash')]).toEqual([['hash', 'later'], ['later']]);
    time.advance(10);
    expect(copy.dbsize()).toBe(0);
  });

  it('shares no memory with the snapshot', () => {
    const db = new Database();
    db.setbit('bitmap', 9000, 1);
    const snapshot = Buffer.from(db.snapshot());
    const copy = Database.fromSnapshot(snapshot);
    snapshot.fill(0xff);
    expect(copy.bitcount('bitmap')).toBe(1);
  });

  it('drops other databases and functions only when told to', () => {
    const snapshot = fixture('redis-8.0.rdb');
    expect(() => Database.fromSnapshot(snapshot)).toThrow('has function libraries');
    expect(Database.fromSnapshot(snapshot, { database: 3, ignoreRest: true }).keys()).toEqual([
      'elsewhere',
    ]);
    const other = fileOf('fe0500016b0176');
    expect(() => Database.fromSnapshot(other)).toThrow('keys in database 5');
    expect(Database.fromSnapshot(other, { database: 5 }).get('k')).toBe('v');
    expect(() => load(fileOf('fe1000016b0176'))).toThrow('database 16');
  });

  it("writes a stand-in's typed view as database 0", () => {
    const snapshot = seeded(commonSeed).database(3).snapshot();
    expect(Database.fromSnapshot(snapshot).keys()).toEqual(['elsewhere']);
  });

  it('makes no room for keys that the file only claims', () => {
    const before = process.memoryUsage().arrayBuffers;
    const db = Database.fromSnapshot(fileOf('fe00fb8003ffffff0000016b0176'));
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(1e6);
    expect(db.keys()).toEqual(['k']);
  });

  it('reads a list whose node is one plain element', () => {
    expect(Database.fromSnapshot(fileOf('12016b01010161', '0011')).lpop('k')).toBe('a');
  });

  it("passes over a module's own state, and its keys only when told to", () => {
    // Redis 8.0 wrote this with a module that saves one item of each kind, for itself and in a key.
    const snapshot = fixture('redis-8.0-module.rdb');
    const refusal = 'module type soundings, version 3; set ignoreModules';
    expect(() => Database.fromSnapshot(snapshot, { ignoreRest: true })).toThrow(refusal);
    expect(() => load(snapshot)).toThrow(refusal);
    const options = { ignoreModules: true };
    for (const db of [Database, StandIn].map((Class) => Class.fromSnapshot(snapshot, options))) {
      const view = db instanceof StandIn ? db.db : db;
      expect([view.keys().sort(), view.ttl('a'), view.ttl('z')]).toEqual([['a', 'z'], -1, -1]);
    }
    expect(load(fileOf('f78145e25238df912c03020200' + '00016b0176')).db.get('k')).toBe('v');
  });

  it("passes over a cluster node's slot sizes", () => {
    expect(Database.fromSnapshot(fileOf('f47000010000016b0176')).get('k')).toBe('v');
  });
});

describe('refusal', () => {
  it.each([
    ['type 99 (unknown)', fileOf('63016b00')],
    ['module type ReJSON-RL, version 9', fileOf('07016b8145e25238df912c0900')],
    ['malformed', fileOf('f78145e25238df912c030600')],
    ['the checksum is wrong', Buffer.from(fixture('redis-8.0.rdb')).fill(0, 500, 510)],
    ['runs past the end', fileOf('00016b80ffffffff')],
    ['runs past the end', fileOf('02016b817fffffffffffffff')],
    ['wrong length', fileOf('00016bc302801fffffff0061')],
    ['a key is there twice', fileOf('00016b017600016b0176')],
    ['malformed', fileOf('02016b0201610161')],
    ['malformed', fileOf('05016b010161000000000000f87f')],
    ['malformed', fileOf('12016b01030161')],
    ['past the end', fileOf('ff')],
  ])('names its cause: %s', (cause, bytes) => {
    expect(() => Database.fromSnapshot(bytes)).toThrow(cause);
  });

  it('checks its arguments', () => {
    expect(() => Database.fromSnapshot('REDIS' as never)).toThrow('snapshot must be a Uint8Array');
    expect(() => Database.fromSnapshot(fileOf(''), { db: 1 } as never)).toThrow('Unknown option');
  });

  it('refuses every truncation', () => {
    const snapshot = seeded(commonSeed.slice(0, 4)).snapshot().slice(0, 300);
    for (let length = 0; length < snapshot.length; length++) {
      expect(() => load(snapshot.subarray(0, length))).toThrow(KeyloftError);
    }
  });

  it('either refuses a damaged value with a true checksum, or loads one that works', () => {
    const source = seeded(commonSeed, laterSeed, bloomSeed).db;
    const values = source.keys().map((key) => {
      const db = new Database({ clock });
      db.restore('k', 0, source.dump(key)!);
      return db.snapshot();
    });
    const small = values.filter(({ length }) => length < 3000);
    fc.assert(
      fc.property(fc.constantFrom(...small), fc.nat(), fc.nat(255), (snapshot, place, byte) => {
        const damaged = snapshot.slice().fill(0, -8);
        damaged[9 + (place % (damaged.length - 17))] = byte;
        let db: Database;
        try {
          db = Database.fromSnapshot(damaged, { clock });
        } catch (error) {
          expect(error).toBeInstanceOf(KeyloftError);
          return;
        }
        expect(contents(Database.fromSnapshot(db.snapshot(), { clock }))).toEqual(contents(db));
      }),
      { numRuns: Number(process.env.STEPS ?? 600) },
    );
  });
});

describe('the building blocks', () => {
  it('give the published check value of CRC-64/REDIS', () => {
    expect(BigInt.asUintN(64, crc64(Buffer.from('123456789')))).toBe(0xe9c6d914c4b8d9can);
  });

  it('compress with no table of their own, and no memory of earlier input', () => {
    const bytes = Buffer.from('the cat sat on the mat, and the cat sat on the hat');
    const first = compress(bytes);
    const before = process.memoryUsage().arrayBuffers;
    for (let i = 1; i < 20; i++) compress(bytes.subarray(i));
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(200_000);
    expect(compress(bytes)).toEqual(first);
  });

  it('expand what they compress', () => {
    const runs = fc.array(fc.tuple(fc.uint8Array({ maxLength: 40 }), fc.nat(300)), {
      minLength: 1,
    });
    fc.assert(
      fc.property(runs, (parts) => {
        const bytes = Uint8Array.from(
          parts.flatMap(([run, n]) =>
            Array(n)
              .fill([...run])
              .flat(),
          ),
        );
        const packed = compress(bytes);
        fc.pre(packed !== undefined);
        expect(Buffer.compare(decompress(packed, bytes.length), bytes)).toBe(0);
      }),
      { numRuns: 40 },
    );
  });

  it('refuses runs that make no sense, whatever length is claimed for them', () => {
    expect(() => decompress(Uint8Array.of(0xf4, 0xfb, 4), -1)).toThrow('wrong length');
  });
});

describe('dump and restore', () => {
  it('copy a value with a new lifetime and history', () => {
    const db = new Database({ clock, policy: 'allkeys-lfu' });
    db.bfAdd('a', 'item');
    db.restore('b', 500, db.dump('a')!, { freq: 99 });
    expect([db.objectFreq('b'), db.pttl('b'), db.bfExists('b', 'item')]).toEqual([99, 500, true]);
    expect(db.dump('missing')).toBeNull();
  });

  it('change nothing when they fail', () => {
    const db = new Database();
    db.set('k', 'old');
    const payload = db.dump('k')!;
    expect(() => db.restore('k', 0, payload)).toThrow('BUSYKEY');
    expect(() => db.restore('k', 0, payload.subarray(2), { replace: true })).toThrow('checksum');
    expect(() => db.restore('k', 0, payload, { replace: true, freq: 256 })).toThrow('FREQ');
    expect(() => db.restore('k', 0.5, payload, { replace: true })).toThrow('not an integer');
    expect([db.get('k'), db.ttl('k')]).toEqual(['old', -1]);
  });

  it('take a hash whose every field has expired since', () => {
    const time = new ManualClock(0);
    const db = new Database({ clock: time });
    db.hsetex('old', { field: 1 }, { px: 10 });
    const payload = db.dump('old')!;
    db.set('other', 'v');
    time.advance(20);
    db.restore('k', 500, payload);
    expect([db.keys(), db.ttl('other'), db.dbsize()]).toEqual([['other'], -1, 1]);
  });

  it('wake a blocked pop', async () => {
    const db = new Database();
    db.rpush('a', 'job');
    const popped = db.blpop('b');
    db.restore('b', 0, db.dump('a')!);
    expect(await popped).toMatchObject({ key: 'b' });
  });
});

describe('SAVE', () => {
  it('keeps a file that a new stand-in can start from', () => {
    const time = new ManualClock(5000);
    const redis = new StandIn({ clock: time });
    redis.db.set('saved', 1);
    expect(redis.saved).toBeUndefined();
    time.advance(2000);
    expect(redis.call('SAVE')).toBe('OK');
    expect(redis.call('INFO', 'persistence')).toContain('rdb_changes_since_last_save:0');
    redis.db.set('unsaved', 1);
    expect(redis.call('LASTSAVE')).toBe(7);
    expect(load(redis.saved!).db.keys()).toEqual(['saved']);
    redis.reset();
    expect([redis.saved, redis.call('LASTSAVE')]).toEqual([undefined, 5]);
  });

  it('in the background, waits for the end of a transaction', () => {
    const redis = seeded([['MULTI'], ['BGSAVE'], ['SET', 'k', 'v']]);
    expect(redis.call('EXEC')).toEqual(['Background saving scheduled', 'OK']);
    expect(load(redis.saved!).db.get('k')).toBe('v');
    expect(redis.call('BGSAVE')).toBe('Background saving started');
  });
});

describe.runIf(process.env.REDIS_SERVER)('a real Redis', () => {
  const seeds = [...commonSeed, ...laterSeed];
  const debugging = ['--enable-debug-command', 'local'];

  it('loads a snapshot as the data that the same commands give it, and writes it back', async () => {
    const expected = await withRedis(
      undefined,
      async (call) => {
        for (const argv of seeds) await call(argv);
        return call(['DEBUG', 'DIGEST']);
      },
      debugging,
    );
    const redis = seeded(seeds);
    await withRedis(
      redis.snapshot(),
      async (call, save) => {
        expect(await call(['DEBUG', 'DIGEST'])).toBe(expected);
        expect(await call(['FCALL', 'one', 0])).toBe(1);
        expect(dataOf(load(await save()))).toEqual(dataOf(redis));
      },
      debugging,
    );
  });

  it('is read with compression and checksums off', async () => {
    const redis = seeded(seeds);
    const flags = ['--rdbchecksum', 'no', '--rdbcompression', 'no'];
    const saved = await withRedis(redis.snapshot(), (_, save) => save(), flags);
    expect(dataOf(load(saved))).toEqual(dataOf(redis));
  });

  it('is read after XSETID has left deleted entries out of order', async () => {
    const commands = [
      ...['1-0', '5-0', '6-0'].map((id) => ['XADD', 's', id, 'n', id]),
      ['XDEL', 's', '6-0', '5-0'],
      ['XSETID', 's', '6-0', 'MAXDELETEDID', '1-1'],
      ['XSETID', 's', '2-0'],
      ['XADD', 's', '3-0', 'n', 'new'],
    ];
    const saved = await withRedis(undefined, async (call, save) => {
      for (const argv of commands) await call(argv);
      return save();
    });
    expect(dataOf(load(saved))).toEqual(dataOf(seeded(commands)));
  });

  it('refuses a Bloom filter by name', async () => {
    const started = withRedis(seeded(bloomSeed).snapshot(), async () => {});
    await expect(started).rejects.toThrow('keyloftBF');
  });
});

// The commands of every differential family run on a durable database that is always compacting.

import fc from 'fast-check';
import {
  type Database,
  type DatabaseOptions,
  DurableDatabase,
  KeyloftError,
  ManualClock,
  type Mode,
} from 'keyloft';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { createRandom } from '../../lib/core/random.js';
import type { Wait } from '../../lib/engine/audience/waiters.js';
import { Log } from '../../lib/persistence/journal/log.js';
import { redisCommands } from '../../lib/stand-in/handlers/index.js';
import { List } from '../../lib/types/list/list.js';
import { MemberTable } from '../../lib/types/shared/table/member-table.js';
import { SortedSet } from '../../lib/types/sorted-set/sorted-set.js';
import { Stream } from '../../lib/types/stream/stream.js';
import { StringBuffer } from '../../lib/types/string/string-buffer.js';
import { loadFamilies } from '../differential/family.js';
import type { Argv } from '../support/resp.js';
import { bloomSeed, commonSeed, laterSeed, SEED_TIME, seeded } from './seed.js';
import { contents, fixture, MemoryStore } from './support.js';
import { storeOf } from '../../lib/database/base.js';

const seed = Number(process.env.SEED ?? 1);

/** Commands that need a server around the database. */
const SERVER_ONLY = /^(multi|exec|select|move|swapdb|function|config|hello|watch|flushall)$/i;

const commands = redisCommands(undefined, 'redis@8.4');

function run(db: Database<Mode>, argv: Argv): void {
  const [name, ...args] = argv.map(String);
  const command = commands.find(name, args);
  if (SERVER_ONLY.test(name) || !command?.accepts(args.length)) return;
  const session = {
    now: storeOf(db).now(),
    index: 0,
    version: commands.version,
    databaseIndex: Number,
    mayReadAnyKey: () => true,
    mayReadPrefix: () => true,
    block: (wait: Wait<unknown>) => wait.attempt(),
  };
  const exact = db.with({ integers: 'bigint', strings: 'text' });
  try {
    db.transaction(() => {
      command.handler!(exact, args.slice(Number(command.isSubcommand)), session as never);
    });
  } catch (error) {
    if (!(error instanceof KeyloftError)) throw error;
  }
}

type Change = (db: DurableDatabase) => void;

/**
 * Makes `changes` in rounds, and restarts after each to see that the data is the same. Every other
 * round lasts for one compaction.
 */
async function exercise(setup: readonly Argv[], changes: Change[], options: DatabaseOptions) {
  let storage = new MemoryStore();
  let db = await DurableDatabase.open(storage, options);
  for (const argv of setup) run(db, argv);
  for (let next = 0, round = 0; next < changes.length; round++) {
    let end = round % 2 === 0 ? changes.length : next + 10;
    const compaction = round % 2 === 0 && db.compact().finally(() => (end = 0));
    while (next < Math.min(end, changes.length)) {
      changes[next++](db);
      await Promise.resolve();
    }
    await compaction;
    await db.flush();
    storage = storage.crash();
    const expected = contents(db);
    await db.close();
    db = await DurableDatabase.open(storage, options);
    expect(contents(db)).toEqual(expected);
  }
  await db.close();
}

afterEach(() => vi.restoreAllMocks());

describe.each(['small', 'large'])('replay of %s values', (size) => {
  it.each([
    'string key sort dump',
    'list',
    'hash hash-expiry',
    'set',
    'sorted-set geo',
    'stream',
    'bitmap',
    'versions',
    'hyperloglog',
  ])('follows the commands of: %s', async (names) => {
    // Compaction pauses after every record, so that commands run in the middle of each copy.
    vi.spyOn(Log.prototype, 'pendingBytes', 'get').mockReturnValue(Infinity);
    for (const { prototype } of size === 'large'
      ? [List, MemberTable, SortedSet, Stream, StringBuffer]
      : []) {
      vi.spyOn(prototype as { bytes: number }, 'bytes', 'get').mockReturnValue(10_000);
    }
    const family = await loadFamilies(names.split(' '));
    const numRuns = Number(process.env.STEPS ?? 500);
    const steps = fc.sample(fc.oneof(...family.steps), { numRuns, unbiased: true });
    const clock = new ManualClock(SEED_TIME);
    const changes = steps.flat().map((argv): Change => (db) => {
      clock.advance(20_000);
      run(db, argv);
    });
    await exercise(family.setup, changes, { clock, jitter: 0.3, streamNodeMaxEntries: 3 });
  });
});

describe('a copy that takes many turns', () => {
  const random = createRandom(seed);
  const below = (limit: number) => Math.floor(random() * limit);
  const any = <Item>(...items: Item[]) => items[below(items.length)];
  const name = () => `member ${below(20_000)}`;
  const names = Array.from({ length: 20_000 }, (_, i) => `member ${i}`);
  const id = () => `${1 + below(3000)}-0`;
  const consumer = () => any('ada', 'bob', 'cy');

  it.each<[string, Argv[], () => Argv]>([
    [
      'list',
      [['RPUSH', 'k', ...names]],
      () =>
        any<Argv>(
          [any('LPUSH', 'RPUSH'), 'k', name(), name()],
          [any('LPOP', 'RPOP'), 'k', 3],
          ['LSET', 'k', below(19_000), name()],
          ['LINSERT', 'k', 'BEFORE', name(), name()],
          ['LREM', 'k', any(0, 1, -1), name()],
          ['LTRIM', 'k', below(4), -1 - below(4)],
          ['LMOVE', 'k', 'k', 'LEFT', 'RIGHT'],
        ),
    ],
    [
      'hash',
      [['HSET', 'k', ...names.flatMap((field) => [field, 1])]],
      () =>
        any<Argv>(
          ['HSET', 'k', name(), below(9)],
          ['HDEL', 'k', name(), name()],
          ['HPEXPIRE', 'k', 1 + below(50), 'FIELDS', 1, name()],
        ),
    ],
    ['set', [['SADD', 'k', ...names]], () => any<Argv>(['SADD', 'k', name()], ['SPOP', 'k', 9])],
    [
      'sorted set',
      [['ZADD', 'k', ...names.flatMap((member, i) => [i % 100, member])]],
      () =>
        any<Argv>(
          ['ZINCRBY', 'k', random(), name()],
          ['ZPOPMIN', 'k', 3],
          ['ZREMRANGEBYRANK', 'k', 5000, 5009],
        ),
    ],
    [
      'stream',
      [
        ...names.slice(0, 3000).map((text, i) => ['XADD', 'k', i + 1, 'f', text.repeat(9)]),
        ['XGROUP', 'CREATE', 'k', 'g', 0],
        ['XREADGROUP', 'GROUP', 'g', 'ada', 'COUNT', 2900, 'STREAMS', 'k', '>'],
      ],
      () =>
        any<Argv>(
          ['XADD', 'k', 'MAXLEN', 2990, '*', 'f', name()],
          ['XDEL', 'k', id()],
          ['XACK', 'k', 'g', id()],
          ['XCLAIM', 'k', 'g', consumer(), 0, id()],
          ['XREADGROUP', 'GROUP', 'g', consumer(), 'COUNT', 2, 'STREAMS', 'k', '>'],
          ['XGROUP', 'DELCONSUMER', 'k', 'g', 'bob'],
        ),
    ],
    [
      'string',
      [['SET', 'k', '😀é'.repeat(400_000)]],
      () => any<Argv>(['EXPIRE', 'k', 999], ['PERSIST', 'k'], ['EXISTS', 'k']),
    ],
    [
      'bitmap',
      [['SETBIT', 'k', 8e6, 1]],
      () => any<Argv>(['SETBIT', 'k', below(8e6), 1], ['APPEND', 'k', name()]),
    ],
    ['dense HyperLogLog', [['PFADD', 'k', ...names]], () => ['PFADD', 'k', random()]],
    [
      'Bloom filter',
      [
        ['BF.RESERVE', 'k', 1e-200, 3000],
        ['BF.MADD', 'k', ...names.slice(0, 2900)],
      ],
      () => ['BF.ADD', 'k', name()],
    ],
    [
      'keyspace',
      [
        ['MSET', ...names.flatMap((key) => [key, 1])],
        ['RPUSH', 'k', ...names.slice(0, 99)],
      ],
      () =>
        any<Argv>(
          ['DEL', name(), name()],
          ['RENAME', name(), name()],
          ['PEXPIRE', name(), 1 + below(50)],
          any(['RENAME', 'k', 'j'], ['RENAME', 'j', 'k'], ['LPOP', 'k']),
        ),
    ],
  ])('of a %s that keeps changing comes out right', async (_, setup, change) => {
    const clock = new ManualClock(SEED_TIME);
    const step: Change = (db) => {
      clock.advance(1);
      for (let i = 0; i < 10; i++) run(db, change());
    };
    await exercise(setup, Array(40).fill(step), { clock });
  });

  it('finds a large value that moves to a key that it has already passed', async () => {
    const setup = [
      ['RPUSH', 'k', ...names.slice(0, 99)],
      ['MSET', ...names.flatMap((key) => [key, 1])],
    ];
    const wait: Change = () => {};
    const move: Change = (db) => db.rename('k', names[19_990]);
    await exercise(setup, [wait, wait, wait, wait, move], {});
  });
});

describe('the stored format', () => {
  it('of version 1 still loads', async () => {
    const storage = new MemoryStore(fixture('journal-1.bin'));
    const db = await DurableDatabase.open(storage, { clock: new ManualClock(SEED_TIME) });
    const expected = seeded(commonSeed, laterSeed, bloomSeed);
    expected.db.set('elsewhere', 'v');
    expect(contents(db)).toEqual(contents(expected.db));
    await db.close();
  });
});

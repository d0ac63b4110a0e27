// Out of memory, exactly the commands that Redis flags `denyoom` are refused, by either API.

import { describe, expect, it } from 'vitest';
import { Database } from '../../lib/database/database.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { readRecording } from '../differential/transcript.js';

/** The commands that need memory and that the recorded server lacked, being newer or in modules. */
const UNRECORDED_WRITES = [
  'msetex',
  ...['add', 'insert', 'loadchunk', 'madd', 'reserve'].map((name) => `bf.${name}`),
  ...['arrappend', 'arrinsert', 'merge', 'mset', 'set', 'strappend', 'toggle'].map(
    (name) => `json.${name}`,
  ),
  'ft.alter',
  'ft.create',
];

const recorded = readRecording('commands');
const denied = new Set([
  ...recorded.filter(({ flags }) => flags.includes('denyoom')).map(({ name }) => name),
  ...UNRECORDED_WRITES,
]);

function seed(db: Database): Database {
  db.set('text', 1);
  db.rpush('list', 'a', 'b');
  db.hset('hash', 'a', 1);
  db.sadd('set', 'a');
  db.geoadd('zset', 1, 1, 'a');
  db.xadd('stream', '1-1', { a: 1 });
  db.xgroupCreate('stream', 'g', '0');
  db.bfAdd('filter', 'a');
  db.jsonSet('json', '$', [[], '', true]);
  db.ftCreate('index', { a: 'tag' });
  return db;
}

const sample = seed(new Database());

/** Arguments with which each method that is to be refused would otherwise succeed. */
const GROWING_CALLS: { [Name in keyof Database]?: unknown[] } = {
  append: ['text', 'a'],
  bfAdd: ['filter', 'b'],
  bfInsert: ['filter', ['b']],
  bfLoadchunk: ['new', ...Object.values(sample.bfScandump('filter', 0))],
  bfMadd: ['filter', 'b'],
  bfReserve: ['new', 0.1, 10],
  bitfield: ['text', { type: 'u8', offset: 0, set: 1 }],
  bitop: ['and', 'new', 'text'],
  blmove: ['list', 'new', 'left', 'left'],
  copy: ['text', 'new'],
  decr: ['text'],
  decrby: ['text', 1],
  geoadd: ['zset', 2, 2, 'b'],
  geosearchstore: ['new', 'zset', { fromMember: 'a', byRadius: 1 }],
  hincrby: ['hash', 'a', 1],
  hincrbyfloat: ['hash', 'a', 1],
  hset: ['hash', 'b', 1],
  hsetex: ['hash', { b: 1 }],
  hsetnx: ['hash', 'b', 1],
  incr: ['text'],
  incrby: ['text', 1],
  incrbyfloat: ['text', 1],
  ftAlter: ['index', { b: 'tag' }],
  ftCreate: ['new', { a: 'tag' }],
  jsonArrappend: ['json', '$', [1]],
  jsonArrinsert: ['json', '$', 0, [1]],
  jsonMerge: ['json', '$', {}],
  jsonMset: [[['new', '$', 1]]],
  jsonSet: ['new', '$', 1],
  jsonStrappend: ['json', '$[1]', 'a'],
  jsonToggle: ['json', '$[2]'],
  linsert: ['list', 'before', 'a', 'c'],
  lmove: ['list', 'new', 'left', 'left'],
  lpush: ['list', 'c'],
  lpushx: ['list', 'c'],
  lset: ['list', 0, 'c'],
  mset: [{ new: 1 }],
  msetex: [{ new: 1 }],
  msetnx: [{ new: 1 }],
  pfadd: ['new', 'a'],
  pfmerge: ['new'],
  restore: ['new', 0, sample.dump('text')],
  rpush: ['list', 'c'],
  rpushx: ['list', 'c'],
  sadd: ['set', 'b'],
  sdiffstore: ['new', 'set'],
  set: ['new', 1],
  setbit: ['text', 100, 1],
  setrange: ['text', 1, 'a'],
  sinterstore: ['new', 'set'],
  sort: ['list', { alpha: true, store: 'new' }],
  sunionstore: ['new', 'set'],
  xadd: ['stream', '*', { a: 1 }],
  xgroupCreate: ['stream', 'other', '0'],
  xgroupCreateconsumer: ['stream', 'g', 'c'],
  xsetid: ['stream', '5-5'],
  zadd: ['zset', 1, 'b'],
  zdiffstore: ['new', ['zset']],
  zincrby: ['zset', 1, 'b'],
  zinterstore: ['new', ['zset']],
  zrangestore: ['new', 'zset', 0, -1],
  zunionstore: ['new', ['zset']],
};

/** The code of the error that `attempt` throws or rejects with, or else `'OK'`. */
async function outcomeOf(attempt: () => unknown): Promise<unknown> {
  try {
    await attempt();
    return 'OK';
  } catch (error) {
    return Object(error).code;
  }
}

describe('a Database that is out of memory', () => {
  const letters = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '');
  const commands = new Map(
    [...recorded.map(({ name }) => name), ...UNRECORDED_WRITES].map((name) => [
      letters(name),
      name,
    ]),
  );
  const methods: string[] = [];
  for (let owner = Database.prototype; owner; owner = Object.getPrototypeOf(owner)) {
    methods.push(
      ...Object.getOwnPropertyNames(owner).filter((name) => commands.has(letters(name))),
    );
  }
  const isDenied = (method: string) => denied.has(commands.get(letters(method))!);
  const call = (db: Database, method: string, args: unknown[]) =>
    outcomeOf(() => Reflect.apply(Reflect.get(db, method), db, args));

  function full(): Database {
    const db = seed(new Database());
    db.configure({ maxMemory: 1 });
    return db;
  }

  // A typed subscription is no command: it listens from outside the database.
  const growing = methods.filter((method) => isDenied(method) && !method.endsWith('subscribe'));

  it('has a call below for each method that Redis would refuse', () => {
    expect(growing.toSorted()).toEqual(Object.keys(GROWING_CALLS).sort());
  });

  it.each(Object.entries(GROWING_CALLS))(
    'refuses %s, and changes nothing',
    async (method, args) => {
      expect(await call(seed(new Database()), method, args)).toBe('OK');
      const db = full();
      const before = db.snapshot();
      expect(await call(db, method, args)).toBe('OOM');
      expect(db.snapshot()).toEqual(before);
    },
  );

  it('refuses nothing else', async () => {
    const others = methods.filter((method) => !isDenied(method));
    expect(others).toEqual(
      expect.arrayContaining(['get', 'del', 'lpop', 'smove', 'xgroupDestroy']),
    );
    for (const method of others) {
      for (const key of ['text', 'list', 'hash', 'set', 'zset', 'stream']) {
        const db = full();
        const outcome = call(db, method, [key, 'a']);
        db.close();
        expect(await outcome, method).not.toBe('OOM');
      }
    }
  });
});

describe('a stand-in that is out of memory', () => {
  it('refuses the commands that Redis refuses, though it holds nothing', async () => {
    const supported = new StandIn().call('COMMAND', 'LIST') as string[];
    const refused = [];
    for (const name of supported) {
      const redis = new StandIn();
      const [[, arity]] = redis.call('COMMAND', 'INFO', name) as [string, number][];
      const words = name.split('|');
      const args = Array<string>(Math.abs(arity) - words.length).fill('1');
      redis.call('CONFIG', 'SET', 'maxmemory', 1);
      const outcome = await outcomeOf(() => redis.call(words[0], ...words.slice(1), ...args));
      if (outcome === 'OOM') refused.push(name);
    }
    expect(refused).toContain('set');
    expect(refused).toEqual(supported.filter((name) => denied.has(name)));
  });

  it.each(['noeviction', 'allkeys-lru', 'volatile-ttl'])('recovers under %s', (policy) => {
    const redis = new StandIn();
    redis.call('CONFIG', 'SET', 'maxmemory', 1, 'maxmemory-policy', policy);
    expect(() => redis.call('SET', 'k', 1)).toThrow('OOM');
    expect(() => redis.call('EVAL', "return redis.call('SET', 'k', 1)", 0)).toThrow('OOM');
    redis.call('FLUSHALL');
    expect(() => redis.db.set('k', 1)).toThrow('OOM');
    redis.call('CONFIG', 'SET', 'maxmemory', 0);
    expect(redis.call('SET', 'k', 1)).toBe('OK');
  });
});

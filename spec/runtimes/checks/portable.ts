// What must hold in every runtime. It leans on what differs between them: timers, promises, text
// codecs, number formatting, stack depth and the engines' own tables.
import {
  BloomFilter,
  BloomGuard,
  Cache,
  Database,
  LoadingCache,
  Lock,
  ManualClock,
  memoize,
  monotonicClock,
  restoreCache,
  saveCache,
} from 'keyloft';
import { keyvStore } from 'keyloft/keyv';
import { StandIn } from 'keyloft/stand-in';
import { type Check, failureOf, sleep } from './check.js';

const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const TEXT = '\ufeffé€😀'.repeat(40);

const cacheChecks: Check[] = [
  [
    'Cache agrees with a Map under churn, for each kind of key',
    () => {
      const objects = Array.from({ length: 3000 }, () => ({}));
      const kinds = [String, Number, BigInt, (id: number) => id / 7, (id: number) => objects[id]];
      return kinds.map((keyOf) => {
        const model = new Map<unknown, number>();
        const onRemove = (key: unknown, _: unknown, why: string) =>
          why === 'evicted' && model.delete(key);
        const cache = new Cache({ maxEntries: 500, onRemove });
        let disagreements = 0;
        for (let step = 0; step < 20_000; step++) {
          // The first half only hits, which turns on the shortcut for hot strings.
          const key = keyOf((step * 7919) % (step < 10_000 ? 300 : 2999));
          if (cache.get(key) !== model.get(key)) disagreements++;
          model.set(key, step);
          cache.set(key, step);
        }
        return `${disagreements} of ${cache.size}`;
      });
    },
    Array(5).fill('0 of 500'),
  ],
  [
    'Cache expires by the real clock',
    async () => {
      const cache = new Cache({ maxEntries: 9, ttl: 60_000 }).set('a', 1, { ttl: 5 }).set('b', 2);
      await sleep(30);
      return [cache.has('a'), cache.get('b'), cache.stats().expirations];
    },
    [false, 2, 1],
  ],
  [
    'Cache takes long keys in any script',
    () => {
      const keys = Array.from({ length: 300 }, (_, id) => TEXT.repeat(id % 30) + id);
      const cache = new Cache({ maxMemory: '16mb' });
      for (const key of keys) cache.set(key, key);
      return keys.filter((key) => cache.get(key) === key).length;
    },
    300,
  ],
  [
    'Cache keeps within maxMemory',
    () => {
      const cache = new Cache({ maxMemory: '64kb' });
      for (let id = 0; id < 500; id++) cache.set(id, { text: TEXT, bytes: new Uint8Array(900) });
      return { fits: cache.stats().memory <= 65_536, holdsSome: cache.size > 10 };
    },
    { fits: true, holdsSome: true },
  ],
  [
    'Cache restarts warm',
    () => {
      const options = { maxEntries: 9, clock: new ManualClock() };
      const saved = JSON.parse(
        JSON.stringify(saveCache(new Cache(options).set('a', 1, { ttl: 50 }))),
      );
      const cache = new Cache(options);
      return [restoreCache(cache, saved), cache.get('a'), cache.ttl('a')];
    },
    [1, 1, 50],
  ],
  [
    'memoize shares a call, and forgets a rejection',
    async () => {
      let calls = 0;
      const divide = memoize(
        async (a: number, b: number) => (calls++, b ? a / b : Promise.reject(new RangeError())),
        { maxEntries: 9 },
      );
      const results = await Promise.all([divide(6, 3), divide(6, 3), divide(6, 2)]);
      const failures = [await failureOf(() => divide(1, 0)), await failureOf(() => divide(1, 0))];
      return { results, failures, calls };
    },
    { results: [2, 2, 3], failures: ['RangeError', 'RangeError'], calls: 4 },
  ],
  [
    'memoize refuses an iterator, and keeps any other object',
    async () => {
      const identity = memoize((value: object) => value, { maxEntries: 9 });
      function* once() {}
      const values = [once(), { next() {} }, { items: [], next() {} }, new Map()];
      return Promise.all(values.map((value) => failureOf(() => identity(value))));
    },
    ['TypeError', 'TypeError', 'no failure', 'no failure'],
  ],
  [
    'the Keyv store needs no Keyv',
    async () => {
      const store = keyvStore(new Cache({ maxEntries: 9 }));
      return [await store.set('a', 'b', 60_000), await store.get('a')];
    },
    [true, 'b'],
  ],
];

const loadingChecks: Check[] = [
  [
    'LoadingCache shares loads, and limits their concurrency',
    async () => {
      let [running, most] = [0, 0];
      const load = async (id: number) => {
        most = Math.max(most, ++running);
        await sleep(2);
        return (running--, id * 2);
      };
      const cache = new LoadingCache({ maxEntries: 9, load, origin: { concurrency: 2 } });
      const values = await Promise.all([1, 2, 1, 3, 4, 2].map((id) => cache.get(id)));
      return { values, most, loads: cache.stats().loads };
    },
    { values: [2, 4, 2, 6, 8, 4], most: 2, loads: 4 },
  ],
  [
    'LoadingCache batches, and remembers what does not exist',
    async () => {
      const loadMany = (ids: number[]) => new Map(ids.filter(Boolean).map((id) => [id, -id]));
      const cache = new LoadingCache({ maxEntries: 9, loadMany });
      const found = [...(await cache.getMany([0, 1, 2])).values()];
      return [found, typeof (await cache.get(0)), cache.stats().loads];
    },
    [[-1, -2], 'undefined', 1],
  ],
  [
    'LoadingCache aborts a loader on a timeout, or when its reader leaves',
    async () => {
      const signals: AbortSignal[] = [];
      const cache = new LoadingCache({
        maxEntries: 9,
        timeout: 20,
        load: (_, { signal }) => new Promise(() => signals.push(signal)),
      });
      const reader = new AbortController();
      const reads = [cache.get('slow'), cache.get('left', { signal: reader.signal })];
      reader.abort();
      const failures = await Promise.all(reads.map((read) => failureOf(() => read)));
      return [failures, signals.map(({ aborted }) => aborted)];
    },
    [
      ['TIMEOUT', 'AbortError'],
      [true, true],
    ],
  ],
  [
    'LoadingCache warms up, behind a guard',
    async () => {
      const guard = new BloomGuard<string>({ capacity: 100, errorRate: 1e-6 });
      const cache = new LoadingCache({ maxEntries: 9, guard, load: (key: string) => key.length });
      await guard.rebuild(['a', TEXT]);
      await cache.warm(['a', TEXT]);
      return [cache.size, await cache.get(TEXT), typeof (await cache.get('other'))];
    },
    [2, TEXT.length, 'undefined'],
  ],
];

function everyType() {
  const db = new Database({ clock: new ManualClock() });
  db.set('text', TEXT, { px: 500 });
  db.set('bytes', EVERY_BYTE);
  db.rpush('list', 'a', 'b');
  db.hset('hash', '__proto__', 'field');
  db.sadd('set', 'x');
  db.zadd('board', 0.1, '😀');
  db.zadd('board', 0.1, '\uffff');
  db.xadd('stream', '*', { n: '1' });
  db.pfadd('visitors', 'a', 'b', 'a');
  db.bfAdd('filter', 'seen');
  return db;
}

function contentsOf(db: Database) {
  return [
    db.get('text'),
    db.pttl('text'),
    [...db.with({ strings: 'bytes' }).get('bytes')!],
    db.lrange('list', 0, -1),
    db.hget('hash', '__proto__'),
    db.sismember('set', 'x'),
    db.zrange('board', 0, -1),
    db.xlen('stream'),
    db.pfcount('visitors'),
    db.bfExists('filter', 'seen'),
  ];
}

const CONTENTS = [
  TEXT,
  500,
  [...EVERY_BYTE],
  ['a', 'b'],
  'field',
  true,
  ['\uffff', '😀'],
  1,
  2,
  true,
];

const databaseChecks: Check[] = [
  ['Database holds every type', () => contentsOf(everyType()), CONTENTS],
  [
    'a snapshot brings every type back',
    () => contentsOf(Database.fromSnapshot(everyType().snapshot(), { clock: new ManualClock() })),
    CONTENTS,
  ],
  [
    'a damaged snapshot is refused',
    () => failureOf(() => Database.fromSnapshot(everyType().snapshot().slice(0, -3))),
    'CORRUPT',
  ],
  [
    'Database wakes a blocked pop, and times another out',
    () => {
      const db = new Database();
      const pops = [db.blpop('jobs'), db.blpop('jobs', { timeout: 10 })];
      db.rpush('jobs', 'one');
      return Promise.all(pops);
    },
    [{ key: 'jobs', element: 'one' }, null],
  ],
  [
    'a subscription is read with for await',
    async () => {
      const db = new Database();
      const news = db.subscribe('news');
      db.publish('news', TEXT);
      for await (const { message } of news) return message;
    },
    TEXT,
  ],
  [
    'a transaction runs, and a Lock admits one holder',
    async () => {
      const db = new Database();
      const lock = new Lock(db, 'lock', { ttl: 60_000 });
      const bump = async () => {
        const count = Number(db.get('count'));
        await sleep(2);
        db.transaction(() => db.set('count', count + 1));
      };
      await Promise.all([lock.run(bump), lock.run(bump)]);
      return db.get('count');
    },
    '2',
  ],
  [
    'a BloomFilter survives as bytes',
    () => {
      const filter = new BloomFilter({ capacity: 100, errorRate: 1e-6 });
      filter.add(TEXT);
      const copy = BloomFilter.fromBytes(filter.toBytes());
      return [copy.has(TEXT), copy.has('other')];
    },
    [true, false],
  ],
];

const evaluate = (script: string) => new StandIn().call('EVAL', script, 1, 'key', 'argument');

const standInChecks: Check[] = [
  [
    'StandIn speaks RESP',
    async () => {
      const reply = await new Promise<Uint8Array>((onData) => {
        const link = new StandIn().connect({ onData, onClose() {} });
        link.write(new TextEncoder().encode('*2\r\n$4\r\nECHO\r\n$2\r\né\r\n'));
      });
      return new TextDecoder().decode(reply);
    },
    '$2\r\né\r\n',
  ],
  [
    'StandIn has the numbers of Redis',
    () => {
      const redis = new StandIn();
      redis.call('INCRBY', 'wide', '9223372036854775807');
      redis.call('GEOADD', 'sicily', 13.361389, 38.115556, 'a', 15.087269, 37.502669, 'b');
      return [
        redis.call('GET', 'wide'),
        redis.call('ZINCRBY', 'scores', 1e30, 'a'),
        redis.call('GEODIST', 'sicily', 'a', 'b'),
      ];
    },
    ['9223372036854775807', '1e+30', '166274.1516'],
  ],
  [
    'Lua calls commands, and has its libraries',
    () =>
      evaluate(`
        redis.call('set', KEYS[1], cjson.encode({ ARGV[1], 1 / 3 }))
        local packed = cmsgpack.unpack(cmsgpack.pack({ struct.unpack('>I2', '\\1\\2') }))
        return { redis.call('get', KEYS[1]), packed[1], bit.tohex(-1), redis.sha1hex(''):sub(1, 8),
          ('%5.2f'):format(math.pi), (('a b'):gsub('%a', string.upper)) }`),
    ['["argument",0.33333333333333]', 258, 'ffffffff', 'da39a3ee', ' 3.14', 'A B'],
  ],
  [
    'Lua is given long binary strings whole',
    () => {
      const bytes = Uint8Array.from({ length: 70_000 }, (_, at) => at);
      return new StandIn().call('EVAL', 'return { #ARGV[1], ARGV[1]:byte(69888) }', 0, bytes);
    },
    [70_000, 255],
  ],
  [
    'Lua stops endless recursion',
    () => failureOf(() => evaluate('local function f() return 1 + f() end return f()')),
    'ERR',
  ],
  ['Lua stops an endless loop', () => failureOf(() => evaluate('while true do end')), 'ERR'],
  [
    "a StandIn's snapshot keeps its functions",
    () => {
      const redis = new StandIn();
      const library = "#!lua name=l\nredis.register_function('f', function() return 7 end)";
      redis.call('FUNCTION', 'LOAD', library);
      return StandIn.fromSnapshot(redis.snapshot()).call('FCALL', 'f', 0);
    },
    7,
  ],
];

const monotonicCheck: Check = [
  'Cache expires by monotonicClock',
  async () => {
    const cache = new Cache({ maxEntries: 9, ttl: 60_000, clock: monotonicClock });
    cache.set('a', 1, { ttl: 5 }).set('b', 2);
    await sleep(30);
    return [cache.has('a'), cache.ttl('b')! <= 60_000];
  },
  [false, true],
];

/** The checks that need no polyfill on any React Native. */
export const cachingChecks = [...cacheChecks, ...loadingChecks];

export const portableChecks = [
  ...cachingChecks,
  monotonicCheck,
  ...databaseChecks,
  ...standInChecks,
];

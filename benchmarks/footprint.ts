// The memory of 100,000 small collections, with their keys and strings: in `Database`, in plain
// Maps and Sets, and in a real Redis.
//
//   REDIS_SERVER=/path/to/redis-server tsx benchmarks/footprint.ts

import { Database } from 'keyloft';
import { startRedis } from '../spec/support/redis-server.js';
import { isolated } from './support/isolate.js';
import { liveBytes } from './support/measure.js';
import { printTable, times } from './support/report.js';
import { type Command, Pipeline } from './wide/pipeline.js';

const COUNT = 100_000;

interface Shape {
  readonly store: (db: Database, key: string, i: number) => unknown;
  readonly plain: (i: number) => unknown;
  readonly command: (key: string, i: number) => Command;
}

/** A flat string, as a parser would give. `+` would leave its pieces on the heap as well. */
const text = (...parts: (string | number)[]): string => parts.join('');
const members = (i: number): string[] => [1, 2, 3, 4, 5].map((n) => text('item:', 5 * i + n));
const scored = (i: number) => members(i).map((member, n) => ({ member, score: i + n }));
const profile = (i: number): [string, string][] => [
  ['name', text('User ', i)],
  ['email', text('user', i, '@example.com')],
  ['city', text('City ', i % 500)],
  ['visits', text(i % 1000)],
  ['plan', 'free'],
];

const shapes: Record<string, Shape> = {
  Hash: {
    store: (db, key, i) => db.hset(key, profile(i)),
    plain: (i) => new Map(profile(i)),
    command: (key, i) => ['HSET', key, ...profile(i).flat()],
  },
  Set: {
    store: (db, key, i) => db.sadd(key, members(i)),
    plain: (i) => new Set(members(i)),
    command: (key, i) => ['SADD', key, ...members(i)],
  },
  'Sorted set': {
    store: (db, key, i) => db.zadd(key, scored(i)),
    plain: (i) => new Map(scored(i).map(({ member, score }) => [member, score])),
    command: (key, i) => [
      'ZADD',
      key,
      ...scored(i).flatMap(({ member, score }) => [score, member]),
    ],
  },
  List: {
    store: (db, key, i) => db.rpush(key, members(i)),
    plain: members,
    command: (key, i) => ['RPUSH', key, ...members(i)],
  },
};

const weigh = await isolated(({ type, plain }: { type: string; plain: boolean }) => {
  const db = new Database();
  const map = new Map<string, unknown>();
  const before = liveBytes();
  for (let i = 0; i < COUNT; i++) {
    if (plain) map.set(text('key:', i), shapes[type].plain(i));
    else shapes[type].store(db, text('key:', i), i);
  }
  const measured = (liveBytes() - before) / (map.size + db.dbsize());
  return { measured, counted: db.stats().memory / COUNT };
});

const server = await startRedis();
const redis = new Pipeline(server);
const usedMemory = async (): Promise<number> =>
  Number(/^used_memory:(\d+)/m.exec(await redis.run([['INFO', 'memory']]))![1]);

const rows = [];
for (const [type, { command }] of Object.entries(shapes)) {
  const { measured, counted } = weigh({ type, plain: false });
  const plain = weigh({ type, plain: true }).measured;
  await redis.load(COUNT, (i) => command(text('key:', i), i));
  const full = await usedMemory();
  await redis.run([['FLUSHALL']]);
  const real = (full - (await usedMemory())) / COUNT;
  rows.push([
    type,
    measured,
    counted,
    plain,
    times(measured / plain),
    real,
    times(measured / real),
  ]);
}
await redis.close();
await server.stop();

printTable(
  'Bytes for each of 100,000 collections of five',
  [
    'Type',
    'keyloft',
    'Counted toward maxMemory',
    'Map, Set or array',
    'keyloft against that',
    'Redis',
    'keyloft against Redis',
  ],
  rows,
);

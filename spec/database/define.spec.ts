import * as entry from 'keyloft/database';
import { expect, it } from 'vitest';
import { storeOf } from '../../lib/database/base.js';
import { ManualClock } from '../../lib/index.js';

const { adaptiveEviction, Database, defineDatabase, hashes, lists, pubSub, snapshots, strings } =
  entry;

const commandsOf = (Class: { prototype: object }) =>
  Object.getOwnPropertyNames(Object.getPrototypeOf(Class.prototype)).sort();

it('has the commands that it was given, those on keys, and no others', () => {
  const clock = new ManualClock();
  const Sessions = defineDatabase(strings, hashes);
  using db = new Sessions({ clock, maxEntries: 2, policy: 'allkeys-fifo' });
  db.set('a', 1);
  db.transaction((tx) => tx.hset('b', { name: 'Ada' }));
  db.set('c', 3, { px: 5 });
  expect([db.get('a'), db.hget('b', 'name'), db.pttl('c')]).toEqual([null, 'Ada', 5]);
  expect(() => db.get('b')).toThrow('WRONGTYPE');
  expect(['lpush', 'zadd', 'publish', 'sort', 'snapshot'].filter((name) => name in db)).toEqual([]);
  expect('fromSnapshot' in Sessions).toBe(false);
});

it('refuses a write that needs memory, as Database does', () => {
  const db = new (defineDatabase(strings))({ maxEntries: 1 });
  db.mset({ a: 1, b: 2 });
  expect(() => db.set('c', 3)).toThrow('OOM');
  expect(db.del('a')).toBe(1);
});

it('has the adaptive policy only if it is given that', () => {
  const options = { maxEntries: 1, policy: 'allkeys-adaptive' } as const;
  const Plain = defineDatabase(strings);
  expect(() => new Plain(options)).toThrow(/allkeys-adaptive needs.*adaptiveEviction/);
  const plain = new Plain();
  expect(() => plain.configure(options)).toThrow(TypeError);
  const adaptive = new (defineDatabase(strings, adaptiveEviction))(options);
  for (const db of [plain, adaptive]) for (const key of 'abc') db.set(key, 1);
  expect([plain.dbsize(), adaptive.dbsize()]).toEqual([3, 1]);
});

it('compares values only if it is given the commands for that', () => {
  const plain = new (defineDatabase(strings))();
  expect(() => plain.set('k', 'v', { ifNe: 'w' })).toThrow(/needs conditionals/);
  expect(new (defineDatabase(strings, entry.conditionals))().set('k', 'v', { ifNe: 'w' })).toBe(
    true,
  );
});

it('gives views that have the same commands', () => {
  const Counters = defineDatabase(strings, strings);
  const db = new Counters();
  const exact = db.with({ integers: 'bigint' });
  expect([exact.incr('n'), db.incr('n')]).toEqual([1n, 2]);
  expect(exact).toBeInstanceOf(Counters);
  expect('hset' in exact).toBe(false);
});

it('blocks, and publishes events, when it has the commands for that', async () => {
  const db = new (defineDatabase(lists, pubSub))({ notifyKeyspaceEvents: 'Kl' });
  const events: string[] = [];
  db.subscribe('__keyspace@0__:jobs', (event) => void events.push(event));
  const popped = db.blpop('jobs');
  db.rpush('jobs', 'first');
  expect(await popped).toEqual({ key: 'jobs', element: 'first' });
  expect(events).toEqual(['rpush', 'lpop']);
});

it('loses no key of a snapshot, even of a type whose commands it lacks', () => {
  const full = new Database();
  full.set('a', 1);
  full.rpush('b', 'x');
  const Saved = defineDatabase(strings, snapshots);
  const db = Saved.fromSnapshot(full.snapshot());
  expect(db).toBeInstanceOf(Saved);
  expect([db.get('a'), db.type('b')]).toEqual(['1', 'list']);
  expect(db.snapshot()).toEqual(full.snapshot());
});

it('can be given every command of Database', () => {
  const sets = Object.values(entry).filter((value) => 'families' in value);
  expect(commandsOf(defineDatabase(...sets))).toEqual(commandsOf(Database));
});

it.each([undefined, 'strings', [strings], Database])('refuses %s as a set', (set) => {
  expect(() => defineDatabase(set as never)).toThrow(/defineDatabase.*set of commands/);
});

it('lets several observers hear of a change, each until it leaves', () => {
  const db = new Database();
  const { engine } = storeOf(db);
  const heard: string[] = [];
  const [first, second] = ['first', 'second'].map((name) => ({
    changed: (_: unknown, key: string) => void heard.push(`${name} ${key}`),
  }));
  for (const observer of [first, second, second]) engine.observe(observer);
  db.set('a', 1);
  engine.unobserve(first);
  db.set('b', 1);
  expect(heard).toEqual(['first a', 'second a', 'second b']);
});

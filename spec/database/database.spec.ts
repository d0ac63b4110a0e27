import { inspect } from 'node:util';
import { describe, expect, it, vi } from 'vitest';
import { viewOf } from '../../lib/database/database.js';
import { Engine } from '../../lib/engine/engine.js';
import { Database, KeyloftError, ManualClock } from '../../lib/index.js';
import { TRAITS } from '../../lib/core/eviction/policies.js';

it('names an unknown or invalid option', () => {
  expect(() => new Database({ maxSize: 1 } as never)).toThrow('Unknown option maxSize');
  expect(() => new Database({ maxMemory: 'lots' })).toThrow('maxMemory must be');
  expect(() => new Database().configure({ seed: 1 } as never)).toThrow('Unknown option seed');
  expect(() => new Database().with({ strings: 'hex' } as never)).toThrow('strings must be');
});

it("fails with Redis's text and a code", () => {
  const db = new Database();
  db.sadd('k', 'x');
  expect(() => db.get('k')).toThrow(KeyloftError);
  expect(() => db.get('k')).toThrow(expect.objectContaining({ code: 'WRONGTYPE' }));
});

it('is logged as one line', () => {
  const db = new Database();
  db.mset({ a: 1, b: 2 });
  expect(inspect(db)).toMatch(/^Database {\s+size: 2,/);
});

it('has views that share data and build on each other', () => {
  const db = new Database();
  const view = db.with({ integers: 'bigint' }).with({ strings: 'bytes' });
  expect([view.incr('n'), view.get('n'), db.get('n')]).toEqual([1n, Uint8Array.of(0x31), '1']);
});

it('counts reads, but not the lookups of writes', () => {
  const clock = new ManualClock();
  const db = new Database({ clock });
  db.set('a', '1', { px: 1 });
  db.incr('b');
  clock.advance(1);
  db.mget('a', 'b', 'c');
  const memory = db.memoryUsage('b');
  expect(db.stats()).toEqual({ hits: 1, misses: 2, evictions: 0, expirations: 1, size: 1, memory });
  db.resetStats();
  expect(db.stats()).toMatchObject({ hits: 0, misses: 0, expirations: 0, size: 1 });
});

it('reports removals after the command, to a listener that may write and throw', () => {
  const seen: unknown[] = [];
  const onError = vi.fn();
  const db: Database = new Database({
    onError,
    onRemove(...removal) {
      seen.push([...removal, db.mget('a', 'b')]);
      db.incr('removals');
      throw new Error('from a listener');
    },
  });
  db.sadd('a', 'x');
  db.mset({ a: 1, b: 2 });
  db.del('b');
  expect(seen).toEqual([
    ['a', 'set', 'replaced', ['1', '2']],
    ['b', 'string', 'deleted', ['1', null]],
  ]);
  expect([db.get('removals'), onError.mock.calls.length]).toEqual(['2', 2]);
});

it('is collected when dropped, though its timers are pending', async () => {
  const clock = new ManualClock();
  const engine = (() => {
    const engine = new Engine(TRAITS, { clock });
    const db = viewOf(engine.store(0));
    db.set('k', 'v', { ex: 1000 });
    db.hsetex('h', { f: 'v' }, { ex: 1000 });
    return new WeakRef(engine);
  })();
  await new Promise((resolve) => setTimeout(resolve));
  gc!();
  expect(engine.deref()).toBeUndefined();
  clock.advance(2_000_000);
});

it('is emptied by using', () => {
  const db = new Database();
  db.set('k', 'v');
  db[Symbol.dispose]();
  expect(db.dbsize()).toBe(0);
});

describe('the databases of one engine', () => {
  it('share a budget, and the coldest key of all goes first', () => {
    const engine = new Engine(TRAITS, { maxEntries: 3, policy: 'allkeys-lru' });
    const [first, second] = [0, 1].map((index) => viewOf(engine.store(index)));
    second.set('cold', '');
    first.mset({ a: '', b: '', c: '' });
    expect([second.dbsize(), first.dbsize()]).toEqual([0, 3]);
  });

  it('report expiry under their new number after a swap', () => {
    const clock = new ManualClock();
    const engine = new Engine(TRAITS, { clock, notifyKeyspaceEvents: 'Exh' });
    const db = viewOf(engine.store(0));
    db.set('k', 'v', { px: 200 });
    db.hsetex('h', { f: 'v' }, { px: 400 });
    engine.atomically(() => engine.store(0).swap(engine.store(3)));
    const channels: string[] = [];
    db.psubscribe('*', (_, channel) => channels.push(channel));
    clock.advance(1000);
    expect(channels).toEqual(['__keyevent@3__:expired', '__keyevent@3__:hexpired']);
  });
});

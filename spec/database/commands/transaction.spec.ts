import { describe, expect, it, vi } from 'vitest';
import { Database, ManualClock } from '../../../lib/index.js';
import { storeOf } from '../../../lib/database/base.js';

describe('a transaction', () => {
  it('sees one time throughout', () => {
    let time = 0;
    const db = new Database({ clock: { now: () => (time += 4), setTimer: () => () => {} } });
    db.set('k', 'v', { px: 6 });
    expect(db.transaction(() => [db.pttl('k'), db.pttl('k'), db.get('k')])).toEqual([2, 2, 'v']);
    expect(db.get('k')).toBe(null);
  });

  it('defers listeners and wake-ups, and keeps its writes even if it throws', async () => {
    const db = new Database();
    const listener = vi.fn();
    db.subscribe('c', listener);
    const popped = db.blpop('jobs');
    const failing = () => {
      db.publish('c', 'm');
      db.lpush('jobs', 'first');
      db.lpush('jobs', 'second');
      expect(listener).not.toHaveBeenCalled();
      throw new Error('halfway');
    };
    expect(() => db.transaction(failing)).toThrow('halfway');
    expect(listener).toHaveBeenCalledOnce();
    expect(await popped).toMatchObject({ element: 'second' });
  });

  it('is never cut short by eviction or OOM, but can be refused at its first write', () => {
    const db = new Database({ maxEntries: 1 });
    const writeThree = () => db.transaction(() => ['a', 'b', 'c'].map((key) => db.set(key, '')));
    writeThree();
    expect(writeThree).toThrow('OOM');
    db.transaction(() => db.del('a') && db.set('d', ''));
    db.configure({ policy: 'allkeys-lru' });
    expect(db.transaction(() => writeThree() && db.exists('a', 'b', 'c'))).toBe(3);
    expect(db.dbsize()).toBe(1);
  });

  it('refuses an async function before it runs, and a promise after', () => {
    const db = new Database();
    expect(() => db.transaction((async () => db.set('k', '')) as never)).toThrow('synchronous');
    expect(db.dbsize()).toBe(0);
    expect(() => db.transaction(() => Promise.resolve() as never)).toThrow('synchronous');
  });
});

describe('a watch', () => {
  const create = () => {
    let time = 0;
    const clock = { now: () => time, setTimer: () => () => {} };
    const db = new Database({ clock, policy: 'volatile-lru' });
    db.set('k', 'v', { px: 10 });
    db.set('other', 'v');
    return { db, wait: () => (time += 10), watch: db.watch('k', 'missing') };
  };

  it.each<[string, (setting: ReturnType<typeof create>) => unknown]>([
    ['a write of the same value', ({ db }) => db.set('k', 'v')],
    ['a key that came and went', ({ db }) => db.sadd('missing', 'x') && db.del('missing')],
    ['a new deadline', ({ db }) => db.persist('k')],
    ['an expiry that nobody saw', ({ wait }) => wait()],
    ['eviction', ({ db }) => db.configure({ maxEntries: 1 })],
    ['a flush', ({ db }) => db.flushdb()],
  ])('sees %s', (_, disturb) => {
    const setting = create();
    disturb(setting);
    expect(setting.watch.exec((db) => db.set('done', ''))).toBe(null);
    expect(setting.db.exists('done')).toBe(0);
  });

  it('ignores reads, refused writes and other keys, and works once', () => {
    const { db, watch } = create();
    db.get('k');
    db.set('k', 'w', { nx: true });
    db.del('other', 'missing');
    expect(watch.exec(() => db.get('k'))).toBe('v');
    expect(() => watch.exec(() => {})).toThrow('has ended');
  });

  it('ignores a key that had expired before it began', () => {
    const { db, wait } = create();
    wait();
    expect(db.watch('k').changed).toBe(false);
  });

  it('lets go of its keys when it is dropped', async () => {
    const db = new Database({ clock: new ManualClock() });
    db.watch('k');
    expect(storeOf(db).audience.watches!.size).toBe(1);
    await vi.waitFor(() => {
      gc!();
      expect(storeOf(db).audience.watches!.size).toBe(0);
    });
  });
});

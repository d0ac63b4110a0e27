import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { Waiters } from '../../lib/engine/audience/waiters.js';
import { Database, ManualClock } from '../../lib/index.js';
import { storeOf } from '../../lib/database/base.js';

it('serves waiters in order of arrival, through a chain of moves', async () => {
  const db = new Database();
  const waits = [db.blpop('done'), db.blpop(['other', 'done'])];
  void db.blmove('jobs', 'done', 'left', 'right');
  void db.blmove('jobs', 'done', 'left', 'right');
  expect(db.rpush('jobs', 'a', 'b', 'c')).toBe(3);
  expect([db.llen('jobs'), db.exists('done')]).toEqual([1, 0]);
  expect((await Promise.all(waits)).map((popped) => popped?.element)).toEqual(['a', 'b']);
});

it('wakes for a key that arrives by renaming, but not for one of another type', async () => {
  const db = new Database();
  const popped = db.blpop('jobs');
  db.set('jobs', 'not a list');
  db.rpush('staging', 'a');
  db.rename('staging', 'jobs');
  expect(await popped).toEqual({ key: 'jobs', element: 'a' });
});

it('never waits inside a transaction', async () => {
  const db = new Database();
  expect(await db.transaction(() => [db.blpop('jobs')])[0]).toBe(null);
});

it('rejects on close, on bad options and on a signal that has already fired', async () => {
  const db = new Database();
  const waiting = db.blpop('jobs');
  db.close();
  await expect(waiting).rejects.toMatchObject({ code: 'CLOSED' });
  db.rpush('jobs', 'a');
  await expect(db.blpop('jobs', { timeout: -1 })).rejects.toThrow('timeout must be');
  await expect(db.blpop('jobs', { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
  expect(db.llen('jobs')).toBe(1);
});

it('neither loses nor repeats an element, whatever times out or is aborted', async () => {
  const step = fc.tuple(fc.constantFrom('wait', 'wait', 'push', 'abort', 'tick'), fc.nat(5));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { size: 'medium' }), async (steps) => {
      const clock = new ManualClock();
      const db = new Database({ clock });
      const controllers: AbortController[] = [];
      const waits = [];
      const pushed: string[] = [];
      for (const [action, n] of steps) {
        if (action === 'push') db.rpush('q', (pushed[pushed.length] = String(pushed.length)));
        else if (action === 'abort') controllers.at(-n)?.abort();
        else if (action === 'tick') clock.advance(n);
        else {
          const { signal } = (controllers[controllers.length] = new AbortController());
          waits.push(db.blpop('q', { timeout: n + 1, signal }).catch(() => null));
        }
      }
      clock.advance(6);
      const taken = (await Promise.all(waits)).flatMap((popped) => popped?.element ?? []);
      expect([...taken, ...db.lrange('q', 0, -1)]).toEqual(pushed);
      expect(controllers.flatMap(({ signal }) => getEventListeners(signal, 'abort'))).toEqual([]);
    }),
  );
});

it('gives nothing to a waiter whose signal has an earlier listener that writes', async () => {
  const db = new Database();
  const controller = new AbortController();
  controller.signal.addEventListener('abort', () => db.rpush('jobs', 'handed back'));
  const leaving = db.blpop('jobs', { signal: controller.signal });
  const staying = db.blpop('jobs');
  controller.abort(new Error('shutting down'));
  await expect(leaving).rejects.toThrow('shutting down');
  expect(await staying).toEqual({ key: 'jobs', element: 'handed back' });
});

it('listens once to a signal that many waiters share', async () => {
  const db = new Database();
  const controller = new AbortController();
  const { signal } = controller;
  const [first, ...rest] = Array.from({ length: 20 }, () => db.blpop('jobs', { signal }));
  db.rpush('jobs', 'a');
  expect([(await first)?.element, getEventListeners(signal, 'abort').length]).toEqual(['a', 1]);
  controller.abort('stop');
  for (const wait of rest) await expect(wait).rejects.toBe('stop');
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

it('serves once a waiter that names a key twice', async () => {
  const db = new Database();
  const wait = db.blpop(['jobs', 'other', 'jobs']);
  db.rpush('jobs', 'a', 'b');
  expect([(await wait)?.element, db.lrange('jobs', 0, -1)]).toEqual(['a', ['b']]);
});

it('stops at a drained key, whatever waits on other keys', () => {
  const db = new Database();
  const typeOf = vi.fn<() => undefined>();
  const waiters = new Waiters(storeOf(db).engine, typeOf);
  const wait = { keys: ['jobs'], type: 'list', attempt: () => null } as const;
  const ignore = () => {};
  waiters.add({ ...wait, keys: ['lock'], wakesOnRemoval: true }, 0, ignore, ignore);
  for (let i = 0; i < 100; i++) waiters.add(wait, 0, ignore, ignore);
  db.transaction(() => waiters.signal('jobs'));
  expect(typeOf).toHaveBeenCalledOnce();
});

it('tries one member of each group beyond those that an entry serves', async () => {
  const db = new Database();
  const reads = ['a', 'b'].map((group) => {
    db.xgroupCreate('jobs', group, '$', { mkStream: true });
    return Array.from({ length: 100 }, (_, i) =>
      db.xreadgroup(group, i, { jobs: '>' }, { block: 0 }),
    );
  });
  const tails = [1, 2].map(() => db.xread({ jobs: '$' }, { block: 0 }));
  const hitsOf = (id: number) => {
    db.resetStats();
    db.xadd('jobs', id, { task: 'resize' });
    return db.stats().hits;
  };
  expect(hitsOf(1)).toBeLessThan(20);
  expect(hitsOf(2)).toBeLessThan(20);
  const served = await Promise.all([...reads.flatMap((group) => group.slice(0, 2)), ...tails]);
  expect(served.map((batches) => batches?.[0].entries[0].id).join()).toBe(
    '1-0,2-0,1-0,2-0,1-0,1-0',
  );

  db.del('jobs');
  const rest = await Promise.allSettled(reads.flatMap((group) => group.slice(2)));
  expect(rest.filter(({ status }) => status !== 'rejected')).toEqual([]);
});

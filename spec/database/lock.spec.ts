import { expect, it } from 'vitest';
import { Database, type DatabaseOptions, Lock, ManualClock } from '../../lib/index.js';

function create(options?: DatabaseOptions) {
  const clock = new ManualClock();
  const db = new Database({ clock, ...options });
  return { clock, db, lock: new Lock(db, 'lock', { ttl: 1000 }) };
}

const settle = () => new Promise((resolve) => setTimeout(resolve));

it('has one holder, and a lapsed lease can neither extend nor release', async () => {
  const { clock, db, lock } = create();
  const first = (await lock.tryAcquire())!;
  clock.advance(900);
  expect(await first.extend()).toBe(true);
  clock.advance(999);
  expect(await lock.tryAcquire()).toBe(null);
  clock.advance(1);
  const second = (await lock.tryAcquire())!;
  expect(second.fence).toBeGreaterThan(first.fence);
  expect([await first.extend(), await first.release()]).toEqual([false, false]);
  expect(db.get('lock')).toBe(second.token);
  await second[Symbol.asyncDispose]();
  expect(db.exists('lock')).toBe(0);
});

it('passes to waiters in order, with rising fences, even when work throws', async () => {
  const { lock } = create();
  const log: string[] = [];
  const runs = ['a', 'b', 'c'].map((name) =>
    lock.run(async ({ fence }) => {
      log.push(name + fence);
      await settle();
      log.push('end');
      if (name === 'b') throw new Error('failed');
    }),
  );
  const outcomes = await Promise.allSettled(runs);
  expect(log).toEqual(['a1', 'end', 'b2', 'end', 'c3', 'end']);
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
});

it('passes on the moment a lease lapses, over waiters that gave up', async () => {
  const { clock, db, lock } = create();
  await lock.acquire();
  const controller = new AbortController();
  const timedOut = lock.run(() => {}, { timeout: 10 });
  const aborted = lock.acquire({ signal: controller.signal });
  const patient = lock.acquire();
  controller.abort('stop');
  await expect(aborted).rejects.toBe('stop');
  clock.advance(10);
  await expect(timedOut).rejects.toMatchObject({ code: 'TIMEOUT' });
  clock.advance(1500);
  expect([(await patient)?.fence, db.pexpiretime('lock')]).toEqual([2, 2000]);
});

it('is exempt from eviction and jitter', async () => {
  const { db, lock } = create({ maxEntries: 3, policy: 'allkeys-lru', jitter: 0.9 });
  const lease = (await lock.acquire())!;
  for (let i = 0; i < 50; i++) db.set(`k${i}`, '');
  expect([db.pttl('lock'), await lease.release()]).toEqual([1000, true]);
  expect((await lock.acquire())?.fence).toBe(2);
});

it('names a bad argument', () => {
  expect(() => new Lock({} as never, 'lock')).toThrow('db must be a Database');
  expect(() => new Lock(new Database(), 'lock', { ttl: 0 })).toThrow('ttl must be');
});

it('keeps its fences rising through a flush', async () => {
  const { db, lock } = create();
  const before = await lock.acquire();
  db.flushdb();
  const after = await lock.acquire();
  expect([before?.fence, after?.fence, db.get('keyloft:fence')]).toEqual([1, 2, '2']);
});

it('lets no newcomer jump the queue when a lease lapses ahead of its timer', async () => {
  let now = 0;
  const { lock } = create({ clock: { now: () => now, setTimer: () => () => {} } });
  await lock.acquire();
  const first = lock.acquire();
  now = 1000;
  expect(await lock.tryAcquire()).toBeNull();
  expect((await first)?.fence).toBe(2);
});

it('renews the lease for as long as the work runs, and leaves no timer', async () => {
  const { clock, db, lock } = create();
  const result = await lock.run(async ({ signal }) => {
    clock.advance(60_000);
    return [await lock.tryAcquire(), signal.aborted];
  });
  expect([result, db.exists('lock')]).toEqual([[null, false], 0]);
  const next = (await lock.acquire())!;
  clock.advance(1000);
  expect(await next.release()).toBe(false);
});

it('does not shorten a lease that the work has extended', async () => {
  const { clock, db, lock } = create();
  await lock.run(async (lease) => {
    await lease.extend(10_000);
    clock.advance(5000);
    expect(db.pttl('lock')).toBe(5000);
    clock.advance(20_000);
    expect(db.get('lock')).toBe(lease.token);
  });
});

it.each([0, 400])('rejects when the lease is lost %i ms before the work ends', async (rest) => {
  const { clock, db, lock } = create();
  const run = lock.run(async ({ signal }) => {
    db.flushdb();
    await lock.acquire();
    clock.advance(rest);
    return signal.aborted;
  });
  await expect(run).rejects.toMatchObject({ code: 'LEASE_LOST', result: rest > 0 });
  expect(db.exists('lock')).toBe(1);
});

it.each(['volatile-lru', 'volatile-ttl', 'volatile-random', 'allkeys-lfu'] as const)(
  'stays pinned through renewals under %s',
  async (policy) => {
    const { clock, db, lock } = create({ maxEntries: 4, policy });
    await lock.run(async () => {
      for (let i = 0; i < 200; i++) {
        db.set(`k${i}`, '', { ex: 3600 });
        clock.advance(50);
      }
      expect(await lock.tryAcquire()).toBe(null);
    });
  },
);

it('renews and releases in a database that is full', async () => {
  const { clock, db, lock } = create({ policy: 'noeviction' });
  await lock.run(() => {
    db.configure({ maxMemory: 1 });
    clock.advance(5000);
  });
  expect(db.exists('lock')).toBe(0);
});

// One behaviour is asked of the lock and the limiter, in process and through each client.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { RedisLock, RedisRateLimiter } from '../../lib/adapters/redis-tier.js';
import { Database, Lock, type LockOptions, type Rate, RateLimiter } from '../../lib/index.js';
import { eventually } from './support/fleet.js';
import { Tap } from './support/tap.js';
import { targets } from './support/targets.js';

const inProcess = {
  title: 'in process',
  create: async () => {
    const db = new Database();
    return {
      lock: (key: string, options?: LockOptions) => new Lock(db, key, options),
      limiter: (rate: Rate) => new RateLimiter(rate),
    };
  },
};

const onRedis = targets.map((target) => ({
  title: target.title,
  create: async () => {
    const [client, name] = [await target.connect(), randomUUID()];
    return {
      lock: (key: string, options?: LockOptions) => new RedisLock(client, key + name, options),
      limiter: (rate: Rate) => new RedisRateLimiter(client, { name, ...rate }),
    };
  },
}));

describe.each([inProcess, ...onRedis])('$title', ({ create }) => {
  it('gives a lock one holder, whose lapsed lease can neither extend nor release', async () => {
    const { lock } = await create();
    const first = (await lock('}{').tryAcquire())!;
    expect([await lock('}{').tryAcquire(), await first.extend()]).toEqual([null, true]);
    expect(await lock('other').tryAcquire()).not.toBe(null);
    expect(await first.extend(20)).toBe(true);
    const second = (await lock('}{').acquire())!;
    expect(second.fence).toBeGreaterThan(first.fence);
    expect(second.token).not.toBe(first.token);
    expect([await first.extend(), await first.release()]).toEqual([false, false]);
    expect(await lock('}{').tryAcquire()).toBe(null);
    await second[Symbol.asyncDispose]();
    expect(await second.release()).toBe(false);
    expect(await lock('}{').tryAcquire()).not.toBe(null);
  });

  it('names a missing key of a limiter', async () => {
    const limiter = (await create()).limiter({ limit: 1, window: 1 });
    await expect(async () => limiter.take(null as never)).rejects.toThrow(/^key must be/);
  });

  it('passes a lock to waiters in order, with rising fences, even when work throws', async () => {
    const lock = (await create()).lock('k');
    const log: string[] = [];
    const fences: number[] = [];
    const first = (await lock.acquire())!;
    const runs = ['a', 'b', 'c'].map((name) =>
      lock.run(async ({ fence }) => {
        log.push(name);
        fences.push(fence);
        await sleep(2);
        log.push('end');
        if (name === 'b') throw new Error('failed');
      }),
    );
    await first.release();
    const outcomes = await Promise.allSettled(runs);
    expect(log).toEqual(['a', 'end', 'b', 'end', 'c', 'end']);
    expect(fences[0] < fences[1] && fences[1] < fences[2]).toBe(true);
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  });

  it('tells the work and its caller when the lease is lost', async () => {
    const { lock } = await create();
    const run = lock('k').run(async (lease) => {
      const lost = once(lease.signal, 'abort');
      await lease.extend(1).catch(() => {});
      // No timer can fire, so nothing renews it.
      for (const until = Date.now() + 5; Date.now() < until;);
      await lost;
      return lease.signal.reason.code;
    });
    await expect(run).rejects.toMatchObject({ code: 'LEASE_LOST', result: 'LEASE_LOST' });
  });

  it('lets the work release its own lease', async () => {
    const lock = (await create()).lock('k');
    const run = lock.run(async (lease) => [await lease.release(), await lease.release()]);
    expect(await run).toEqual([true, false]);
  });

  it('lets waiters time out or abort, and leave the line', async () => {
    const lock = (await create()).lock('k');
    const lease = (await lock.acquire())!;
    const controller = new AbortController();
    const aborted = lock.acquire({ signal: controller.signal });
    expect(await lock.acquire({ timeout: 10 })).toBe(null);
    await expect(lock.run(() => {}, { timeout: 1 })).rejects.toMatchObject({ code: 'TIMEOUT' });
    controller.abort('stop');
    await expect(aborted).rejects.toBe('stop');
    await lease.release();
    expect(await lock.tryAcquire()).not.toBe(null);
  });

  it('keeps a quota for each key, and says when to retry', async () => {
    const limiter = (await create()).limiter({ limit: 3, window: 600_000 });
    expect(await limiter.take(7, 2)).toEqual({ allowed: true, remaining: 1, retryAfter: 0 });
    const refusal = await limiter.take('7', 2);
    expect(refusal).toMatchObject({ allowed: false, remaining: 1 });
    expect(Math.ceil(refusal.retryAfter / 60_000)).toBe(10);
    expect(await limiter.take(7, 4)).toEqual({
      allowed: false,
      remaining: 1,
      retryAfter: Infinity,
    });
    expect(await limiter.peek('other', 3)).toEqual({ allowed: true, remaining: 3, retryAfter: 0 });
    const burst = await Promise.all([1, 2, 3, 4, 5].map(async () => limiter.take('other')));
    expect(burst.filter(({ allowed }) => allowed)).toHaveLength(3);
    await limiter.reset('7');
    expect((await limiter.take('7', 3)).allowed).toBe(true);
  });

  it('answers a burst in order, and counts large numbers exactly', async () => {
    const limit = 2 ** 52;
    const limiter = (await create()).limiter({ limit, window: 600_000 });
    const keys = Array.from({ length: 130 }, (_, i) => i % 2);
    const decisions = await Promise.all(keys.map(async (key) => limiter.take(key)));
    expect(decisions.map(({ remaining }) => limit - remaining)).toEqual(
      keys.map((_, i) => (i >> 1) + 1),
    );
  });

  it('gives quota back after the window, and never with an endless one', async () => {
    const { limiter } = await create();
    const brief = limiter({ limit: 2, window: 30 });
    const begun = Date.now();
    await brief.take('k', 2);
    await eventually(async () => expect((await brief.take('k', 2)).allowed).toBe(true));
    expect(Date.now() - begun).toBeGreaterThanOrEqual(30);

    const endless = limiter({ limit: 1, window: Infinity });
    await endless.take('once');
    expect(await endless.take('once')).toMatchObject({ allowed: false, retryAfter: Infinity });
  });

  it('names a bad argument', async () => {
    const { lock, limiter } = await create();
    expect(() => lock('k', { ttl: 0 })).toThrow('ttl must be');
    await expect(lock('k').acquire({ timeout: -1 })).rejects.toThrow('timeout must be');
    await expect((await lock('k').acquire())!.extend(0)).rejects.toThrow('ttl must be');
    expect(() => limiter({ limit: 1 } as never)).toThrow('window must be');
    const take = async () => limiter({ limit: 1, window: 1 }).take('k', -1);
    await expect(take()).rejects.toThrow('cost must be');
  });
});

it.each(targets)(
  'rejects when Redis is silent, and keeps no lock unknowingly: $title',
  async (target) => {
    const [client, name] = [await target.connect(), randomUUID()];
    const tap = new Tap(client);
    const release = tap.hold('after');
    await new RedisLock(client, `${name} to load the script`).tryAcquire();
    const requests = [
      new RedisLock(tap.client, name, { ttl: 600_000, deadline: 10 }).acquire(),
      new RedisRateLimiter(tap.client, { name, limit: 1, window: 1, deadline: 10 }).take('k'),
    ];
    const unreachable = { status: 'rejected', reason: { code: 'UNREACHABLE' } };
    expect(await Promise.allSettled(requests)).toMatchObject([unreachable, unreachable]);
    release();
    expect(await new RedisLock(client, name).acquire({ timeout: 20_000 })).not.toBe(null);
  },
);

describe.each(targets)('a faulty connection: $title', (target) => {
  async function create() {
    const [client, name] = [await target.connect(), randomUUID()];
    const tap = new Tap(client);
    const lock = (options?: LockOptions) => new RedisLock(tap.client, name, options);
    return { tap, name, lock, rival: new RedisLock(client, name) };
  }

  it.each(['by itself', "after another request's NOSCRIPT"])(
    'serves once what the client resends %s',
    async (when) => {
      const { tap, name, lock, rival } = await create();
      tap.intercept = async (send, command) => {
        if (!command.includes('evalsha')) return send();
        await send();
        if (when !== 'by itself') throw new Error('NOSCRIPT No matching script.');
        return send();
      };
      const limiter = new RedisRateLimiter(tap.client, { name, limit: 3, window: 600_000 });
      const decisions = [];
      for (let i = 0; i < 4; i++) decisions.push(await limiter.take('k'));
      expect(decisions.map(({ allowed }) => allowed)).toEqual([true, true, true, false]);
      expect(decisions.map(({ remaining }) => remaining)).toEqual([2, 1, 0, 0]);
      expect(await lock().run(() => rival.tryAcquire())).toBe(null);
      expect(await (await lock().tryAcquire())!.release()).toBe(true);
    },
  );

  it('gives no lock to a request that arrives after its caller has left', async () => {
    const { tap, lock, rival } = await create();
    await lock().run(() => {});
    const release = tap.hold('before', (command) => command.includes(' wait '));
    const controller = new AbortController();
    const waiting = lock().acquire({ signal: controller.signal });
    const left = new Promise((resolve) => {
      const hold = tap.intercept;
      tap.intercept = (send, command) => hold(send, command).finally(() => resolve(command));
    });
    controller.abort('stop');
    await expect(waiting).rejects.toBe('stop');
    await left;
    release();
    await eventually(() => expect(tap.held).toBe(1));
    expect(await rival.tryAcquire()).not.toBe(null);
  });

  it("gives the work's own outcome when only the release fails", async () => {
    const { tap, lock } = await create();
    expect(await lock().run(() => (tap.cut(), 'done'))).toBe('done');
    const other = await create();
    const run = other.lock().run(() => (other.tap.cut(), Promise.reject(new Error('its own'))));
    await expect(run).rejects.toThrow('its own');
  });

  it('gives the lease up when no renewal is confirmed', async () => {
    const { tap, lock } = await create();
    const run = lock().run(async (lease) => {
      const lost = once(lease.signal, 'abort');
      tap.cut();
      await lease.extend(50).catch(() => {});
      await lost;
      throw new Error('stopped');
    });
    await expect(run).rejects.toMatchObject({ code: 'LEASE_LOST', cause: { message: 'stopped' } });
  });
});

import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../lib/index.js';
import { createFleet, eventually } from './support/fleet.js';
import { targets } from './support/targets.js';

describe.each(targets)('$title', (target) => {
  /** `holder` is loading 'k' and `waiter` waits for it. Their timers fire only on demand. */
  async function contend(tierOptions = {}) {
    const fleet = await createFleet(target);
    const [holderClock, clock] = [new ManualClock(), new ManualClock()];
    const holder = await fleet.join({ clock: holderClock, timeout: Infinity }, tierOptions);
    const waiter = await fleet.join({ clock }, { deadline: 1e9 });
    fleet.rows.set('k', 'first');
    const load = fleet.pause();
    const held = holder.cache.get('k');
    await eventually(() => expect(fleet.loads).toHaveLength(1));
    load.stop();
    fleet.rows.set('k', 'second');
    const controller = new AbortController();
    const waited = waiter.cache.get('k', { signal: controller.signal });
    await eventually(() => expect(waiter.tier.stats().waits).toBe(1));
    return { ...fleet, holder, waiter, holderClock, clock, load, held, waited, controller };
  }

  it('loads a key once, and wakes those who wait', async () => {
    const { load, held, waited, loads } = await contend();
    load.resolve();
    expect([await held, await waited, loads.length]).toEqual(['first', 'first', 1]);
  });

  it('passes the lease on at once if the load fails', async () => {
    const { load, held, waited } = await contend();
    load.reject(new Error('down'));
    await expect(held).rejects.toThrow('down');
    expect(await waited).toBe('second');
  });

  it('passes on a lease that lapses, and its holder then stores nowhere', async () => {
    const { admin, keyOf, clock, load, held, waited, holder, join } = await contend();
    await admin.pexpire(keyOf('k', 'lease:'), 1);
    await eventually(async () => expect(await admin.exists(keyOf('k', 'lease:'))).toBe(0));
    clock.advance(500);
    expect(await waited).toBe('second');
    load.resolve();
    expect(await held).toBe('first');
    await eventually(() => expect(holder.cache.peek('k')).toBeUndefined());
    expect(await (await join()).cache.get('k')).toBe('second');
  });

  it('renews the lease for as long as the load runs', async () => {
    const { admin, keyOf, holderClock, load, waited } = await contend({ lease: 600_000 });
    for (let round = 0; round < 2; round++) {
      await admin.pexpire(keyOf('k', 'lease:'), 100_000);
      holderClock.advance(200_000);
      await eventually(async () => {
        expect(await admin.pttl(keyOf('k', 'lease:'))).toBeGreaterThan(100_000);
      });
    }
    load.resolve();
    expect(await waited).toBe('first');
  });

  it('does not wait for ever for a holder that hangs', async () => {
    const { clock, waited } = await contend();
    clock.advance(30_000 + 60_000);
    await expect(waited).rejects.toMatchObject({ code: 'TIMEOUT' });
  });

  it('has a cache with no loader neither wait for a lease nor take one', async () => {
    const { join, admin, keyOf, load, waited } = await contend();
    const { cache, tier } = await join({ load: undefined });
    expect([await cache.get('k'), await cache.get('other')]).toEqual([undefined, undefined]);
    expect([await admin.exists(keyOf('other', 'lease:')), tier.stats().misses]).toEqual([0, 0]);
    load.resolve();
    await waited;
    expect(await cache.get('k')).toBe('first');
  });

  it('lets a waiter abort', async () => {
    const { controller, waited, load, held } = await contend();
    controller.abort('enough');
    await expect(waited).rejects.toBe('enough');
    load.resolve();
    expect(await held).toBe('first');
  });

  it('is woken by a message that overtakes its reply', async () => {
    const { join, load, held, waited } = await contend();
    const late = await join({ clock: new ManualClock() });
    const release = late.tap.hold('after');
    const read = late.cache.get('k');
    await eventually(() => expect(late.tap.held).toBe(1));
    load.resolve();
    await Promise.all([held, waited]);
    release();
    expect(await read).toBe('first');
  });

  it('keeps the rate for each key across the fleet', async () => {
    const { join, loads, leaseEnded } = await createFleet(target);
    const limits = {
      ratePerKey: { limit: 2, window: 600_000 },
      rate: { limit: 3, window: 600_000 },
    };
    const [a, b] = [
      await join({ notFound: false }, limits),
      await join({ notFound: false }, limits),
    ];
    for (const { cache } of [a, b]) await cache.get('k');
    await expect(a.cache.get('k')).rejects.toMatchObject({
      code: 'OVERLOADED',
      reason: 'key-rate',
    });
    await leaseEnded('k');
    // The refusal took nothing from the overall rate.
    await a.cache.get('other');
    expect([loads, a.cache.stats().shed]).toEqual([['k', 'k', 'other'], 1]);
  });

  it('keeps the overall rate across the fleet, by queueing', async () => {
    const { join } = await createFleet(target);
    const starts: number[] = [];
    const options = { load: () => starts.push(Date.now()) };
    const limits = { rate: { limit: 2, window: 100 } };
    const members = [await join(options, limits), await join(options, limits)];
    const begun = Date.now();
    await Promise.all([0, 1, 2, 3, 4, 5].map((key) => members[key % 2].cache.get(key)));
    expect(starts.map((time, i) => time - begun >= 100 * (i >> 1))).toEqual(Array(6).fill(true));
  });

  it('bounds the calls that wait for the rate by maxQueue', async () => {
    const { join } = await createFleet(target);
    const rate = { limit: 1, window: 600_000 };
    await (await join({}, { rate })).cache.get('first');
    const { cache } = await join({ origin: { maxQueue: 1 } }, { rate });
    const controller = new AbortController();
    const queued = cache.get('second', { signal: controller.signal });
    await eventually(() => expect(cache.stats().queued).toBe(1));
    await expect(cache.get('third')).rejects.toMatchObject({ reason: 'queue-full' });
    controller.abort('enough');
    await expect(queued).rejects.toBe('enough');
    expect(cache.stats()).toMatchObject({ loads: 0, queued: 0 });
  });
});

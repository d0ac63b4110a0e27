import { randomUUID } from 'node:crypto';
import { describe, expect, it, vi } from 'vitest';
import { BloomGuard, ManualClock } from '../../lib/index.js';
import { settle } from '../loading/support.js';
import { createFleet, eventually } from './support/fleet.js';
import { targets } from './support/targets.js';

const UNREACHABLE = { code: 'UNREACHABLE' };

describe.each(targets)('$title', (target) => {
  it('goes on without a slow Redis after 250 ms, then at once, and recovers', async () => {
    const { join, rows, admin } = await createFleet(target);
    const clock = new ManualClock();
    const defaults = { deadline: undefined, breaker: undefined };
    const { cache, tap, tier, errors, connected } = await join({ clock }, defaults);
    const release = tap.hold('before');
    // On a cluster, the first failure only has the counters checked, and it is theirs that count.
    const slowReads = admin.isCluster ? 6 : 5;
    for (let key = 0; key < slowReads; key++) {
      rows.set(key, 'v');
      const read = cache.get(key);
      await settle();
      clock.advance(249);
      await settle();
      expect(tier.stats().bypassed).toBe(key);
      clock.advance(1);
      expect(await read).toBe('v');
    }
    tap.commands.length = 0;
    expect([await cache.get(0), await cache.get('ghost')]).toEqual(['v', undefined]);
    await expect(cache.delete(1)).rejects.toMatchObject(UNREACHABLE);
    expect(tap.commands).toEqual([]);
    expect(errors).toMatchObject([UNREACHABLE]);
    expect(tier.stats()).toMatchObject({ connected: false, bypassed: slowReads + 1 });

    // Time stops at the probe, or that would pass its deadline too.
    for (let waited = 0; waited < 1000 && tap.commands.length === 0; waited++) clock.advance(1);
    release();
    await connected();
    await cache.delete(2);
    // It heard everything meanwhile, so it has no reason to drop its copies.
    expect(cache.peek(0)).toBe('v');
  });

  it('gives back a lease that came too late', async () => {
    const { join, admin, keyOf, leaseEnded } = await createFleet(target);
    const clock = new ManualClock();
    const { cache, tap } = await join({ clock }, { deadline: 250 });
    const release = tap.hold('after');
    const read = cache.get('k');
    await eventually(() => expect(tap.held).toBe(1));
    clock.advance(250);
    await read;
    expect(await admin.exists(keyOf('k', 'lease:'))).toBe(1);
    release();
    await leaseEnded('k');
  });

  it("keeps to the local limits, and to the fleet's by itself, while cut off", async () => {
    const { join, pause } = await createFleet(target);
    const ratePerKey = { limit: 1, window: 600_000 };
    const { cache, tap } = await join(
      { notFound: false, origin: { concurrency: 2 } },
      { ratePerKey },
    );
    tap.cut();
    const load = pause();
    const reads = cache.getMany([1, 2, 3, 4, 5]);
    await eventually(() => expect(cache.stats()).toMatchObject({ active: 2, queued: 3 }));
    load.resolve();
    await reads;
    await expect(cache.get(1)).rejects.toMatchObject({ reason: 'key-rate' });
  });

  it('serves its copies while cut off; then replays, drops them and suspends its guard', async () => {
    const { join, rows } = await createFleet(target);
    const guard = new BloomGuard({ capacity: 1000, errorRate: 1e-9 });
    const [a, b] = [await join({ guard }), await join()];
    const keys = ['theirs', 'deleted', 'set', 'tagged'];
    await guard.rebuild(keys);
    for (const key of keys) rows.set(key, 'old');
    for (const { cache } of [b, a]) await cache.getMany(keys);

    const mend = a.tap.cut();
    for (const key of [...keys, 'born']) rows.set(key, 'new');
    await Promise.all([b.cache.delete('theirs'), b.cache.delete('born')]);
    const failed = [
      a.cache.delete('deleted'),
      a.cache.set('set', 'late'),
      a.cache.deleteTag('of tagged'),
    ];
    for (const write of failed) await expect(write).rejects.toMatchObject(UNREACHABLE);
    expect([await a.cache.get('theirs'), await a.cache.get('deleted')]).toEqual(['old', 'new']);

    mend();
    await a.connected();
    expect([a.cache.size, guard.built]).toEqual([0, false]);
    expect(a.errors.at(-1)).toMatchObject({ code: 'SUSPENDED' });
    for (const { cache } of [a, b]) {
      await eventually(async () => {
        expect([...(await cache.getMany([...keys, 'born'])).values()]).toEqual(
          Array(5).fill('new'),
        );
      });
    }
    await guard.rebuild(keys);
    expect(guard.has('ghost')).toBe(false);
  });

  it('lets its guard hide no row while it is cut off', async () => {
    const { join, rows } = await createFleet(target);
    const guard = new BloomGuard({ capacity: 1000, errorRate: 1e-9 });
    const [a, b] = [await join({ guard }), await join()];
    await guard.rebuild([]);
    expect(guard.has('born')).toBe(false);
    a.tap.cut();
    rows.set('born', 'v');
    await b.cache.delete('born');
    expect(await a.cache.get('born')).toBe('v');
  });

  it('lets its guard hide no row once it is closed', async () => {
    const { join, rows } = await createFleet(target);
    const guard = new BloomGuard({ capacity: 1000, errorRate: 1e-9 });
    const [a, sharer, b] = [await join({ guard }), await join({ guard }), await join()];
    await guard.rebuild([]);
    sharer.cache.close();
    expect(guard.has('born')).toBe(false);
    a.cache.close();
    rows.set('born', 'v');
    await b.cache.delete('born');
    expect(await a.cache.get('born')).toBe('v');
  });

  it.each(['reconnects', 'writes'])('clears a Redis that went back, once it %s', async (how) => {
    const { join, admin, keysByNode } = await createFleet(target);
    const [a, b] = [await join(), await join()];
    // Only the deletion's message can take a copy that `b` wrote itself.
    await b.cache.set('k', 'deleted');
    const snapshot = new Map<string, Buffer>();
    for (const key of (await keysByNode()).flat()) snapshot.set(key, await admin.dumpBuffer(key));
    await a.cache.delete('k');
    await eventually(() => expect(b.cache.size).toBe(0));

    for (const [key, dump] of snapshot) await admin.restore(key, 600_000, dump, 'REPLACE');
    expect(await b.cache.get('k')).toBe('deleted');
    if (how === 'reconnects') b.tap.cut()();
    else await b.cache.delete('other');
    await eventually(async () => expect(await b.cache.get('k')).toBeUndefined());
    expect(await a.cache.get('k')).toBeUndefined();
    expect(b.errors.at(-1)).toMatchObject({ code: 'ROLLBACK' });
  });

  it('has rebuildGuard called on connecting, and distrusts a rebuild from before', async () => {
    const { join, rows } = await createFleet(target);
    const guard = new BloomGuard({ capacity: 1000, errorRate: 1e-9 });
    const rebuildGuard = () => guard.rebuild(rows.keys() as Iterable<string>);
    const { tap, errors, connected } = await join({ guard }, { rebuildGuard });
    await eventually(() => expect(guard.built).toBe(true));

    let finish!: () => void;
    const listed = new Promise<void>((resolve) => (finish = resolve));
    const outdated = guard.rebuild(
      (async function* () {
        yield await listed.then(() => 'x');
      })(),
    );
    await settle();
    const mend = tap.cut();
    rows.set('born', 1);
    mend();
    await connected();
    finish();
    await outdated;
    await eventually(() => expect([guard.has('born'), guard.has('ghost')]).toEqual([true, false]));
    expect(errors).toMatchObject([UNREACHABLE]);
  });

  it('finds a row whose writer exited before it could tell anyone', async () => {
    const { join, rows } = await createFleet(target);
    const clock = new ManualClock();
    const [kept, lapsed] = [0, 1].map(() => new BloomGuard({ capacity: 100, errorRate: 1e-9 }));
    const rebuildGuard = () => kept.rebuild(rows.keys() as Iterable<string>);
    const a = await join({ clock, guard: kept }, { rebuildGuard });
    const b = await join({ clock, guard: lapsed });
    await lapsed.rebuild([]);
    await eventually(() => expect(kept.has('born')).toBe(false));

    const writer = await join();
    writer.tap.cut();
    rows.set('born', 'v');
    await expect(writer.cache.delete('born')).rejects.toMatchObject(UNREACHABLE);
    writer.cache.close();

    clock.advance(540_000);
    await eventually(() => expect(kept.has('born')).toBe(true));
    expect(lapsed.has('born')).toBe(false);
    clock.advance(60_000);
    expect([kept.has('ghost'), lapsed.has('ghost')]).toEqual([false, true]);
    expect([await a.cache.get('born'), await b.cache.get('born')]).toEqual(['v', 'v']);
    expect([a.errors, b.errors]).toMatchObject([[], [{ code: 'SUSPENDED' }]]);
  });

  it('stops trusting a guard whose rebuilds fail', async () => {
    const { join } = await createFleet(target);
    const clock = new ManualClock();
    const guard = new BloomGuard({ capacity: 100, errorRate: 1e-9 });
    const rebuildGuard = () =>
      guard.built ? Promise.reject(new Error('down')) : guard.rebuild([]);
    const { errors } = await join({ clock, guard }, { rebuildGuard, guardTtl: 1000 });
    await eventually(() => expect(guard.has('ghost')).toBe(false));
    clock.advance(1000);
    expect(guard.has('ghost')).toBe(true);
    await eventually(() => expect(errors).toMatchObject([{ message: 'down' }]));
  });

  it('lets no write that it gave up on land after the replay', async () => {
    const { join } = await createFleet(target);
    const clock = new ManualClock();
    const { cache, tap, connected } = await join({ clock }, { deadline: 250 });
    const release = tap.hold('before', (command) => command.includes('zombie'));
    const written = cache.set('k', 'zombie');
    await settle();
    clock.advance(250);
    await expect(written).rejects.toMatchObject(UNREACHABLE);
    clock.advance(10);
    await connected();
    await cache.delete('barrier');
    release();
    await eventually(() => expect(tap.held).toBe(1));
    expect(await (await join()).cache.get('k')).toBeUndefined();
  });

  it.each(['the next message', 'a heartbeat'])('notices a lost message by %s', async (how) => {
    const { join, rows } = await createFleet(target);
    const [a, b] = [await join(), await join({}, how === 'a heartbeat' ? { heartbeat: 20 } : {})];
    // The first write's message arrives, and the second's is lost.
    let messages = 0;
    b.tap.loses = (text) => text.includes('deleted') && ++messages === 2;
    await b.cache.set('k', 'old');
    rows.set('k', 'new');
    await a.cache.delete('k');
    if (how === 'the next message') await a.cache.delete('other');
    await eventually(async () => expect(await b.cache.get('k')).toBe('new'));
  });

  /** A fleet with a `reader`, whose heartbeats come on demand. */
  async function startReader() {
    const fleet = await createFleet(target);
    const clock = new ManualClock();
    const guard = new BloomGuard({ capacity: 100, errorRate: 1e-9 });
    const reader = await fleet.join({ clock, guard }, { heartbeat: 1000, deadline: 1e9 });
    const timers = vi.spyOn(clock, 'setTimer');
    const beat = async () => {
      timers.mockClear();
      clock.advance(1000);
      // It is over when the next one has been scheduled.
      await eventually(() => expect(timers.mock.calls.map(([, delay]) => delay)).toContain(1000));
    };
    /** Waits until the reader has heard all that was published so far through the first counter. */
    const caughtUp = async (writer: typeof reader) => {
      const key = randomUUID();
      await reader.cache.set(key, 1);
      await writer.cache.delete(key);
      await eventually(() => expect(reader.cache.peek(key)).toBeUndefined());
    };
    const counters = (await fleet.keysByNode()).flat().filter((key) => !key.includes('witness'));
    return { ...fleet, reader, guard, beat, caughtUp, counters: counters.sort() };
  }

  it.each(['the next message', 'a heartbeat'])(
    'notices by %s that a counter was evicted after a lost message, whose writer has exited',
    async (how) => {
      const { join, rows, admin, reader, guard, beat, caughtUp, counters } = await startReader();
      const writer = await join();
      await guard.rebuild([]);
      await reader.cache.set('k', 'old');
      await caughtUp(writer);
      let lost = 0;
      reader.tap.loses = (text) => /deleted.*"(k|born)/.test(text) && ++lost > 0;
      rows.set('k', 'new').set('born', 'v');
      for (const key of ['k', 'born']) await writer.cache.delete(key);
      writer.cache.close();
      await eventually(() => expect(lost).toBe(2));
      for (const key of counters) await admin.del(key);
      if (how === 'a heartbeat') {
        reader.tap.deaf = true;
        await beat();
      } else {
        await join();
        await eventually(() => expect(reader.cache.size).toBe(0));
      }
      expect([await reader.cache.get('k'), await reader.cache.get('born')]).toEqual(['new', 'v']);
    },
  );

  it('drops its copies once for a lost counter, and never while it is idle', async () => {
    const { join, admin, reader, beat, caughtUp, counters } = await startReader();
    const writer = await join();
    const keepsCopies = async () => {
      await reader.cache.set('kept', 1);
      for (let beats = 0; beats < 4; beats++) {
        await caughtUp(writer);
        await beat();
      }
      for (let beats = 0; beats < 4; beats++) await beat();
      expect(reader.cache.peek('kept')).toBe(1);
    };
    await keepsCopies();
    await admin.del(counters[0]);
    await beat();
    expect(reader.cache.size).toBe(0);
    await keepsCopies();
    expect([reader.tier.stats().connected, writer.errors]).toEqual([true, []]);
  });

  it('renews each counter to outlast any entry, so that volatile-ttl takes it last', async () => {
    const { admin, beat, counters } = await startReader();
    for (const key of counters) await admin.pexpire(key, 600_000);
    await beat();
    for (const key of counters) expect(await admin.pttl(key)).toBeGreaterThan(86_400_000);
  });

  it('clears a Redis that went back to a series which had ended', async () => {
    const { admin, keysByNode, reader, beat, counters } = await startReader();
    await reader.cache.set('k', 'deleted');
    const snapshot = new Map<string, Buffer>();
    for (const key of (await keysByNode()).flat()) snapshot.set(key, await admin.dumpBuffer(key));
    await admin.del(counters[0]);
    await reader.cache.delete('k');
    for (const [key, dump] of snapshot) await admin.restore(key, 600_000, dump, 'REPLACE');
    await beat();
    expect(await reader.cache.get('k')).toBeUndefined();
    expect(reader.errors).toContainEqual(expect.objectContaining({ code: 'ROLLBACK' }));
  });

  it('drops its copies once if a counter falls silent, unless all of Redis has', async () => {
    const { join, admin, reader, beat, counters } = await startReader();
    const writer = await join();
    await reader.cache.set('k', 'old');
    reader.tap.loses = (text) => text.includes(String.raw`"deleted":["\"k`);
    await writer.cache.delete('k');
    reader.tap.intercept = (send, command) =>
      command.includes(counters[0]) ? Promise.reject(new Error('The node is down')) : send();
    await beat();
    expect(reader.cache.peek('k')).toBe('old');
    await beat();
    expect(reader.cache.peek('k')).toBe(admin.isCluster ? undefined : 'old');
    await reader.cache.set('kept', 1).catch(() => {});
    for (let beats = 0; beats < 3; beats++) await beat();
    expect(reader.cache.peek('kept')).toBe(1);
  });

  it('subscribes again when the server closes its connection', async () => {
    const { join, nodes } = await createFleet(target);
    const [a, b] = [await join(), await join({}, { heartbeat: 50 })];
    await b.cache.set('k', 'old');
    for (const node of nodes) await node.call('CLIENT', 'KILL', 'TYPE', 'pubsub');
    await a.cache.set('k', 'new');
    await eventually(async () => expect(await b.cache.get('k')).toBe('new'));
    await b.connected();
    await a.cache.set('k', 'newer');
    await eventually(async () => expect(await b.cache.get('k')).toBe('newer'));
  });

  it('keeps what it reads and writes at the start, which waits for the subscription', async () => {
    const { start, rows } = await createFleet(target);
    const guard = new BloomGuard({ capacity: 100 });
    const { cache, errors } = await start({ guard });
    rows.set('read', 1);
    await Promise.all([cache.get('read'), cache.set('written', 2), guard.rebuild(['read'])]);
    expect([cache.peek('read'), cache.peek('written'), guard.built, errors]).toEqual([
      1,
      2,
      true,
      [],
    ]);
  });

  it('drops what it read before a slow subscription began', async () => {
    const { start, rows } = await createFleet(target);
    const clock = new ManualClock();
    const { cache, tap, connected } = await start({ clock }, { deadline: 250 });
    const release = tap.hold('before', (command) => !command.includes(':"k"'));
    rows.set('k', 'v');
    const read = cache.get('k');
    await settle();
    clock.advance(125);
    expect([await read, cache.size]).toEqual(['v', 1]);
    release();
    await connected();
    expect(cache.size).toBe(0);
  });

  it('sends its scripts again when the server has forgotten them', async () => {
    const { join, nodes } = await createFleet(target);
    const [a, b] = [await join(), await join()];
    for (const node of nodes) await node.script('FLUSH');
    await a.cache.set('k', 'v');
    expect([await b.cache.get('k'), a.errors, b.errors]).toEqual(['v', [], []]);
  });
});

import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { INTERNALS } from '../../lib/core/internals.js';
import { BloomGuard, LoadingCache } from '../../lib/loading/index.js';
import { clockWithoutTimers, deferred, settle, setUp } from './support.js';

const createGuard = () => new BloomGuard<string>({ capacity: 100, errorRate: 1e-9, seed: 1 });

describe('BloomGuard', () => {
  it('passes everything until it is built, and then answers without the origin', async () => {
    const guard = createGuard();
    const { cache } = setUp({ guard, load: (key) => key });
    expect([guard.built, await cache.get('early')]).toEqual([false, 'early']);
    await guard.rebuild(['real']);
    expect([...(await cache.getMany(['real', 'junk'])).keys()]).toEqual(['real']);
    expect([guard.built, guard.has('early')]).toEqual([true, true]);
    expect(cache.stats()).toMatchObject({ loads: 2, guarded: 1 });
  });

  it.each(['set', 'delete', 'markStale'] as const)('learns a key from %s', async (method) => {
    const guard = createGuard();
    const { cache } = setUp({ guard, load: (key) => key });
    await guard.rebuild([]);
    cache[method]('new', 'value');
    cache.clear();
    expect(await cache.get('new')).toBe('new');
  });

  it('never hides a key that was added around a rebuild from an older list', async () => {
    const property = fc.asyncProperty(fc.scheduler(), fc.boolean(), async (scheduler, fails) => {
      const guard = createGuard();
      const rows = ['first'];
      const turn = () => scheduler.schedule(Promise.resolve());
      const expectAll = () => expect(rows.filter((row) => !guard.has(row))).toEqual([]);
      async function* stream(listed: string[], broken: boolean) {
        for (const key of listed) {
          await turn();
          expectAll();
          yield key;
        }
        if (broken) throw new Error('down');
      }
      const rebuilds = async () => {
        for (const broken of [false, fails, false]) {
          const listed = [...rows];
          await turn();
          const failed = await guard.rebuild(stream(listed, broken)).catch(String);
          expect(failed).toBe(broken ? 'Error: down' : undefined);
          expectAll();
        }
      };
      const writes = ['a', 'b', 'c', 'd'].map(async (key) => {
        await turn();
        rows.push(key);
        guard.add(key);
      });
      await scheduler.waitFor(Promise.all([rebuilds(), ...writes]));
      expectAll();
    });
    await fc.assert(property);
  });

  it('sheds keys that no longer exist', async () => {
    const guard = createGuard();
    await guard.rebuild(['gone', 'kept']);
    await guard.rebuild(['kept']);
    expect([guard.has('gone'), guard.has('kept')]).toEqual([false, true]);
  });

  it('lets timers run while it is built from a source that never waits', async () => {
    let timerRan = false;
    setTimeout(() => (timerRan = true));
    const guard = createGuard();
    await guard.rebuild(
      (function* () {
        for (let n = 0; !timerRan && n < 1e8; n++) yield 'key';
      })(),
    );
    expect(timerRan).toBe(true);
  });

  it('refuses a second rebuild at once, and a string for a source', async () => {
    const guard = createGuard();
    const { promise, resolve } = deferred<string>();
    const first = guard.rebuild(
      (async function* () {
        yield promise;
      })(),
    );
    await expect(guard.rebuild([])).rejects.toMatchObject({ code: 'BUSY' });
    resolve('a');
    await first;
    await expect(guard.rebuild('abc')).rejects.toThrow(/^keys must be/);
    expect(guard.has('a')).toBe(true);
  });
});

describe("a guard's life", () => {
  const MINUTE = 60_000;
  const load = (key: string) => key;

  it.each(['before', 'while', 'after'])(
    'ends in 10 minutes if built %s the cache is made',
    async (when) => {
      const guard = createGuard();
      const building = when === 'after' ? undefined : guard.rebuild([]);
      if (when === 'before') await building;
      const { cache, errors, pass } = setUp({ guard, load });
      await (building ?? guard.rebuild([]));
      await pass(9 * MINUTE);
      expect([await cache.get('new'), errors]).toEqual([undefined, []]);
      await pass(MINUTE);
      expect([await cache.get('new'), errors]).toMatchObject(['new', [{ code: 'SUSPENDED' }]]);
      await guard.rebuild([]);
      expect(await cache.get('junk')).toBeUndefined();
    },
  );

  it('counts from the start of a rebuild', async () => {
    const guard = createGuard();
    const { cache, pass } = setUp({ guard, load, guardTtl: 100 });
    async function* slowly() {
      await pass(60);
      yield 'row';
    }
    await guard.rebuild(slowly());
    await pass(39);
    expect(await cache.get('new')).toBeUndefined();
    await pass(1);
    expect(await cache.get('new')).toBe('new');
  });

  it('has no end with a guardTtl of Infinity', async () => {
    const guard = createGuard();
    const { cache, pass } = setUp({ guard, load, guardTtl: Infinity });
    await guard.rebuild([]);
    await pass(1e12);
    expect(await cache.get('new')).toBeUndefined();
  });

  it('is renewed by rebuildGuard without a gap, until the cache closes', async () => {
    const guard = createGuard();
    const rows: string[] = [];
    const rebuildGuard = vi.fn(() => guard.rebuild(rows));
    const { cache, errors, pass } = setUp({ guard, load, guardTtl: 100, rebuildGuard });
    await pass(0);
    rows.push('new');
    for (let time = 0; time < 300; time += 10) {
      expect(await cache.get('junk')).toBeUndefined();
      await pass(10);
    }
    expect([await cache.get('new'), errors]).toEqual(['new', []]);
    cache.close();
    rebuildGuard.mockClear();
    await pass(1000);
    expect([rebuildGuard.mock.calls, await cache.get('junk')]).toEqual([[], 'junk']);
  });

  it('ends when rebuilds fail, which are reported and tried again', async () => {
    const guard = createGuard();
    await guard.rebuild([]);
    const rebuildGuard = () => Promise.reject('down');
    const { cache, errors, pass } = setUp({ guard, load, guardTtl: 10_000, rebuildGuard });
    await pass(9000);
    await pass(9000);
    expect([await cache.get('new'), errors]).toEqual(['new', ['down', 'down']]);
  });

  it('is renewed by a read where timers are lost', async () => {
    const guard = createGuard();
    const clock = clockWithoutTimers();
    const { cache } = setUp({ guard, load, clock, rebuildGuard: () => guard.rebuild([]) });
    await settle();
    clock.time = 10 * MINUTE;
    expect(await cache.get('new')).toBe('new');
    await settle();
    expect(await cache.get('junk')).toBeUndefined();
  });

  it('keeps no dropped cache alive', async () => {
    const guard = createGuard();
    const make = () => new WeakRef(new LoadingCache({ maxEntries: 1, guard, load })[INTERNALS]);
    const dropped = make();
    await guard.rebuild([]);
    await settle();
    gc!();
    expect([dropped.deref(), guard.built]).toEqual([undefined, true]);
  });

  it('refuses its options without a BloomGuard', () => {
    expect(() => setUp({ guard: new Set(), guardTtl: 1 })).toThrow('need a guard that is a');
  });
});

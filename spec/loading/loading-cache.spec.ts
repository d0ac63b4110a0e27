import { getEventListeners } from 'node:events';
import { describe, expect, it, vi } from 'vitest';
import { Cache } from '../../lib/cache/cache.js';
import { HotKeys, keepFresh, LoadingCache, scheduleWarmUp } from '../../lib/loading/index.js';
import { type Options, settle, setUp } from './support.js';

const down = new Error('down');

describe('get', () => {
  it('leaves no rejection unhandled, even for reads that nobody awaits', async () => {
    const { cache, loads } = setUp();
    const reads = [cache.get('a'), cache.get('a')];
    // The runner fails on any rejection that is still unhandled after this turn.
    await loads[0].reject(new Error('down'));
    for (const read of reads) await expect(read).rejects.toThrow('down');
  });

  it('makes one origin call for 10,000 concurrent reads of an expired key', async () => {
    const { cache, loads, pass } = setUp({ ttl: 100, timeout: Infinity });
    cache.set('a', 'old');
    await pass(100);
    const reads = Array.from({ length: 10_000 }, () => cache.get('a'));
    await loads[0].resolve('new');
    expect(new Set(await Promise.all(reads))).toEqual(new Set(['new']));
    expect(await cache.get('a')).toBe('new');
    expect(cache.stats()).toMatchObject({ loads: 1, misses: 10_000, hits: 1, size: 1 });
  });

  it('runs the TTL from fulfilment', async () => {
    const { cache, loads, pass } = setUp({ ttl: 100 });
    void cache.get('a');
    await pass(500);
    await loads[0].resolve('A');
    await pass(99);
    expect(cache.peek('a')).toBe('A');
    await pass(1);
    expect([cache.peek('a'), loads.length]).toEqual([undefined, 1]);
  });

  it.each([{}, { refreshAhead: 0.5 }])('shortens each TTL by up to a tenth: %o', (options) => {
    const { cache, clock } = setUp({
      ...options,
      ttl: 1000,
      jitter: undefined,
      maxEntries: 1000,
      seed: 1,
    });
    for (let n = 0; n < 1000; n++) cache.set(`${n}`, 'value');
    const sizeAt = (time: number) => (clock.set(time), cache.size);
    expect(sizeAt(900)).toBe(1000);
    expect(sizeAt(950)).toBeCloseTo(500, -2);
    expect(sizeAt(1000)).toBe(0);
  });

  it('lets the loader set the TTL, or skip caching', async () => {
    const { cache, clock } = setUp({ ttl: 5, load: (key, entry) => ((entry.ttl = +key), key) });
    await cache.getMany(['0', '10', '20']);
    expect(cache.size).toBe(2);
    clock.advance(10);
    expect([cache.peek('10'), cache.peek('20')]).toEqual([undefined, '20']);
  });

  it('gives a failure to every waiter, and does not keep it', async () => {
    const { cache, loads, errors } = setUp();
    const reads = Promise.allSettled([cache.get('a'), cache.get('a')]);
    await loads[0].reject(down);
    expect(await reads).toEqual(Array(2).fill({ status: 'rejected', reason: down }));
    void cache.get('a');
    expect([loads.length, errors.length, cache.stats().loadFailures]).toEqual([2, 0, 1]);
  });

  it('rejects if the loader throws, or chooses a bad TTL or tags', async () => {
    const read = (load: Options['load']) => setUp({ load }).cache.get('a');
    await expect(read((key) => JSON.parse(key) as string)).rejects.toThrow(SyntaxError);
    await expect(read((_, entry) => void (entry.ttl = NaN))).rejects.toThrow(/^ttl must be/);
    await expect(read((_, entry) => void (entry.tags = 'a' as never))).rejects.toThrow(
      /^tags must/,
    );
  });

  it('holds more flights than entries', async () => {
    const { cache, loads } = setUp({ maxEntries: 1 });
    const keys = ['a', 'b', 'c'];
    const reads = [...keys, ...keys].map((key) => cache.get(key));
    for (const load of loads) await load.resolve(load.key);
    expect([await Promise.all(reads), loads.length]).toEqual([[...keys, ...keys], 3]);
  });

  it('takes any key and keeps any value, falsy ones too', async () => {
    const load = vi.fn((key: unknown) => key);
    const cache = new LoadingCache({ maxEntries: 20, load });
    const keys = [0, '', null, false, NaN, '0', '__proto__', {}, {}];
    for (const key of [...keys, ...keys]) expect(await cache.get(key)).toBe(key);
    expect(load).toHaveBeenCalledTimes(keys.length);
  });

  it('answers even if there is no room to store', async () => {
    const { cache, errors } = setUp({ maxEntries: 1, policy: 'noeviction', load: (key) => key });
    expect([await cache.get('a'), await cache.get('b')]).toEqual(['a', 'b']);
    expect(errors).toMatchObject([{ code: 'OOM' }]);
  });

  it('weighs values, and reports their removal', async () => {
    const onRemove = vi.fn();
    const { cache } = setUp({ maxMemory: 1500, sizeOf: () => 1000, onRemove, load: () => {} });
    await cache.get('absent');
    cache.set('a', 'A').set('b', 'B').clear();
    expect(onRemove.mock.calls).toEqual([
      ['a', 'A', 'evicted'],
      ['b', 'B', 'deleted'],
    ]);
  });

  it('does not report the removal of a value that its loader gave back', async () => {
    const onRemove = vi.fn();
    const { cache } = setUp({ onRemove, load: (_, { previous }) => previous });
    cache.set('a', 'A').markStale('a');
    expect([await cache.get('a'), onRemove.mock.calls]).toEqual(['A', []]);
    cache.set('a', 'B');
    expect(onRemove.mock.calls).toEqual([['a', 'A', 'replaced']]);
  });

  it("gives an async listener's failure to onError", async () => {
    const { cache, errors } = setUp({ onRemove: vi.fn().mockRejectedValue(down) });
    cache.set('a', 'A').delete('a');
    await settle();
    expect(errors).toEqual([down]);
  });
});

describe('getMany', () => {
  function setUpBatches(options?: Options) {
    const batches: string[][] = [];
    const loadMany: Options['loadMany'] = async (keys, { entries }) => {
      batches.push(keys);
      for (const [key, entry] of entries) entry.tags = [`tag:${key}`];
      return new Map(keys.filter((key) => key !== 'x').map((key) => [key, key.toUpperCase()]));
    };
    return { batches, ...setUp({ loadMany, ...options }) };
  }

  it('loads together only what is neither cached nor in flight', async () => {
    const { cache, loads, batches } = setUpBatches();
    cache.set('a', 'cached');
    void cache.get('b');
    const read = cache.getMany(['d', 'a', 'x', 'b', 'c', 'd']);
    const joined = cache.get('c');
    await loads[0].resolve('joined');
    expect([...(await read)].join(' ')).toBe('d,D a,cached b,joined c,C');
    expect([await joined, await cache.get('x')]).toEqual(['C', undefined]);
    expect([batches, loads.length]).toEqual([[['d', 'x', 'c']], 1]);
    expect([cache.deleteTag('tag:c'), cache.peek('d')]).toEqual([1, 'D']);
  });

  it('splits at maxBatchSize, and serves get too if there is no load', async () => {
    const { cache, batches } = setUpBatches({ maxBatchSize: 2, load: undefined });
    await cache.getMany(['a', 'b', 'c']);
    expect(await cache.get('d')).toBe('D');
    expect(batches).toEqual([['a', 'b'], ['c'], ['d']]);
  });

  it('refreshes stale keys together', async () => {
    const { cache, batches, pass } = setUpBatches({ ttl: 10, staleWhileRevalidate: 10 });
    cache.set('a', 'old').set('b', 'old');
    await pass(10);
    expect([...(await cache.getMany(['a', 'b'])).values()]).toEqual(['old', 'old']);
    expect(batches).toEqual([['a', 'b']]);
  });

  it('refuses a result that is not a map, rather than remember that nothing exists', async () => {
    const { cache } = setUp({ loadMany: (keys) => keys as never });
    await expect(cache.getMany(['a', 'b'])).rejects.toThrow("loadMany's result must be a Map");
  });
});

describe('"does not exist"', () => {
  it.each([
    [{ ttl: 60_000 }, 5000],
    [{ ttl: 100 }, 100],
    [{ notFound: { ttl: 7 } }, 7],
  ])('is remembered, given %o, for %i ms', async (options, ttl) => {
    const { cache, clock } = setUp({ ...options, load: () => undefined });
    const loadsAt = async (time: number) => (
      clock.set(time),
      await cache.get('a'),
      cache.stats().loads
    );
    expect([await loadsAt(0), await loadsAt(ttl - 1), await loadsAt(ttl)]).toEqual([1, 1, 2]);
  });

  it('is not remembered if that is turned off', async () => {
    const { cache } = setUp({ notFound: false, load: () => undefined });
    await cache.get('a');
    await cache.get('a');
    expect(cache.stats().loads).toBe(2);
  });

  it('has its own bound, and never evicts a value', async () => {
    const { cache } = setUp({ maxEntries: 1, notFound: { maxEntries: 10 }, load: () => undefined });
    cache.set('real', 'value');
    const junk = Array.from({ length: 100 }, (_, n) => `junk${n}`);
    await cache.getMany(junk);
    await cache.getMany(junk);
    expect([cache.peek('real'), cache.stats().loads]).toEqual(['value', 190]);
  });

  it.each(['delete', 'markStale', 'clear'] as const)('is forgotten by %s', async (method) => {
    const { cache, loads } = setUp();
    void cache.get('a');
    await loads[0].resolve(undefined);
    cache[method]('a');
    void cache.get('a');
    expect(loads).toHaveLength(2);
  });

  it('replaces a value whose row has gone', async () => {
    const { cache } = setUp({ staleIfError: 100, load: () => undefined });
    cache.set('a', 'old').markStale('a');
    expect([await cache.get('a'), cache.size]).toEqual([undefined, 0]);
  });
});

describe('stale values', () => {
  it('are not served unless asked for, but reach the loader', async () => {
    const { cache, loads, clock } = setUp();
    cache.set('a', 'old').markStale('a');
    clock.set(-1);
    const read = cache.get('a');
    expect([cache.peek('a'), loads[0].context.previous]).toEqual([undefined, 'old']);
    await loads[0].reject(down);
    await expect(read).rejects.toBe(down);
  });

  it('are served while one refresh runs, and only within the window', async () => {
    const { cache, loads, pass, errors } = setUp({ ttl: 100, staleWhileRevalidate: 50 });
    cache.set('a', 'old');
    await pass(100);
    expect([await cache.get('a'), await cache.get('a'), cache.peek('a')]).toEqual(
      Array(3).fill('old'),
    );
    await loads[0].reject(down);
    expect([errors, await cache.get('a'), cache.stats().staleHits]).toEqual([[down], 'old', 3]);
    await pass(50);
    const read = cache.get('a');
    await loads[1].resolve('new');
    expect([await read, loads.length]).toEqual(['new', 2]);
  });

  it('are avoided by a read late in the TTL', async () => {
    const { cache, loads, pass } = setUp({ ttl: 100, refreshAhead: 0.25 });
    cache.set('a', 'old');
    await pass(74);
    expect([await cache.get('a'), loads.length]).toEqual(['old', 0]);
    await pass(1);
    expect([await cache.get('a'), await cache.get('a'), loads.length]).toEqual(['old', 'old', 1]);
    await loads[0].resolve('new');
    await pass(50);
    expect([await cache.get('a'), cache.stats().misses]).toEqual(['new', 0]);
  });

  it('stand in for a failure within their window, and the fallback after it', async () => {
    const { cache, pass, errors } = setUp({
      ttl: 100,
      staleIfError: 50,
      load: () => Promise.reject(down),
      fallback: (key, error) => `${key} is ${(error as Error).message}`,
    });
    cache.set('a', 'old');
    await pass(149);
    expect(await Promise.all([cache.get('a'), cache.get('a')])).toEqual(['old', 'old']);
    await pass(1);
    expect([await cache.get('a'), cache.size, errors]).toEqual(['a is down', 0, [down, down]]);
  });

  it('are not served for a failure once they have been deleted', async () => {
    const { cache, loads } = setUp({ staleIfError: Infinity });
    cache.set('a', 'old').markStale('a');
    const read = cache.get('a').catch((error: unknown) => error);
    cache.delete('a');
    await loads[0].reject(down);
    expect(await read).toBe(down);
  });
});

describe('tags', () => {
  it('delete the entries that carry them now, absences included', async () => {
    const { cache } = setUp({ load: (_, entry) => void (entry.tags = ['t']) });
    cache.set('a', 'A', { tags: ['t', 'u'] }).set('b', 'B', { tags: ['t'] });
    cache.set('b', 'retagged', { tags: ['u'] });
    await cache.get('absent');
    expect([cache.deleteTag('t'), cache.peek('a'), cache.peek('b')]).toEqual([
      1,
      undefined,
      'retagged',
    ]);
    await cache.get('absent');
    expect(cache.stats().loads).toBe(2);
  });

  it('take no memory once their entries and deletions are past', async () => {
    const { cache } = setUp();
    const churn = (from: number) => {
      for (let n = from; n < from + 30_000; n++) {
        cache.set(`${n}`, 'value', { tags: [`own:${n}`, 'shared'] }).deleteTag(`other:${n}`);
      }
      gc!();
      return process.memoryUsage().heapUsed;
    };
    const before = churn(0);
    expect(churn(30_000) - before).toBeLessThan(500_000);
  });
});

describe('a signal', () => {
  it('detaches its own caller, and aborts the loader when the last has gone', async () => {
    const { cache, loads } = setUp();
    const callers = [new AbortController(), new AbortController()];
    const reads = callers.map(({ signal }) => cache.get('a', { signal }).catch(String));
    callers[0].abort('first');
    expect([await reads[0], loads[0].context.signal.aborted]).toEqual(['first', false]);
    callers[1].abort('second');
    expect([await reads[1], loads[0].context.signal.reason]).toEqual(['second', 'second']);
    await loads[0].resolve('partial');
    void cache.get('a');
    expect([cache.size, loads.length]).toEqual([0, 2]);
  });

  it('does not abort a load that another caller or a refresh needs', async () => {
    const { cache, loads, pass } = setUp({
      ttl: 10,
      staleWhileRevalidate: 1,
      fallback: () => 'no',
    });
    cache.set('refreshed', 'old');
    await pass(10);
    void cache.getMany(['refreshed', 'shared']);
    await pass(1);
    const caller = new AbortController();
    const read = cache.getMany(['refreshed', 'shared'], { signal: caller.signal });
    caller.abort('gone');
    await expect(read).rejects.toBe('gone');
    expect(loads.map(({ context }) => context.signal.aborted)).toEqual([false, false]);
  });

  it('aborts a batch only when none of its keys is wanted', async () => {
    let batchSignal!: AbortSignal;
    const { cache } = setUp({
      loadMany: (_, { signal }) => ((batchSignal = signal), new Promise(() => {})),
    });
    const [all, one] = [new AbortController(), new AbortController()];
    void Promise.allSettled([
      cache.getMany(['a', 'b'], { signal: all.signal }),
      cache.get('b', { signal: one.signal }),
    ]);
    all.abort();
    expect(batchSignal.aborted).toBe(false);
    one.abort();
    expect(batchSignal.aborted).toBe(true);
  });

  it('that has already aborted starts nothing', async () => {
    const { cache, loads } = setUp();
    await expect(cache.get('a', { signal: AbortSignal.abort('late') })).rejects.toBe('late');
    expect(loads).toEqual([]);
  });

  it('carries one listener however many reads share it, and none afterwards', async () => {
    const { cache } = setUp({ load: async (key) => key });
    const { signal } = new AbortController();
    for (let n = 0; n < 50; n++) void cache.get(`${n}`, { signal });
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    await settle();
    expect(getEventListeners(signal, 'abort')).toHaveLength(0);
  });
});

describe('waitUntil', () => {
  it('is given a promise that lasts as long as background work, and never rejects', async () => {
    const work: Promise<void>[] = [];
    const { cache, loads } = setUp({ staleWhileRevalidate: 10, waitUntil: (p) => work.push(p) });
    cache.set('a', 'old').markStale('a');
    await cache.get('a');
    await cache.get('a');
    expect(await Promise.race([...work, settle().then(() => 'pending')])).toBe('pending');
    await loads[0].reject(down);
    expect(await Promise.all(work)).toEqual([undefined]);
  });
});

describe('bad input', () => {
  it.each([
    [{ maxEntries: undefined }, /needs a finite maxEntries/],
    [{ sliding: true }, /^Unknown option sliding/],
    [{ refreshAhead: 1 }, /^refreshAhead must be/],
    [{ notFound: { tll: 1 } }, /^Unknown option tll/],
    [{ notFound: { maxEntries: Infinity, maxMemory: Infinity } }, /^notFound needs a finite/],
    [{ guard: {} }, /^guard must be/],
    [{ origin: { concurrency: 0 } }, /^concurrency must be/],
    [{ origin: { limits: [{ limit: 1, window: 1 }] } }, /^limits must be/],
  ])('%o is refused by name', (options, message) => {
    expect(() => setUp(options as never)).toThrow(message);
  });

  it.each([new Cache({ maxEntries: 1 }), undefined])('includes any other cache: %#', (other) => {
    const message = /^cache must be a LoadingCache/;
    expect(() => keepFresh(other as never, 'a')).toThrow(message);
    expect(() => new HotKeys(other as never)).toThrow(message);
    expect(() => scheduleWarmUp(other as never, () => [], { every: 1 })).toThrow(message);
  });

  it('changes nothing', async () => {
    const { cache, loads } = setUp();
    void cache.get('a');
    expect(() => cache.set('a', 'A', { tags: [1] as never })).toThrow(/^tags must be/);
    expect(() => cache.deleteTag(['t'] as never)).toThrow(/^tag must be/);
    await expect(cache.get('b', { sginal: 1 } as never)).rejects.toThrow(/^Unknown option sginal/);
    await expect(cache.getMany('abc')).rejects.toThrow(/^keys must be/);
    await loads[0].resolve('loaded');
    expect([cache.peek('a'), loads.length]).toEqual(['loaded', 1]);
  });
});

it('refuses a loaded value that only one reader could use', async () => {
  const cache = new LoadingCache({ maxEntries: 1, load: () => new Response('body') });
  await expect(cache.get('k')).rejects.toThrow('can be read only once');
  expect(cache.size).toBe(0);
});

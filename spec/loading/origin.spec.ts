import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  circuitBreaker,
  keyRateLimit,
  LoadingCache,
  OverloadError,
  rateLimit,
} from '../../lib/loading/index.js';
import { clockWithoutTimers, type Options, settle, setUp } from './support.js';

const down = new Error('down');

/** The value, or the reason or code of the error. */
const outcome = (read: Promise<unknown>) =>
  read.catch((error: OverloadError) => error.reason ?? error.code ?? error.message);

afterEach(() => void vi.useRealTimers());

describe('concurrency and the queue', () => {
  it('start loads in order, and shed at once those that do not fit', async () => {
    const { cache, loads, loadedKeys } = setUp({ origin: { concurrency: 2, maxQueue: 2 } });
    for (const key of 'abcdd') void cache.get(key);
    const shed = await cache.get('e').catch((error: unknown) => error);
    expect(shed).toBeInstanceOf(OverloadError);
    expect(shed).toMatchObject({ code: 'OVERLOADED', reason: 'queue-full' });
    expect(cache.stats()).toMatchObject({ active: 2, queued: 2, shed: 1 });
    await loads[1].resolve('B');
    expect(loadedKeys()).toEqual(['a', 'b', 'c']);
  });

  it('hold 10,000 by default', async () => {
    const { cache } = setUp({ timeout: Infinity, origin: { concurrency: 1 } });
    for (let n = 0; n <= 10_000; n++) void cache.get(`${n}`);
    expect([await outcome(cache.get('one more')), cache.stats().shed]).toEqual(['queue-full', 1]);
  });

  it('are left by a load whose callers abort', async () => {
    const { cache, loadedKeys } = setUp({ origin: { concurrency: 1 } });
    const callers = [new AbortController(), new AbortController()];
    callers.forEach(({ signal }, n) => void outcome(cache.get(`${n}`, { signal })));
    void cache.get('last');
    callers[1].abort();
    callers[0].abort();
    await Promise.resolve();
    expect(loadedKeys()).toEqual(['0', 'last']);
    expect(cache.stats()).toMatchObject({ active: 1, queued: 0 });
  });

  it('still count a load that was revoked', () => {
    const { cache } = setUp({ origin: { concurrency: 1 } });
    void cache.get('a');
    cache.delete('a');
    void cache.get('a');
    expect(cache.stats()).toMatchObject({ loads: 1, queued: 1 });
  });

  it('are left by a refresh that was revoked, unless a read has joined it', async () => {
    const options = { ttl: 10, refreshAhead: 0.9, origin: { concurrency: 1 } };
    const { cache, loads, loadedKeys, errors, pass } = setUp(options);
    cache.set('running', 'old').set('useless', 'old').set('joined', 'old');
    await pass(5);
    await cache.getMany(['running', 'useless', 'joined']);
    await pass(5);
    const read = cache.get('joined');
    cache.close();
    for (const load of loads) await load.resolve('new');
    expect([await read, loadedKeys(), errors]).toEqual(['new', ['running', 'joined'], []]);
  });

  it('let a stale value stand in for shed load, without noise', async () => {
    const { cache, errors } = setUp({ staleIfError: 10, origin: { concurrency: 1, maxQueue: 0 } });
    cache.set('a', 'old').markStale('a');
    void cache.get('busy');
    expect([await cache.get('a'), errors]).toEqual(['old', []]);
  });
});

describe('rates', () => {
  it('delay loads until the window has room', async () => {
    const { cache, loads, pass } = setUp({
      origin: { limits: [rateLimit({ limit: 2, window: 100 })] },
    });
    void cache.get('a');
    await pass(60);
    for (const key of 'bcd') void cache.get(key);
    const startedAfter = async (duration: number) => (await pass(duration), loads.length);
    expect([await startedAfter(39), await startedAfter(1)]).toEqual([2, 3]);
    expect([await startedAfter(59), await startedAfter(1)]).toEqual([3, 4]);
  });

  it('keep a failing key from being retried in a storm', async () => {
    const { cache, clock } = setUp({
      load: () => Promise.reject(down),
      origin: { limits: [keyRateLimit({ limit: 2, window: 100 })] },
    });
    const read = (key: string) => outcome(cache.get(key));
    expect([await read('a'), await read('a'), await read('b')]).toEqual(['down', 'down', 'down']);
    clock.advance(30);
    await expect(cache.get('a')).rejects.toMatchObject({ reason: 'key-rate', retryAfter: 70 });
    clock.advance(70);
    expect(await read('a')).toBe('down');
  });

  it('take a key that is over its limit out of a batch', async () => {
    const loadMany = vi.fn((_keys: string[]) => new Map<string, string>());
    const origin = { limits: [keyRateLimit({ limit: 1, window: 100 })] };
    const { cache } = setUp({ loadMany, origin, notFound: false, fallback: () => 'shed' });
    await cache.getMany(['a', 'b']);
    expect(await cache.getMany(['a', 'c', 'd'])).toEqual(new Map([['a', 'shed']]));
    expect(loadMany.mock.lastCall![0]).toEqual(['c', 'd']);
  });
});

describe('limits', () => {
  it('name a bad argument', () => {
    expect(() => rateLimit(5 as never)).toThrow(/^rate must be/);
    expect(() => keyRateLimit({ limit: 0, window: 1 })).toThrow(/^rate must be/);
    expect(() => circuitBreaker({ failures: 0 })).toThrow(/^failures must be/);
  });

  it('all hold at once, and count for each cache apart', async () => {
    const limits = [rateLimit({ limit: 2, window: 10 }), rateLimit({ limit: 3, window: 100 })];
    for (const { cache, loads, pass } of [0, 1].map(() => setUp({ origin: { limits } }))) {
      void cache.getMany(['a', 'b', 'c', 'd']);
      const startedAfter = async (duration: number) => (await pass(duration), loads.length);
      expect([await startedAfter(9), await startedAfter(90), await startedAfter(1)]).toEqual([
        2, 3, 4,
      ]);
    }
  });
});

describe('the breaker', () => {
  const limits = [circuitBreaker({ failures: 2, cooldown: 100 })];

  it('opens on failures in a row, sheds the queue, and closes after a good trial', async () => {
    const { cache, loads, pass } = setUp({ origin: { concurrency: 1, limits } });
    const reads = ['a', 'b', 'c', 'd', 'e'].map((key) => outcome(cache.get(key)));
    await loads[0].reject(down);
    await loads[1].resolve(undefined);
    await loads[2].reject(down);
    await loads[3].reject(down);
    expect(await Promise.all(reads)).toEqual(['down', undefined, 'down', 'down', 'breaker-open']);
    await pass(99);
    await expect(cache.get('f')).rejects.toMatchObject({ reason: 'breaker-open', retryAfter: 1 });
    await pass(1);
    void outcome(cache.get('bad trial'));
    expect(await outcome(cache.get('g'))).toBe('breaker-open');
    await loads[4].reject(down);
    expect(await outcome(cache.get('h'))).toBe('breaker-open');
    await pass(100);
    void cache.get('good trial');
    await loads[5].resolve('up');
    void cache.get('i');
    expect(loads).toHaveLength(7);
  });

  it('counts timeouts, but neither aborts nor a straggler that succeeds', async () => {
    const { cache, loads, pass } = setUp({ timeout: 10, origin: { limits } });
    const caller = new AbortController();
    void outcome(cache.getMany(['a', 'b'], { signal: caller.signal }));
    caller.abort();
    void outcome(cache.getMany(['c', 'd']));
    await pass(5);
    void cache.get('straggler');
    await pass(5);
    await loads[4].resolve('late');
    expect(await outcome(cache.get('e'))).toBe('breaker-open');
  });

  it('can close on a trial that reads other keys', async () => {
    let up = false;
    const { cache, pass } = setUp({
      origin: { limits },
      load: (key, { get }) => (!up ? Promise.reject(down) : key === 'leaf' ? key : get('leaf')),
    });
    await outcome(cache.getMany(['a', 'b']));
    up = true;
    await pass(100);
    expect([await cache.get('a'), await cache.get('b')]).toEqual(['leaf', 'leaf']);
  });
});

describe('a loader that hangs', () => {
  it('is aborted after 30 seconds, and frees its key and its slot', async () => {
    const { cache, loads, pass, loadedKeys } = setUp({ origin: { concurrency: 1 } });
    const reads = ['a', 'a', 'b'].map((key) => outcome(cache.get(key)));
    await pass(29_999);
    expect(loads[0].context.signal.aborted).toBe(false);
    await pass(1);
    expect(loads[0].context.signal.reason).toMatchObject({ code: 'TIMEOUT' });
    await loads[0].resolve('too late');
    await pass(29_999);
    await loads[1].resolve('in time');
    expect(await Promise.all(reads)).toEqual(['TIMEOUT', 'TIMEOUT', 'in time']);
    void cache.get('a');
    expect(loadedKeys()).toEqual(['a', 'b', 'a']);
  });

  it.each(['a', 'other'])('is found by the next read, of %s, if no timer fires', async (next) => {
    const clock = clockWithoutTimers();
    const { cache, loadedKeys } = setUp({ clock, origin: { concurrency: 1 } });
    const read = outcome(cache.get('a'));
    await settle();
    clock.time = 30_000;
    void cache.get(next);
    expect([await read, loadedKeys()]).toEqual(['TIMEOUT', ['a', next]]);
  });

  it("is found by a waiter's own timer if that of the first caller is lost", async () => {
    const { cache, clock, pass } = setUp();
    vi.spyOn(clock, 'setTimer').mockReturnValueOnce(() => {});
    void cache.get('a');
    await pass(10_000);
    const read = outcome(cache.get('a'));
    await pass(20_000);
    expect(await read).toBe('TIMEOUT');
  });

  it('is watched by one timer for all who arrive together, each load to its own time', async () => {
    const { cache, clock, loads, pass } = setUp({ timeout: 100, origin: { concurrency: 2 } });
    const setTimer = vi.spyOn(clock, 'setTimer');
    const ended: string[] = [];
    for (const key of 'aaabc') void outcome(cache.get(key)).then((end) => ended.push(key + end));
    await pass(40);
    await loads[1].resolve('B');
    expect(setTimer).toHaveBeenCalledOnce();
    await pass(60);
    await pass(39);
    expect(ended).toEqual(['bB', 'aTIMEOUT', 'aTIMEOUT', 'aTIMEOUT']);
    await pass(1);
    expect(ended.at(-1)).toBe('cTIMEOUT');
  });

  it('frees its slot even if the runtime refuses to abort its signal', async () => {
    const { cache, pass, loadedKeys } = setUp({ origin: { concurrency: 1 } });
    const abort = vi.spyOn(AbortController.prototype, 'abort').mockImplementation(() => {
      throw new Error('Cannot perform I/O on behalf of a different request');
    });
    onTestFinished(() => abort.mockRestore());
    const read = outcome(cache.get('a'));
    void cache.get('b');
    await pass(30_000);
    expect([await read, loadedKeys()]).toEqual(['TIMEOUT', ['a', 'b']]);
  });

  it('times out under fake timers, and a finished load leaves no timer', async () => {
    vi.useFakeTimers();
    const load = (ms: number) => new Promise((resolve) => ms > 0 && setTimeout(resolve, ms, ms));
    const cache = new LoadingCache({ maxEntries: 10, load });
    const reads = Promise.all([cache.get(5), outcome(cache.get(0))]);
    await vi.advanceTimersByTimeAsync(5);
    expect(vi.getTimerCount()).toBe(1);
    await vi.advanceTimersByTimeAsync(30_000);
    expect([await reads, vi.getTimerCount()]).toEqual([[5, 'TIMEOUT'], 0]);
  });
});

describe('nested loads', () => {
  const origin = { concurrency: 1, maxQueue: 0 };

  it('go to any depth on one slot and no queue', async () => {
    const cache = new LoadingCache<number, number>({
      maxEntries: 10,
      timeout: Infinity,
      origin,
      load: async (n, { get }) => (n === 0 ? 0 : n + (await get(n - 1))!),
    });
    expect(await cache.get(5000)).toBe(12_502_500);
    expect(cache.stats()).toMatchObject({ active: 0, queued: 0 });
  });

  it('go first, and their parent goes on only when it has a slot again', async () => {
    const { cache, loads, loadedKeys } = setUp({ origin: { concurrency: 1 } });
    void cache.getMany(['parent', 'other']);
    const resumed = vi.fn();
    void loads[0].context.get('child').then(resumed);
    await loads[1].resolve('C');
    expect(loadedKeys()).toEqual(['parent', 'child', 'other']);
    expect(resumed).not.toHaveBeenCalled();
    await loads[2].resolve('O');
    expect(resumed).toHaveBeenCalledWith('C');
    expect(cache.stats().active).toBe(1);
  });

  it('keep their slot when every key that they ask for is cached', async () => {
    const { cache, loads, loadedKeys } = setUp({ origin: { concurrency: 1 } });
    void cache.set('cached', 'value').getMany(['parent', 'other']);
    await loads[0].context.getMany(['cached']);
    expect([loadedKeys(), cache.stats().active]).toEqual([['parent'], 1]);
  });

  it.each<[string, Record<string, string>]>([
    ['itself', { a: 'a' }],
    ['a ring', { a: 'b', b: 'c', c: 'a' }],
  ])('that lead back to %s are a clear error', async (_, needs) => {
    const load: Options['load'] = async (key, { get }) => (await settle(), get(needs[key]));
    const { cache } = setUp({ load, origin: { concurrency: 1 } });
    const reads = Object.keys(needs).map((key) => outcome(cache.get(key)));
    expect(new Set(await Promise.all(reads))).toEqual(new Set(['CYCLE']));
  });

  it('are aborted with their parent, and get no fallback', async () => {
    const { cache, loads } = setUp({ fallback: () => 'made up' });
    const caller = new AbortController();
    void outcome(cache.get('parent', { signal: caller.signal }));
    const children = ['failing', 'hanging'].map((key) => outcome(loads[0].context.get(key)));
    await loads[1].reject(down);
    caller.abort(new Error('gone'));
    expect(await Promise.all(children)).toEqual(['down', 'gone']);
    expect([loads[2].context.signal.aborted, cache.stats().active]).toEqual([true, 0]);
  });
});

import { Cache, ManualClock, type RemovalReason } from 'keyloft';
import { describe, expect, it, vi } from 'vitest';

describe('Cache as a map', () => {
  it('tells keys apart as a Map does', () => {
    const keys = [1, '1', 1n, NaN, 1.5, null, undefined, '__proto__', {}, {}, Symbol('s'), 2 ** 40];
    const cache = new Cache<unknown, number>({ maxEntries: 100 });
    keys.forEach((key, value) => cache.set(key, value));
    expect(keys.map((key) => cache.get(key))).toEqual([...keys.keys()]);
    expect(cache.set(-0, 99).get(0)).toBe(99);
    expect(cache.get('constructor')).toBeUndefined();
  });

  it('holds values by reference, and undefined as a value', () => {
    const value = {};
    const cache = new Cache({ maxMemory: '1mb' }).set('object', value).set('nothing', undefined);
    expect(cache.get('object')).toBe(value);
    expect(cache.has('nothing')).toBe(true);
    expect(cache.getOrCompute('nothing', () => 1)).toBeUndefined();
  });

  it('computes a missing value once, and stores nothing if that throws', () => {
    const cache = new Cache<number, number>({ maxEntries: 100 });
    const compute = vi.fn((n: number): number => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)));
    const fibonacci = (n: number) => cache.getOrCompute(n, compute);
    expect(fibonacci(30)).toBe(832_040);
    expect(compute).toHaveBeenCalledTimes(31);
    expect(() => cache.getOrCompute(-1, () => JSON.parse('{') as number)).toThrow(SyntaxError);
    expect(cache.has(-1)).toBe(false);
  });

  it('forgets a computed promise that is rejected, but not what has replaced it', async () => {
    const cache = new Cache<string, Promise<number>>({ maxEntries: 10 });
    const failures = ['a', 'b'].map((key) =>
      cache.getOrCompute(key, () => Promise.reject(new Error())),
    );
    cache.set('b', Promise.resolve(1));
    await Promise.allSettled(failures);
    expect([...cache.keys()]).toEqual(['b']);
  });

  it('visits each surviving key once, whatever changes during iteration', () => {
    const cache = new Cache<number, number>({ maxEntries: 100 });
    for (let key = 0; key < 10; key++) cache.set(key, -key);
    const visited = [];
    for (const [key] of cache) {
      visited.push(key);
      cache.delete(key);
      cache.delete(key + 1);
      cache.set(key + 50, 0);
    }
    expect(visited).toEqual([0, 2, 4, 6, 8]);
    expect(new Set(cache.keys())).toEqual(new Set([50, 52, 54, 56, 58]));
    expect([...cache.values()]).toEqual([0, 0, 0, 0, 0]);
  });

  it('counts hits, misses, evictions and expirations', () => {
    const clock = new ManualClock();
    const cache = new Cache({ maxEntries: 2, policy: 'allkeys-fifo', clock });
    cache.set('a', 1).set('b', 2, { ttl: 5 }).set('c', 3);
    clock.advance(5);
    for (const key of 'abcc') cache.get(key);
    cache.has('c');
    cache.peek('x');
    expect(cache.stats()).toMatchObject({
      hits: 2,
      misses: 2,
      evictions: 1,
      expirations: 1,
      size: 1,
    });
  });

  it.each([
    [undefined, /options must be an object/],
    [{}, /needs a finite maxEntries or maxMemory/],
    [{ maxEntries: Infinity }, /needs a finite/],
    [{ max: 5 }, /Unknown option max/],
    [{ maxEntries: 0 }, /maxEntries must be/],
    [{ maxEntries: 1.5 }, /maxEntries must be/],
    [{ maxEntries: '5' }, /maxEntries must be/],
    [{ maxMemory: '64 megs' }, /maxMemory must be/],
    [{ maxEntries: 1, policy: 'lru' }, /policy must be one of/],
    [{ maxEntries: 1, ttl: NaN }, /ttl must be/],
    [{ maxEntries: 1, jitter: 2 }, /jitter must be/],
    [{ maxEntries: 1, clock: Date }, /clock must be/],
  ])('refuses the options %j', (options, message) => {
    expect(() => new Cache(options as never)).toThrow(message);
  });

  it.each([{ ttl: NaN }, { ttl: '5' }, { ttl: 5, tll: 5 }, 5, null])(
    'refuses the entry options %j and changes nothing',
    (options) => {
      const cache = new Cache({ maxEntries: 1 }).set('a', 1);
      expect(() => cache.set('a', 2, options as never)).toThrow(/ttl|options/);
      expect(cache.get('a')).toBe(1);
    },
  );
});

describe('a refused configure', () => {
  it.each(['allkeys-fifo', 'allkeys-lfu'] as const)('keeps what %s has learned', (policy) => {
    const survivors = (meddle: (cache: Cache) => void) => {
      const cache = new Cache({ maxEntries: 2, policy, seed: 1 }).set('a', 1).set('b', 2);
      for (const key of `${'b'.repeat(100)}a`) cache.get(key);
      meddle(cache);
      return new Set(cache.set('c', 3).keys());
    };
    const refused = survivors((cache) => {
      expect(() => cache.configure({ policy: 'noeviction', maxEntries: 1 })).toThrow(/^OOM/);
    });
    expect(refused).toEqual(survivors(() => {}));
  });

  it('leaves the bounds alone when sizeOf throws', () => {
    const cache = new Cache({ maxEntries: 2, sizeOf: () => NaN }).set('a', 1);
    expect(() => cache.configure({ maxEntries: 1, maxMemory: '1mb' })).toThrow(/sizeOf/);
    expect(cache.set('b', 2).size).toBe(2);
  });
});

describe('removal events', () => {
  it('give the reason', () => {
    const clock = new ManualClock();
    const events: [string, number, RemovalReason][] = [];
    {
      using cache = new Cache<string, number>({
        maxEntries: 2,
        policy: 'allkeys-lru',
        clock,
        onRemove: (...event) => events.push(event),
      });
      cache.set('a', 1).set('a', 2).set('a', 2).set('b', 3, { ttl: 5 }).set('c', 4);
      clock.advance(5);
      cache.delete('c');
      cache.set('d', 5);
    }
    expect(events).toEqual([
      ['a', 1, 'replaced'],
      ['a', 2, 'evicted'],
      ['b', 3, 'expired'],
      ['c', 4, 'deleted'],
      ['d', 5, 'deleted'],
    ]);
  });

  it('go on after a listener throws, and its error goes to onError', () => {
    const onError = vi.fn();
    const onRemove = (key: string) => {
      throw new Error(key);
    };
    new Cache({ maxEntries: 5, onRemove, onError }).set('a', 1).set('b', 2).clear();
    expect(onError.mock.calls).toEqual([[new Error('a')], [new Error('b')]]);
  });

  it('are all delivered even if onError throws', () => {
    const onRemove = vi.fn((key: string) => JSON.parse(key) as void);
    const onError = (error: unknown) => {
      throw error;
    };
    const cache = new Cache({ maxEntries: 5, onRemove, onError }).set('{', 1).set('2', 2);
    expect(() => cache.clear()).toThrow(SyntaxError);
    cache.set('3', 3).delete('3');
    expect(onRemove.mock.calls.map(([key]) => key)).toEqual(['{', '2', '3']);
  });

  it("send an async listener's rejection to onError", async () => {
    const error = await new Promise((onError) => {
      const onRemove = (): unknown => Promise.reject(new Error('late'));
      new Cache({ maxEntries: 1, onRemove, onError }).set('a', 1).clear();
    });
    expect(error).toEqual(new Error('late'));
  });

  it('never name a value that has grown and stays, and name one that leaves only once', () => {
    const events: string[] = [];
    const cache = new Cache<string, { bytes: number }>({
      maxMemory: 1000,
      policy: 'allkeys-fifo',
      sizeOf: ({ bytes }) => bytes,
      onRemove: (key, _, reason) => events.push(`${key} ${reason}`),
    });
    const value = { bytes: 100 };
    cache.set('a', value).set('b', { bytes: 500 });
    cache.set('a', Object.assign(value, { bytes: 600 }));
    expect(events).toEqual(['b evicted']);
    cache.set('a', Object.assign(value, { bytes: 2000 }));
    expect(events).toEqual(['b evicted', 'a evicted']);
  });

  it('let a listener write, in a chain of any length', () => {
    const cache: Cache<number, number> = new Cache({
      maxEntries: 1,
      onRemove: (key) => key < 50_000 && cache.set(key + 2, cache.size),
    });
    cache.set(0, 0).set(1, 0);
    expect([...cache]).toEqual([[50_001, 1]]);
  });
});

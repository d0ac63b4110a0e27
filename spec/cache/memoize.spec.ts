import { isDeepStrictEqual } from 'node:util';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { structuralKey } from '../../lib/cache/memoize-structure.js';
import { memoize, type MemoizeOptions } from '../../lib/cache/memoize.js';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { deferred, settle } from '../loading/support.js';
import { liveBytes } from '../support/heap.js';

/** Returns a new number from each call that is not remembered. */
function counter(options?: MemoizeOptions<(...args: unknown[]) => number>) {
  let calls = 0;
  return memoize((..._args: unknown[]) => ++calls, options);
}

describe('memoize', () => {
  const lookalikes = [0, -0, 1, -1, -2, '1', 1n, NaN, '', null, undefined, true, 'true', {}, {}];
  const args = fc.array(fc.constantFrom<unknown>(...lookalikes), { maxLength: 3 });
  const step = fc.record({
    action: fc.constantFrom('call', 'call', 'call', 'invalidate'),
    receiver: fc.constantFrom(undefined, undefined, {}, {}, 1),
    pick: fc.nat(7),
  });

  it.each([1, 3, 1000])('tells every call from every other, with room for %i', (maxEntries) => {
    const lists = fc.array(args, { minLength: 8, maxLength: 8 });
    fc.assert(
      fc.property(lists, fc.array(step, { size: 'medium' }), (lists, steps) => {
        const next = counter({ maxEntries });
        let known: { receiver: unknown; args: unknown[]; result: number }[] = [];
        let calls = 0;
        for (const { action, receiver, pick } of steps) {
          const args = lists[pick];
          const same = known.filter(
            (call) =>
              call.args.length === args.length &&
              call.args.every((arg, position) => Object.is(arg, args[position])),
          );
          if (action === 'invalidate') {
            const found = next.invalidate(...args);
            if (maxEntries === 1000) expect(found).toBe(same.length > 0);
            known = known.filter((call) => !same.includes(call));
            continue;
          }
          const earlier = same.findLast((call) => call.receiver === receiver);
          const result = next.apply(receiver, args);
          if (result > calls) {
            if (maxEntries === 1000) expect(earlier).toBeUndefined();
            known.push({ receiver, args, result: ++calls });
          } else {
            expect(result).toBe(earlier?.result);
          }
        }
      }),
    );
  });

  it('tells apart many arguments that look alike, as they come and go', () => {
    const steps = Array.from({ length: 200 }, (_, n) => [n, n + 0.5, `${n}`, `${n}.png`]).flat();
    const next = counter();
    const callAll = () => steps.map((step) => next('first', step));
    const results = callAll();
    expect([new Set(results).size, callAll()]).toEqual([800, results]);
    for (const step of steps.slice(10)) next.invalidate('first', step);
    const renewed = results.map((result) => (result > 10 ? result + 790 : result));
    expect([callAll(), callAll()]).toEqual([renewed, renewed]);
  });

  it('keeps its results when it meets many arguments that the engine hashes alike', () => {
    const next = counter();
    const callAll = () => Array.from({ length: 200 }, (_, n) => next('first', String(n * 2 ** 17)));
    const results = callAll();
    expect([new Set(results).size, callAll()]).toEqual([200, results]);
    expect([next.invalidate('first', '0'), next('first', '0')]).toEqual([true, 201]);
  });

  it('remembers undefined, but not a throw', () => {
    const fn = vi.fn<() => void>().mockImplementationOnce(() => {
      throw new Error('once');
    });
    const remembered = memoize(fn);
    expect(remembered).toThrow('once');
    expect([remembered(), remembered(), fn.mock.calls.length]).toEqual([undefined, undefined, 2]);
  });

  it('recurses', () => {
    const paths = memoize((x: number, y: number): bigint =>
      x === 0 || y === 0 ? 1n : paths(x - 1, y) + paths(x, y - 1),
    );
    expect(paths(40, 40)).toBe(107507208733336176461620n);
    expect(paths.stats().misses).toBe(41 * 41 - 1);
  });

  it('is bounded by default, and lets go of the arguments that it evicts', () => {
    const next = counter();
    const fill = (from: number) => {
      for (let n = from; n < from + 50_000; n++) next(n, 'b', n);
    };
    fill(0);
    const before = liveBytes();
    fill(50_000);
    expect(next.stats()).toMatchObject({ size: 10_000, evictions: 90_000 });
    expect(liveBytes() - before).toBeLessThan(1e6);
  });

  it('keeps within maxMemory, arguments included', () => {
    const next = counter({ maxMemory: '4mb' });
    for (let n = 0; n < 40_000; n++) next(n, ['x'.repeat(100), n].join());
    const { memory } = next.stats();
    const whenFull = liveBytes();
    next.clear();
    const held = whenFull - liveBytes();
    expect(held / memory).toBeGreaterThan(0.75);
    expect(held / 2 ** 22).toBeLessThan(1.25);
  });

  it('expires, clears and counts', () => {
    const clock = new ManualClock();
    const next = counter({ ttl: 10, clock });
    expect([next(1, 2), next(1, 2)]).toEqual([1, 1]);
    clock.advance(10);
    expect(next(1, 2)).toBe(2);
    next.clear();
    expect(next(1, 2)).toBe(3);
    expect(next.stats()).toMatchObject({ hits: 1, misses: 3, expirations: 1, size: 1 });
  });

  it('restarts a sliding TTL at each call', () => {
    const clock = new ManualClock();
    const next = counter({ ttl: 10, sliding: true, clock });
    const callAfter = (pause: number) => (clock.advance(pause), next(1, 2));
    expect([0, 6, 6, 6, 6, 10].map(callAfter)).toEqual([1, 1, 1, 1, 1, 2]);
  });

  it('still answers when there is no room for the result', () => {
    const onError = vi.fn();
    const next = counter({ maxEntries: 1, policy: 'noeviction', onError });
    expect([next('a'), next('b'), next('a')]).toEqual([1, 2, 1]);
    expect(onError).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ code: 'OOM' }));
  });

  it('identifies calls by a key function, still for each object apart', () => {
    const next = counter({ key: (user) => (user as { id: number }).id });
    expect([next({ id: 1 }), next({ id: 1 }), next.call({}, { id: 1 })]).toEqual([1, 1, 2]);
    expect(next.invalidate({ id: 1 })).toBe(true);
    expect(next.stats().size).toBe(0);
  });

  it("keeps the function's name and length, and names a bad option", () => {
    expect([memoize(Math.max).name, memoize(Math.max).length]).toEqual(['max', 2]);
    expect(() => memoize(Math.max, { max: 1 } as never)).toThrow(/^Unknown option max/);
    expect(() => memoize(Math.max, { ttl: NaN })).toThrow(/^ttl must be/);
    expect(() => memoize(1 as never)).toThrow(/^fn must be/);
  });
});

describe('memoize, with promises', () => {
  function setUp(options?: MemoizeOptions<(id: string, page?: number) => Promise<string>>) {
    const calls: ReturnType<typeof deferred<string>>[] = [];
    const fetchPage = memoize((_id: string, _page?: number) => {
      calls.push(deferred());
      return calls.at(-1)!.promise;
    }, options);
    return { calls, fetchPage };
  }

  it('shares a flight past its TTL and under eviction, and times it from fulfilment', async () => {
    const clock = new ManualClock();
    const { calls, fetchPage } = setUp({ maxEntries: 1, ttl: 10, clock });
    const first = fetchPage('a', 1);
    void fetchPage('b', 1);
    calls[1].resolve('B');
    await settle();
    clock.advance(100);
    expect(fetchPage('a', 1)).toBe(first);
    calls[0].resolve('A');
    await first;
    clock.advance(9);
    expect(fetchPage('a', 1)).toBe(first);
    clock.advance(1);
    expect(fetchPage('a', 1)).not.toBe(first);
  });

  it('forgets a rejection before its callers hear of it', async () => {
    const { calls, fetchPage } = setUp();
    const retried = fetchPage('a').catch(() => fetchPage('a'));
    calls[0].reject(new Error('down'));
    await settle();
    calls[1].resolve('A');
    expect(await retried).toBe('A');
  });

  it.each(['invalidate', 'clear'] as const)('keeps no call that %s overtook', async (method) => {
    const { calls, fetchPage } = setUp();
    const old = fetchPage('a', 1);
    fetchPage[method]('a', 1);
    void fetchPage('a', 1);
    calls[1].resolve('new');
    calls[0].resolve('old');
    expect([await old, await fetchPage('a', 1), calls.length]).toEqual(['old', 'new', 2]);
  });

  it('forgets a call that the runtime has dropped, and rejects for those who join', async () => {
    const { calls, fetchPage } = setUp();
    const dropped = fetchPage('a', 1);
    vi.spyOn(dropped, 'then').mockImplementation((_, fail) => Promise.reject('ended').catch(fail));
    await fetchPage('a', 1).catch(() => {});
    expect([fetchPage('a', 1) === dropped, calls.length]).toEqual([false, 2]);
  });

  it('forgets a call that is both pending and stored', () => {
    let calls = 0;
    const again = memoize((id: string): unknown =>
      ++calls === 1 ? (again(id), new Promise(() => {})) : calls,
    );
    again('a');
    again.invalidate('a');
    expect(again('a')).toBe(3);
  });

  it('tries again when a call has hung, and stores whichever is fulfilled first', async () => {
    const clock = new ManualClock();
    const resolvers: ((value: string) => void)[] = [];
    const slow = memoize(
      (_a: number, _b: number) => new Promise((resolve) => resolvers.push(resolve)),
      { clock },
    );
    const first = slow(1, 2);
    clock.advance(59_999);
    expect(slow(1, 2)).toBe(first);
    clock.advance(1);
    const second = slow(1, 2);
    expect([second === first, slow(1, 2) === second]).toEqual([false, true]);
    resolvers[0]('first');
    resolvers[1]('second');
    expect([await first, await second, await slow(1, 2)]).toEqual(['first', 'second', 'first']);
  });

  it.each(['are many', 'are cleared'])('lets go of hung calls when they %s', async (how) => {
    const clock = new ManualClock();
    const hang = memoize((_a: unknown, _b: unknown) => new Promise(() => {}), { clock });
    const argument = ((held) => (void hang(held, 0), new WeakRef(held)))({});
    clock.advance(60_000);
    if (how === 'are cleared') hang.clear();
    else for (let n = 0; n < 10_000; n++) void hang(n, 0);
    await new Promise(setImmediate);
    gc!();
    expect([argument.deref(), hang.stats().size]).toEqual([undefined, 0]);
  });

  it('runs a lazy thenable once', async () => {
    const then = vi.fn((resolve: (value: number) => void) => resolve(1));
    // oxlint-disable-next-line unicorn/no-thenable
    const query = memoize(() => ({ then }));
    expect([await query(), await query(), then.mock.calls.length]).toEqual([1, 1, 1]);
  });
});

describe('structural keys', () => {
  it('ignore identity and the order of members', () => {
    const next = counter({ structural: true });
    const query = { a: 1, b: [new Date(5), /x/g], c: new Set([1, 2]), d: Uint8Array.of(1) };
    const { a, b, d } = structuredClone(query);
    expect([next(query, 1), next({ d, c: new Set([2, 1]), b, a }, 1)]).toEqual([1, 1]);
    expect(next(runInNewContext('({ a: [new Map([[1, 2], [3, 4]])] })'))).toBe(2);
    expect(next({ a: [new Map().set(3, 4).set(1, 2)] })).toBe(2);
    query.a = 2;
    expect(next(query, 1)).toBe(3);
  });

  it('tell apart what JSON would not', () => {
    class Secret {
      constructor(readonly open = 1) {}
    }
    const values = [
      [{}, [], new Map(), new Set(), new Date(0), new Date(0).toISOString(), new Date(NaN)],
      [0, -0, 0n, '0', '0n', NaN, null, undefined, 'null', Infinity, { a: undefined }],
      [[undefined], new Array(1), Object.assign([], { a: 1 }), ['a', 'b'], ['a,b'], [['a'], 'b']],
      [
        new Set([1]),
        [1],
        Uint8Array.of(1),
        Int8Array.of(1),
        Buffer.of(1),
        new Map([[1, 1]]),
        { 1: 1 },
      ],
      [new Secret(), new Secret(), { open: 1 }, () => 1, () => 1, Object.create({ a: 1 })],
      [Symbol('a'), Symbol('a'), Symbol.for('a'), { [Symbol('a')]: 1 }, /a/, /a/g, '/a/'],
      [1, -1, 1.5, 2 ** 8, 2 ** 16, 2 ** 24, 2 ** 31, -(2 ** 31), 2 ** 32, 2 ** 32 - 1, true],
      [false, 't', 'N', -Infinity, 0.1 + 0.2, 0.3, Number.MIN_VALUE, [true, null], [null, true]],
      [[[1], 2], [[1, 2]], [[], 1, 2], Array(64).fill(0), [Array(63).fill(0), 0]],
      [JSON.parse('{"__proto__":1}'), new Error('a'), new Error('b')],
    ].flat();
    expect(new Set(values.map((value) => structuralKey(value))).size).toBe(values.length);
  });

  it('agree with deep equality', () => {
    const value = fc.anything({
      key: fc.constantFrom('a', 'b', '=', ','),
      values: [fc.constantFrom(1, 1n, '1', '"1:1', ',', null)],
      maxKeys: 2,
      maxDepth: 2,
      withMap: true,
      withSet: true,
    });
    fc.assert(
      fc.property(value, value, (a, b) => {
        expect(structuralKey(structuredClone(a))).toBe(structuralKey(a));
        expect(structuralKey(a) === structuralKey(b)).toBe(isDeepStrictEqual(a, b));
      }),
      { numRuns: 2000 },
    );
  });

  it('stay the same however many other shapes come between', () => {
    const shapes = Array.from({ length: 1000 }, (_, n) => ({ id: 1, [`field${n}`]: 2 }));
    const keys = shapes.map((shape) => structuralKey(shape));
    expect(new Set(keys).size).toBe(shapes.length);
    expect(shapes.map(({ id, ...rest }) => structuralKey({ ...rest, id }))).toEqual(keys);
  });

  it.each([200, 40_000])('stay the same for objects of %i fields', (width) => {
    const fields = Array.from({ length: width }, (_, n) => [`field${n}`, n]);
    const keyOf = (pairs: typeof fields) => structuralKey(Object.fromEntries(pairs));
    const key = keyOf(fields);
    expect([keyOf(fields), keyOf(fields.toReversed())]).toEqual([key, key]);
    expect(keyOf(fields.with(-1, ['other', width - 1]))).not.toBe(key);
  });

  it('take every NaN for the same', () => {
    const [odd] = new Float64Array(BigUint64Array.of(0xfff8_0000_0000_0001n).buffer);
    expect(structuralKey(odd)).toBe(structuralKey(NaN));
  });

  it.each([false, true])('expire and are counted like others, with sliding %s', (sliding) => {
    const clock = new ManualClock();
    const next = counter({ structural: true, ttl: 100, sliding, clock });
    const results = [0, 60, 60, 100].map((wait) => {
      clock.advance(wait);
      return next({ id: 1 });
    });
    expect(results).toEqual(sliding ? [1, 1, 1, 2] : [1, 1, 2, 3]);
    expect(next.stats().hits).toBe(sliding ? 2 : 1);
    expect(next.call({}, { id: 1 })).toBe(results[3] + 1);
  });

  it('refuse a cycle, and a graph that unfolds without end', () => {
    const cycle: unknown[] = [];
    cycle.push(cycle, cycle);
    expect(() => structuralKey(cycle)).toThrow(/circular/);
    let graph: unknown = 'x'.repeat(10_000);
    for (let level = 0; level < 100; level++) graph = [graph, graph];
    expect(() => structuralKey(graph)).toThrow(/may not exceed/);
  });
});

it('hands out a promise that has members of its own as it is', async () => {
  const promise = Object.assign(Promise.resolve(1), { cancel() {} });
  const fn = memoize(() => promise);
  expect(fn()).toBe(promise);
  await promise;
  expect(fn()).toBe(promise);
});

it('gives those who join a call in workerd its members, its failure and, later, its promise', async () => {
  vi.stubGlobal('navigator', { userAgent: 'Cloudflare-Workers' });
  onTestFinished(() => void vi.unstubAllGlobals());
  const cancel = () => {};
  const source = vi.fn((fails: boolean) =>
    Object.assign(fails ? Promise.reject(new Error('down')) : Promise.resolve(1), { cancel }),
  );
  const fn = memoize(source);
  const [first, joiner] = [fn(false), fn(false)];
  expect(joiner.cancel).toBe(cancel);
  expect(await joiner).toBe(1);
  expect(fn(false)).toBe(first);
  const failing = [fn(true), fn(true)];
  fn.clear();
  for (const call of failing) await expect(call).rejects.toThrow('down');
  expect(source).toHaveBeenCalledTimes(2);
});

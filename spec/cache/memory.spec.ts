import { getHeapStatistics } from 'node:v8';
import { Cache, Database, memoize, type CacheSettings } from 'keyloft';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { parseMemorySize } from '../../lib/core/settings.js';
import { liveBytes } from '../support/heap.js';

const text = (id: number, length: number, fill = 'x') => [id, fill.repeat(length)].join('');
const many = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n));

function estimateOverHeap(
  entry: (id: number) => [unknown, unknown],
  options: CacheSettings<unknown, unknown> = {},
) {
  const before = liveBytes();
  const cache = new Cache({ maxMemory: '6mb', ...options });
  for (let id = 0, full = 0; full < 500; id++) {
    cache.set(...entry(id));
    if (cache.size <= id) full++;
  }
  const heap = liveBytes() - before;
  return cache.stats().memory / heap;
}

describe('the memory estimate is within 25% of the heap', () => {
  it.each<CacheSettings<unknown, unknown>>([
    { policy: 'allkeys-lru' },
    { policy: 'allkeys-lfu' },
    { policy: 'allkeys-fifo' },
    { policy: 'volatile-ttl', ttl: 1e6 },
    { ttl: 1e6, sliding: true },
  ])('for bare overhead with %j', (options) => {
    expect(Math.abs(estimateOverHeap((id) => [id, id], options) - 1)).toBeLessThan(0.25);
  });
});

describe('memory', () => {
  it('does not hold the text from which the latest key was cut', () => {
    const cache = new Cache({ maxMemory: '1mb' });
    const before = liveBytes();
    (() => cache.getOrCompute(text(1, 20e6).slice(0, 30), () => 1))();
    expect(liveBytes() - before).toBeLessThan(2e6);
    expect(cache.size).toBe(1);
  });

  it('holds no object key that has been missed, or has left', async () => {
    const cache = new Cache({ maxEntries: 5 });
    const uses = [(key: {}) => cache.get(key), (key: {}) => cache.set(key, 1).delete(key)];
    for (const use of uses) {
      const key = ((held) => (use(held), new WeakRef(held)))({});
      await new Promise(setImmediate);
      gc!();
      expect(key.deref()).toBeUndefined();
    }
  });

  it.each([{ maxEntries: 1 }, { maxMemory: 2000 }])(
    'holds no object key whose write was refused under %o',
    async (bound) => {
      const cache = new Cache({ ...bound, policy: 'noeviction' }).set('a', text(1, 1200));
      const refuse = (key: {}) => {
        expect(() => cache.set(key, text(2, 1200))).toThrow('OOM');
        return new WeakRef(key);
      };
      const key = refuse({});
      await new Promise(setImmediate);
      gc!();
      expect(key.deref()).toBeUndefined();
      expect(cache.size).toBe(1);
    },
  );

  it.each([
    ['an object', () => ({})],
    ['a symbol', () => Symbol()],
  ])('finds %s whose write evicted enough to shrink the index', (_, newKey) => {
    const cache = new Cache({ maxMemory: '1mb' });
    for (let i = 0; i < 5000; i++) cache.set(newKey(), i);
    const key = newKey();
    cache.set(key, text(1, 800_000));
    expect(cache.size).toBeLessThan(2000);
    expect(cache.has(key)).toBe(true);
  });

  it('is reported the same without maxMemory', () => {
    const memories = [{ maxMemory: '1mb' }, { maxEntries: 100 }].map((bound) => {
      const cache = new Cache(bound).set('a', text(1, 100)).set('b', [1]);
      const first = cache.stats().memory;
      return [first, cache.set('a', text(1, 900)).stats().memory];
    });
    expect(memories[1]).toEqual(memories[0]);
    expect(memories[0][1] - memories[0][0]).toBe(800);
  });

  it('is estimated from a sample when many entries have never been weighed', () => {
    let weighings = 0;
    const cache = new Cache<number, number>({
      maxEntries: 1e6,
      sizeOf: (value) => (weighings++, value),
    });
    for (let key = 0; key < 50_000; key++) cache.set(key, key % 2 ? 1000 : 10);
    const { memory } = cache.stats();
    expect(weighings).toBeLessThanOrEqual(4096);
    cache.configure({ maxMemory: '1gb' });
    expect(memory / cache.stats().memory).toBeCloseTo(1, 1);
  });

  it('becomes exact as statistics are taken, and then counts one huge value once', () => {
    const cache = new Cache<number, number>({ maxEntries: 1e6, sizeOf: (value) => value });
    for (let key = 0; key < 20_000; key++) cache.set(key, 1);
    const before = many(10, () => cache.stats().memory).at(-1)!;
    expect(cache.set(7, 1e7 + 1).stats().memory).toBe(before + 1e7);
  });

  it('charges for an instance whose fields are all hidden', () => {
    const cache = new Cache({ maxMemory: '100kb' });
    for (let id = 0; id < 1000; id++) cache.set(id, new WeakMap());
    expect(cache.size).toBeLessThan(200);
  });

  it('is estimated for cycles and for any depth', () => {
    const first: { next?: object } = {};
    first.next = many(100_000, () => 0).reduce<object>((next) => ({ next }), first);
    expect(new Cache({ maxMemory: '1gb' }).set('a', first).stats().memory).toBeGreaterThan(3e6);
  });

  it('is estimated without calling getters, or walking the holes of an array', () => {
    const endless = (): object => ({
      get next() {
        return endless();
      },
    });
    const holes = Object.assign([], { 4e9: 1 });
    expect(new Cache({ maxMemory: '1kb' }).set(1, endless()).set(2, holes).size).toBe(2);
  });

  it('counts a large buffer once, however many views share it', () => {
    const buffer = new Uint8Array(1e6);
    const cache = new Cache({ maxMemory: '4mb' });
    for (let at = 0; at < 1000; at++) cache.set(at, buffer.subarray(at, at + 10));
    expect(cache.stats().memory / 1e6).toBeCloseTo(1.3, 1);
  });

  it('stays near the bound when small entries give way to larger ones', () => {
    const before = liveBytes();
    const cache = new Cache({ maxMemory: '6mb', policy: 'allkeys-lru' });
    for (let id = 0; id < 90_000; id++) cache.set(id, id);
    for (let id = 0; id < 40_000; id++) cache.set(-id, text(id, 350));
    expect((liveBytes() - before) / cache.stats().memory).toBeLessThan(1.25);
  });

  it('is summed correctly when sizeOf removes entries', () => {
    const sizeOf = (value: number, key: number) => (cache.delete(key + 1), value);
    const cache: Cache<number, number> = new Cache({ maxEntries: 10, sizeOf });
    for (const key of [2, 5, 1, 4, 7]) cache.set(key, key * 1000);
    expect(Math.floor(cache.stats().memory / 1000)).toBe(1 + 4 + 7);
  });

  it('is not taken up front, and is given back', () => {
    const before = liveBytes();
    const cache = new Cache({ maxEntries: 1e7 });
    expect(liveBytes() - before).toBeLessThan(5e5);
    for (let key = 0; key < 200_000; key++) cache.set(key, key);
    expect(liveBytes() - before).toBeGreaterThan(5e6);
    for (let key = 10; key < 200_000; key++) cache.delete(key);
    expect(liveBytes() - before).toBeLessThan(5e5);
    expect(cache.size).toBe(10);
  });

  it('is given in the units that Redis uses', () => {
    const sizes = ['100', '100b', '1k', '1kb', '1.5 MB', '2g', '1GB', 7, 'mb', '-1', '1e3'];
    expect(sizes.map(parseMemorySize)).toEqual([
      100,
      100,
      1e3,
      1024,
      1.5 * 2 ** 20,
      2e9,
      2 ** 30,
      7,
      NaN,
      NaN,
      NaN,
    ]);
  });
});

describe('a percentage', () => {
  it("is a share of the heap's limit", () => {
    const { heap_size_limit: limit } = getHeapStatistics();
    expect(['25%', '101%'].map(parseMemorySize)).toEqual([Math.floor(limit / 4), NaN]);
    const cache = new Cache({ maxMemory: '10%', sizeOf: () => limit / 35 });
    for (let key = 0; key < 9; key++) cache.set(key, key);
    expect(cache.size).toBe(3);
    expect(new Database({ maxMemory: '10%' }).dbsize()).toBe(0);
  });

  it('is refused where the runtime states no limit', () => {
    const spy = vi.spyOn(process, 'getBuiltinModule').mockReturnValue(undefined);
    onTestFinished(() => spy.mockRestore());
    expect(() => new Cache({ maxMemory: '25%' })).toThrow(/states no heap limit/);
  });
});

it.each([
  ['8mb', true],
  ['1gb', false],
])('lets frozen long texts of one length collide under %s: %s', (maxMemory, collides) => {
  const cache = new Cache({ maxMemory: maxMemory as '8mb' });
  const write = (id: number) => cache.set(id, Object.freeze({ body: `${id}`.padEnd(21_000, '.') }));
  write(0);
  // This is how a text gets into the engine's table, where each of its length slows the next.
  const intern = vi.spyOn(Object.prototype, 'propertyIsEnumerable');
  write(1);
  const isInterned = intern.mock.calls.some(([name]) => String(name).length === 21_000);
  intern.mockRestore();
  expect(isInterned).toBe(collides);
});

describe('weighing leaves a value as it was', () => {
  const long = text(1, 50_000).slice(0, 20_000);
  const store = <Value>(value: Value) => {
    const cache = new Cache<number, Value>({ maxMemory: '1mb' }).set(1, value).set(2, value);
    expect(cache.get(1)).toBe(value);
    return value;
  };

  it('with its accessors unused, and its fields as they were', () => {
    const accessor = { get: vi.fn(), set: vi.fn(), enumerable: true };
    const value = Object.defineProperties({ open: long }, { accessor, fixed: { value: long } });
    const before = Object.getOwnPropertyDescriptors(value);
    expect(Object.getOwnPropertyDescriptors(store(value))).toEqual(before);
    expect([accessor.get.mock.calls, accessor.set.mock.calls]).toEqual([[], []]);
  });

  it('with nothing written through a proxy, even a revoked one', () => {
    const write = vi.fn();
    store(new Proxy({ long }, { set: write, defineProperty: write, deleteProperty: write }));
    expect(write).not.toHaveBeenCalled();
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    store({ proxy });
  });

  it('with the same characters, and members in the same order', () => {
    const texts = [long, 'é'.repeat(20), '\ud800 a lone surrogate', '1234567890123456'];
    const [map, set] = store([new Map(texts.map((each) => [each, each])), new Set(texts)]);
    expect([[...map.keys()], [...map.values()], [...set]]).toEqual([texts, texts, texts]);
    expect(texts.map(store)).toEqual(texts);
  });

  it("with an error's stack as it would have read, and its own getter of that unused", () => {
    const [stored, other] = [1, 2].map(() => new Error('first'));
    expect(store(stored).stack).toBe(other.stack);
    const get = vi.fn();
    store(Object.defineProperty(new Error(), 'stack', { get }));
    expect(get).not.toHaveBeenCalled();
  });

  it("with an error's stack still to be written, if there is no bound on memory", () => {
    const [stored, other] = [new Error('first'), new Error('first')];
    expect(new Cache({ maxEntries: 1 }).set(1, stored).stats().memory).toBeGreaterThan(900);
    stored.message = other.message = 'second';
    expect(stored.stack!.split('\n')[0]).toBe(other.stack!.split('\n')[0]);
  });
});

describe('what entries share', () => {
  interface TreeNode {
    parent?: TreeNode;
    children: TreeNode[];
  }
  /** The nodes of a tree, and a count of how often any has been looked into. */
  function tree(size: number) {
    const seen = { visits: 0 };
    const counting = { ownKeys: (node: TreeNode) => (seen.visits++, Reflect.ownKeys(node)) };
    const nodes: TreeNode[] = [];
    for (let n = 0; n < size; n++) {
      const parent = nodes[(n - 1) >> 3];
      nodes.push(new Proxy({ parent, children: [] }, counting));
      parent?.children.push(nodes[n]);
    }
    return { nodes, seen };
  }

  it.each([{ maxEntries: 1e4 }, { maxMemory: '4mb' }])(
    'is walked and counted once: %j',
    (bound) => {
      const { nodes, seen } = tree(2000);
      const cache = new Cache(bound);
      const depth = memoize((_node: TreeNode) => 0, bound);
      for (const _ of [1, 2]) nodes.forEach((node, n) => (cache.set(n, node), depth(node)));
      for (const { size, memory } of [cache.stats(), depth.stats()]) {
        expect(size).toBe(2000);
        expect(memory).toBeLessThan(2e6);
      }
      expect(seen.visits).toBeLessThan(20 * 2000);
    },
  );

  it('is not walked at each write when it is too large to keep', () => {
    const { nodes, seen } = tree(4000);
    const cache = new Cache({ maxMemory: '200kb' });
    nodes.forEach((node, n) => cache.set(n, node));
    expect(cache.size).toBe(0);
    expect(seen.visits).toBeLessThan(50 * 4000);
  });

  it('counts until its last holder has gone', () => {
    const buffer = new Uint8Array(1e6);
    const cache = new Cache({ maxMemory: '4mb' });
    for (const key of [1, 2, 3]) cache.set(key, buffer.subarray(key));
    cache.delete(1);
    expect(cache.set(2, 0).stats().memory).toBeGreaterThan(1e6);
    cache.delete(3);
    expect(cache.stats().memory).toBeLessThan(1e3);
  });

  it('is weighed again when it has grown and is written again', () => {
    const value = { rows: many(500, (n) => ({ n })) };
    const cache = new Cache({ maxMemory: '4mb' });
    for (const key of [1, 2, 1, 2]) cache.set(key, value);
    value.rows.push({ n: text(1, 1e6) as never });
    expect(cache.set(1, value).stats().memory).toBeGreaterThan(1e6);
  });

  it('makes room beside a pinned entry, and changes nothing when there is none', () => {
    const view = () => new Uint8Array(40_000).subarray(1);
    const cache = new Cache({ maxMemory: 100_000 }).set('pinned', view(), { pinned: true });
    for (let key = 0; key < 9; key++) cache.set(key, view());
    cache.configure({ policy: 'noeviction' });
    const before = cache.set(8, view()).stats();
    expect(() => cache.set(9, view())).toThrow(/^OOM/);
    expect(() => cache.set(8, [view(), view()])).toThrow(/^OOM/);
    expect(() => cache.configure({ maxMemory: 50_000 })).toThrow(/^OOM/);
    expect(cache.stats()).toEqual(before);
  });
});

describe('statistics without maxMemory', () => {
  it('look into only a part of large values, and still come close', () => {
    let visits = 0;
    const counting = { ownKeys: (row: object) => (visits++, Reflect.ownKeys(row)) };
    const cache = new Cache({ maxEntries: 1e4 });
    cache.set(
      'large',
      many(50_000, (n) => new Proxy({ n, name: text(n, 9) }, counting)),
    );
    const alone = cache.stats().memory;
    expect(visits).toBeLessThan(5000);
    cache.configure({ maxMemory: '1gb' });
    expect(alone / cache.stats().memory).toBeCloseTo(1, 0);
  });

  it('stop when they have done their share of work', () => {
    let visits = 0;
    const counting = { ownKeys: (row: object) => (visits++, Reflect.ownKeys(row)) };
    const cache = new Cache({ maxEntries: 1e4 });
    for (let key = 0; key < 1000; key++)
      cache.set(
        key,
        many(200, (n) => new Proxy({ n }, counting)),
      );
    const { memory } = cache.stats();
    expect(visits).toBeLessThan(150_000);
    expect(memory / many(9, () => cache.stats().memory).at(-1)!).toBeCloseTo(1, 1);
  });
});

describe('a promise that is set', () => {
  it('is weighed once it is fulfilled, with no further write', async () => {
    const cache = new Cache({ maxMemory: '1mb' });
    cache.set(1, new Promise((resolve) => setTimeout(resolve, 30, text(1, 50_000))));
    await expect.poll(() => cache.stats().memory).toBeGreaterThan(50_000);
  });

  it('still reports a rejection that nobody handles', async () => {
    const listeners = process.listeners('unhandledRejection');
    process.removeAllListeners('unhandledRejection');
    const reported = new Promise((resolve) => process.once('unhandledRejection', resolve));
    new Cache({ maxMemory: '1mb' }).set(
      1,
      new Promise((_, reject) => setTimeout(reject, 50, 'down')),
    );
    try {
      expect(await reported).toBe('down');
    } finally {
      for (const listener of listeners) process.on('unhandledRejection', listener);
    }
  });
});

describe("getOrCompute's promise", () => {
  it('is weighed once it is fulfilled, and keeps its identity and deadline', async () => {
    const cache = new Cache<number, Promise<string>>({ maxMemory: '1mb' });
    const promise = Promise.resolve(text(1, 5000));
    const kept = cache.getOrCompute(1, () => promise, { ttl: 60_000 });
    await kept;
    expect(cache.get(1)).toBe(kept);
    expect(cache.ttl(1)).toBeLessThanOrEqual(60_000);
    expect(cache.stats().memory).toBeGreaterThan(5000);
  });

  it('still answers its caller when there turns out to be no room', async () => {
    const onError = vi.fn();
    const cache = new Cache<number, Promise<string>>({
      maxMemory: 4000,
      policy: 'noeviction',
      onError,
    });
    expect(await cache.getOrCompute(1, async () => text(1, 5000))).toHaveLength(5001);
    expect([cache.size, onError.mock.calls[0][0].code]).toEqual([0, 'OOM']);
  });
});

it('loads and weighs where the functions of `process` only throw', async () => {
  const spy = vi.spyOn(process, 'getBuiltinModule').mockImplementation(() => {
    throw new Error('Not supported in this runtime');
  });
  onTestFinished(() => spy.mockRestore());
  vi.resetModules();
  const fresh = await import('../../lib/cache/cache.js');
  const cache = new fresh.Cache({ maxMemory: '1mb' });
  for (let key = 0; key < 20; key++) cache.set(key, { body: text(key, 20_000) });
  expect(cache.size).toBe(20);
});

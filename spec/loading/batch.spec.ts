import { AsyncLocalStorage } from 'node:async_hooks';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { type Options, settle, setUp } from './support.js';

function batching(options: Options = {}) {
  const calls: string[][] = [];
  const answer = (key: string) => (key === 'bad' ? new Error(key) : key.toUpperCase());
  const loadMany = async (keys: string[]) => (
    calls.push(keys),
    new Map(keys.map((key) => [key, answer(key)]))
  );
  return { calls, ...setUp({ load: undefined, batch: true, loadMany, ...options }) };
}

afterEach(() => void vi.unstubAllGlobals());

describe('batch: true', () => {
  it.each(['Node.js/20', 'Cloudflare-Workers'])(
    'gathers the reads of one tick in %s',
    async (userAgent) => {
      vi.stubGlobal('navigator', { userAgent });
      const { cache, calls } = batching();
      const after = async (jobs: number, key: string) => {
        while (jobs-- > 0) await Promise.resolve();
        return cache.get(key);
      };
      const reads = [cache.get('a'), after(3, 'b'), after(20, 'c'), after(5, 'a')];
      const many = cache.getMany(['d', 'a']);
      expect(await Promise.all(reads)).toEqual(['A', 'B', 'C', 'A']);
      expect([...(await many).values(), await cache.get('e')]).toEqual(['D', 'A', 'E']);
      expect(calls).toEqual([['a', 'd', 'b', 'c'], ['e']]);
    },
  );

  it('keeps to maxBatchSize and the limits on the origin', async () => {
    const { cache, calls } = batching({ maxBatchSize: 2, origin: { concurrency: 1, maxQueue: 1 } });
    const outcomes = await Promise.allSettled(Array.from('abcde', (key) => cache.get(key)));
    expect(calls).toEqual([
      ['a', 'b'],
      ['c', 'd'],
    ]);
    expect(outcomes[4]).toMatchObject({ reason: { reason: 'queue-full' } });
  });

  it('fails a key that is given an Error, and caches nothing for it', async () => {
    const { cache, calls } = batching();
    const [good, bad] = [cache.get('a'), cache.get('bad')];
    await expect(bad).rejects.toThrow('bad');
    await expect(cache.get('bad')).rejects.toThrow('bad');
    expect([await good, calls]).toEqual(['A', [['a', 'bad'], ['bad']]]);
  });

  it('lets a write overtake one key', async () => {
    const { cache, calls } = batching();
    const reads = [cache.get('a'), cache.get('b')];
    cache.set('a', 'written').delete('b');
    await Promise.all([...reads, cache.get('b')]);
    expect([cache.peek('a'), cache.peek('b'), calls]).toEqual(['written', 'B', [['a', 'b']]]);
  });

  it('leaves out a read that was aborted, and a wrap', async () => {
    const { cache, calls } = batching();
    const controller = new AbortController();
    const reads = [
      cache.get('a', { signal: controller.signal }),
      cache.wrap('w', () => 'W'),
      cache.get('b'),
    ];
    controller.abort();
    const statuses = (await Promise.allSettled(reads)).map(({ status }) => status);
    expect([statuses, calls]).toEqual([['rejected', 'fulfilled', 'fulfilled'], [['b']]]);
  });

  it('gathers refreshes', async () => {
    const { cache, calls, pass } = batching({ ttl: 10, staleWhileRevalidate: 100 });
    cache.set('a', 'old').set('b', 'old');
    await pass(10);
    expect([await cache.get('a'), await cache.get('b')]).toEqual(['old', 'old']);
    await settle();
    expect([cache.peek('a'), calls]).toEqual(['A', [['a', 'b']]]);
  });

  it("gathers a loader's own reads, on one slot", async () => {
    const calls: string[][] = [];
    const { cache } = batching({
      origin: { concurrency: 1 },
      async loadMany(keys, { get }) {
        calls.push(keys);
        const load = async (key: string) => [key, key[1] ? await get(key[1]) : key] as const;
        return new Map(await Promise.all(keys.map(load)));
      },
    });
    expect(await Promise.all([cache.get('>a'), cache.get('>b')])).toEqual(['a', 'b']);
    expect(calls).toEqual([
      ['>a', '>b'],
      ['a', 'b'],
    ]);
  });

  it("runs in no caller's async context", async () => {
    const storage = new AsyncLocalStorage<string>();
    const loadMany = (keys: string[]) => new Map(keys.map((key) => [key, storage.getStore()]));
    const { cache } = storage.run('home', () => batching({ loadMany }));
    const reads = ['ada', 'bo'].map((user) =>
      storage.run(user, async () => [await cache.get(user), storage.getStore()]),
    );
    expect(await Promise.all(reads)).toEqual([
      ['home', 'ada'],
      ['home', 'bo'],
    ]);
  });

  it('needs loadMany', () => {
    expect(() => setUp({ batch: true })).toThrow('batch needs loadMany');
  });
});

it('takes an Error that any loader returns for a failure', async () => {
  const error = new Error('down') as never;
  const { cache } = setUp({ load: () => error });
  await expect(cache.get('a')).rejects.toBe(error);
  await expect(cache.wrap('a', async () => error)).rejects.toBe(error);
  expect(cache.stats()).toMatchObject({ size: 0, loadFailures: 2 });
});

it('times out a batch', async () => {
  const { cache, pass } = batching({ timeout: 10, loadMany: () => new Promise(() => {}) });
  const reads = Promise.allSettled(Array.from('aab', (key) => cache.get(key)));
  await pass(10);
  expect(await reads).toMatchObject(Array(3).fill({ reason: { code: 'TIMEOUT' } }));
});

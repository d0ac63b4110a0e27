import { describe, expect, it, vi } from 'vitest';
import { createFleet, eventually } from '../tier/support/fleet.js';
import { targets } from '../tier/support/targets.js';
import { deferred } from './support.js';

const bare = { load: undefined };

describe.each(targets)('$title', (target) => {
  it('loads a wrapped key once for all, with its tags', async () => {
    const { join } = await createFleet(target);
    const [a, b] = [await join(bare), await join(bare)];
    const load = vi.fn(async () => 'v');
    const reads = [a, b].map(({ cache }) => cache.wrap('k', load, { tags: ['t'] }));
    expect([await Promise.all(reads), load.mock.calls.length]).toEqual([['v', 'v'], 1]);
    await a.cache.deleteTag('t');
    await eventually(() => expect(b.cache.peek('k')).toBeUndefined());
    expect(await b.cache.get('k')).toBeUndefined();
  });

  it('lets get read the tier with no loader, and remembers no miss', async () => {
    const { join } = await createFleet(target);
    const [a, b] = [await join(bare), await join(bare)];
    expect(await b.cache.get('k')).toBeUndefined();
    expect(await a.cache.wrap('k', () => 'v')).toBe('v');
    await eventually(async () => expect(await b.cache.get('k')).toBe('v'));
    expect(b.cache.stats()).toMatchObject({ loads: 0, size: 1 });
  });

  it('sends to the origin, in one batch, what the tier lacks', async () => {
    const { join } = await createFleet(target);
    const loadMany = vi.fn(
      (keys: string[]) => new Map(keys.map((key) => [key, key === 'bad' ? new Error(key) : key])),
    );
    const [a, b] = [await join(bare), await join({ ...bare, batch: true, loadMany })];
    await a.cache.set('held', 'shared');
    const outcomes = await Promise.allSettled(
      ['x', 'held', 'bad', 'y'].map((key) => b.cache.get(key)),
    );
    expect(outcomes).toMatchObject([
      { value: 'x' },
      { value: 'shared' },
      { status: 'rejected' },
      { value: 'y' },
    ]);
    expect(loadMany.mock.calls.map(([keys]) => keys.toSorted())).toEqual([['bad', 'x', 'y']]);
    await eventually(async () => expect(await a.cache.get('y')).toBe('y'));
    expect(await a.cache.get('bad')).toBeUndefined();
  });

  it.each(['frozen', 'copied'])('keeps values %s on their way through the tier', async (values) => {
    const { join } = await createFleet(target);
    const options = { ...bare, values, staleIfError: 1000 };
    const [a, b] = [await join(options), await join(options)];
    const spoil = (value: unknown) => Reflect.set(value as object, 'n', 2);
    const value = { n: 1, at: new Date(0) };
    const written = a.cache.set('k', value);
    spoil(value);
    await written;
    for (const { cache } of [b, b, a, a]) {
      const got = await cache.get('k');
      expect(got).toEqual({ n: 1, at: new Date(0) });
      spoil(got);
    }
  });

  it('does not answer a wrap with the miss of a get', async () => {
    const { cache } = await (await createFleet(target)).join(bare);
    const [, wrapped] = await Promise.all([cache.get('k'), cache.wrap('k', () => 'v')]);
    expect([wrapped, cache.peek('k')]).toEqual(['v', 'v']);
  });

  it("keeps a wrap's value out of the tier if another process wrote meanwhile", async () => {
    const { join } = await createFleet(target);
    const [a, b] = [await join(bare), await join(bare)];
    const [started, slow] = [deferred<void>(), deferred<string>()];
    const read = a.cache.wrap('k', () => (started.resolve(), slow.promise));
    await started.promise;
    await b.cache.set('k', 'new');
    slow.resolve('old');
    await read;
    await eventually(async () => expect(await a.cache.get('k')).toBe('new'));
  });
});

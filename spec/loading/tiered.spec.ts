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

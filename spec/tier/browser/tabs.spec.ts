import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { BloomGuard, ManualClock } from 'keyloft';
import { openTab, pause, slowLoader, stored, useSite } from './site.js';

useSite();

type Tab = ReturnType<typeof openTab>;

const INVALIDATIONS = {
  delete: (tab: Tab) => tab.delete('k'),
  deleteTag: (tab: Tab) => tab.deleteTag('t'),
  markStale: (tab: Tab) => tab.markStale('k'),
  clear: (tab: Tab) => tab.clear(),
};
const tags = ['t'];

describe('one tab loads for all', () => {
  it('a key, and a batch', async () => {
    const loadMany = vi.fn(async (keys: unknown[]) => new Map(keys.map((key) => [key, 1])));
    const tabs = [1, 2, 3].map(() => openTab({ loadMany }));
    const found = await Promise.all(tabs.map((tab) => tab.getMany('abc'.split(''))));
    expect(found.map(({ size }) => size)).toEqual([3, 3, 3]);
    expect(loadMany.mock.calls.map(([keys]) => keys)).toEqual([['a', 'b', 'c']]);
    expect(tabs.map(({ tier }) => tier.stats().waits)).toEqual([0, 3, 3]);
  });

  it('and the next takes the whole batch if that fails', async () => {
    const loadMany = vi.fn(async (keys: unknown[]) => new Map(keys.map((key) => [key, 1])));
    loadMany.mockRejectedValueOnce(new Error('down'));
    const reads = [1, 2].map(() => openTab({ loadMany }).getMany(['a', 'b']));
    expect((await Promise.allSettled(reads)).map(({ status }) => status)).toEqual([
      'rejected',
      'fulfilled',
    ]);
    expect(loadMany).toHaveBeenCalledTimes(2);
  });

  it.each([
    { holder: 'answers roll calls', loads: 0, value: 'slow' },
    { holder: 'is frozen', loads: 1, value: 'quick' },
  ])('with $loads more loads if it is slow and $holder', async ({ loads, value }) => {
    const clock = new ManualClock();
    const { load, called, finish } = slowLoader();
    const holder = openTab({ clock, load });
    const held = holder.get('k');
    await called;
    if (loads > 0) holder.deafen();
    const quick = vi.fn(() => 'quick');
    const waiters = [1, 2, 3].map(() => openTab({ clock, load: quick }, { lease: 400 }).get('k'));
    for (let step = 0; step < 12; step++) await pause().then(() => clock.advance(100));
    finish('slow');
    expect(await Promise.all(waiters)).toEqual([value, value, value]);
    expect(quick).toHaveBeenCalledTimes(loads);
    await held;
    expect([await stored('k', { clock }), await holder.get('k')]).toEqual([value, value]);
  });

  it.each(['freeze', 'pagehide', 'close'])('and hands over at once on %s', async (event) => {
    const { load, called } = slowLoader();
    const holder = openTab({ load, clock: new ManualClock() });
    void holder.get('k');
    await called;
    const waiting = openTab({ clock: new ManualClock() }).wrap('k', () => 'mine');
    await pause();
    if (event === 'close') holder.close();
    else holder.emit(event);
    expect(await waiting).toBe('mine');
  });

  it('but nobody waits for a load that a write has overtaken, nor without a loader', async () => {
    const [holder, other] = [1, 2].map(() => openTab({ clock: new ManualClock() }));
    const { load, called } = slowLoader();
    void holder.wrap('k', load);
    await called;
    expect(await other.get('k')).toBeUndefined();
    await other.delete('k');
    expect(await other.wrap('k', () => 'new')).toBe('new');
  });
});

describe.each(Object.entries(INVALIDATIONS))('%s', (_, invalidate) => {
  it('reaches the memory of other tabs, and storage', async () => {
    const [here, there] = [openTab(), openTab()];
    await there.set('k', 'old', { tags });
    await invalidate(here);
    expect([await stored('k'), await there.get('k')]).toEqual([undefined, undefined]);
  });

  it('is not undone by the load of a tab that has not heard of it', async () => {
    const [here, there] = [openTab(), openTab()];
    const thaw = there.deafen();
    await there.wrap('k', () => invalidate(here).then(() => 'old'), { tags });
    expect(await stored('k')).toBeUndefined();
    thaw();
    expect(await there.get('k')).toBeUndefined();
  });

  it('is not undone by a set that was frozen on its way', async () => {
    const [here, there] = [openTab(), openTab()];
    await pause();
    const written = there.set('k', 'old', { tags });
    there.emit('freeze');
    await pause();
    await invalidate(here);
    there.emit('resume');
    await written;
    expect([await there.get('k'), await stored('k')]).toEqual([undefined, undefined]);
  });

  it('is not undone by a set that was frozen before it left its tab', async () => {
    const clock = new ManualClock();
    const [here, there] = [openTab({ clock }), openTab({ clock })];
    await pause();
    clock.advance(10);
    there.deafen();
    await invalidate(here);
    vi.spyOn(clock, 'now').mockReturnValue(clock.now() - 10);
    await there.set('k', 'old', { tags });
    expect(await stored('k', { clock })).toBeUndefined();
  });

  it('is not missed in the back/forward cache', async () => {
    const [here, there] = [openTab(), openTab()];
    await Promise.all([there.set('k', 'old', { tags }), pause()]);
    there.emit('pagehide');
    await invalidate(here);
    await here.set('other', 1);
    there.emit('pageshow');
    expect([await there.get('k'), await there.get('other')]).toEqual([undefined, 1]);
  });

  it('holds when its own tab never runs again', async () => {
    const tab = openTab();
    await tab.set('k', 'old', { tags });
    void invalidate(tab);
    tab.emit('freeze');
    expect(await stored('k')).toBeUndefined();
  });

  it('does not remove a later set', async () => {
    const [here, there] = [openTab(), openTab()];
    const thaw = here.deafen();
    await invalidate(there);
    await here.set('k', 'new', { tags });
    thaw();
    expect(await stored('k')).toBe('new');
  });
});

it('passes on additions to a guard', async () => {
  const [here, there] = [1, 2].map(() => {
    const guard = new BloomGuard<string>({ capacity: 100 });
    return { guard, tab: openTab({ guard, rebuildGuard: () => guard.rebuild([]), load: () => 1 }) };
  });
  await pause();
  expect(await there.tab.get('k')).toBeUndefined();
  here.guard.add('k');
  await pause();
  expect(await there.tab.get('k')).toBe(1);
});

it('leaves every tab agreeing with the origin, however loads and deletes interleave', async () => {
  const action = fc.constantFrom('get', 'get', 'delete', 'tag', 'clear', 'sleep', 'deafen');
  const step = fc.tuple(action, fc.nat(2), fc.nat(1), fc.nat(25));
  const turns = async (count: number) => {
    while (count-- > 0) await new Promise(setImmediate);
  };
  let run = 0;
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 15, maxLength: 30 }),
    async (steps) => {
      const origin = [0, 0];
      const name = `run ${run++}`;
      const tabs = [0, 1, 2].map(() => openTab({}, { name }));
      const thaws: ((() => void) | undefined)[] = [];
      const pending: Promise<unknown>[] = [];
      const read = (tab: Tab, key: number, delay = 0) =>
        tab.wrap(
          key,
          async () => {
            const value = origin[key];
            await turns(3 * delay);
            return value;
          },
          {
            tags: [`t${key}`],
          },
        );
      for (const [kind, index, key, delay] of steps) {
        const tab = tabs[index];
        await turns(delay);
        thaws[index]?.();
        thaws[index] = undefined;
        if (kind === 'get') pending.push(read(tab, key, delay));
        else if (kind === 'deafen') thaws[index] = tab.deafen();
        else if (kind === 'sleep') {
          tab.emit('freeze');
          thaws[index] = () => tab.emit('resume');
        } else {
          origin[key]++;
          pending.push(
            kind === 'delete'
              ? tab.delete(key)
              : kind === 'tag'
                ? tab.deleteTag(`t${key}`)
                : tab.clear(),
          );
        }
      }
      for (const thaw of thaws) thaw?.();
      await Promise.all(pending);
      await pause();
      for (const tab of tabs) {
        expect([await read(tab, 0), await read(tab, 1), ...tab.errors]).toEqual(origin);
        tab.close();
      }
    },
  );
  await fc.assert(property, { numRuns: 40 });
});

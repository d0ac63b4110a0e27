import * as fake from 'fake-indexeddb';
import { describe, expect, it, vi } from 'vitest';
import { ManualClock } from 'keyloft';
import { resultOf } from '../../../lib/tier/browser/schema.js';
import { DATABASE, fillUp, openTab, pause, stored, useSite } from './site.js';

useSite();

function deny(): never {
  throw new DOMException('Denied', 'SecurityError');
}

describe('blocked storage', () => {
  it.each<[string, () => unknown]>([
    ['is denied', () => vi.stubGlobal('indexedDB', { open: deny })],
    ['does not exist', () => vi.stubGlobal('indexedDB', undefined)],
    ['has no channel', () => vi.stubGlobal('BroadcastChannel', deny)],
    ['is of a later version', () => resultOf(indexedDB.open(DATABASE, 2))],
  ])('leaves a cache in memory, and is reported once, if it %s', async (_, block) => {
    await block();
    const load = vi.fn((key) => key);
    const tab = openTab({ load });
    await tab.set('a', 1);
    expect([await tab.get('a'), await tab.get('b'), await tab.get('b')]).toEqual([1, 'b', 'b']);
    await tab.delete('a');
    expect(await tab.get('a')).toBe('a');
    expect(load).toHaveBeenCalledTimes(2);
    expect(tab.codes()).toEqual(['UNREACHABLE']);
    expect(tab.tier.stats()).toMatchObject({ connected: false, bypassed: 2 });
  });

  it('keeps a delete that failed, and applies it when storage is back', async () => {
    const clock = new ManualClock();
    const tab = openTab({ clock });
    await tab.set('k', 'old');
    const broken = vi.spyOn(fake.IDBDatabase.prototype, 'transaction').mockImplementation(deny);
    await expect(tab.delete('k')).rejects.toMatchObject({ code: 'UNREACHABLE' });
    broken.mockRestore();
    clock.advance(1000);
    expect(await stored('k', { clock })).toBeUndefined();
    expect(tab.tier.stats().connected).toBe(true);
    expect(tab.codes()).toEqual(['UNREACHABLE']);
  });

  it('has another tab apply the delete of one that is shut out', async () => {
    await openTab().set('k', 'old');
    const denied = vi.spyOn(indexedDB, 'open').mockImplementation(deny);
    const shutOut = openTab();
    await shutOut.delete('k');
    shutOut.close();
    await pause();
    denied.mockRestore();
    expect(await stored('k')).toBeUndefined();
  });

  it("waits no longer than the deadline behind another tab's transaction", async () => {
    const clock = new ManualClock();
    const tab = openTab({ clock, load: () => 'loaded' }, { deadline: 100 });
    await tab.set('k', 'old');
    const state = (await resultOf(indexedDB.open(DATABASE)))
      .transaction('state', 'readwrite')
      .objectStore('state');
    let isStuck = true;
    const spin = () => isStuck && (state.get(0).onsuccess = spin);
    spin();
    const first = tab.get('a');
    await pause();
    clock.advance(100);
    expect(await first).toBe('loaded');
    await expect(tab.delete('k')).rejects.toMatchObject({ code: 'UNREACHABLE' });
    expect(await tab.get('k')).toBe('loaded');
    isStuck = false;
    expect(await stored('k', { clock })).toBeUndefined();
    expect(tab.codes()).toEqual(['UNREACHABLE']);
  });
});

describe('full storage', () => {
  it('keeps new entries in memory, and never the old value in storage', async () => {
    const tab = openTab();
    await Promise.all([tab.set('k', 'old'), tab.set('other', 1)]);
    const makeRoom = fillUp((store) => store === 'values');
    await tab.set('k', 'new');
    await tab.wrap('loaded', () => 2);
    expect([await stored('k'), await stored('other')]).toEqual([undefined, 1]);
    expect([await tab.get('k'), await tab.get('loaded')]).toEqual(['new', 2]);
    makeRoom();
    await tab.set('k', 'newer');
    expect(await stored('k')).toBe('newer');
    expect(tab.codes()).toEqual(['FULL']);
  });

  it('still reads when it can write nothing, and deletes by emptying the database', async () => {
    const [here, there] = [openTab(), openTab()];
    await here.set('k', 'old');
    there.deafen();
    await there.wrap('slow', async () => {
      const makeRoom = fillUp();
      expect(await stored('k')).toBe('old');
      await Promise.all([here.delete('k'), here.delete('slow')]);
      await pause();
      makeRoom();
      return 'old';
    });
    expect([await stored('k'), await stored('slow')]).toEqual([undefined, undefined]);
    expect(here.codes()).toEqual(['FULL']);
  });
});

describe('a connection that ends', () => {
  it('is opened again if the browser closes it without a word', async () => {
    const transaction = vi.spyOn(fake.IDBDatabase.prototype, 'transaction');
    const tab = openTab();
    await tab.set('k', 1);
    (transaction.mock.contexts[0] as IDBDatabase).close();
    await tab.set('k', 2);
    expect([await stored('k'), ...tab.errors]).toEqual([2]);
  });

  it('lets the database be deleted, and stores no load from before that', async () => {
    const tab = openTab();
    await tab.wrap('slow', () => resultOf(indexedDB.deleteDatabase(DATABASE)).then(() => 'old'));
    await tab.set('k', 1);
    expect([await stored('slow'), await stored('k'), ...tab.errors]).toEqual([undefined, 1]);
  });
});

it('stores and invalidates without Web Locks, and says so once', async () => {
  vi.stubGlobal('navigator', {});
  const tab = openTab({ load: (key) => key });
  await Promise.all([tab.get('a'), tab.get('b')]);
  await tab.delete('b');
  expect([await stored('a'), await stored('b')]).toEqual(['a', undefined]);
  expect(tab.codes()).toEqual(['UNSUPPORTED']);
});

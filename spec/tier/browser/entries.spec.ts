import { AsyncLocalStorage } from 'node:async_hooks';
import { readFileSync } from 'node:fs';
import { parse } from 'devalue';
import { describe, expect, it, vi } from 'vitest';
import { ManualClock } from 'keyloft';
import { browserTier } from 'keyloft/browser-tier';
import { resultOf } from '../../../lib/tier/browser/schema.js';
import { DATABASE, openTab, pause, stored, useSite } from './site.js';

useSite();

const offline = () => Promise.reject(new Error('offline'));

function clockAt(time: number) {
  const clock = new ManualClock();
  clock.advance(time - clock.now());
  return clock;
}

describe('after a reload', () => {
  it('has what was loaded, wrapped, set and found missing', async () => {
    const before = openTab({
      load: (key) => (key === 'gone' ? undefined : `loaded ${String(key)}`),
    });
    await Promise.all([before.get('a'), before.get('gone'), before.wrap('b', () => 'wrapped')]);
    await before.set('c', 'set');
    before.close();
    const after = openTab({ load: offline });
    const values = await Promise.all(['a', 'b', 'c', 'gone'].map((key) => after.get(key)));
    expect(values).toEqual(['loaded a', 'wrapped', 'set', undefined]);
    expect(after.tier.stats()).toMatchObject({ hits: 4, misses: 0, connected: true });
  });

  it('tells keys of different types apart, and names', async () => {
    const keys = [1, '1', 1n, true, null, undefined, NaN, '\ud800', '*'];
    const tab = openTab();
    await Promise.all(keys.map((key, place) => tab.set(key, place)));
    for (const [place, key] of keys.entries()) expect(await stored(key)).toBe(place);
    expect(await openTab({}, { name: 'other' }).get(1)).toBeUndefined();
  });

  it('has values as they were when they were set', async () => {
    const make = () => ({
      at: new Date(5),
      ids: new Map([[1n, new Set('ab')]]),
      bytes: Uint8Array.of(1),
    });
    const value = make();
    const written = openTab().set('k', value);
    value.bytes[0] = 2;
    await written;
    expect(await stored('k')).toEqual(make());
  });

  it('serves a stale entry while it refreshes, and then if the origin fails', async () => {
    const clock = clockAt(1e12);
    const options = { clock, ttl: 1000, staleWhileRevalidate: 1000, staleIfError: 5000 };
    await openTab(options).set('k', 'old');
    const at = async (age: number, load: () => unknown) => {
      await pause();
      clock.advance(1e12 + age - clock.now());
      return openTab({ ...options, load }).get('k');
    };
    expect(await at(1500, offline)).toBe('old');
    expect(await at(4000, offline)).toBe('old');
    await expect(at(6000, offline)).rejects.toThrow('offline');
    expect(await at(6000, () => 'new')).toBe('new');
    expect(await at(7500, () => 'newer')).toBe('new');
    expect(await at(7500, offline)).toBe('newer');
  });

  it('keeps tags and a mark of staleness', async () => {
    const options = { ttl: 60_000, staleIfError: 60_000 };
    const before = openTab(options);
    await Promise.all([before.set('a', 1, { tags: ['t'] }), before.set('b', 2)]);
    await before.markStale('b');
    const load = vi.fn(offline);
    const after = openTab({ ...options, load });
    expect([await after.get('a'), await after.get('b')]).toEqual([1, 2]);
    expect(load).toHaveBeenCalledOnce();
    await after.deleteTag('t');
    await expect(after.get('a')).rejects.toThrow('offline');
  });
});

describe('a step back of the clock', () => {
  it('extends no lifetime across a reload', async () => {
    await openTab({ clock: clockAt(2e12) }).set('k', 1, { ttl: 5000 });
    expect(await stored('k', { clock: clockAt(1e12) })).toBe(1);
    expect(await stored('k', { clock: clockAt(1e12 + 5000) })).toBeUndefined();
  });

  it('extends none in a running tab, and loses no later write', async () => {
    let step = 0;
    const clock = Object.assign(clockAt(1e12), { wallTime: (): number => clock.now() - step });
    const tab = openTab({ clock });
    await tab.set('k', 1, { ttl: 60_000 });
    clock.advance(50_000);
    step = 40_000;
    clock.advance(10_000);
    expect(await tab.get('k')).toBeUndefined();
    step = 1e6;
    await tab.set('k', 2);
    expect(await stored('k', { clock })).toBe(2);
  });
});

describe('the bound on storage', () => {
  it('evicts the least recently used, and stores nothing larger than itself', async () => {
    const tab = openTab({}, { maxStorage: 35_000 });
    for (const key of 'abc') await tab.set(key, new Uint8Array(10_000));
    await stored('a');
    await tab.set('d', new Blob(['x'.repeat(10_000)]));
    await tab.set('c', 'x'.repeat(40_000));
    const kept = [];
    for (const key of 'abcd') if (await stored(key)) kept.push(key);
    expect(kept).toEqual(['a', 'd']);
    expect(await tab.get('c')).toHaveLength(40_000);
  });

  it('covers the log, and a load that outlasts the log is not stored', async () => {
    const [slow, busy] = [openTab(), openTab()];
    slow.deafen();
    await slow.wrap('k', async () => {
      await busy.delete('k');
      for (let count = 0; count < 60; count++) await busy.delete('x'.repeat(20_000));
      return 'old';
    });
    expect(await stored('k')).toBeUndefined();
    const database = await resultOf(indexedDB.open(DATABASE));
    const rows = await resultOf(database.transaction('log').objectStore('log').getAll());
    expect(JSON.stringify(rows).length).toBeLessThan(512 * 1024);
  });
});

describe('bad input', () => {
  it.each([
    {},
    { name: '' },
    { name: 'a', maxStorage: '10%' },
    { name: 'a', maxStorage: Infinity },
    { name: 'a', lease: 0 },
    { name: 'a', codec: 1 },
  ])('refuses the options %j', (options) => {
    expect(() => browserTier(options as never)).toThrow(TypeError);
  });

  it('refuses what would not come back whole, and changes nothing', async () => {
    class User {
      name = 'Ada';
    }
    const tab = openTab();
    await tab.set('k', 'kept');
    await expect(async () => tab.set('k', [new User()])).rejects.toThrow(
      'a User would lose its class',
    );
    await expect(async () => tab.set('k', { run() {} })).rejects.toThrow(TypeError);
    await expect(async () => tab.set({}, 1)).rejects.toThrow(TypeError);
    await expect(tab.get({})).rejects.toThrow(TypeError);
    expect([await tab.get('k'), await stored('k')]).toEqual(['kept', 'kept']);
    expect(await tab.wrap('user', () => new User())).toBeInstanceOf(User);
    expect(await stored('user')).toBeUndefined();
    expect(tab.errors).toEqual([expect.any(TypeError)]);
  });
});

it("runs each load in its caller's async context", async () => {
  const user = new AsyncLocalStorage<string>();
  const tab = openTab({ load: () => user.getStore() });
  const names = ['ada', 'bob', 'cy'];
  expect(await Promise.all(names.map((name) => user.run(name, () => tab.get(name))))).toEqual(
    names,
  );
});

it('opens a database of version 1', async () => {
  const text = readFileSync(new URL('fixtures/browser-tier-1.json', import.meta.url), 'utf8');
  const request = indexedDB.open(DATABASE, 1);
  request.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes, rows } of parse(text)) {
      const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const [key, row] of rows) store.put(row, keyPath ? undefined : key);
    }
  };
  (await resultOf(request)).close();
  const tab = openTab({ clock: clockAt(1.7e12 + 1000), staleIfError: 60_000, load: offline });
  expect(await tab.get('ada')).toEqual({ name: 'Ada', joined: new Date(0) });
  expect(await tab.get(7n)).toBe('marked stale');
  expect(await tab.get('nobody')).toBeUndefined();
  await expect(tab.get('deleted in the inbox')).rejects.toThrow('offline');
  await tab.deleteTag('users');
  await expect(tab.get('ada')).rejects.toThrow('offline');
});

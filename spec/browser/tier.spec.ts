// The browser tier in real tabs and workers. The pages drive themselves, so both browsers run one suite.
import type { CDPSession } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { launchFirefox } from '../support/firefox.js';
import { type Remote, serveSite } from './tier/site.js';

const PATIENCE = 50_000;
vi.setConfig({ hookTimeout: 3 * PATIENCE, testTimeout: 2 * PATIENCE });

const QUOTA = 4 * 1024 * 1024;

const eventually = (read: () => Promise<unknown>) => expect.poll(read, { timeout: PATIENCE });

describe.each(['Chromium', 'Firefox'])('in %s', (browserName) => {
  let site: Awaited<ReturnType<typeof serveSite>>;
  let quit: (() => Promise<void>) | undefined;
  let devTools: CDPSession;
  let first: Remote, second: Remote, worker: Remote;
  let name: string;
  let tests = 0;

  beforeAll(async () => {
    site = await serveSite();
    first = site.remote();
    const url = site.url + first.query;
    if (browserName === 'Firefox') {
      quit = await launchFirefox(url, {
        'dom.disable_open_during_load': false,
        'dom.popup_maximum': -1,
        'dom.min_background_timeout_value': 4,
        'dom.timeout.enable_budget_timer_throttling': false,
        'dom.quotaManager.temporaryStorage.fixedLimit': QUOTA / 1024,
      });
    } else {
      const browser = await launchChromium();
      quit = () => browser.close();
      // Playwright keeps its own pages in the foreground, where they can't be frozen.
      devTools = await browser.newBrowserCDPSession();
      await devTools.send('Target.createTarget', { url });
      await first(() => {});
      const toFirst = await attachTo(first);
      await toFirst('Storage.overrideQuotaForOrigin', {
        origin: new URL(url).origin,
        quotaSize: QUOTA,
      });
    }
    [second, worker] = [await openTab(), await openWorker()];
  });

  afterAll(async () => {
    await quit?.();
    site?.stop();
  });

  beforeEach(async () => {
    name = `test ${tests++}`;
    await Promise.all([first, second, worker].map((remote) => start(remote)));
  });

  afterEach(async () => {
    for (const remote of [first, second, worker])
      expect(await remote(({ errors }) => errors)).toEqual([]);
  });

  /** Gives it a new cache, with nothing in memory. */
  async function start(remote: Remote, lease = 30_000) {
    await remote((agent, options) => agent.start(options), { name, lease });
    return remote;
  }

  /** Gives a function that sends the tab a command of Chromium's DevTools protocol. */
  async function attachTo(tab: Remote) {
    const { targetInfos } = await devTools.send('Target.getTargets');
    const { targetId } = targetInfos.find(({ url }) => url.endsWith(tab.query))!;
    const { sessionId } = await devTools.send('Target.attachToTarget', { targetId });
    return async (method: string, params: object) => {
      const reply = new Promise<{ message: string }>((resolve) =>
        devTools.once('Target.receivedMessageFromTarget', resolve),
      );
      const message = JSON.stringify({ id: 1, method, params });
      await devTools.send('Target.sendMessageToTarget', { sessionId, message });
      expect(JSON.parse((await reply).message)).toHaveProperty('result');
    };
  }

  async function openTab() {
    const tab = site.remote();
    await first((_, query) => void open(`/${query}`, '_blank', 'noopener'), tab.query);
    return tab;
  }

  async function openWorker() {
    const remote = site.remote();
    await first(
      (_, query) => void Object.assign(self, { [query]: new Worker(`/agent.js${query}`) }),
      remote.query,
    );
    return remote;
  }

  const read = (remote: Remote) => remote(({ cache }) => cache.get('k'));
  const stored = async () => read(await start(first));

  it('keeps entries over a reload, and serves them stale when the origin is out of reach', async () => {
    await second(async (agent, name) => {
      agent.start({ name }, { staleIfError: 600_000 });
      await agent.cache.set('k', { at: new Date(7), file: new Blob(['text']) }, { ttl: 1 });
      agent.leaveBy(() => location.reload());
    }, name);
    const found = await second(async (agent, name) => {
      const isNewPage = !agent.cache;
      agent.start({ name }, { staleIfError: 600_000, onError() {} });
      const { at, file } = await agent.cache.wrap<{ at: Date; file: Blob }>('k', () =>
        Promise.reject(new Error('offline')),
      );
      return [isNewPage, at.getTime(), await file.text()];
    }, name);
    expect(found).toEqual([true, 7, 'text']);
  });

  it('loads each key once for two tabs and a worker, and deletes it in all', async () => {
    const all = [first, second, worker];
    const outcomes = all.map((remote) =>
      remote(async ({ cache }) => {
        const load = () => new Promise((resolve) => setTimeout(resolve, 200, Math.random()));
        const values = await Promise.all(
          Array.from('kabcdefg', (key) => cache.wrap(key, load, { tags: ['t'] })),
        );
        return { values, loads: cache.stats().loads };
      }),
    );
    const [one, two, three] = await Promise.all(outcomes);
    expect([two.values, three.values]).toEqual([one.values, one.values]);
    expect(one.loads + two.loads + three.loads).toBe(8);
    await worker(({ cache }) => cache.deleteTag('t'));
    for (const remote of all) await eventually(() => read(remote)).toBeUndefined();
  });

  it('takes over the load of a tab that closes, and keeps its last delete', async () => {
    const tab = await start(await openTab());
    await tab(({ cache }) => cache.set('last', 'old'));
    await tab(({ hang }) => hang());
    const waiting = worker(({ cache }) => cache.wrap('k', () => 'mine'));
    await tab(({ cache, leaveBy }) =>
      leaveBy(() => {
        void cache.delete('last');
        close();
      }),
    );
    expect(await waiting).toBe('mine');
    await eventually(() => second(({ cache }) => cache.get('last'))).toBeUndefined();
  });

  it('takes over from a holder that stops with no event, which then undoes no delete', async () => {
    await worker(({ hang }) => hang());
    // The request blocks the worker until the test lets it go.
    const gate = site.remote();
    const blocked = worker(({ finish }, query) => {
      for (const request = new XMLHttpRequest(); !request.responseText; request.send()) {
        request.open('POST', `/mailbox${query}`, false);
      }
      finish('old');
    }, gate.query);
    await start(second, 200);
    expect(await second(({ cache }) => cache.wrap('k', () => 'mine'))).toBe('mine');
    await second(({ cache }) => cache.delete('k'));
    void gate(() => {});
    await blocked;
    await eventually(() => read(worker)).toBeUndefined();
    expect(await stored()).toBeUndefined();
  });

  // Only Chromium freezes a tab on request.
  it.runIf(browserName === 'Chromium')('takes over from a tab that is frozen', async () => {
    const tab = await start(await openTab());
    await tab(({ cache }) => cache.set('held', 'old'));
    await tab(({ hang }) => hang());
    const toTab = await attachTo(tab);
    await toTab('Page.setWebLifecycleState', { state: 'frozen' });
    expect(await second(({ cache }) => cache.wrap('k', () => 'mine'))).toBe('mine');
    await second(({ cache }) => Promise.all([cache.delete('k'), cache.delete('held')]));
    await toTab('Page.setWebLifecycleState', { state: 'active' });
    await tab(({ finish }) => finish('old'));
    expect(await tab(async ({ cache }) => (await cache.getMany(['k', 'held'])).size)).toBe(0);
    expect(await stored()).toBeUndefined();
  });

  it('misses no delete in the back/forward cache', async () => {
    const tab = await start(await openTab());
    const elsewhere = site.remote();
    await tab(async ({ cache, leaveBy }, query) => {
      await cache.set('k', 'old');
      leaveBy(() => location.assign(`/${query}`));
    }, elsewhere.query);
    await elsewhere(() => {});
    await second(({ cache }) => cache.delete('k'));
    await elsewhere(({ leaveBy }) => leaveBy(() => history.back()));
    const outcome = await tab(async ({ onReturn }) => ({
      restored: !!onReturn,
      value: await onReturn,
    }));
    expect(outcome).toEqual({ restored: true });
  });

  it('falls back to memory when the quota is used up', async () => {
    const outcome = await second(async ({ cache, errors }, quota) => {
      await Promise.all([cache.set('k', 'old'), cache.set('small', 'kept')]);
      // Browsers compress what they store.
      const noise = Uint8Array.from({ length: 2 * quota }, () => 256 * Math.random());
      await cache.set('k', noise);
      await cache.set('again', noise);
      return { inMemory: (await cache.get('k')) === noise, errors: errors.splice(0) };
    }, QUOTA);
    expect(outcome).toEqual({ inMemory: true, errors: [expect.stringContaining('FULL')] });
    expect(await stored()).toBeUndefined();
    expect(await first(({ cache }) => cache.get('small'))).toBe('kept');
    // The worker may have met the full storage too.
    await start(worker);
  });

  it('falls back to memory in a frame that is denied storage', async () => {
    const outcome = await first(async (_, query) => {
      const script = await (await fetch(`/agent.js${query}`)).text();
      // The frame has no origin, so it gets its one command here and not from the server.
      const command = `async (agent) => {
        agent.start({ name: 'denied' });
        await agent.cache.set('k', 1);
        parent.postMessage([await agent.cache.get('k'), await agent.cache.wrap('w', () => 2), agent.errors], '*');
        await new Promise(() => {});
      }`;
      const frame = document.createElement('iframe');
      frame.sandbox.add('allow-scripts');
      frame.srcdoc = `<script>fetch = async () => new Response(${JSON.stringify(command)}); ${script}</script>`;
      document.documentElement.append(frame);
      return new Promise((resolve) => addEventListener('message', ({ data }) => resolve(data)));
    }, first.query);
    expect(outcome).toEqual([1, 2, [expect.stringContaining('UNREACHABLE')]]);
  });
});

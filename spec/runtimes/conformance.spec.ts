// Runs the same checks against the built package in each runtime. One that is missing is a failure.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import type { Check } from './checks/check.js';
import { clientChecks } from './checks/clients.js';
import { durableChecks } from './checks/durable.js';
import { cachingChecks, portableChecks } from './checks/portable.js';
import { OFFLINE, pathOf, type Program } from './programs.js';
import { Project } from './project.js';
import { serveWorker } from './workerd.js';

const PATIENCE = 120_000;
const checksWithStorage = [...portableChecks, ...durableChecks(() => expect.unreachable())];

const project = new Project();
afterAll(() => project.remove());

function conforms(checks: Check[], run: () => unknown) {
  let results: Record<string, unknown>;
  beforeAll(async () => void (results = (await run()) as typeof results), PATIENCE);
  it.each(checks)('%s', (name, _, expected) => expect(results[name]).toEqual(expected));
}

/** The package stays out of the bundle, so that the runtime itself resolves and loads it. */
function runProcess(program: Program, args: string[], host: string, format: 'esm' | 'cjs') {
  const own = new Project();
  try {
    const script = own.bundle(host, { format, external: ['keyloft'], platform: 'node' });
    const file = own.write(format === 'esm' ? 'main.mjs' : 'main.cjs', script);
    const options = { cwd: own.path, env: OFFLINE, timeout: PATIENCE };
    return JSON.parse(execFileSync(pathOf(program), [...args, file], options).toString());
  } finally {
    own.remove();
  }
}

describe.each(['Node 20', 'Node 24'] as const)('%s', (node) => {
  describe.each(['esm', 'cjs'] as const)('%s', (format) => {
    conforms(checksWithStorage, () => runProcess(node, [], 'process', format));
    describe('clients', () =>
      conforms(clientChecks, () => runProcess(node, [], 'clients', format)));
  });
});

it("passes the clients' own specs on Node 24", { timeout: 2 * PATIENCE }, () => {
  const specs = ['no-dialling', 'ioredis', 'node-redis', 'upstash'];
  const args = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'quick'];
  const { status, stdout } = spawnSync(
    pathOf('Node 24'),
    [...args, ...specs.map((name) => `spec/clients/${name}.spec.ts`)],
    { cwd: join(import.meta.dirname, '../..'), encoding: 'utf8', timeout: 2 * PATIENCE },
  );
  expect(status, stdout).toBe(0);
});

describe.each([
  ['Bun', ['--no-install']],
  ['Deno', ['run', '--cached-only', '--allow-all']],
] as [Program, string[]][])('%s', (program, args) => {
  conforms(checksWithStorage, () => runProcess(program, args, 'process', 'esm'));
  describe('clients', () =>
    conforms(clientChecks, () => runProcess(program, args, 'clients', 'esm')));
});

describe('Chromium', () => {
  let browser: Browser;
  let script: string;
  const server = createServer(({ url }, response) => {
    const isScript = url === '/host.js';
    response.setHeader('Content-Type', `text/${isScript ? 'javascript' : 'html'}; charset=utf-8`);
    // This also forbids `eval` and WebAssembly.
    response.setHeader('Content-Security-Policy', "script-src 'self'");
    response.end(isScript ? script : '<script src="/host.js"></script>');
  });

  beforeAll(async () => {
    script = project.bundle('browser', { format: 'iife', minify: true });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    browser = await launchChromium();
  }, PATIENCE);

  afterAll(async () => {
    await browser?.close();
    server.close();
  }, PATIENCE);

  /** Opens a page and its worker, by default on storage of their own. */
  async function open(context = browser.newContext()) {
    const page = await (await context).newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    const [worker] = await Promise.all([
      page.waitForEvent('worker'),
      page.evaluate(async () => {
        await new Promise((resolve) => (new Worker('/host.js').onmessage = resolve));
      }),
    ]);
    return { page, worker };
  }

  describe('a page', () => {
    conforms(checksWithStorage, async () => (await open()).page.evaluate('host.runChecks()'));
  });

  describe('a Web Worker', () => {
    conforms(checksWithStorage, async () => (await open()).worker.evaluate('host.runChecks()'));
  });

  it('keeps IndexedDB to one writer, and its data through a reload or a closed tab', async () => {
    const context = browser.newContext();
    onTestFinished(async () => (await context).close());
    const [first, second] = [await open(context), await open(context)];
    expect(await first.page.evaluate('host.visit()')).toBe(1);
    expect(await first.worker.evaluate('host.failureOfVisit()')).toBe('LOCKED');
    expect(await second.page.evaluate('host.failureOfVisit()')).toBe('LOCKED');
    await first.page.reload();
    expect(await first.page.evaluate('host.visit()')).toBe(2);
    await first.page.close();
    expect(await second.worker.evaluate('host.visit()')).toBe(3);
  });

  it('reconnects to IndexedDB when its connection is closed, and loses no write', async () => {
    const { page } = await open();
    await page.evaluate('host.note("before")');
    await page.evaluate('host.closeConnections()');
    expect(await page.evaluate('host.note("after")')).toBe('no failure');
    await page.reload();
    expect(await page.evaluate('host.storedNotes()')).toEqual(['before', 'after']);
  });

  it("writes a database afresh when the browser clears the site's data", async () => {
    const { page } = await open();
    await page.evaluate('host.note("before")');
    const devTools = await page.context().newCDPSession(page);
    const { origin } = new URL(page.url());
    await devTools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb' });
    expect(await page.evaluate('host.note("after")')).toBe('MISCONF');
    const flush = () => page.evaluate('host.failureOfFlush()');
    await expect.poll(flush, { timeout: 30_000 }).toBe('no failure');
    await page.reload();
    expect(await page.evaluate('host.storedNotes()')).toEqual(['before', 'after']);
  });
});

describe('what React Native provides', () => {
  function run(...args: string[]) {
    // The `browser` field of `abort-controller` leads to the global that it is to replace.
    const script = project.bundle('react-native', { format: 'iife', mainFields: ['main'] });
    const file = join(project.path, project.write('react-native.cjs', script));
    const options = { timeout: PATIENCE };
    return JSON.parse(execFileSync(process.execPath, [file, ...args], options).toString());
  }

  it("is given no static block, which Metro's Babel preset refuses", () => {
    const script = project.bundle('react-native', { mainFields: ['main'] });
    expect(script.match(/\bstatic \{.{0,80}/gs)).toBeNull();
  });

  describe('alone', () => conforms(cachingChecks, run));
  describe('with what the manual names', () => conforms(portableChecks, () => run('polyfilled')));
});

// The earlier date has no WeakRef, and the later one has Node's globals.
describe.each(['2024-11-01', '2026-12-01'])('workerd as of %s', (date) => {
  let worker: Awaited<ReturnType<typeof serveWorker>>;
  const together = (...paths: string[]) => Promise.all(paths.map((path) => worker.ask(path)));

  beforeAll(async () => void (worker = await serveWorker(project, date)), PATIENCE);
  afterAll(() => void worker?.stop());

  describe('within a request', () => conforms(portableChecks, () => worker.ask('checks')));

  it('keeps what was made at global scope from one request to the next', async () => {
    expect(await worker.ask('visit')).toEqual([1, 1, 1]);
    expect(await worker.ask('visit')).toEqual([2, 2, 2]);
  });

  it('shares a memoized call between requests', async () => {
    expect(await together('shout/a', 'shout/a')).toEqual(['A', 'A']);
    expect(await worker.ask('shout/a')).toBe('A');
  });

  it.each(['kept', 'bare'])('shares a load between requests: %s', async (name) => {
    expect(await together(`get/${name}/a`, `get/${name}/a`)).toEqual(['A', 'A']);
    expect(await worker.ask(`get/${name}/a`)).toBe('A');
    expect(await worker.ask(`loads/${name}`)).toBe(1);
  });

  it.each(['concurrency', 'rate', 'both'])(
    'queues the loads of several requests: %s',
    async (name) => {
      const keys = ['a', 'b', 'c'];
      expect(await together(...keys.map((key) => `get/${name}/${key}`))).toEqual(['A', 'B', 'C']);
    },
  );

  it('finishes the load of a request that has ended, given waitUntil', async () => {
    await worker.ask('leave/get/kept/b');
    expect(await worker.ask('get/kept/b')).toBe('B');
  });

  it('loads again, once, for the reads that join the load of a request that has ended', async () => {
    await worker.ask('leave/get/bare/b');
    const loads = await worker.ask('loads/bare');
    expect(await together('get/bare/b', 'get/bare/b', 'get/bare/b')).toEqual(['B', 'B', 'B']);
    expect(await worker.ask('loads/bare')).toBe(Number(loads) + 1);
  });

  it('loads again for a read that is waiting when that request ends', async () => {
    expect(await together('linger/get/bare/c', 'get/bare/c')).toEqual([null, 'C']);
  });

  it('blames the origin for no load that a request took with it', async () => {
    await worker.ask('leave/get/wary/a');
    expect(await worker.ask('get/wary/a')).toBe('A');
  });

  describe.each([
    ['memoize', 'shout'],
    ['getOrCompute', 'compute'],
  ])('%s', (_, action) => {
    it('calls again, once, for those who join a call whose request has ended', async () => {
      await worker.ask(`leave/${action}/b`);
      const shouts = await worker.ask('shouts');
      expect(await together(`${action}/b`, `${action}/b`, `${action}/b`)).toEqual(['B', 'B', 'B']);
      expect(await worker.ask('shouts')).toBe(Number(shouts) + 1);
    });

    it('calls again for one who is waiting for a call when that request ends', async () => {
      expect(await together(`linger/${action}/c`, `${action}/c`)).toEqual([null, 'C']);
    });

    it("shares a call's own failure between requests", async () => {
      const shouts = await worker.ask('shouts');
      const failure = { threw: 'Error: hoarse' };
      expect(await together(`${action}/bad`, `${action}/bad`)).toEqual([failure, failure]);
      expect(await worker.ask('shouts')).toBe(Number(shouts) + 1);
    });
  });

  it("never cancels a request's own timer in place of an earlier request's", async () => {
    await worker.ask('arm/30000');
    expect(await worker.ask('rearm/20000')).toBe(3);
  });
});

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { pathOf } from './programs.js';
import { Project } from './project.js';

const project = new Project();
const counts = new Map<string, number>();
let port: number;
let paths = 0;

/** Answers with the count of a URL's requests, any cookie and any `Accept`. The query has its headers. */
async function answer({ url = '', headers }: IncomingMessage, response: ServerResponse) {
  if (url === '/') return void response.writeHead(200, { 'Content-Type': 'text/html' }).end();
  counts.set(url, (counts.get(url) ?? 0) + 1);
  const accepted = headers.accept?.startsWith('text/') ? headers.accept : '';
  const body = gzipSync(`${counts.get(url)}${headers.cookie ?? ''}${accepted}`);
  await sleep(50);
  response.writeHead(headers['if-none-match'] ? 304 : 200, {
    'Access-Control-Allow-Origin': '*',
    'Cache-Control': 'max-age=600',
    'Content-Encoding': 'gzip',
    ...Object.fromEntries(new URLSearchParams(url.split('?')[1])),
  });
  response.end(body);
}

const server = createServer((request, response) => void answer(request, response));

const newUrl = (headers = {}, host = '127.0.0.1') =>
  `http://${host}:${port}/${paths++}?${new URLSearchParams({ A: 'a', ...headers })}`;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  ({ port } = server.address() as AddressInfo);
});

afterAll(() => {
  server.close().closeAllConnections();
  project.remove();
});

type Read = (url: string, init?: RequestInit) => Promise<string>;

function cachesByTheRules(read: Read) {
  it('shares a flight, and stores its answer until a write', async () => {
    const url = newUrl();
    expect(await Promise.all([read(url), read(url), read(url)])).toEqual(['1', '1', '1']);
    expect([await read(url), await read(url, { method: 'POST' }), await read(url)]).toEqual([
      '1',
      '2',
      '3',
    ]);
  });

  it('shares nothing private', async () => {
    const url = newUrl({ 'Cache-Control': 'private, max-age=600' });
    expect(new Set(await Promise.all([read(url), read(url)])).size).toBe(2);
  });

  it('revalidates', async () => {
    const url = newUrl({ 'Cache-Control': 'no-cache', ETag: '"a"' });
    expect([await read(url), await read(url)]).toEqual(['1', '1']);
    expect(counts.get(url.slice(url.lastIndexOf('/')))).toBe(2);
  });

  it('follows Vary and the cache mode', async () => {
    const url = newUrl({ Vary: 'Accept' });
    const as = (Accept: string, cache?: RequestCache) => read(url, { headers: { Accept }, cache });
    expect([
      await as('text/a'),
      await as('text/b'),
      await as('text/a', 'force-cache'),
      await as('text/a', 'reload'),
    ]).toEqual(['1text/a', '2text/b', '1text/a', '3text/a']);
  });
}

describe('Chromium', () => {
  let browser: Browser;
  let page: Page;
  const read = (...args: unknown[]) =>
    page.evaluate<string>(`host.read(...${JSON.stringify(args)})`);

  beforeAll(async () => {
    browser = await launchChromium();
    page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${port}/`);
    await page.addScriptTag({
      content: project.bundle('fetch', { format: 'iife', globalName: 'host' }),
    });
  }, 120_000);
  afterAll(() => browser?.close(), 120_000);

  describe('for its own origin', () =>
    cachesByTheRules((url, init) => read(url, { ...init, credentials: 'omit' })));

  describe('for another origin', () =>
    cachesByTheRules((url, init) => read(url.replace('127.0.0.1', 'localhost'), init)));

  it("keeps out of a shared cache what the browser's cookies may have earned", async () => {
    const path = `/${paths++}?Cache-Control=max-age=600&Vary=Cookie`;
    await page.evaluate('document.cookie = "user=ada"');
    expect(await read(path)).toBe('1user=ada');
    await page.evaluate('document.cookie = "user=bo"');
    expect([await read(path), await read(path, { credentials: 'omit' })]).toEqual([
      '2user=bo',
      '3',
    ]);
  });

  it('stores such a response in a private cache', async () => {
    const url = newUrl({ 'Cache-Control': 'private, max-age=600' });
    expect(await read(url, {}, false)).toBe(await read(url, {}, false));
  });
});

describe.each(['2024-11-01', '2026-12-01'])('workerd as of %s', (date) => {
  let worker: ChildProcess;
  let address: string;
  const ask = async (job: object) =>
    (await fetch(address, { method: 'POST', body: JSON.stringify(job) })).text();

  beforeAll(async () => {
    project.write('main.js', project.bundle('fetch'));
    project.write('worker.js', "export { default } from './main.js';");
    // Every request that the Worker makes goes to the server above.
    const config = project.write(
      'config.capnp',
      `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (
        services = [
          (name = "main", worker = (
            modules = [(name = "worker.js", esModule = embed "worker.js"), (name = "main.js", esModule = embed "main.js")],
            compatibilityDate = "${date}",
          )),
          (name = "internet", external = (address = "127.0.0.1:${port}", http = ())),
        ],
        sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
      );`,
    );
    worker = spawn(pathOf('workerd'), ['serve', config, '--control-fd=3'], {
      cwd: project.path,
      stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
    });
    const [message] = await Promise.race([once(worker.stdio[3]!, 'data'), once(worker, 'exit')]);
    if (!Buffer.isBuffer(message)) throw new Error('workerd did not start');
    address = `http://127.0.0.1:${JSON.parse(message.toString()).port}/`;
  }, 120_000);
  afterAll(() => void worker?.kill('SIGKILL'));

  cachesByTheRules((url, init) => ask({ url, init }));

  it('answers a request that waits for the flight of one that has ended', async () => {
    const url = newUrl();
    await ask({ url, leaves: true });
    const answer = await ask({ url });
    expect([answer, await ask({ url })]).toEqual([expect.stringMatching(/^[12]$/), answer]);
  });
});

// Hits of cachedFetch, against undici's cache. Each reads the whole body of a stored response.
// undici's `request` makes no `Response`, so it does less than the two that are a `fetch`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cachedFetch } from 'keyloft/fetch';
import * as undici from 'undici';
import {
  coldKey,
  FIRST_REQUESTS,
  inTicks,
  printColdTable,
  timeFirstCalls,
} from './loading/cold.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const URLS = 50;

type Read = (url: string, headers?: Record<string, string>) => Promise<string>;

const cachingAgent = () => new undici.Agent().compose(undici.interceptors.cache());

const contestants = {
  keyloft(): Read {
    const fetch = cachedFetch({ maxMemory: '64mb' });
    return async (url, headers) => (await fetch(url, { headers })).text();
  },
  'undici fetch'(): Read {
    const dispatcher = cachingAgent();
    return async (url, headers) => (await undici.fetch(url, { headers, dispatcher })).text();
  },
  'undici request'(): Read {
    const dispatcher = cachingAgent();
    return async (url, headers) => (await undici.request(url, { headers, dispatcher })).body.text();
  },
};

const cells = [
  { label: '1 kB', bytes: 1000, varies: false },
  { label: '1 kB, with `Vary`', bytes: 1000, varies: true },
  { label: '100 kB', bytes: 100_000, varies: false },
];

interface Job {
  contestant: keyof typeof contestants;
  cell: (typeof cells)[number];
  cold?: boolean;
}

const run = await isolated(async ({ contestant, cell: { bytes, varies }, cold }: Job) => {
  let requests = 0;
  const server = createServer((_, response) => {
    requests++;
    if (varies) response.setHeader('Vary', 'Accept-Language');
    response.writeHead(200, { 'Cache-Control': 'max-age=3600', 'Content-Type': 'text/plain' });
    response.end('x'.repeat(bytes));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const urlOf = (id: number) => `http://127.0.0.1:${port}/items/${id}`;
  const urls = Array.from({ length: URLS }, (_, id) => urlOf(id));
  const headers = varies ? { 'accept-language': 'en' } : undefined;
  const read = contestants[contestant]();
  if (cold) {
    const calls = inTicks(1, (n) => read(urlOf(coldKey(n, true)), headers));
    return timeFirstCalls(FIRST_REQUESTS, { hits: true, loads: () => requests }, calls);
  }
  const readAll = async () => {
    for (const url of urls) await read(url, headers);
    // Weak references are cleared only between turns of the event loop.
    await new Promise(setImmediate);
  };
  await readAll();
  const nanos = await nanosPerOperation(URLS, readAll, { warmupTime: 600, time: 600 });
  if (requests !== URLS) throw new Error(`${contestant} missed ${requests - URLS} times`);
  return [nanos / 1000];
});

const names = Object.keys(contestants) as Job['contestant'][];
printTable(
  'Microseconds for a hit',
  ['Body', ...names, ...names.slice(1).map((name) => `Against ${name}`)],
  cells.map((cell) => {
    const [ours, ...peers] = names.map((contestant) => run({ contestant, cell })[0]);
    return [cell.label, ours, ...peers, ...peers.map((peer) => times(peer / ours))];
  }),
);
printColdTable('Hits', FIRST_REQUESTS, names, cells.slice(0, 1), (contestant, cell) =>
  run({ contestant, cell, cold: true }),
);

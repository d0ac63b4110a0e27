// Caches the queries of an HTTP API, as docs/recipes.md does, against a server on loopback.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LoadingCache } from 'keyloft';

const requests: string[] = [];
const server = createServer(({ url = '' }, response) => {
  requests.push(url);
  if (url === '/slow') return;
  response.statusCode = Number(url.slice(1)) || 200;
  response.end(JSON.stringify({ url }));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const api = new LoadingCache({
  maxMemory: '32mb',
  ttl: 60_000,
  timeout: 2000,
  origin: { concurrency: 10 },
  async load(path: string, { signal }) {
    const response = await fetch(origin + path, { signal });
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`${path} failed with status ${response.status}`);
    return (await response.json()) as { url: string };
  },
});

const answers = await Promise.all([api.get('/search?q=tea'), api.get('/search?q=tea')]);
assert.deepEqual(
  answers.map((answer) => answer?.url),
  ['/search?q=tea', '/search?q=tea'],
);
for (let i = 0; i < 2; i++) {
  assert.equal(await api.get('/404'), undefined);
  await assert.rejects(api.get('/500'), /status 500/);
}
assert.deepEqual(requests, ['/search?q=tea', '/404', '/500', '/500']);

// The server closes only if giving up on this read also ends its request.
const reader = new AbortController();
server.once('request', () => reader.abort());
await assert.rejects(api.get('/slow', { signal: reader.signal }), { name: 'AbortError' });
server.close(() => console.log('done'));

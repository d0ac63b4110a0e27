import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ManualClock } from 'keyloft';
import { cachedFetch, type CachedFetchOptions } from 'keyloft/fetch';
import { expect, onTestFinished, vi } from 'vitest';

export type Handler = (
  request: IncomingMessage,
  response: ServerResponse,
  count: number,
) => unknown;

export const FRESH = { 'Cache-Control': 'max-age=60' };

/** Answers with these headers, and with the number of the request as the body. */
export const counting =
  (headers: Record<string, string>, status = 200): Handler =>
  (_, response, count) =>
    response.writeHead(status, headers).end(`${count}`);

/** A server on loopback, and a cache in front of it. With no handler, the test answers each request. */
export async function setUp(handler?: Handler, options?: Partial<CachedFetchOptions>) {
  const exchanges: { request: IncomingMessage; response: ServerResponse }[] = [];
  const origin = { handler };
  const server = createServer((request, response) => {
    const count = exchanges.push({ request, response });
    origin.handler?.(request, response, count);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const clock = new ManualClock();
  const onError = vi.fn();
  const fetch = cachedFetch({ maxMemory: '1mb', clock, onError, ...options });
  return {
    url,
    clock,
    fetch,
    onError,
    origin,
    exchanges,
    text: async (init?: RequestInit, path = '') => (await fetch(url + path, init)).text(),
    /** The response to the request with this number, once that has arrived. */
    arrival: async (count: number) => {
      await until(() => expect(exchanges.length).toBeGreaterThanOrEqual(count));
      return exchanges[count - 1].response;
    },
  };
}

export const until = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

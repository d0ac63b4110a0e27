import { gzipSync } from 'node:zlib';
import { cachedFetch } from 'keyloft/fetch';
import { describe, expect, it } from 'vitest';
import { counting, FRESH, type Handler, setUp, until } from './origin.js';

const control = (directives: string) => ({ 'Cache-Control': directives });

/** Answers 304 to its own ETag. */
const validating =
  (directives: string, news = {}): Handler =>
  (request, response, count) =>
    request.headers['if-none-match'] === '"a"'
      ? response.writeHead(304, { ETag: '"a"', ...news }).end()
      : response.writeHead(200, { ETag: '"a"', ...control(directives) }).end(`${count}`);

describe('freshness', () => {
  const date = 'Mon, 01 Jan 2024 00:00:00 GMT';
  it.each([
    [FRESH],
    [control('Max-Age="60", must-revalidate')],
    [control('max-age=5, s-maxage=60')],
    [control('max-age=60, max-age=600')],
    [{ ...control('max-age=100'), Age: '40' }],
    [{ Date: date, Expires: 'Mon, 01 Jan 2024 00:01:00 GMT' }],
    [{ Date: date, 'Last-Modified': 'Sun, 31 Dec 2023 23:50:00 GMT' }],
  ])('lasts a minute with %j', async (headers) => {
    const { text, clock } = await setUp(counting(headers));
    await text();
    clock.advance(59_999);
    expect(await text()).toBe('1');
    clock.advance(1);
    expect(await text()).toBe('2');
  });

  it.each([
    [{}, 200],
    [control('immutable'), 200],
    [control('max-age=60, No-Store'), 200],
    [control('max-age=60, no-cache, stale-while-revalidate=60'), 200],
    [{ ...FRESH, Vary: 'Accept, *' }, 200],
    [{ ...FRESH, 'Content-Type': 'text/event-stream' }, 200],
    [FRESH, 206],
    [FRESH, 500],
  ])('reuses nothing with %j and status %i', async (headers, status) => {
    const { text } = await setUp(counting(headers, status));
    expect([await text(), await text()]).toEqual(['1', '2']);
  });

  it.each([204, 404])('stores a %i', async (status) => {
    const { fetch, url, text, exchanges } = await setUp(counting(FRESH, status));
    await text();
    expect([(await fetch(url)).status, exchanges.length]).toEqual([status, 1]);
  });

  it.each([
    ['max-age=40', 30, '1'],
    ['max-age=20', 30, '2'],
    ['max-age=0', 0, '2'],
    ['min-fresh=40', 30, '2'],
    ['no-cache', 0, '2'],
    ['no-store', 0, '2'],
    ['max-stale=20', 70, '1'],
    ['max-stale=5', 70, '2'],
    ['max-stale', 9000, '1'],
    ['only-if-cached', 70, ''],
  ])("obeys a request's %s at %i seconds", async (directives, seconds, expected) => {
    const { text, clock } = await setUp(counting(FRESH));
    await text();
    clock.advance(1000 * seconds);
    expect(await text({ headers: control(directives) })).toBe(expected);
  });
});

describe('a stored response', () => {
  it('is like the first, with a body of its own', async () => {
    const { fetch, url, clock } = await setUp((_, response) =>
      response
        .writeHead(200, 'Fine', { ...FRESH, 'Content-Encoding': 'gzip' })
        .end(gzipSync('abc')),
    );
    const first = await fetch(`${url}#part`);
    (await first.body!.getReader().read()).value!.fill(0);
    const second = await fetch(new URL(url));
    new Uint8Array(await second.arrayBuffer()).fill(0);
    second.headers.set('X-Mine', '1');
    clock.advance(7000);
    const third = (await fetch(new Request(url))).clone();
    for (const response of [first, second, third]) {
      expect(response).toBeInstanceOf(Response);
      expect(response).toMatchObject({ url, statusText: 'Fine', redirected: false, type: 'basic' });
      expect(response.headers.has('Content-Encoding')).toBe(false);
    }
    expect([...third.headers.keys()]).toEqual(['age', 'cache-control', 'date']);
    expect([await third.text(), third.headers.get('Age')]).toEqual(['abc', '7']);
    expect(fetch.stats()).toMatchObject({ size: 1, bypassed: 0 });
  });

  it('is kept for each value of what Vary names', async () => {
    const { text } = await setUp(counting({ ...FRESH, Vary: 'Accept-Language, Constructor' }));
    const inLanguage = (name: string) =>
      text({ headers: { 'Accept-Language': name, Trace: `${Math.random()}` } });
    const read = async () => [await inLanguage('en'), await inLanguage('fr'), await text()];
    expect([await read(), await read()]).toEqual(Array(2).fill(['1', '2', '3']));
  });

  it('stays within the bound, however many URLs and variants there are', async () => {
    const { text, fetch } = await setUp(
      (_, response) => response.writeHead(200, { ...FRESH, Vary: 'A' }).end('x'.repeat(10_000)),
      { maxMemory: '100kb' },
    );
    for (let id = 0; id < 20; id++) await text({}, `${id}`);
    for (let id = 0; id < 20; id++) await text({ headers: { A: `${id}` } });
    await text({ headers: { A: '19' } });
    expect(fetch.stats().hits).toBe(1);
    expect(fetch.stats().memory).toBeLessThanOrEqual(102_400);
  });

  it.each([{ Range: 'bytes=0-0' }, { 'If-None-Match': '"b"' }] as Record<string, string>[])(
    'does not answer %j',
    async (headers) => {
      const { text } = await setUp(counting(FRESH));
      expect([await text(), await text({ headers }), await text()]).toEqual(['1', '2', '1']);
    },
  );
});

describe('revalidation', () => {
  it('keeps the body, and takes the headers of the 304', async () => {
    const { fetch, url, text, exchanges } = await setUp(
      validating('no-cache', { ...FRESH, New: '1' }),
    );
    await text();
    const response = await fetch(url);
    expect([response.status, response.headers.get('New'), await response.text()]).toEqual([
      200,
      '1',
      '1',
    ]);
    await text();
    expect([exchanges.length, fetch.stats().revalidations]).toEqual([2, 1]);
  });

  it('asks again if the 304 is about another response', async () => {
    const { text } = await setUp(validating('no-cache', { ETag: '"b"' }));
    expect([await text(), await text()]).toEqual(['1', '3']);
  });

  it("gives a 304's cookies to its caller alone", async () => {
    const news = { ...FRESH, 'Set-Cookie': ['a=1', 'b=2'] };
    const { fetch, url, text } = await setUp(validating('no-cache', news));
    await text();
    expect((await fetch(url)).headers.getSetCookie()).toEqual(['a=1', 'b=2']);
    expect((await fetch(url)).headers.getSetCookie()).toEqual([]);
  });

  it('runs once in the background under stale-while-revalidate', async () => {
    const headers = control('max-age=1, stale-while-revalidate=9');
    const { text, clock, origin, arrival, exchanges } = await setUp(counting(headers));
    await text();
    origin.handler = undefined;
    clock.advance(5000);
    const caller = new AbortController();
    expect([await text({ signal: caller.signal }), await text()]).toEqual(['1', '1']);
    caller.abort();
    (await arrival(2)).writeHead(200, headers).end('new');
    await until(async () => expect(await text()).toBe('new'));
    expect(exchanges).toHaveLength(2);
    origin.handler = counting(headers);
    clock.advance(10_000);
    expect(await text()).toBe('3');
  });

  it('gives up a background request that hangs', async () => {
    const { text, clock, origin, arrival, onError } = await setUp(
      counting(control('max-age=0, stale-while-revalidate=99')),
    );
    await text();
    origin.handler = undefined;
    await text();
    await arrival(2);
    clock.advance(30_000);
    await until(() => expect(String(onError.mock.calls)).toMatch(/timed out/));
  });

  describe.each<[string, Handler]>([
    ['a 503', counting({}, 503)],
    ['a lost connection', (request) => request.destroy()],
  ])('that meets %s', (_, failing) => {
    it.each([
      ['stale-if-error=9', 5000, true],
      ['stale-if-error=9', 10_000, false],
      ['stale-if-error=9, must-revalidate', 5000, false],
      ['public', 5000, false],
    ])('with %s after %i ms serves stale: %s', async (directives, wait, isServed) => {
      const { text, clock, origin, onError } = await setUp(
        counting(control(`max-age=1, ${directives}`)),
      );
      await text();
      origin.handler = failing;
      clock.advance(wait);
      const answers = await Promise.all([text().catch(String), text().catch(String)]);
      expect(answers.map((answer) => answer === '1')).toEqual([isServed, isServed]);
      expect(onError).toHaveBeenCalledTimes(Number(isServed));
    });
  });
});

describe('Request.cache', () => {
  it.each([
    ['no-store', '2', '1'],
    ['reload', '2', '2'],
    ['no-cache', '2', '2'],
    ['force-cache', '1', '1'],
  ] as const)('%s gives %s, and leaves %s', async (cache, given, left) => {
    const { text, fetch, url } = await setUp(counting(FRESH));
    await text();
    expect([await (await fetch(new Request(url, { cache }))).text(), await text()]).toEqual([
      given,
      left,
    ]);
  });

  it('validates for no-cache, and not for reload', async () => {
    const { text } = await setUp(validating('max-age=60'));
    await text();
    expect([await text({ cache: 'no-cache' }), await text({ cache: 'reload' })]).toEqual([
      '1',
      '3',
    ]);
  });

  it('takes what is stale for only-if-cached, and never asks', async () => {
    const { text, clock } = await setUp(counting(FRESH));
    const init = { cache: 'only-if-cached', mode: 'same-origin' } as const;
    await expect(text(init)).rejects.toThrow(TypeError);
    await text();
    clock.advance(99_000);
    expect(await text(init)).toBe('1');
  });
});

describe('a write', () => {
  it.each([
    ['PUT', 200, '3'],
    ['delete', 204, '3'],
    ['POST', 403, '1'],
    ['HEAD', 200, '1'],
  ])('by %s with status %i leaves %s', async (method, status, expected) => {
    const { text } = await setUp((request, response, count) =>
      counting(FRESH, request.method === 'GET' ? 200 : status)(request, response, count),
    );
    await text();
    await text({ method, headers: { Authorization: 'a' } });
    expect(await text()).toBe(expected);
  });

  it('sends its body, and invalidates what it names on its own origin', async () => {
    const other = await setUp(counting(FRESH));
    const { text, fetch, url } = await setUp((request, response, count) =>
      request.method === 'GET'
        ? counting(FRESH)(request, response, count)
        : request.pipe(response.writeHead(201, { Location: '/a', 'Content-Location': other.url })),
    );
    await text({}, 'a');
    await (await fetch(other.url)).text();
    expect(await (await fetch(new Request(url, { method: 'POST', body: 'b' }))).text()).toBe('b');
    expect([await text({}, 'a'), await (await fetch(other.url)).text()]).toEqual(['3', '1']);
  });

  it('invalidates even if its answer is lost', async () => {
    const { text } = await setUp((request, response, count) =>
      request.method === 'GET' ? counting(FRESH)(request, response, count) : request.destroy(),
    );
    await text();
    await expect(text({ method: 'PUT' })).rejects.toThrow(TypeError);
    expect(await text()).toBe('3');
  });
});

it('follows a redirect each time, in the mode of each caller', async () => {
  let target = '/a';
  const { fetch, url, text } = await setUp((request, response) =>
    request.url === '/'
      ? response.writeHead(302, { Location: target }).end()
      : response.writeHead(200, FRESH).end(request.url),
  );
  const [refused, manual, followed] = await Promise.all(
    (['error', 'manual', 'follow'] as const).map((redirect) =>
      fetch(url, { redirect }).catch(String),
    ),
  );
  expect(refused).toMatch(/TypeError/);
  expect(manual).toMatchObject({ status: 302 });
  expect(followed).toMatchObject({ redirected: true, url: `${url}a` });
  target = '/b';
  expect(await text()).toBe('/b');
});

it('takes a Request in place of the options, as a proxy gives it', async () => {
  const { text, url } = await setUp((request, response) => {
    response.writeHead(200, FRESH).write(`${request.method} ${request.headers.cookie} `);
    request.pipe(response);
  });
  const headers = { Cookie: 'a' };
  expect(await text()).toBe('GET undefined ');
  expect(await text(new Request(url, { headers }))).toBe('GET a ');
  expect(await text(new Request(url, { headers, method: 'POST', body: 'b' }))).toBe('POST a b');
});

it('refuses bad options and arguments', async () => {
  expect(() => cachedFetch({} as never)).toThrow(/^maxMemory must be/);
  expect(() => cachedFetch({ maxMemory: 1e6, ttl: 1 } as never)).toThrow(/^Unknown option ttl/);
  const { fetch, url, text } = await setUp();
  await expect(fetch('nowhere')).rejects.toThrow(TypeError);
  await expect(fetch(url, { cache: 'all' as never })).rejects.toThrow(/^cache must be/);
  await expect(text({ body: 'a' })).rejects.toThrow(TypeError);
});

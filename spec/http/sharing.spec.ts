import { getEventListeners, once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { counting, FRESH, setUp, until } from './origin.js';

const PUBLIC = { 'Cache-Control': 'public, max-age=60' };

describe('a shared cache', () => {
  it.each([
    [{ 'Cache-Control': 'Private, max-age=60' }, {}],
    [{ 'Cache-Control': 'private="A, B", max-age=60' }, {}],
    [{ ...PUBLIC, 'Set-Cookie': 'a=1' }, {}],
    [{}, {}],
    [PUBLIC, { headers: { Authorization: 'a' } }],
    [PUBLIC, { headers: { Cookie: 'a=1' } }],
    [PUBLIC, { credentials: 'include' }],
    [PUBLIC, { certificate: 'an option of some runtime' }],
  ])('gives nobody else a response with %j to %j', async (headers, init) => {
    const { text } = await setUp(counting(headers));
    const own = init as RequestInit;
    const answers = [...(await Promise.all([text(own), text(own), text()])), await text(own)];
    expect(new Set(answers).size).toBe(4);
  });

  it.each(['x-api-key', 'x-user-id', 'x-tenant', 'x-forwarded-host'])(
    'keeps apart callers with another %s, without Vary',
    async (name) => {
      const { text, exchanges } = await setUp((request, response) =>
        response.writeHead(200, FRESH).end(request.headers[name] ?? 'none'),
      );
      const read = () =>
        Promise.all([...['a', 'b'].map((id) => text({ headers: { [name]: id } })), text()]);
      expect([await read(), await read()]).toEqual(Array(2).fill(['a', 'b', 'none']));
      expect(exchanges).toHaveLength(3);
    },
  );
});

it('stores private responses in a private cache, for each login', async () => {
  const { text } = await setUp(counting({ 'Cache-Control': 'private, max-age=60' }), {
    shared: false,
  });
  const as = (Authorization: string) => text({ headers: { Authorization } });
  expect([await as('a'), await as('b'), await as('a'), await text()]).toEqual(['1', '2', '1', '3']);
});

describe('a flight', () => {
  it('is shared, once for each variant', async () => {
    const { text, exchanges } = await setUp((request, response) =>
      response.writeHead(200, { ...FRESH, Vary: 'A' }).end(request.headers.a),
    );
    const wanted = Array.from({ length: 30 }, (_, id) => `${id % 3}`);
    expect(await Promise.all(wanted.map((A) => text({ headers: { A } })))).toEqual(wanted);
    expect(exchanges).toHaveLength(3);
  });

  it("does not fail others for its leader's bad field", async () => {
    const { text, exchanges } = await setUp(counting(FRESH));
    const bad = expect(text({ headers: { Expect: 'what fetch refuses' } })).rejects.toThrow(
      TypeError,
    );
    expect(await Promise.all([text(), text()])).toEqual(['1', '1']);
    expect(exchanges).toHaveLength(1);
    await bad;
  });

  it('is not waited for where the last response could not be stored', async () => {
    const { text, origin, arrival } = await setUp(counting({}));
    await text();
    origin.handler = undefined;
    const answers = Promise.all([text(), text()]);
    for (const count of [3, 2]) (await arrival(count)).end('own');
    expect(await answers).toEqual(['own', 'own']);
  });

  it('is waited for until maxWait, and can not then undo a later answer', async () => {
    const { text, arrival, clock } = await setUp();
    const [first, second] = [text(), text()];
    await arrival(1);
    clock.advance(5000);
    (await arrival(2)).writeHead(200, FRESH).end('new');
    expect(await second).toBe('new');
    (await arrival(1)).writeHead(200, FRESH).end('old');
    expect([await first, await text()]).toEqual(['old', 'new']);
  });

  it.each(['PUT', 'delete', 'clear'])('is neither joined nor stored after %s', async (write) => {
    const { text, fetch, url, arrival, origin } = await setUp();
    const before = text();
    const slow = await arrival(1);
    origin.handler = (_, response) => response.writeHead(200, FRESH).end('new');
    if (write === 'PUT') await text({ method: write });
    else fetch[write as 'delete'](url);
    const after = text();
    slow.writeHead(200, FRESH).end('old');
    expect([await before, await after, await text()]).toEqual(['old', 'new', 'new']);
  });

  it.each(['before', 'after'])('outlasts a leader that aborts %s the headers', async (when) => {
    const { text, fetch, url, arrival, exchanges } = await setUp();
    const leader = new AbortController();
    const [head, other] = [fetch(url, { signal: leader.signal }), text()];
    const response = await arrival(1);
    response.writeHead(200, FRESH);
    if (when === 'after') {
      response.write('');
      await head;
    }
    leader.abort('enough');
    await expect(head.then((it) => it.text())).rejects.toBeDefined();
    response.end('whole');
    expect([await other, await text(), exchanges.length]).toEqual(['whole', 'whole', 1]);
  });

  it('is aborted when the last caller has gone', async () => {
    const { text, arrival, origin } = await setUp();
    const callers = [new AbortController(), new AbortController()];
    const answers = callers.map(({ signal }) => text({ signal }).catch(String));
    const closed = once(await arrival(1), 'close');
    callers.forEach((caller, id) => caller.abort(`reason ${id}`));
    expect(await Promise.all(answers)).toEqual(['reason 0', 'reason 1']);
    await closed;
    origin.handler = counting(FRESH);
    expect(await text()).toBe('2');
    await expect(text({ signal: callers[0].signal })).rejects.toBe('reason 0');
  });

  it.each([FRESH, {}])('lets go of a lasting signal, with %j', async (headers) => {
    const { fetch, url } = await setUp(counting(headers));
    const { signal } = new AbortController();
    await fetch(url, { signal }).then(() => {});
    await until(() => {
      gc!();
      expect(getEventListeners(signal, 'abort')).toEqual([]);
    });
  });
});

describe('a body', () => {
  it('reaches its caller as it arrives, and is stored though unread', async () => {
    const { fetch, url, text, arrival } = await setUp((_, response) =>
      response.writeHead(200, FRESH).write('a'),
    );
    const { value } = await (await fetch(url)).body!.getReader().read();
    expect(Buffer.from(value!).toString()).toBe('a');
    (await arrival(1)).end('b');
    expect(await text()).toBe('ab');
  });

  it('is not stored if it breaks off', async () => {
    const { fetch, url, text, arrival, origin } = await setUp((_, response) =>
      response.writeHead(200, FRESH).write('a'),
    );
    const response = await fetch(url);
    (await arrival(1)).destroy();
    await expect(response.text()).rejects.toThrow(TypeError);
    origin.handler = counting(FRESH);
    expect(await text()).toBe('2');
  });

  it.each([true, false])(
    'is passed on whole if it is too large; declared: %s',
    async (isDeclared) => {
      const body = '0123456789'.repeat(100_000);
      const { text, fetch } = await setUp((_, response) => {
        response
          .writeHead(200, isDeclared ? { ...FRESH, 'Content-Length': body.length } : FRESH)
          .end(body);
      });
      expect((await Promise.all([text(), text()])).map((it) => it === body)).toEqual([true, true]);
      expect(fetch.stats().memory).toBeLessThan(1000);
    },
  );

  describe.each([
    ['being stored', FRESH, 1],
    ['too large', FRESH, 50_000],
    ['not for storing', {}, 1],
  ])('that is endless and %s', (_, headers, length) => {
    it.each(['cancel', 'abort'])('ends on %s', async (how) => {
      const { fetch, url, arrival } = await setUp(
        (_, response) => response.writeHead(200, headers).write('x'.repeat(length)),
        { maxBodySize: 100 },
      );
      const caller = new AbortController();
      const reader = (await fetch(url, { signal: caller.signal })).body!.getReader();
      await reader.read();
      const closed = once(await arrival(1), 'close');
      if (how === 'cancel') await reader.cancel();
      else caller.abort();
      await closed;
      expect(
        await reader.closed.then(
          () => 'cancel',
          () => 'abort',
        ),
      ).toBe(how);
    });
  });
});

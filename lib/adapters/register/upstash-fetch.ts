import { wrapMethod } from '../clients/hook.js';
import { addressIn, type Route } from '../clients/route.js';
import { serve } from '../clients/upstash-requester.js';

/*
 * @upstash/redis has builds that are ES modules, which no loader lets us watch cheaply. But every
 * build of every version calls the global `fetch`, so its requests are answered there.
 */

/** What the client gives to `fetch`. A later wrapper, such as MSW's, may pass it on as a `Request`. */
type UpstashCall =
  { headers?: Record<string, string> | Headers; body?: string; signal?: AbortSignal } | Request;

/** The part of a URL's path that is not the database's own address. */
const ENDPOINT = /\/(pipeline|multi-exec|p?subscribe\/.*)$/;

/** A command that the server refused, which Upstash answers with status 400. */
class Refusal extends Error {}

/** Answers the requests of @upstash/redis from `route`, and leaves all others to `fetch`. */
export function interceptUpstash(route: Route): void {
  // jsdom has none.
  if (!('fetch' in globalThis)) return;
  wrapMethod(globalThis, 'fetch', (fetch, self, args: [unknown, unknown]) => {
    const [target, init] = args;
    const call: UpstashCall = Object(init ?? target);
    if (!isFromUpstash(call)) return fetch.apply(self, args);
    return answer(route, Object(target).url ?? String(target), call);
  });
}

/** Its own headers can be turned off, but it always names options for both Fastly and node-fetch. */
function isFromUpstash(call: UpstashCall): boolean {
  return (
    ('backend' in call && 'agent' in call && headerIn(call, 'authorization') !== '') ||
    headerIn(call, 'Upstash-Encoding') !== '' ||
    headerIn(call, 'Upstash-Telemetry-Sdk').includes('@upstash/redis@')
  );
}

/** A header, by the client's spelling of its name. A missing one is empty. */
function headerIn(call: UpstashCall, name: string): string {
  const headers = Object(call.headers);
  return String((typeof headers.get === 'function' ? headers.get(name) : headers[name]) ?? '');
}

async function answer(route: Route, href: string, call: UpstashCall): Promise<Response> {
  const { signal } = call;
  const body = 'text' in call ? await call.text() : call.body;
  signal?.throwIfAborted();
  // A client that was given no URL only warns.
  const { hostname, port, protocol, pathname } = new URL(href, 'https://localhost');
  const address = addressIn({
    host: hostname,
    port: Number(port || (protocol === 'http:' ? 80 : 443)),
  });
  const send = serve({ errors: { UpstashError: Refusal } }, route.reach(address).server);
  const path = ENDPOINT.exec(pathname)?.[1].split('/').map(decodeURIComponent);
  const request = { path, body: body ? JSON.parse(body) : undefined, signal };
  try {
    if (headerIn(call, 'Accept') === 'text/event-stream') {
      const { readable, writable } = new TextEncoderStream();
      const events = writable.getWriter();
      await send({ ...request, onMessage: (data) => void events.write(`data: ${data}\n\n`) });
      return new Response(readable);
    }
    const response = await send(request);
    const isEncoded = headerIn(call, 'Upstash-Encoding') === 'base64';
    return new Response(JSON.stringify(response, isEncoded ? toBase64 : undefined));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The client adds the command again.
    const suffix = `, command was: ${JSON.stringify(request.body ?? [])}`;
    return Response.json({ error: error.message.slice(0, -suffix.length) }, { status: 400 });
  }
}

function toBase64(key: string, value: unknown): unknown {
  if (typeof value !== 'string' || key === 'error') return value;
  return Buffer.from(value).toString('base64');
}

import { wrapMethod } from '../clients/hook.js';
import { addressIn, type Route } from '../clients/route.js';
import { serve } from '../clients/upstash-requester.js';

/*
 * @upstash/redis has builds that are ES modules, which no loader lets us watch cheaply. But every
 * build of every version calls the global `fetch`, so its requests are answered there.
 */

/** What the client gives to `fetch`. */
interface UpstashInit {
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** The part of a URL's path that is not the database's own address. */
const ENDPOINT = /\/(pipeline|multi-exec|p?subscribe\/.*)$/;

/** A command that the server refused, which Upstash answers with status 400. */
class Refusal extends Error {}

/** Answers the requests of @upstash/redis from `route`, and leaves all others to `fetch`. */
export function interceptUpstash(route: Route): void {
  // jsdom has none.
  if (!('fetch' in globalThis)) return;
  wrapMethod(globalThis, 'fetch', (fetch, self, args: [string, unknown]) => {
    const [url, init] = args;
    return isFromUpstash(init) ? answer(route, url, init) : fetch.apply(self, args);
  });
}

/** Its headers can be turned off, but it always names options for both Fastly and node-fetch. */
function isFromUpstash(init: unknown): init is UpstashInit {
  const given = Object(init);
  return 'backend' in given && 'agent' in given && 'authorization' in Object(given.headers);
}

async function answer(route: Route, href: string, init: UpstashInit): Promise<Response> {
  const { headers, body, signal } = init;
  signal?.throwIfAborted();
  // A client that was given no URL only warns.
  const { hostname, port, protocol, pathname } = new URL(href, 'https://localhost');
  const address = addressIn({
    host: hostname,
    port: Number(port || (protocol === 'http:' ? 80 : 443)),
  });
  const send = serve({ errors: { UpstashError: Refusal } }, route.reach(address).server);
  const path = ENDPOINT.exec(pathname)?.[1].split('/').map(decodeURIComponent);
  const request = { path, body: body && JSON.parse(body), signal };
  try {
    if (headers.Accept === 'text/event-stream') {
      const { readable, writable } = new TextEncoderStream();
      const events = writable.getWriter();
      await send({ ...request, onMessage: (data) => void events.write(`data: ${data}\n\n`) });
      return new Response(readable);
    }
    const response = await send(request);
    const isEncoded = headers['Upstash-Encoding'] === 'base64';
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

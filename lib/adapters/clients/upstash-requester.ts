import { check } from '../../core/options.js';
import { byteLength } from '../../encoding/bytes.js';
import type { StandIn } from '../../stand-in/index.js';
import { nextTurn } from './courier.js';
import { hookError, standInRule } from './hook.js';
import { addressIn, type Route } from './route.js';

/*
 * Upstash's REST API, served from a stand-in. Like HTTP it keeps no state between requests: each
 * has a connection of its own, which also puts it under the stand-in's faults, pauses and log.
 */

/** What @upstash/redis would send by HTTP. */
export interface RestRequest {
  path?: string[];
  body?: unknown;
  onMessage?: (data: string) => void;
  signal?: AbortSignal;
}

/** The `@upstash/redis` module. */
export interface UpstashModule {
  Redis: new (config: never) => object;
  /** Versions that are too old lack it. */
  errors?: { UpstashError: new (message: string) => Error };
}

/** Satisfies a client that never calls `fetch`. Nothing can listen on port 0, should it try. */
export const NO_ENDPOINT = { url: 'http://localhost:0', token: 'keyloft' };

type Reply = string | number | null | Error | Reply[];
type Argv = readonly unknown[];

/** Answers requests as the client's own HTTP layer does, once it has undone any base64. */
export function serve(
  { errors }: Pick<UpstashModule, 'errors'>,
  standIn: StandIn,
): (request: RestRequest) => Promise<unknown> {
  check('standIn', standIn, standInRule);
  if (!errors) throw hookError('@upstash/redis');
  return async (request) => {
    const { path = [], body = [], onMessage } = request;
    const json = JSON.stringify(body);
    const sent = JSON.parse(json) as Argv[];
    const accept = (reply: Reply): Reply => {
      if (!(reply instanceof Error)) return reply;
      throw new errors.UpstashError(`${reply.message}, command was: ${json}`);
    };

    if (onMessage) {
      accept(await subscribe(standIn, path, onMessage, request.signal));
      return { result: 1 };
    }
    if (path[0] === 'pipeline') return (await exchange(standIn, sent)).map(toResponse);
    if (path[0] === 'multi-exec') {
      const replies = await exchange(standIn, [['MULTI'], ...sent, ['EXEC']]);
      return (replies.map(accept).pop() as Reply[]).map(toResponse);
    }
    const [reply] = await exchange(standIn, [[...path, ...sent]]);
    return toResponse(accept(reply));
  };
}

/** Sends the requests of all the library's clients along `route`. */
export function redirectUpstash(library: UpstashModule, route: Route): void {
  const { client } = Object(new library.Redis(NO_ENDPOINT as never));
  const http = Object.getPrototypeOf(client ?? {});
  if (!library.errors || !Object.hasOwn(http, 'request') || client.request !== http.request) {
    throw hookError('@upstash/redis');
  }
  http.request = async function (this: { baseUrl: string }, request: RestRequest) {
    // A client that was given no URL only warns.
    const url = URL.canParse(this.baseUrl) ? new URL(this.baseUrl) : undefined;
    const port = Number(url?.port || (url?.protocol === 'http:' ? 80 : 443));
    return serve(library, route.reach(addressIn({ host: url?.hostname, port })).server)(request);
  };
}

function toResponse(reply: Reply): object {
  return reply instanceof Error ? { error: reply.message } : { result: reply };
}

function exchange(standIn: StandIn, commands: Argv[]): Promise<Reply[]> {
  return new Promise((resolve, reject) => {
    const replies: Reply[] = [];
    const link = standIn.connect(
      {
        onData(bytes) {
          for (const reply of decode(bytes)) replies.push(reply);
          if (replies.length < commands.length) return;
          // As over HTTP, a loop of requests lets timers fire.
          resolve(nextTurn().then(() => replies));
          link.close();
        },
        onClose() {
          if (replies.length < commands.length) reject(connectionLost());
        },
      },
      { dialect: 'upstash' },
    );
    link.write(commands.map(encode).join(''));
  });
}

/** Streams events as `kind,channel,payload` until `signal` aborts. Resolves with the first reply. */
function subscribe(
  standIn: StandIn,
  command: Argv,
  onMessage: (data: string) => void,
  signal: AbortSignal | undefined,
): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const link = standIn.connect({
      onData(bytes) {
        for (const event of decode(bytes)) {
          resolve(event);
          // The caller adds its listeners only after this has returned.
          if (Array.isArray(event)) void Promise.resolve(event.join()).then(onMessage);
          else link.close();
        }
      },
      onClose: () => reject(connectionLost()),
    });
    signal?.addEventListener('abort', () => link.close(), { once: true });
    link.write(encode(command));
  });
}

function connectionLost(): Error {
  return new TypeError('fetch failed', { cause: new Error('The stand-in closed the connection') });
}

function encode(argv: Argv): string {
  // Redis would never answer an empty command, so it goes as one with an empty name.
  const words = argv.length > 0 ? argv.map(String) : [''];
  return `*${words.length}\r\n${words.map((word) => `$${byteLength(word)}\r\n${word}\r\n`).join('')}`;
}

/** Reads whole RESP2 replies. */
function* decode(bytes: Uint8Array): Generator<Reply> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  const readTo = (end: number): string => buffer.toString('utf8', at, (at = end + 2) - 2);
  const read = (): Reply => {
    const type = String.fromCharCode(buffer[at++]);
    const line = readTo(buffer.indexOf('\r', at));
    if (type === '+') return line;
    if (type === '-') return new Error(line);
    const count = Number(line);
    if (type === ':') return count;
    if (count < 0) return null;
    return type === '$' ? readTo(at + count) : Array.from({ length: count }, read);
  };
  while (at < buffer.length) yield read();
}

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import type { Agent } from './agent.js';

/** Runs a function in a tab or worker. It goes as text, so it sees nothing but its arguments. */
export interface Remote {
  <Result, Input>(
    run: (agent: Agent, input: Input) => Result,
    input?: Input,
  ): Promise<Awaited<Result>>;
  readonly query: string;
}

interface Command {
  source: string;
  settle(reply: { value?: unknown; error?: string }): void;
}

/** Serves the agent on the loopback interface, and passes commands to each copy of it. */
export async function serveSite() {
  const entryPoints = [join(import.meta.dirname, 'agent.ts')];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    write: false,
    target: 'es2022',
  });
  const mailboxes = new Map<string, Command[]>();
  const respond = async (request: IncomingMessage, response: ServerResponse) => {
    const { pathname, search } = new URL(request.url!, 'http://site');
    const commands = mailboxes.get(search);
    if (!commands) return response.writeHead(404).end();
    if (pathname === '/agent.js') {
      return response.setHeader('content-type', 'text/javascript').end(outputFiles[0].text);
    }
    if (pathname !== '/mailbox') {
      return response
        .setHeader('content-type', 'text/html')
        .end(`<script src="/agent.js${search}"></script>`);
    }
    if (request.method === 'POST') return response.end(commands[0]?.source);
    commands.shift()!.settle(JSON.parse(await text(request)));
    return response.end();
  };
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    /** A remote for whichever tab or worker is opened with its query. */
    remote(): Remote {
      const query = `?${mailboxes.size}`;
      const commands: Command[] = [];
      mailboxes.set(query, commands);
      const send = (run: (agent: Agent, input: never) => unknown, input?: unknown) =>
        new Promise<unknown>((resolve, reject) => {
          commands.push({
            source: `(agent) => (${String(run)})(agent, ${JSON.stringify(input)})`,
            settle: ({ value, error }) => (error ? reject(new Error(error)) : resolve(value)),
          });
        });
      return Object.assign(send, { query }) as Remote;
    },
    stop() {
      server.close().closeAllConnections();
    },
  };
}

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { RedisServer } from '../../spec/support/redis-server.js';

export type Command = readonly [name: string, ...args: (string | number | Buffer)[]];

const END_MARK = 'end-of-pipeline';
const LOAD_BATCH = 10_000;

/** `commands` as one request, with a last command whose reply marks the end of the others'. */
export function encodePipeline(commands: readonly Command[]): Buffer {
  let request = '';
  for (const command of [...commands, ['PING', END_MARK]]) {
    request += `*${command.length}\r\n`;
    for (const argument of command) {
      const bytes = toLatin1(argument);
      request += `$${bytes.length}\r\n${bytes}\r\n`;
    }
  }
  return Buffer.from(request, 'latin1');
}

/** An argument's bytes, one to a character. */
function toLatin1(argument: Command[number]): string {
  if (typeof argument === 'number') return String(argument);
  const isAscii = typeof argument === 'string' && Buffer.byteLength(argument) === argument.length;
  return isAscii ? argument : Buffer.from(argument).toString('latin1');
}

/** A connection that parses no replies, and so shows what Redis costs with no client library. */
export class Pipeline {
  readonly #socket: Socket;
  #latest = Promise.resolve('');

  constructor({ host, port }: Pick<RedisServer, 'host' | 'port'>) {
    this.#socket = connect({ host, port, noDelay: true }).setEncoding('latin1');
  }

  /** Sends the result of `encodePipeline`, and returns all the replies as they came. */
  send(request: Buffer): Promise<string> {
    // tinybench makes one call that it does not await, whose replies must not end the next.
    return (this.#latest = this.#latest.then(() => this.#exchange(request)));
  }

  #exchange(request: Buffer): Promise<string> {
    return new Promise((resolve) => {
      let replies = '';
      let tail = '';
      const receive = (chunk: string): void => {
        replies += chunk;
        tail = (tail + chunk.slice(-32)).slice(-32);
        if (!tail.endsWith(`${END_MARK}\r\n`)) return;
        this.#socket.off('data', receive);
        resolve(replies);
      };
      this.#socket.on('data', receive).write(request);
    });
  }

  /** Runs `commands`, and throws if any of them fails. */
  async run(commands: readonly Command[]): Promise<string> {
    const replies = await this.send(encodePipeline(commands));
    const [error] = /^-[A-Z]{3,} .*/m.exec(replies) ?? [];
    if (error) throw new Error(error);
    return replies;
  }

  /** Runs `command(i)` for each `i` below `count`. */
  async load(count: number, command: (i: number) => Command): Promise<void> {
    for (let start = 0; start < count; start += LOAD_BATCH) {
      const length = Math.min(LOAD_BATCH, count - start);
      await this.run(Array.from({ length }, (_, i) => command(start + i)));
    }
  }

  async close(): Promise<void> {
    await once(this.#socket.destroy(), 'close');
  }
}

import type { Command } from '../../protocol/command.js';
import type { Handler } from '../../protocol/descriptor.js';
import type { Client } from './client.js';
import { asSent, type CommandTest } from './faults.js';

interface Stub<Session> {
  readonly matches: CommandTest;
  readonly handler: Handler<unknown, Session>;
  remaining: number;
}

/** The replies that a test has stubbed. Unlike a fault, a stub acts where a command runs. */
export class Stubs<Session extends Client> {
  readonly #stubs = new Set<Stub<Session>>();

  /** Has `handler` answer the next `times` matches. Returns a function that lifts it sooner. */
  add(matches: CommandTest, handler: Handler<unknown, Session>, times = Infinity): () => void {
    const stub = { matches, handler, remaining: times };
    this.#stubs.add(stub);
    return () => void this.#stubs.delete(stub);
  }

  /** Whether a stub would answer a call. */
  covers(client: Client, command: Command, args: readonly string[]): boolean {
    return this.#find(client, command, args) !== undefined;
  }

  /** Uses up one turn of the oldest stub that matches a call, and returns its handler. */
  take(
    client: Client,
    command: Command,
    args: readonly string[],
  ): Handler<unknown, Session> | undefined {
    const stub = this.#find(client, command, args);
    if (stub && --stub.remaining === 0) this.#stubs.delete(stub);
    return stub?.handler;
  }

  #find(client: Client, command: Command, args: readonly string[]): Stub<Session> | undefined {
    const sent = asSent(client, { name: command.name.split('|')[0], args });
    return [...this.#stubs].find(({ matches }) => matches(sent, command));
  }
}

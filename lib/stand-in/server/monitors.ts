import type { Engine } from '../../engine/engine.js';
import type { Command } from '../../protocol/command.js';
import { status } from '../../protocol/reply.js';
import type { Client } from './client.js';
import { quote } from './quote.js';
import { redact } from './redact.js';

/** The clients that have sent MONITOR. */
export class Monitors {
  /** Whether there are any. */
  active = false;
  readonly #clients = new Set<Client>();
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  add(client: Client): void {
    client.monitoring = true;
    this.#clients.add(client);
    this.active = true;
  }

  remove(client: Client): void {
    client.monitoring = false;
    this.#clients.delete(client);
    this.active = this.#clients.size > 0;
  }

  /** Shows a command to each of them, unless it is an administrator's. */
  show(client: Client, command: Command, name: string, args: readonly string[]): void {
    if (command.has('admin')) return;
    const source = client.inScript ? 'lua' : client.address;
    const words = [name, ...redact(command, args)].map((word) => quote(word)).join(' ');
    const line = status(
      `${(client.now / 1000).toFixed(3)}000 [${client.index} ${source}] ${words}`,
    );
    for (const monitor of this.#clients) {
      this.#engine.afterLeaving(() => monitor.send(line));
    }
  }
}

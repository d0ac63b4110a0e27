import { quote } from './quote.js';
import { redact } from './redact.js';
import { status } from './reply.js';
import type { Session } from './session.js';
import type { Command } from './table/command.js';

/** The clients that have sent MONITOR. */
export class Monitors {
  readonly #sessions = new Set<Session>();

  /** Whether there are any. */
  get active(): boolean {
    return this.#sessions.size > 0;
  }

  add(session: Session): void {
    session.monitoring = true;
    this.#sessions.add(session);
  }

  remove(session: Session): void {
    session.monitoring = false;
    this.#sessions.delete(session);
  }

  /** Shows a command to each of them, unless it is an administrator's. */
  show(session: Session, command: Command, name: string, args: readonly string[]): void {
    if (command.has('admin')) return;
    const source = session.caller === session ? session.address : 'lua';
    const words = [name, ...redact(command, args)].map((word) => quote(word)).join(' ');
    const line = status(
      `${(session.now / 1000).toFixed(3)}000 [${session.index} ${source}] ${words}`,
    );
    for (const monitor of this.#sessions) {
      session.server.engine.afterLeaving(() => monitor.send(line));
    }
  }
}

import { KeyloftError } from '../../core/error.js';
import type { Command } from '../../protocol/command.js';
import type { Reply } from '../../protocol/reply.js';

/** Scripts can invent error codes. Like Redis, it stops telling codes apart beyond this many. */
const MOST_ERROR_CODES = 128;

/** An error that a script passes on from a command, which has already been counted. */
export class RelayedError extends KeyloftError {}

/** One command's line in INFO's commandstats. */
export interface CommandStats {
  readonly name: string;
  calls: number;
  milliseconds: number;
  rejected: number;
  failed: number;
}

/** The counts that INFO reports and CONFIG RESETSTAT clears, apart from the engine's own. */
export class ServerStats {
  connections = 0;
  rejectedConnections = 0;
  evictedScripts = 0;
  errors = 0;
  inputBytes = 0;
  outputBytes = 0;
  peakMemory = 0;
  saves = 0;
  readonly denials = { auth: 0, command: 0, key: 0, channel: 0, database: 0 };
  errorsByCode = new Map<string, number>();
  /** Indexed by the command's id, with holes for those that have not been used. */
  readonly commands: CommandStats[] = [];
  #tooManyCodes = false;

  /** The line for `command`. @inline */
  of(command: Command): CommandStats {
    const { id, name } = command;
    return (this.commands[id] ??= { name, calls: 0, milliseconds: 0, rejected: 0, failed: 0 });
  }

  /** Counts a call that has ended with `reply`, on its command's `line`. */
  countCall(line: CommandStats, reply: Reply | undefined): void {
    line.calls++;
    if (typeof reply !== 'object' || !(reply instanceof KeyloftError)) return;
    line.failed++;
    this.countError(reply);
  }

  /** Counts an error reply. */
  countError(error: KeyloftError): void {
    if (error instanceof RelayedError) return;
    const { code } = error;
    this.errors++;
    if (this.#tooManyCodes) return;
    this.errorsByCode.set(code, (this.errorsByCode.get(code) ?? 0) + 1);
    this.#tooManyCodes = this.errorsByCode.size > MOST_ERROR_CODES;
    if (this.#tooManyCodes) this.errorsByCode = new Map([['ERRORSTATS_DISABLED', 1]]);
  }
}

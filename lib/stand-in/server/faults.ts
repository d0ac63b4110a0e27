import type { Command } from '../../protocol/command.js';
import type { Request } from '../../protocol/resp/parser.js';
import type { Client } from './client.js';

/** A command as a client sent it. */
export interface SentCommand {
  /** In lower case. A subcommand is the first of `args`. */
  readonly name: string;
  readonly args: readonly string[];
  /** The connection's CLIENT ID. */
  readonly client: number;
  /** The number of the database that it had selected. */
  readonly database: number;
}

/** Chooses commands: by a name in any case, such as `'GET'` or `'CONFIG SET'`, or by a test. */
export type CommandMatcher = string | ((command: SentCommand) => boolean);

/** What to do to a command. */
export interface Fault {
  /** The error to reply with, instead of running it. */
  readonly error?: string;
  /** Milliseconds to hold it first. */
  readonly delay?: number;
  /** Closes the connection with no reply, before or after running it. */
  readonly drop?: 'before' | 'after';
}

/** A {@link CommandMatcher}, ready to use. */
export type CommandTest = (sent: SentCommand, command: Command | undefined) => boolean;

/** A call as a test sees it. */
export function asSent(
  client: Client,
  { name, args }: Pick<SentCommand, 'name' | 'args'>,
): SentCommand {
  return {
    name: name.toLowerCase(),
    args: [...args],
    client: client.origin.id,
    database: client.index,
  };
}

interface Rule {
  readonly matches: CommandTest;
  readonly fault: Fault;
  remaining: number;
}

/** The faults that a test has injected, and its logs, which see each command as it arrives. */
export class Faults {
  readonly logs = new Set<SentCommand[]>();
  private readonly rules = new Set<Rule>();

  /** Applies `fault` to the next `times` matches. Returns a function that lifts it sooner. */
  add(matches: CommandTest, fault: Fault, times = Infinity): () => void {
    const rule = { matches, fault, remaining: times };
    this.rules.add(rule);
    return () => void this.rules.delete(rule);
  }

  /** Lifts every fault, and empties every log. */
  clear(): void {
    this.rules.clear();
    for (const log of this.logs) log.length = 0;
  }

  /** Logs a request, and returns what the rules that match it add up to. @inline */
  meet(client: Client, command: Command | undefined, request: Request): Fault | undefined {
    const isIdle = this.rules.size === 0 && this.logs.size === 0;
    return isIdle ? undefined : this.logAndMatch(client, command, request);
  }

  private logAndMatch(
    client: Client,
    command: Command | undefined,
    request: Request,
  ): Fault | undefined {
    const sent = asSent(client, request);
    for (const log of this.logs) log.push(sent);

    let fault: Fault = {};
    for (const rule of this.rules) {
      // Of two rules of a kind, the older is used up first.
      if (Object.keys(rule.fault)[0] in fault || !rule.matches(sent, command)) continue;
      fault = { ...fault, ...rule.fault };
      if (--rule.remaining === 0) this.rules.delete(rule);
    }
    return fault;
  }
}

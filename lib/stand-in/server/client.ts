import type { Command } from '../../protocol/command.js';
import type { Protocol, Reply } from '../../protocol/reply.js';

/** What the parts of a server know of a session. */
export interface Client {
  readonly id: number;
  readonly name: string;
  readonly address: string;
  /** The number of the selected database. */
  readonly index: number;
  readonly now: number;
  readonly protocol: Protocol;
  readonly outlet: Outlet | undefined;
  readonly inScript: boolean;
  /** Itself, or a script's caller. */
  readonly origin: Client;
  readonly inSubscriberMode: boolean;
  readonly lastCommand: Command | undefined;
  tracker: Tracker | undefined;
  monitoring: boolean;
  send(reply: Reply): void;
}

/** The connection behind a session. */
export interface Outlet {
  write(reply: Reply, protocol: Protocol): void;
  /** Carries on with the input that arrived while the session was blocked. */
  resume(): void;
  /** Hangs up, after delivering what has been written. */
  end(): void;
}

/** One client's CLIENT TRACKING settings. */
export interface Tracker {
  readonly mode: 'default' | 'bcast' | 'optin' | 'optout';
  /** The id of the client that gets the invalidations instead, or 0. */
  readonly redirect: number;
  readonly noLoop: boolean;
  readonly prefixes: readonly string[];
  /** Whether CLIENT CACHING has reversed the mode's choice for the next command. */
  caching: boolean;
  redirectIsBroken: boolean;
}

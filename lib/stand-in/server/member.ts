import type { PubSub } from '../../engine/audience/pub-sub.js';
import type { Engine } from '../../engine/engine.js';
import type { Command } from '../../protocol/command.js';
import type { Address } from '../address.js';
import type { Scheduler } from './scheduler.js';

/** The fields of a section of INFO. */
export type InfoFields = Record<string, string | number | string[]>;

/** What a server takes from the others in its deployment, instead of making its own. */
export interface Surroundings {
  readonly scheduler: Scheduler;
  /** A replica is a view of its primary's data. */
  readonly engine: Engine;
  readonly pubSub: PubSub;
}

/** A server's part in a cluster, or in a set of sentinels with the servers that they watch. */
export interface Member<Session> {
  readonly mode: 'standalone' | 'cluster' | 'sentinel';
  readonly address: Address;
  readonly isReplica: boolean;
  /** Why this server won't run a command that a lone server would, such as MOVED or READONLY. */
  refusal(session: Session, command: Command, args: readonly string[]): string | undefined;
  /** Called as a script starts, with the flags that it declares. It may throw an error reply. */
  beginScript(flags: readonly string[] | undefined): void;
  /** {@link refusal}, for a command that the running script calls. */
  refusalInScript(script: Session, command: Command, args: readonly string[]): string | undefined;
  /** A lone server's section of INFO, as this one gives it. */
  info(section: string, fields: InfoFields): InfoFields;
}

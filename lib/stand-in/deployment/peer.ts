import type { Command } from '../../protocol/command.js';
import type { Address } from '../address.js';
import type { InfoFields, Member } from '../server/member.js';
import type { Server } from '../server/server.js';
import type { Session } from '../session.js';
import type { Placement, StandInOptions } from '../stand-in.js';
import { StandInNode, type NodeRole, type Post } from './node.js';

/** A node, as its server and the rest of its deployment see it. By itself it refuses nothing. */
export abstract class Peer implements Member<Session>, Post {
  abstract readonly mode: Member<Session>['mode'];
  abstract readonly role: NodeRole;
  readonly address: Address;
  readonly node: StandInNode;
  readonly server: Server<Session>;
  isUp = true;
  #id: string | undefined;

  constructor(address: Address, options: StandInOptions, placement: Omit<Placement, 'join'>) {
    let joined!: Server<Session>;
    this.address = address;
    this.node = new StandInNode(options, { ...placement, join: (made) => (joined = made) }, this);
    this.server = joined;
    this.server.member = this;
  }

  get id(): string {
    return (this.#id ??= this.server.runId);
  }

  get isReplica(): boolean {
    return this.role === 'replica';
  }

  setUp(isUp: boolean): void {
    if (isUp === this.isUp) return;
    this.isUp = isUp;
    this.server.scheduler.exclusively(() => this.healthChanged());
  }

  refusal(_session: Session, _command: Command, _args: readonly string[]): string | undefined {
    return undefined;
  }

  beginScript(_flags: readonly string[] | undefined): void {}

  refusalInScript(
    _script: Session,
    _command: Command,
    _args: readonly string[],
  ): string | undefined {
    return undefined;
  }

  info(_section: string, fields: InfoFields): InfoFields {
    return fields;
  }

  /** Called once it has gone down or come up. */
  protected abstract healthChanged(): void;
}

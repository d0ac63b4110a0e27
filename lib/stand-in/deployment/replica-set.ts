import { KeyloftError } from '../../core/error.js';
import type { Engine } from '../../engine/engine.js';
import { databaseRules } from '../../engine/options.js';
import type { Command } from '../../protocol/command.js';
import type { Address } from '../address.js';
import type { Revision } from '../handlers/index.js';
import { scriptFlags } from '../may-write.js';
import { Libraries } from '../scripting/libraries.js';
import type { InfoFields } from '../server/member.js';
import type { Scheduler } from '../server/scheduler.js';
import { createEngine } from '../server/server.js';
import type { Session } from '../session.js';
import type { StandInOptions } from '../stand-in.js';
import { Hub, type ChannelKind } from './hub.js';
import type { NodeRole } from './node.js';
import { Peer } from './peer.js';

const READ_ONLY = "READONLY You can't write against a read only replica.";
const DEMOTED =
  'UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)';

const NOTIFICATION = /^__key(?:space|event)@/;

/** A primary and its replicas. They share one engine, so a replica never lags. */
export class ReplicaSet<Node extends DataPeer = DataPeer> {
  readonly engine: Engine;
  readonly options: StandInOptions;
  /** In order of creation, so the first was the first primary. */
  readonly nodes: Node[] = [];
  /** One for each node, and one for the subscribers of the typed API. */
  readonly hubs: Hub[];
  primary!: Node;

  constructor(options: StandInOptions) {
    this.options = options;
    const forData = Object.entries(options).filter(([name]) => name in databaseRules);
    this.engine = createEngine(Object.fromEntries(forData));
    // Keyspace notifications come this way too, and stay with the nodes that have the key.
    const typed = new Hub(this.engine, (kind, channel) =>
      NOTIFICATION.test(channel) ? this.hubs : this.reach(kind),
    );
    this.hubs = [(this.engine.pubSub = typed)];
  }

  /** Every node but the primary, even those that are down. */
  get replicas(): Node[] {
    return this.nodes.filter((node) => node !== this.primary);
  }

  /** The replicas that are following the primary now. */
  get followers(): Node[] {
    return this.replicas.filter(({ isUp }) => isUp);
  }

  /** Takes a new node in. The first is the primary. */
  add(node: Node): void {
    this.primary ??= node;
    this.nodes.push(node);
    if (node === this.primary) return;
    node.server.shareState(Libraries, this.primary.server);
    const configs = this.nodes.map(({ server }) => server.config);
    for (const config of configs) config.sharers = configs;
  }

  /** The hubs that a message from one of its nodes goes to. */
  reach(_kind: ChannelKind): readonly Hub[] {
    return this.hubs;
  }

  /** Has `replica`, or else the first that is up, change places with the primary. */
  failOver(replica: Node | undefined = this.followers[0]): Node {
    if (!replica?.isUp) throw new KeyloftError('NOGOODSLAVE No suitable replica to promote');
    const former = this.primary;
    if (replica === former) return replica;
    former.server.scheduler.exclusively(() => {
      this.primary = replica;
      for (const client of former.server.clients.values()) {
        if (!client.blockage) continue;
        client.unblock(new KeyloftError(DEMOTED));
        client.outlet!.end();
      }
      this.failedOver(former);
    });
    return replica;
  }

  /** Called once `node` has gone down or come up. */
  healthChanged(_node: Node): void {
    if (!this.primary.isUp && this.followers.length > 0) this.failOver();
  }

  /** Resets every node, and gives the first its place back. */
  reset(): void {
    for (const { node } of this.nodes) node.reset();
    this.failOver(this.nodes[0]);
  }

  /** Called once the primary has changed. */
  protected failedOver(_former: Node): void {}
}

/** A primary or a replica. */
export abstract class DataPeer extends Peer {
  readonly set: ReplicaSet;

  constructor(set: ReplicaSet, address: Address, scheduler: Scheduler, revise: Revision) {
    const pubSub = new Hub(set.engine, (kind) => set.reach(kind));
    super(address, set.options, { engine: set.engine, scheduler, pubSub, revise });
    this.set = set;
    set.hubs.push(pubSub);
    set.add(this);
  }

  get role(): NodeRole {
    return this.set.primary === this ? 'primary' : 'replica';
  }

  override refusal(
    session: Session,
    command: Command,
    args: readonly string[],
  ): string | undefined {
    return this.set.primary !== this && isWrite(session, command, args) ? READ_ONLY : undefined;
  }

  override refusalInScript(
    _: Session,
    command: Command,
    _args: readonly string[],
  ): string | undefined {
    return this.set.primary !== this && command.writes ? READ_ONLY : undefined;
  }

  override info(section: string, fields: InfoFields): InfoFields {
    if (section !== 'Replication') return fields;
    const { primary, followers } = this.set;
    const { role, connected_slaves, ...rest } = {
      ...fields,
      master_replid: primary.id,
    } as InfoFields;
    if (primary === this) {
      const lines = followers.map(({ address: { host, port } }, index) => [
        `slave${index}`,
        `ip=${host},port=${port},state=online,offset=0,lag=0`,
      ]);
      return { role, connected_slaves: lines.length, ...Object.fromEntries(lines), ...rest };
    }
    return {
      role: 'slave',
      master_host: primary.address.host,
      master_port: primary.address.port,
      master_link_status: primary.isUp ? 'up' : 'down',
      master_last_io_seconds_ago: 0,
      master_sync_in_progress: 0,
      slave_read_repl_offset: 0,
      slave_repl_offset: 0,
      slave_priority: 100,
      slave_read_only: 1,
      replica_announced: 1,
      connected_slaves,
      ...rest,
    };
  }

  protected healthChanged(): void {
    this.set.healthChanged(this);
  }
}

/** Whether a call is known to write before it runs. A script with no `#!` line is not. */
export function isWrite(session: Session, command: Command, args: readonly string[]): boolean {
  if (command.name === 'exec' && session.transaction) {
    return session.transaction.queue.some((call) => isWrite(session, call.command, call.args));
  }
  if (command.group !== 'scripting' || command.writes) return command.writes;
  // Redis goes by the script's flags even if the command is one that only reads, such as EVAL_RO.
  const runner = session.server.commands.find(command.name.replace(/_ro$/, '')) ?? command;
  return scriptFlags(session, runner, args)?.includes('no-writes') === false;
}

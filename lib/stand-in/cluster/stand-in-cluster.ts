import { KeyloftError } from '../../core/error.js';
import { check, object } from '../../core/options.js';
import { SLOT_COUNT, slotOf } from '../../encoding/slot.js';
import { toText, type Key, type Value } from '../../engine/arguments.js';
import type { ReplyValue } from '../../protocol/reply.js';
import {
  chooseAddresses,
  countRule,
  Deployment,
  type DeploymentOptions,
} from '../deployment/deployment.js';
import type { StandInNode } from '../deployment/node.js';
import { Scheduler } from '../server/scheduler.js';
import { ClusterPeer } from './cluster-peer.js';
import { inCluster } from './commands.js';
import { SlotMove } from './slot-move.js';
import { Topology } from './topology.js';

const FIRST_PORT = 7000;

/** The options of a `StandInCluster`. A bound such as `maxMemory` is for each shard. */
export interface StandInClusterOptions extends DeploymentOptions {
  /** How many primaries share the slots, from 1 to 500. The default is 3. */
  shards?: number;
}

/** A key, which stands for its slot, or a slot by its number. */
export type SlotName = string | Uint8Array | { slot: number };

/** A Redis Cluster in memory, for tests. `nodes` begins with the first primaries, in order of slot. */
export class StandInCluster extends Deployment {
  readonly #topology: Topology;

  /** Creates an empty cluster, with the slots divided evenly. By default it has no replicas. */
  constructor(options: StandInClusterOptions = {}) {
    check('options', options, object);
    const { shards = 3, replicas = 0, addresses, ...nodeOptions } = options;
    check('shards', shards, countRule(1, 500));
    check('replicas', replicas, countRule(0, 10));
    const ports = Array.from({ length: shards * (1 + replicas) }, (_, index) => FIRST_PORT + index);
    const topology = new Topology(shards, nodeOptions, () => {
      for (const peer of peers) peer.dismissStrays();
    });
    const scheduler = new Scheduler(topology.shards[0].engine.settings.onError);
    const peers = chooseAddresses(addresses, ports).map(
      (address, index) =>
        new ClusterPeer(topology, topology.shards[index % shards], address, scheduler, inCluster),
    );
    super(peers, peers);
    this.#topology = topology;
  }

  /** The primary of each shard. */
  get primaries(): StandInNode[] {
    return this.#topology.shards.map(({ primary }) => primary.node);
  }

  /** The hash slot of `key`, from 0 to 16,383. */
  slotOf(key: Key): number {
    return slotOf(toText(key));
  }

  /** The primary that owns a slot. Seed and assert through its `db`. */
  nodeFor(slot: SlotName): StandInNode {
    return this.#topology.ownerOf(numberOf(slot)).primary.node;
  }

  /** The replicas in the shard of `node`. */
  replicasOf(node: StandInNode): StandInNode[] {
    return this.#peerOf('node', node).shard.replicas.map((replica) => replica.node);
  }

  /** As `StandIn.call`, on the node that has the command's keys, or with none on the first primary. */
  call(name: string, ...args: Value[]): ReplyValue {
    const topology = this.#topology;
    const { primary } = topology.shards[0];
    const words = args.map((argument) => toText(argument));
    const command = primary.server.commands.find(toText(name), words);
    const key = command?.accepts(words.length) ? command.keysIn(words)?.[0] : undefined;
    if (key === undefined) return primary.node.call(name, ...words);
    const slot = slotOf(key);
    const owner = topology.ownerOf(slot);
    try {
      return owner.primary.node.call(name, ...words);
    } catch (error) {
      const target = owner.migrating.get(slot)?.primary.node;
      if (!target || !(error instanceof KeyloftError) || error.code !== 'ASK') throw error;
      target.call('ASKING');
      return target.call(name, ...words);
    }
  }

  /** Moves a slot and its keys to the shard of `to`, all at once. */
  moveSlot(slot: SlotName, to: StandInNode): void {
    this.beginMove(slot, to).finish();
  }

  /** Starts to move a slot to the shard of `to`, and stops before the first key. */
  beginMove(slot: SlotName, to: StandInNode): SlotMove {
    return new SlotMove(this.#topology, numberOf(slot), this.#peerOf('to', to).shard);
  }

  /**
   * Has a replica change places with its primary, and returns the new primary. `node` is that
   * replica, or the primary, whose first replica that is up then takes over.
   */
  failOver(node: StandInNode): StandInNode {
    const peer = this.#peerOf('node', node);
    return peer.shard.failOver(peer.isReplica ? peer : undefined).node;
  }

  /** Resets every node as `StandIn.reset` does, and puts the slots and the primaries back. */
  reset(): void {
    this.#topology.shards[0].primary.server.scheduler.exclusively(() => this.#topology.reset());
  }

  #peerOf(name: string, node: StandInNode): ClusterPeer {
    return this.peerOf(name, node) as ClusterPeer;
  }
}

function numberOf(name: SlotName): number {
  if (typeof name === 'string' || ArrayBuffer.isView(name)) return slotOf(toText(name));
  check('slot', name, ['a key, or an object such as { slot: 0 }', object[1]]);
  check('slot', name.slot, countRule(0, SLOT_COUNT - 1));
  return name.slot;
}

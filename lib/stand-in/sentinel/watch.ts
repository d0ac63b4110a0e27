import { formatAddress, type Address } from '../address.js';
import { withReplication } from '../deployment/commands.js';
import type { Peer } from '../deployment/peer.js';
import { DataPeer, ReplicaSet } from '../deployment/replica-set.js';
import type { Scheduler } from '../server/scheduler.js';
import type { StandInOptions } from '../stand-in.js';

/** A primary and its replicas, with the sentinels that watch them and announce what happens. */
export class WatchedSet extends ReplicaSet {
  readonly name: string;
  readonly sentinels: Peer[] = [];
  /** How many failovers there have been. */
  epoch = 0;

  constructor(name: string, options: StandInOptions) {
    super(options);
    this.name = name;
  }

  /** How many sentinels must agree to a failover: a majority. */
  get quorum(): number {
    return (this.sentinels.length >> 1) + 1;
  }

  /** How many sentinels are up. */
  get voters(): number {
    return this.sentinels.filter(({ isUp }) => isUp).length;
  }

  override healthChanged(peer: Peer): void {
    this.#announce(peer.isUp ? '-sdown' : '+sdown', this.#identify(peer));
    if (this.voters < this.quorum) return;
    if (peer === this.primary && !peer.isUp) {
      this.#announce('+odown', `${this.#identify(peer)} #quorum ${this.voters}/${this.quorum}`);
    }
    super.healthChanged(this.primary);
  }

  /** Sentinels disconnect the clients of each server that they reconfigure, so that they ask again. */
  protected override failedOver(former: DataPeer): void {
    this.epoch++;
    for (const { node } of this.nodes) node.dropConnections();
    this.#announce('+switch-master', `${this.name} ${spaced(former)} ${spaced(this.primary)}`);
    for (const replica of this.replicas) this.#announce('+slave', this.#identify(replica));
  }

  #identify(peer: Peer): string {
    const primary = `${this.name} ${spaced(this.primary)}`;
    if (peer === this.primary) return `master ${primary}`;
    const title = peer.isReplica ? `slave ${formatAddress(peer.address)}` : `sentinel ${peer.id}`;
    return `${title} ${spaced(peer)} @ ${primary}`;
  }

  #announce(event: string, detail: string): void {
    for (const { server } of this.sentinels) server.database(0).publish(event, detail);
  }
}

/** A server that sentinels watch. */
export class WatchedPeer extends DataPeer {
  readonly mode = 'standalone';

  constructor(watch: WatchedSet, address: Address, scheduler: Scheduler) {
    super(watch, address, scheduler, withReplication);
  }
}

function spaced({ address }: Peer): string {
  return `${address.host} ${address.port}`;
}

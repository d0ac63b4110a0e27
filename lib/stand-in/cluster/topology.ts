import { SLOT_COUNT, slotOf } from '../../encoding/slot.js';
import type { ChannelKind, Hub } from '../deployment/hub.js';
import { ReplicaSet, type DataPeer } from '../deployment/replica-set.js';
import type { StandInOptions } from '../stand-in.js';

/** A run of slots, with both ends. */
export type SlotRange = [first: number, last: number];

/** A primary and its replicas, as part of a cluster. */
export class Shard extends ReplicaSet {
  /** The slots that it is giving away or taking over, with the shard at the other end. */
  readonly migrating = new Map<number, Shard>();
  readonly importing = new Map<number, Shard>();
  /** The cluster's epoch when it last gained a slot or changed its primary. */
  epoch: number;
  readonly #topology: Topology;

  constructor(options: StandInOptions, topology: Topology) {
    super(options);
    this.#topology = topology;
    this.epoch = ++topology.epoch;
  }

  /** Whether it has `key`. Looking leaves no trace. */
  has(key: string): boolean {
    return this.engine.atomically(() => this.engine.store(0).peek(key) !== undefined);
  }

  /** The keys that it has in `slot`. */
  keysIn(slot: number): string[] {
    const keys = this.primary.server.database(0).keys('*');
    return keys.filter((key) => slotOf(key) === slot);
  }

  override reach(kind: ChannelKind): readonly Hub[] {
    return kind === 'shard' ? this.hubs : this.#topology.hubs;
  }

  override healthChanged(node: DataPeer): void {
    super.healthChanged(node);
    this.#topology.changed();
  }

  protected override failedOver(): void {
    this.epoch = ++this.#topology.epoch;
    this.#topology.changed();
  }
}

/** Which shard has each slot. Every node knows of a change at once. */
export class Topology {
  readonly shards: readonly Shard[];
  epoch = 0;
  /** Whether every primary is up. */
  isWhole = true;
  readonly #owners = new Uint16Array(SLOT_COUNT);
  readonly #onChange: () => void;
  #hubs: Hub[] | undefined;
  #ranges: SlotRange[][] | undefined;

  /** `onChange` is called when a slot or a primary has changed. */
  constructor(shardCount: number, options: StandInOptions, onChange: () => void) {
    this.shards = Array.from({ length: shardCount }, () => new Shard(options, this));
    this.#onChange = onChange;
    this.#divideEvenly();
  }

  get nodes(): DataPeer[] {
    return this.shards.flatMap(({ nodes }) => nodes);
  }

  get hubs(): readonly Hub[] {
    return (this.#hubs ??= this.shards.flatMap(({ hubs }) => hubs));
  }

  /** The shards that have slots. */
  get serving(): Shard[] {
    return this.shards.filter((shard) => this.rangesOf(shard).length > 0);
  }

  ownerOf(slot: number): Shard {
    return this.shards[this.#owners[slot]];
  }

  /** The slots of `shard`, in order. */
  rangesOf(shard: Shard): readonly SlotRange[] {
    return (this.#ranges ??= this.#findRanges())[this.shards.indexOf(shard)];
  }

  /** Whether `node` would refuse to serve keys, for want of primaries. */
  isDownFor({ server }: DataPeer): boolean {
    if (this.isWhole) return false;
    const { serving } = this;
    const up = serving.filter(({ primary }) => primary.isUp).length;
    const needsAll = server.config.lookUp('cluster-require-full-coverage') === 'yes';
    return needsAll ? up < serving.length : 2 * up <= serving.length;
  }

  /** Gives `slot` to `owner`, and ends any move of it. Keys that the former owner still has are lost. */
  assign(slot: number, owner: Shard): void {
    const former = this.ownerOf(slot);
    this.stabilise(slot);
    if (owner === former) return;
    this.#owners[slot] = this.shards.indexOf(owner);
    this.#ranges = undefined;
    owner.epoch = ++this.epoch;
    this.changed();
    for (const key of former.keysIn(slot)) former.primary.server.database(0).del(key);
  }

  /** Has every shard forget that `slot` is moving. */
  stabilise(slot: number): void {
    for (const { migrating, importing } of this.shards) {
      migrating.delete(slot);
      importing.delete(slot);
    }
  }

  changed(): void {
    this.isWhole = this.shards.every(({ primary }) => primary.isUp);
    this.#onChange();
  }

  /** Resets every node, and puts every slot and primary back. */
  reset(): void {
    for (const shard of this.shards) {
      shard.migrating.clear();
      shard.importing.clear();
      shard.reset();
    }
    this.#divideEvenly();
    this.changed();
  }

  /** As `redis-cli --cluster create` does. */
  #divideEvenly(): void {
    const { length } = this.shards;
    const startOf = (index: number): number => Math.round((index * SLOT_COUNT) / length);
    this.#ranges = this.shards.map((_, index) => {
      this.#owners.fill(index, startOf(index), startOf(index + 1));
      return [[startOf(index), startOf(index + 1) - 1]];
    });
  }

  #findRanges(): SlotRange[][] {
    const ranges = this.shards.map((): SlotRange[] => []);
    for (let first = 0, slot = 0; slot < SLOT_COUNT; slot++) {
      if (this.#owners[slot + 1] === this.#owners[slot]) continue;
      ranges[this.#owners[slot]].push([first, slot]);
      first = slot + 1;
    }
    return ranges;
  }
}

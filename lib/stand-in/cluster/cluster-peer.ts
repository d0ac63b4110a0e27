import { KeyloftError } from '../../core/error.js';
import { slotOf } from '../../encoding/slot.js';
import { fail } from '../../engine/errors.js';
import type { Command } from '../../protocol/command.js';
import { push } from '../../protocol/reply.js';
import { formatAddress, type Address } from '../address.js';
import { DataPeer, isWrite } from '../deployment/replica-set.js';
import type { Revision } from '../handlers/index.js';
import type { InfoFields } from '../server/member.js';
import type { Scheduler } from '../server/scheduler.js';
import type { Session } from '../session.js';
import type { Shard, Topology } from './topology.js';

const NO_SLOT = -1;
const SEVERAL_SLOTS = -2;

const CROSS_SLOT = "CROSSSLOT Keys in request don't hash to the same slot";
const TRY_AGAIN = 'TRYAGAIN Multiple keys request during rehashing of slot';
const DOWN = 'CLUSTERDOWN The cluster is down';
const DOWN_FOR_WRITES = `${DOWN} and only accepts read commands`;

/** Any node of a shard serves these, whatever keys it has. Redis places SUNSUBSCRIBE as a read. */
const ON_SHARD_CHANNELS = ['ssubscribe', 'spublish'];

/** A node of a cluster. It decides which calls it serves, and where it sends the others. */
export class ClusterPeer extends DataPeer {
  readonly mode = 'cluster';
  readonly shard: Shard;
  readonly topology: Topology;
  /** The slot of the running command. A script that names no keys takes that of its first key. */
  #slot = NO_SLOT;
  #scriptMayCrossSlots = false;

  constructor(
    topology: Topology,
    shard: Shard,
    address: Address,
    scheduler: Scheduler,
    revise: Revision,
  ) {
    super(shard, address, scheduler, revise);
    this.topology = topology;
    this.shard = shard;
  }

  override refusal(
    session: Session,
    command: Command,
    args: readonly string[],
  ): string | undefined {
    const slot = (this.#slot = slotOfCall(session, command, args));
    if (this.#plainlyServes(slot)) return undefined;
    return this.#redirection(session, command, args, slot) ?? super.refusal(session, command, args);
  }

  override beginScript(flags: readonly string[] | undefined): void {
    if (flags?.includes('no-cluster')) {
      fail("ERR Can not run script on cluster, 'no-cluster' flag is set.");
    }
    this.#scriptMayCrossSlots = flags?.includes('allow-cross-slot-keys') ?? true;
  }

  override refusalInScript(
    script: Session,
    command: Command,
    args: readonly string[],
  ): string | undefined {
    const slot = slotOfCall(script, command, args);
    if (!this.#plainlyServes(slot)) {
      const readOnly = super.refusalInScript(script, command, args);
      if (readOnly) return readOnly;
      const redirection = this.#redirection(script.origin, command, args, slot);
      if (redirection) return asScriptError(redirection, command);
    }
    if (slot === NO_SLOT || this.#scriptMayCrossSlots) return undefined;
    if (this.#slot === NO_SLOT) this.#slot = slot;
    if (this.#slot === slot) return undefined;
    return 'ERR Script attempted to access keys that do not hash to the same slot';
  }

  override info(section: string, fields: InfoFields): InfoFields {
    return section === 'Cluster' ? { cluster_enabled: 1 } : super.info(section, fields);
  }

  /** Turns away the clients that wait on a slot which it no longer serves. */
  dismissStrays(): void {
    for (const client of this.server.clients.values()) {
      const { subscriptions, blockage } = client;
      for (const channel of subscriptions.topics('shard')) {
        if (this.topology.ownerOf(slotOf(channel)) === this.shard) continue;
        subscriptions.remove('shard', channel);
        client.send(push(['sunsubscribe', channel, subscriptions.count('shard')]));
      }
      if (!blockage?.call) continue;
      const slot = slotOfCall(client, blockage.call.command, blockage.call.args);
      const error = slot >= 0 && this.#whyNotWait(slot);
      if (error && blockage.withdraw() !== false) client.unblock(new KeyloftError(error));
    }
  }

  #whyNotWait(slot: number): string | undefined {
    if (this.topology.isDownFor(this)) return DOWN;
    const owner = this.topology.ownerOf(slot);
    const isHere = owner === this.shard || this.shard.importing.has(slot);
    return isHere ? undefined : pointTo('MOVED', slot, owner);
  }

  /** The common case: a primary, in a cluster at rest, is asked for one of its own slots or none. */
  #plainlyServes(slot: number): boolean {
    const { shard, topology } = this;
    if (shard.primary !== this) return false;
    if (slot < 0) return slot === NO_SLOT;
    return topology.ownerOf(slot) === shard && topology.isWhole && shard.migrating.size === 0;
  }

  /** The order of these checks is Redis's. */
  #redirection(
    session: Session,
    command: Command,
    args: readonly string[],
    slot: number,
  ): string | undefined {
    if (slot < 0) return slot === NO_SLOT ? undefined : CROSS_SLOT;
    const { shard, topology } = this;
    const calls = callsIn(session, command, args);
    const isPubSub = calls.some((call) => ON_SHARD_CHANNELS.includes(call.command.name));
    const writes = isWrite(session, command, args);

    if (topology.isDownFor(this)) {
      const allowance = `cluster-allow-${isPubSub ? 'pubsubshard' : 'reads'}-when-down`;
      if (this.server.config.lookUp(allowance) === 'no') return DOWN;
      if (writes) return DOWN_FOR_WRITES;
    }

    const owner = topology.ownerOf(slot);
    if (this.isReplica) {
      const mayRead = owner === shard && !writes && (session.readsReplica || isPubSub);
      return mayRead ? undefined : pointTo('MOVED', slot, owner);
    }
    if (owner !== shard && !(session.isAsking && shard.importing.has(slot))) {
      return pointTo('MOVED', slot, owner);
    }
    const target = shard.migrating.get(slot);
    if (isPubSub || (owner === shard && !target)) return undefined;

    // The slot is half-way, and each of its keys is on one side or the other.
    const keys = new Set(calls.flatMap((call) => call.command.keysIn(call.args) ?? []));
    const here = [...keys].filter((key) => shard.has(key)).length;
    if (here === keys.size) return undefined;
    if (owner === shard) return here > 0 ? TRY_AGAIN : pointTo('ASK', slot, target!);
    return keys.size > 1 ? TRY_AGAIN : undefined;
  }
}

interface Call {
  readonly command: Command;
  readonly args: readonly string[];
}

/** The call itself, or for EXEC those that it would run. */
function callsIn(session: Session, command: Command, args: readonly string[]): readonly Call[] {
  return command.name === 'exec' ? (session.transaction?.queue ?? []) : [{ command, args }];
}

/** The slot of all the keys that a call names. */
function slotOfCall(session: Session, command: Command, args: readonly string[]): number {
  const { keySpecs } = command;
  if (keySpecs.length === 0) {
    if (command.name !== 'exec') return NO_SLOT;
    return callsIn(session, command, args).reduce(
      (slot, call) => merge(slot, slotOfCall(session, call.command, call.args)),
      NO_SLOT,
    );
  }
  const { fixed } = keySpecs[0].place;
  // Most commands have one key, which needs no list.
  if (keySpecs.length === 1 && fixed !== undefined && fixed.first === fixed.last) {
    return slotOf(args[fixed.first - 1]);
  }
  let slot = NO_SLOT;
  for (const key of command.keysIn(args) ?? []) slot = merge(slot, slotOf(key));
  return slot;
}

function merge(slot: number, other: number): number {
  return slot === NO_SLOT ? other : other === NO_SLOT || other === slot ? slot : SEVERAL_SLOTS;
}

function pointTo(code: 'MOVED' | 'ASK', slot: number, { primary }: Shard): string {
  return `${code} ${slot} ${formatAddress(primary.address)}`;
}

/** A script can't be sent elsewhere once it has begun. */
function asScriptError(redirection: string, { name }: Command): string {
  switch (redirection) {
    case CROSS_SLOT:
      return `ERR Command '${name}' in script attempted to access keys that don't hash to the same slot`;
    case TRY_AGAIN:
      return `ERR Unable to execute command '${name}' in script because undeclared keys were accessed during rehashing of the slot`;
    case DOWN:
      return 'ERR Script attempted to execute a command while the cluster is down';
    case DOWN_FOR_WRITES:
      return 'ERR Script attempted to execute a write command while the cluster is down and readonly';
    default:
      return 'ERR Script attempted to access a non local key in a cluster node';
  }
}

// What the CLUSTER commands say of the cluster. There is no bus, so its counts and times are 0.

import { SLOT_COUNT } from '../../encoding/slot.js';
import { map, record, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import { formatAddress } from '../address.js';
import type { DataPeer } from '../deployment/replica-set.js';
import type { ClusterPeer } from './cluster-peer.js';
import type { Shard, Topology } from './topology.js';

/** A node's bus is this far above its port. */
const BUS_OFFSET = 10_000;

/** CLUSTER SLOTS. */
export function describeSlots({ topology, server }: ClusterPeer): Reply {
  const metadata = server.version.has(REDIS_7_0) ? [map([])] : [];
  const runs = topology.shards.flatMap((shard) => {
    const nodes = [shard.primary, ...shard.followers].map(({ address, id }) => [
      address.host,
      address.port,
      id,
      ...metadata,
    ]);
    return topology.rangesOf(shard).map((range) => ({ range, nodes }));
  });
  return runs
    .sort((a, b) => a.range[0] - b.range[0])
    .map(({ range, nodes }) => [...range, ...nodes]);
}

/** CLUSTER SHARDS. */
export function describeShards(topology: Topology): Reply {
  return topology.shards.map((shard) =>
    record({
      slots: topology.rangesOf(shard).flat(),
      nodes: [shard.primary, ...shard.replicas].map(({ address, id, isReplica, isUp }) =>
        record({
          id,
          port: address.port,
          ip: address.host,
          endpoint: address.host,
          role: isReplica ? 'replica' : 'master',
          'replication-offset': 0,
          health: isUp ? 'online' : 'fail',
        }),
      ),
    }),
  );
}

/** The line of CLUSTER NODES that `speaker` gives for `node`. */
export function describeNode(speaker: ClusterPeer, node: DataPeer): string {
  const shard = node.set as Shard;
  const { address, id, isReplica, isUp } = node;
  const flags = [node === speaker && 'myself', isReplica ? 'slave' : 'master', !isUp && 'fail'];
  const words = [
    id,
    `${formatAddress(address)}@${address.port + BUS_OFFSET}`,
    flags.filter(Boolean).join(),
    isReplica ? shard.primary.id : '-',
    `0 0 ${shard.epoch}`,
    isUp ? 'connected' : 'disconnected',
  ];
  if (isReplica) return words.join(' ');
  for (const [first, last] of speaker.topology.rangesOf(shard)) {
    words.push(first === last ? `${first}` : `${first}-${last}`);
  }
  if (node === speaker) {
    for (const [slot, to] of shard.migrating) words.push(`[${slot}->-${to.primary.id}]`);
    for (const [slot, from] of shard.importing) words.push(`[${slot}-<-${from.primary.id}]`);
  }
  return words.join(' ');
}

/** CLUSTER INFO. */
export function describeState(speaker: ClusterPeer): string {
  const { topology, shard } = speaker;
  const failed = topology.shards
    .flatMap((each) => (each.primary.isUp ? [] : topology.rangesOf(each)))
    .reduce((count, [first, last]) => count + last - first + 1, 0);
  const fields = {
    cluster_state: topology.isDownFor(speaker) ? 'fail' : 'ok',
    cluster_slots_assigned: SLOT_COUNT,
    cluster_slots_ok: SLOT_COUNT - failed,
    cluster_slots_pfail: 0,
    cluster_slots_fail: failed,
    cluster_known_nodes: topology.nodes.length,
    cluster_size: topology.serving.length,
    cluster_current_epoch: topology.epoch,
    cluster_my_epoch: shard.epoch,
    cluster_stats_messages_sent: 0,
    cluster_stats_messages_received: 0,
    total_cluster_links_buffer_limit_exceeded: 0,
  };
  return Object.entries(fields)
    .map(([name, value]) => `${name}:${value}\r\n`)
    .join('');
}

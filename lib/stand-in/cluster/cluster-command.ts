import { SLOT_COUNT, slotOf } from '../../encoding/slot.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { integer, integerIn, keyword, oneOf, tooManyFor } from '../../protocol/arguments.js';
import { LINEAR, type Cost } from '../../protocol/costs.js';
import { command, group, refused } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { VARIES } from '../../protocol/notes.js';
import { OK, verbatim, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0, REDIS_7_2 } from '../../protocol/versions.js';
import type { DataPeer } from '../deployment/replica-set.js';
import { sha1 } from '../scripting/sha1.js';
import type { ServerGroup, ServerHandler, Session } from '../session.js';
import type { ClusterPeer } from './cluster-peer.js';
import { describeNode, describeShards, describeSlots, describeState } from './descriptions.js';
import type { Shard } from './topology.js';

/** Keys are not indexed by slot, so finding a slot's keys hashes them all. */
const WALKS_KEYS: Cost = { estimate: (_sizes, _args, keyCount) => keyCount };

const RECONFIGURES = 'admin stale no_async_loading';

/** The subcommands of CLUSTER. Those that would add, remove or rewire nodes are refused. */
export function clusterCommand(): ServerGroup {
  const listReplicas = command(
    3,
    'admin stale',
    NO_KEYS,
    LINEAR,
    VARIES,
    on((peer, [id]) => {
      const node = findNode(peer, id);
      if (node.isReplica) fail('ERR The specified node is not a master');
      return node.set.replicas.map((replica) => describeNode(peer, replica));
    }),
  );

  return group('cluster', [], {
    'cluster|slots': command(
      2,
      'loading stale',
      NO_KEYS,
      LINEAR,
      VARIES,
      on((peer) => describeSlots(peer)),
    ),
    'cluster|shards': command(
      2,
      'loading stale',
      NO_KEYS,
      LINEAR,
      VARIES,
      REDIS_7_0,
      on((peer) => describeShards(peer.topology)),
    ),
    'cluster|nodes': command(2, 'stale', NO_KEYS, LINEAR, VARIES, on(listNodes)),
    'cluster|info': command(
      2,
      'stale',
      NO_KEYS,
      LINEAR,
      VARIES,
      on((peer) => verbatim(describeState(peer))),
    ),
    'cluster|replicas': listReplicas,
    'cluster|slaves': listReplicas,
    'cluster|links': command(2, 'stale', NO_KEYS, LINEAR, VARIES, REDIS_7_0, () => []),
    'cluster|myid': command(
      2,
      'stale',
      NO_KEYS,
      LINEAR,
      on((peer) => peer.id),
    ),
    'cluster|myshardid': command(
      2,
      'stale',
      NO_KEYS,
      LINEAR,
      VARIES,
      REDIS_7_2,
      on((peer) => sha1(peer.shard.nodes[0].id)),
    ),
    'cluster|count-failure-reports': command(
      3,
      'admin stale',
      NO_KEYS,
      LINEAR,
      VARIES,
      on(countReports),
    ),

    'cluster|keyslot': command(3, 'stale', NO_KEYS, LINEAR, (_, [key]) => slotOf(key)),
    'cluster|countkeysinslot': command(3, 'stale', NO_KEYS, WALKS_KEYS, on(countKeys)),
    'cluster|getkeysinslot': command(4, 'stale', NO_KEYS, WALKS_KEYS, VARIES, on(listKeys)),

    'cluster|setslot': command(-4, RECONFIGURES, NO_KEYS, WALKS_KEYS, on(setSlot)),
    'cluster|failover': command(-2, RECONFIGURES, NO_KEYS, LINEAR, on(failOver)),
    'cluster|saveconfig': command(2, RECONFIGURES, NO_KEYS, LINEAR, () => OK),

    'cluster|addslots': refused(-3, RECONFIGURES),
    'cluster|addslotsrange': refused(-4, RECONFIGURES),
    'cluster|bumpepoch': refused(2, RECONFIGURES),
    'cluster|delslots': refused(-3, RECONFIGURES),
    'cluster|delslotsrange': refused(-4, RECONFIGURES),
    'cluster|flushslots': refused(2, RECONFIGURES),
    'cluster|forget': refused(3, RECONFIGURES),
    'cluster|meet': refused(-4, RECONFIGURES),
    'cluster|replicate': refused(3, RECONFIGURES),
    'cluster|reset': refused(-2, 'admin noscript stale'),
    'cluster|set-config-epoch': refused(3, RECONFIGURES),
  });
}

function on(run: (peer: ClusterPeer, args: string[], session: Session) => Reply): ServerHandler {
  return (_, args, session) => run(session.server.member as ClusterPeer, args, session);
}

function findNode({ topology }: ClusterPeer, id: string, complaint = 'Unknown node'): DataPeer {
  return topology.nodes.find((node) => node.id === id) ?? fail(`ERR ${complaint} ${id}`);
}

function listNodes(peer: ClusterPeer): Reply {
  return verbatim(peer.topology.nodes.map((node) => `${describeNode(peer, node)}\n`).join(''));
}

/** Every other primary that is up has reported a node that is down. */
function countReports(peer: ClusterPeer, [id]: string[]): number {
  if (findNode(peer, id).isUp) return 0;
  return peer.topology.serving.filter(({ primary }) => primary.isUp && primary !== peer).length;
}

function countKeys({ shard }: ClusterPeer, args: string[]): number {
  const slot = integer(args[0]);
  return slot >= 0 && slot < SLOT_COUNT ? shard.keysIn(slot).length : fail('ERR Invalid slot');
}

function listKeys({ shard }: ClusterPeer, args: string[]): string[] {
  const [slot, most] = args.map((text) => integer(text));
  if (slot < 0 || slot >= SLOT_COUNT || most < 0) fail('ERR Invalid slot or number of keys');
  return shard.keysIn(slot).slice(0, most);
}

function failOver(peer: ClusterPeer, args: string[], session: Session): Reply {
  if (args.length > 1) tooManyFor('CLUSTER', session);
  if (args.length > 0) oneOf(args[0], ['FORCE', 'TAKEOVER'], SYNTAX);
  if (!peer.isReplica) fail('ERR You should send CLUSTER FAILOVER to a replica');
  peer.shard.failOver(peer);
  return OK;
}

function setSlot(peer: ClusterPeer, args: string[]): Reply {
  const { shard, topology } = peer;
  if (peer.isReplica) fail('ERR Please use SETSLOT only with masters.');
  const slot = integerIn(args[0], 0, SLOT_COUNT - 1, 'ERR Invalid or out of range slot');
  const isMine = topology.ownerOf(slot) === shard;
  const namedShard = (complaint: string): Shard => {
    const node = findNode(peer, args[2], complaint);
    return node.isReplica ? fail('ERR Target node is not a master') : (node.set as Shard);
  };

  switch (`${keyword(args[1])} ${args.length - 2}`) {
    case 'MIGRATING 1':
      if (!isMine) fail(`ERR I'm not the owner of hash slot ${slot}`);
      shard.migrating.set(slot, namedShard("I don't know about node"));
      return OK;
    case 'IMPORTING 1':
      if (isMine) fail(`ERR I'm already the owner of hash slot ${slot}`);
      shard.importing.set(slot, namedShard("I don't know about node"));
      return OK;
    case 'STABLE 0':
      shard.migrating.delete(slot);
      shard.importing.delete(slot);
      return OK;
    case 'NODE 1': {
      const owner = namedShard('Unknown node');
      if (isMine && owner !== shard && shard.keysIn(slot).length > 0) {
        fail(
          `ERR Can't assign hashslot ${slot} to a different node while I still hold keys for this hash slot.`,
        );
      }
      topology.assign(slot, owner);
      return OK;
    }
    default:
      return fail('ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP');
  }
}

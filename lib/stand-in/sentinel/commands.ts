import { fail } from '../../engine/errors.js';
import { keyword } from '../../protocol/arguments.js';
import { LINEAR } from '../../protocol/costs.js';
import { command, group, refused } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { NULL_ARRAY, OK, record, status, verbatim, type Reply } from '../../protocol/reply.js';
import { formatAddress } from '../address.js';
import { overriding } from '../deployment/commands.js';
import type { Peer } from '../deployment/peer.js';
import type { Revision } from '../handlers/index.js';
import { info } from '../info.js';
import type { ServerGroup, Session } from '../session.js';
import type { SentinelPeer } from './sentinel-peer.js';
import type { WatchedSet } from './watch.js';

/** What a sentinel has of a server's commands. */
const KEPT =
  /^(?:acl|auth|client|command|hello|info|ping|p?(?:un)?subscribe|publish|role|shutdown)(?:\||$)/;

const INFO_SECTIONS = ['SERVER', 'CLIENTS', 'CPU', 'STATS'];

/** The commands of a sentinel. */
export const asSentinel: Revision = (groups) => {
  const kept = groups.map((each) => ({
    ...each,
    descriptors: Object.fromEntries(
      Object.entries(each.descriptors).filter(([name]) => KEPT.test(name)),
    ),
  }));
  const overridden = overriding(kept, {
    role: (_, session) => ['sentinel', [peerOf(session).watch.name]],
    publish: () => fail('ERR Only HELLO messages are accepted by Sentinel instances.'),
    info: (names, session) => verbatim(sentinelInfo(session, names.map(keyword))),
  });
  return [...overridden, sentinelCommand()];
};

/** The subcommands of SENTINEL. Those that would change what is watched are refused. */
function sentinelCommand(): ServerGroup {
  /** A subcommand whose argument is the primary's name. */
  const about = (
    answer: (watch: WatchedSet, speaker: Peer) => Reply,
  ): ServerGroup['descriptors'][string] =>
    command(3, 'admin', NO_KEYS, LINEAR, (_: unknown, [name], session: Session) => {
      const speaker = peerOf(session);
      if (name !== speaker.watch.name) fail('ERR No such master with that name');
      return answer(speaker.watch, speaker);
    });
  const listReplicas = about((watch) => watch.replicas.map((peer) => describeReplica(watch, peer)));

  return group('sentinel', [], {
    'sentinel|get-master-addr-by-name': command(
      3,
      'admin',
      NO_KEYS,
      LINEAR,
      (_, [name], session) => {
        const { watch } = peerOf(session);
        const { host, port } = watch.primary.address;
        return name === watch.name ? [host, `${port}`] : NULL_ARRAY;
      },
    ),
    'sentinel|masters': command(2, 'admin', NO_KEYS, LINEAR, (_, _args, session) => [
      describePrimary(peerOf(session).watch),
    ]),
    'sentinel|myid': command(
      2,
      'admin',
      NO_KEYS,
      LINEAR,
      (_, _args, session) => peerOf(session).id,
    ),
    'sentinel|master': about(describePrimary),
    'sentinel|replicas': listReplicas,
    'sentinel|slaves': listReplicas,
    'sentinel|sentinels': about(({ sentinels }, speaker) =>
      sentinels
        .filter((peer) => peer !== speaker)
        .map((peer) => describe(peer, peer.id, 'sentinel')),
    ),
    'sentinel|ckquorum': about(({ voters, quorum }) =>
      voters >= quorum
        ? status(`OK ${voters} usable Sentinels. Quorum and failover authorization can be reached`)
        : fail(
            `NOQUORUM ${voters} usable Sentinels. Not enough available Sentinels to reach the specified quorum for this master.`,
          ),
    ),
    'sentinel|failover': about((watch) => (watch.failOver(), OK)),

    'sentinel|config': refused(-4, 'admin'),
    'sentinel|monitor': refused(6, 'admin'),
    'sentinel|remove': refused(3, 'admin'),
    'sentinel|reset': refused(3, 'admin'),
    'sentinel|set': refused(-5, 'admin'),
  });
}

function peerOf(session: Session): SentinelPeer {
  return session.server.member as SentinelPeer;
}

function describePrimary({ primary, name, epoch, replicas, sentinels, quorum }: WatchedSet): Reply {
  return describe(primary, name, 'master', {
    'role-reported': 'master',
    'config-epoch': `${epoch}`,
    'num-slaves': `${replicas.length}`,
    'num-other-sentinels': `${sentinels.length - 1}`,
    quorum: `${quorum}`,
    'failover-timeout': '180000',
    'parallel-syncs': '1',
  });
}

function describeReplica({ primary }: WatchedSet, replica: Peer): Reply {
  return describe(replica, formatAddress(replica.address), 'slave', {
    'role-reported': 'slave',
    'master-link-down-time': '0',
    'master-link-status': primary.isUp ? 'ok' : 'err',
    'master-host': primary.address.host,
    'master-port': `${primary.address.port}`,
    'slave-priority': '100',
    'slave-repl-offset': '0',
    'replica-announced': '1',
  });
}

function describe(peer: Peer, name: string, kind: string, more?: Record<string, string>): Reply {
  return record({
    name,
    ip: peer.address.host,
    port: `${peer.address.port}`,
    runid: peer.id,
    flags: peer.isUp ? kind : `s_down,${kind},disconnected`,
    'link-pending-commands': '0',
    'link-refcount': '1',
    'last-ping-sent': '0',
    'last-ok-ping-reply': '0',
    'last-ping-reply': '0',
    'down-after-milliseconds': '30000',
    ...more,
  });
}

function sentinelInfo(session: Session, asked: string[]): string {
  const wants = (section: string): boolean =>
    asked.length === 0 ||
    [section, 'DEFAULT', 'ALL', 'EVERYTHING'].some((name) => asked.includes(name));
  const sections = INFO_SECTIONS.filter(wants).map((section) => info(session.server, [section]));
  if (wants('SENTINEL')) {
    const { name, primary, replicas, sentinels } = peerOf(session).watch;
    sections.push(
      '# Sentinel\r\nsentinel_masters:1\r\nsentinel_tilt:0\r\n' +
        `master0:name=${name},status=${primary.isUp ? 'ok' : 'odown'},` +
        `address=${formatAddress(primary.address)},slaves=${replicas.length},sentinels=${sentinels.length}\r\n`,
    );
  }
  return sections.join('\r\n');
}

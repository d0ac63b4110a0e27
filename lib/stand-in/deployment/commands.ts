import { fail } from '../../engine/errors.js';
import { integer, timeoutInMilliseconds } from '../../protocol/arguments.js';
import type { Reply } from '../../protocol/reply.js';
import type { Revision } from '../handlers/index.js';
import type { ServerGroup, ServerHandler, Session } from '../session.js';
import type { DataPeer } from './replica-set.js';

/** Runs a command on a node. `asUsual` runs it as a lone server would. */
export type Override = (
  args: string[],
  session: Session,
  asUsual: () => Reply | undefined,
) => Reply | undefined;

/** Gives the named commands other handlers. All else that describes them stays. */
export function overriding(
  groups: readonly ServerGroup[],
  overrides: Readonly<Record<string, Override>>,
): ServerGroup[] {
  return groups.map((group) => {
    let descriptors: Record<string, ServerGroup['descriptors'][string]> | undefined;
    for (const name in overrides) {
      const usual = group.descriptors[name];
      if (usual === undefined) continue;
      const handler: ServerHandler = (db, args, session) =>
        overrides[name](args, session, () => usual.handler!(db, args, session));
      (descriptors ??= { ...group.descriptors })[name] = { ...usual, handler };
    }
    return descriptors ? { ...group, descriptors } : group;
  });
}

/** The commands of a server that has replicas, or is one. */
export const withReplication: Revision = (groups) =>
  overriding(groups, {
    role(_, session) {
      const peer = session.server.member as DataPeer;
      const { primary, followers } = peer.set;
      if (peer.isReplica) {
        const state = primary.isUp ? 'connected' : 'connect';
        return ['slave', primary.address.host, primary.address.port, state, 0];
      }
      return ['master', 0, followers.map(({ address }) => [address.host, `${address.port}`, '0'])];
    },

    wait(args, session) {
      const peer = session.server.member as DataPeer;
      if (peer.isReplica) fail('ERR WAIT cannot be used with replica instances.');
      const wanted = integer(args[0]);
      const timeout = timeoutInMilliseconds(args[1], session.now);
      const { length } = peer.set.followers;
      return wanted > length ? session.stall(timeout, length) : length;
    },
  });

import { hashTagOf, slotOf } from '../../encoding/slot.js';
import { fail } from '../../engine/errors.js';
import { Arguments, int32 } from '../../protocol/arguments.js';
import { map, OK, toValue } from '../../protocol/reply.js';
import { since } from '../../protocol/versions.js';
import { starIn } from '../../types/key/sort-commands.js';
import { overriding, withReplication, type Override } from '../deployment/commands.js';
import type { Revision } from '../handlers/index.js';
import { clusterCommand } from './cluster-command.js';

/** The settings that can't be changed, and that differ from a lone server's. */
const SETTINGS = new Map([
  ['cluster-enabled', 'yes'],
  ['databases', '1'],
]);

/** Earlier servers allow no pattern at all in a cluster. */
const SORTS_BY_PATTERN = since('redis@7.4', 'valkey@8.0');

/** The commands of a cluster's node. */
export const inCluster: Revision = (groups) => {
  const others = withReplication(groups).map((group) => {
    if (!('cluster' in group.descriptors)) return group;
    const { cluster: _refusal, ...descriptors } = group.descriptors;
    return { ...group, descriptors };
  });
  return [...overriding(others, overrides()), clusterCommand()];
};

function overrides(): Record<string, Override> {
  const follow: Override = () => fail('ERR REPLICAOF not allowed in cluster mode.');
  return {
    asking: (_, session) => ((session.isAsking = true), OK),
    readonly: (_, session) => ((session.readsReplica = true), OK),
    readwrite: (_, session) => ((session.readsReplica = false), OK),

    replicaof: follow,
    slaveof: follow,

    // A node has only database 0.
    select: ([index]) => (int32(index) ? fail('ERR SELECT is not allowed in cluster mode') : OK),
    move: () => fail('ERR MOVE is not allowed in cluster mode'),
    swapdb: () => fail('ERR SWAPDB is not allowed in cluster mode'),
    copy(args, _, asUsual) {
      for (const rest = new Arguments(args, 2); rest.remaining > 0;) {
        if (rest.accept('REPLACE')) continue;
        if (!rest.accept('DB', 1)) break;
        if (int32(rest.next()) !== 0) fail('ERR DB index is out of range');
      }
      return asUsual();
    },

    // An index would hold the keys of only one node, where Redis's spans them all.
    'ft.create': () => fail("ERR 'ft.create' is not supported by a keyloft cluster"),

    sort: sortInOneSlot(true),
    sort_ro: sortInOneSlot(false),

    'config|get'(_args, _, asUsual) {
      const found = toValue(asUsual()!) as string[];
      return map(
        found.map((text, at) =>
          at % 2 ? (SETTINGS.get(found[at - 1].toLowerCase()) ?? text) : text,
        ),
      );
    },
  };
}

/** The patterns of BY and GET may lead only to keys in the slot of the key that is sorted. */
function sortInOneSlot(mayStore: boolean): Override {
  return (args, { server }, asUsual) => {
    const allowsPatterns = server.version.has(SORTS_BY_PATTERN);
    const confine = (option: string, pattern: string): void => {
      if (!allowsPatterns) fail(`ERR ${option} option of SORT denied in Cluster mode.`);
      if (slotOfPattern(pattern) === slotOf(args[0])) return;
      fail(
        `ERR ${option} option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.`,
      );
    };
    for (const rest = new Arguments(args, 1); rest.remaining > 0;) {
      if (rest.accept('BY', 1)) {
        const pattern = rest.next();
        if (starIn(pattern) >= 0) confine('BY', pattern);
      } else if (rest.accept('GET', 1)) {
        const pattern = rest.next();
        if (pattern !== '#' || !allowsPatterns) confine('GET', pattern);
      } else if (rest.accept('LIMIT', 2)) rest.take(2);
      else if (mayStore && rest.accept('STORE', 1)) rest.next();
      else if (!['ASC', 'DESC', 'ALPHA'].some((flag) => rest.accept(flag))) break;
    }
    return asUsual();
  };
}

/** The slot of every key that `pattern` can match, if it settles that before any wildcard. */
function slotOfPattern(pattern: string): number | undefined {
  const [literal] = pattern.split(/[*?[\\]/, 1);
  return literal === pattern || hashTagOf(literal) !== undefined ? slotOf(literal) : undefined;
}

// A client's line in CLIENT LIST.

import { upToNul } from '../encoding/bytes.js';
import { REDIS_7_0, REDIS_7_2, since, type Since } from '../protocol/versions.js';
import { formatAddress } from './address.js';
import type { Session } from './session.js';

/** The fields that not every server has. */
const NEWER_FIELDS: Record<string, Since | undefined> = {
  capa: since('valkey@8.1'),
  ssub: REDIS_7_0,
  watch: since('redis@7.4', 'valkey@8.0'),
  'multi-mem': REDIS_7_0,
  rbs: REDIS_7_0,
  rbp: REDIS_7_0,
  resp: REDIS_7_0,
  'lib-name': REDIS_7_2,
  'lib-ver': REDIS_7_2,
  'io-thread': since('redis@8.0'),
};

export function describeClient(client: Session): string {
  const { id, server, subscriptions } = client;
  const fields = Object.entries({
    id,
    addr: client.address,
    laddr: formatAddress(server.address),
    fd: id,
    name: upToNul(client.name),
    age: secondsSince(client.createdAt, client),
    idle: secondsSince(client.lastActiveAt, client),
    flags: flagsOf(client),
    capa: client.followsRedirects ? 'r' : '',
    db: client.index,
    sub: subscriptions.count('channel'),
    psub: subscriptions.count('pattern'),
    ssub: subscriptions.count('shard'),
    multi: client.transaction?.queue.length ?? -1,
    watch: client.watch.size,
    ...Object.fromEntries(
      'qbuf qbuf-free argv-mem multi-mem rbs rbp obl oll omem tot-mem'
        .split(' ')
        .map((name) => [name, 0]),
    ),
    events: 'r',
    cmd: client.lastCommand?.name ?? 'NULL',
    user: client.username,
    redir: client.tracker?.redirect ?? -1,
    resp: client.protocol,
    'lib-name': client.libraryName,
    'lib-ver': client.libraryVersion,
    'io-thread': 0,
  });
  const shown = fields.filter(([name]) => server.version.has(NEWER_FIELDS[name] ?? {}));
  return `${shown.map((field) => field.join('=')).join(' ')}\n`;
}

/** The whole seconds from `time` to now. */
export function secondsSince(time: number, { now }: Session): number {
  return Math.max(0, Math.floor((now - time) / 1000));
}

/** A letter for each state that the client is in. */
export function flagsOf(client: Session): string {
  const flags = Object.entries({
    O: client.monitoring,
    P: client.subscriptions.size > 0,
    x: client.transaction,
    b: client.isBlocked,
    t: client.tracker,
    R: client.tracker?.redirectIsBroken,
    B: client.tracker?.mode === 'bcast',
    d: client.watch.changed,
    r: client.readsReplica,
    e: client.noEvict,
    T: client.noTouch,
  });
  return flags.map(([letter, isSet]) => (isSet ? letter : '')).join('') || 'N';
}

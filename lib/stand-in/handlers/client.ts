import { KeyloftError } from '../../core/error.js';
import { upToNul } from '../../encoding/bytes.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import {
  Arguments,
  integer,
  integerIn,
  keyword,
  oneOf,
  timeoutInMilliseconds,
  tooManyFor,
} from '../../protocol/arguments.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { ON_ALL_NODES, VARIES } from '../../protocol/notes.js';
import { OK, verbatim } from '../../protocol/reply.js';
import { REDIS_7_0, REDIS_7_2 } from '../../protocol/versions.js';
import { formatAddress } from '../address.js';
import type { ServerGroup, Session } from '../session.js';
import { ADMIN, DIRECT } from './flags.js';

type ClientTest = (client: Session) => boolean;

export const clientHandlers: ServerGroup = group('connection', ['connection'], {
  'client|id': command(2, DIRECT, NO_KEYS, (_, _args, session) => session.id),

  'client|getname': command(2, DIRECT, NO_KEYS, (_, _args, session) => session.name || null),

  'client|setname': command(3, DIRECT, NO_KEYS, ON_ALL_NODES, (_, [name], session) => {
    session.name = checkedName(name);
    return OK;
  }),

  'client|setinfo': command(
    4,
    DIRECT,
    NO_KEYS,
    ON_ALL_NODES,
    REDIS_7_2,
    (_, [option, value], session) => {
      const unknown = `ERR Unrecognized option '${option}'`;
      const isName = oneOf(option, ['LIB-NAME', 'LIB-VER'], unknown) === 'LIB-NAME';
      session[isName ? 'libraryName' : 'libraryVersion'] = upToNul(checkedName(value, option));
      return OK;
    },
  ),

  'client|info': command(2, DIRECT, NO_KEYS, VARIES, (_, _args, session) =>
    verbatim(describe(session)),
  ),

  'client|list': command(-2, ADMIN, NO_KEYS, VARIES, (_, args, { server: { clients } }) => {
    const options = new Arguments(args);
    let listed = [...clients.values()];
    if (args.length === 2 && options.accept('TYPE')) {
      listed = listed.filter(ofType(options.next()));
    } else if (options.accept('ID', 1)) {
      listed = options
        .take()
        .flatMap((id) => clients.get(integer(id, 'ERR Invalid client ID')) ?? []);
    }
    options.end();
    return verbatim(listed.map(describe).join(''));
  }),

  'client|kill': command(-3, ADMIN, NO_KEYS, (_, args, session) => {
    const byAddress = args.length === 1;
    const filters = byAddress ? ['ADDR', args[0], 'SKIPME', 'NO'] : args;
    const victims = [...session.server.clients.values()].filter(killFilter(filters, session));
    for (const victim of victims) {
      if (victim === session) session.server.engine.afterLeaving(() => victim.outlet!.end());
      else victim.outlet!.end();
    }
    if (!byAddress) return victims.length;
    return victims.length > 0 ? OK : fail('ERR No such client');
  }),

  'client|reply': command(3, DIRECT, NO_KEYS, (_, [mode], session) => {
    const choice = oneOf(mode, ['ON', 'OFF', 'SKIP']);
    if (choice === 'SKIP') session.silentCommands = Math.max(session.silentCommands, 2);
    else session.silentCommands = choice === 'OFF' ? Infinity : 0;
    return OK;
  }),

  'client|unblock': command(
    -3,
    ADMIN,
    NO_KEYS,
    (_, [id, reason = 'TIMEOUT', ...extra], session) => {
      if (extra.length > 0) tooManyFor('CLIENT', session);
      const badReason = 'ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR';
      const withError = oneOf(reason, ['TIMEOUT', 'ERROR'], badReason) === 'ERROR';
      const client = session.server.clients.get(integer(id));
      if (!client?.blockage || client.blockage.withdraw() === false) return 0;
      client.unblock(
        withError
          ? new KeyloftError('UNBLOCKED client unblocked via CLIENT UNBLOCK')
          : client.blockage.timeoutReply,
      );
      return 1;
    },
  ),

  'client|pause': command(-3, ADMIN, NO_KEYS, (_, [timeout, mode = 'ALL', ...extra], session) => {
    if (extra.length > 0) tooManyFor('CLIENT', session);
    const scope = oneOf(mode, ['WRITE', 'ALL'], 'ERR CLIENT PAUSE mode must be WRITE or ALL');
    session.server.pause.begin(timeoutInMilliseconds(timeout, session.now), scope === 'WRITE');
    return OK;
  }),

  'client|unpause': command(2, ADMIN, NO_KEYS, (_, _args, { server }) => {
    server.pause.end();
    return OK;
  }),

  'client|no-touch': command(3, DIRECT, NO_KEYS, REDIS_7_2, (_, [mode], session) => {
    session.noTouch = oneOf(mode, ['ON', 'OFF']) === 'ON';
    return OK;
  }),

  'client|no-evict': command(3, ADMIN, NO_KEYS, REDIS_7_0, (_, [mode], session) => {
    session.noEvict = oneOf(mode, ['ON', 'OFF']) === 'ON';
    return OK;
  }),
});

/** `name`, if it can stand as one word of CLIENT LIST. */
export function checkedName(name: string, what = 'Client names'): string {
  if (/[^!-~]/.test(upToNul(name))) {
    fail(`ERR ${what} cannot contain spaces, newlines or special characters.`);
  }
  return name;
}

function ofType(name: string): ClientTest {
  const types = ['NORMAL', 'PUBSUB', 'MASTER', 'REPLICA', 'SLAVE'];
  const type = oneOf(name, types, `ERR Unknown client type '${name}'`);
  return (client) => type === (client.subscriptions.size > 0 ? 'PUBSUB' : 'NORMAL');
}

function killFilter(filters: readonly string[], session: Session): ClientTest {
  const tests = new Map([['SKIPME', killTest('SKIPME', 'YES', session)]]);
  for (const args = new Arguments(filters); args.remaining > 0;) {
    const [name, value] = args.take(2);
    tests.set(keyword(name), killTest(keyword(name), value, session));
  }
  return (client) => [...tests.values()].every((test) => test(client));
}

function killTest(filter: string, value: string, session: Session): ClientTest {
  switch (filter) {
    case 'ID': {
      const id = integerIn(value, 1, Infinity, 'ERR client-id should be greater than 0');
      return (client) => client.id === id;
    }
    case 'MAXAGE': {
      const age = integer(value, 'ERR maxage is not an integer or out of range');
      if (age <= 0) fail('ERR maxage should be greater than 0');
      return (client) => secondsSince(client.createdAt, session) >= age;
    }
    case 'TYPE':
      return ofType(value);
    case 'ADDR':
      return (client) => client.address === value;
    case 'LADDR':
      return ({ server }) => value === formatAddress(server.address);
    case 'USER':
      return value === 'default' ? () => true : fail(`ERR No such user '${value}'`);
    case 'SKIPME':
      return oneOf(value, ['YES', 'NO']) === 'YES' ? (client) => client !== session : () => true;
    default:
      return fail(SYNTAX);
  }
}

function secondsSince(time: number, { now }: Session): number {
  return Math.max(0, Math.floor((now - time) / 1000));
}

function describe(client: Session): string {
  const { id, subscriptions, tracker } = client;
  const age = secondsSince(client.createdAt, client);
  const idle = secondsSince(client.lastActiveAt, client);
  return (
    `id=${id} addr=${client.address} laddr=${formatAddress(client.server.address)} fd=${id} ` +
    `name=${upToNul(client.name)} age=${age} idle=${idle} flags=${flagsOf(client)} db=${client.index} ` +
    `sub=${subscriptions.count('channel')} psub=${subscriptions.count('pattern')} ` +
    `ssub=${subscriptions.count('shard')} multi=${client.transaction?.queue.length ?? -1} ` +
    `watch=${client.watch.size} qbuf=0 qbuf-free=0 argv-mem=0 multi-mem=0 rbs=0 rbp=0 obl=0 ` +
    `oll=0 omem=0 tot-mem=0 events=r cmd=${client.lastCommand?.name ?? 'NULL'} user=default ` +
    `redir=${tracker?.redirect ?? -1} resp=${client.protocol} lib-name=${client.libraryName} ` +
    `lib-ver=${client.libraryVersion} io-thread=0\n`
  );
}

function flagsOf(client: Session): string {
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

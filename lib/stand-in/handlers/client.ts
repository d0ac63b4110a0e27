import { KeyloftError } from '../../core/error.js';
import { upToNul } from '../../encoding/bytes.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import {
  Arguments,
  integer,
  keyword,
  oneOf,
  timeoutInMilliseconds,
  tooManyFor,
} from '../../protocol/arguments.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { after, ON_ALL_NODES, VARIES } from '../../protocol/notes.js';
import { OK, verbatim } from '../../protocol/reply.js';
import { REDIS_7_0, REDIS_7_2, since } from '../../protocol/versions.js';
import { clientFilter } from '../client-filter.js';
import { describeClient } from '../client-info.js';
import type { ServerGroup, Session } from '../session.js';
import { ADMIN, DIRECT } from './flags.js';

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
    verbatim(describeClient(session)),
  ),

  'client|list': command(-2, ADMIN, NO_KEYS, VARIES, (_, args, session) =>
    verbatim(listedClients(args, session).map(describeClient).join('')),
  ),

  'client|kill': command(-3, ADMIN, NO_KEYS, (_, args, session) => {
    if (args.length > 1)
      return session.disconnect(clientFilter(['SKIPME', 'YES', ...args], session));
    return session.disconnect(({ address }) => address === args[0]) > 0
      ? OK
      : fail('ERR No such client');
  }),

  'client|capa': command(-3, DIRECT, NO_KEYS, since('valkey@8.0'), (_, capabilities, session) => {
    session.followsRedirects ||= capabilities.some((name) => keyword(name) === 'REDIRECT');
    return OK;
  }),

  'client|import-source': command(
    3,
    DIRECT,
    NO_KEYS,
    since('valkey@8.1'),
    (_, [mode], { server }) => {
      if (keyword(mode) !== 'OFF' && server.config.lookUp('import-mode') === 'no')
        fail('ERR Server is not in import mode');
      oneOf(mode, ['ON', 'OFF']);
      return OK;
    },
  ),

  'client|reply': command(
    3,
    DIRECT,
    NO_KEYS,
    after(since('valkey@9.0'), { flag: 'no_multi' }),
    (_, [mode], session) => {
      const choice = oneOf(mode, ['ON', 'OFF', 'SKIP']);
      if (choice === 'SKIP') session.silentCommands = Math.max(session.silentCommands, 2);
      else session.silentCommands = choice === 'OFF' ? Infinity : 0;
      return OK;
    },
  ),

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

function listedClients(args: readonly string[], session: Session): Session[] {
  const { clients } = session.server;
  const options = new Arguments(args);
  const takesAnyFilter = session.version.has(since('valkey@8.1'));
  if (takesAnyFilter || args.length === 0 || (args.length === 2 && options.accept('TYPE'))) {
    return [...clients.values()].filter(clientFilter(args, session));
  }
  if (!options.accept('ID', 1)) fail(SYNTAX);
  return options.take().flatMap((id) => clients.get(integer(id, 'ERR Invalid client ID')) ?? []);
}

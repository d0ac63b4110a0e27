import { upToNul } from '../../encoding/bytes.js';
import { fail, SYNTAX, wrongArity } from '../../engine/errors.js';
import { Arguments, int32, integer } from '../../protocol/arguments.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { ON_ALL_SHARDS, ONCE_IN_KEYSPACE } from '../../protocol/notes.js';
import { OK, record, status, type Reply } from '../../protocol/reply.js';
import { logIn } from '../acl/checks.js';
import { moduleList } from '../modules.js';
import type { ServerGroup, Session } from '../session.js';
import { checkedName } from './client.js';
import { HANDSHAKE } from './flags.js';

export const connectionHandlers: ServerGroup = group('connection', ['connection'], {
  auth: command(-2, HANDSHAKE, NO_KEYS, (_, args, session) => {
    if (args.length > 2) fail(SYNTAX);
    const { users } = session.server;
    if (args.length === 1 && users.default.noPassword && !users.acceptsAnyone) {
      fail(
        'ERR AUTH <password> called without any password configured for the default user. ' +
          'Are you sure your configuration is correct?',
      );
    }
    logIn(session, args.at(-2) ?? 'default', args.at(-1)!);
    return OK;
  }),

  echo: command(2, 'loading stale fast', NO_KEYS, (_, [message]) => message),

  hello: command(-1, HANDSHAKE, NO_KEYS, (_, args, session) => hello(new Arguments(args), session)),

  ping: command(-1, 'fast', NO_KEYS, ON_ALL_SHARDS, (_, args, session) => {
    if (args.length > 1) fail(wrongArity('ping'));
    return session.inSubscriberMode ? ['pong', args[0] ?? ''] : (args[0] ?? status('PONG'));
  }),

  quit: command(-1, HANDSHAKE, NO_KEYS, (_, _args, session) => {
    session.server.engine.afterLeaving(() => session.outlet?.end());
    return OK;
  }),

  reset: command(1, HANDSHAKE, NO_KEYS, (_, _args, session) => {
    const isSkipped = session.silentCommands === 1;
    session.reset();
    // It ends CLIENT REPLY OFF, but a SKIP just before it still swallows its reply.
    if (isSkipped) session.silentCommands = 1;
    return status('RESET');
  }),

  select: command(2, 'loading stale fast', NO_KEYS, ONCE_IN_KEYSPACE, (_, [index], session) => {
    session.select(int32(index));
    return OK;
  }),
});

function hello(args: Arguments, session: Session): Reply {
  const protocol =
    args.remaining > 0
      ? integer(args.next(), 'ERR Protocol version is not an integer or out of range')
      : session.protocol;
  if (protocol !== 2 && protocol !== 3) fail('NOPROTO unsupported protocol version');

  let credentials: string[] | undefined;
  let { name } = session;
  while (args.remaining > 0) {
    if (args.accept('AUTH', 2)) credentials = args.take(2);
    else if (args.accept('SETNAME', 1)) name = checkedName(args.next());
    else fail(`ERR Syntax error in HELLO option '${upToNul(args.next())}'`);
  }
  if (credentials) logIn(session, credentials[0], credentials[1]);
  if (!session.authenticated) {
    fail(
      'NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO ' +
        '<proto> AUTH <user> <pass> option can be used to authenticate the client and select the ' +
        'RESP protocol version at the same time',
    );
  }

  session.name = name;
  session.protocol = protocol;
  const { mode = 'standalone', isReplica = false } = session.server.member ?? {};
  return record({
    server: session.version.product,
    version: session.version.release,
    proto: protocol,
    id: session.id,
    mode,
    ...(mode !== 'sentinel' && { role: isReplica ? 'replica' : 'master' }),
    modules: mode === 'sentinel' ? [] : moduleList(session.version),
  });
}

// Where a session meets its user: logging in, and being refused a call.

import { fail } from '../../engine/errors.js';
import type { Command } from '../../protocol/command.js';
import type { Session } from '../session.js';
import { AccessLog } from './log.js';
import type { Denial } from './selector.js';
import type { User } from './user.js';

/** Makes `session` the user called `username`, or fails. */
export function logIn(session: Session, username: string, password: string): void {
  const { server } = session;
  const { users } = server;
  const user = users.acceptsAnyone ? users.default : users.find(username);
  if (!user?.accepts(password)) {
    const context = server.engine.nested ? 'multi' : 'toplevel';
    server
      .state(AccessLog)
      .add(session, { reason: 'auth', context, object: session.commandAsTyped, username });
    fail('WRONGPASS invalid username-password pair or user is disabled.');
  }
  session.user = user;
  session.authenticated = true;
}

/** Why the user of `session` may not make a call. A script's user is its caller's. */
export function findDenial(
  session: Session,
  command: Command,
  args: readonly string[],
): Denial | undefined {
  const { user } = session.origin;
  return user === undefined || user.isUnrestricted
    ? undefined
    : user.denial(command, args, session.index);
}

/** Logs a denial, and returns the words for it. They do not give away a key or a channel. */
export function report(
  session: Session,
  denial: Denial,
  context: 'toplevel' | 'multi' | 'lua',
): string {
  const user = session.origin.user!;
  const { reason, object } = denial;
  session.server.state(AccessLog).add(session, { reason, context, object, username: user.name });
  if (reason === 'command') return explain(user, denial);
  return `No permissions to access ${reason === 'database' ? '' : 'a '}${reason}`;
}

/** A denial in full, as ACL DRYRUN gives it. */
export function explain({ name }: User, { reason, object }: Denial): string {
  const action =
    reason === 'database'
      ? `access database ${object}`
      : `${reason === 'command' ? 'run' : 'access'} the '${object}' ${reason}`;
  return `User ${name} has no permissions to ${action}`;
}

/** The error for a queued call that its user has since lost the right to make, if there is one. */
export function refusalInTransaction(
  session: Session,
  command: Command,
  args: readonly string[],
): string | undefined {
  const denial = findDenial(session, command, args);
  if (denial === undefined) return undefined;
  report(session, denial, 'multi');
  return (
    'NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC ' +
    `call. This command is no longer allowed for the following reason: ${LOSSES[denial.reason]}`
  );
}

const LOSSES: Record<Denial['reason'], string> = {
  command: 'no permission to execute the command or subcommand',
  key: 'no permission to touch the specified keys',
  channel: 'no permission to access one of the channels used as arguments',
  database: 'no permission',
};

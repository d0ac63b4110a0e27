// Where a session meets its user: logging in, and being refused a call.

import { fail } from '../../engine/errors.js';
import type { Command } from '../../protocol/command.js';
import { REDIS_7_2 } from '../../protocol/versions.js';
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
  session.claimedName = users.acceptsAnyone ? username : undefined;
  session.authenticated = true;
}

/** Why the user of `session` may not make a call. A script's user is its caller's. @inline */
export function findDenial(
  session: Session,
  command: Command,
  args: readonly string[],
): Denial | undefined {
  const user = session.origin.user;
  return user === undefined || user.isUnrestricted
    ? undefined
    : user.denial(command, args, session.transaction?.index ?? session.index);
}

/** Fails if the user has lost the right to make the call in which `session` is blocked. */
export function checkOnWaking(session: Session): void {
  const call = session.blockage?.call;
  const denial = call && findDenial(session, call.command, call.args);
  // Earlier servers finish the call without looking at it again.
  if (denial && session.version.has(REDIS_7_2))
    fail(`NOPERM ${report(session, denial, 'toplevel')}`);
}

/**
 * Holds the open connections to the users as they now are. One that was let in under any name is
 * that user, while there is one. A subscriber that has lost a channel is disconnected.
 */
export function applyUsers(session: Session): void {
  const { clients, users } = session.server;
  for (const client of clients.values()) {
    if (client.claimedName !== undefined)
      client.user = users.find(client.claimedName) ?? users.default;
  }
  session.disconnect(hasLostChannel);
}

function hasLostChannel({ subscriptions, user }: Session): boolean {
  return (['channel', 'pattern', 'shard'] as const).some((kind) =>
    subscriptions
      .topics(kind)
      .some(
        (topic) => !user!.selectors.some((each) => each.allowsChannel(topic, kind === 'pattern')),
      ),
  );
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

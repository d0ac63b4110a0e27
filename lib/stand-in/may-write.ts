import { KeyloftError } from '../core/error.js';
import type { Command } from '../protocol/command.js';
import { Libraries } from './scripting/libraries.js';
import { Scripts } from './scripting/scripts.js';
import { readScript, type ScriptFlag } from './scripting/shebang.js';
import type { Dialect, Session } from './session.js';

/** Whether a call may write, as far as can be told before it runs. */
export function mayWrite(session: Session, command: Command, args: readonly string[]): boolean {
  const { server, transaction, dialect } = session;
  const allowsWrites = (flags: readonly ScriptFlag[] | undefined): boolean =>
    !flags?.includes('no-writes');
  switch (command.name) {
    case 'exec':
      return transaction?.queue.some((call) => mayWrite(session, call.command, call.args)) ?? false;
    case 'eval':
      return allowsWrites(declaredFlags(args[0], dialect));
    case 'evalsha':
      return allowsWrites(server.state(Scripts).find(args[0], dialect)?.flags);
    case 'fcall':
      return allowsWrites(server.state(Libraries).find(args[0])?.flags);
    default:
      return command.mayReplicate;
  }
}

/** A script whose first line is malformed declares nothing. It will fail when it is run. */
function declaredFlags(source: string, dialect: Dialect): readonly ScriptFlag[] | undefined {
  try {
    return readScript(source, dialect).flags;
  } catch (error) {
    if (error instanceof KeyloftError) return undefined;
    throw error;
  }
}

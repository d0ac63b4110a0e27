import { KeyloftError } from '../core/error.js';
import type { Command } from '../protocol/command.js';
import { Libraries } from './scripting/libraries.js';
import { Scripts } from './scripting/scripts.js';
import { readScript, type ScriptFlag } from './scripting/shebang.js';
import type { Dialect, Session } from './session.js';

/** Whether a call may write, as far as can be told before it runs. */
export function mayWrite(session: Session, command: Command, args: readonly string[]): boolean {
  switch (command.name) {
    case 'exec':
      return (
        session.transaction?.queue.some((call) => mayWrite(session, call.command, call.args)) ??
        false
      );
    case 'eval':
    case 'evalsha':
    case 'fcall':
      return !scriptFlags(session, command, args)?.includes('no-writes');
    default:
      return command.mayReplicate;
  }
}

/** The flags that a call's script or function declares, if the call has one that may write. */
export function scriptFlags(
  { server, dialect }: Session,
  command: Command,
  args: readonly string[],
): readonly ScriptFlag[] | undefined {
  switch (command.name) {
    case 'eval':
      return declaredFlags(args[0], dialect);
    case 'evalsha':
      return server.state(Scripts).find(args[0], dialect)?.flags;
    case 'fcall':
      return server.state(Libraries).find(args[0])?.flags;
    default:
      return undefined;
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

import { KeyloftError, outOfMemory } from '../core/error.js';
import { fromByteString, toByteString, upToNul } from '../encoding/bytes.js';
import { fail, wrongArity } from '../engine/errors.js';
import { keyword } from '../protocol/arguments.js';
import type { Command } from '../protocol/command.js';
import { status, type Reply } from '../protocol/reply.js';
import type { Request } from '../protocol/resp/parser.js';
import { checkOnWaking, findDenial, report } from './acl/checks.js';
import { defaultLimits } from './config/limits.js';
import type { ServerCommand, Session } from './session.js';

/** Redis quotes no more than this many bytes of a name, or of arguments, in an error. */
const LONGEST_QUOTE = 128;

const QUEUED = /* @__PURE__ */ status('QUEUED');
const NEVER_QUEUED = ['exec', 'discard', 'multi', 'watch', 'quit', 'reset'];
const REDIRECTION = /^(?:MOVED|ASK|TRYAGAIN|CROSSSLOT|CLUSTERDOWN) /;
const ALLOWED_TO_SUBSCRIBERS = /^(?:[ps]?(?:un)?subscribe|ping|quit|reset)$/;

/**
 * Handles one request from a client: refuses it, queues it for EXEC, or runs it. The caller holds
 * the engine's boundary open until it has sent the reply, so that pushes follow that reply.
 * @flatten
 */
export function dispatch(
  session: Session,
  command: ServerCommand | undefined,
  request: Request,
): Reply | undefined {
  const { name, args } = request;
  session.lastCommand = command;
  session.lastActiveAt = session.server.engine.clock.now();
  if (command === undefined) return reject(session, command, unknownCommand(session, name, args));
  const refusal = findRefusal(session, command, args, true);
  if (refusal !== undefined) return reject(session, command, refusal);
  if (session.transaction === undefined || NEVER_QUEUED.includes(command.name)) {
    return execute(session, command, name, args);
  }
  if (!session.transaction.doomed) session.transaction.queue.push({ command, name, args });
  if (command.name === 'select') session.transaction.index = Number(args[0]);
  return QUEUED;
}

/**
 * Why the command may not even be queued. The order of these checks is Redis's. A denial is logged
 * only if the answer `isFinal`.
 * @inline
 */
export function findRefusal(
  session: Session,
  command: Command,
  args: readonly string[],
  isFinal: boolean,
): string | undefined {
  const { server, transaction } = session;
  if (!command.accepts(args.length)) return wrongArity(command.name);
  if (!session.authenticated && session.needsLogin && !command.has('no_auth')) {
    return 'NOAUTH Authentication required.';
  }
  if (transaction && command.has('no_multi')) return 'ERR Command not allowed inside a transaction';
  const denial = findDenial(session, command, args);
  if (denial)
    return isFinal
      ? `NOPERM ${report(session, denial, transaction ? 'multi' : 'toplevel')}`
      : 'NOPERM';
  if (command.handler === undefined && !server.stubs?.covers(session, command, args))
    return unsupported(command);
  const misplaced = server.member?.refusal(session, command, args);
  if (misplaced !== undefined) return misplaced;
  if (server.engine.outOfMemory && needsMemory(session, command)) return outOfMemory().message;
  if (
    session.subscriptions.size > 0 &&
    session.inSubscriberMode &&
    !ALLOWED_TO_SUBSCRIBERS.test(command.name)
  ) {
    return (
      `ERR Can't execute '${command.name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / ` +
      'QUIT / RESET are allowed in this context'
    );
  }
  if (session.monitoring && (command.has('readonly') || command.mayReplicate)) {
    return "ERR Replica can't interact with the keyspace";
  }
  return undefined;
}

function needsMemory({ transaction }: Session, command: Command): boolean {
  const queue = command.name === 'exec' ? transaction?.queue : undefined;
  return queue ? queue.some((queued) => queued.command.needsMemory) : command.needsMemory;
}

/** Answers a command with an error instead of running it, which dooms any transaction. */
export function reject(session: Session, command: Command | undefined, message: string): Reply {
  const { stats } = session.server;
  if (session.transaction) session.transaction.doomed = true;
  if (command) stats.of(command).rejected++;
  if (command?.name === 'exec') {
    session.discardTransaction();
    if (!REDIRECTION.test(message)) {
      message = `EXECABORT Transaction discarded because of: ${message.replace(/^ERR /, '')}`;
    }
  }
  const error = new KeyloftError(message);
  stats.countError(error);
  return error;
}

/** Runs a command's handler, and keeps the books. An error is returned, not thrown. @flatten */
export function execute(
  session: Session,
  command: ServerCommand,
  name: string,
  args: string[],
): Reply | undefined {
  const { server, origin } = session;
  const { engine, monitors } = server;
  // A script is shown before the commands that it calls; all else is shown once it has run.
  const showFirst = monitors.active && command.has('skip_monitor');
  if (showFirst) monitors.show(session, command, name, args);
  if (origin.tracker) server.tracking.before(origin, command, args);

  const touched = engine.touches;
  engine.touches = !origin.noTouch || command.name === 'touch';
  const line = server.stats.of(command);
  const weight = timingWeight(line.calls);
  const isTimed = server.limits.slowLogThreshold < defaultLimits.slowLogThreshold || weight > 0;
  const start = isTimed ? performance.now() : 0;
  let reply: Reply | undefined;
  try {
    const handler =
      server.stubs?.take(session, command, args) ?? command.handler ?? fail(unsupported(command));
    session.commandAsTyped = command.isSubcommand ? args[0] : name;
    reply = handler(session.db, command.isSubcommand ? args.slice(1) : args, session);
  } catch (error) {
    reply = server.toErrorReply(error);
  }
  engine.touches = touched;

  if (isTimed) {
    const elapsed = performance.now() - start;
    line.milliseconds += weight * elapsed;
    const microseconds = Math.round(elapsed * 1000);
    if (microseconds >= server.limits.slowLogThreshold)
      server.slowLog.consider(session, command, name, args, microseconds);
  }
  if (session.blockage === undefined) server.stats.countCall(line, reply);
  else Object.assign(session.blockage, { call: { command, args }, checkRights: checkOnWaking });
  if (origin.tracker) server.tracking.after(origin, command, args);
  if (monitors.active && !showFirst) monitors.show(session, command, name, args);
  return reply;
}

/**
 * How many calls the next one's time stands for. Reading the timer costs a good part of a quick
 * command, so once a command is in heavy use, only one call in 16 is timed.
 * @inline
 */
function timingWeight(calls: number): number {
  // Worked out from the first call on, or V8 would discard its optimised code on first meeting it.
  const sampled = calls % 16 === 0 ? 16 : 0;
  return calls < 1024 ? 1 : sampled;
}

function unsupported({ name, group }: Command): string {
  if (group === 'cluster') return 'ERR This instance has cluster support disabled';
  return `ERR '${name}' is not supported by the keyloft stand-in`;
}

function unknownCommand({ server }: Session, name: string, args: readonly string[]): string {
  if (server.commands.find(name)) {
    const subcommand = fromByteString(excerpt(args[0], LONGEST_QUOTE));
    return `ERR unknown subcommand '${subcommand}'. Try ${keyword(name)} HELP.`;
  }
  let quoted = '';
  for (let i = 0; i < args.length && quoted.length < LONGEST_QUOTE; i++) {
    quoted += `'${excerpt(args[i], LONGEST_QUOTE - quoted.length)}' `;
  }
  return fromByteString(
    `ERR unknown command '${excerpt(name, LONGEST_QUOTE)}', with args beginning with: ${quoted}`,
  );
}

/** Up to `limit` bytes of `text` as a byte string, ending at any NUL as a C string does. */
function excerpt(text: string, limit: number): string {
  return upToNul(toByteString(text.slice(0, limit + 1)).slice(0, limit));
}

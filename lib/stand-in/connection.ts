import { KeyloftError } from '../core/error.js';
import type { Command } from '../protocol/command.js';
import type { Protocol, Reply } from '../protocol/reply.js';
import {
  ProtocolError,
  RequestParser,
  type FrameLimits,
  type Request,
} from '../protocol/resp/parser.js';
import { ReplyWriter, type View } from '../protocol/resp/writer.js';
import { dispatch, findRefusal, reject } from './dispatcher.js';
import { mayWrite } from './may-write.js';
import type { Outlet } from './server/client.js';
import type { Fault, Faults } from './server/faults.js';
import type { Scheduler, Task } from './server/scheduler.js';
import type { Server } from './server/server.js';
import { Session, type Dialect, type ServerCommand } from './session.js';

/** The client's end of a connection. Either callback may be called before `write` returns. */
export interface LinkListener {
  /** Takes whole replies and pushes. The bytes are the listener's to keep. */
  onData(bytes: Uint8Array): void;
  /** Called once, after the last data, whichever side closed the connection. */
  onClose?(): void;
  /** @internal Makes what `onData` is given, for a listener that would only make another view of it. */
  readonly viewOfReplies?: View;
}

/** A byte-level connection to a stand-in. */
export interface Link {
  /** Sends RESP or inline commands, cut anywhere. A string stands for its UTF-8 bytes. */
  write(chunk: Uint8Array | string): void;
  /** Closes the connection. Later writes are ignored. */
  close(): void;
}

/** Moves bytes between a client and its session. */
export class Connection implements Outlet, Task, FrameLimits {
  scheduled = false;
  private readonly server: Server<Session>;
  private readonly scheduler: Scheduler;
  private readonly faults: Faults;
  private readonly listener: LinkListener;
  private readonly session: Session;
  private readonly parser = new RequestParser(this);
  private readonly writer: ReplyWriter;
  private state: 'open' | 'ending' | 'closed' = 'open';
  /** A request that a pause or an injected delay keeps waiting, and all later input with it. */
  private held: { request: Request; fault: Fault | undefined } | undefined;
  private cancelDelay: (() => void) | undefined;
  private cancelIdleTimer: (() => void) | undefined;

  constructor(server: Server<Session>, listener: LinkListener, dialect: Dialect) {
    this.server = server;
    this.scheduler = server.scheduler;
    this.faults = server.faults;
    this.listener = listener;
    this.writer = new ReplyWriter(listener.viewOfReplies);
    this.session = new Session(server, this);
    this.session.dialect = dialect;
    if (server.clients.size < server.limits.maxClients) {
      server.clients.set(this.session.id, this.session);
      server.stats.connections++;
      this.restartIdleTimer();
    } else {
      server.stats.rejectedConnections++;
      this.hangUpWith(new KeyloftError('ERR max number of clients reached'));
    }
  }

  get authenticated(): boolean {
    return !this.session.needsLogin;
  }

  get maxBulkLength(): number {
    return this.server.engine.tuning.protoMaxBulkLen;
  }

  /** Takes input from the client. @flatten */
  receive(chunk: Uint8Array | string): void {
    if (this.state !== 'open') return;
    try {
      this.server.stats.inputBytes += this.parser.push(chunk);
    } catch (error) {
      this.refuseFrame(error);
    }
    this.resume();
  }

  write(reply: Reply, protocol: Protocol): void {
    if (this.state === 'closed') return;
    this.writer.write(reply, protocol);
    if (!this.scheduled) this.resume();
  }

  /** @inline */
  resume(): void {
    this.scheduler.schedule(this);
  }

  end(): void {
    if (this.state !== 'open') return;
    this.state = 'ending';
    this.server.clients.delete(this.session.id);
    this.cancelDelay?.();
    this.session.reset();
    this.resume();
  }

  /** Takes a turn: serves the requests that have arrived, then hands over the output. @flatten */
  run(): void {
    // This turn will hand over whatever it writes, so that needs no turn of its own.
    this.scheduled = true;
    try {
      while (this.state === 'open' && !this.session.blockage && this.serveNext());
    } catch (error) {
      this.refuseFrame(error);
    } finally {
      this.scheduled = false;
    }

    if (this.cancelIdleTimer || this.server.limits.idleTimeout > 0) this.restartIdleTimer();
    const closing = this.state === 'ending';
    if (closing) this.state = 'closed';
    const length = this.writer.pending();
    this.server.stats.outputBytes += length;
    try {
      if (length > 0) this.listener.onData(this.writer.take());
    } finally {
      if (closing) this.listener.onClose?.();
    }
  }

  /** Returns whether it could serve a request. @inline */
  private serveNext(): boolean {
    if (this.cancelDelay) return false;
    const server = this.server;
    const { pause } = server;
    const held = this.held;
    const request = held ? held.request : this.parser.next();
    if (request === undefined) return false;
    const command = server.commands.find(request.name, request.args);
    const fault = held ? held.fault : this.faults.meet(this.session, command, request);

    if (fault?.delay && !held) this.delay(fault.delay);
    if (this.cancelDelay || (pause.active && this.meetsPause(command, request))) {
      this.held = { request, fault };
      return false;
    }
    this.held = undefined;
    if (fault?.drop !== 'before') this.serve(command, request, fault);
    if (fault?.drop) this.end();
    return true;
  }

  /** Returns whether the pause holds the request. One that would be refused is answered at once. */
  private meetsPause(command: Command | undefined, { args }: Request): boolean {
    const session = this.session;
    if (!command || findRefusal(session, command, args, false) !== undefined) return false;
    session.lastCommand = command;
    return this.server.pause.holds(session, mayWrite(session, command, args));
  }

  /** @flatten */
  private serve(
    command: ServerCommand | undefined,
    request: Request,
    fault: Fault | undefined,
  ): void {
    const session = this.session;
    const { engine } = this.server;
    engine.enter();
    try {
      const reply = fault?.error
        ? reject(session, command, fault.error)
        : dispatch(session, command, request);
      if (reply !== undefined && !fault?.drop) session.send(reply);
      if (!session.blockage) session.endCommand();
    } finally {
      engine.leave();
    }
  }

  private delay(delay: number): void {
    const release = (): void => {
      this.cancelDelay = undefined;
      this.resume();
    };
    this.cancelDelay = this.server.engine.clock.setTimer(release, delay, true);
  }

  private restartIdleTimer(): void {
    const { engine, limits } = this.server;
    this.cancelIdleTimer?.();
    this.cancelIdleTimer = undefined;
    if (limits.idleTimeout === 0 || this.state !== 'open') return;
    const { isBlocked, subscriptions, monitoring } = this.session;
    if (isBlocked || subscriptions.size > 0 || monitoring || this.cancelDelay) return;
    this.cancelIdleTimer = engine.clock.setTimer(this.end.bind(this), limits.idleTimeout * 1000);
  }

  private refuseFrame(error: unknown): void {
    if (!(error instanceof ProtocolError)) {
      this.end();
      throw error;
    }
    const reply = new KeyloftError(`ERR Protocol error: ${error.message}`);
    this.server.stats.countError(reply);
    this.hangUpWith(reply);
  }

  private hangUpWith(error: KeyloftError): void {
    this.scheduler.exclusively(() => {
      this.end();
      this.session.send(error);
    });
  }
}

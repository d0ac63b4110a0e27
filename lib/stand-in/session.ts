import { type Wait, waitersOf } from '../engine/audience/waiters.js';
import { KeyWatch } from '../engine/audience/watch.js';
import { int32 } from '../protocol/arguments.js';
import type { Command } from '../protocol/command.js';
import type { Caller, CommandGroup, Handler } from '../protocol/descriptor.js';
import { isPush, NULL_ARRAY, type Protocol, type Reply } from '../protocol/reply.js';
import { REDIS_7_0, type Version } from '../protocol/versions.js';
import type { User } from './acl/user.js';
import type { Client, Outlet, Tracker } from './server/client.js';
import type { ExactDatabase, Server } from './server/server.js';
import { Subscriptions } from './subscriptions.js';

export type ServerCommand = Command<ExactDatabase, Session>;
export type ServerGroup = CommandGroup<ExactDatabase, Session>;
export type ServerHandler = Handler<ExactDatabase, Session>;

/** Whose server a client expects. Upstash's takes a script flag that Redis refuses. */
export type Dialect = 'redis' | 'upstash';

/** The commands that MULTI has queued. */
export interface Transaction {
  readonly queue: { command: ServerCommand; name: string; args: string[] }[];
  /** Whether a command was refused, so that EXEC will be too. */
  doomed: boolean;
  /** The database that a queued SELECT will choose. */
  index?: number;
}

/** A blocked command. */
export interface Blockage {
  /** What it replies if its time runs out. */
  readonly timeoutReply: Reply;
  /** Whether its time can run out. */
  readonly isTimed: boolean;
  /** Stops the wait. Returns `false` if it has just been served, and its reply is on the way. */
  withdraw(): boolean | void;
  /** What was called. The dispatcher notes it, to be counted when it ends. */
  call?: { readonly command: Command; readonly args: readonly string[] };
  /** Fails if the user may no longer make that call. */
  checkRights?: (session: Session) => void;
}

/**
 * One client's state. A session with no outlet, as `StandIn.call` and scripts use, is not listed
 * as a client, never blocks, and cannot subscribe.
 */
export class Session implements Caller, Client {
  readonly server: Server<Session>;
  readonly outlet: Outlet | undefined;
  readonly id: number;
  readonly createdAt: number;
  readonly watch = new KeyWatch();
  readonly subscriptions: Subscriptions;
  /** The client on whose behalf it works: itself, or a script's caller. */
  origin: Session = this;

  /** The selected database, and its number. */
  db: ExactDatabase;
  index = 0;
  protocol: Protocol = 2;
  dialect: Dialect = 'redis';
  authenticated: boolean;
  /** One with no outlet has none until it logs in, and may do anything. */
  user: User | undefined;
  /** The name that it gave, if it was let in as the default user because any name would do. */
  claimedName: string | undefined;
  name = '';
  libraryName = '';
  libraryVersion = '';
  noTouch = false;
  noEvict = false;
  monitoring = false;
  /** Whether it has sent CLIENT CAPA redirect. */
  followsRedirects = false;
  /** Whether it has sent READONLY, and whether its last command was ASKING. */
  readsReplica = false;
  isAsking = false;
  /** How many more commands go unanswered, the current one included, by CLIENT REPLY. */
  silentCommands = 0;
  transaction: Transaction | undefined;
  tracker: Tracker | undefined;
  blockage: Blockage | undefined;
  lastCommand: Command | undefined;
  commandAsTyped = '';
  lastActiveAt: number;
  #script: Session | undefined;

  constructor(server: Server<Session>, outlet?: Outlet) {
    this.server = server;
    this.outlet = outlet;
    this.subscriptions = new Subscriptions(server.pubSub, this);
    this.id = outlet ? ++server.lastClientId : 0;
    this.db = server.database(0);
    this.user = outlet && server.users.default;
    this.authenticated = this.user?.isOpen ?? true;
    this.createdAt = this.lastActiveAt = this.now;
  }

  get now(): number {
    return this.server.engine.clock.now();
  }

  get version(): Version {
    return this.server.version;
  }

  get inScript(): boolean {
    return this.origin !== this;
  }

  get username(): string {
    return this.user?.name ?? 'default';
  }

  /** Whether it must log in before it does anything else. */
  get needsLogin(): boolean {
    return !this.authenticated && !this.server.users.default.isOpen;
  }

  /** A made-up address that no other client has. */
  get address(): string {
    return `127.0.0.1:${40_000 + this.id}`;
  }

  /** Whether a command may wait. It may not in a transaction or script. */
  get canBlock(): boolean {
    return this.outlet !== undefined && !this.server.engine.nested;
  }

  /** Whether its command is waiting, for data or for the end of a pause. */
  get isBlocked(): boolean {
    return this.blockage !== undefined || this.server.pause.isHolding(this);
  }

  /** Whether only the pub/sub commands are allowed, as for a subscriber in RESP2. */
  get inSubscriberMode(): boolean {
    return this.subscriptions.size > 0 && this.protocol === 2;
  }

  databaseIndex(text: string): number {
    return this.server.engine.store(int32(text)).index;
  }

  mayReadAnyKey(name: string, args: readonly string[]): boolean {
    const { user } = this.origin;
    if (user === undefined || user.isUnrestricted || !this.version.has(REDIS_7_0)) return true;
    const command = this.server.commands.find(name)!;
    return user.selectors.some(
      (each) => each.readsPrefix('') && !each.denial(command, args, this.index),
    );
  }

  get config(): Caller['config'] {
    return this.server.config;
  }

  state<State extends object>(State: new () => State): State {
    return this.server.state(State);
  }

  mayReadPrefix(prefix: string): boolean {
    return this.origin.user?.selectors.some((each) => each.readsPrefix(prefix)) ?? true;
  }

  /** Closes the connections that pass `test`, and counts them. Its own gets its reply first. */
  disconnect(test: (client: Session) => boolean): number {
    const victims = [...this.server.clients.values()].filter(test);
    for (const victim of victims) {
      if (victim === this) this.server.engine.afterLeaving(() => victim.outlet!.end());
      else victim.outlet!.end();
    }
    return victims.length;
  }

  /** Makes the database numbered `index` the selected one. */
  select(index: number): void {
    this.db = this.server.database(index);
    this.index = index;
  }

  /** The session for the commands of a script that this one runs. Each script finds it as new. */
  openScript(): Session {
    const script = (this.#script ??= new Session(this.server));
    script.origin = this;
    script.db = this.db;
    script.index = this.index;
    script.protocol = 2;
    script.readsReplica = script.isAsking = false;
    return script;
  }

  /** Has the next EXEC fail if `key` of the selected database changes first. */
  watchKey(key: string): void {
    this.watch.add(this.server.engine.store(this.index), key);
  }

  /** Sends a reply or a push to the client. @inline */
  send(reply: Reply): void {
    if (this.silentCommands === 0 || isPush(reply)) this.outlet?.write(reply, this.protocol);
  }

  block(wait: Wait<Reply>, timeout: number, otherwise: Reply = NULL_ARRAY): Reply | undefined {
    const reply = wait.attempt();
    if (reply !== null) return reply;
    if (!this.canBlock) return otherwise;
    const withdraw = waitersOf(this.server.engine.store(this.index)).add(
      { ...wait, attempt: () => (this.blockage?.checkRights?.(this), wait.attempt()) },
      timeout,
      (result) => this.unblock(result ?? NULL_ARRAY),
      (error) => this.unblock(this.server.toErrorReply(error)),
    );
    this.blockage = { timeoutReply: NULL_ARRAY, isTimed: timeout > 0, withdraw };
    return undefined;
  }

  /** Blocks for something that never comes, such as a replica's acknowledgement. */
  stall(timeout: number, timeoutReply: Reply): Reply | undefined {
    if (!this.canBlock) return timeoutReply;
    const expire = (): void => this.unblock(timeoutReply);
    const withdraw = timeout > 0 ? this.server.engine.clock.setTimer(expire, timeout, true) : noop;
    this.blockage = { timeoutReply, isTimed: timeout > 0, withdraw };
    return undefined;
  }

  /** Ends the blocked command with `reply`. */
  unblock(reply: Reply): void {
    const { server, blockage } = this;
    // The client may have gone between being served and being told.
    if (!blockage?.call) return;
    const { command, args } = blockage.call;
    server.stats.countCall(server.stats.of(command), reply);
    // The write that woke it has ended the tracking of its keys, which it has now read again.
    if (this.tracker) server.tracking.remember(this, command, args);
    server.scheduler.exclusively(() => {
      this.#withdraw();
      this.send(reply);
      this.endCommand();
      this.outlet?.resume();
    });
  }

  /** Counts down the settings that last for a number of commands. @inline */
  endCommand(): void {
    if (this.silentCommands > 0) this.silentCommands--;
    this.isAsking &&= this.transaction !== undefined || this.lastCommand?.name === 'asking';
    if (this.tracker && !this.transaction && !this.lastCommand?.name.startsWith('client|')) {
      this.tracker.caching = false;
    }
  }

  /** Leaves MULTI, and stops watching keys. */
  discardTransaction(): void {
    this.transaction = undefined;
    this.watch.reset();
  }

  /** Goes back to the state of a new connection. */
  reset(): void {
    const { server } = this;
    this.#withdraw();
    this.discardTransaction();
    this.subscriptions.clear();
    server.monitors.remove(this);
    server.tracking.stop(this);
    this.select(0);
    this.protocol = 2;
    this.user = this.outlet && server.users.default;
    this.claimedName = undefined;
    this.authenticated = this.user?.isOpen ?? true;
    this.name = '';
    this.noTouch = this.noEvict = this.readsReplica = this.isAsking = false;
    this.silentCommands = 0;
  }

  #withdraw(): void {
    this.blockage?.withdraw();
    this.blockage = undefined;
  }
}

function noop(): void {}

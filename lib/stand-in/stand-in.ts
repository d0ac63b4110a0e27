import { KeyloftError } from '../core/error.js';
import { Inspectable, SUMMARY } from '../core/inspectable.js';
import {
  callback,
  check,
  checkOptions,
  duration,
  flag,
  limit,
  object,
  oneOf,
  type Rule,
  type Rules,
} from '../core/options.js';
import { toText, type Value } from '../engine/arguments.js';
import { viewOf, type Database } from '../database/database.js';
import { databaseRules, type DatabaseOptions } from '../engine/options.js';
import type { SnapshotOptions } from '../database/snapshot.js';
import type { RdbOptions } from '../persistence/rdb/versions.js';
import { toValue, type Reply, type ReplyValue } from '../protocol/reply.js';
import { SERVER_NAMES, type ServerName } from '../protocol/versions.js';
import { applyUsers } from './acl/checks.js';
import type { AccessOptions } from './acl/users.js';
import { Connection, type Link, type LinkListener } from './connection.js';
import {
  customGroup,
  defineRules,
  stubHandler,
  type CustomHandler,
  type CustomReply,
  type DefineOptions,
} from './custom.js';
import { dispatch } from './dispatcher.js';
import { dump } from './dump.js';
import { redisCommands, type Revision } from './handlers/index.js';
import { resolveLimits, type ScriptLimits } from './scripting/limits.js';
import type { CommandMatcher, CommandTest, Fault, SentCommand } from './server/faults.js';
import type { Surroundings } from './server/member.js';
import { Server } from './server/server.js';
import { Stubs } from './server/stubs.js';
import { type ServerGroup, Session } from './session.js';
import { Snapshots } from './snapshots.js';

/** The options of a `StandIn`: those of a `Database`, whose bounds its 16 databases share. */
export interface StandInOptions extends DatabaseOptions, AccessOptions {
  /** Which server it is. It has only that server's commands and options. The default is `'redis@8.0'`. */
  server?: ServerName;
  /** The budgets that end a runaway Lua script. */
  scriptLimits?: ScriptLimits;
}

/** The options of {@link StandIn.connect}. */
export interface ConnectOptions {
  /** With `'upstash'`, scripts may have the flag `allow-key-locking`, which Redis refuses. */
  dialect?: 'redis' | 'upstash';
}

/** How long an injected fault lasts. */
export interface FaultOptions {
  /** How many commands it applies to. The default is all, until it is lifted. */
  times?: number;
}

/** The options of {@link StandIn.fail}. */
export interface FailOptions extends FaultOptions {
  /** The error reply, with its code first. The default is `'ERR injected failure'`. */
  error?: string;
}

/** The options of {@link StandIn.drop}. */
export interface DropOptions extends FaultOptions {
  /** `'after'` runs the command and loses its reply. The default, `'before'`, loses the command. */
  when?: 'before' | 'after';
}

/** The commands that connections have sent since {@link StandIn.record}. */
export interface CommandLog {
  /** In order of arrival. The array grows until `stop` is called. */
  readonly commands: readonly SentCommand[];
  /** Ends the recording. */
  stop(): void;
}

/** @internal The key of the option with which a deployment makes one of its nodes. */
export const PLACEMENT: unique symbol = /* @__PURE__ */ Symbol();

/** @internal How a node differs from a lone server. */
export interface Placement extends Surroundings {
  readonly revise: Revision;
  /** Called with the new server. */
  join(server: Server<Session>): void;
}

const string: Rule = ['a string', (value) => typeof value === 'string'];
const serverRule = oneOf(SERVER_NAMES);
const errorText: Rule = ['a string that is not empty', (text) => string[1](text) && text !== ''];
const usersRule: Rule = [
  "an object with each user's rules, as a string or an array of strings",
  (users) =>
    object[1](users) &&
    !(Symbol.iterator in (users as object)) &&
    Object.values(users as object)
      .flat()
      .every(string[1]),
];
const nameRule: Rule = [
  'one word of ASCII, with no |',
  (name) => typeof name === 'string' && /^[!-{}~]+$/.test(name),
];
const chunkRule: Rule = [
  'a Uint8Array or a string',
  (chunk) => typeof chunk === 'string' || ArrayBuffer.isView(chunk),
];

/** A Redis or Valkey server in memory, for tests. It opens no socket, and shares nothing with others. */
export class StandIn extends Inspectable {
  /** The typed view of database 0, for seeding and asserting. */
  readonly db: Database;
  readonly #server: Server<Session>;
  readonly #session: Session;
  #down = false;
  /** The commands that it began with, and those that the test has defined. */
  readonly #builtIn: Server<Session>['commands'];
  #defined: readonly ServerGroup[] = [];

  /** Creates an empty server. */
  constructor(options: StandInOptions = {}) {
    super();
    checkOptions(options, {
      ...databaseRules,
      server: serverRule,
      password: string,
      users: usersRule,
      acceptAnyCredentials: flag,
      scriptLimits: object,
    } as Rules<StandInOptions>);
    const { server, password, users, acceptAnyCredentials, scriptLimits, ...databaseOptions } =
      options;
    const placement = (options as { [PLACEMENT]?: Placement })[PLACEMENT];
    this.#server = new Server(
      redisCommands(placement?.revise, server),
      databaseOptions,
      { password, users, acceptAnyCredentials },
      resolveLimits(scriptLimits),
      placement,
    );
    this.#builtIn = this.#server.commands;
    placement?.join(this.#server);
    this.#session = new Session(this.#server);
    this.db = this.database(0);
  }

  /** Creates a server with all the databases and function libraries of an RDB file. */
  static fromSnapshot(
    snapshot: Uint8Array,
    options: StandInOptions & Pick<SnapshotOptions, 'ignoreModules'> = {},
  ): StandIn {
    const { ignoreModules = false, ...rest } = options;
    check('ignoreModules', ignoreModules, flag);
    const standIn = new StandIn(rest);
    standIn.#server.state(Snapshots).load(snapshot, ignoreModules);
    return standIn;
  }

  /** The RDB file that the last SAVE or BGSAVE wrote, if there has been one. */
  get saved(): Uint8Array | undefined {
    return this.#server.state(Snapshots).saved;
  }

  /** Every database and function library as an RDB file. By default it has the version that its `server` writes. */
  snapshot(options?: RdbOptions): Uint8Array {
    return this.#server.scheduler.exclusively(() => this.#server.state(Snapshots).take(options));
  }

  /** The typed view of the database numbered `index`, from 0 to 15. */
  database(index: number): Database {
    return viewOf(this.#server.engine.store(index));
  }

  /**
   * Runs a command, and returns its reply in RESP2's shape or throws its error. Calls share one
   * session, so SELECT and MULTI carry over. They never block, need no password, and are exempt
   * from pauses, faults and downtime.
   */
  call(name: string, ...args: Value[]): ReplyValue {
    const { commands, engine, scheduler } = this.#server;
    for (let i = 0; i < args.length; i++) args[i] = toText(args[i]);
    const request = { name: toText(name), args: args as string[] };
    const command = commands.find(request.name, request.args);
    const isOutermost = scheduler.hold();
    let reply: Reply | undefined;
    try {
      engine.enter();
      reply = dispatch(this.#session, command, request);
      this.#session.endCommand();
    } finally {
      engine.leave();
      if (isOutermost) scheduler.release();
    }
    if (reply instanceof KeyloftError) throw reply;
    return toValue(reply ?? null);
  }

  /** Opens a connection. While the server is down, it throws with the code `ECONNREFUSED`. */
  connect(listener: LinkListener, options: ConnectOptions = {}): Link {
    checkOptions(options, { dialect: oneOf(['redis', 'upstash']) });
    check('onData', Object(listener).onData, callback);
    if (listener.onClose !== undefined) check('onClose', Object(listener).onClose, callback);
    if (this.#down) throw new KeyloftError('ECONNREFUSED The stand-in is down');
    const connection = new Connection(this.#server, listener, options.dialect ?? 'redis');
    return {
      write(chunk) {
        if (typeof chunk !== 'string') check('chunk', chunk, chunkRule);
        connection.receive(chunk);
      },
      close: () => connection.end(),
    };
  }

  /** Answers matching commands with an error. Returns a function that lifts the fault. */
  fail(matcher: CommandMatcher, options: FailOptions = {}): () => void {
    checkOptions(options, { times: limit, error: errorText });
    return this.#inject(matcher, { error: options.error ?? 'ERR injected failure' }, options);
  }

  /**
   * Holds matching commands, and what follows on their connection, for `milliseconds` on the
   * stand-in's clock. Returns a function that lifts the fault for later commands.
   */
  delay(matcher: CommandMatcher, milliseconds: number, options: FaultOptions = {}): () => void {
    check('milliseconds', milliseconds, duration);
    checkOptions(options, { times: limit });
    return this.#inject(matcher, { delay: milliseconds }, options);
  }

  /** Closes the connection that sends a matching command. Returns a function that lifts the fault. */
  drop(matcher: CommandMatcher, options: DropOptions = {}): () => void {
    checkOptions(options, { times: limit, when: oneOf(['before', 'after']) });
    return this.#inject(matcher, { drop: options.when ?? 'before' }, options);
  }

  /**
   * Answers matching commands with `reply`, or with what that function returns, instead of running
   * them: in transactions, scripts and {@link call} too. Returns a function that lifts the stub.
   */
  stub(
    matcher: CommandMatcher,
    reply: CustomReply | CustomHandler,
    options: FaultOptions = {},
  ): () => void {
    checkOptions(options, { times: limit });
    const [matches, handler] = [this.#toTest(matcher), stubHandler(reply)];
    return (this.#server.stubs ??= new Stubs()).add(matches, handler, options.times);
  }

  /**
   * Adds a command, in place of any with that name, as a module would. It outlasts {@link reset}.
   * Returns a function that removes it.
   */
  define(name: string, handler: CustomHandler, options: DefineOptions = {}): () => void {
    check('name', name, nameRule);
    check('handler', handler, callback);
    checkOptions(options, defineRules);
    const added = customGroup(name, handler, options);
    this.#setDefined([...this.#defined, added]);
    return () => this.#setDefined(this.#defined.filter((other) => other !== added));
  }

  /** Closes every connection. Clients may reconnect at once. */
  dropConnections(): void {
    const { clients, scheduler } = this.#server;
    scheduler.exclusively(() => clients.forEach((client) => client.outlet!.end()));
  }

  /** Closes every connection, and refuses new ones until {@link goUp}. The data is kept. */
  goDown(): void {
    this.#down = true;
    this.dropConnections();
  }

  /** Accepts connections again. */
  goUp(): void {
    this.#down = false;
  }

  /** Starts a log of the commands that connections send. */
  record(): CommandLog {
    const { logs } = this.#server.faults;
    const commands: SentCommand[] = [];
    logs.add(commands);
    return { commands, stop: () => void logs.delete(commands) };
  }

  /** Every key with its type, value and time to live, as text in a stable order. */
  dump(): string {
    return this.#server.scheduler.exclusively(() => dump(this.#server));
  }

  /**
   * Prepares for the next test. It empties the databases and logs, undoes CONFIG SET and ACL
   * SETUSER, lifts faults, stubs and pauses, clears statistics and goes up. Connections and cached scripts are kept.
   */
  reset(): void {
    this.goUp();
    this.#server.scheduler.exclusively(() => {
      this.#session.reset();
      this.#server.reset();
      applyUsers(this.#session);
    });
  }

  /** @internal */
  [SUMMARY](): object {
    return { down: this.#down, db: this.db };
  }

  #setDefined(groups: readonly ServerGroup[]): void {
    this.#defined = groups;
    this.#server.commands = this.#builtIn.with(groups);
  }

  #inject(matcher: CommandMatcher, fault: Fault, { times }: FaultOptions): () => void {
    return this.#server.faults.add(this.#toTest(matcher), fault, times);
  }

  #toTest(matcher: CommandMatcher): CommandTest {
    if (typeof matcher === 'function') return (sent) => matcher(sent);
    const [name, ...subcommand] = String(matcher).split(' ');
    const wanted = this.#server.commands.find(name, subcommand);
    const known = wanted !== undefined && subcommand.length === Number(wanted.isSubcommand);
    check('matcher', matcher, ["a command's name or a function", () => known]);
    return (sent, command) => command === wanted || sent.name === wanted!.name;
  }
}

import { KeyloftError } from '../../core/error.js';
import { viewOf, type Database } from '../../database/database.js';
import { pubSubOf, type PubSub } from '../../engine/audience/pub-sub.js';
import { Engine } from '../../engine/engine.js';
import type { DatabaseOptions } from '../../engine/options.js';
import type { Limits } from '../../lua/machine.js';
import type { CommandTable } from '../../protocol/command-table.js';
import type { Exact } from '../../protocol/descriptor.js';
import type { Version } from '../../protocol/versions.js';
import { Users, type AccessOptions } from '../acl/users.js';
import type { Address } from '../address.js';
import { Config } from '../config/config.js';
import { defaultLimits } from '../config/limits.js';
import { sha1 } from '../scripting/sha1.js';
import type { Client } from './client.js';
import { Faults } from './faults.js';
import type { Member, Surroundings } from './member.js';
import { Monitors } from './monitors.js';
import { Pause } from './pause.js';
import { Scheduler } from './scheduler.js';
import { SlowLog } from './slow-log.js';
import { ServerStats } from './stats.js';
import type { Stubs } from './stubs.js';
import { Tracking } from './tracking.js';
import { TRAITS } from '../../core/eviction/policies.js';

/** The bytes that an empty server counts as used. As in Redis, a lower `maxmemory` refuses every write. */
export const STARTUP_MEMORY = 2048;

const LONE_ADDRESS: Address = { host: '127.0.0.1', port: 6379 };

let serversStarted = 0;

/** The view of a database that handlers work on. */
export type ExactDatabase = Database<Exact>;

/** The engine for a server's data. */
export function createEngine(options: DatabaseOptions): Engine {
  return new Engine(TRAITS, { trackIdleTime: true, ...options }, STARTUP_MEMORY);
}

/** What one stand-in's sessions share. */
export class Server<Session extends Client> {
  /** A test may swap it for one with more commands. */
  commands: CommandTable<ExactDatabase, Session>;
  readonly engine: Engine;
  /** What its clients have subscribed to. */
  readonly pubSub: PubSub;
  readonly scheduler: Scheduler;
  readonly config: Config;
  readonly users: Users;
  readonly pause: Pause;
  readonly tracking: Tracking;
  readonly monitors: Monitors;
  readonly limits = { ...defaultLimits };
  readonly slowLog = new SlowLog(this.limits);
  readonly faults = new Faults();
  /** The sessions of open connections, by id. */
  readonly clients = new Map<number, Session>();
  readonly startedAt: number;
  /** When it started, in the time that no step of the system clock moves. */
  readonly steadyStart: number;
  readonly #serial = ++serversStarted;
  readonly scriptLimits: Limits;
  stats = new ServerStats();
  /** It has none until a test stubs a reply. */
  stubs: Stubs<Session> | undefined;
  lastClientId = 0;
  /** A lone server has none. */
  member: Member<Session> | undefined;

  readonly #views: ExactDatabase[] = [];
  readonly #states = new Map<unknown, { reset?(): void }>();

  constructor(
    commands: CommandTable<ExactDatabase, Session>,
    options: DatabaseOptions,
    access: AccessOptions,
    scriptLimits: Limits,
    surroundings?: Surroundings,
  ) {
    this.commands = commands;
    this.engine = surroundings?.engine ?? createEngine(options);
    this.pubSub = surroundings?.pubSub ?? pubSubOf(this.engine);
    this.users = new Users(this, access);
    this.scriptLimits = scriptLimits;
    this.startedAt = this.engine.clock.now();
    this.steadyStart = this.engine.clock.elapsed();
    this.scheduler = surroundings?.scheduler ?? new Scheduler(this.engine.settings.onError);
    this.config = new Config(this);
    this.pause = new Pause(this.engine.clock);
    this.tracking = new Tracking(this);
    this.monitors = new Monitors(this.engine);
  }

  /** The database numbered `index`. */
  database(index: number): ExactDatabase {
    return (this.#views[index] ??= viewOf(this.engine.store(index), {
      integers: 'bigint',
      strings: 'text',
    }));
  }

  /** This server's one instance of `State`, made on first use. {@link reset} calls its `reset`. */
  state<State extends object>(State: new (server: this) => State): State {
    let state = this.#states.get(State);
    if (state === undefined) this.#states.set(State, (state = new State(this)));
    return state as State;
  }

  /** Takes the instance of `State` that `other` has, as a replica does what is replicated. */
  shareState(State: new (server: this) => object, other: this): void {
    this.#states.set(State, other.state(State));
  }

  /** Which server it stands in for. */
  get version(): Version {
    return this.commands.version;
  }

  /** Where it says that it listens. */
  get address(): Address {
    return this.member?.address ?? LONE_ADDRESS;
  }

  /** Tells this server from others, as 40 hexadecimal digits. */
  get runId(): string {
    return sha1(`${this.startedAt} ${this.#serial}`);
  }

  /** Empties every database. */
  flushAll(): void {
    const { engine } = this;
    engine.atomically(() => {
      // Tracking clients hear of it once, and not for each database.
      for (const store of engine.stores) store.flush(false);
      for (const observer of engine.observers) observer.flushed?.(engine.store(0));
    });
  }

  /** Exchanges the data of two databases. */
  swap(first: number, second: number): void {
    this.engine.store(first).swap(this.engine.store(second));
  }

  /** Every request must get a reply, so even an unforeseen error becomes one, and is reported. */
  toErrorReply(error: unknown): KeyloftError {
    if (error instanceof KeyloftError) return error;
    this.engine.afterLeaving(() => this.engine.settings.onError(error));
    return new KeyloftError(`ERR ${String(error)}`);
  }

  /** The bytes in use, and the most that have been seen since the statistics were reset. */
  measureMemory(): { used: number; dataset: number; peak: number } {
    const dataset = this.engine.stats().memory;
    const used = STARTUP_MEMORY + dataset;
    this.stats.peakMemory = Math.max(this.stats.peakMemory, used);
    return { used, dataset, peak: this.stats.peakMemory };
  }

  /** Clears the counts that INFO reports. */
  resetStats(): void {
    this.stats = new ServerStats();
    this.engine.resetStats();
  }

  /** Goes back to the state at construction, but keeps the clients. */
  reset(): void {
    this.faults.clear();
    this.stubs = undefined;
    this.config.reset();
    this.users.reset();
    this.flushAll();
    this.resetStats();
    this.slowLog.entries.clear();
    this.engine.changes = 0;
    for (const state of this.#states.values()) state.reset?.();
    this.pause.end();
  }
}

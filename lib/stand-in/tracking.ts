import { KeyMap } from '../core/key-map.js';
import type { Engine, KeyObserver } from '../engine/engine.js';
import { Multimap } from '../engine/audience/multimap.js';
import type { Store } from '../engine/store.js';
import { toByteString } from '../encoding/bytes.js';
import { compareBytes } from '../encoding/order.js';
import { keyword } from './arguments.js';
import { inProtocol, push } from './reply.js';
import type { Session } from './session.js';
import type { Command } from './table/command.js';

/** One client's CLIENT TRACKING settings. */
export interface Tracker {
  readonly mode: 'default' | 'bcast' | 'optin' | 'optout';
  /** The id of the client that gets the invalidations instead, or 0. */
  readonly redirect: number;
  readonly noLoop: boolean;
  readonly prefixes: readonly string[];
  /** Whether CLIENT CACHING has reversed the mode's choice for the next command. */
  caching: boolean;
  redirectIsBroken: boolean;
}

/** Whether the bytes of `key` begin with those of `prefix`. */
export function hasPrefix(key: string, prefix: string): boolean {
  return toByteString(key).startsWith(toByteString(prefix));
}

/** Whether this is a synchronous flush, outside any transaction or script. */
function waitsForFlush(session: Session, command: Command, args: readonly string[]): boolean {
  if (!command.name.startsWith('flush') || command !== session.lastCommand) return false;
  const isLazy = session.server.config.lookUp('lazyfree-lazy-user-flush') === 'yes';
  return args.length > 0 ? keyword(args[0]) === 'SYNC' : !isLazy;
}

/**
 * Tells clients that cache replies when to drop them. As in Redis, keys are tracked by name across
 * all databases, and a client is told once, until it reads the key again.
 */
export class Tracking implements KeyObserver {
  /** The ids of the clients that have read each key. */
  readers = new Multimap<number>();
  readonly #engine: Engine;
  readonly #clients: ReadonlyMap<number, Session>;
  readonly #sessions = new Set<Session>();
  /** The keys that the current command has changed, for each client in broadcast mode. */
  readonly #broadcasts = new Map<Session, string[]>();
  /** The keys of the write that is running, if its client does not want to hear of its own. */
  #ownWrite: { session: Session; keys: KeyMap<string, true> } | undefined;
  /** The tracking client that is waiting for its own flush to end. */
  #flusher: Session | undefined;

  constructor(engine: Engine, clients: ReadonlyMap<number, Session>) {
    this.#engine = engine;
    this.#clients = clients;
  }

  start(session: Session, tracker: Tracker): void {
    session.tracker = tracker;
    this.#sessions.add(session);
    this.#engine.observer = this;
  }

  stop(session: Session): void {
    session.tracker = this.#flusher = undefined;
    if (!this.#sessions.delete(session) || this.#sessions.size > 0) return;
    this.#engine.observer = undefined;
    this.readers = new Multimap();
  }

  /** Called before each command of a client that tracks. */
  before(session: Session, command: Command, args: readonly string[]): void {
    this.#flusher = waitsForFlush(session, command, args) ? session : undefined;
    if (session.tracker!.noLoop && command.writes) {
      this.#ownWrite = { session, keys: new KeyMap() };
      for (const key of command.keysIn(args) ?? []) this.#ownWrite.keys.set(key, true);
    }
  }

  /** Called after each command of a client that tracks. */
  after(session: Session, command: Command, args: readonly string[]): void {
    this.#ownWrite = this.#flusher = undefined;
    this.remember(session, command, args);
  }

  /** Notes the keys that a tracking client has read, if its mode asks for that. */
  remember(session: Session, command: Command, args: readonly string[]): void {
    const { mode, caching } = session.tracker!;
    const wanted = mode === 'optin' ? caching : mode !== 'bcast' && !caching;
    if (!wanted || !command.has('readonly') || command.group === 'scripting') return;
    for (const key of command.keysIn(args) ?? []) this.readers.add(key, session.id);
    const most = session.server.limits.trackedKeys;
    if (most === 0 || this.readers.size <= most) return;
    // Some keys are invalidated early. Listing them is slow in a large table, so many go at once.
    const kept = most < 1000 ? most : 0.9 * most;
    for (const key of this.readers.names()) {
      if (this.readers.size <= kept) break;
      this.#tellReaders(key);
    }
  }

  changed(_: Store, key: string): void {
    const author = this.#ownWrite?.keys.get(key) ? this.#ownWrite.session : undefined;
    this.#tellReaders(key, author);
    for (const session of this.#sessions) {
      if (session.tracker!.mode !== 'bcast' || session === author) continue;
      if (this.#broadcasts.size === 0) this.#engine.afterLeaving(() => this.#broadcast());
      if (!this.#broadcasts.get(session)?.push(key)) this.#broadcasts.set(session, [key]);
    }
  }

  flushed(): void {
    this.readers = new Multimap();
    // As in Redis, a client that waits for its flush hears of it before its reply.
    const author = this.#flusher;
    if (author) this.#invalidate(author, null);
    this.#engine.afterLeaving(() => {
      for (const session of this.#sessions) if (session !== author) this.#invalidate(session, null);
    });
  }

  #tellReaders(key: string, except?: Session): void {
    for (const id of this.readers.get(key)) {
      const session = this.#clients.get(id);
      if (!session || session === except || session.tracker?.mode === 'bcast') continue;
      this.#engine.afterLeaving(() => this.#invalidate(session, [key]));
    }
    this.readers.delete(key);
  }

  #broadcast(): void {
    const broadcasts = [...this.#broadcasts];
    this.#broadcasts.clear();
    for (const [session, changed] of broadcasts) {
      const distinct = changed.sort(compareBytes).filter((key, i) => key !== changed[i - 1]);
      for (const prefix of session.tracker?.prefixes ?? []) {
        const keys = distinct.filter((key) => hasPrefix(key, prefix));
        if (keys.length > 0) this.#invalidate(session, keys);
      }
    }
  }

  /** `null` stands for every key. */
  #invalidate(session: Session, keys: string[] | null): void {
    const { tracker } = session;
    if (!tracker) return;
    const target = tracker.redirect ? this.#clients.get(tracker.redirect) : session;
    // Redis spells the null in the protocol of the client that tracks, even if another gets it.
    const subject = inProtocol(session.protocol, keys);
    if (!target) {
      tracker.redirectIsBroken = true;
      if (session.protocol === 3) session.send(push(['tracking-redir-broken', tracker.redirect]));
    } else if (target.protocol === 3) {
      target.send(push(['invalidate', subject]));
    } else if (tracker.redirect && target.inSubscriberMode) {
      target.send(push(['message', '__redis__:invalidate', subject]));
    }
  }
}

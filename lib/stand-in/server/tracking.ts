import { KeyMap } from '../../core/key-map.js';
import type { KeyObserver } from '../../engine/engine.js';
import { Multimap } from '../../engine/audience/multimap.js';
import type { Store } from '../../engine/store.js';
import { toByteString } from '../../encoding/bytes.js';
import { compareBytes } from '../../encoding/order.js';
import { keyword } from '../../protocol/arguments.js';
import type { Command } from '../../protocol/command.js';
import { inProtocol, push } from '../../protocol/reply.js';
import type { Config } from '../config/config.js';
import type { Configurable } from '../config/live.js';
import type { Client, Tracker } from './client.js';

/** What tracking needs of its server. */
interface Host extends Configurable {
  readonly config: Config;
}

/** Whether the bytes of `key` begin with those of `prefix`. */
export function hasPrefix(key: string, prefix: string): boolean {
  return toByteString(key).startsWith(toByteString(prefix));
}

/**
 * Tells clients that cache replies when to drop them. As in Redis, keys are tracked by name across
 * all databases, and a client is told once, until it reads the key again.
 */
export class Tracking implements KeyObserver {
  /** The ids of the clients that have read each key. */
  readers = new Multimap<number>();
  readonly #server: Host;
  readonly #trackers = new Set<Client>();
  /** The keys that the current command has changed, for each client in broadcast mode. */
  readonly #broadcasts = new Map<Client, string[]>();
  /** The keys of the write that is running, if its client does not want to hear of its own. */
  #ownWrite: { client: Client; keys: KeyMap<string, true> } | undefined;
  /** The tracking client that is waiting for its own flush to end. */
  #flusher: Client | undefined;

  constructor(server: Host) {
    this.#server = server;
  }

  start(client: Client, tracker: Tracker): void {
    client.tracker = tracker;
    this.#trackers.add(client);
    this.#server.engine.observe(this);
  }

  stop(client: Client): void {
    client.tracker = this.#flusher = undefined;
    if (!this.#trackers.delete(client) || this.#trackers.size > 0) return;
    this.#server.engine.unobserve(this);
    this.readers = new Multimap();
  }

  /** Called before each command of a client that tracks. */
  before(client: Client, command: Command, args: readonly string[]): void {
    this.#flusher = this.#waitsForFlush(client, command, args) ? client : undefined;
    if (client.tracker!.noLoop && command.writes) {
      this.#ownWrite = { client, keys: new KeyMap() };
      for (const key of command.keysIn(args) ?? []) this.#ownWrite.keys.set(key, true);
    }
  }

  /** Called after each command of a client that tracks. */
  after(client: Client, command: Command, args: readonly string[]): void {
    this.#ownWrite = this.#flusher = undefined;
    this.remember(client, command, args);
  }

  /** Notes the keys that a tracking client has read, if its mode asks for that. */
  remember(client: Client, command: Command, args: readonly string[]): void {
    const { mode, caching } = client.tracker!;
    const wanted = mode === 'optin' ? caching : mode !== 'bcast' && !caching;
    if (!wanted || !command.has('readonly') || command.group === 'scripting') return;
    for (const key of command.keysIn(args) ?? []) this.readers.add(key, client.id);
    const most = this.#server.limits.trackedKeys;
    if (most === 0 || this.readers.size <= most) return;
    // Some keys are invalidated early. Listing them is slow in a large table, so many go at once.
    const kept = most < 1000 ? most : 0.9 * most;
    for (const key of this.readers.names()) {
      if (this.readers.size <= kept) break;
      this.#tellReaders(key);
    }
  }

  changed(_: Store, key: string): void {
    const author = this.#ownWrite?.keys.get(key) ? this.#ownWrite.client : undefined;
    this.#tellReaders(key, author);
    for (const client of this.#trackers) {
      if (client.tracker!.mode !== 'bcast' || client === author) continue;
      if (this.#broadcasts.size === 0) this.#server.engine.afterLeaving(() => this.#broadcast());
      if (!this.#broadcasts.get(client)?.push(key)) this.#broadcasts.set(client, [key]);
    }
  }

  flushed(): void {
    this.readers = new Multimap();
    // As in Redis, a client that waits for its flush hears of it before its reply.
    const author = this.#flusher;
    if (author) this.#invalidate(author, null);
    this.#server.engine.afterLeaving(() => {
      for (const client of this.#trackers) if (client !== author) this.#invalidate(client, null);
    });
  }

  /** Whether this is a synchronous flush, outside any transaction or script. */
  #waitsForFlush(client: Client, command: Command, args: readonly string[]): boolean {
    if (!command.name.startsWith('flush') || command !== client.lastCommand) return false;
    const isLazy = this.#server.config.lookUp('lazyfree-lazy-user-flush') === 'yes';
    return args.length > 0 ? keyword(args[0]) === 'SYNC' : !isLazy;
  }

  #tellReaders(key: string, except?: Client): void {
    for (const id of this.readers.get(key)) {
      const client = this.#server.clients.get(id);
      if (!client || client === except || client.tracker?.mode === 'bcast') continue;
      this.#server.engine.afterLeaving(() => this.#invalidate(client, [key]));
    }
    this.readers.delete(key);
  }

  #broadcast(): void {
    const broadcasts = [...this.#broadcasts];
    this.#broadcasts.clear();
    for (const [client, changed] of broadcasts) {
      const distinct = changed.sort(compareBytes).filter((key, i) => key !== changed[i - 1]);
      for (const prefix of client.tracker?.prefixes ?? []) {
        const keys = distinct.filter((key) => hasPrefix(key, prefix));
        if (keys.length > 0) this.#invalidate(client, keys);
      }
    }
  }

  /** `null` stands for every key. */
  #invalidate(client: Client, keys: string[] | null): void {
    const { tracker } = client;
    if (!tracker) return;
    const target = tracker.redirect ? this.#server.clients.get(tracker.redirect) : client;
    // Redis spells the null in the protocol of the client that tracks, even if another gets it.
    const subject = inProtocol(client.protocol, keys);
    if (!target) {
      tracker.redirectIsBroken = true;
      if (client.protocol === 3) client.send(push(['tracking-redir-broken', tracker.redirect]));
    } else if (target.protocol === 3) {
      target.send(push(['invalidate', subject]));
    } else if (tracker.redirect && target.inSubscriberMode) {
      target.send(push(['message', '__redis__:invalidate', subject]));
    }
  }
}

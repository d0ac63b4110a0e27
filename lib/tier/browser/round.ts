import { type Clock, wallTime } from '../../core/clock.js';
import type { Copy } from '../../loading/tier.js';
import { Entries } from './entries.js';
import { type History, Log } from './log.js';
import type { Config } from './options.js';
import {
  type Head,
  type Notice,
  type Position,
  resultOf,
  STATE,
  type State,
  type Stores,
  uniqueId,
} from './schema.js';
import type { SizedEntry } from './values.js';

/** Tabs read the wall clock coarsely, so a smaller lag is not taken for a step back. */
const TOLERATED_LAG = 1000;

/** An entry to store, unless an invalidation has overtaken it. */
export interface Put {
  readonly id: string;
  /** Without one, what was stored is only removed. */
  readonly entry: SizedEntry | undefined;
  /** When it was made, by the cache's clock. */
  readonly madeAt: number;
  /** For a load, where the key was found missing. For a `set`, the last that its tab had seen. */
  readonly since: Position | undefined;
  /** For a `set`: the notice that removes the old value, and its place in that. */
  readonly set?: { readonly notice: Notice; readonly place: number };
}

/** What a tab wants done in one transaction, in this order. */
export interface Work {
  readonly notices: readonly Notice[];
  readonly puts: readonly Put[];
  readonly reads: readonly string[];
}

/** The database as a tab last saw it. */
export interface Sighting extends Position {
  /** The database's time, less that of the cache's clock. */
  readonly offset: number;
}

export interface Outcome {
  readonly seen: Sighting;
  /** One for each read. */
  readonly copies: (Copy | undefined)[];
  /** The puts that met an entry which was stored while they were under way. */
  readonly contested: Set<Put>;
}

/**
 * One transaction. IndexedDB runs those of all tabs one at a time, so this is where a write is
 * ordered against every invalidation, whatever became of the tab that made either.
 */
export class Round {
  readonly #stores: Stores;
  readonly #config: Config;
  /** The state as it was found, and as it is now. */
  readonly #stored: State | undefined;
  readonly #state: State;
  readonly #entries: Entries;
  readonly #log: Log;
  /** The reading of the cache's clock that matches `state.time`. */
  readonly #now: number;

  static async begin(
    stores: Stores,
    config: Config,
    clock: Clock,
    last?: Sighting,
  ): Promise<Round> {
    const stored = await resultOf<State | undefined>(stores.state.get(STATE));
    const state = stored ? { ...stored } : blankState();
    const now = clock.now();
    // Time never runs back in the database, so a step of the wall clock extends no lifetime.
    const earliest = Math.max(state.time, last?.epoch === state.epoch ? now + last.offset : 0);
    const wall = wallTime(clock);
    if (earliest - (wall + state.lead) > TOLERATED_LAG) state.lead = earliest - wall;
    state.time = Math.max(state.time, wall + state.lead);
    return new Round(stores, config, stored, state, now);
  }

  private constructor(
    stores: Stores,
    config: Config,
    stored: State | undefined,
    state: State,
    now: number,
  ) {
    this.#stored = stored;
    this.#stores = stores;
    this.#config = config;
    this.#state = state;
    this.#entries = new Entries(stores, state);
    this.#log = new Log(stores, state);
    this.#now = now;
  }

  async perform({ notices, puts, reads }: Work): Promise<Outcome> {
    const { serial } = this.#state;
    const fresh = await this.#unapplied(notices);
    this.#stores.inbox.clear();
    for (const notice of fresh) this.#log.append(notice);
    await this.#entries.invalidate(fresh.flatMap(({ invalidations }) => invalidations));
    const contested = puts.length > 0 ? await this.#store(puts) : new Set<Put>();
    const heads = await this.#entries.heads(reads);
    for (const head of heads.values()) this.#entries.touch(head);
    const copies = await this.#copies(reads, heads);
    await this.#entries.evict(this.#config.maxBytes);
    if (fresh.length > 0) await this.#log.trim(serial);
    // A miss, or a notice that another tab has applied, need not write to the disk.
    const changed = (['serial', 'entryBytes', 'lead'] as const).some(
      (field) => this.#state[field] !== this.#stored?.[field],
    );
    if (changed) this.#stores.state.put(this.#state, STATE);
    return { seen: this.#sighting(), copies, contested };
  }

  /**
   * For storage that takes not one more byte. An invalidation can't be logged then, so the database
   * is emptied instead. That ends the epoch, and no load that is under way will be stored.
   */
  async salvage({ notices, reads }: Work): Promise<Outcome> {
    if ((await this.#unapplied(notices)).length > 0) {
      for (const store of Object.values(this.#stores)) store.clear();
    }
    const copies = await this.#copies(reads, await this.#entries.heads(reads));
    return { seen: this.#sighting(), copies, contested: new Set() };
  }

  #copies(ids: readonly string[], heads: Map<string, Head>): Promise<(Copy | undefined)[]> {
    return Promise.all(ids.map((id) => this.#entries.copy(heads.get(id), this.#now)));
  }

  async #unapplied(notices: readonly Notice[]): Promise<Notice[]> {
    return this.#log.lacks([
      ...notices,
      ...(await resultOf<Notice[]>(this.#stores.inbox.getAll())),
    ]);
  }

  async #store(puts: readonly Put[]): Promise<Set<Put>> {
    const earliest = puts.reduce((least, put) => Math.min(least, this.#startOf(put)), Infinity);
    const history = await this.#log.since(earliest);
    const serials = new Map(history.rows.map(({ id, serial }) => [id, serial]));
    const heads = await this.#entries.heads(puts.map(({ id }) => id));
    const contested = new Set<Put>();
    for (const put of puts) {
      const { id, entry, set } = put;
      const overtaken = set
        ? this.#overtakesSet(history, put, serials.get(set.notice.id))
        : this.#overtakesLoad(history, put);
      if (overtaken) continue;
      const old = heads.get(id);
      if (old && old.written > this.#startOf(put)) {
        contested.add(put);
        if (!set) continue;
      }
      if (old) this.#entries.remove(old);
      heads.delete(id);
      if (!entry || entry.bytes > this.#config.maxBytes) continue;
      heads.set(id, this.#entries.add(id, entry, this.#now - put.madeAt));
    }
    return contested;
  }

  /** The serial after which an invalidation may be news to the put. */
  #startOf({ since }: Put): number {
    return since?.epoch === this.#state.epoch ? since.serial : 0;
  }

  /** A load is stored only if the log shows that nothing has invalidated it since its miss. */
  #overtakesLoad(history: History, { id, entry, since }: Put): boolean {
    const { epoch, horizon } = this.#state;
    if (since?.epoch !== epoch || since.serial < horizon) return true;
    return history.against(id, entry?.tags).some(([row]) => row.serial > since.serial);
  }

  /**
   * A `set` loses to what follows its notice in the log. Its tab may have been frozen before the
   * notice left it, so it also loses to what was logged sooner but made later.
   */
  #overtakesSet(history: History, put: Put, serial: number | undefined): boolean {
    const { id, entry, since, madeAt } = put;
    const { notice, place } = put.set!;
    const { epoch, horizon } = this.#state;
    const start = this.#startOf(put);
    if (serial === undefined) return true;
    // Where the log has been lost or cut, the set must be too recent for that to hide anything.
    if (since && since.epoch !== epoch && this.#now - madeAt > this.#config.deadline) return true;
    if (start < horizon && history.rows[0].madeAt > notice.madeAt) return true;
    return history.against(id, entry?.tags).some(([row, otherPlace]) => {
      if (row.serial === serial) return otherPlace > place;
      return row.serial > serial || (row.serial > start && row.madeAt > notice.madeAt);
    });
  }

  #sighting(): Sighting {
    const { epoch, serial, time } = this.#state;
    return { epoch, serial, offset: time - this.#now };
  }
}

function blankState(): State {
  return { epoch: uniqueId(), serial: 0, horizon: 0, entryBytes: 0, logBytes: 0, time: 0, lead: 0 };
}

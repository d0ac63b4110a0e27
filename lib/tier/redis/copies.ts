import { KeyloftError } from '../../core/error.js';
import type { Flight } from '../../loading/flights/flight.js';
import type { LocalCache } from '../../loading/local-cache.js';
import type { WriteOptions } from '../../loading/options.js';
import { pack, unpack } from './codec.js';
import { fromId, toId } from './ids.js';
import type { Config } from './options.js';
import type { Finding, Write } from './remote.js';
import { RECORD_HEAD } from './scripts.js';

/** An entry from Redis. Its times are on this process's clock. */
export interface Copy {
  readonly value: unknown;
  readonly tags: string[] | undefined;
  readonly staleAt: number;
  readonly refreshAt: number;
}

/** Translates between the entries of a cache and those in Redis. */
export class Copies {
  readonly #cache: LocalCache<unknown, unknown>;
  readonly #config: Config;

  constructor(cache: LocalCache<unknown, unknown>, config: Config) {
    this.#cache = cache;
    this.#config = config;
  }

  /** The write that leaves Redis with this value, or none if it is not to be cached. It may throw. */
  toWrite(id: string, value: unknown, options: WriteOptions, owner?: string): Write {
    const { store, settings } = this.#cache;
    const { codec, maxTtl } = this.#config;
    const exists = value !== undefined;
    const wanted = exists
      ? (options.ttl ?? store.ttl)
      : Math.min(options.ttl ?? Infinity, store.absenceTtl);
    const ttl = Math.floor(settings.jittered(Math.min(wanted, maxTtl)));
    if (!(ttl > 0)) return { id, action: 'delete', owner };
    const life = Math.min(ttl + (exists ? Math.ceil(store.grace) : 0), maxTtl);
    return {
      id,
      action: 'store',
      owner,
      packed: pack(codec, value),
      tags: options.tags?.map(toId) ?? [],
      life,
      stale: life - ttl,
      due: life - Math.ceil(ttl * store.refreshShare),
    };
  }

  /**
   * The entry in a finding, if any. Its times count from when Redis was asked, so that it never
   * outlives the original. Throws with the code `CORRUPT` if it can't be read.
   */
  fromFinding(id: string, { left, record }: Finding, askedAt: number): Copy | undefined {
    if (left < 0) return undefined;
    try {
      const [head, stale, due, tags] = RECORD_HEAD.exec(record) ?? [''];
      return {
        value: unpack(this.#config.codec, record.slice(head.length)),
        tags: tags ? (tags.split('\n').map(fromId) as string[]) : undefined,
        staleAt: askedAt + left - Number(stale),
        refreshAt: askedAt + left - Number(due),
      };
    } catch (cause) {
      const what = `the entry in Redis for ${id.slice(0, 80)} of ${this.#config.name}`;
      throw Object.assign(new KeyloftError(`CORRUPT ${what} can't be read`), { cause });
    }
  }

  /** Answers a flight with a copy, which is kept unless the flight has been revoked. */
  promote(flight: Flight<unknown, unknown>, copy: Copy): void {
    flight.choices = this.#optionsFor(copy);
    this.#cache.flights.answer(flight, copy.value);
    if (!flight.revoked) this.#date(flight.key, copy);
  }

  /** Keeps a copy that is too old to answer a flight, for `previous` and `staleIfError`. */
  keepInReserve(flight: Flight<unknown, unknown>, copy: Copy): void {
    const { store } = this.#cache;
    if (!store.timed || copy.value === undefined) return;
    if (flight.revoked || store.tags.deletedSince(flight.epoch, copy.tags)) return;
    if (store.peek(flight.key, store.grace)) return;
    store.set(flight.key, copy.value, this.#optionsFor(copy));
    this.#date(flight.key, copy);
  }

  #optionsFor({ value, tags, staleAt }: Copy): WriteOptions {
    const { store, settings } = this.#cache;
    const ttl = staleAt - settings.clock.now();
    // The store takes no value that is stale already. `#date` then puts its time back.
    return { tags, ttl: store.timed && value !== undefined ? Math.max(ttl, 1) : ttl };
  }

  /** Gives a new entry the times of its original, if the cache goes by an entry's own times. */
  #date(key: unknown, { value, staleAt, refreshAt }: Copy): void {
    const { store } = this.#cache;
    const entry = store.timed ? store.values.peek(key) : undefined;
    if (entry && Object.is(entry.value, value)) Object.assign(entry, { staleAt, refreshAt });
  }
}

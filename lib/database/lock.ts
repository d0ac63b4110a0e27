import type { BlockOptions } from '../core/blocking.js';
import { elapsed } from '../core/clock.js';
import { Inspectable, SUMMARY } from '../core/inspectable.js';
import {
  DEFAULT_LEASE_TTL,
  type Grant,
  type Lease,
  type LockOptions,
  toLease,
} from '../core/lease.js';
import { check, checkOptions, positiveInteger } from '../core/options.js';
import { type LockedWork, runLeased } from '../core/renewal.js';
import { type Key, toText } from '../core/text.js';
import { waitersOf } from '../engine/audience/waiters.js';
import type { Mode } from '../engine/family.js';
import type { Store } from '../engine/store.js';
import { storeOf } from './base.js';
import { Database, viewOf } from './database.js';

/** The counter behind the fencing numbers. All locks share it, so a freed lock leaves no key. */
const FENCE_KEY = 'keyloft:fence';

/** Outlives the counter, which a flush deletes just when holders lose their leases unawares. */
const latestFences = /* @__PURE__ */ new WeakMap<Store, number>();

/**
 * A lock that is held by lease, so a holder that forgets it can't keep it. It is an ordinary key with
 * its holder's token and a deadline, pinned against eviction. Waiters get it in order of arrival.
 */
export class Lock extends Inspectable {
  readonly #store: Store;
  readonly #db: Database;
  readonly #key: string;
  readonly #ttl: number;

  constructor(db: Database<Mode>, key: Key, options: LockOptions = {}) {
    super();
    check('db', db, ['a Database', (value) => value instanceof Database]);
    checkOptions(options, { ttl: positiveInteger });
    this.#store = storeOf(db);
    this.#db = viewOf(this.#store);
    this.#key = toText(key);
    this.#ttl = options.ttl ?? DEFAULT_LEASE_TTL;
  }

  /** Takes the lock if it is free, and otherwise resolves to `null`. */
  async tryAcquire(): Promise<Lease | null> {
    this.#serveWaiters();
    const grant = this.#attempt();
    return grant && toLease(grant);
  }

  /** Takes the lock, once it is free. Resolves to `null` if `timeout` passes first. */
  async acquire(options?: BlockOptions): Promise<Lease | null> {
    const grant = await this.#wait(options);
    return grant && toLease(grant);
  }

  /**
   * Runs `work` with the lock, renews the lease meanwhile, and then releases it. Rejects with the
   * code `TIMEOUT` if `timeout` passes first, and with `LEASE_LOST` if the work outlived its lease.
   */
  run<Result>(work: LockedWork<Result>, options?: BlockOptions): Promise<Result> {
    return runLeased(this.#key, this.#store.engine.clock, () => this.#wait(options), work);
  }

  /** @internal */
  [SUMMARY](): object {
    return { key: this.#key, ttl: this.#ttl };
  }

  async #wait(options?: BlockOptions): Promise<Grant | null> {
    const { engine } = this.#store;
    this.#serveWaiters();
    let cancelTimer: (() => void) | undefined;
    const attempt = (): Grant | null => {
      const grant = this.#attempt();
      cancelTimer?.();
      // The expiry cycle may be late, and keeps no process alive, so the first in line looks itself.
      const left = grant ? -1 : this.#db.pttl(this.#key);
      if (left > 0) cancelTimer = engine.clock.setTimer(look, left, true);
      return grant;
    };
    const look = (): void => this.#serveWaiters();
    try {
      const keys = [this.#key];
      const wait = {
        keys,
        type: 'string',
        wakesOnRemoval: true,
        exclusive: true,
        attempt,
      } as const;
      return await engine.atomically(() => waitersOf(this.#store).block(wait, options));
    } finally {
      cancelTimer?.();
      look();
    }
  }

  /** A lease may have lapsed ahead of its timer, and those in line then come before a newcomer. */
  #serveWaiters(): void {
    this.#store.engine.atomically(() => waitersOf(this.#store).signal(this.#key));
  }

  #attempt(): Grant | null {
    const key = this.#key;
    return this.#db.transaction((db) => {
      if (db.exists(key)) return null;
      const next = db.incr(FENCE_KEY);
      const fence = Math.max(next, (latestFences.get(this.#store) ?? 0) + 1);
      if (fence > next) db.set(FENCE_KEY, fence);
      latestFences.set(this.#store, fence);
      // The random part tells leases apart even if a restored database repeats a fence.
      const token = `${fence}-${this.#store.random().toString(36).slice(2)}`;
      // An absolute deadline is exempt from jitter.
      db.set(key, token, { pxAt: this.#store.now() + this.#ttl });
      db.pin(key);
      db.pin(FENCE_KEY);
      return this.#grant(token, fence);
    });
  }

  #grant(token: string, fence: number): Grant {
    const key = this.#key;
    const ifHeld = (action: (db: Database) => boolean): boolean =>
      this.#db.transaction((db) => db.mget(key)[0] === token && action(db));
    return {
      token,
      fence,
      ttl: this.#ttl,
      askedAt: elapsed(this.#store.engine.clock),
      extend: (ttl) => ifHeld((db) => db.pexpireat(key, this.#store.now() + ttl)),
      release: () => ifHeld((db) => db.del(key) > 0),
    };
  }
}

import { check, positiveInteger } from './options.js';

/** The options of a `Lock`. */
export interface LockOptions {
  /** The milliseconds that a lease lasts unless it is extended. Defaults to 30 seconds. */
  ttl?: number;
}

export const DEFAULT_LEASE_TTL = 30_000;

/** The right to a lock, for a time. `await using` releases it. */
export interface Lease {
  /** What the lock's key holds while this lease has it. */
  readonly token: string;
  /** Higher than that of every earlier lease, so a resource can refuse a holder that has lapsed. */
  readonly fence: number;
  /** Makes the lease last `ttl` milliseconds from now. Resolves to `false` if it has been lost. */
  extend(ttl?: number): Promise<boolean>;
  /** Frees the lock. Resolves to `false`, and frees nothing, if the lease has been lost. */
  release(): Promise<boolean>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** A lease as a kind of lock provides it. One in this process answers at once. */
export interface Grant {
  readonly token: string;
  readonly fence: number;
  /** The milliseconds that it was made for. */
  readonly ttl: number;
  /** When it was asked for, in `elapsed` time. It began no earlier. */
  readonly askedAt: number;
  extend(ttl: number): boolean | Promise<boolean>;
  release(): boolean | Promise<boolean>;
}

/** The `Lease` of any lock. */
export function toLease(grant: Grant): Lease {
  return {
    token: grant.token,
    fence: grant.fence,
    async extend(ttl = grant.ttl) {
      check('ttl', ttl, positiveInteger);
      return grant.extend(ttl);
    },
    release: async () => grant.release(),
    async [Symbol.asyncDispose]() {
      await grant.release();
    },
  };
}

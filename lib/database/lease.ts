import { KeyloftError } from '../core/error.js';
import { callback, check, positiveInteger } from '../core/options.js';
import type { BlockOptions } from './waiters.js';

/** The options of a `Lock`. */
export interface LockOptions {
  /** The milliseconds that a lease lasts unless it is extended. Defaults to 30 seconds. */
  ttl?: number;
}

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

/** The `Lease` of any lock. `extend` is given a checked TTL, which defaults to `defaultTtl`. */
export function createLease(
  lease: Pick<Lease, 'token' | 'fence' | 'release'> & { extend(ttl: number): Promise<boolean> },
  defaultTtl: number,
): Lease {
  return {
    ...lease,
    async extend(ttl = defaultTtl) {
      check('ttl', ttl, positiveInteger);
      return lease.extend(ttl);
    },
    async [Symbol.asyncDispose]() {
      await lease.release();
    },
  };
}

/** The `run` of any lock. Its `name` is for the error. */
export async function runLeased<Result>(
  lock: { acquire(options?: BlockOptions): Promise<Lease | null> },
  name: string,
  work: (lease: Lease) => Result | PromiseLike<Result>,
  options?: BlockOptions,
): Promise<Result> {
  check('work', work, callback);
  const lease = await lock.acquire(options);
  if (!lease) throw new KeyloftError(`TIMEOUT the lock ${name} was not freed in time`);
  try {
    return await work(lease);
  } finally {
    await lease.release();
  }
}

/** What the lock and the limiter both take. */
export interface RequestOptions {
  /** The milliseconds to wait for each of Redis's replies. Defaults to 5 seconds. */
  deadline?: number;
}

/** It is longer than a tier's, since a lock or a limiter has nothing to fall back on. */
export const REQUEST_DEADLINE = 5000;

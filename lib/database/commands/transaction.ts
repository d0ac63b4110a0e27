import { callback, check } from '../../core/options.js';
import { Commands, type Mode } from '../../engine/family.js';

/** A function that must finish before it returns, so it may not return a promise. */
export type Synchronous<Db, Result> = (
  db: Db,
) => Result & (Result extends PromiseLike<unknown> ? never : unknown);

const NOT_SYNCHRONOUS = 'A transaction must be synchronous; use watch() to span an await';

/** Running several commands as one. */
export class TransactionCommands<M extends Mode> extends Commands<M> {
  /**
   * Runs `work` with time frozen and nothing evicted, and returns its result. Blocked commands and
   * listeners run after it. As in Redis there is no rollback: if it throws, its writes stay.
   */
  transaction<Result>(work: Synchronous<this, Result>): Result {
    return runSynchronously(work, this);
  }
}

export function runSynchronously<Db, Result>(work: (db: Db) => Result, db: Db): Result {
  check('A transaction', work, callback);
  if (String(Reflect.get(work, Symbol.toStringTag)).startsWith('Async')) {
    throw new TypeError(NOT_SYNCHRONOUS);
  }
  const result = work(db);
  if (typeof Object(result).then === 'function') throw new TypeError(NOT_SYNCHRONOUS);
  return result;
}

import { KeyloftError } from '../../core/error.js';

/** The error for any use of a durable database that has been closed. */
export function closed(): KeyloftError {
  return new KeyloftError('CLOSED the database has been closed');
}

/** The error for a journal that the store would not take. The code is Redis's for the same. */
export function unwritable(cause: unknown): KeyloftError {
  if (cause instanceof KeyloftError && cause.code === 'CLOSED') return cause;
  const error = new KeyloftError(`MISCONF the journal cannot be written: ${String(cause)}`);
  return Object.assign(error, { cause });
}

/** The error for a store that has only the room left that removals and a compaction need. */
export function nearlyFull(): KeyloftError {
  const cause = new Error('ENOSPC: the space that is left is kept for removals and compaction');
  return unwritable(Object.assign(cause, { code: 'ENOSPC' }));
}

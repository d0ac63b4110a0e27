import { onAbort } from '../core/abort.js';

/** Settles as `promise` does, unless `signal` aborts first. Then it rejects, and calls `aborted`. */
export function abortable<T>(
  promise: Promise<T>,
  signal: AbortSignal | undefined,
  aborted?: () => void,
): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason);
      aborted?.();
    };
    const stopListening = onAbort(signal, abort);
    promise.then(resolve, reject);
    promise.then(stopListening, stopListening);
    if (signal.aborted) abort();
  });
}

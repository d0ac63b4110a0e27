/** One listener serves all who share a signal, because Node warns of a leak at the eleventh. */
const listenersOf = /* @__PURE__ */ new WeakMap<AbortSignal, Set<() => void>>();

/** Calls `listener` when `signal` aborts, unless the returned function has been called first. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const listeners = listenersOf.get(signal) ?? new Set();
  if (listeners.size === 0) {
    listenersOf.set(signal, listeners);
    signal.addEventListener('abort', tellAll);
  }
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) {
      signal.removeEventListener('abort', tellAll);
    }
  };
}

/** In workerd, `this` may not be the signal. */
function tellAll({ target }: Event): void {
  for (const listener of listenersOf.get(target as AbortSignal)!) listener();
}

/** React Native's `AbortController` drops the reason, so those that we give are kept here too. */
const reasons = /* @__PURE__ */ new WeakMap<AbortSignal, unknown>();

/** Aborts `controller`, so that `abortReason` gives `reason` on every runtime. */
export function abort(controller: AbortController, reason: unknown): void {
  if (!controller.signal.aborted) reasons.set(controller.signal, reason);
  controller.abort(reason);
}

/** Why `signal` aborted. For one that can't say, it is an error named `AbortError`. */
export function abortReason(signal: AbortSignal): unknown {
  if (signal.reason !== undefined) return signal.reason;
  const aborted = new Error('This operation was aborted');
  return reasons.get(signal) ?? Object.assign(aborted, { name: 'AbortError' });
}

/** As the method of that name, which React Native lacks. */
export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortReason(signal);
}

/** Settles as `promise` does, unless `signal` aborts first. Then it rejects, and calls `aborted`. */
export function abortable<T>(
  promise: Promise<T>,
  signal: AbortSignal | undefined,
  aborted?: () => void,
): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      reject(abortReason(signal));
      aborted?.();
    };
    const stopListening = onAbort(signal, giveUp);
    promise.then(resolve, reject);
    promise.then(stopListening, stopListening);
    if (signal.aborted) giveUp();
  });
}

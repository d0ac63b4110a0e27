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

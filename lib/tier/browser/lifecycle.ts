const EVENTS = ['freeze', 'resume', 'pagehide', 'pageshow'];

/** What to do around a spell in which the page runs no code. */
export interface Sleeper {
  sleep(): void;
  wake(): void;
}

/**
 * Tells `sleeper` when the page is frozen or put in the back/forward cache, and when it comes back,
 * until the returned function is called. A worker has no such events.
 */
export function followPage(sleeper: Sleeper): () => void {
  let isAsleep = false;
  const follow = (event: Event): void => {
    const { type, persisted } = event as PageTransitionEvent;
    // These two also mark the page's first load and its end.
    if (type.startsWith('page') && !persisted) return;
    const sleeps = type === 'freeze' || type === 'pagehide';
    if (sleeps === isAsleep) return;
    isAsleep = sleeps;
    if (sleeps) sleeper.sleep();
    else sleeper.wake();
  };
  // Capturing hears the document's events too, and comes before the application's own listeners.
  const options = { capture: true };
  for (const type of EVENTS) globalThis.addEventListener?.(type, follow, options);
  return () => {
    for (const type of EVENTS) globalThis.removeEventListener?.(type, follow, options);
  };
}

// For the parts of a cache that work in the background: a guard, a tier, a schedule. A guard may
// outlive its cache, so neither of these holds a reference to the cache.
import { clockAt } from '../core/async-context.js';
import type { Clock } from '../core/clock.js';
import type { Settings } from '../core/settings.js';

/** The cache's clock, with timers that fire in the context in which the cache was made. */
export function homeClock({ home, clock }: Settings): Clock {
  return clockAt(home, clock);
}

/** Tells `onError` later and in that context, so that a handler can't upset what was being done. */
export function reporter({ home, onError }: Settings): (error: unknown) => void {
  return (error) => home.run(() => onError(error));
}

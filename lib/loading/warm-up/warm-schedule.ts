import { callback, check, checkOptions, duration, positiveInteger } from '../../core/options.js';
import { homeClock } from '../at-home.js';
import type { KeySource } from '../key-source.js';
import type { AnyLoadingCache } from '../loading-cache.js';
import type { Awaitable } from '../options.js';
import { localOf } from '../internals.js';
import type { WarmOptions, WarmReport } from './warm.js';
import { setWeakTimer } from '../weak-timer.js';
import { observe } from '../observer.js';

/** Options for `scheduleWarmUp`. */
export interface WarmScheduleOptions<K> extends Omit<WarmOptions<K>, 'signal'> {
  /** The milliseconds from the end of one round to the start of the next. */
  every: number;
  /** Called at the end of each round. */
  onReport?: (report: WarmReport<K>) => void;
}

/**
 * Warms the cache with the keys that `getKeys` gives, now and then again and again, until the
 * returned function is called or the cache is closed or collected. Rounds never overlap, and one
 * that throws goes to the cache's `onError`. The wait between them does not keep the process alive.
 */
export function scheduleWarmUp<K, V>(
  cache: AnyLoadingCache<K, V>,
  getKeys: () => Awaitable<KeySource<K>>,
  options: WarmScheduleOptions<K>,
): () => void {
  checkOptions(options, {
    every: duration,
    concurrency: positiveInteger,
    onProgress: callback,
    onReport: callback,
  });
  const { every, onReport, ...warmOptions } = options;
  check('every', every, duration);
  check('getKeys', getKeys, callback);
  const local = localOf(cache);
  local.requireLoader('scheduleWarmUp');
  const { home, settings } = local;
  const clock = homeClock(settings);
  const stopping = new AbortController();
  const { signal } = stopping;
  let cancelTimer: (() => void) | undefined;

  const round = async (): Promise<void> => {
    try {
      const report = await cache.warm(await getKeys(), { ...warmOptions, signal });
      onReport?.(report);
    } catch (error) {
      if (!signal.aborted) settings.onError(error);
    }
    if (!signal.aborted) cancelTimer = setWeakTimer(clock, nextRound, every);
  };
  const nextRound = (): void => home.run(() => signal.aborted || void round());
  const stop = (): void => {
    stopObserving();
    cancelTimer?.();
    stopping.abort();
  };
  // Through this observer the cache holds `nextRound`, which its timer does not.
  const observer = { closed: stop, nextRound };
  const stopObserving = observe(local, observer);
  nextRound();
  return stop;
}

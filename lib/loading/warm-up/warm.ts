import { abortable, throwIfAborted } from '../../core/abort.js';
import { callback, checkOptions, positiveInteger, type Rules } from '../../core/options.js';
import { batches, type KeySource } from '../key-source.js';
import type { LocalCache } from '../local-cache.js';
import { type ReadOptions, readRules } from '../options.js';

const MOST_FAILURES_LISTED = 1000;
/** The most keys in one batch, unless `maxBatchSize` says. */
const BATCH_SIZE = 100;

/** What a warm-up has done so far. Each key is counted once. */
export interface WarmReport<K> {
  /** Keys whose value was loaded. */
  loaded: number;
  /** Keys that the origin does not have. */
  notFound: number;
  /** Keys that needed no load: they were fresh already, or the guard ruled them out. */
  skipped: number;
  /** Keys whose load failed or was shed. */
  failed: number;
  /** The first 1,000 of those, with their errors. */
  failures: { key: K; error: unknown }[];
}

/** Options for a warm-up. */
export interface WarmOptions<K> extends ReadOptions {
  /** Stops the warm-up, which then rejects. What has been loaded stays. */
  signal?: AbortSignal;
  /** The most calls to have running or queued at once. Defaults to 16. */
  concurrency?: number;
  /** Called after each key or batch, with the counts so far. */
  onProgress?: (progress: WarmReport<K>) => void;
}

const warmRules: Rules<WarmOptions<unknown>> = {
  ...readRules,
  concurrency: positiveInteger,
  onProgress: callback,
};

/**
 * Loads the keys with a few workers, each of which takes more only when it is done with the last.
 * So the source may be of any length, and a read never queues behind more than one call a worker.
 */
export async function warm<K, V>(
  cache: LocalCache<K, V>,
  keys: KeySource<K>,
  options: WarmOptions<K>,
): Promise<WarmReport<K>> {
  checkOptions(options, warmRules);
  cache.requireLoader('warm');
  const { signal, concurrency = 16, onProgress } = options;
  const report: WarmReport<K> = { loaded: 0, notFound: 0, skipped: 0, failed: 0, failures: [] };
  const { loadMany, maxBatchSize = BATCH_SIZE } = cache.options;
  const source = batches(keys, loadMany ? maxBatchSize : 1, cache.settings.clock);
  const work = async (): Promise<void> => {
    for await (const batch of source) {
      throwIfAborted(signal);
      const wanted = batch.filter((key) => !cache.store.peek(key) && cache.mayExist(key));
      const loads = cache.flights.loadMany(wanted, { signal, purpose: 'warm' });
      const outcomes = await Promise.allSettled(loads);
      throwIfAborted(signal);
      report.skipped += batch.length - wanted.length;
      outcomes.forEach((outcome, position) => {
        if (outcome.status === 'fulfilled') {
          report[outcome.value === undefined ? 'notFound' : 'loaded']++;
        } else if (report.failed++ < MOST_FAILURES_LISTED) {
          report.failures.push({ key: wanted[position], error: outcome.reason });
        }
      });
      onProgress?.({ ...report });
    }
  };
  await abortable(Promise.all(Array.from({ length: concurrency }, work)), signal);
  return report;
}

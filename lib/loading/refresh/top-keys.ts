import { check, checkOptions, positiveInteger } from '../../core/options.js';
import { countersFor, FrequentKeys } from './frequent-keys.js';
import { forEachKey, type KeySource } from '../key-source.js';

/** Options for `topKeys`. */
export interface TopKeysOptions {
  /** The most keys to hold while counting. Defaults to 50 for each key wanted, or 10,000 if more. */
  counters?: number;
}

/**
 * The `count` most frequent keys of an access log, the most frequent first, in one pass and in
 * bounded memory. Two keys are in the right order whenever their counts differ by more than the
 * length of the log divided by `counters`.
 */
export async function topKeys<K>(
  log: KeySource<K>,
  count: number,
  options: TopKeysOptions = {},
): Promise<K[]> {
  check('count', count, positiveInteger);
  checkOptions(options, { counters: positiveInteger });
  const frequent = new FrequentKeys<K>(options.counters ?? countersFor(count));
  await forEachKey(log, (key) => frequent.add(key));
  return frequent.top(count);
}

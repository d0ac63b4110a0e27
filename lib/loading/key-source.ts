import { type Clock, elapsed, monotonicClock, systemClock } from '../core/clock.js';
import { check, object, type Rule } from '../core/options.js';

/** Keys from an array, a generator, a stream or a database cursor. */
export type KeySource<K> = Iterable<K> | AsyncIterable<K>;

/** A string is iterable too, but is far more likely to be one key, given by mistake. */
export const keySource: Rule = [
  'an iterable of keys',
  (value) =>
    object[1](value) &&
    (Symbol.iterator in (value as object) || Symbol.asyncIterator in (value as object)),
];

/** The longest to keep the event loop waiting, in milliseconds. */
const LONGEST_TURN = 10;
const KEYS_BETWEEN_CHECKS = 1024;

/**
 * The keys, `size` at a time. Promise jobs alone would starve I/O and timers, so this gives way to
 * an event loop that has been kept waiting. That is a matter of real time, whatever a cache's clock.
 */
export async function* batches<K>(
  keys: KeySource<K>,
  size: number,
  cacheClock?: Clock,
): AsyncGenerator<K[]> {
  check('keys', keys, keySource);
  // Whoever chose this clock can't have `Date.now` called.
  const clock = cacheClock === monotonicClock ? monotonicClock : systemClock;
  let batch: K[] = [];
  let count = 0;
  let turnStart: number | undefined;
  let loopHasTurned = true;
  for await (const key of keys) {
    const isCheck = ++count % KEYS_BETWEEN_CHECKS === 0;
    if (isCheck && elapsed(clock) - (turnStart ??= elapsed(clock)) > LONGEST_TURN) {
      if (!loopHasTurned) await new Promise<void>((go) => clock.setTimer(go, 0, true));
      loopHasTurned = false;
      clock.setTimer(() => (loopHasTurned = true), 0);
      turnStart = elapsed(clock);
    }
    if (batch.push(key) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** Calls `visit` for each key, without blocking the event loop. */
export async function forEachKey<K>(keys: KeySource<K>, visit: (key: K) => void): Promise<void> {
  for await (const batch of batches(keys, KEYS_BETWEEN_CHECKS)) {
    for (const key of batch) visit(key);
  }
}

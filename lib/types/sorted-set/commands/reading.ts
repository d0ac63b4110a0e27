import type { Key } from '../../../engine/arguments.js';
import type { Store } from '../../../engine/store.js';
import { ofClass } from '../../../engine/stored.js';
import { SortedSet } from '../sorted-set.js';

/** A prime, so that a loop of a few commands can't keep missing its turn. */
const READS_PER_UNPACKING = 61;

/**
 * The sorted set at `key`, for a command that reads its members. Now and then a read unpacks its
 * set, which finds the popular ones without a count in each. Under a memory bound none does, since
 * a read must not cause an eviction.
 * @inline
 */
export function readSortedSet(store: Store, key: Key): SortedSet | undefined {
  const set = ofClass(store.readAny(key), SortedSet);
  const { engine } = store;
  if (engine.hits % READS_PER_UNPACKING === 0 && !engine.weighs && set?.unpack()) {
    store.keyspace.reweigh(store.find(key));
  }
  return set;
}

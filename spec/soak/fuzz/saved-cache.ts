import assert from 'node:assert/strict';
import { Cache, LoadingCache, restoreCache, saveCache, type SavedCache } from 'keyloft';
import { fuzzer, refusal } from './fuzzer.js';
import { EDGE_NUMBERS, mutateTree } from './mutate.js';
import { frozen } from './soundness.js';

const ODD_VALUES = [
  EDGE_NUMBERS,
  [-1e308, null, undefined, true, '', 'kept', 'a', 1n, Symbol('odd'), [], [1], ['t', 't'], {}],
  [Object.create(null), 'keyloft/Cache', 'keyloft/LoadingCache'],
].flat();

const MOST_ENTRIES = 4;

function create(isLoading: boolean) {
  const options = { ...frozen(), maxEntries: MOST_ENTRIES, maxMemory: 5000, ttl: 900 };
  return isLoading
    ? new LoadingCache<unknown, unknown>({ ...options, load: () => 'loaded' })
    : new Cache<unknown, unknown>(options);
}

function validSave(isLoading: boolean): SavedCache {
  const cache = create(isLoading);
  cache.set('a', { n: 1 });
  if (cache instanceof LoadingCache) cache.set(2, 'b', { ttl: 50, tags: ['t', 'u'] });
  else cache.set(2, 'b', { sliding: true, maxAge: 2000 }).set('c', null, { pinned: true });
  cache.set('d', 4, { ttl: Infinity });
  return saveCache(cache);
}

export const savedCache = fuzzer(
  20_000,
  (dice) => {
    const isLoading = dice.oneIn(2);
    let saved: unknown = validSave(isLoading);
    do saved = mutateTree(dice, saved, ODD_VALUES);
    while (dice.oneIn(3));
    return { isLoading, saved: saved as SavedCache };
  },
  ({ isLoading, saved }) => {
    const cache = create(isLoading);
    cache.set('kept', 'mine');
    const before = saveCache(cache);
    let added;
    try {
      added = restoreCache(cache, saved);
    } catch (error) {
      assert.deepEqual(saveCache(cache), before, 'A refused restore changed the cache');
      return refusal(error, 'CORRUPT', 'UNSUPPORTED');
    }
    assert.equal(cache.peek('kept'), 'mine', 'A restore displaced an entry');
    assert(cache.size === added + 1 && cache.size <= MOST_ENTRIES, 'The count is wrong');
    assert.equal(
      restoreCache(create(isLoading), saveCache(cache)),
      cache.size,
      'It cannot be saved again',
    );
    return 'accepted';
  },
);

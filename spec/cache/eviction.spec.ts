import { Cache, type CacheSettings, type EvictionPolicy, ManualClock } from 'keyloft';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../lib/core/random.js';

const range = (length: number, start = 0) => Array.from({ length }, (_, n) => start + n);
const sorted = (keys: Iterable<string>) => [...keys].sort().join('');

function create<K = string>(policy: EvictionPolicy, options: CacheSettings<K, number> = {}) {
  return new Cache<K, number>({ maxEntries: 3, policy, seed: 1, ...options });
}

function hitRatio<K>(cache: Cache<K, number>, keys: K[]) {
  const before = cache.stats().hits;
  for (const key of keys) cache.getOrCompute(key, () => 0);
  return (cache.stats().hits - before) / keys.length;
}

describe('policies', () => {
  it('LRU evicts the least recently used, and has or peek is no use', () => {
    const cache = create('allkeys-lru').set('a', 1).set('b', 1).set('c', 1);
    cache.get('a');
    cache.has('b');
    cache.peek('b');
    expect(sorted(cache.set('d', 1).keys())).toBe('acd');
  });

  it('LRU comes closer to exact with more samples', () => {
    const keptOfHot = (samples: number) => {
      const cache = create<number>('allkeys-lru', { maxEntries: 1000, samples });
      const random = createRandom(1);
      const hot = range(1000).filter(() => random() < 0.5);
      hitRatio(cache, [...range(1000), ...hot, ...range(300, 1000)]);
      return hot.filter((key) => cache.has(key)).length / hot.length;
    };
    expect(keptOfHot(1)).toBeLessThan(0.8);
    expect(keptOfHot(32)).toBeGreaterThan(0.99);
  });

  it('FIFO keeps the exact order of arrival through reads, overwrites and deletes', () => {
    const evicted: number[] = [];
    const cache = create<number>('allkeys-fifo', {
      maxEntries: 100,
      onRemove: (key, _, reason) => reason === 'evicted' && evicted.push(key),
    });
    for (const key of range(1000)) {
      cache.set(key, 0);
      if (cache.get(key - 40) !== undefined) cache.set(key - 40, 1);
      if (key % 7 === 0) cache.delete(key - 14);
    }
    expect(evicted).toEqual(range(1000).filter((key) => key % 7 !== 0 && !cache.has(key)));
  });

  it('LFU keeps the frequent over the recent, until idle time has worn that away', () => {
    const clock = new ManualClock();
    const cache = create('allkeys-lfu', { clock, lfuLogFactor: 0, lfuDecayTime: 1000 });
    hitRatio(cache, Array.from('aaaaaaaabcdefg'));
    expect(cache.has('a')).toBe(true);
    clock.advance(8000);
    hitRatio(cache, Array.from('hij'));
    expect(sorted(cache.keys())).toBe('hij');
  });

  it('volatile-ttl evicts the nearest deadline', () => {
    const cache = create('volatile-ttl', { clock: new ManualClock() });
    cache.set('a', 1).set('b', 1, { ttl: 9 }).set('c', 1, { ttl: 8 }).set('d', 1);
    expect(sorted(cache.keys())).toBe('abd');
  });

  it('random eviction ignores use, and repeats for a seed', () => {
    const survivors = (seed: number) => {
      const cache = create<number>('allkeys-random', { maxEntries: 100, seed });
      hitRatio(cache, range(200));
      return [...cache.keys()];
    };
    expect(survivors(1)).toEqual(survivors(1));
    expect(survivors(1)).not.toEqual(survivors(2));
    expect(survivors(1).filter((key) => key < 100).length).toBeGreaterThan(20);
  });

  it.each(['volatile-lru', 'volatile-lfu', 'volatile-random', 'volatile-ttl'] as const)(
    '%s finds the one candidate among many, then refuses writes',
    (policy) => {
      const cache = create<number>(policy, { maxEntries: 5000 });
      for (const key of range(5000)) cache.set(key, 0, { ttl: key === 4321 ? 1e6 : undefined });
      expect(cache.set(-1, 0).has(4321)).toBe(false);
      expect(() => cache.set(-2, 0)).toThrow(/^OOM/);
    },
  );

  it('noeviction refuses a new key, but still reads, overwrites and deletes', () => {
    const cache = create('noeviction', { maxEntries: 1 }).set('a', 1);
    expect(() => cache.set('b', 1)).toThrow(expect.objectContaining({ code: 'OOM' }));
    expect(cache.set('a', 2).get('a')).toBe(2);
    cache.delete('a');
    expect([...cache.set('b', 1)]).toEqual([['b', 1]]);
  });
});

describe('bounds', () => {
  const sized = (policy: EvictionPolicy) =>
    create(policy, { maxEntries: 100, maxMemory: 10_000, sizeOf: (bytes) => bytes });

  it('evict as many entries as a write needs', () => {
    const cache = sized('allkeys-fifo').set('a', 3000).set('b', 3000).set('c', 3000);
    expect(sorted(cache.set('d', 6000).keys())).toBe('cd');
  });

  it('drop an oversized value, its old value, and nothing else', () => {
    const cache = sized('allkeys-lru').set('a', 1).set('b', 1);
    expect(sorted(cache.set('a', 10_001).keys())).toBe('b');
  });

  it('evict nothing for a write that could not fit anyway', () => {
    const cache = sized('allkeys-lru').set('a', 6000, { pinned: true }).set('b', 1000);
    expect(() => cache.set('c', 5000)).toThrow(/^OOM/);
    expect(sorted(cache.keys())).toBe('ab');
    cache.unpin('a');
    expect(sorted(cache.set('c', 5000).keys())).toBe('bc');
  });

  it('refuse a size that is not one, and change nothing', () => {
    const cache = sized('allkeys-lru').set('a', 1);
    expect(() => cache.set('a', NaN)).toThrow(/sizeOf's result must be/);
    expect(cache.get('a')).toBe(1);
  });

  it('change at run time, with the history of use carried over', () => {
    const cache = create('noeviction').set('a', 1).set('b', 1).set('c', 1);
    cache.get('a');
    expect(() => cache.configure({ maxEntries: 2 })).toThrow(/^OOM/);
    expect(() => cache.configure({ maxEntries: Infinity })).toThrow(/needs a finite/);
    cache.configure({ maxEntries: 2, policy: 'allkeys-fifo' });
    expect(sorted(cache.keys())).toBe('ac');
  });
});

import { describe, expect, it } from 'vitest';
import { createRandom } from '../../lib/core/random.js';
import {
  Cache,
  type CacheOptions,
  type CacheStats,
  LoadingCache,
  ManualClock,
  memoize,
  SizeAdvisor,
} from '../../lib/index.js';

const SCALES = [0.25, 0.5, 1, 2, 4];
const READS = 40_000;
const ENTRIES = 1200;

/** Keys whose popularity falls off as Zipf's law says. */
function skewed(): number[] {
  const random = createRandom(7);
  return Array.from({ length: READS }, () => Math.floor((20 * ENTRIES) ** random()));
}

type Options = CacheOptions<unknown, unknown>;
type Subject = [
  cache: ConstructorParameters<typeof SizeAdvisor>[0] & { stats(): CacheStats },
  read: (key: number, at: number) => unknown,
];

const valueOf = (key: unknown) => 'x'.repeat(Number(key) % 300);

const kinds = {
  Cache(options: Options): Subject {
    const cache = new Cache(options);
    return [cache, (key) => cache.getOrCompute(`user:${key}`, () => valueOf(key))];
  },
  'Cache with deletes'(options: Options): Subject {
    const cache = new Cache(options);
    return [cache, (key, at) => (at % 5 ? cache.getOrCompute(key, valueOf) : cache.delete(key))];
  },
  LoadingCache(options: Options): Subject {
    const cache = new LoadingCache({ ...options, jitter: 0, staleIfError: 1e6, load: valueOf });
    return [cache, (key) => cache.get(key)];
  },
  memoize(options: Options): Subject {
    const find = memoize(
      (key: number, language: string) => language + valueOf(key),
      options as object,
    );
    return [find, (key) => find(key, 'en')];
  },
};

const entries = (scale: number): Options => ({ maxEntries: ENTRIES * scale });

describe('SizeAdvisor', () => {
  it.each([
    ['Cache', 'by entries', entries],
    ['Cache', 'by memory', (scale) => ({ maxMemory: 400 * ENTRIES * scale })],
    ['Cache', 'under FIFO', (scale) => ({ ...entries(scale), policy: 'allkeys-fifo' })],
    ['Cache', 'with a sliding TTL', (scale) => ({ ...entries(scale), ttl: 3000, sliding: true })],
    ['Cache with deletes', 'by entries', entries],
    ['LoadingCache', 'with a TTL', (scale) => ({ ...entries(scale), ttl: 5000 })],
    ['memoize', 'under LRU', (scale) => ({ ...entries(scale), policy: 'allkeys-lru' })],
  ] as [keyof typeof kinds, string, typeof entries][])(
    'is within 3 points for %s, %s',
    async (kind, _, optionsAt) => {
      const keys = skewed();
      const run = async (scale: number) => {
        const clock = new ManualClock();
        const [cache, read] = kinds[kind]({ ...optionsAt(scale), clock, seed: 1 });
        const advisor = scale === 1 ? new SizeAdvisor(cache) : undefined;
        for (const [at, key] of keys.entries()) {
          if (at % 100 === 0) clock.advance(100);
          const answer = read(key, at);
          if (answer instanceof Promise) await answer;
        }
        const { hits, misses } = cache.stats();
        return { hitRatio: hits / (hits + misses), curve: advisor?.curve() };
      };
      const runs = [];
      for (const scale of SCALES) runs.push(await run(scale));
      const curve = runs[2].curve!;
      expect(curve.map(({ scale }) => scale)).toEqual(SCALES);
      const errors = runs.map(({ hitRatio }, at) => Math.abs(hitRatio - curve[at].hitRatio));
      expect(Math.max(...errors)).toBeLessThan(0.03);
      expect(runs[4].hitRatio - runs[0].hitRatio).toBeGreaterThan(0.07);
    },
  );

  const ratios = (advisor: SizeAdvisor<number>) => advisor.curve().map(({ hitRatio }) => hitRatio);
  const fifo = () => new Cache<number>({ maxEntries: 100, policy: 'allkeys-fifo' });
  function loop(cache: Cache<number>, keys: number) {
    for (let key = 0; key < keys; key++) cache.getOrCompute(key, String);
  }

  it('starts from what a warm cache holds, and again when it is configured', () => {
    const cache = fifo();
    loop(cache, 80);
    const advisor = new SizeAdvisor(cache);
    expect(ratios(advisor)).toEqual([0, 0, 0, 0, 0]);
    loop(cache, 80);
    expect(ratios(advisor)).toEqual([0, 0, 1, 1, 1]);
    cache.configure({ maxEntries: 200 });
    advisor.curve();
    loop(cache, 80);
    expect(ratios(advisor)).toEqual([0, 1, 1, 1, 1]);
  });

  it('follows clear and reset, and stops when closed', () => {
    const cache = fifo();
    const advisor = new SizeAdvisor(cache);
    loop(cache, 150);
    advisor.reset();
    loop(cache, 150);
    expect(ratios(advisor)).toEqual([0, 0, 0, 1, 1]);
    cache.clear();
    loop(cache, 150);
    expect(() => new SizeAdvisor(cache)).toThrow('has a SizeAdvisor already');
    advisor.close();
    loop(cache, 150);
    expect(ratios(advisor)).toEqual([0, 0, 0, 0.5, 0.5]);
  });

  it.each([undefined, new Map(), String])('refuses what is no cache: %#', (other) => {
    expect(() => new SizeAdvisor(other as never)).toThrow(/^cache must be a Cache, a LoadingCache/);
  });
});

it('follows a change of traffic through its rests', () => {
  const cache = new Cache<number>({ maxEntries: 8, policy: 'allkeys-fifo' });
  const advisor = new SizeAdvisor(cache);
  // A loop that fits twice the cache, and then for far longer, one that needs four times.
  for (let read = 0; read < 8e6; read++) cache.getOrCompute(read % (read < 1e6 ? 12 : 24), Number);
  const [, , , double, quadruple] = advisor.curve().map(({ hitRatio }) => hitRatio);
  expect(double).toBeCloseTo(1 / 8, 1);
  expect(quadruple).toBeCloseTo(1, 2);
});

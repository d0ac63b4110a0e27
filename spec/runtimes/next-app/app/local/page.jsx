import { Cache, LoadingCache, memoize, monotonicClock } from 'keyloft/cache';

const options = { maxEntries: 20, maxMemory: '1mb', ttl: 60_000, clock: monotonicClock };
const cache = new Cache(options);
const loading = new LoadingCache({ ...options, load: async (id) => (id % 2 ? id : undefined) });
const double = memoize(async (id) => 2 * id, options);

// Next.js fails the build if a prerender reads `Date.now` or `Math.random`.
export default async function Local() {
  let sum = 0;
  for (let id = 0; id < 100; id++) {
    cache.set(`key ${id}`, Promise.resolve(id));
    sum += await cache.get(`key ${id}`);
    sum += (await loading.get(id)) ?? 0;
    sum += await loading.wrap(`key ${id}`, () => id, { tags: ['all'] });
    sum += await double(id);
  }
  return <output>{sum}</output>;
}

import {
  BloomGuard,
  type LoadingCache,
  type LoadingCacheOptions,
  rateLimit,
  topKeys,
} from 'keyloft';
import { PRODUCTS } from './shop-database.js';

/** The traffic comes in steps of this many milliseconds. */
export const STEP = 10;

export type Random = () => number;
export type Shop = LoadingCache<number, string>;

/** One way for a sale to bring the database down, and what to do about it. */
export interface Scenario {
  name: string;
  story: string;
  /** The products that are cached when the story begins, their TTL, and how much of it has gone. */
  cached: { ids: number[]; ttl: number; age: number };
  /** The ids that are read in the step at `time`. */
  traffic(time: number, random: Random): number[];
  defence: string;
  /** The options that defend, and what to start once the cache exists. */
  defend(random: Random): Promise<{
    options: Partial<LoadingCacheOptions<number, string>>;
    start?: (shop: Shop) => Promise<unknown>;
  }>;
}

/** What the database can comfortably take. */
export const LIMITS = { concurrency: 30, rate: { limit: 120, window: 100 } };
const origin = { concurrency: LIMITS.concurrency, limits: [rateLimit(LIMITS.rate)] };

/** When each wave of buyers comes for the deal. */
export const WAVES = [1000, 3000, 5000];

const times = (count: number, make: (n: number) => number): number[] =>
  Array.from({ length: count }, (_, n) => make(n));
const catalogue = times(PRODUCTS, (id) => id);
const anyProduct = (random: Random): number => Math.floor(random() * PRODUCTS);
const popularProduct = (random: Random): number => Math.floor((PRODUCTS + 1) ** random()) - 1;

export const penetration: Scenario = {
  name: 'Penetration',
  story: 'A bot asks for a million products that do not exist',
  cached: { ids: catalogue, ttl: 60_000, age: 0 },
  traffic: (time, random) => [
    ...times(20, () => anyProduct(random)),
    ...times(time >= 1000 && time < 6000 ? 2000 : 0, (n) => PRODUCTS + (time / STEP) * 2000 + n),
  ],
  defence: 'A 1% Bloom guard',
  async defend() {
    const guard = new BloomGuard<number>({ capacity: PRODUCTS, errorRate: 0.01, seed: 1 });
    await guard.rebuild(catalogue);
    return { options: { guard } };
  },
};

export const breakdown: Scenario = {
  name: 'Breakdown',
  story: 'Three times, 10,000 buyers read a deal that has just expired',
  cached: { ids: [0], ttl: 1000, age: 0 },
  traffic: (time) => times(WAVES.includes(time) ? 10_000 : 0, () => 0),
  defence: 'One flight per key',
  defend: async () => ({ options: {} }),
};

export const avalanche: Scenario = {
  name: 'Avalanche',
  story: 'The whole catalogue was cached at once, and expires at once',
  cached: { ids: catalogue, ttl: 30_000, age: 26_000 },
  traffic: (_time, random) => times(150, () => anyProduct(random)),
  defence: 'Jitter, origin limits and stale-while-revalidate',
  defend: async () => ({ options: { origin, staleWhileRevalidate: 10_000 } }),
};

export const coldStart: Scenario = {
  name: 'Cold start',
  story: 'A new process has an empty cache when the sale opens',
  cached: { ids: [], ttl: 60_000, age: 0 },
  traffic: (time, random) => times(time >= 4000 ? 150 : 0, () => popularProduct(random)),
  defence: "Warming the top of yesterday's log, and origin limits",
  async defend(random) {
    const accessLog = times(100_000, () => popularProduct(random));
    const keys = await topKeys(accessLog, 3000);
    return { options: { origin }, start: (shop) => shop.warm(keys) };
  },
};

export const scenarios = [penetration, breakdown, avalanche, coldStart];

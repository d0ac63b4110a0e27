// One instance of a shop's API. Any number of them can share a database and a Redis.
import express from 'express';
import { KeyloftError, LoadingCache, SizeAdvisor } from 'keyloft';
import { cached } from 'keyloft/decorators';
import { cachedFetch } from 'keyloft/fetch';
import { type RedisClient, redisTier } from 'keyloft/redis-tier';
import type { Product, ShopDatabase } from './database.js';

export interface Services {
  database: ShopDatabase;
  redis: RedisClient;
  /** Gives the price of a euro in each currency. */
  ratesUrl: string;
}

export function createApp({ database, redis, ratesUrl }: Services): express.Express {
  // One process loads each key for all, and no request can change another's value.
  const cache = new LoadingCache({
    maxMemory: '64mb',
    ttl: 60_000,
    staleIfError: 600_000,
    values: 'frozen',
    origin: { concurrency: 10 },
    tier: redisTier(redis, { name: 'shop' }),
  });
  const advisor = new SizeAdvisor(cache);

  // A list asks for each product's maker, and the database gets one query.
  const makers = new LoadingCache({
    maxEntries: 10_000,
    ttl: 60_000,
    batch: true,
    loadMany: async (ids: number[]) =>
      new Map((await database.makers(ids)).map((it) => [it.id, it])),
  });

  // The headers of the rates say how long they last.
  const fetch = cachedFetch({ maxMemory: '8mb' });

  class Catalogue {
    @cached({ cache, key: () => 'products', tags: ['prices'] })
    async all(): Promise<Product[]> {
      return database.products();
    }

    one(id: number): Promise<Product | undefined> {
      return cache.wrap(`product:${id}`, () => database.product(id), { tags: ['prices'] });
    }
  }
  const catalogue = new Catalogue();

  async function present({ id, name, euros, makerId }: Product) {
    const [maker, rates] = await Promise.all([makers.get(makerId), fetch(ratesUrl)]);
    if (!rates.ok) throw new Error(`The rates failed with status ${rates.status}`);
    const { usd } = (await rates.json()) as { usd: number };
    return { id, name, maker: maker?.name, euros, dollars: euros * usd };
  }

  const app = express().use(express.json());

  app.get('/products', async (_, response) => {
    response.json(await Promise.all((await catalogue.all()).map(present)));
  });

  app.get('/products/:id', async ({ params }, response) => {
    const product = await catalogue.one(Number(params.id));
    if (product) response.json(await present(product));
    else response.sendStatus(404);
  });

  app.put('/products/:id', async ({ params, body }, response) => {
    const euros: unknown = body?.euros;
    if (typeof euros !== 'number' || euros < 0) return response.sendStatus(400);
    if (!(await database.setPrice(Number(params.id), euros))) return response.sendStatus(404);
    await cache.deleteTag('prices').catch((error: unknown) => {
      // The write has committed, and the tier sends this again when Redis is back.
      if (!(error instanceof KeyloftError && error.code === 'UNREACHABLE')) throw error;
    });
    return response.sendStatus(204);
  });

  app.get('/stats', (_, response) => {
    response.json({
      cache: cache.stats(),
      sizes: advisor.curve(),
      makers: makers.stats(),
      rates: fetch.stats(),
    });
  });

  return app;
}

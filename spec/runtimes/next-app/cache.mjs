import { Redis } from 'ioredis';
import { LoadingCache } from 'keyloft';
import { redisTier } from 'keyloft/redis-tier';

const { REDIS_URL } = process.env;

export const cache = new LoadingCache({
  maxMemory: '64mb',
  tier: REDIS_URL ? redisTier(new Redis(REDIS_URL), { name: 'next', deadline: 20_000 }) : undefined,
});

import { Redis } from 'ioredis';

// Nothing can listen on port 0, so a client that was not redirected reaches no server.
export const redis = new Redis('redis://127.0.0.1:0', { lazyConnect: true });

export const sendCode = (user: string) => redis.set(`code:${user}`, '4821', 'EX', 60);

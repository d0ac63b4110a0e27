// Limits each caller's rate as docs/recipes.md does: in the isolate, and in a Durable Object.

import { RateLimiter } from 'keyloft';
import durable from './quota.mjs';

export { Quota } from './quota.mjs';

const limiter = new RateLimiter({ limit: 2, window: 1000 });

export default {
  fetch(request: Request, env: Parameters<typeof durable.fetch>[1]): Response | Promise<Response> {
    if (request.url.endsWith('/login')) return durable.fetch(request, env);
    const { allowed, retryAfter } = limiter.take(request.headers.get('CF-Connecting-IP') ?? '');
    if (allowed) return new Response('Hello');
    const headers = { 'Retry-After': String(Math.ceil(retryAfter / 1000)) };
    return new Response('Too many requests', { status: 429, headers });
  },
};

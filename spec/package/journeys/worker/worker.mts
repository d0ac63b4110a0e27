// Limits each caller's rate, as docs/recipes.md does.

import { RateLimiter } from 'keyloft';

const limiter = new RateLimiter({ limit: 2, window: 1000 });

export default {
  fetch(request: Request): Response {
    const { allowed, retryAfter } = limiter.take(request.headers.get('CF-Connecting-IP') ?? '');
    if (allowed) return new Response('Hello');
    const headers = { 'Retry-After': String(Math.ceil(retryAfter / 1000)) };
    return new Response('Too many requests', { status: 429, headers });
  },
};

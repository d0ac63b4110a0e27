import { join, parse } from 'node:path';

const here = import.meta.dirname;

export default {
  cacheComponents: true,
  partialPrefetching: true,
  cacheHandler: join(here, 'cache-handler.mjs'),
  cacheHandlers: { default: join(here, 'use-cache-handler.mjs') },
  // The spec links its packages from outside the project.
  turbopack: { root: parse(here).root },
  experimental: { cpus: 1 },
};

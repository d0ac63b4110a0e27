import { createUseCacheHandler } from 'keyloft/next';
import { cache } from './cache.mjs';

export default createUseCacheHandler(cache);
